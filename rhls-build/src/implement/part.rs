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
    /// Gowin GW1N and GW2A.
    Gowin,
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
    /// The option that names the package, and the package in which a module is measured.
    pub(super) package: [&'static str; 2],
    pub(super) clock: Clock,
    pub(super) flip_flop: FlipFlop,
    /// Reads the number of LUTs from the report's `utilization` and the log. With none, the netlist's cells count.
    pub(super) luts: Option<CountLuts>,
}

type CountLuts = fn(&Value, &str) -> Option<u64>;

/// How the clock of a module without pins gets in.
#[derive(Clone, Copy)]
pub(super) enum Clock {
    /// It needs no pin, with `--out-of-context`.
    Inside,
    /// nextpnr chooses one.
    AnyPin,
    /// Through this pin, and a cell `IBUF`.
    Pin(&'static str),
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
            Device::Gw1nr9 => {
                Self::gowin("synth_gowin -nowidelut -nodsp", "family=GW1N-9C", "GW1NR-LV9QN88PC6/I5", "52")
            }
            Device::Gw2ar18 => {
                Self::gowin("synth_gowin -nowidelut -nodsp -family gw2a", "family=GW2A-18C", "GW2AR-LV18QN88C8/I7", "4")
            }
            Device::Ice40Hx8k => Self::ice40("synth_ice40", "--hx8k", "ct256"),
            Device::Ice40Up5k => Self::ice40("synth_ice40 -dsp", "--up5k", "sg48"),
            Device::Xc7 => {
                let synthesis = "synth_xilinx -family xc7 -flatten -noiopad -noclkbuf";
                Self { family: Family::Xc7, synthesis, placer: None }
            }
            _ => return Err(Error::new(format!("there is no flow for {device:?}"))),
        })
    }

    fn ecp5(size: &'static str) -> Self {
        // With its usual weight of 10, the placer leaves logic far from the hard blocks that it is waiting for.
        let options = vec![size, "--placer-heap-timingweight", "40"];
        // Yosys adds a space to a string that could be read as bits.
        let parameters = &[("CEMUX", "1 "), ("GSR", "DISABLED")];
        let flip_flop = FlipFlop { cell: "TRELLIS_FF", clock: "CLK", data: "DI", parameters };
        let luts = |utilization: &Value, _: &str| utilization["TRELLIS_COMB"]["used"].as_u64();
        let package = ["--package", "CABGA381"];
        let placer =
            Placer { tool: Tool::NextpnrEcp5, options, package, clock: Clock::Inside, flip_flop, luts: Some(luts) };
        // With wider functions to choose from, Yosys spends up to twice the LUTs on depth that routing then loses.
        Self { family: Family::Ecp5, synthesis: "synth_ecp5 -nowidelut", placer: Some(placer) }
    }

    fn gowin(synthesis: &'static str, family: &'static str, part: &'static str, clock_pin: &'static str) -> Self {
        let flip_flop = FlipFlop { cell: "DFF", clock: "CLK", data: "D", parameters: &[] };
        let (options, package, clock) = (vec!["--vopt", family], ["--device", part], Clock::Pin(clock_pin));
        let placer = Placer { tool: Tool::NextpnrGowin, options, package, clock, flip_flop, luts: None };
        Self { family: Family::Gowin, synthesis, placer: Some(placer) }
    }

    fn ice40(synthesis: &'static str, size: &'static str, package: &'static str) -> Self {
        let flip_flop = FlipFlop { cell: "SB_DFF", clock: "C", data: "D", parameters: &[] };
        // A logic cell is a LUT, a carry and a flip-flop.
        let luts = |utilization: &Value, log: &str| {
            let count = log.split_once(" LCs used as DFF only")?.0.rsplit(' ').next()?.parse().ok()?;
            utilization["ICESTORM_LC"]["used"].as_u64()?.checked_sub(count)
        };
        let (options, package) = (vec![size], ["--package", package]);
        let placer =
            Placer { tool: Tool::NextpnrIce40, options, package, clock: Clock::AnyPin, flip_flop, luts: Some(luts) };
        Self { family: Family::Ice40, synthesis, placer: Some(placer) }
    }
}

impl Family {
    /// The family that `device` belongs to.
    pub fn of(device: Device) -> Result<Self> {
        Ok(Part::of(device)?.family)
    }

    /// Counts the cells of a netlist. For some families the placer counts the LUTs.
    pub(super) fn area<'a>(self, cell_types: impl Iterator<Item = &'a str>) -> Measurement {
        let mut area = Measurement { luts: 0, ffs: 0, dsps: 0, brams: 0, fmax_mhz: None };
        for cell in cell_types {
            let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| cell.starts_with(prefix));
            match cell {
                "MULT18X18D" | "SB_MAC16" | "DSP48E1" => area.dsps += 1,
                "SP" | "SPX9" | "SDPB" | "SDPX9B" | "DPB" | "DPX9B" | "pROM" | "pROMX9" => area.brams += 1,
                "RAMB36E1" => area.brams += 2,
                _ if starts(&["DP16KD", "PDPW16KD", "SB_RAM40", "RAMB18"]) => area.brams += 1,
                _ if starts(&["TRELLIS_FF", "SB_DFF", "DFF", "FD"]) => area.ffs += 1,
                "ALU" => area.luts += 1,
                _ if starts(&["RAM16S"]) => area.luts += 6,
                _ if matches!(self, Family::Ecp5 | Family::Ice40) => {}
                "RAM32M" | "RAM64M" | "RAM128X1D" | "RAM256X1S" => area.luts += 4,
                "RAM32X1D" | "RAM64X1D" | "RAM128X1S" => area.luts += 2,
                _ if starts(&["LUT", "INV", "SRL", "RAM"]) => area.luts += 1,
                _ => {}
            }
        }
        area
    }
}
