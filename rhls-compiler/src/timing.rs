//! How long logic takes on the device, routing included.

use crate::Options;
use crate::bits::index_width;
use crate::logic::{Extension, Logic, Pure, Value};
use crate::operator::multiply::TILE;

/// Picoseconds.
pub(crate) type Delay = u32;

pub(crate) struct Timing {
    period: Delay,
    /// From a flip-flop straight to another.
    hop: Delay,
    /// One level of LUTs.
    pub(crate) lut: Delay,
    adder: Delay,
    carry: Delay,
    multiplier: Delay,
    /// How much later a block RAM's data comes than a flip-flop's.
    pub(crate) block_ram: Delay,
}

impl Timing {
    pub(crate) fn new(options: &Options) -> Self {
        let period = (1e6 / options.clock_mhz) as Delay;
        Self { period, hop: 1300, lut: 950, adder: 1400, carry: 36, multiplier: 5200, block_ram: 5600 }
    }

    /// The time in a cycle that is left for logic.
    pub(crate) fn budget(&self) -> Delay {
        self.period.saturating_sub(self.hop)
    }

    /// A function of this many bits.
    fn tree(&self, inputs: u32) -> Delay {
        self.lut * index_width(inputs.into()) / 2
    }

    /// A choice among this many, each with a select line of its own.
    pub(crate) fn mux(&self, inputs: usize) -> Delay {
        if inputs < 2 { 0 } else { self.tree(2 * inputs as u32) }
    }

    /// A read of a table or RAM made of LUTs.
    pub(crate) fn lookup(&self, depth: u64) -> Delay {
        self.lut * (index_width(depth).max(4) - 1) / 2
    }

    fn carry_chain(&self, width: u32) -> Delay {
        if width <= 3 { self.lut } else { self.adder + self.carry * width }
    }

    /// The delay of one combinational node.
    pub(crate) fn logic<E: Extension>(&self, logic: &Logic<E>, value: Value) -> Delay {
        let (Some(op), node) = (logic.pure(value), &logic[value]) else { return 0 };
        let varying: u32 = node.inputs.iter().filter(|it| logic.bits(**it).is_none()).map(|it| logic.width(*it)).sum();
        match op {
            Pure::Const(_) | Pure::Extract(_) | Pure::Concat | Pure::Sext | Pure::Not => 0,
            // A LUT holds more than one gate.
            Pure::And | Pure::Or | Pure::Xor => self.lut / 2,
            Pure::Select => self.lut * if node.width > 8 { 4 } else { 3 } / 4,
            Pure::OneHot => self.mux(node.inputs.len() / 2),
            Pure::Eq => self.tree(varying),
            Pure::Add | Pure::Sub => self.carry_chain(node.width),
            Pure::Ult | Pure::Slt => self.carry_chain(logic.width(node.inputs[0])) + self.lut / 2,
            Pure::Shl | Pure::Lshr | Pure::Ashr => {
                let levels = logic.width(node.inputs[1]).min(index_width(node.width.into()) + 1);
                if logic.bits(node.inputs[0]).is_some() { self.tree(varying) + self.lut / 2 } else { self.lut * (levels * 2 + 1) / 3 }
            }
            Pure::Mul => {
                let widest = node.inputs.iter().map(|it| logic.signed_width(*it).min(logic.unsigned_width(*it))).max();
                self.multiplier + self.carry_chain(node.width) * (widest.unwrap_or(0).saturating_sub(1) / TILE)
            }
        }
    }
}
