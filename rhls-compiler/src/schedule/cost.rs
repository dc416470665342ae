//! What each operation costs in time and hardware.

use smallvec::{SmallVec, smallvec};

use super::model::Model;
use super::{Resource, UnitKind, requests};
use crate::base::logic::{Pure, Value};
use crate::device::timing::{Delay, Registered};
use crate::ir::operands::word_index;
use crate::ir::{Graph, Memory, MemoryId, MemoryKind, Op, Porting};
use crate::operator::Operator;

#[derive(Clone, Default)]
pub(super) struct Cost {
    /// The logic that the operands pass in the first cycle.
    pub(super) input_delay: Delay,
    /// The part of `input_delay` that is a carry chain.
    pub(super) ripple: Delay,
    /// Whether each bit of the result depends on no higher bit of an operand.
    pub(super) is_low_bits_first: bool,
    /// How far it may overrun the cycle's budget.
    pub(super) leeway: Delay,
    pub(super) latency: u32,
    /// The fewest cycles before its result may be used, as a directive asks.
    pub(super) min_latency: u32,
    /// The soonest in its cycle that the result settles.
    pub(super) output_delay: Delay,
    /// The cycles for which it occupies its resource.
    pub(super) occupancy: u32,
    /// It needs one of these, preferably the first.
    pub(super) resources: SmallVec<[Resource; 2]>,
    /// Above zero for a shared port that answers within the cycle. Chaining such ports only in rising rank keeps their
    /// multiplexers from closing a combinational loop.
    pub(super) rank: u32,
}

impl Cost {
    fn combinational(delay: Delay) -> Self {
        Self { input_delay: delay, ..Self::default() }
    }

