//! What each primitive takes of a device, once Yosys and nextpnr have mapped it to cells.

use super::table::{Curve, Table};
use super::{Area, Family};
use crate::spec::Device;

/// How the logic in front of a carry chain shares its LUTs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Chain {
    /// Each bit takes a LUT, which can invert what is subtracted.
    Inverts,
    /// Each bit takes a LUT, and what is subtracted must be inverted in another.
    Adds,
    /// The chain takes the exclusive or of its operands from an ordinary LUT, which may hold more logic.
    FollowsLut,
}

/// The multiplier of a DSP block, as Yosys's `mul2dsp` is told of it.
pub(super) struct Multiplier {
    /// The widths of the wider and of the narrower factor.
    pub(super) factors: [u32; 2],
    /// A factor that is too wide is cut into slices of this width.
    slice: u32,
    /// Then an unsigned factor or slice takes a bit more.
    pub(super) is_signed_only: bool,
    narrowest_product: u32,
    /// Whether the blocks also add up the partial products.
    sums: bool,
}

/// A narrower factor gets no DSP block.
const NARROWEST_FACTOR: u32 = 2;

pub(crate) struct Prices {
    pub(super) family: Family,
    pub(crate) lut_inputs: usize,
    pub(crate) chain: Chain,
    /// A narrower sum is built of gates.
    pub(crate) narrowest_chain: u32,
    /// Whether a flip-flop takes its synchronous reset only while it is enabled.
    pub(crate) reset_needs_enable: bool,
    /// Whether synthesis moves the sum that follows a product into its DSP block.
    pub(crate) blocks_accumulate: bool,
    /// The LUTs that give a design its constants 0 and 1.
    pub(crate) constants: u64,
    multiplier: Option<Multiplier>,
    adder: Curve,
    /// Of 16 bits a word, by depth.
    rom: Curve,
    /// For each pair of the factors' bits, in a product that gets no DSP block.
    luts_of_partial_product: f64,
}

impl Prices {
    pub(crate) fn of(device: Device) -> Self {
        let (family, table) = (device.family(), Table::of(device));
        let (lut_inputs, chain, narrowest_chain, constants) = match family {
            Family::Ecp5 => (4, Chain::Inverts, 5, 2),
            Family::Gowin => (4, Chain::Inverts, 3, 0),
            Family::Ice40 => (4, Chain::Adds, 3, 2),
            Family::Xc7 => (6, Chain::FollowsLut, 3, 0),
        };
        Self {
            family,
            lut_inputs,
            chain,
            narrowest_chain,
            reset_needs_enable: family == Family::Ice40,
            blocks_accumulate: family == Family::Xc7,
            constants,
            multiplier: (device.capacity().dsps > 0).then(|| Multiplier::of(family)),
            adder: table.curve("add", |entry| entry.luts - constants as f64),
            rom: table.curve("lut_rom", |entry| entry.luts),
            // Only this device has had its products measured without DSP blocks.
            luts_of_partial_product: Table::of(Device::Ice40Hx8k).entry("multiply", 18).luts / (18.0 * 18.0),
        }
    }

    /// `count` functions of `inputs` bits each.
    pub(crate) fn gates(&self, count: u32, inputs: u32) -> Area {
        Area::luts(u64::from(count) * u64::from(inputs.saturating_sub(1).div_ceil(self.lut_inputs as u32 - 1)))
    }

    /// A choice among `inputs` values of `width` bits.
    pub(crate) fn multiplexer(&self, inputs: u64, width: u32) -> Area {
        let choices_a_lut = if self.lut_inputs >= 6 { 3.0 } else { 1.25 };
        let choices = inputs.saturating_sub(1) as f64;
        let luts_a_bit = if inputs < 2 { 0.0 } else { f64::max(choices / choices_a_lut, 1.0) };
        Area::luts((luts_a_bit * f64::from(width)) as u64)
    }

    /// A sum, a difference or a comparison.
    pub(crate) fn adder(&self, width: u32) -> Area {
        if width < self.narrowest_chain {
            return Area::luts(width.into());
        }
        // The carry cell of an ECP5 has two bits.
        let width = if self.family == Family::Ecp5 { width.next_multiple_of(2) } else { width };
        Area::luts(self.adder.at(width) as u64)
    }

