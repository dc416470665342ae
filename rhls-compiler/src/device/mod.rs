//! What each FPGA has, and what a primitive takes of its area and its time.

mod prices;
mod ram;
mod table;
pub(crate) mod tiling;
pub(crate) mod timing;
pub(crate) mod work;

use std::ops::{Add, AddAssign, Mul};

use serde::{Deserialize, Serialize};

use self::prices::Multiplier;
pub(crate) use self::prices::{Chain, Prices};
pub(crate) use self::ram::{RamShape, Reading};
use crate::spec::{Device, Options};

/// The operand width of the partial products of floats, and of most devices' DSP blocks.
pub(crate) const TILE: u32 = 18;

/// The bits of a table that one LUT holds, on every device.
pub(crate) const LUT_BITS: u64 = 16;

/// The most words that LUT RAM holds with no more than one level of multiplexers behind it.
const DEEPEST_LUT_RAM: u64 = 32;

/// The percentage of its LUTs that a device can be expected to place and route.
const ROUTABLE_PERCENT: u64 = 90;

/// An amount of an FPGA.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Area {
    /// LUTs, those of carry chains and LUT RAM included.
    pub luts: u64,
    /// Flip-flops.
    pub ffs: u64,
    /// Multiplier blocks.
    pub dsps: u64,
    /// Block RAMs.
    pub brams: u64,
}

impl Area {
    pub(crate) fn luts(luts: u64) -> Self {
        Self { luts, ..Self::default() }
    }

    pub(crate) fn flip_flops(ffs: u64) -> Self {
        Self { ffs, ..Self::default() }
    }

    /// What it has more than `most`, of each resource.
    pub(crate) fn beyond(self, most: Self) -> Self {
        Self {
            luts: self.luts.saturating_sub(most.luts),
            ffs: self.ffs.saturating_sub(most.ffs),
            dsps: self.dsps.saturating_sub(most.dsps),
            brams: self.brams.saturating_sub(most.brams),
        }
    }
}

impl Add for Area {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let Self { luts, ffs, dsps, brams } = self;
        Self { luts: luts + other.luts, ffs: ffs + other.ffs, dsps: dsps + other.dsps, brams: brams + other.brams }
    }
}

impl AddAssign for Area {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Mul<u64> for Area {
    type Output = Self;

    fn mul(self, count: u64) -> Self {
        Self { luts: self.luts * count, ffs: self.ffs * count, dsps: self.dsps * count, brams: self.brams * count }
    }
}

/// Devices that have the same cells.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Family {
    Ecp5,
    Gowin,
    Ice40,
    Xc7,
}

/// The multipliers and memories that a kernel is built of.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Resources {
    pub(crate) dsp_blocks: usize,
    /// The operand width of a DSP block.
    pub(crate) dsp_width: u32,
    /// The width that one of its two operands may have.
    pub(crate) dsp_long_width: u32,
    /// Whether an unsigned operand takes a bit more of those.
    pub(crate) is_dsp_signed_only: bool,
    /// The most words of an array that go in LUT RAM.
    pub(crate) deepest_lut_ram: u64,
    /// Whether both ports of a block RAM can write.
    pub(crate) has_two_writers: bool,
}

impl Resources {
    pub(crate) fn has_lut_ram(self) -> bool {
        self.deepest_lut_ram > 0
    }
}

impl Options {
    /// The stated limits, and what the device can route where there is none.
    pub fn most_area(&self) -> Area {
        let (whole, limits) = (self.device.capacity(), self.limits);
        let routable = whole.luts * ROUTABLE_PERCENT / 100;
        let luts = limits.luts.unwrap_or(routable);
        // Where flip-flops take whole cells, the device is as hard to route when they fill it.
        let cells = if self.device.has_joint_cells() { routable } else { whole.luts };
        Area {
            luts,
            // A part with more LUTs has more flip-flops too.
            ffs: luts.max(cells).saturating_mul(whole.ffs) / whole.luts,
            dsps: limits.dsps.unwrap_or(whole.dsps),
            brams: limits.brams.unwrap_or(whole.brams),
        }
    }
}

impl Default for Resources {
    fn default() -> Self {
        Device::Ecp5_85k.resources()
    }
}

impl Device {
    /// All that the part has. For `xc7`, an XC7A100T.
    pub fn capacity(self) -> Area {
        let (luts, ffs, dsps, brams) = match self {
            Device::Ecp5_25k => (24_288, 24_288, 28, 56),
            Device::Ecp5_45k => (43_848, 43_848, 72, 108),
            Device::Ecp5_85k => (83_640, 83_640, 156, 208),
            // No open tool knows the delays of their DSP blocks, so those are left unused.
            Device::Gw1nr9 => (8_640, 6_480, 0, 26),
            Device::Gw2ar18 => (20_736, 15_552, 0, 46),
            Device::Ice40Hx8k => (7_680, 7_680, 0, 32),
            Device::Ice40Up5k => (5_280, 5_280, 8, 30),
            Device::Xc7 => (63_400, 126_800, 240, 270),
        };
        Area { luts, ffs, dsps, brams }
    }

    pub(crate) fn resources(self) -> Resources {
        let is_ice40 = self.family() == Family::Ice40;
        let multiplier = Multiplier::of(self.family());
        let [dsp_long_width, dsp_width] = multiplier.factors;
        Resources {
            dsp_blocks: self.capacity().dsps as usize,
            dsp_width,
            dsp_long_width,
            is_dsp_signed_only: multiplier.is_signed_only,
            deepest_lut_ram: if is_ice40 { 0 } else { DEEPEST_LUT_RAM },
            has_two_writers: !is_ice40,
        }
    }

    /// Whether each flip-flop takes the LUT in front of it too.
    pub(crate) fn has_joint_cells(self) -> bool {
        matches!(self.family(), Family::Gowin | Family::Ice40)
    }

    fn family(self) -> Family {
        match self {
            Self::Ecp5_25k | Self::Ecp5_45k | Self::Ecp5_85k => Family::Ecp5,
            Self::Gw1nr9 | Self::Gw2ar18 => Family::Gowin,
            Self::Ice40Hx8k | Self::Ice40Up5k => Family::Ice40,
            Self::Xc7 => Family::Xc7,
        }
    }
}
