//! What each FPGA has. The tables beside this file are measured by the `calibrate` benchmark command.

pub(crate) mod timing;

use serde::{Deserialize, Serialize};

use crate::spec::Device;

/// The operand width of the partial products of floats, and of most devices' DSP blocks.
pub(crate) const TILE: u32 = 18;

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

/// The multipliers and memories that a kernel is built of.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Resources {
    pub(crate) dsp_blocks: usize,
    /// The operand width of a DSP block.
    pub(crate) dsp_width: u32,
    pub(crate) has_lut_ram: bool,
    /// Whether both ports of a block RAM can write.
    pub(crate) has_two_writers: bool,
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
            Device::Ice40Hx8k => (7_680, 7_680, 0, 32),
            Device::Ice40Up5k => (5_280, 5_280, 8, 30),
            Device::Xc7 => (63_400, 126_800, 240, 270),
        };
        Area { luts, ffs, dsps, brams }
    }

    pub(crate) fn resources(self) -> Resources {
        let (dsp_blocks, is_ice40) = (self.capacity().dsps as usize, matches!(self, Self::Ice40Hx8k | Self::Ice40Up5k));
        Resources {
            dsp_blocks,
            dsp_width: if is_ice40 { 16 } else { 18 },
            has_lut_ram: !is_ice40,
            has_two_writers: !is_ice40,
        }
    }

    /// The JSON text of its delays and areas.
    pub(crate) fn table(self) -> &'static str {
        match self {
            // The ECP5 parts have the same cells.
            Self::Ecp5_25k | Self::Ecp5_45k | Self::Ecp5_85k => include_str!("ecp5-85k.json"),
            Self::Xc7 => include_str!("xc7.json"),
            Self::Ice40Hx8k => include_str!("ice40-hx8k.json"),
            Self::Ice40Up5k => include_str!("ice40-up5k.json"),
        }
    }
}
