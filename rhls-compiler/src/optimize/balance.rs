//! Regroups chains of one associative operation so that the operands that come last pass through the fewest.
//!
//! Operands from outside a loop are combined first, which takes them out of it, and its variables last, which keeps
//! recurrences short.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cranelift_entity::SecondaryMap;

use crate::graph::{Graph, Op, Pass, Rebuilder, rebuild};
use crate::logic::{Pure, Scope, Value};

pub(super) fn run(graph: &Graph) -> Graph {
    let mut users = SecondaryMap::<Value, (u32, Option<Value>)>::new();
    for region in graph.regions.values() {
        for &node in &region.nodes {
            graph[node].inputs.iter().for_each(|input| users[*input] = (users[*input].0 + 1, Some(node)));
        }
        region.next.iter().chain(&region.again).for_each(|value| users[*value].0 += 2);
    }
    graph.outputs.iter().for_each(|output| users[output.1].0 += 2);
    rebuild(graph, &mut Balance { users, depths: Vec::new() })
}

struct Balance {
    /// How many uses each old value has, and the last of them.
    users: SecondaryMap<Value, (u32, Option<Value>)>,
    /// For each new value, a rough count of the levels of logic before it in its region.
    depths: Vec<u32>,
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
        for next in graph.values().skip(self.depths.len()) {
            let own = match (graph.pure(next), graph.other(next)) {
                (Some(op), _) if op.is_wiring() || *op == Pure::Not => 0,
                (Some(Pure::Mul), _) | (_, Some(Op::Load(..))) => 6,
                (Some(Pure::And | Pure::Or | Pure::Xor | Pure::Select), _) => 1,
                (Some(_), _) | (_, Some(Op::Lookup(_))) => 3,
                (_, Some(Op::Operator(_))) => 30,
                _ => 0,
            };
            let inputs = graph[next].inputs.iter().filter(|input| graph[**input].scope == graph[next].scope);
            self.depths.push(own + inputs.map(|input| self.depths[input.as_u32() as usize]).max().unwrap_or(0));
        }
        self.depths[value.as_u32() as usize]
    }

    fn rank(&mut self, graph: &Graph, value: Value, is_recurrence: bool) -> (Scope, bool, u32) {
        (graph[value].scope, is_recurrence, self.depth(graph, value))
    }
}

/// Whether `operand` is, perhaps widened, a loop variable that is not a plain counter.
fn is_accumulator(graph: &Graph, operand: Value) -> bool {
    let core =
        if graph.pure(operand).is_some_and(Pure::is_wiring) { graph[operand].inputs.first().copied() } else { None };
    let (variable, region) = (core.unwrap_or(operand), &graph.regions[graph[operand].scope]);
    let next = region.variables.iter().position(|it| *it == variable).and_then(|at| region.next.get(at));
    next.is_some_and(|next| graph[*next].inputs.iter().all(|input| graph.bits(*input).is_none()))
}

impl Pass for Balance {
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
                let new = rebuilder.value(value);
                operands.push(Reverse((self.rank(&rebuilder.new, new, is_accumulator(old, value)), new, negative)));
            }
        }
        loop {
            let Reverse((first_rank, first, first_negative)) = operands.pop().expect("a chain has operands");
            let Some(Reverse((second_rank, second, second_negative))) = operands.pop() else { return first };
            let graph = &mut rebuilder.new;
            let combined = match (first_negative, second_negative) {
                (true, false) => graph.sub(second, first),
                (false, true) => graph.sub(first, second),
                _ => graph.apply(&op, old.width(node), &[first, second]),
            };
            let rank = self.rank(graph, combined, first_rank.1 || second_rank.1);
            operands.push(Reverse((rank, combined, first_negative && second_negative)));
        }
    }
}
