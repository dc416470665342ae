//! Times a netlist: its multiplexers as they are bound, the fan-out of each net, and the way to and from hard blocks.
//!
//! The scheduler sees only the operations. This finds what the state machine, the stalls and the sharing add to them.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use crate::base::logic::{Kind, Pure, Value};
use crate::device::timing::{Delay, Timing};
use crate::device::{Prices, RamShape, Reading};
use crate::netlist::live::Live;
use crate::netlist::order::{self, Step};
use crate::netlist::{Definition, Leaf, Netlist, RamId, Style};
use crate::spec::Device;
use crate::spec::interface::Direction;

/// Gates that are a function of more nets are timed by their structure alone.
const LARGEST_SUPPORT: usize = 6;

/// The slowest way through a design in one cycle.
#[derive(Default)]
pub(crate) struct Path<'a> {
    /// What it adds to the time from one flip-flop straight to another.
    pub(crate) delay: Delay,
    /// From where it starts, to the register that it ends in if there is one.
    pub(crate) nets: Vec<(&'a Netlist, Value)>,
    /// Whether the design has such blocks anywhere.
    pub(crate) has_block_ram: bool,
    pub(crate) has_product: bool,
}

/// That of `netlist` and of the netlists inside it.
pub(crate) fn critical_path<'a>(netlist: &'a Netlist, timing: &Timing, device: Device) -> Path<'a> {
    let (analysis, live) = Analysis::of(netlist, timing, device);
    let mut path = Path {
        has_block_ram: live.rams.iter().any(|ram| netlist.rams[ram].style == Style::RegisteredBlock),
        has_product: live.nets.iter().any(|net| matches!(netlist.other(net), Some(Leaf::Product(_)))),
        ..Path::default()
    };
    let delay = |end: &End| analysis.settles(end.net) + end.setup;
    if let Some(end) = analysis.ends(&live).into_iter().max_by_key(delay) {
        (path.delay, path.nets) = (delay(&end), analysis.way_to(&end));
    }
    for instance in netlist.instances.values() {
        let Definition::Netlist(inner) = &instance.definition else { continue };
        let inner = critical_path(inner, timing, device);
        path.has_block_ram |= inner.has_block_ram;
        path.has_product |= inner.has_product;
        if inner.delay > path.delay {
            (path.delay, path.nets) = (inner.delay, inner.nets);
        }
    }
    path
}

/// The delay of the slowest enable of a register.
pub(crate) fn longest_stall(netlist: &Netlist, timing: &Timing, device: Device) -> Delay {
    let (analysis, live) = Analysis::of(netlist, timing, device);
    let registers =
        live.nets.iter().filter(|net| matches!(netlist.other(*net), Some(Leaf::Register { .. } | Leaf::Product(_))));
    registers.map(|register| analysis.settles(netlist[register].inputs[0])).max().unwrap_or(0)
}

/// For each net, how many cells one of its bits drives.
fn loads(netlist: &Netlist, steps: &[Step]) -> SecondaryMap<Value, u32> {
    let mut loads = SecondaryMap::<Value, u32>::new();
    let (wiring, cells): (Vec<Value>, Vec<Value>) =
        steps.iter().map(|step| step.net).partition(|net| is_wiring(netlist, *net));
    for net in cells {
        for &input in &netlist[net].inputs {
            let steers_all_bits = netlist.width(input) == 1 && !matches!(netlist.other(net), Some(Leaf::Product(_)));
            loads[input] += if steers_all_bits { netlist.width(net) } else { 1 };
        }
    }
    for &net in wiring.iter().rev() {
        for &input in &netlist[net].inputs {
            let bits = if netlist.pure(net) == Some(&Pure::Concat) { netlist.width(input) } else { netlist.width(net) };
            loads[input] = loads[input].saturating_add(loads[net].saturating_mul(bits) / netlist.width(input).max(1));
        }
    }
    loads
}

fn is_wiring(netlist: &Netlist, net: Value) -> bool {
    netlist.pure(net).is_some_and(|op| op.is_wiring() || *op == Pure::Not) || netlist.other(net) == Some(&Leaf::Wire)
}

fn is_gate(netlist: &Netlist, net: Value) -> bool {
    matches!(netlist.pure(net), Some(Pure::And | Pure::Or | Pure::Xor | Pure::Select | Pure::OneHot | Pure::Eq))
}

