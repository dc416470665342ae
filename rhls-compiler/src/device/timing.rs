//! How long logic takes on the device, routing included.
//!
//! The figures come from the tables in `device/`, which the `calibrate` benchmark command measures.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::base::bits::index_width;
use crate::base::logic::{Extension, Logic, Pure, Value};
use crate::device::TILE;
use crate::spec::{Device, Options};

/// Picoseconds.
pub(crate) type Delay = u32;

/// The share of the period that is kept back, beside one level of LUTs.
const MARGIN: f64 = 0.06;

#[derive(Deserialize)]
struct Table {
    circuits: BTreeMap<String, BTreeMap<u32, Entry>>,
}

#[derive(Deserialize)]
struct Entry {
    /// From flip-flop to flip-flop.
    ns: f64,
}

/// The delay that one kind of circuit adds to a path, by its size.
struct Curve(Vec<(f64, f64)>);

impl Curve {
    /// Straight between the measured sizes, and beyond them.
    fn at(&self, size: u32) -> Delay {
        let size = f64::from(size);
        let Some(pair) = self.0.windows(2).find(|pair| size <= pair[1].0).or(self.0.windows(2).last()) else {
            return self.0[0].1 as Delay;
        };
        (pair[0].1 + (pair[1].1 - pair[0].1) * (size - pair[0].0) / (pair[1].0 - pair[0].0)) as Delay
    }
}

pub(crate) struct Timing {
    /// The period, less the time from one flip-flop straight to another.
    available: Delay,
    /// What is kept back of that for the longer wires of a whole design.
    margin: Delay,
    /// One level of LUTs.
    pub(crate) lut: Delay,
    /// How much later a block RAM's data comes than a flip-flop's.
    pub(crate) block_ram: Delay,
    add: Curve,
    less: Curve,
    shift: Curve,
    lut_ram: Curve,
    lut_rom: Curve,
    multiplier: Delay,
}

impl Timing {
    pub(crate) fn new(options: &Options) -> Self {
        let Table { circuits } = serde_json::from_str(options.device.table()).expect("written by `calibrate`");
        let levels = |count: u32| circuits["lut_levels"][&count].ns;
        let hop = match options.device {
            // Each of its flip-flops is behind a LUT, so the measured hop hides a level of logic.
            Device::Ice40Hx8k | Device::Ice40Up5k => levels(1) - (levels(8) - levels(1)) / 7.0,
            _ => circuits["hop"][&32].ns,
        };
        let curve = |kind: &str| {
            Curve(circuits[kind].iter().map(|(size, it)| (f64::from(*size), (it.ns - hop) * 1e3)).collect())
        };
        let (period, lut) = (1e6 / options.clock_mhz, curve("lut_levels").at(1));
        Self {
            available: (period - hop * 1e3) as Delay,
            margin: lut + (period * MARGIN) as Delay,
            lut,
            block_ram: curve("block_ram").at(0),
            add: curve("add"),
            less: curve("less"),
            shift: curve("shift"),
            lut_ram: curve("lut_ram"),
            lut_rom: curve("lut_rom"),
            multiplier: curve("multiply").at(TILE),
        }
    }

    /// The time in a cycle that is left for logic.
    pub(crate) fn budget(&self) -> Delay {
        self.available.saturating_sub(self.margin)
    }

    /// The part of the margin that a recurrence may use. Its few paths are the ones that the placer keeps shortest.
    pub(crate) fn leeway(&self) -> Delay {
        self.margin * 4 / 5
    }

    /// A function of this many bits.
    pub(crate) fn gate(&self, inputs: u32) -> Delay {
        if inputs < 2 { 0 } else { self.lut * index_width(inputs.into()) / 2 }
    }

    /// A choice among this many, each with a select line of its own.
    pub(crate) fn mux(&self, inputs: usize) -> Delay {
        if inputs < 2 { 0 } else { self.gate(2 * inputs as u32) }
    }

    /// From a condition, through the state machine, to the enable of a wide register.
    pub(crate) fn control(&self) -> Delay {
        2 * self.lut
    }

    /// A RAM is further away than a flip-flop.
    pub(crate) fn ram_setup(&self) -> Delay {
        self.lut / 2
    }

    /// A read of a table made of LUTs.
    pub(crate) fn lookup(&self, depth: u64) -> Delay {
        // Each doubling past the largest measured adds a level of multiplexers.
        self.lut_rom.at(depth.clamp(16, 256) as u32) + index_width(depth).saturating_sub(8) * self.lut / 2
    }

    pub(crate) fn lut_ram(&self, depth: u64) -> Delay {
        self.lut_ram.at(depth.clamp(16, 64) as u32) + index_width(depth).saturating_sub(6) * self.lut / 2
    }

    fn carry_chain(&self, chain: &Curve, width: u32) -> Delay {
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
                self.multiplier + self.add.at(node.width) * (widest.unwrap_or(0).saturating_sub(1) / TILE)
            }
        }
    }
}
