//! Cuts one loop of a nest into tiles, so that the buffers of the nest need hold only what one tile uses.
//!
//! ```text
//! for (i..) for (j = 0; j < 64; j++) ..    =>    for (J = 0; J < 64; J += 8) for (i..) for (j = J; j < J + 8; j++) ..
//! ```

use super::{Array, ArrayId, Count, LoopId, Nest, Order};
use crate::ir::rebuild::Finals;
use crate::ir::{Graph, operands};

/// A nest with a tile is what runs for one of them, in a loop around it all.
#[derive(Clone, Copy)]
pub(crate) struct Tile {
    pub(crate) of: LoopId,
    /// The most iterations of that loop in all tiles together, and those that it is expected to have.
    pub(crate) trips: u64,
    pub(crate) expected_trips: u64,
    /// Whether one tile may be loaded or stored while another is computed.
    pub(crate) overlaps: bool,
}

impl Nest {
    /// Whether the loop over the tiles of `id` can go around the whole nest.
    pub(crate) fn can_tile(&self, graph: &Graph, order: &Order, id: LoopId) -> bool {
        let inside = &self.loops[id].accesses;
        let mut outside = self.accesses.iter().enumerate().filter(|(position, _)| !inside.contains(position));
        let is_alone = |outer: LoopId| self.loops[outer].children.len() == 1 && !order.may_reverse(outer, id);
        let carries_nothing = |outer: LoopId| {
            let body = &self.loops[outer];
            let site = operands::loop_node(graph, body.region);
            body.carried(graph).is_empty() && Finals::of(graph).after(site).is_empty()
        };
        self.loops.values().all(|body| body.count != Count::Varying)
            && self.around(id).skip(1).all(is_alone)
            && self.around(id).all(carries_nothing)
            // What the outer loops do beside it is done again for each tile.
            && outside.all(|(_, access)| !self.arrays[access.array].is_written)
    }

    /// The nest for one tile of `size` iterations of the loop `id`.
    pub(crate) fn tiled(&self, graph: &Graph, id: LoopId, size: u64, overlaps: bool) -> Self {
        let whole = &self.loops[id];
        let tile = Tile { of: id, trips: whole.trips, expected_trips: whole.expected_trips(), overlaps };
        let mut nest = Self { tile: Some(tile), ..self.clone() };
        if !whole.trips.is_multiple_of(size) {
            nest.loops[id].count = Count::Uniform;
        }
        nest.loops[id].trips = size;

        for array in self.arrays.keys() {
            let steps: Vec<_> = self.accesses_of(array).map(|it| Some(it.element.as_ref()?.coefficient(id))).collect();
            match steps[0].filter(|_| steps.iter().all(|step| *step == steps[0])) {
                Some(step) => nest.arrays[array].tile_step = step * i128::from(size),
                // Its accesses move apart from one tile to the next.
                None => nest.accesses.iter_mut().filter(|it| it.array == array).for_each(|it| it.element = None),
            }
            nest.find_grid(graph, array);
        }
        nest
    }

    /// Whether a buffer of `array` has a half for the current tile, and one that is being loaded or stored.
    pub(crate) fn has_two_halves(&self, array: ArrayId) -> bool {
        let Array { tile_step, is_written, grid, .. } = &self.arrays[array];
        let is_only_written =
            grid.as_ref().is_some_and(|grid| grid.loaded.is_none()) && self.accesses_of(array).all(|it| it.is_write);
        self.tile.is_some_and(|tile| tile.overlaps) && *tile_step != 0 && (!is_written || is_only_written)
    }

    /// The most iterations of a loop, in all tiles together.
    pub(crate) fn whole_trips(&self, id: LoopId) -> u64 {
        self.tile.filter(|tile| tile.of == id).map_or(self.loops[id].trips, |tile| tile.trips)
    }

    /// How many tiles a run of the whole nest is expected to have.
    pub(crate) fn expected_tiles(&self) -> u64 {
        self.tile.map_or(1, |tile| tile.expected_trips.div_ceil(self.loops[tile.of].trips))
    }
}