#[derive(Clone, Copy, Default)]
struct Arrival {
    delay: Delay,
    /// How much sooner its low bits are there, on which the next carry chain can start.
    ripple: Delay,
    /// Whether it comes out of gates. Those take a whole LUT, however few they are.
    is_of_gates: bool,
    /// The input that comes last.
    latest: Option<Value>,
}

/// A net that must have settled before the clock.
struct End {
    net: Value,
    setup: Delay,
    /// What takes it.
    register: Option<Value>,
}

struct Analysis<'a, 't> {
    netlist: &'a Netlist,
    timing: &'t Timing,
    prices: Prices,
    loads: SecondaryMap<Value, u32>,
    arrivals: SecondaryMap<Value, Arrival>,
    /// For gates and wiring, the other nets that they are a function of. None if those are many.
    supports: SecondaryMap<Value, Option<BTreeSet<Value>>>,
}

impl<'a, 't> Analysis<'a, 't> {
    fn of(netlist: &'a Netlist, timing: &'t Timing, device: Device) -> (Self, Live) {
        let live = Live::in_hardware(netlist);
        let steps = order::of(netlist, &live);
        let (prices, loads) = (Prices::of(device), loads(netlist, &steps));
        let mut analysis =
            Self { netlist, timing, prices, loads, arrivals: SecondaryMap::new(), supports: SecondaryMap::new() };
        for step in &steps {
            analysis.supports[step.net] = analysis.support(step.net);
            analysis.arrivals[step.net] = analysis.arrival(step.net);
        }
        (analysis, live)
    }

    /// When `net` is there for anything but more gates.
    fn settles(&self, net: Value) -> Delay {
        let Arrival { delay, is_of_gates, .. } = self.arrivals[net];
        if is_of_gates { delay.max(self.timing.lut) } else { delay }
    }

    fn support(&self, net: Value) -> Option<BTreeSet<Value>> {
        if !is_wiring(self.netlist, net) && !is_gate(self.netlist, net) {
            return Some(BTreeSet::from([net]));
        }
        let mut support = BTreeSet::new();
        for &input in &self.netlist[net].inputs {
            support.extend(self.supports[input].as_ref()?);
        }
        Some(support).filter(|support| support.len() <= LARGEST_SUPPORT)
    }

    fn arrival(&self, net: Value) -> Arrival {
        let (netlist, timing, distance) = (self.netlist, self.timing, self.timing.distance);
        let inputs = &netlist[net].inputs;
        let latest = inputs.iter().copied().max_by_key(|input| self.settles(*input));
        if is_wiring(netlist, net) {
            let passed = latest.map_or(Arrival::default(), |input| Arrival { latest, ..self.arrivals[input] });
            let keeps_low_bits = !matches!(netlist.pure(net), Some(Pure::Extract(1..)));
            return Arrival { ripple: if keeps_low_bits { passed.ripple } else { 0 }, ..passed };
        }
        let start = latest.map_or(0, |input| self.settles(input));
        let through = |delay: Delay| Arrival { delay: start + delay, latest, ..Arrival::default() };
        let launched = |delay: Delay| Arrival { delay, ..Arrival::default() };
        let mut arrival = match &netlist[net].kind {
            _ if is_gate(netlist, net) => {
                Arrival { delay: self.through_gates(net), is_of_gates: true, latest, ripple: 0 }
            }
            Kind::Pure(Pure::Mul) => through(timing.logic(netlist, net) + distance),
            Kind::Pure(_) => {
                let (delay, ripple) = (timing.logic(netlist, net), timing.ripple(netlist, net));
                let overlap = latest.map_or(0, |input| self.arrivals[input].ripple.min(ripple));
                Arrival { ripple: if netlist.width(net) > 1 { ripple } else { 0 }, ..through(delay - overlap) }
            }
            Kind::Other(Leaf::Read(ram)) if netlist.rams[*ram].writes.is_empty() => {
                through(timing.lookup(netlist.rams[*ram].depth))
            }
            Kind::Other(Leaf::Read(ram)) => through(timing.lut_ram(netlist.rams[*ram].depth)),
            Kind::Other(Leaf::LateRead(ram)) if netlist.rams[*ram].style == Style::RegisteredBlock => {
                launched(timing.block_hop() + distance)
            }
            Kind::Other(Leaf::LateRead(ram)) if self.is_of_blocks(*ram) => launched(timing.block_ram + distance),
            Kind::Other(Leaf::Product(_)) => launched(timing.block_hop() + distance),
            Kind::Other(_) => launched(0),
        };
        arrival.delay += timing.fan_out(self.loads[net]);
        arrival
    }

