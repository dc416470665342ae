//! Rewrites pointers as integers, and each read or write as guarded accesses to the words of its possible targets.

use std::sync::Arc;

use super::Layout;
use super::accesses::Use;
use super::plan::{Home, Plan};
use crate::analysis::linear::Footprints;
use crate::analysis::points_to::{PointsTo, Target, Targets};
use crate::analysis::range::Ranges;
use crate::bits::{Bits, index_width};
use crate::graph::{
    Fill, FootprintId, Graph, MemoryId, MemoryKind, ObjectId, Op, Origin, Output, Pass, Rebuilder, Shape, rebuild,
};
use crate::logic::{Scope, Value};
use crate::signature::Type;

pub(super) fn run(graph: &Graph, points_to: &PointsTo, ranges: &Ranges, layout: &Layout, plan: Plan) -> Graph {
    rebuild(graph, &mut Lowering { points_to, ranges, layout, plan, footprints: Footprints::new(graph, ranges) })
}

struct Lowering<'a> {
    points_to: &'a PointsTo,
    ranges: &'a Ranges,
    layout: &'a Layout,
    plan: Plan,
    footprints: Footprints<'a>,
}

/// One part of an access, within one word.
struct Part {
    guard: Value,
    index: Value,
    /// Which of the word's parts of this size it is.
    lane: Value,
    width: u32,
    footprint: Option<FootprintId>,
}

impl Graph {
    pub(crate) fn read_register(&mut self, register: MemoryId) -> Value {
        let (always, index, width) = (self.flag(true), self.int(0, 0), self.tables.memories[register].width);
        self.unique(Op::Load(register, None), width, &[always, index, always])
    }

    pub(crate) fn write_register(&mut self, register: MemoryId, guard: Value, value: Value) {
        let (always, index) = (self.flag(true), self.int(0, 0));
        self.unique(Op::Store(register, None), 0, &[guard, index, always, value]);
    }
}

impl Part {
    /// For each part of the word, whether it is this one.
    fn lanes(&self, graph: &mut Graph) -> Vec<Value> {
        (0..1 << graph.width(self.lane)).map(|lane| graph.eq_int(self.lane, lane)).collect()
    }

    fn strobes(&self, graph: &mut Graph, memory: MemoryId) -> Value {
        if graph.tables.memories[memory].strobes == 1 {
            return graph.flag(true);
        }
        let lanes: Vec<Value> =
            self.lanes(graph).into_iter().map(|lane| graph.extend(true, lane, self.width / 8)).collect();
        graph.concat(&lanes)
    }

    /// The registers that it may be in, each with the condition for that.
    fn candidates(&self, graph: &mut Graph, registers: &[MemoryId]) -> Vec<(MemoryId, Value)> {
        match graph.bits(self.index).map(Bits::saturated) {
            Some(at) => registers.get(at as usize).map(|register| (*register, graph.flag(true))).into_iter().collect(),
            None => registers.iter().zip(0..).map(|(register, at)| (*register, graph.eq_int(self.index, at))).collect(),
        }
    }

    fn load(&self, graph: &mut Graph, home: &Home) -> Value {
        let word = match home {
            Home::Memory(memory) => {
                let (strobes, width) = (self.strobes(graph, *memory), graph.tables.memories[*memory].width);
                graph.unique(Op::Load(*memory, self.footprint), width, &[self.guard, self.index, strobes])
            }
            Home::Registers(registers) => {
                let words: Vec<Value> =
                    self.candidates(graph, registers).iter().map(|it| graph.read_register(it.0)).collect();
                if words.is_empty() {
                    return graph.int(self.width, 0);
                }
                graph.choose(self.index, &words)
            }
        };
        let lanes = graph.split(word, self.width);
        graph.choose(self.lane, &lanes)
    }

    fn store(&self, graph: &mut Graph, home: &Home, value: Value) {
        match home {
            Home::Memory(memory) => {
                let strobes = self.strobes(graph, *memory);
                let copies = vec![value; 1 << graph.width(self.lane)];
                let word = graph.concat(&copies);
                graph.unique(Op::Store(*memory, self.footprint), 0, &[self.guard, self.index, strobes, word]);
            }
            Home::Registers(registers) => {
                for (register, chosen) in self.candidates(graph, registers) {
                    let before = graph.read_register(register);
                    let lanes = self.lanes(graph).into_iter().zip(graph.split(before, self.width));
                    let after: Vec<Value> =
                        lanes.map(|(is_written, kept)| graph.select(is_written, value, kept)).collect();
                    let (guard, word) = (graph.and(self.guard, chosen), graph.concat(&after));
                    graph.write_register(register, guard, word);
                }
            }
        }
    }
}

