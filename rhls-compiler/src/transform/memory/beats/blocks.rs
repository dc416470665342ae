//! Reads and writes the elements of a group of iterations as aligned blocks of memory.
//!
//! A run may start anywhere in a block, so a group's elements lie in two blocks, and a shifter lines them up. With
//! four lanes, and a run of six elements that starts one unit into its block:
//!
//! ```text
//! blocks     | . 0 1 2 | 3 4 5 . | . . . . |
//! groups       | 0 1 2 3 | 4 5 . . |
//! strobes    | 0 1 1 1 | 1 1 1 0 | no access
//! ```

use super::find::{Member, Run};
use crate::base::logic::Value;
use crate::ir::{Access, Graph, Op};

/// A run in the loop that is being built.
pub(super) struct Blocks<'a> {
    pub(super) run: &'a Run,
    /// The address of its first byte.
    start: Value,
    lanes: u32,
    /// For each unit of this iteration's group: what has been read, or what is to be written.
    units: Vec<Value>,
    /// For each of those, whether it is to be written.
    is_written: Vec<Value>,
}

/// The first and the next value of each variable that has been added to the new loop, in their order.
pub(super) type Added = Vec<(Value, Value)>;

/// What `value` was in the iteration before, and zero in the first.
pub(super) fn delayed(graph: &mut Graph, added: &mut Added, value: Value) -> Value {
    added.push((graph.int_like(value, 0), value));
    variable_like(graph, value)
}

pub(super) fn variable_like(graph: &mut Graph, value: Value) -> Value {
    let width = graph.width(value);
    graph.variable(width)
}

impl<'a> Blocks<'a> {
    pub(super) fn new(graph: &mut Graph, run: &'a Run, start: Value, lanes: u32) -> Self {
        let count = (lanes * run.stride / run.unit) as usize;
        let units = vec![graph.int(8 * run.unit, 0); count];
        let is_written = vec![graph.flag(false); count];
        Self { run, start, lanes, units, is_written }
    }

    /// Reads block number `block`, which completes the group before it.
    ///
    /// `earlier` and `later` have a bit for each lane of the groups that end and start in the block.
    pub(super) fn read(&mut self, graph: &mut Graph, added: &mut Added, block: Value, earlier: Value, later: Value) {
        let wanted = [earlier, later].map(|lanes| self.units_read_by(graph, lanes));
        let wanted = self.shift_into_block(graph, wanted[0], wanted[1]);
        let (guard, address) = self.locate(graph, block, wanted);
        let bytes = graph.unique(Op::Read(self.access()), 8 * self.bytes(), &[guard, address]);
        let bytes_before = delayed(graph, added, bytes);
        let both = graph.concat(&[bytes_before, bytes]);
        let phase = self.phase(graph);
        let group = shift_down(graph, both, phase, 8 * self.run.unit, 8 * self.bytes());
        self.units = graph.split(group, 8 * self.run.unit);
    }

    /// What the read `member` gives in `lane`.
    pub(super) fn take(&self, graph: &mut Graph, lane: u32, member: Member) -> Value {
        graph.concat(&self.units[self.positions(lane, member)])
    }

    /// Notes that the write `member` stores `value` in `lane`, if `guard` holds.
    pub(super) fn put(&mut self, graph: &mut Graph, lane: u32, member: Member, guard: Value, value: Value) {
        for (at, unit) in self.positions(lane, member).zip(graph.split(value, 8 * self.run.unit)) {
            let is_first = graph.is_zero(self.is_written[at]);
            self.units[at] = if is_first { unit } else { graph.select(guard, unit, self.units[at]) };
            self.is_written[at] = graph.or(self.is_written[at], guard);
        }
    }

    /// Writes block number `block`, in which this iteration's group starts and the one before ends.
    pub(super) fn write(&self, graph: &mut Graph, added: &mut Added, block: Value) {
        let mut into_block = |graph: &mut Graph, parts: &[Value]| {
            let now = graph.concat(parts);
            let before = delayed(graph, added, now);
            self.shift_into_block(graph, before, now)
        };
        let written = into_block(graph, &self.is_written);
        let bytes = into_block(graph, &self.units);
        let (guard, address) = self.locate(graph, block, written);
        graph.unique(Op::Write(self.access()), 0, &[guard, address, bytes]);
    }

    fn bytes(&self) -> u32 {
        self.lanes * self.run.stride
    }

    fn access(&self) -> Access {
        Access { align: self.run.unit, pointer: false, volatile: false }
    }

    fn positions(&self, lane: u32, member: Member) -> std::ops::Range<usize> {
        let first = lane * self.run.stride + member.offset;
        (first / self.run.unit) as usize..((first + member.size) / self.run.unit) as usize
    }

    /// A bit for each unit of a group, given one for each of its `lanes`.
    fn units_read_by(&self, graph: &mut Graph, lanes: Value) -> Value {
        let mut is_read = vec![graph.flag(false); self.units.len()];
        for lane in 0..self.lanes {
            for &member in &self.run.members {
                is_read[self.positions(lane, member)].fill(graph.bit(lanes, lane));
            }
        }
        graph.concat(&is_read)
    }

    /// How many units into its block the run starts.
    fn phase(&self, graph: &mut Graph) -> Value {
        graph.extract(self.start, self.run.unit.ilog2(), self.units.len().ilog2())
    }

    /// The end of the `earlier` group and the start of the `later`, as they lie in one block.
    fn shift_into_block(&self, graph: &mut Graph, earlier: Value, later: Value) -> Value {
        let width = graph.width(later);
        let unit_width = width / self.units.len() as u32;
        // The block starts `units - phase` units into the two groups, which is one more than `!phase`.
        let both = graph.concat(&[earlier, later]);
        let without_first = graph.above(both, unit_width);
        let phase = self.phase(graph);
        let distance = if graph.width(phase) > 0 { graph.not(phase) } else { phase };
        shift_down(graph, without_first, distance, unit_width, width)
    }

    /// The guard and the address of an access of those `units` of block number `block`.
    fn locate(&self, graph: &mut Graph, block: Value, units: Value) -> (Value, Value) {
        let pointer_width = graph.tables.pointer_width;
        let distance = graph.scaled(block, self.bytes().ilog2());
        let distance = graph.resize(distance, pointer_width);
        let pointer = graph.offset(self.start, distance);
        let mut strobes = Vec::new();
        for is_accessed in graph.split(units, 1) {
            strobes.push(graph.extend(true, is_accessed, self.run.unit));
        }
        let strobes = graph.concat(&strobes);
        (graph.nonzero(units), graph.shared(Op::Block, pointer_width, &[pointer, strobes]))
    }
}

/// `width` bits of `value`, from `distance` units up. The longest shift comes first, so later ones have fewer bits.
fn shift_down(graph: &mut Graph, mut value: Value, distance: Value, unit_width: u32, width: u32) -> Value {
    for bit in (0..graph.width(distance)).rev() {
        let shift = unit_width << bit;
        let needed = width + shift - unit_width;
        let (moved, unmoved) = (graph.extract(value, shift, needed), graph.extract(value, 0, needed));
        let moves = graph.bit(distance, bit);
        value = graph.select(moves, moved, unmoved);
    }
    graph.extract(value, 0, width)
}
