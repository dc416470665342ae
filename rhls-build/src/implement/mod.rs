//! Measures a Verilog module's area and clock with Yosys and nextpnr.

mod netlist;
mod part;
mod unrouted;

use std::path::Path;

use rhls_compiler::{Device, Diagnostic};
use serde::Serialize;
use serde_json::Value;

use self::netlist::Netlist;
pub use self::part::Family;
use self::part::{Part, Placer};
use crate::error::{Error, Result};
use crate::files;
use crate::tools::{Tool, run};

/// How to implement a module.
#[derive(Clone, Copy, Debug)]
pub struct Flow<'a> {
    /// The module's name.
    pub top: &'a str,
    /// Its clock input.
    pub clock_port: &'a str,
    /// The FPGA.
    pub device: Device,
    /// What placement and routing aim for.
    pub clock_mhz: f64,
    /// The placer's seed.
    pub seed: u32,
}

/// What a module takes of an FPGA, and how fast it runs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Measurement {
    /// LUTs after packing, those of carry chains and LUT RAM included.
    pub luts: u64,
    /// Flip-flops.
    pub ffs: u64,
    /// Multiplier blocks.
    pub dsps: u64,
    /// Block RAMs of the device's smallest size.
    pub brams: u64,
    /// After routing; none for a device that nextpnr does not know.
    pub fmax_mhz: Option<f64>,
}

impl Flow<'_> {
    /// Implements `verilog`, and leaves the netlist and the tools' logs in `folder`.
    ///
    /// A path through a port counts as if a flip-flop stood right outside it. Those flip-flops are added after
    /// synthesis, so they neither change the module's logic nor count in its area.
    pub fn measure(&self, verilog: impl AsRef<[u8]>, folder: &Path) -> Result<Measurement> {
        let part = Part::of(self.device)?;
        // Synthesis can take minutes, so a missing placer is reported first.
        part.placer.as_ref().map(|placer| placer.tool.find()).transpose()?;

        let netlist = self.synthesize(verilog.as_ref(), &part, folder)?;
        let mut measurement = part.family.area(netlist.cell_types());
        if let Some(placer) = &part.placer {
            let surrounded = netlist.between_flip_flops(self.clock_port, &placer.flip_flop)?;
            files::write(&folder.join("surrounded.json"), surrounded.to_string())?;
            let report = self.place_and_route(placer, folder)?;
            let log = String::from_utf8_lossy(&files::read(&folder.join("nextpnr.log"))?).into_owned();
            let unreadable = || Error::new("cannot find the area and the clock in nextpnr's report");
            measurement.luts = (placer.luts)(&report, &log).ok_or_else(unreadable)?;
            let clocks = report["fmax"].as_object().into_iter().flat_map(|clocks| clocks.values());
            let slowest = clocks.filter_map(|clock| clock["achieved"].as_f64()).reduce(f64::min);
            measurement.fmax_mhz = Some((slowest.ok_or_else(unreadable)? * 100.0).round() / 100.0);
        }
        Ok(measurement)
    }

    // The WebAssembly builds of both tools see only paths below their working folder.
    fn synthesize(&self, verilog: &[u8], part: &Part, folder: &Path) -> Result<Netlist> {
        // The name goes into a Yosys script.
        if self.top.is_empty() || !self.top.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            let message = format!("`{}` is not a plain Verilog identifier", self.top);
            return Err(Diagnostic::error(message).help("rename the module").into());
        }
        files::write(&folder.join("design.v"), verilog)?;
        // Yosys gives each flip-flop with a low reset an inverter of its own, and maps each to a LUT unless they are merged.
        let synthesis = format!("{} -top {}", part.synthesis, self.top);
        let script = format!(
            "read_verilog design.v; {synthesis} -run :map_luts; opt_merge; {synthesis} -run map_luts:; write_json netlist.json"
        );
        run(Tool::Yosys.command()?.current_dir(folder).args(["-q", "-l", "yosys.log", "-p", &script]))?;
        Netlist::new(read_json(&folder.join("netlist.json"))?, self.top)
    }

    fn place_and_route(&self, placer: &Placer, folder: &Path) -> Result<Value> {
        let mut command = placer.tool.command()?;
        command.current_dir(folder).args(placer.options).args(["--json", "surrounded.json", "--timing-allow-fail"]);
        command.args(["--freq", &self.clock_mhz.to_string(), "--seed", &self.seed.to_string()]);
        run(command.args(["--quiet", "--log", "nextpnr.log", "--report", "nextpnr.json"]))?;
        read_json(&folder.join("nextpnr.json"))
    }
}

fn read_json(path: &Path) -> Result<Value> {
    serde_json::from_slice(&files::read(path)?)
        .map_err(|error| Error::new(format!("cannot read `{}`: {error}", path.display())))
}
