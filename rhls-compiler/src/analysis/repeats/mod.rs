//! Finds runs of statements that repeat, such as the rounds of a hash that a macro has written out.
//!
//! A repeat is a table. Its rows are consecutive runs of a region's nodes, and a column holds like operations:
//!
//! ```text
//! row 0:            t0 = a + w0    b = t0 ^ a
//! row 1:  w1 = !w0  t1 = b + w1    c = t1 ^ b
//! row 2:  w2 = !w1  t2 = c + w2    d = t2 ^ c
//! ```
//!
//! Reading it row by row gives the nodes in their old order. So any such table can run as a loop, with one operation
//! for each column. How alike the rows are decides only how many multiplexers that takes.

mod align;
mod likeness;
pub(crate) mod order;
pub(crate) mod routing;
mod rows;

use std::collections::HashSet;

use self::likeness::Likeness;
pub(crate) use self::likeness::without_footprint;
use crate::base::logic::{Pure, Scope, Value};
use crate::ir::{Graph, Op};

pub(crate) struct Repeat {
    pub(crate) columns: Vec<Column>,
    pub(crate) rows: usize,
}

/// Operations that differ only in their operands. A row that has none is a hole.
pub(crate) struct Column {
    pub(crate) cells: Vec<Option<Value>>,
}

impl Column {
    pub(crate) fn members(&self) -> impl Iterator<Item = Value> + '_ {
        self.cells.iter().flatten().copied()
    }

    /// One that stands for them all.
    pub(crate) fn sample(&self) -> Value {
        self.members().last().expect("a column has a member")
    }
}

impl Repeat {
    pub(crate) fn members(&self) -> impl Iterator<Item = Value> + '_ {
        self.columns.iter().flat_map(Column::members)
    }

    pub(crate) fn first(&self) -> Value {
        self.members().min().expect("a repeat has a member")
    }

    pub(crate) fn last(&self) -> Value {
        self.members().max().expect("a repeat has a member")
    }
}

/// The longest runs of the nodes of `region` that could move into a loop, and that `may_move` allows.
pub(crate) fn stretches(graph: &Graph, region: Scope, may_move: impl Fn(Value) -> bool) -> Vec<Vec<Value>> {
    let nodes: Vec<Value> = graph.regions[region].nodes.iter().copied().filter(|it| !is_leaf(graph, *it)).collect();
    nodes.split(|node| !(can_move(graph, *node) && may_move(*node))).map(<[Value]>::to_vec).collect()
}

/// The likeliest repeats in `stretch`, with rows of several lengths. They may overlap.
///
/// Each row has at least the share `in_common` of its operations in common with the one before.
pub(crate) fn candidates(graph: &Graph, stretch: &[Value], in_common: f64) -> Vec<Repeat> {
    let likenesses = Likeness::of_all(graph, stretch);
    let guesses = rows::likeliest(&likenesses, &crossing_bits(graph, stretch), in_common);
    guesses.iter().filter_map(|rows| align::table(stretch, &likenesses, rows)).collect()
}

/// For each node of `stretch`, the bits of the earlier ones that it or a later one uses.
fn crossing_bits(graph: &Graph, stretch: &[Value]) -> Vec<u64> {
    let mut live = HashSet::new();
    let (mut bits, mut crossing) = (0, vec![0; stretch.len()]);
    for (at, node) in stretch.iter().enumerate().rev() {
        if live.remove(node) {
            bits -= u64::from(graph.width(*node));
        }
        for input in graph[*node].inputs.iter().filter(|input| stretch.binary_search(input).is_ok()) {
            if live.insert(*input) {
                bits += u64::from(graph.width(*input));
            }
        }
        crossing[at] = bits;
    }
    crossing
}

/// Whether `node` has its value from the start of the call, wherever it stands.
pub(crate) fn is_leaf(graph: &Graph, node: Value) -> bool {
    matches!(graph.pure(node), Some(Pure::Const(_))) || matches!(graph.other(node), Some(Op::Input(_)))
}

fn can_move(graph: &Graph, node: Value) -> bool {
    match graph.other(node) {
        None | Some(Op::Operator(_) | Op::Lookup(_)) => true,
        Some(Op::Load(memory, _) | Op::Store(memory, _)) => {
            let memory = &graph.tables.memories[*memory];
            !memory.is_volatile && !graph.tables.objects[memory.object].is_sequence
        }
        Some(_) => false,
    }
}
