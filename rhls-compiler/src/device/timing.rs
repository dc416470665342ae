//! How long logic takes on the device, routing included.

use super::table::{Curve, Table};
use super::{Area, Family, TILE};
use crate::base::bits::index_width;
use crate::base::logic::{Extension, Logic, Pure, Value};
use crate::spec::Options;

/// Picoseconds.
pub(crate) type Delay = u32;

/// The shortest cycle of an ECP5's block RAM: twice the shortest pulse in Project Trellis's database, at speed grade 6.
pub const ECP5_BLOCK_RAM_NS: f64 = 2.0 * 2.359;
/// From the factors of its DSP block to the output register, in the same database.
pub const ECP5_PRODUCT_NS: f64 = 3.486;

/// The share of the period that is kept back, beside one level of LUTs.
const MARGIN: f64 = 0.06;

/// A net with about this many loads is slower by a level of LUTs.
const LOADS_IN_A_LEVEL: f64 = 400.0;
/// In a large design, more loads than these may lie far apart.
const NEIGHBOURING_LOADS: u32 = 128;
/// In a design of this many LUTs, a hard block is further away by a level of LUTs.
const CELLS_IN_A_LEVEL: f64 = 5_000.0;
/// Each further block spreads a design out as this many LUTs do.
const CELLS_BESIDE_BLOCK: u64 = 150;

/// Synthesis may stack the blocks of a RAM that has more words.
const BYTES_IN_BLOCK: u64 = 2048;

/// The delay that one kind of circuit adds to a path, by its size.
#[derive(Clone)]
struct Delays(Curve);

impl Delays {
    fn at(&self, size: u32) -> Delay {
        self.0.at(size) as Delay
    }
}

#[derive(Clone)]
pub(crate) struct Timing {
    /// The period, less the time from one flip-flop straight to another.
    available: Delay,
    /// That time.
    hop: Delay,
    /// What is kept back of that for the longer wires of a whole design.
    margin: Delay,
    /// What the size of the design adds to each way to or from a hard block.
    pub(crate) distance: Delay,
    /// One level of LUTs.
    pub(crate) lut: Delay,
    /// How much later a block RAM's data comes than a flip-flop's.
    pub(crate) block_ram: Delay,
    add: Delays,
    less: Delays,
    shift: Delays,
    lut_ram: Delays,
    lut_rom: Delays,
    multiplier: Delay,
    inner_registers: Option<InnerRegisters>,
}

/// The delays at the registers inside hard blocks, on a device where rhls instantiates those.
#[derive(Clone, Copy)]
struct InnerRegisters {
    /// Through a multiplier to its output register.
    product_setup: Delay,
    /// To or from any other register of a DSP block, which is further than a flip-flop.
    product_hop: Delay,
    ram_output: Delay,
}

/// A product on one DSP block, with registers inside that.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct BlockProduct {
    pub(crate) is_signed: bool,
    /// It always has the output register.
    pub(crate) has_input_registers: bool,
}

impl BlockProduct {
    /// The product `node` with so many registers. None unless it is one, and its factors fit a block.
    pub(crate) fn of<E: Extension>(logic: &Logic<E>, node: Value, registers: u32) -> Option<Self> {
        let factors: [Value; 2] = logic.operands(node, &Pure::Mul).filter(|_| registers > 0)?;
        let is_unsigned = factors.iter().all(|factor| logic.unsigned_width(*factor) <= TILE);
        let fits = is_unsigned || factors.iter().all(|factor| logic.signed_width(*factor) <= TILE);
        fits.then_some(Self { is_signed: !is_unsigned, has_input_registers: registers > 1 })
    }
}

/// The time of an operation that has registers inside it.
#[derive(Clone, Copy)]
pub(crate) struct Registered {
    pub(crate) setup: Delay,
    pub(crate) latency: u32,
    pub(crate) output: Delay,
}

impl Timing {
    pub(crate) fn new(options: &Options) -> Self {
        let table = Table::of(options.device);
        let levels = |count: u32| table.entry("lut_levels", count).ns;
        let hop = match options.device.family() {
            // Each of their flip-flops is behind a LUT, so the measured hop hides a level of logic.
            Family::Gowin | Family::Ice40 => levels(1) - (levels(8) - levels(1)) / 7.0,
            Family::Ecp5 | Family::Xc7 => table.entry("hop", 32).ns,
        };
        let curve = |kind: &str| Delays(table.curve(kind, |entry| (entry.ns - hop) * 1e3));
        let (period, lut) = (1e6 / options.clock_mhz, curve("lut_levels").at(1));
        Self {
            available: ((period - hop * 1e3) as Delay).saturating_sub(options.corrections.margin_ps),
            hop: (hop * 1e3) as Delay,
            margin: lut + (period * MARGIN) as Delay,
            distance: 0,
            lut,
            block_ram: curve("block_ram").at(0),
            add: curve("add"),
            less: curve("less"),
            shift: curve("shift"),
            lut_ram: curve("lut_ram"),
            lut_rom: curve("lut_rom"),
            multiplier: curve("multiply").at(TILE),
            inner_registers: table.has("block_product").then(|| InnerRegisters {
                product_setup: curve("block_product").at(1),
                product_hop: curve("block_product").at(2),
                ram_output: curve("registered_block_ram").at(0),
            }),
        }
    }

