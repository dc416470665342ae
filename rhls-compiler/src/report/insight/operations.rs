//! Describes a region's operations in the source's terms.

use std::collections::HashSet;

use super::{Class, Operation};
use crate::base::logic::{Kind, Pure, Scope, Value};
use crate::ir::{Graph, Op};
use crate::operator::Operator;
use crate::schedule::Body;

pub(super) fn of(graph: &Graph, region: Scope, body: &Body, limiting: &HashSet<Value>) -> Vec<Operation> {
    let operation = |node: &Value| {
        let (slot, (mut label, class)) = (body.slots.get(node)?, describe(graph, *node)?);
        if let Some(name) = graph[*node].name.as_ref().filter(|name| class != Class::Memory && !name.starts_with("__"))
        {
            label = format!("{name} = {label}");
        }
        let (span, is_limiting) = (graph[*node].span.clone(), limiting.contains(node));
        Some(Operation { label, class, span, start: slot.start, finish: slot.finish.max(slot.start), is_limiting })
    };
    let mut operations: Vec<Operation> = graph.regions[region].nodes.iter().filter_map(operation).collect();
    operations.sort_by_key(|operation| operation.start);
    operations
}

/// A label and a class. Wiring and the gates that join conditions have none.
pub(super) fn describe(graph: &Graph, node: Value) -> Option<(String, Class)> {
    let tables = &graph.tables;
    let (word, class) = match &graph[node].kind {
        Kind::Other(Op::Load(id, _) | Op::Fetch(id, ..) | Op::Lookup(id)) => {
            return Some((format!("read {}", tables.memories[*id].name), Class::Memory));
        }
        Kind::Other(Op::Store(id, _)) => return Some((format!("write {}", tables.memories[*id].name), Class::Memory)),
        Kind::Other(Op::Pop(id)) => return Some((format!("read {}", tables.channels[*id].name), Class::Memory)),
        Kind::Other(Op::Push(id)) => return Some((format!("write {}", tables.channels[*id].name), Class::Memory)),
        Kind::Other(Op::Call(body)) => {
            return Some((format!("call {}", graph.regions[*body].facts.name), Class::Control));
        }
        Kind::Other(Op::Module { name, .. }) => return Some((name.to_string(), Class::Arithmetic)),
        Kind::Other(Op::Loop(_)) => ("loop", Class::Control),
        Kind::Other(Op::Fence) => ("fence", Class::Control),
        Kind::Other(Op::Print(_)) => ("print", Class::Control),
        Kind::Other(Op::Operator(operator)) => (operator_name(*operator), Class::Arithmetic),
        Kind::Pure(Pure::Add) => ("add", Class::Arithmetic),
        Kind::Pure(Pure::Sub) => ("subtract", Class::Arithmetic),
        Kind::Pure(Pure::Mul) => ("multiply", Class::Arithmetic),
        Kind::Pure(Pure::Eq | Pure::Ult | Pure::Slt) => ("compare", Class::Logic),
        Kind::Pure(Pure::Shl | Pure::Lshr | Pure::Ashr) => ("shift", Class::Logic),
        _ if graph.width(node) <= 1 => return None,
        Kind::Pure(Pure::Select | Pure::OneHot) => ("select", Class::Logic),
        Kind::Pure(Pure::And) => ("and", Class::Logic),
        Kind::Pure(Pure::Or) => ("or", Class::Logic),
        Kind::Pure(Pure::Xor) => ("xor", Class::Logic),
        _ => return None,
    };
    Some((word.to_owned(), class))
}

fn operator_name(operator: Operator) -> &'static str {
    match operator {
        Operator::Divide { .. } | Operator::DivideFurther { .. } => "divide",
        Operator::Multiply { .. } | Operator::MultiplyInSteps { .. } => "multiply",
        Operator::FloatAdd(_) => "float add",
        Operator::FloatMultiply(..) => "float multiply",
        Operator::FloatMultiplyAdd(..) => "float multiply-add",
        Operator::FloatDivide(_) => "float divide",
        Operator::FloatRoot(_) => "square root",
        _ => "convert",
    }
}
