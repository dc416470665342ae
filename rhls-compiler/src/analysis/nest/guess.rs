//! Guesses the most iterations of a loop of run-time length. A wrong guess costs speed or area, but changes no result.

use super::affine::{Offset, Offsets};
use super::pitch::MOST_COLUMNS;
use super::{Access, LoopId, Nest, PITCH};
use crate::ir::{Graph, operands};
use crate::spec::directive::Request;

/// A loop that no array bounds may move its addresses by so many bytes, which is well within what can be analysed.
pub(super) const FURTHEST: i128 = 1 << 28;
/// A smaller step of another loop is not taken for the length of a row.
const SHORTEST_ROW: i128 = 8;
/// Of a matrix whose sizes the source does not bound. Buffers for tiles of it still fit a small budget.
const LONGEST_SIDE: i128 = 256;
/// A line buffer of so many bytes takes one block RAM.
const WIDEST_IMAGE: i128 = 2048;

/// As a directive states, or else as keep the accesses of the loop `id` within their rows. `offsets` are by array.
pub(super) fn most_trips(graph: &Graph, nest: &Nest, offsets: &[Offsets], id: LoopId) -> u64 {
    let stated =
        graph.regions[nest.loops[id].region].facts.directives.iter().find_map(|it| match it.directive.request {
            Request::LoopTripcount { max, .. } => max.map(i128::from),
            _ => None,
        });
    let mut most = stated.unwrap_or(FURTHEST);
    for (array, Offsets { all, pitch }) in nest.arrays.keys().zip(offsets) {
        for (access, offset) in nest.accesses_of(array).zip(all) {
            let Some(offset) = offset.as_ref().filter(|it| it.varying.coefficient(id) != 0) else { continue };
            let moving = Moving { graph, nest, access, offset, id };
            most = most.min(if pitch.is_some() { moving.with_pitch(stated.is_some()) } else { moving.in_its_row() });
        }
    }
    most.max(1) as u64
}

/// An access that moves with the loop `id`.
struct Moving<'a> {
    graph: &'a Graph,
    nest: &'a Nest,
    access: &'a Access,
    offset: &'a Offset,
    id: LoopId,
}

impl Moving<'_> {
    fn in_its_row(&self) -> i128 {
        let (bytes, step) = (&self.offset.varying, self.offset.varying.coefficient(self.id));
        let declared = &self.graph.tables.objects[self.nest.arrays[self.access.array].object];
        let declared_rows = declared.strides.iter().chain(&declared.size).map(|bytes| i128::from(*bytes));
        let flat_rows = bytes.terms.values().copied().filter(|other| *other >= SHORTEST_ROW * step.abs());
        let row = declared_rows.chain(flat_rows).filter(|row| *row > step.abs()).min().unwrap_or(FURTHEST);

        // An access under a condition may start outside its row.
        let mut taken = 0;
        if step > 0 && self.graph.is_ones(operands::guard(self.graph, self.access.node)) {
            taken = bytes.constant;
            for (other, step) in bytes.terms.iter().filter(|(_, step)| (1..row).contains(*step)) {
                taken += step * i128::from(self.nest.loops[*other].trips - 1);
            }
        }
        (row - 1 - taken.rem_euclid(row)) / step.abs() + 1
    }

    fn with_pitch(&self, is_stated: bool) -> i128 {
        let array = &self.nest.arrays[self.access.array];
        let bytes = i128::from(array.element_bytes);
        let step = self.offset.varying.coefficient(self.id).abs();
        let most = if step < PITCH * bytes { WIDEST_IMAGE.min(MOST_COLUMNS * bytes / step) } else { FURTHEST / step };

        // An array that a long loop passes through again and again needs a buffer, and an image only a few rows.
        let comes_back = |id: LoopId| self.nest.loops[id].exit.is_some() && self.offset.varying.coefficient(id) == 0;
        if is_stated || !self.nest.around(self.access.owner).any(comes_back) {
            return most;
        }
        let declared = self.graph.tables.objects[array.object].size;
        declared.map_or(LONGEST_SIDE, |size| LONGEST_SIDE.min(2 * (i128::from(size) / bytes).isqrt()))
    }
}
