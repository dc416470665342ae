//! Estimates what a netlist takes of an ECP5, without running synthesis.

use cranelift_entity::SecondaryMap;

use crate::base::bits::index_width;
use crate::base::logic::{Pure, Value};
use crate::device::{Area, TILE};
use crate::netlist::live::Live;
use crate::netlist::{Leaf, Netlist, Ram, Style};
use crate::operator::multiply::tiles;

/// The shapes that a block RAM can have, as words and bits.
const BLOCK_SHAPES: [(u64, u64); 6] = [(16384, 1), (8192, 2), (4096, 4), (2048, 9), (1024, 18), (512, 36)];

impl Netlist {
    pub(crate) fn area(&mut self) -> Area {
        // What only feeds a print is not synthesised.
        let prints = std::mem::take(&mut self.prints);
        let live = Live::of(self);
        self.prints = prints;

        let needed = self.needed_bits(&live);
        let (mut area, mut luts, mut reads) = (Area::default(), 0.0, SecondaryMap::<_, u64>::new());
        for net in self.values().filter(|net| live.nets.contains(*net)) {
            match (self.pure(net), self.other(net)) {
                (Some(Pure::Mul), _) => {
                    let [left, right] = [0, 1].map(|at| self.significant_bits(self[net].inputs[at]));
                    let blocks = tiles(TILE, false, left, right, needed[net].max(1)) as u64;
                    area.dsps += blocks;
                    luts += (blocks.saturating_sub(1) * u64::from(needed[net])) as f64;
                }
                (Some(op), _) => luts += self.luts(net, op, needed[net]),
                (_, Some(Leaf::Register { .. })) => area.ffs += u64::from(needed[net]),
                (_, Some(Leaf::Read(ram) | Leaf::LateRead(ram))) => reads[*ram] += 1,
                _ => {}
            }
        }
        for (ram, reads) in self.rams.iter().map(|(id, ram)| (ram, reads[id])).filter(|(_, reads)| *reads > 0) {
            add_ram(&mut area, ram, reads);
        }
        Area { luts: area.luts + luts as u64, ..area }
    }

    fn significant_bits(&self, net: Value) -> u32 {
        self.signed_width(net).min(self.unsigned_width(net)).max(1)
    }

    /// The bits of each net that are neither constant nor copies of its sign.
    fn needed_bits(&self, live: &Live) -> SecondaryMap<Value, u32> {
        let mut needed = SecondaryMap::new();
        for net in self.values().filter(|net| live.nets.contains(*net)) {
            let is_register = matches!(self.other(net), Some(Leaf::Register { .. })) && self[net].inputs.len() == 2;
            let source = if is_register { self[net].inputs[1] } else { net };
            needed[net] = self.significant_bits(source).saturating_sub(self.trailing_zeros(source));
        }
        needed
    }

    fn luts(&self, net: Value, op: &Pure, bits: u32) -> f64 {
        let inputs = &self[net].inputs;
        let varying = || inputs.iter().filter(|input| self.bits(**input).is_none());
        let (bits, count) = (f64::from(bits), varying().count() as f64);
        let input_bits = f64::from(varying().map(|input| self.significant_bits(*input)).sum::<u32>());
        match op {
            Pure::Add | Pure::Sub if bits > 3.0 => bits + CHAIN_ENDS,
            Pure::Ult | Pure::Slt if input_bits > 6.0 => input_bits / count + CHAIN_ENDS,
            Pure::Add | Pure::Sub => bits,
            Pure::Eq | Pure::Ult | Pure::Slt => input_bits * GATE,
            Pure::And | Pure::Or | Pure::Xor => bits * (count - 1.0) * GATE,
            Pure::Select => bits * (count - 1.0) * GATE * 1.5,
            Pure::OneHot => bits * (count - 1.0).max(0.0) * GATE,
            Pure::Shl | Pure::Lshr | Pure::Ashr => {
                bits * f64::from(self.significant_bits(inputs[1]).min(index_width(self.width(net).into()))) * GATE * 3.0
            }
            _ => 0.0,
        }
    }
}

/// The LUTs for each input of a gate beyond its first.
const GATE: f64 = 0.45;
/// The LUTs that lead into and out of a carry chain.
const CHAIN_ENDS: f64 = 5.0;

fn add_ram(area: &mut Area, ram: &Ram, reads: u64) {
    let (width, rows) = (u64::from(ram.width), ram.depth.div_ceil(16));
    match ram.style {
        Style::Block => {
            // The widest shape has only one port that reads.
            let shapes = BLOCK_SHAPES.iter().filter(|(_, bits)| *bits <= 18 || reads == 1 && ram.writes.len() <= 1);
            area.brams +=
                shapes.map(|(words, bits)| ram.depth.div_ceil(*words) * width.div_ceil(*bits)).min().unwrap_or(0);
        }
        // Six LUTs hold 16 words of 4 bits.
        Style::Lut => area.luts += reads * (6 * rows * width.div_ceil(4) + (rows - 1) * width),
        Style::Logic => area.luts += reads * rows * width,
    }
}
