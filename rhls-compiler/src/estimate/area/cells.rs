//! Finds the cells that the outputs need, bit by bit, and adds up their prices.

use std::collections::{HashMap, HashSet};

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};

use super::bits::{Arithmetic, BitLevel, FlipFlop};
use super::gates::{Bit, Gate, GateId, ZERO};
use super::{AreaByLine, cover};
use crate::base::logic::Value;
use crate::device::{Area, Chain, Prices, RamShape, Reading};
use crate::netlist::cells::block_ram;
use crate::netlist::live::Live;
use crate::netlist::{Leaf, Ram, RamId, RamWrite, Style};

/// Adds the area of all that `outputs` depend on.
pub(super) fn add(level: &mut BitLevel, live: &Live, prices: &Prices, outputs: &[Value], lines: &mut AreaByLine) {
    let netlist = level.netlist;
    let mut search = Search {
        level,
        prices,
        pending: Vec::new(),
        seen: EntitySet::new(),
        roots: HashSet::new(),
        flip_flops: HashSet::new(),
        by_net: SecondaryMap::new(),
        fanouts: SecondaryMap::new(),
        needed_outputs: HashMap::new(),
        readers: HashMap::new(),
    };
    for &output in outputs {
        search.need_net(output);
    }
    search.run();

    for gate in cover::luts(&search.level.gates, &search.roots, prices.lut_inputs) {
        search.by_net[search.level.origins[gate.index()]] += Area::luts(1);
    }
    for (net, &width) in &search.needed_outputs {
        search.by_net[*net] += match &search.level.arithmetic[net] {
            Arithmetic::Chain { .. } if prices.chain == Chain::FollowsLut => Area::default(),
            Arithmetic::Chain { .. } => prices.adder(width),
            Arithmetic::Product { left, right, signed } => {
                prices.product([left, right].map(|factor| factor.len() as u32), *signed, width)
            }
        };
    }
    for (&id, readers) in &search.readers {
        let reader = readers.iter().min().expect("it was found by a reader");
        search.by_net[*reader] += match search.level.roms.get(&id) {
            _ if netlist.rams[id].style == Style::RegisteredBlock => {
                Area { brams: block_ram::tiling(netlist, live, id).blocks.len() as u64, ..Area::default() }
            }
            Some(rom) => rom.area(),
            None => ram_area(search.level, &search.level.netlist.rams[id], readers, prices),
        };
    }
    lines.lone_flip_flops += search.flip_flops.iter().filter(|it| !search.has_own_lut(it)).count() as u64;
    for (net, &area) in search.by_net.iter().filter(|(_, area)| **area != Area::default()) {
        lines.add(search.level.netlist[net].span.as_ref(), area);
    }
}

struct Search<'a, 'b> {
    level: &'a mut BitLevel<'b>,
    prices: &'a Prices,
    pending: Vec<GateId>,
    seen: EntitySet<GateId>,
    /// The bits that cells and outputs take, which no LUT may hide.
    roots: HashSet<Bit>,
    flip_flops: HashSet<FlipFlop>,
    by_net: SecondaryMap<Value, Area>,
    fanouts: SecondaryMap<GateId, u32>,
    /// For each cell of arithmetic, how many of its low bits are needed.
    needed_outputs: HashMap<Value, u32>,
    readers: HashMap<RamId, HashSet<Value>>,
}

impl Search<'_, '_> {
    /// Whether a LUT drives `flip_flop` and nothing else, so that the two can be in one cell of an iCE40.
    fn has_own_lut(&self, flip_flop: &FlipFlop) -> bool {
        let gate = flip_flop.data.gate;
        let is_lut = match self.level.gates.all[gate] {
            Gate::Source { net, .. } => matches!(self.level.arithmetic.get(&net), Some(Arithmetic::Chain { .. })),
            _ => true,
        };
        is_lut && self.fanouts[gate] == 1
    }

    fn need(&mut self, bit: Bit) {
        self.roots.insert(bit);
        self.pending.push(bit.gate);
    }

    fn need_net(&mut self, net: Value) {
        for bit in self.level.bits[net].clone() {
            self.need(bit);
        }
    }

    fn run(&mut self) {
        while let Some(id) = self.pending.pop() {
            self.fanouts[id] += 1;
            if !self.seen.insert(id) {
                continue;
            }
            match self.level.gates.all[id] {
                Gate::Source { net, position } => {
                    self.need_source(net, position);
                    self.level.claim_new_gates(net);
                }
                gate => self.pending.extend(gate.inputs().iter().map(|input| input.gate)),
            }
        }
    }