impl Lowering<'_> {
    fn virtual_object(&self, place: Target) -> Option<ObjectId> {
        if let Target::Object(object) = place {
            Some(object).filter(|it| !self.plan.has_real_address(*it))
        } else {
            None
        }
    }

    /// Whether all that it may address has a virtual address.
    fn is_virtual(&self, targets: &Targets) -> bool {
        targets.places().next().is_some() && targets.places().all(|place| self.virtual_object(place).is_some())
    }

    /// The homes that `address` may be in, each with its virtual object and the condition for it.
    fn destinations(
        &self,
        graph: &mut Graph,
        targets: &Targets,
        address: Value,
    ) -> Vec<(Home, Option<ObjectId>, Value)> {
        let Layout { window, tag, .. } = *self.layout;
        let telling = if self.is_virtual(targets) { tag } else { graph.width(address) - window };
        let high = graph.extract(address, window, telling);
        let mut found = Vec::new();
        for object in targets.places().filter_map(|place| self.virtual_object(place)) {
            let is_here = graph.eq_int(high, (self.layout.base(object) >> window) as i128);
            found.push((self.plan.homes[&Target::Object(object)].clone(), Some(object), is_here));
        }
        if let Some(real) = targets.places().find(|place| self.virtual_object(*place).is_none()) {
            let elsewhere = graph.any(&found.iter().map(|it| it.2).collect::<Vec<_>>());
            found.push((self.plan.homes[&real].clone(), None, graph.not(elsewhere)));
        }
        if let [only] = &mut found[..] {
            only.2 = graph.flag(true);
        }
        found
    }

    fn parts(
        &mut self,
        rebuilder: &mut Rebuilder,
        access: &Use,
        home: &Home,
        object: Option<ObjectId>,
        guard: Value,
    ) -> Vec<Part> {
        let old_address = rebuilder.old[access.node].inputs[1];
        let (address, graph) = (rebuilder.value(old_address), &mut rebuilder.new);
        let address = access.offsets.single().map_or(address, |offset| graph.int_like(address, offset));
        let (word, index_bits) = match home {
            Home::Registers(registers) => {
                let word = registers.first().map_or(1, |first| graph.tables.memories[*first].width / 8);
                (word, if registers.len() > 1 { index_width(registers.len() as u64) } else { 0 })
            }
            Home::Memory(memory) => {
                let memory = &graph.tables.memories[*memory];
                let word = memory.width / 8;
                let bits = match memory.kind {
                    MemoryKind::Bus => graph.width(address) - word.ilog2(),
                    // A test bench can tell an index just past the end from a valid one.
                    MemoryKind::RamPort if !access.within(memory.depth * u64::from(word)) => {
                        index_width(memory.depth + 1)
                    }
                    _ => memory.address_width(),
                };
                (word, bits)
            }
        };
        debug_assert!(object.is_none() || word.ilog2() + index_bits < self.layout.window);
        let (piece, footprint) =
            (access.piece(word), matches!(home, Home::Memory(_)).then(|| self.footprints.of(old_address, word)));
        let (lane_bits, first) = ((word / piece).ilog2(), graph.above(address, piece.ilog2()));
        let first = graph.resize(first, lane_bits + index_bits);
        let base = object.map_or(0, |object| self.layout.base(object) as i128);
        let part = |number: u64| {
            let position = graph.add_int(first, number);
            let moved = footprint.as_ref().map(|it| Arc::new(it.moved(i128::from(number * u64::from(piece)) - base)));
            let footprint = moved.map(|it| graph.tables.footprints.push(it));
            Part {
                guard,
                index: graph.above(position, lane_bits),
                lane: graph.resize(position, lane_bits),
                width: piece * 8,
                footprint,
            }
        };
        (0..access.size / u64::from(piece)).map(part).collect()
    }

    fn access(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let (old, inputs) = (rebuilder.old, rebuilder.inputs(node));
        let mut loaded = Vec::new();
        for (home, object, is_here) in
            self.destinations(&mut rebuilder.new, self.points_to.get(old[node].inputs[1]), inputs[1])
        {
            let access =
                Use::new(old, self.points_to, self.ranges, self.layout, node, object).expect("a read or a write");
            let guard = rebuilder.new.and(inputs[0], is_here);
            let (parts, graph) = (self.parts(rebuilder, &access, &home, object, guard), &mut rebuilder.new);
            if !access.writes {
                let values: Vec<Value> = parts.iter().map(|part| part.load(graph, &home)).collect();
                loaded.push((is_here, graph.concat(&values)));
                continue;
            }
            for (part, at) in parts.iter().zip(0..) {
                let value = graph.extract(inputs[2], at * part.width, part.width);
                part.store(graph, &home, value);
            }
            if let Some(flag) = self.plan.wired.iter().find(|it| Some(it.object) == object).and_then(|it| it.written) {
                let yes = graph.flag(true);
                graph.write_register(flag, guard, yes);
            }
        }
        rebuilder.new.one_hot(old.width(node), &loaded)
    }

    /// The registers and type of an object that is on wires.
    fn wires(&self, object: ObjectId) -> (&[MemoryId], &Type) {
        match (&self.plan.homes[&Target::Object(object)], &self.plan.tables.objects[object].origin) {
            (Home::Registers(registers), Origin::Outside { ty, .. }) => (registers, ty),
            _ => unreachable!("wires are the caller's, and held in registers"),
        }
    }
}

