//! What synthesis builds a RAM of, and what that takes.
//!
//! Yosys's `memory_libmap` gives each way a score, and takes the lowest. The scores here are those of its libraries.

use super::{Area, Family, Prices};

/// A RAM as synthesis sees it, without the bits that are the same in every word.
#[derive(Clone, Copy)]
pub(crate) struct RamShape {
    pub(crate) depth: u64,
    pub(crate) width: u32,
    /// The equal parts of a word that can be written alone.
    pub(crate) lanes: u32,
    pub(crate) writers: u32,
    pub(crate) readers: u32,
    /// The readers that have the address of a writer, and so need no port of their own.
    pub(crate) writing_readers: u32,
    pub(crate) reading: Reading,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reading {
    AtOnce,
    /// At once, from an address that is in a register without a value at power-up. A block RAM can take that in.
    FromRegister,
    NextCycle,
}

/// One shape that a RAM cell can have.
struct Cell {
    depth: u64,
    width: u32,
    /// The bits that one write enable covers.
    byte: u32,
    /// Whether it has two ports that both read and write. Otherwise one reads and the other writes.
    is_true_dual: bool,
    score: f64,
    area: Area,
}

/// A way to build a RAM.
struct Way {
    score: f64,
    area: Area,
}

/// The scores of a bit of a multiplexer or a decoder, and of a reader that has a port to itself.
const STEERING: f64 = 0.5;
const OWN_PORT: f64 = 2.0;
/// The score of a bit that is built of logic, if it is constant. Otherwise it is 1.
const CONSTANT_BIT: f64 = 1.0 / 16.0;

impl RamShape {
    /// A RAM with one port that writes whole words, and one that reads.
    pub(crate) fn simple(depth: u64, width: u32, reading: Reading) -> Self {
        Self { depth, width, lanes: 1, writers: 1, readers: 1, writing_readers: 0, reading }
    }

    fn bits(self) -> u64 {
        self.depth * u64::from(self.width)
    }
}

impl Prices {
    /// The area of a RAM for which synthesis has the choice. None if that is logic.
    pub(crate) fn ram_of_cells(&self, shape: RamShape) -> Option<Area> {
        let blocks = block_cells(self.family).into_iter().filter_map(|cell| self.in_blocks(shape, &cell));
        let best = lowest(blocks.chain(self.in_lut_cells(shape)))?;
        let as_logic = shape.bits() as f64 * if shape.writers == 0 { CONSTANT_BIT } else { 1.0 };
        (best.score < as_logic).then_some(best.area)
    }

    /// The area of a RAM that is written, and for which synthesis has the choice.
    pub(crate) fn ram(&self, shape: RamShape) -> Area {
        self.ram_of_cells(shape).unwrap_or_else(|| self.in_flip_flops(shape))
    }

    /// The area of a RAM that is written, and is marked to be of LUTs if the device has such.
    pub(crate) fn lut_ram(&self, shape: RamShape) -> Area {
        self.in_lut_cells(shape).map_or_else(|| self.ram(shape), |way| way.area)
    }

    fn in_flip_flops(&self, shape: RamShape) -> Area {
        let words = shape.depth as u32;
        Area::flip_flops(shape.bits())
            + self.gates(words * shape.lanes * shape.writers, 4)
            + self.multiplexer(shape.writers.into(), shape.width) * shape.depth
            + self.multiplexer(shape.depth, shape.width) * shape.readers.into()
            + output_registers(shape)
    }

    fn in_lut_cells(&self, shape: RamShape) -> Option<Way> {
        if shape.writers != 1 {
            return None;
        }
        let way = lowest(lut_cells(self.family).iter().map(|cell| self.tiled(shape, cell, shape.readers)))?;
        Some(Way { area: way.area + output_registers(shape), ..way })
    }

    fn in_blocks(&self, shape: RamShape, cell: &Cell) -> Option<Way> {
        if shape.reading == Reading::AtOnce {
            return None;
        }
        // Where the readers outnumber the ports that are left, the RAM is copied.
        let copies = match (cell.is_true_dual, shape.writers, shape.readers - shape.writing_readers) {
            (false, 0 | 1, _) => shape.readers,
            (true, 0..=2, 0) => 1,
            (true, 0 | 1, others) => others.div_ceil(2 - shape.writers),
            _ => return None,
        };
        let mut way = self.tiled(shape, cell, copies);
        if cell.is_true_dual {
            way.score -= OWN_PORT * f64::from(shape.writing_readers);
        }
        if shape.reading == Reading::FromRegister {
            // A word that has just been written goes round the block.
            way.area += self.multiplexer(2, shape.width) + Area::flip_flops(shape.width.into());
        }
        Some(way)
    }

