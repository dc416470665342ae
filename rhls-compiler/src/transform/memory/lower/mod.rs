//! Rewrites pointers as integers, and each read or write as guarded accesses to the words of its possible targets.
//!
//! If `p` may point into either of two RAMs of 32-bit words:
//!
//! ```text
//! x = read guard, p        in_a = eq window(p), window(a)
//!                          in_b = eq window(p), window(b)
//!                    =>    xa = load(a) guard & in_a, p >> 2
//!                          xb = load(b) guard & in_b, p >> 2
//!                          x = one_hot in_a, xa, in_b, xb
//! ```

mod element;
mod live;
mod misalignment;
mod part;
mod wire_copies;

use std::sync::Arc;

use self::element::Member;
use self::misalignment::PortAccess;
use self::part::{Geometry, Part};
use super::accesses::Use;
use super::placement::{Home, Placement};
use crate::analysis::linear::Footprints;
use crate::analysis::points_to::{PointsTo, Target, Targets};
use crate::analysis::range::Ranges;
use crate::base::bits::Bits;
use crate::base::interval::Interval;
use crate::base::logic::{Scope, Value};
use crate::ir::layout::Layout;
use crate::ir::operands::{self, ByteOperands};
use crate::ir::{Fill, Graph, ObjectId, Op, Rebuilder, Rewrite, Shape, rebuild};

pub(super) fn run(
    graph: &Graph,
    points_to: &PointsTo,
    ranges: &Ranges,
    layout: &Layout,
    placement: Placement,
) -> Graph {
    rebuild(graph, &mut Lowering { points_to, ranges, layout, placement, footprints: Footprints::new(graph, ranges) })
}

struct Lowering<'a> {
    points_to: &'a PointsTo,
    ranges: &'a Ranges,
    layout: &'a Layout,
    placement: Placement,
    footprints: Footprints<'a>,
}

/// A home that an access may go to.
struct Destination {
    home: Home,
    /// The object there, if its address is virtual. Otherwise the home is a memory port.
    object: Option<ObjectId>,
    /// Whether the access goes there.
    is_here: Value,
}

