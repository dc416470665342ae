//! The rough size of nodes, by the table of [`crate::device::work`].

use crate::base::logic::{Kind, Pure, Value};
use crate::device::work;
use crate::ir::{Graph, Op};
use crate::operator::Operator;

pub(super) fn of_nodes(graph: &Graph, nodes: &[Value]) -> u64 {
    nodes.iter().map(|node| of_node(graph, *node)).sum()
}

pub(super) fn of_node(graph: &Graph, node: Value) -> u64 {
    let by_constant = || graph.bits(graph[node].inputs[1]).is_some();
    match &graph[node].kind {
        Kind::Pure(op) if op.is_wiring() => 0,
        Kind::Pure(Pure::Const(_) | Pure::Not) => 0,
        // Most gates of one bit stand for branches, and many fit one LUT.
        Kind::Pure(Pure::And | Pure::Or) if graph.width(node) == 1 => 0,
        Kind::Pure(Pure::Mul) if by_constant() => work::PRODUCT_BY_CONSTANT,
        Kind::Pure(Pure::Mul) => work::PRODUCT,
        Kind::Pure(Pure::Shl | Pure::Lshr | Pure::Ashr) => work::SHIFTER,
        Kind::Pure(_) => 1,
        Kind::Other(Op::Base(_) | Op::Offset | Op::Final | Op::Loop(_)) => 0,
        Kind::Other(Op::Read(_) | Op::Write(_)) => work::ACCESS,
        Kind::Other(Op::Copy { .. } | Op::Fill { .. }) => work::COPY,
        Kind::Other(Op::Operator(Operator::Divide { .. })) if by_constant() => work::QUOTIENT_BY_CONSTANT,
        Kind::Other(Op::Operator(
            Operator::Divide { .. }
            | Operator::FloatDivide(_)
            | Operator::FloatRoot(_)
            | Operator::FloatMultiplyAdd(..),
        )) => work::DIVIDER,
        Kind::Other(Op::Operator(_) | Op::Module { .. }) => work::FLOAT_OPERATION,
        Kind::Other(_) => work::OTHER,
    }
}
