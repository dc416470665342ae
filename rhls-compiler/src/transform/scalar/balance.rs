//! Regroups chains of one associative operation so that the operands that come last pass through the fewest.
//!
//! Operands from outside a loop are combined first, which takes them out of it, and those that the previous iteration
//! has only just computed last, which keeps recurrences short.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;

use crate::base::logic::{Pure, Scope, Value};
use crate::device::TILE;
use crate::ir::{Graph, Op, Rebuilder, Rewrite, rebuild};

pub(crate) fn run(graph: &Graph) -> Graph {
    let mut users = SecondaryMap::<Value, (u32, Option<Value>)>::new();
    for region in graph.regions.values() {
        for &node in &region.nodes {
            graph[node].inputs.iter().for_each(|input| users[*input] = (users[*input].0 + 1, Some(node)));
        }
        region.next.iter().chain(&region.again).for_each(|value| users[*value].0 += 2);
    }
    graph.outputs.iter().for_each(|output| users[output.1].0 += 2);
    rebuild(graph, &mut Balance { users, depths: Vec::new(), lateness: SecondaryMap::new() })
}

struct Balance {
    /// How many uses each old value has, and the last of them.
    users: SecondaryMap<Value, (u32, Option<Value>)>,
    /// For each new value, a rough count of the levels of logic before it in its region.
    depths: Vec<u32>,
    /// The depth that each new variable starts with.
    lateness: SecondaryMap<Value, u32>,
}

/// The operation of the chains that `node` can be part of. Conditions are left in their order, which has a meaning.
fn family(graph: &Graph, node: Value) -> Option<Pure> {
    match graph.pure(node).filter(|_| graph.width(node) > 1)? {
        Pure::Add | Pure::Sub => Some(Pure::Add),
        op @ (Pure::And | Pure::Or | Pure::Xor) => Some(op.clone()),
        _ => None,
    }
}

impl Balance {
    /// Whether `node` only feeds a longer chain.
    fn is_link(&self, graph: &Graph, node: Value) -> bool {
        matches!(self.users[node], (1, Some(user)) if family(graph, node).is_some() && family(graph, node) == family(graph, user))
    }

    fn depth(&mut self, graph: &Graph, value: Value) -> u32 {
        for next in (self.depths.len() as u32..=value.as_u32()).map(Value::from_u32) {
            let own = match (graph.pure(next), graph.other(next)) {
                (Some(op), _) if op.is_wiring() || *op == Pure::Not => 0,
                (Some(Pure::Mul), _) | (_, Some(Op::Load(..))) => 6,
                (Some(Pure::And | Pure::Or | Pure::Xor | Pure::Select), _) => 1,
                (Some(_), _) | (_, Some(Op::Lookup(_))) => 3,
                (_, Some(Op::Operator(_))) => 30,
                _ => self.lateness[next],
            };
            let inputs = graph[next].inputs.iter().filter(|input| graph[**input].scope == graph[next].scope);
            self.depths.push(own + inputs.map(|input| self.depths[input.as_u32() as usize]).max().unwrap_or(0));
        }
        self.depths[value.as_u32() as usize]
    }

    fn rank(&mut self, graph: &Graph, value: Value) -> (Scope, u32) {
        (graph[value].scope, self.depth(graph, value))
    }
}

/// Minus `product`, if a factor can be negated outside the loop. Subtracting needs an inverter that adding does not.
fn negated_product(graph: &mut Graph, product: Value) -> Option<Value> {
    let [first, second] = graph.operands(product, &Pure::Mul)?;
    let (steady, varying) = if graph[first].scope < graph[second].scope { (first, second) } else { (second, first) };
    let (bits, width) = (graph.signed_width(steady) + 1, graph.width(product));
    (graph[steady].scope < graph[varying].scope && bits <= TILE && graph.signed_width(varying) <= TILE).then(|| {
        let (zero, narrow) = (graph.int(bits, 0), graph.extend(true, steady, bits));
        let negated = graph.sub(zero, narrow);
        let factor = graph.extend(true, negated, width);
        graph.mul(varying, factor)
    })
}

/// How late a loop's variable is there. A plain counter can run ahead, and a copy of a variable is an iteration older.
fn lateness(graph: &Graph, region: Scope, mut variable: Value) -> u32 {
    const ITERATION: u32 = 1000;
    for age in 0..8 {
        let Some(&next) = graph.variable_index(region, variable).and_then(|at| graph.regions[region].next.get(at))
        else {
            break;
        };
        variable = next;
        while let (true, Some(core)) =
            (graph.pure(variable).is_some_and(Pure::is_wiring), graph[variable].inputs.first())
        {
            variable = *core;
        }
        if graph.other(variable) != Some(&Op::Variable) {
            let adds_constant =
                family(graph, variable) == Some(Pure::Add) && graph.bits(graph[variable].inputs[1]).is_some();
            let is_counter = adds_constant || graph.width(variable) == 1 && graph.pure(variable) == Some(&Pure::Not);
            let is_fed = matches!(graph.other(variable), Some(Op::Load(..)));
            return if is_counter || is_fed { 0 } else { (8 - age) * ITERATION };
        }
    }
    0
}

impl Rewrite for Balance {
    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        for &variable in &rebuilder.old.regions[region].variables {
            self.lateness[rebuilder.value(variable)] = lateness(rebuilder.old, region, variable);
        }
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        let is_root = !self.is_link(old, node) && old[node].inputs.iter().any(|input| self.is_link(old, *input));
        let Some(op) = family(old, node).filter(|_| is_root) else { return rebuilder.copy(node) };

        let (mut pending, mut operands) = (vec![(node, false)], BinaryHeap::new());
        while let Some((value, negative)) = pending.pop() {
            if value == node || self.is_link(old, value) {
                let subtracts = old.pure(value) == Some(&Pure::Sub);
                pending.extend([(old[value].inputs[0], negative), (old[value].inputs[1], negative != subtracts)]);
            } else {
                let (new, is_free) = (rebuilder.value(value), negative && self.users[value].0 == 1);
                let negated = is_free.then(|| negated_product(&mut rebuilder.new, new)).flatten();
                let (new, negative) = negated.map_or((new, negative), |negated| (negated, false));
                operands.push(Reverse((self.rank(&rebuilder.new, new), new, negative)));
            }
        }
        loop {
            let Reverse((_, first, first_negative)) = operands.pop().expect("a chain has operands");
            let Some(Reverse((_, second, second_negative))) = operands.pop() else { return first };
            let graph = &mut rebuilder.new;
            let combined = match (first_negative, second_negative) {
                (true, false) => graph.sub(second, first),
                (false, true) => graph.sub(first, second),
                _ => graph.apply(&op, old.width(node), &[first, second]),
            };
            let rank = self.rank(graph, combined);
            operands.push(Reverse((rank, combined, first_negative && second_negative)));
        }
    }
}
