//! How a RAM with an output register is laid out in the block RAMs of an ECP5, which rhls then instantiates itself.
//!
//! Every block is as deep as the RAM and has some bits of each word, so no multiplexer follows the register.

use std::ops::Range;

/// The widths that a block can have. It has half the words at each next one, and the widest has only a port that reads and
/// one that writes.
const WIDTHS: [u32; 6] = [1, 2, 4, 9, 18, 36];
/// The words of the narrowest.
pub(crate) const DEEPEST_TILED: u64 = 16_384;
/// The bits that one write enable covers.
const BYTE: u32 = 9;

pub(crate) struct Tiling {
    pub(crate) block_width: u32,
    /// The low bits of a block's address that are no part of the index.
    pub(crate) address_shift: u32,
    /// The bytes of each block.
    pub(crate) blocks: Vec<Vec<Byte>>,
}

/// Bits of a word that are written together.
#[derive(Clone)]
pub(crate) struct Byte {
    pub(crate) lane: u32,
    pub(crate) bits: Range<u32>,
}

impl Tiling {
    /// `is_one_way` if no port both reads and writes, and no two do the same.
    pub(crate) fn of(depth: u64, width: u32, lanes: u32, is_one_way: bool) -> Self {
        let choices = WIDTHS.len() as u32 - u32::from(!is_one_way);
        let address_shift = (0..choices).rfind(|shift| DEEPEST_TILED >> shift >= depth).expect("it is not too deep");
        let block_width = WIDTHS[address_shift as usize];
        let (lane_width, byte_width) = (width / lanes, block_width.min(BYTE));
        let mut bytes = Vec::new();
        for lane in 0..lanes {
            let end = (lane + 1) * lane_width;
            for start in (lane * lane_width..end).step_by(byte_width as usize) {
                bytes.push(Byte { lane, bits: start..end.min(start + byte_width) });
            }
        }
        let blocks = bytes.chunks((block_width / byte_width) as usize).map(<[Byte]>::to_vec).collect();
        Self { block_width, address_shift, blocks }
    }

    /// For each data pin of a block that has `bytes`, its bit of the word.
    pub(crate) fn pins(bytes: &[Byte]) -> impl Iterator<Item = (u32, u32)> {
        bytes.iter().zip(0..).flat_map(|(byte, number)| (number * BYTE..).zip(byte.bits.clone()))
    }

    /// Where a block has the first bit of the word `index`. Words of under nine bits leave every ninth bit out.
    pub(crate) fn position(&self, index: u64) -> u64 {
        let plain = index << self.address_shift;
        plain + plain / 8
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ram_takes_the_widest_blocks_that_are_deep_enough() {
        let blocks = |depth, width, lanes, is_one_way| Tiling::of(depth, width, lanes, is_one_way).blocks.len();
        assert_eq!(blocks(512, 32, 4, true), 1);
        assert_eq!(blocks(512, 32, 4, false), 2);
        assert_eq!(blocks(1025, 18, 1, true), 2);
        assert_eq!(blocks(4096, 16, 2, true), 4);
    }
}
