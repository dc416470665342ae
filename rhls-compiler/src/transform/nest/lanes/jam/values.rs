//! Builds each lane's copy of a value when it is first asked for.

use super::{Jam, Lane, LaneId};
use crate::analysis::induction::{Counter, is_pointer};
use crate::analysis::nest::{Count, LoopId};
use crate::base::logic::{Inputs, Value};
use crate::ir::Op;
use crate::ir::operands::LoopVariable;
use crate::transform::counter::moved;
use crate::transform::nest::lanes::add_multiple;
use crate::transform::nest::lanes::gate::gated;

impl Jam<'_, '_> {
    pub(super) fn define(&mut self, lane: LaneId, old: Value, new: Value) {
        if let Some(name) = &self.rebuilder.old[old].name {
            self.rebuilder.new.name(new, name.clone());
        }
        self.lanes[lane].values.insert(old, new);
    }

    /// The copy of `old` that `user` sees. With no lane, that is the code around the nest.
    pub(super) fn value(&mut self, user: Option<LaneId>, old: Value) -> Value {
        let graph = self.rebuilder.old;
        if graph.width(old) == 1 && self.nest.is_sure(graph, old) {
            return self.rebuilder.new.flag(true);
        }
        let mut around = std::iter::successors(user, |inner| self.lanes[*inner].outer);
        let Some(lane) = around.find(|lane| self.nest.loops[self.lanes[*lane].owner].region == graph[old].scope) else {
            return self.rebuilder.value(old);
        };
        if let Some(known) = self.lanes[lane].values.get(&old) {
            return *known;
        }
        let new = match graph.other(old) {
            Some(Op::Variable) => self.variable(lane, old),
            Some(op) if op.is_effect() || *op == Op::Final => {
                unreachable!("{old} is used before its lane has come to it")
            }
            _ => {
                let inputs: Inputs = graph[old].inputs.iter().map(|input| self.value(Some(lane), *input)).collect();
                self.rebuilder.new.span.clone_from(&graph[old].span);
                self.rebuilder.copy_with(old, inputs)
            }
        };
        self.define(lane, old, new);
        new
    }

    fn variable(&mut self, lane: LaneId, old: Value) -> Value {
        let Lane { owner, outer, previous, .. } = self.lanes[lane];
        if let Some(counter) = self.nest.loops[owner].counter(old) {
            return self.counter(lane, counter);
        }
        let carried = self.nest.loops[owner].carried(self.rebuilder.old);
        let own = carried.into_iter().find(|it| it.variable == old).expect("a variable of its loop");
        match previous {
            Some(previous) => self.handed_on(previous, own),
            None => self.value(outer, own.first),
        }
    }

    /// What `lane` gives the next of a variable that its loop carries.
    pub(super) fn handed_on(&mut self, lane: LaneId, carried: LoopVariable) -> Value {
        let Lane { owner, is_busy, .. } = self.lanes[lane];
        let updated = self.value(Some(lane), carried.next);
        // What a lane that is idle in the last block of such a loop hands on is never used.
        if self.nest.loops[owner].count == Count::Constant {
            return updated;
        }
        let unchanged = self.value(Some(lane), carried.variable);
        gated(&mut self.rebuilder.new, is_busy, updated, unchanged)
    }

    /// The number of the first iteration of the loop `id`, when the lane `outer` runs it.
    pub(super) fn begin(&mut self, id: LoopId, outer: Option<LaneId>) -> Value {
        let mut begin = self.rebuilder.new.int(self.rebuilder.old.tables.pointer_width, 0);
        for lane in outer.map(|outer| self.around(outer)).unwrap_or_default() {
            let Lane { owner, iteration, .. } = self.lanes[lane];
            let coefficient = self.nest.loops[id].begin.coefficient(owner);
            begin = add_multiple(&mut self.rebuilder.new, begin, coefficient, iteration);
        }
        begin
    }

    fn counter(&mut self, lane: LaneId, counter: Counter) -> Value {
        let Lane { owner, outer, number, .. } = self.lanes[lane];
        let old = self.rebuilder.old;
        let first = self.value(outer, counter.first);
        let begin = self.begin(owner, outer);
        let tile = self.sizes.tile.filter(|_| self.nest.tile.is_some_and(|tile| tile.of == owner));
        let counted = [
            (tile, i128::from(self.nest.loops[owner].trips)),
            (self.blocks[owner], i128::from(self.factors.of(owner))),
            (Some(begin), -1),
        ];

        let graph = &mut self.rebuilder.new;
        graph.span.clone_from(&old[counter.variable].span);
        let mut distance = graph.int_like(first, 0);
        for (count, iterations) in counted {
            if let Some(count) = count {
                let count = graph.resize(count, old.width(counter.variable));
                distance = add_multiple(graph, distance, counter.step.wrapping_mul(iterations), count);
            }
        }
        let distance = graph.add_int(distance, counter.step.wrapping_mul(number.into()));
        moved(graph, first, distance, is_pointer(old, counter.variable))
    }
}