    /// Synthesis builds gates as a tree of LUTs in which late inputs have short ways. One with `n` inputs that come at
    /// once has `log4(n)` levels, so an input that comes a level later counts as four.
    fn through_gates(&self, net: Value) -> Delay {
        let (netlist, level) = (self.netlist, f64::from(self.timing.lut));
        let tree = |inputs: &mut dyn Iterator<Item = (Value, u32)>| {
            let weights =
                inputs.map(|(input, bits)| f64::from(bits) * 4f64.powf(f64::from(self.arrivals[input].delay) / level));
            (level * weights.sum::<f64>().max(1.0).log(4.0)) as Delay
        };
        let inputs = || netlist[net].inputs.iter().copied().filter(|input| netlist.bits(*input).is_none());
        let bits = |input: Value| if netlist.pure(net) == Some(&Pure::Eq) { netlist.width(input) } else { 1 };
        let mut delay = tree(&mut inputs().map(|input| (input, bits(input))));
        if netlist.width(net) > 1 {
            // A chain of gates on whole words stays one, since a tree would be larger.
            delay =
                delay.max(inputs().map(|input| self.arrivals[input].delay).max().unwrap_or(0) + self.timing.lut / 2);
        }
        // In a CRC the same few bits come by many ways, and count only once.
        let of_support =
            |support: &BTreeSet<Value>| tree(&mut support.iter().map(|source| (*source, netlist.width(*source))));
        self.supports[net].as_ref().map_or(delay, |support| delay.min(of_support(support) + self.timing.lut / 2))
    }

    fn is_of_blocks(&self, id: RamId) -> bool {
        self.blocks_of(id).is_some_and(|count| count > 0)
    }

    fn is_of_lut_ram(&self, id: RamId) -> bool {
        self.netlist.rams[id].style == Style::Block && self.blocks_of(id) == Some(0)
    }

    /// None if synthesis builds the RAM of logic.
    fn blocks_of(&self, id: RamId) -> Option<u64> {
        let ram = &self.netlist.rams[id];
        let shape =
            RamShape { writers: ram.writes.len() as u32, ..RamShape::simple(ram.depth, ram.width, Reading::NextCycle) };
        self.prices.ram_of_cells(shape).map(|area| area.brams)
    }

    fn ends(&self, live: &Live) -> Vec<End> {
        let (netlist, timing, distance) = (self.netlist, self.timing, self.timing.distance);
        let mut ends = Vec::new();
        for register in live.nets.iter() {
            let setup = match netlist.other(register) {
                Some(Leaf::Register { .. }) => 0,
                Some(Leaf::LateRead(ram)) if self.is_of_lut_ram(*ram) => timing.lut_ram(netlist.rams[*ram].depth),
                Some(Leaf::LateRead(_)) => timing.ram_setup() + distance,
                Some(Leaf::Product(_)) => timing.block_hop() + distance,
                _ => continue,
            };
            for (position, &net) in netlist[register].inputs.iter().enumerate() {
                let multiplies =
                    matches!(netlist.other(register), Some(Leaf::Product(block)) if !block.has_input_registers);
                let setup = if multiplies && position > 0 { timing.product_setup() + distance } else { setup };
                ends.push(End { net, setup, register: Some(register) });
            }
        }
        for write in live.rams.iter().flat_map(|ram| &netlist.rams[ram].writes) {
            let end = |net| End { net, setup: timing.ram_setup(), register: write.word };
            ends.extend([write.enables, write.address, write.data].map(end));
        }
        let outputs = netlist.ports.values().filter(|port| port.direction == Direction::Output);
        ends.extend(outputs.map(|port| End { net: port.net, setup: 0, register: None }));
        ends
    }

    fn way_to(&self, end: &End) -> Vec<(&'a Netlist, Value)> {
        let backwards = std::iter::successors(Some(end.net), |net| self.arrivals[*net].latest);
        // Different bits of a wire can lead round in a circle.
        let mut nets: Vec<Value> = backwards.take(self.netlist.values().count()).collect();
        nets.reverse();
        nets.into_iter().chain(end.register).map(|net| (self.netlist, net)).collect()
    }
}