    fn need_source(&mut self, net: Value, position: u32) {
        let netlist = self.level.netlist;
        match (netlist.other(net), &netlist[net].inputs[..]) {
            (None, _) => self.need_arithmetic(net, position + 1),
            (Some(Leaf::Register { .. }), _) => self.need_flip_flop(net, self.level.flip_flop(net, position)),
            (Some(Leaf::Wire), &[driver]) => self.need(self.level.bits[driver][position as usize]),
            (Some(Leaf::LateRead(ram)), &[address, enable])
                if let Some(rom) = self.level.roms.get(ram).filter(|rom| rom.is_gates()) =>
            {
                let bit = rom.read(&mut self.level.gates, &self.level.bits[address], position);
                self.by_net[net] += Area::flip_flops(1);
                self.need(bit);
                self.need_net(enable);
            }
            (Some(&(Leaf::Read(ram) | Leaf::LateRead(ram))), _) => self.need_read(ram, net),
            (Some(leaf), inputs) => {
                if matches!(leaf, Leaf::Product(_)) {
                    self.by_net[net].dsps = 1;
                }
                for &input in inputs {
                    self.need_net(input);
                }
            }
        }
    }

    fn need_read(&mut self, ram: RamId, reader: Value) {
        if !self.readers.entry(ram).or_default().insert(reader) {
            return;
        }
        let netlist = self.level.netlist;
        let of_writes = netlist.rams[ram].writes.iter().flat_map(|write| [write.enables, write.address, write.data]);
        for net in of_writes.chain(netlist[reader].inputs.iter().copied()) {
            self.need_net(net);
        }
    }

    fn need_flip_flop(&mut self, register: Value, flip_flop: FlipFlop) {
        if flip_flop.is_constant() || !self.flip_flops.insert(flip_flop) {
            return;
        }
        self.by_net[register] += Area::flip_flops(1);
        let BitLevel { netlist, gates, bits, .. } = &mut *self.level;
        let (mut data, mut enable) = (flip_flop.data, bits[flip_flop.enable][0]);
        let mut reset = if flip_flop.resets { bits[netlist.reset()][0] } else { ZERO };
        if let Some((condition, value)) = flip_flop.clear {
            let clears = bits[condition][0];
            // A flip-flop has one input that gives it a constant.
            if flip_flop.resets && flip_flop.power_up != Some(value) {
                data = gates.select(clears, Bit::constant(value), data);
                enable = gates.or(enable, clears);
            } else {
                reset = gates.or(reset, clears);
            }
        }
        if self.prices.reset_needs_enable {
            enable = gates.or(enable, reset);
        }
        for input in [data, enable, reset] {
            self.need(input);
        }
    }

    /// Needs the operands of the lowest `width` bits of the cell `net`.
    fn need_arithmetic(&mut self, net: Value, width: u32) {
        let known = self.needed_outputs.entry(net).or_default();
        let positions = *known as usize..width as usize;
        *known = width.max(*known);
        for at in positions {
            let inputs = match &self.level.arithmetic[&net] {
                Arithmetic::Product { left, right, .. } => [left, right].map(|factor| *factor.get(at).unwrap_or(&ZERO)),
                &Arithmetic::Chain { ref left, ref right, subtracts } => {
                    let is_in_block = self.prices.blocks_accumulate
                        && !subtracts
                        && (self.level.is_of_product(left[0]) || self.level.is_of_product(right[0]));
                    let (left, right) = (left[at], right[at]);
                    let addend = right.inverted_if(subtracts);
                    match self.prices.chain {
                        _ if is_in_block => [left, right],
                        Chain::Inverts => [left, right],
                        // A comparison has no use for the LUTs of its chain but to invert.
                        Chain::Adds if self.level.netlist.width(net) == 1 => [left, right],
                        Chain::Adds => [left, addend],
                        Chain::FollowsLut => [left, self.level.gates.xor(left, addend)],
                    }
                }
            };
            for input in inputs {
                self.need(input);
            }
        }
    }
}

/// Of a RAM that is written.
fn ram_area(level: &BitLevel, ram: &Ram, readers: &HashSet<Value>, prices: &Prices) -> Area {
    let netlist = level.netlist;
    let starts_as_zero =
        |position: u32| ram.contents.iter().flat_map(|words| words.iter()).all(|word| !word.bit(position));
    let stays_zero = |position: u32| ram.writes.iter().all(|write| level.bits[write.data][position as usize] == ZERO);
    let has_address_of =
        |reader: Value, write: &RamWrite| level.bits[netlist[reader].inputs[0]] == level.bits[write.address];
    let writing_readers =
        readers.iter().filter(|reader| ram.writes.iter().any(|write| has_address_of(**reader, write)));
    let lanes = ram.writes.iter().map(|write| distinct_runs(&level.bits[write.enables])).max();
    let shape = RamShape {
        depth: ram.depth,
        width: (0..ram.width).filter(|position| !(stays_zero(*position) && starts_as_zero(*position))).count() as u32,
        lanes: lanes.unwrap_or(1),
        writers: ram.writes.len() as u32,
        readers: readers.len() as u32,
        writing_readers: writing_readers.count() as u32,
        reading: if ram.style == Style::Block { Reading::NextCycle } else { Reading::AtOnce },
    };
    if ram.style == Style::Block { prices.ram(shape) } else { prices.lut_ram(shape) }
}

fn distinct_runs(bits: &[Bit]) -> u32 {
    bits.chunk_by(|left, right| left == right).count() as u32
}
