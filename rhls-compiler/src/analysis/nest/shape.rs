//! How many iterations of each loop of a nest run side by side, and which arrays get buffers.
//!
//! A loop with the factor 4 runs in blocks of four iterations, each of which has a lane. Lanes of an outer loop share
//! the loops inside it, so each of those has its own lanes four times over.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::EntityRef;

use super::{ArrayId, Count, LoopId, Nest, Sharing, Sweep};
use crate::ir::Graph;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Shape {
    pub(crate) factors: Factors,
    pub(crate) buffered: BTreeMap<ArrayId, Sharing>,
    /// The loops over columns whose stencils get line buffers. No array has both kinds of buffer.
    pub(crate) swept: BTreeSet<LoopId>,
}

/// For each loop, from 1 to its trip count.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Factors(Vec<u64>);

impl Shape {
    /// That of the source.
    pub(crate) fn plain(nest: &Nest) -> Self {
        Self { factors: Factors(vec![1; nest.loops.len()]), buffered: BTreeMap::new(), swept: BTreeSet::new() }
    }

    pub(crate) fn sweeps(&self, graph: &Graph, nest: &Nest) -> Vec<Sweep> {
        let sweep = |id: &LoopId| Sweep::of(graph, nest, &self.factors, *id).expect("it has a stencil");
        self.swept.iter().map(sweep).collect()
    }
}

impl Factors {
    pub(crate) fn of(&self, id: LoopId) -> u64 {
        self.0[id.index()]
    }

    pub(crate) fn set(&mut self, id: LoopId, factor: u64) {
        self.0[id.index()] = factor;
    }

    pub(crate) fn blocks(&self, nest: &Nest, id: LoopId) -> u64 {
        nest.loops[id].trips.div_ceil(self.of(id))
    }

    pub(crate) fn expected_blocks(&self, nest: &Nest, id: LoopId) -> u64 {
        nest.loops[id].expected_trips().div_ceil(self.of(id))
    }

    /// The lanes of the loop that have an iteration in its last block.
    pub(crate) fn lanes_of_last_block(&self, nest: &Nest, id: LoopId) -> u64 {
        (nest.loops[id].trips - 1) % self.of(id) + 1
    }

    /// Whether some lanes of the loop may be idle in its last block.
    pub(crate) fn has_remainder(&self, nest: &Nest, id: LoopId) -> bool {
        let may_end_anywhere = nest.loops[id].count != Count::Constant && self.of(id) > 1;
        may_end_anywhere || self.lanes_of_last_block(nest, id) < self.of(id)
    }

    /// Whether the loop and all inside it become straight code, of which each outer lane has its own.
    pub(crate) fn is_straight(&self, nest: &Nest, id: LoopId) -> bool {
        self.blocks(nest, id) == 1 && self.is_innermost(nest, id)
    }

    /// Whether no loop is left inside the loop.
    pub(crate) fn is_innermost(&self, nest: &Nest, id: LoopId) -> bool {
        nest.loops[id].children.iter().all(|child| self.is_straight(nest, *child))
    }

    /// The copies of the body of a loop.
    pub(crate) fn copies(&self, nest: &Nest, id: LoopId) -> u64 {
        nest.around(id).map(|outer| self.of(outer)).fold(1, u64::saturating_mul)
    }

    /// The most copies of any body.
    pub(crate) fn lanes(&self, nest: &Nest) -> u64 {
        nest.loops.keys().map(|id| self.copies(nest, id)).max().unwrap_or(1)
    }
}