    /// With a hard block behind it.
    pub(super) fn with(self, block: Registered) -> Self {
        Self { input_delay: self.input_delay + block.setup, latency: block.latency, output_delay: block.output, ..self }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Direction {
    Read,
    Write,
}

impl Model<'_> {
    /// The cost of `node`. Operators are `iterative` where they can be, and `copies` gives the units there are of each.
    pub(super) fn cost(&self, node: Value, iterative: bool, copies: impl Fn(UnitKind) -> u32) -> Cost {
        Cost {
            is_low_bits_first: is_low_bits_first(self.graph, node),
            ripple: self.timing.ripple(self.graph, node),
            min_latency: self.min_latencies.get(&node).copied().unwrap_or(0),
            ..self.hardware_cost(node, iterative, copies)
        }
    }

    /// The cost of `node` if there is one unit of each kind, and that is the small one.
    pub(super) fn cost_with_least_area(&self, node: Value) -> Cost {
        self.cost(node, true, |_| 1)
    }

    fn hardware_cost(&self, node: Value, iterative: bool, copies: impl Fn(UnitKind) -> u32) -> Cost {
        let Self { graph, timing, .. } = self;
        if self.rematerialized.contains(node) {
            return Cost::combinational(self.own_delay[node]);
        }
        if let Some(product) = timing.product(graph, node, true) {
            return Cost::combinational(self.broadcast_to(node)).with(product);
        }
        let Some(op) = graph.other(node) else {
            return Cost::combinational(timing.logic(graph, node));
        };
        match *op {
            Op::Lookup(table) => Cost::combinational(timing.lookup(graph.tables.memories[table].depth)),
            Op::Load(memory, _) => self.read_cost(node, memory),
            // Nothing waits for the word of a fetch, so it costs what a store does.
            Op::Store(memory, _) | Op::Fetch(memory, ..) => self.write_cost(memory),
            Op::Operator(operator) => {
                let kind = self.unit_kind(operator, iterative);
                self.unit_cost(node, kind, copies(kind))
            }
            // Nothing is known of its logic, so it gets a whole cycle before its first register, and half of one after
            // its last.
            Op::Module { latency, .. } => {
                let output_delay = if latency > 0 { timing.budget() / 2 } else { 0 };
                Cost { input_delay: timing.budget(), latency, output_delay, ..Cost::default() }
            }
            Op::Push(channel) => self.channel_cost(Resource::Push(channel)),
            // The value is there whenever the guard is known.
            Op::Pop(channel) => {
                let is_deep = graph.tables.channels[channel].is_deep() && timing.registered_read().is_none();
                let output_delay = if is_deep { timing.block_ram } else { timing.lut_ram(32) };
                Cost { output_delay, ..self.channel_cost(Resource::Pop(channel)) }
            }
            Op::Test(..) | Op::Clear(_) | Op::Abort | Op::Fence => Cost::combinational(timing.control()),
            _ => Cost::default(),
        }
    }

    /// The wires that bring a factor to the DSP blocks of `product`, and to others.
    pub(super) fn broadcast_to(&self, product: Value) -> Delay {
        let factors = &self.graph[product].inputs;
        self.timing.broadcast(factors.iter().map(|factor| self.broadcasts[*factor]).max().unwrap_or(0))
    }

    fn unit_cost(&self, node: Value, kind: UnitKind, copies: u32) -> Cost {
        let operator = kind.operator;
        let unit = &self.units[&kind];
        // Multiplexers round a unit with no register might close a combinational loop.
        let shared_units = if unit.latency() > 0 {
            let region = self.graph[node].scope;
            let rationed = self.rations.get(&node).copied().unwrap_or(u32::MAX);
            let stated = requests::most_units(self.graph, region, operator).min(rationed);
            copies.min(stated).min(requests::most_units_by_economy(self.graph, region))
        } else {
            0
        };
        let mux_inputs = if shared_units > 0 { self.operator_counts[&operator].min(4) } else { 0 };
        let wires = if matches!(operator, Operator::Multiply { .. }) { self.broadcast_to(node) } else { 0 };
        Cost {
            input_delay: wires + unit.setup() + self.timing.mux(mux_inputs),
            latency: unit.latency(),
            output_delay: unit.output_delay(),
            occupancy: unit.interval(),
            resources: (0..shared_units).map(|copy| Resource::Unit(kind, copy)).collect(),
            ..Cost::default()
        }
    }

    fn channel_cost(&self, end: Resource) -> Cost {
        Cost { input_delay: self.timing.control(), occupancy: 1, resources: smallvec![end], ..Cost::default() }
    }

    fn read_cost(&self, load: Value, id: MemoryId) -> Cost {
        let memory = &self.graph.tables.memories[id];
        let timing = &self.timing;
        let mut cost = self.port_cost(id, Direction::Read);
        match memory.kind {
            MemoryKind::Register | MemoryKind::Table => return Cost::default(),
            MemoryKind::LutRam => {
                cost.input_delay += timing.lut_ram(memory.depth);
                cost.rank = id.as_u32() + 1;
            }
            MemoryKind::Bus => {
                cost.input_delay += timing.control();
                cost.latency = memory.latency;
                cost.output_delay = timing.lut_ram(16) + timing.mux(2);
            }
            MemoryKind::BlockRam
                if let Some(read) = timing.registered_read().filter(|_| self.registered_rams.contains(id)) =>
            {
                return cost.with(read);
            }
            // The word passes LUT RAM before its register, and the address may go to many banks. The RAM may yet be a block.
            MemoryKind::BlockRam if self.rams_of_luts.contains(id) => {
                let wires = timing.broadcast(self.broadcasts[word_index(self.graph, load)]);
                cost.input_delay += wires + timing.lut_ram(memory.depth);
                cost.latency = memory.latency;
                cost.output_delay = timing.block_ram + timing.ram_setup();
            }
            MemoryKind::BlockRam => {
                cost.input_delay += timing.ram_setup();
                cost.latency = memory.latency;
                cost.output_delay = timing.block_ram + timing.ram_setup() + timing.among_blocks(memory.depth);
            }
            // The design that a RAM port is joined to can keep its RAM close.
            MemoryKind::RamPort => {
                cost.input_delay += timing.ram_setup();
                cost.latency = memory.latency;
                cost.output_delay = timing.block_ram;
            }
        }
        cost
    }

    fn write_cost(&self, id: MemoryId) -> Cost {
        let mut cost = self.port_cost(id, Direction::Write);
        cost.input_delay += match self.graph.tables.memories[id].kind {
            MemoryKind::Bus => self.timing.control(),
            _ => self.timing.ram_setup(),
        };
        cost
    }

    /// One cycle of a port, and the multiplexer that chooses its address.
    fn port_cost(&self, id: MemoryId, direction: Direction) -> Cost {
        let memory = &self.graph.tables.memories[id];
        let ports = self.ports(memory, direction);
        let mut addresses = self.access_counts[id].div_ceil(ports.len().max(1));
        // A slow RAM has its last address again between accesses.
        if memory.latency > 1 && memory.kind != MemoryKind::Bus {
            addresses += 1;
        }
        let resources = ports.iter().map(|port| Resource::Port(id, *port)).collect();
        Cost { input_delay: self.timing.mux(addresses), occupancy: 1, resources, ..Cost::default() }
    }

    /// The ports that an access may use, the preferred one first.
    fn ports(&self, memory: &Memory, direction: Direction) -> &'static [u32] {
        use Direction::{Read, Write};
        let is_single = memory.porting == Porting::Single;
        match (memory.kind, direction) {
            (MemoryKind::Register | MemoryKind::Table, _) => &[],
            (MemoryKind::Bus, _) | (MemoryKind::LutRam, Write) => &[0],
            (MemoryKind::LutRam, Read) if is_single => &[1],
            (MemoryKind::LutRam, Read) => &[1, 2],
            (MemoryKind::BlockRam | MemoryKind::RamPort, _) if is_single => &[0],
            (MemoryKind::BlockRam, Write) if !self.graph.tables.resources.has_two_writers => &[0],
            // Reads and writes kept apart need no multiplexer between them.
            (MemoryKind::BlockRam, Read) => &[1, 0],
            (MemoryKind::BlockRam, Write) => &[0, 1],
            (MemoryKind::RamPort, Read) if memory.porting == Porting::FirstWrites => &[1, 0],
            (MemoryKind::RamPort, _) => {
                match memory.porting.uses().map(|port| if direction == Read { port.reads } else { port.writes }) {
                    [true, true] => &[0, 1],
                    [false, true] => &[1],
                    [_, false] => &[0],
                }
            }
        }
    }
}

fn is_low_bits_first(graph: &Graph, node: Value) -> bool {
    match graph.pure(node) {
        Some(Pure::Add | Pure::Sub | Pure::And | Pure::Or | Pure::Xor | Pure::Not | Pure::Extract(0)) => true,
        Some(Pure::Concat) => {
            let mut high_parts = graph[node].inputs.iter().skip(1);
            high_parts.all(|part| graph.bits(*part).is_some())
        }
        _ => false,
    }
}