impl Pass for Lowering<'_> {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let (width, targets, window) = (rebuilder.old.width(node), self.points_to.get(node), self.layout.window);
        let inputs = rebuilder.inputs(node);
        let graph = &mut rebuilder.new;
        match rebuilder.old.other(node) {
            Some(&Op::Base(object)) if self.plan.has_real_address(object) => {
                graph.shared(Op::Input(object), width, &[])
            }
            Some(&Op::Base(object)) => graph.constant(Bits::new(width, self.layout.base(object))),
            // An offset pointer stays in its window, so the carry can stop there.
            Some(Op::Offset)
                if self.is_virtual(targets) && graph.bits(inputs[0]).is_none_or(|base| base.is_negative()) =>
            {
                let [low, distance] = [0, 1].map(|at| graph.resize(inputs[at], window));
                let moved = graph.add(low, distance);
                graph.insert(inputs[0], 0, moved)
            }
            Some(Op::Offset) => graph.add(inputs[0], inputs[1]),
            Some(Op::Read(_) | Op::Write(_)) => self.access(rebuilder, node),
            _ => rebuilder.copy(node),
        }
    }

    fn shape(&mut self, old: &Graph, variable: Value) -> Shape {
        match self.points_to.get(variable).only().filter(|object| !self.plan.has_real_address(*object)) {
            Some(object) => Shape { low: 0, high: self.layout.window, fill: Fill::Like(self.layout.base(object)) },
            None => Shape::whole(old.width(variable)),
        }
    }

    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        let graph = &mut rebuilder.new;
        let scope = graph.scope;
        self.ranges.record(region, &mut graph.regions[scope].facts);
        if region != Scope::TOP {
            return;
        }
        graph.tables = self.plan.tables.clone();
        let (always, no) = (graph.flag(true), graph.flag(false));
        for wired in &self.plan.wired {
            wired.written.iter().for_each(|flag| graph.write_register(*flag, always, no));
            let (registers, ty) = self.wires(wired.object);
            let Some(first) = registers.first().filter(|_| wired.needs_input) else { continue };
            let word = graph.tables.memories[*first].width;
            let port = graph.shared(Op::Input(wired.object), ty.port_width() as u32, &[]);
            let whole = graph.extend(matches!(ty, Type::Int { signed: true, .. }), port, word * registers.len() as u32);
            for (register, value) in registers.iter().zip(graph.split(whole, word)) {
                graph.write_register(*register, always, value);
            }
        }
    }

    fn end(&mut self, rebuilder: &mut Rebuilder, region: Scope) -> Vec<(Value, Value)> {
        let graph = &mut rebuilder.new;
        for wired in self.plan.wired.iter().filter(|wired| wired.has_output && region == Scope::TOP) {
            let (registers, ty) = self.wires(wired.object);
            let words: Vec<Value> = registers.iter().map(|register| graph.read_register(*register)).collect();
            let whole = graph.concat(&words);
            let port = graph.resize(whole, ty.port_width() as u32);
            let written = wired.written.map(|flag| (Output::Written(wired.object), graph.read_register(flag)));
            graph.outputs.extend([(Output::Value(wired.object), port)].into_iter().chain(written));
        }
        Vec::new()
    }
}