    /// One read of a table of arbitrary words that is built of LUTs.
    pub(crate) fn table(&self, depth: u64, width: u32) -> Area {
        Area::luts((self.rom.at(depth.clamp(16, u32::MAX.into()) as u32) * f64::from(width) / 16.0) as u64)
    }

    /// The low `width` bits of a product. The widths of the `factors` leave out zeros or copies of the sign.
    pub(crate) fn product(&self, factors: [u32; 2], signed: bool, width: u32) -> Area {
        let [wide, narrow] = if factors[0] < factors[1] { [factors[1], factors[0]] } else { factors };
        let width = width.min(wide + narrow);
        let block = self.multiplier.as_ref().filter(|it| narrow >= NARROWEST_FACTOR && width >= it.narrowest_product);
        let Some(block) = block else { return self.product_of_luts(wide, narrow, width) };

        let added_sign = u32::from(block.is_signed_only && !signed);
        let mut area = Area::default();
        for row in block.slices(wide + added_sign, block.factors[0]) {
            for column in block.slices(narrow + added_sign, block.factors[1]) {
                let shift = row.shift + column.shift;
                if shift >= width {
                    continue;
                }
                let bits = (row.width + column.width).min(width - shift);
                let (longer, shorter) = (row.width.max(column.width), row.width.min(column.width));
                if shorter < NARROWEST_FACTOR || longer + shorter < block.narrowest_product {
                    area += self.product_of_luts(longer, shorter, bits);
                } else {
                    area.dsps += 1;
                }
                if shift > 0 && !block.sums {
                    area += self.adder(bits);
                }
            }
        }
        area
    }

    fn product_of_luts(&self, wide: u32, narrow: u32, width: u32) -> Area {
        if narrow == 1 {
            return self.gates(wide.min(width), 2);
        }
        let pairs: u32 = (0..narrow.min(width)).map(|shift| wide.min(width - shift)).sum();
        Area::luts((f64::from(pairs) * self.luts_of_partial_product) as u64)
    }
}

/// Part of a factor.
struct Slice {
    shift: u32,
    width: u32,
}

impl Multiplier {
    pub(super) fn of(family: Family) -> Self {
        let square = |width, narrowest_product, sums| Self {
            factors: [width; 2],
            slice: width,
            is_signed_only: false,
            narrowest_product,
            sums,
        };
        match family {
            Family::Ecp5 | Family::Gowin => square(18, 1, false),
            Family::Ice40 => square(16, 11, true),
            Family::Xc7 => Self { factors: [25, 18], is_signed_only: true, ..square(18, 9, true) },
        }
    }

    /// Cuts low slices off a factor of `width` bits until the rest is at most `widest`.
    fn slices(&self, width: u32, widest: u32) -> Vec<Slice> {
        let stride = self.slice - u32::from(self.is_signed_only);
        let (mut slices, mut shift) = (Vec::new(), 0);
        while width - shift > widest {
            slices.push(Slice { shift, width: self.slice });
            shift += stride;
        }
        slices.push(Slice { shift, width: width - shift });
        slices
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The counts are those of Yosys for the same products.
    #[test]
    fn a_product_takes_the_blocks_of_its_device() {
        let blocks = |device, factors, signed, width| Prices::of(device).product(factors, signed, width).dsps;
        assert_eq!(blocks(Device::Ecp5_85k, [18, 18], false, 36), 1);
        assert_eq!(blocks(Device::Ecp5_85k, [32, 32], false, 64), 4);
        assert_eq!(blocks(Device::Ecp5_85k, [32, 32], false, 32), 3);
        assert_eq!(blocks(Device::Ecp5_85k, [19, 18], false, 37), 1);
        assert_eq!(blocks(Device::Ice40Up5k, [18, 16], true, 34), 2);
        assert_eq!(blocks(Device::Ice40Up5k, [5, 5], false, 10), 0);
        assert_eq!(blocks(Device::Ice40Hx8k, [16, 16], false, 32), 0);
        assert_eq!(blocks(Device::Xc7, [18, 25], true, 43), 1);
        assert_eq!(blocks(Device::Xc7, [18, 18], false, 36), 2);
    }
}