    /// For a design of about this `area`. Its hard blocks are further away, and its longest wires longer.
    pub(crate) fn at_size(self, area: Area) -> Self {
        let distance = self.distance_to_block(area).saturating_sub(self.lut / 2);
        Self { distance, margin: self.margin + distance, ..self }
    }

    /// For logic that has turned out to be slower by `delay`.
    pub(crate) fn tightened(&self, delay: Delay) -> Self {
        Self { available: self.available.saturating_sub(delay), ..self.clone() }
    }

    /// Whether a path of this `delay` to or from so many hard `blocks` fits a cycle that has nothing else.
    fn fits_alone(&self, delay: Delay, blocks: u32) -> bool {
        delay + blocks * self.distance + self.lut <= self.available
    }

    /// The time in a cycle that is left for logic.
    pub(crate) fn budget(&self) -> Delay {
        self.available.saturating_sub(self.margin)
    }

    /// The part of the margin that a recurrence may use. Its few paths are the ones that the placer keeps shortest.
    pub(crate) fn leeway(&self) -> Delay {
        // In a short cycle one long wire weighs more, so more is kept back.
        (self.margin * 4 / 5).min((self.hop + self.available) * 2 / 15)
    }

    /// Whether the combinational `node` overruns a cycle even by itself. A product has registers of its own for that.
    pub(crate) fn is_too_slow<E: Extension>(&self, logic: &Logic<E>, node: Value) -> bool {
        // A carry chain has no wires that a whole design could make longer.
        let room = self.budget() + if self.ripple(logic, node) > 0 { self.leeway() / 2 } else { 0 };
        logic.pure(node) != Some(&Pure::Mul) && self.logic(logic, node) > room
    }

    /// The time of `node` on a DSP block's own registers. None unless it is a product that is too slow without those.
    ///
    /// It gets the input registers too if it needs them, or if `is_urgent` is false and they give it more room.
    pub(crate) fn product<E: Extension>(&self, logic: &Logic<E>, node: Value, is_urgent: bool) -> Option<Registered> {
        let InnerRegisters { product_setup, product_hop, .. } = self.inner_registers?;
        BlockProduct::of(logic, node, 1).filter(|_| !self.fits_alone(self.multiplier + self.lut, 2))?;
        let room = if is_urgent { self.budget() + self.leeway() / 2 } else { self.budget().saturating_sub(self.lut) };
        let (setup, latency) = if product_setup <= room { (product_setup, 1) } else { (product_hop, 2) };
        Some(Registered { setup, latency, output: product_hop })
    }

    /// The time of a read of a block RAM through its output register. None unless it is too slow without that.
    pub(crate) fn registered_read(&self) -> Option<Registered> {
        let output = self.inner_registers?.ram_output + self.ram_setup();
        let is_needed = !self.fits_alone(self.block_ram, 1);
        is_needed.then_some(Registered { setup: self.ram_setup(), latency: 2, output })
    }

    /// The clock that a path of this `delay` allows.
    pub(crate) fn mhz_of(&self, delay: Delay) -> f64 {
        1e6 / f64::from(self.hop + delay)
    }

    /// What a net's wires add if it has so many `loads`. They lie in a square, whose side grows with the root.
    pub(crate) fn fan_out(&self, loads: u32) -> Delay {
        (f64::from(self.lut) * (f64::from(loads).sqrt() - 3.0).max(0.0) / LOADS_IN_A_LEVEL.sqrt()) as Delay
    }

    /// The most loads of a net that takes no more than a quarter of a cycle.
    pub(crate) fn most_loads(&self) -> u32 {
        if self.distance > self.available / 8 {
            return NEIGHBOURING_LOADS;
        }
        (LOADS_IN_A_LEVEL * (f64::from(self.available / 4) / f64::from(self.lut)).powi(2)).max(LOADS_IN_A_LEVEL / 2.0)
            as u32
    }

    /// What the wires to a hard block add in a design of this `area`, since the blocks stand in a few rows.
    fn distance_to_block(&self, area: Area) -> Delay {
        let cells = area.luts + CELLS_BESIDE_BLOCK * (area.dsps + area.brams).saturating_sub(1);
        (f64::from(self.lut) * (cells as f64 / CELLS_IN_A_LEVEL).sqrt()) as Delay
    }

    /// To or from a register inside a hard block.
    pub(crate) fn block_hop(&self) -> Delay {
        self.inner_registers.map_or(0, |inner| inner.product_hop)
    }

    /// The slower of the kinds of hard block that a design has, and the highest clock that its inside allows.
    pub(crate) fn slowest_block(&self, has_block_ram: bool, has_product: bool) -> Option<(&'static str, f64)> {
        self.inner_registers?;
        let ram = has_block_ram.then_some(("a block RAM", 1e3 / ECP5_BLOCK_RAM_NS));
        ram.or(has_product.then_some(("a DSP block", 1e3 / ECP5_PRODUCT_NS)))
    }