impl Lowering<'_> {
    fn virtual_object(&self, place: Target) -> Option<ObjectId> {
        place.object().filter(|object| !self.placement.has_real_address(*object))
    }

    /// Whether all that it may address has a virtual address.
    fn is_virtual(&self, targets: &Targets) -> bool {
        targets.has_place() && targets.places().all(|place| self.virtual_object(place).is_some())
    }

    fn destinations(&self, graph: &mut Graph, targets: &Targets, address: Value) -> Vec<Destination> {
        let Layout { window, tag, .. } = *self.layout;
        // The tag tells virtual addresses apart. To tell them from a real one takes all the high bits.
        let compared_bits = if self.is_virtual(targets) { tag } else { graph.width(address) - window };
        let high_bits = graph.extract(address, window, compared_bits);
        let mut found = Vec::new();
        for object in targets.places().filter_map(|place| self.virtual_object(place)) {
            let home = self.placement.homes[&Target::Object(object)].clone();
            let is_here = graph.eq_int(high_bits, (self.layout.base(object) >> window) as i128);
            found.push(Destination { home, object: Some(object), is_here });
        }
        // All the real places that one access may reach share a port.
        if let Some(real) = targets.places().find(|place| self.virtual_object(*place).is_none()) {
            let in_windows: Vec<Value> = found.iter().map(|destination| destination.is_here).collect();
            let is_virtual = graph.any(&in_windows);
            let home = self.placement.homes[&real].clone();
            found.push(Destination { home, object: None, is_here: graph.not(is_virtual) });
        }
        if let [only] = &mut found[..] {
            only.is_here = graph.flag(true);
        }
        found
    }

    /// Lowers the read or write `node`.
    fn access(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        let ByteOperands { guard, address, data } = ByteOperands::new(&rebuilder.inputs(node));
        let targets = self.points_to.accessed_by(old, node);
        let mut arms = Vec::new();
        for destination in self.destinations(&mut rebuilder.new, targets, address) {
            let access = Use::new(old, self.points_to, self.ranges, self.layout, node, destination.object);
            let guard = rebuilder.new.and(guard, destination.is_here);
            match data {
                Some(data) => self.write(rebuilder, &access, &destination, guard, data),
                None => arms.push((destination.is_here, self.read(rebuilder, &access, &destination, guard))),
            }
        }
        rebuilder.new.one_hot(old.width(node), &arms)
    }

    fn read(&mut self, rebuilder: &mut Rebuilder, access: &Use, from: &Destination, guard: Value) -> Value {
        match from.home {
            Home::Wires(wires) => {
                let whole = live::read(&mut rebuilder.new, wires, guard);
                live::bytes_of(&mut rebuilder.new, whole, access)
            }
            Home::Handshake(channel) => {
                let whole = live::receive(&mut rebuilder.new, channel, guard);
                live::bytes_of(&mut rebuilder.new, whole, access)
            }
            Home::Memory(port) if let Some(member) = Member::of(rebuilder, &mut self.footprints, port, access) => {
                member.load(&mut rebuilder.new, guard)
            }
            Home::Registers(_) | Home::Memory(_) => {
                let parts = self.parts(rebuilder, access, from, guard);
                let values: Vec<Value> = parts.iter().map(|part| part.load(&mut rebuilder.new, &from.home)).collect();
                rebuilder.new.concat(&values)
            }
        }
    }

    fn write(&mut self, rebuilder: &mut Rebuilder, access: &Use, to: &Destination, guard: Value, data: Value) {
        match to.home {
            Home::Wires(wires) => live::write(&mut rebuilder.new, wires, guard, live::first_byte(access), data),
            Home::Handshake(channel) => live::send(&mut rebuilder.new, channel, guard, data),
            Home::Memory(port) if let Some(member) = Member::of(rebuilder, &mut self.footprints, port, access) => {
                member.store(&mut rebuilder.new, guard, data);
            }
            Home::Registers(_) | Home::Memory(_) => {
                let parts = self.parts(rebuilder, access, to, guard);
                let graph = &mut rebuilder.new;
                for (part, number) in parts.iter().zip(0..) {
                    let value = graph.extract(data, number * part.width, part.width);
                    part.store(graph, &to.home, value);
                }
                if let Some(object) = to.object {
                    wire_copies::after_write(graph, &self.placement, object, guard);
                }
            }
        }
    }

    /// Cuts `access` into equal parts, none of which crosses a word.
    ///
    /// Four bytes that are aligned to two, in words of four bytes, are two parts. Their positions are `address / 2` and
    /// one more. The lowest bit of a position is the lane, and the rest is the index.
    fn parts(&mut self, rebuilder: &mut Rebuilder, access: &Use, destination: &Destination, guard: Value) -> Vec<Part> {
        let old_address = operands::address(rebuilder.old, access.node);
        let mut address = rebuilder.value(old_address);
        if let Some(offset) = access.offsets.single() {
            address = rebuilder.new.int_like(address, offset);
        }
        let pointer_width = rebuilder.new.width(address);
        let Geometry { word_bytes, index_bits } =
            Geometry::of(&rebuilder.new, &destination.home, access, pointer_width);
        debug_assert!(destination.object.is_none() || word_bytes.ilog2() + index_bits < self.layout.window);
        let part_bytes = access.part_bytes(word_bytes);
        let lane_bits = (word_bytes / part_bytes).ilog2();

        let first_position = rebuilder.new.above(address, part_bytes.ilog2());
        let first_position = rebuilder.new.resize(first_position, lane_bits + index_bits);
        let alignment = part_bytes.min(access.align);
        let is_aligned = self.check_alignment(rebuilder, destination, old_address, address, alignment);
        let enables = access.strobes.map(|strobes| rebuilder.value(strobes));
        let footprint = match destination.home {
            Home::Memory(_) => Some(self.footprints.of(old_address, word_bytes)),
            _ => None,
        };
        let base = destination.object.map_or(0, |object| self.layout.base(object) as i128);

        let graph = &mut rebuilder.new;
        let mut parts = Vec::new();
        for number in 0..access.size / u64::from(part_bytes) {
            let position = graph.add_int(first_position, number);
            let index = graph.above(position, lane_bits);
            let lane = graph.resize(position, lane_bits);
            // A footprint counts from the start of its memory.
            let distance = i128::from(number * u64::from(part_bytes)) - base;
            let footprint =
                footprint.as_ref().map(|whole| graph.tables.footprints.push(Arc::new(whole.moved(distance))));
            let bytes = access.offsets.add(Interval::exactly((number * u64::from(part_bytes)).into()));
            let reach = bytes.shifted_right(word_bytes.ilog2());
            parts.push(Part { guard, index, reach, lane, is_aligned, enables, width: part_bytes * 8, footprint });
        }
        parts
    }

    /// Whether `address` is a multiple of `bytes`. Only one that software had a hand in needs a test.
    fn check_alignment(
        &self,
        rebuilder: &mut Rebuilder,
        destination: &Destination,
        old_address: Value,
        address: Value,
        bytes: u32,
    ) -> Value {
        let graph = &mut rebuilder.new;
        let always = graph.flag(true);
        let Destination { home: Home::Memory(port), object: None, .. } = *destination else { return always };
        let access = PortAccess { port, address: old_address, targets: self.points_to.get(old_address), bytes };
        let needs_test = misalignment::add_check(rebuilder.old, self.ranges, &access, &mut graph.tables);
        if !needs_test {
            return always;
        }
        let low_bits = graph.resize(address, bytes.ilog2());
        graph.eq_int(low_bits, 0)
    }

    fn offset(&self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let [pointer, distance] = rebuilder.inputs(node)[..] else { unreachable!("a pointer and a distance") };
        let graph = &mut rebuilder.new;
        // Virtual addresses have their top bits set. Any other constant, such as null, is in no window.
        let may_be_in_window = graph.bits(pointer).is_none_or(Bits::is_negative);
        if !(self.is_virtual(self.points_to.get(node)) && may_be_in_window) {
            return graph.add(pointer, distance);
        }
        // An offset pointer stays in its window, so the carry can stop there.
        let position = graph.resize(pointer, self.layout.window);
        let distance = graph.resize(distance, self.layout.window);
        let moved = graph.add(position, distance);
        graph.insert(pointer, 0, moved)
    }
}

