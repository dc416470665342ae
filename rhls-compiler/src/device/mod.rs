//! What each FPGA has. The tables beside this file are measured by the `calibrate` benchmark command.

use crate::Device;

/// The multipliers and memories that a kernel is built of.
#[derive(Clone, Copy)]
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
    pub(crate) fn resources(self) -> Resources {
        let ecp5 = |dsp_blocks| Resources { dsp_blocks, dsp_width: 18, has_lut_ram: true, has_two_writers: true };
        let ice40 = |dsp_blocks| Resources { dsp_blocks, dsp_width: 16, has_lut_ram: false, has_two_writers: false };
        match self {
            Self::Ecp5_25k => ecp5(28),
            Self::Ecp5_45k => ecp5(72),
            Self::Ecp5_85k => ecp5(156),
            Self::Ice40Hx8k => ice40(0),
            Self::Ice40Up5k => ice40(8),
            // As in the largest Artix-7.
            Self::Xc7 => ecp5(740),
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