    /// `copies` of the RAM, each of as many of `cell` as it takes.
    fn tiled(&self, shape: RamShape, cell: &Cell, copies: u32) -> Way {
        let rows = shape.depth.div_ceil(cell.depth);
        // Each lane starts at an enable of its own.
        let byte = if shape.writers == 0 { 1 } else { cell.byte.min(cell.width) };
        let padded = shape.lanes * shape.width.div_ceil(shape.lanes).next_multiple_of(byte);
        let cells = (rows * u64::from(padded)).div_ceil(cell.width.into()) * u64::from(copies);

        let decoders = if rows > 1 { rows as u32 * shape.lanes * shape.writers } else { 0 };
        let choices = (rows - 1) * u64::from(shape.width * shape.readers);
        let steering = STEERING * (f64::from(decoders) + choices as f64);
        Way {
            score: cells as f64 * cell.score + steering + OWN_PORT * f64::from(shape.readers),
            area: cell.area * cells + self.gates(decoders, 4) + self.multiplexer(rows, shape.width * shape.readers),
        }
    }
}

fn lowest(ways: impl Iterator<Item = Way>) -> Option<Way> {
    ways.min_by(|left, right| left.score.total_cmp(&right.score))
}

/// What delays the words of a RAM that is not a block.
fn output_registers(shape: RamShape) -> Area {
    let is_late = shape.reading == Reading::NextCycle;
    Area::flip_flops(if is_late { u64::from(shape.width * shape.readers) } else { 0 })
}

fn lut_cells(family: Family) -> Vec<Cell> {
    let cell = |depth, width, score, luts| Cell {
        depth,
        width,
        byte: width,
        is_true_dual: false,
        score,
        area: Area::luts(luts),
    };
    match family {
        Family::Ecp5 | Family::Gowin => vec![cell(16, 4, 4.0, 6)],
        Family::Ice40 => Vec::new(),
        Family::Xc7 => vec![cell(32, 6, 8.0, 4), cell(64, 3, 8.0, 4)],
    }
}

fn block_cells(family: Family) -> Vec<Cell> {
    // The shapes of `count` blocks that work as one. A ninth bit comes with each byte.
    let shapes = |count: u32, score: f64| {
        let widths = [1, 2, 4, 9, 18, 36, 72].into_iter().take(6 + count as usize / 2);
        widths.enumerate().map(move |(doublings, width)| Cell {
            depth: u64::from(16_384 * count) >> doublings,
            width,
            byte: 9,
            is_true_dual: width <= 18 * count,
            score,
            area: Area { brams: count.into(), ..Area::default() },
        })
    };
    let of_ice40 = |width: u32| Cell {
        depth: (4096 / width).into(),
        width,
        byte: if width == 16 { 1 } else { width },
        is_true_dual: false,
        score: 64.0,
        area: Area { brams: 1, ..Area::default() },
    };
    match family {
        Family::Ecp5 | Family::Gowin => shapes(1, 128.0).collect(),
        Family::Ice40 => [2, 4, 8, 16].map(of_ice40).into(),
        Family::Xc7 => shapes(1, 129.0).chain(shapes(2, 257.0)).collect(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::Device;

    /// The counts are those of Yosys for the same RAMs.
    #[test]
    fn a_ram_takes_the_blocks_that_synthesis_would_choose() {
        let blocks = |device, shape| Prices::of(device).ram_of_cells(shape).map(|area| area.brams);
        let ram = |depth, width| RamShape::simple(depth, width, Reading::NextCycle);
        let rom = |depth, width| RamShape { writers: 0, ..ram(depth, width) };
        assert_eq!(blocks(Device::Ecp5_85k, ram(512, 32)), Some(1));
        assert_eq!(blocks(Device::Ecp5_85k, RamShape { readers: 2, writing_readers: 1, ..ram(512, 32) }), Some(2));
        assert_eq!(blocks(Device::Ecp5_85k, ram(64, 8)), Some(0));
        assert_eq!(blocks(Device::Ecp5_85k, rom(256, 8)), None);
        assert_eq!(blocks(Device::Ecp5_85k, rom(256, 9)), Some(1));
        assert_eq!(blocks(Device::Ice40Hx8k, ram(512, 32)), Some(4));
        assert_eq!(blocks(Device::Xc7, ram(1024, 32)), Some(2));
    }
}
