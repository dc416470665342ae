//! Names for the inputs of nodes. [`Op`] gives their order.

use smallvec::SmallVec;

use super::{Graph, Op};
use crate::base::logic::{Pure, Scope, Value};

/// The inputs of a read or a write.
#[derive(Clone, Copy)]
pub(crate) struct ByteOperands {
    pub(crate) guard: Value,
    pub(crate) address: Value,
    /// What a write writes.
    pub(crate) data: Option<Value>,
}

impl ByteOperands {
    pub(crate) fn new(inputs: &[Value]) -> Self {
        match *inputs {
            [guard, address] => Self { guard, address, data: None },
            [guard, address, data] => Self { guard, address, data: Some(data) },
            _ => unreachable!("a read or a write"),
        }
    }
}

/// The inputs of a load, a fetch or a store.
#[derive(Clone, Copy)]
pub(crate) struct WordOperands {
    pub(crate) guard: Value,
    pub(crate) index: Value,
    pub(crate) strobes: Value,
    /// What a store writes.
    pub(crate) data: Option<Value>,
}

impl WordOperands {
    pub(crate) fn new(inputs: &[Value]) -> Self {
        match *inputs {
            [guard, index, strobes] => Self { guard, index, strobes, data: None },
            [guard, index, strobes, data] => Self { guard, index, strobes, data: Some(data) },
            _ => unreachable!("a load, a fetch or a store"),
        }
    }
}

/// The condition under which `effect` happens.
pub(crate) fn guard(graph: &Graph, effect: Value) -> Value {
    graph[effect].inputs[0]
}

/// The address of a read or a write.
pub(crate) fn address(graph: &Graph, access: Value) -> Value {
    ByteOperands::new(&graph[access].inputs).address
}

/// The strobes of a read or a write, if it is of an [`Op::Block`].
pub(crate) fn block_strobes(graph: &Graph, access: Value) -> Option<Value> {
    let address = address(graph, access);
    (graph.other(address) == Some(&Op::Block)).then(|| graph[address].inputs[1])
}

/// The index of a load, a fetch or a store.
pub(crate) fn word_index(graph: &Graph, access: Value) -> Value {
    WordOperands::new(&graph[access].inputs).index
}

/// What a write, a store or a push puts in its memory or channel.
pub(crate) fn data(graph: &Graph, effect: Value) -> Value {
    *graph[effect].inputs.last().expect("a write, a store or a push")
}

/// The values that a select or a one-hot multiplexer chooses between. Any other node has none.
pub(crate) fn arms(graph: &Graph, choice: Value) -> SmallVec<[Value; 4]> {
    match (graph.pure(choice), &graph[choice].inputs[..]) {
        (Some(Pure::Select), [_condition, arms @ ..]) => SmallVec::from_slice(arms),
        // Conditions and values alternate.
        (Some(Pure::OneHot), inputs) => inputs.iter().copied().skip(1).step_by(2).collect(),
        _ => SmallVec::new(),
    }
}

/// The first value of each variable of the loop or call `site`.
pub(crate) fn initial_values(graph: &Graph, site: Value) -> &[Value] {
    &graph[site].inputs[1..]
}

/// The loop or call that an [`Op::Final`] takes its value from.
pub(crate) fn site_of_final(graph: &Graph, node: Value) -> Value {
    graph[node].inputs[0]
}

/// The value that an [`Op::Final`] takes out of its loop or call.
pub(crate) fn inner_of_final(graph: &Graph, node: Value) -> Value {
    graph[node].inputs[1]
}

/// How many bytes a read or a write moves.
pub(crate) fn size(graph: &Graph, access: Value) -> u32 {
    let data = ByteOperands::new(&graph[access].inputs).data;
    graph.width(data.unwrap_or(access)) / 8
}

/// Every live read and write.
pub(crate) fn reads_and_writes(graph: &Graph) -> impl Iterator<Item = Value> {
    graph.operations().filter(|(_, op)| matches!(op, Op::Read(_) | Op::Write(_))).map(|(node, _)| node)
}

/// A variable of a loop, with its value in the first iteration and in the next.
#[derive(Clone, Copy)]
pub(crate) struct LoopVariable {
    pub(crate) variable: Value,
    pub(crate) first: Value,
    pub(crate) next: Value,
}

pub(crate) fn loop_variables(graph: &Graph, body: Scope) -> impl Iterator<Item = LoopVariable> {
    let region = &graph.regions[body];
    let firsts = initial_values(graph, loop_node(graph, body));
    let variables = region.variables.iter().zip(firsts).zip(&region.next);
    variables.map(|((&variable, &first), &next)| LoopVariable { variable, first, next })
}

/// The condition under which the loop is entered.
pub(crate) fn loop_guard(graph: &Graph, body: Scope) -> Value {
    guard(graph, loop_node(graph, body))
}

/// The condition that decides whether the loop goes on, without a `not` in front of it.
pub(crate) fn exit_condition(graph: &Graph, body: Scope) -> Value {
    let again = graph.regions[body].again.expect("a loop");
    match graph.operands(again, &Pure::Not) {
        Some([negated]) => negated,
        None => again,
    }
}

/// A loop is entered from one place only.
pub(crate) fn loop_node(graph: &Graph, body: Scope) -> Value {
    graph.regions[body].sites[0]
}
