//! Finds which lanes have an iteration in a block, and when a loop has had all its blocks.
//!
//! Lanes that go through a loop together may each have their own run of it, as the rows of a triangle do. The loop then
//! goes from the first block of any run to the last of any, and a lane is idle outside its own.

use super::{Jam, LaneId};
use crate::analysis::induction::Bound;
use crate::analysis::nest::{Count, LoopId};
use crate::base::logic::Value;
use crate::ir::{Graph, operands};
use crate::transform::counter::further_iterations;
use crate::transform::nest::location::below;

/// The iterations that a loop has for one lane of the loop around it.
#[derive(Clone, Copy)]
pub(super) struct Run {
    pub(super) happens: Value,
    /// The numbers of its first and its last iteration.
    pub(super) begin: Value,
    pub(super) last: Value,
}

impl Run {
    pub(super) fn has(self, graph: &mut Graph, iteration: Value) -> Value {
        let (is_before, is_after) = (graph.ult(iteration, self.begin), graph.ult(self.last, iteration));
        let is_outside = graph.or(is_before, is_after);
        graph.and_not(self.happens, is_outside)
    }
}

impl Jam<'_, '_> {
    /// None if the loop `id` always has all its iterations.
    pub(super) fn run_of(&mut self, id: LoopId, outer: Option<LaneId>) -> Option<Run> {
        let body = &self.nest.loops[id];
        let begin = self.begin(id, outer);
        let (happens, last) = match (body.count, &body.exit) {
            (Count::Constant, _) => return None,
            (Count::Uniform, _) => {
                return Some(Run { happens: self.rebuilder.new.flag(true), begin, last: self.sizes.lasts[id]? });
            }
            (Count::Varying, None) => (self.entry(id, outer), self.rebuilder.new.int_like(begin, body.trips - 1)),
            (Count::Varying, Some(exit)) => {
                let first = self.value(outer, exit.test.counter.first);
                let bound = match exit.test.bound {
                    Bound::Value(bound) => self.value(outer, bound),
                    Bound::Number(number) => self.rebuilder.new.int_like(first, number),
                };
                let graph = &mut self.rebuilder.new;
                let tested = graph.add_int(first, exit.test.offset);
                let further = further_iterations(graph, &exit.test, tested, bound);
                let further = below(graph, further, body.trips);
                let last = graph.add(begin, further);
                (self.entry(id, outer), last)
            }
        };
        Some(Run { happens, begin, last })
    }

    fn entry(&mut self, id: LoopId, outer: Option<LaneId>) -> Value {
        self.value(outer, operands::loop_guard(self.rebuilder.old, self.nest.loops[id].region))
    }
}

/// Whether any of `runs` has an iteration from the number `next` on.
pub(super) fn any_goes_on(graph: &mut Graph, runs: &[Run], next: Value) -> Value {
    let mut going_on = Vec::new();
    for run in runs {
        let has_ended = graph.ult(run.last, next);
        going_on.push(graph.and_not(run.happens, has_ended));
    }
    graph.any(&going_on)
}