impl Rewrite for Lowering<'_> {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let width = rebuilder.old.width(node);
        match rebuilder.old.other(node) {
            Some(&Op::Base(object)) if self.placement.has_real_address(object) => {
                rebuilder.new.shared(Op::Input(object), width, &[])
            }
            Some(&Op::Base(object)) => rebuilder.new.constant(Bits::new(width, self.layout.base(object))),
            Some(Op::Offset) => self.offset(rebuilder, node),
            Some(Op::Block) => rebuilder.inputs(node)[0],
            Some(Op::Read(_) | Op::Write(_)) => self.access(rebuilder, node),
            _ => rebuilder.copy(node),
        }
    }

    /// A pointer into one known window keeps only its position there.
    fn shape(&mut self, old: &Graph, variable: Value) -> Shape {
        match self.points_to.get(variable).only() {
            Some(object) if !self.placement.has_real_address(object) => {
                Shape { low: 0, high: self.layout.window, fill: Fill::Like(self.layout.base(object)) }
            }
            _ => Shape::whole(old.width(variable)),
        }
    }

    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        let graph = &mut rebuilder.new;
        let scope = graph.scope;
        self.ranges.record(region, &mut graph.regions[scope].facts);
        if region == Scope::TOP {
            graph.tables = self.placement.tables.clone();
            wire_copies::copy_in(graph, &self.placement);
        }
    }

    fn end(&mut self, rebuilder: &mut Rebuilder, region: Scope) -> Vec<(Value, Value)> {
        if region == Scope::TOP {
            wire_copies::copy_out(&mut rebuilder.new, &self.placement);
        }
        Vec::new()
    }
}
