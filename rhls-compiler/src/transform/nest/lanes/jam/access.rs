//! Builds each lane's reads and writes.

use super::{Jam, Lane, LaneId};
use crate::analysis::nest::{Access, Affine, ArrayId};
use crate::base::logic::Value;
use crate::ir::operands::{self, ByteOperands};
use crate::transform::nest::lanes::gate::gated;
use crate::transform::nest::lanes::start_of;
use crate::transform::nest::location::{Location, Steps};

impl Jam<'_, '_> {
    pub(super) fn access(&mut self, lane: LaneId, node: Value) {
        let old = self.rebuilder.old;
        let access = self.nest.access(node).expect("no other effect is in a nest");
        let ByteOperands { address, data, .. } = ByteOperands::new(&old[node].inputs);
        let needed = self.guard_of(lane, access, |lane| Some(lane.is_busy));
        let data = data.map(|data| self.value(Some(lane), data));
        let Some(element) = &access.element else {
            let inputs = [needed, self.value(Some(lane), address)].into_iter().chain(data).collect();
            self.rebuilder.new.span.clone_from(&old[node].span);
            let copy = self.rebuilder.copy_with(node, inputs);
            return self.define(lane, node, copy);
        };
        self.rebuilder.new.span.clone_from(&old[node].span);
        let location = self.locate(lane, access.array, element);
        if let Some(&value) = self.in_stencils.get(&(access.array, location.fixed)) {
            return self.define(lane, node, value);
        }
        match data {
            // An idle lane writes back what it has read, so that a pipeline can keep the element in a register.
            Some(data) if self.buffers.contains_key(&access.array) && self.nest.updates_in_place(access) => {
                let guard = self.guard_of_read(lane, access, element);
                let graph = &mut self.rebuilder.new;
                let unchanged = self.held.read(graph, location, guard, guard);
                let value = if needed == guard { data } else { gated(graph, needed, data, unchanged) };
                self.held.write(graph, location, guard, value);
            }
            Some(data) => self.held.write(&mut self.rebuilder.new, location, needed, data),
            None => {
                let guard = self.guard_of_read(lane, access, element);
                let value = self.held.read(&mut self.rebuilder.new, location, needed, guard);
                self.define(lane, node, value);
            }
        }
    }

    /// `lane` and the lanes around it, the outermost first.
    pub(super) fn around(&self, lane: LaneId) -> Vec<LaneId> {
        let mut lanes: Vec<_> = std::iter::successors(Some(lane), |inner| self.lanes[*inner].outer).collect();
        lanes.reverse();
        lanes
    }

    /// The guard of `access`, and what each lane around it asks.
    fn guard_of(&mut self, lane: LaneId, access: &Access, asked: impl Fn(&Lane) -> Option<Value>) -> Value {
        let mut guard = self.guard;
        for outer in self.around(lane) {
            if let Some(condition) = asked(&self.lanes[outer]) {
                guard = self.rebuilder.new.and(guard, condition);
            }
        }
        let own = self.value(Some(lane), operands::guard(self.rebuilder.old, access.node));
        self.rebuilder.conjoin(guard, own)
    }

    /// An idle lane reads too where that does no harm, since lanes can then share their reads.
    fn guard_of_read(&mut self, lane: LaneId, access: &Access, element: &Affine) -> Value {
        let is_harmless = self.buffers.contains_key(&access.array) || self.nest.can_always_read(access);
        let has_own_guard = !self.nest.is_sure(self.rebuilder.old, operands::guard(self.rebuilder.old, access.node));
        self.guard_of(lane, access, |lane| {
            let stays = element.coefficient(lane.owner) == 0;
            match is_harmless && !has_own_guard {
                true => (!stays).then_some(lane.is_in_range),
                // It reads what a busy lane does.
                false => (!stays || access.is_conditional).then_some(lane.is_busy),
            }
        })
    }

    fn locate(&mut self, lane: LaneId, array: ArrayId, element: &Affine) -> Location {
        let buffer = self.buffers.get(&array);
        let steps =
            if buffer.is_some() { Steps::default() } else { Steps::of(self.rebuilder, &self.nest.arrays[array]) };
        let width = self.rebuilder.new.tables.pointer_width;
        let mut varying = self.rebuilder.new.int(width, 0);
        let mut in_first_block = element.constant;
        for outer in self.around(lane) {
            let Lane { owner, number, .. } = self.lanes[outer];
            let (step, factor) = (element.coefficient(owner), self.factors.of(owner));
            in_first_block += step * i128::from(number);
            if let Some(block) = self.blocks[owner] {
                let moved = buffer.map_or(step * i128::from(factor), |it| it.banks.words_of_block(step, factor));
                varying = steps.add(&mut self.rebuilder.new, varying, moved, block);
            }
        }
        let element_bytes = self.nest.arrays[array].element_bytes;
        match buffer {
            Some(buffer) => {
                let place = buffer.banks.place(in_first_block);
                let copies = &buffer.starts[place.bank];
                let location = Location { start: copies[0], element_bytes, varying, fixed: place.word, steps };
                Location { start: copies[self.held.turn_of(location) % copies.len()], ..location }
            }
            None => {
                let start = start_of(self.rebuilder, &self.nest.arrays[array], self.sizes);
                Location { start, element_bytes, varying, fixed: in_first_block, steps }
            }
        }
    }
}
