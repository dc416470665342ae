//! What the tools need to know about each FPGA.

use rhls_compiler::Device;
use serde_json::Value;

use super::Measurement;
use crate::error::{Error, Result};
use crate::tools::Tool;

/// FPGAs that have the same cells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Lattice ECP5.
    Ecp5,
    /// Lattice iCE40.
    Ice40,
    /// Xilinx 7-series.
    Xc7,
}

pub(super) struct Part {
    pub(super) family: Family,
    /// A Yosys command.
    pub(super) synthesis: &'static str,
    pub(super) placer: Option<Placer>,
}

/// nextpnr, for one part.
pub(super) struct Placer {
    pub(super) tool: Tool,
    pub(super) options: Vec<&'static str>,
    pub(super) flip_flop: FlipFlop,
    /// Reads the number of LUTs from the report's `utilization` and the log.
    pub(super) luts: fn(&Value, &str) -> Option<u64>,
}

/// The simplest flip-flop cell, and the names of its inputs.
pub(super) struct FlipFlop {
    pub(super) cell: &'static str,
    pub(super) clock: &'static str,
    pub(super) data: &'static str,
    pub(super) parameters: &'static [(&'static str, &'static str)],
}

impl Part {
    pub(super) fn of(device: Device) -> Result<Self> {
        Ok(match device {
            Device::Ecp5_25k => Self::ecp5("--25k"),
            Device::Ecp5_45k => Self::ecp5("--45k"),
            Device::Ecp5_85k => Self::ecp5("--85k"),
            Device::Ice40Hx8k => Self::ice40("synth_ice40", &["--hx8k", "--package", "ct256"]),
            Device::Ice40Up5k => Self::ice40("synth_ice40 -dsp", &["--up5k", "--package", "sg48"]),
            Device::Xc7 => {
                let synthesis = "synth_xilinx -family xc7 -flatten -noiopad -noclkbuf";
                Self { family: Family::Xc7, synthesis, placer: None }
            }
            _ => return Err(Error::new(format!("there is no flow for {device:?}"))),
        })
    }

    fn ecp5(size: &'static str) -> Self {
        // With its usual weight of 10, the placer leaves logic far from the hard blocks that it is waiting for.
        let options = vec![size, "--package", "CABGA381", "--out-of-context", "--placer-heap-timingweight", "40"];
        // Yosys adds a space to a string that could be read as bits.
        let parameters = &[("CEMUX", "1 "), ("GSR", "DISABLED")];
        let flip_flop = FlipFlop { cell: "TRELLIS_FF", clock: "CLK", data: "DI", parameters };
        let luts = |utilization: &Value, _: &str| utilization["TRELLIS_COMB"]["used"].as_u64();
        let placer = Placer { tool: Tool::NextpnrEcp5, options, flip_flop, luts };
        // With wider functions to choose from, Yosys spends up to twice the LUTs on depth that routing then loses.
        Self { family: Family::Ecp5, synthesis: "synth_ecp5 -nowidelut", placer: Some(placer) }
    }

    fn ice40(synthesis: &'static str, options: &'static [&'static str]) -> Self {
        let flip_flop = FlipFlop { cell: "SB_DFF", clock: "C", data: "D", parameters: &[] };
        // A logic cell is a LUT, a carry and a flip-flop.
        let luts = |utilization: &Value, log: &str| {
            let count = log.split_once(" LCs used as DFF only")?.0.rsplit(' ').next()?.parse().ok()?;
            utilization["ICESTORM_LC"]["used"].as_u64()?.checked_sub(count)
        };
        Self {
            family: Family::Ice40,
            synthesis,
            placer: Some(Placer { tool: Tool::NextpnrIce40, options: options.to_vec(), flip_flop, luts }),
        }
    }
}

impl Family {
    /// The family that `device` belongs to.
    pub fn of(device: Device) -> Result<Self> {
        Ok(Part::of(device)?.family)
    }

    /// Counts the cells of a netlist. Where there is a placer, it counts the LUTs.
    pub(super) fn area<'a>(self, cell_types: impl Iterator<Item = &'a str>) -> Measurement {
        let mut area = Measurement { luts: 0, ffs: 0, dsps: 0, brams: 0, fmax_mhz: None };
        for cell in cell_types {
            let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| cell.starts_with(prefix));
            match cell {
                "MULT18X18D" | "SB_MAC16" | "DSP48E1" => area.dsps += 1,
                "RAMB36E1" => area.brams += 2,
                _ if starts(&["DP16KD", "PDPW16KD", "SB_RAM40", "RAMB18"]) => area.brams += 1,
                _ if starts(&["TRELLIS_FF", "SB_DFF", "FD"]) => area.ffs += 1,
                _ if self != Family::Xc7 => {}
                "RAM32M" | "RAM64M" | "RAM128X1D" | "RAM256X1S" => area.luts += 4,
                "RAM32X1D" | "RAM64X1D" | "RAM128X1S" => area.luts += 2,
                _ if starts(&["LUT", "INV", "SRL", "RAM"]) => area.luts += 1,
                _ => {}
            }
        }
        area
    }
}