    /// Through a multiplier to its output register.
    pub(crate) fn product_setup(&self) -> Delay {
        self.inner_registers.map_or(self.multiplier, |inner| inner.product_setup)
    }

    /// A function of this many bits.
    pub(crate) fn gate(&self, inputs: u32) -> Delay {
        if inputs < 2 { 0 } else { self.lut * index_width(inputs.into()) / 2 }
    }

    /// A choice among this many, each with a select line of its own.
    pub(crate) fn mux(&self, inputs: usize) -> Delay {
        if inputs < 2 { 0 } else { self.gate(2 * inputs as u32) }
    }

    /// From the state machine, over select lines with many loads, through the multiplexers before a shared unit.
    pub(crate) fn operand_choice(&self) -> Delay {
        self.mux(3) + self.lut * 2 / 3
    }

    /// What the wires add if a word goes to so many DSP blocks. In a large design those lie far apart.
    pub(crate) fn broadcast(&self, blocks: u32) -> Delay {
        let delay = f64::from(self.distance) * (f64::from(blocks).sqrt() - 2.0).max(0.0);
        (delay as Delay).min(self.budget() / 2)
    }

    /// From a condition, through the state machine, to the enable of a wide register.
    pub(crate) fn control(&self) -> Delay {
        2 * self.lut
    }

    /// Whether a cycle may be too short for a port's handshake to reach the enables of a whole pipeline.
    pub(crate) fn is_short_for_stalls(&self) -> bool {
        self.budget() < 3 * self.control()
    }

    /// A RAM is further away than a flip-flop.
    pub(crate) fn ram_setup(&self) -> Delay {
        self.lut / 2
    }

    /// The choice among the blocks that a RAM of this `depth` is stacked of, and the wires between them.
    pub(crate) fn among_blocks(&self, depth: u64) -> Delay {
        match depth.div_ceil(BYTES_IN_BLOCK) {
            0 | 1 => 0,
            rows => self.mux(rows as usize) + self.distance,
        }
    }

    /// A read of a table made of LUTs.
    pub(crate) fn lookup(&self, depth: u64) -> Delay {
        // Each doubling past the largest measured adds a level of multiplexers.
        self.lut_rom.at(depth.clamp(16, 256) as u32) + index_width(depth).saturating_sub(8) * self.lut / 2
    }

    pub(crate) fn lut_ram(&self, depth: u64) -> Delay {
        self.lut_ram.at(depth.clamp(16, 64) as u32) + index_width(depth).saturating_sub(6) * self.lut / 2
    }

    fn carry_chain(&self, chain: &Delays, width: u32) -> Delay {
        if width <= 3 { self.lut } else { chain.at(width) }
    }

    /// How much of a node's delay is its carry rippling from the lowest bit to the highest. Chained carries overlap.
    pub(crate) fn ripple<E: Extension>(&self, logic: &Logic<E>, value: Value) -> Delay {
        let (chain, width) = match logic.pure(value) {
            Some(Pure::Add | Pure::Sub) => (&self.add, logic.width(value)),
            Some(Pure::Ult | Pure::Slt) => (&self.less, logic.width(logic[value].inputs[0])),
            _ => return 0,
        };
        chain.at(width).saturating_sub(chain.at(16))
    }

    /// The delay of one combinational node.
    pub(crate) fn logic<E: Extension>(&self, logic: &Logic<E>, value: Value) -> Delay {
        let (Some(op), node) = (logic.pure(value), &logic[value]) else { return 0 };
        let varying: u32 = node.inputs.iter().filter(|it| logic.bits(**it).is_none()).map(|it| logic.width(*it)).sum();
        match op {
            Pure::Const(_) | Pure::Extract(_) | Pure::Concat | Pure::Sext | Pure::Not => 0,
            Pure::And | Pure::Or | Pure::Xor if varying == node.width => 0,
            // A LUT holds more than one gate.
            Pure::And | Pure::Or | Pure::Xor => self.lut * 2 / 3,
            Pure::Select if node.inputs[1..].iter().all(|it| logic.bits(*it).is_some()) => 0,
            Pure::Select => self.lut,
            Pure::OneHot => self.mux(node.inputs.len() / 2),
            Pure::Eq => self.gate(varying),
            Pure::Add | Pure::Sub => self.carry_chain(&self.add, node.width),
            Pure::Ult | Pure::Slt => self.carry_chain(&self.less, logic.width(node.inputs[0])),
            Pure::Shl | Pure::Lshr | Pure::Ashr if logic.bits(node.inputs[0]).is_some() => {
                self.gate(varying) + self.lut / 2
            }
            Pure::Shl | Pure::Lshr | Pure::Ashr => {
                let (amount, levels) = (logic.width(node.inputs[1]), index_width(node.width.into()));
                self.shift.at(node.width) * amount.min(levels + 1) / levels
            }
            Pure::Mul => {
                let widest = node.inputs.iter().map(|it| logic.signed_width(*it).min(logic.unsigned_width(*it))).max();
                self.multiplier
                    + self.distance
                    + self.add.at(node.width) * (widest.unwrap_or(0).saturating_sub(1) / TILE)
            }
        }
    }
}
