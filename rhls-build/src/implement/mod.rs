//! Measures a Verilog module's area and clock with Yosys and nextpnr.

mod bitstream;
mod gowin;
mod netlist;
mod part;
mod paths;
mod sources;
mod unrouted;
mod untimed;

use std::path::Path;

use rhls_compiler::{Device, Diagnostic, Origins};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::bitstream::{Pin, Pinout};
use self::netlist::Netlist;
pub use self::part::Family;
use self::part::{Clock, Part, Placer};
pub use self::paths::Stretch;
use self::paths::{Finder, Late, Report};
pub use self::sources::gather as gather_verilog;
use crate::error::{Error, Result};
use crate::files;
use crate::parallel::in_parallel;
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
    /// The placer runs with each of these at once, and the best result counts. There is at least one.
    pub seeds: &'a [u32],
    /// What the nets stand for, if rhls has written the module.
    pub origins: Option<&'a Origins>,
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

/// A module after place and route.
#[derive(Clone, Debug, Serialize)]
pub struct Implementation {
    /// Its area and its clock.
    #[serde(flatten)]
    pub measurement: Measurement,
    /// The placer's.
    pub seed: u32,
    /// The slowest path that nextpnr times.
    pub critical_path: Vec<Stretch>,
    /// The hard block that allows a lower clock than that path, if one does.
    pub limited_by: Option<&'static str>,
    /// The highest clock that its hard blocks allow, wherever they are placed.
    #[serde(skip)]
    pub block_mhz: Option<f64>,
    /// The ends of all paths that miss the clock.
    #[serde(skip)]
    pub late: Vec<Late>,
}

impl Implementation {
    fn unrouted(part: &Part, netlist: &Netlist, seed: u32) -> Self {
        let measurement = part.family.area(netlist.cell_types());
        Self { measurement, seed, critical_path: Vec::new(), limited_by: None, block_mhz: None, late: Vec::new() }
    }
}

impl Flow<'_> {
    /// Implements `verilog`, and leaves the netlist and the tools' logs in `folder`.
    ///
    /// A path through a port counts as if a flip-flop stood right outside it. Those flip-flops are added after
    /// synthesis, so they neither change the module's logic nor count in its area.
    pub fn implement(&self, verilog: impl AsRef<[u8]>, folder: &Path) -> Result<Implementation> {
        let part = Part::of(self.device)?;
        // Synthesis can take minutes, so a missing placer is reported first.
        part.placer.as_ref().map(|placer| placer.tool.find()).transpose()?;

        let without_pins = if part.family == Family::Gowin { " -noiopads" } else { "" };
        let netlist = self.synthesize(verilog.as_ref(), &format!("{}{without_pins}", part.synthesis), folder)?;
        let Some(placer) = &part.placer else { return Ok(Implementation::unrouted(&part, &netlist, self.seeds[0])) };
        let mut surrounded = netlist.between_flip_flops(self.clock_port, &placer.flip_flop, placer.clock)?;
        if part.family == Family::Gowin {
            gowin::show_all_paths(&mut surrounded["modules"][self.top]);
        }
        files::write(&folder.join("surrounded.json"), surrounded.to_string())?;
        let mut options = [&["--json", "surrounded.json"][..], &placer.package].concat();
        match placer.clock {
            Clock::Inside => options.push("--out-of-context"),
            Clock::AnyPin => {}
            Clock::Pin(pin) => {
                files::write(&folder.join("clock.cst"), format!("IO_LOC \"{}\" {pin};\n", self.clock_port))?;
                options.extend(["--vopt", "cst=clock.cst"]);
            }
        }

        let route = |seed: &u32| {
            self.place_and_route(placer, &options, &netlist, Implementation::unrouted(&part, &netlist, *seed), folder)
        };
        let routed = in_parallel(self.seeds, self.seeds.len(), route).into_iter().collect::<Result<Vec<_>>>()?;
        let fmax = |it: &Implementation| it.measurement.fmax_mhz.unwrap_or_default();
        Ok(routed.into_iter().rev().max_by(|left, right| fmax(left).total_cmp(&fmax(right))).expect("there is a seed"))
    }

    // The WebAssembly builds of both tools see only paths below their working folder.
    fn synthesize(&self, verilog: &[u8], synthesis: &str, folder: &Path) -> Result<Netlist> {
        // The name goes into a Yosys script.
        if self.top.is_empty() || !self.top.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
            let message = format!("`{}` is not a plain Verilog identifier", self.top);
            return Err(Diagnostic::error(message).help("rename the module").into());
        }
        files::write(&folder.join("design.v"), verilog)?;
        // Yosys gives each flip-flop with a low reset an inverter of its own, and maps each to a LUT unless they are merged.
        let synthesis = format!("{synthesis} -top {}", self.top);
        let script = format!(
            "read_verilog design.v; {synthesis} -run :map_luts; opt_merge; {synthesis} -run map_luts:; write_json netlist.json"
        );
        run(Tool::Yosys.command()?.current_dir(folder).args(["-q", "-l", "yosys.log", "-p", &script]))?;
        Netlist::new(read_json(&folder.join("netlist.json"))?, self.top)
    }

    /// Completes `unrouted`.
    fn place_and_route(
        &self,
        placer: &Placer,
        options: &[&str],
        netlist: &Netlist,
        unrouted: Implementation,
        folder: &Path,
    ) -> Result<Implementation> {
        let Implementation { mut measurement, seed, .. } = unrouted;
        let stem = if self.seeds.len() == 1 { "nextpnr".to_owned() } else { format!("nextpnr-{seed}") };
        let (log, report) = (format!("{stem}.log"), format!("{stem}.json"));
        let mut command = placer.tool.command()?;
        command.current_dir(folder).args(&placer.options).args(options).arg("--timing-allow-fail");
        command.args(["--freq", &self.clock_mhz.to_string(), "--seed", &seed.to_string()]);
        run(command.args(["--quiet", "--log", &log, "--report", &report, "--detailed-timing-report"]))?;
        let report: Report = read_json(&folder.join(report))?;
        let log = String::from_utf8_lossy(&files::read(&folder.join(log))?).into_owned();

        let unreadable = || Error::new("cannot find the area and the clock in nextpnr's report");
        let timed_mhz = report.fmax_mhz().ok_or_else(unreadable)?;
        let block = untimed::slowest(netlist, &report.arrivals()).filter(|block| 1e3 / block.ns < timed_mhz);
        let mhz = block.as_ref().map_or(timed_mhz, |block| 1e3 / block.ns);
        if let Some(count) = placer.luts {
            measurement.luts = count(&report.utilization, &log).ok_or_else(unreadable)?;
        }
        measurement.fmax_mhz = Some((mhz * 100.0).round() / 100.0);
        let finder = Finder::new(netlist, self.origins);
        Ok(Implementation {
            measurement,
            seed,
            critical_path: report.critical_path(&finder),
            limited_by: block.map(|block| block.cause),
            block_mhz: untimed::slowest(netlist, &Default::default()).map(|block| 1e3 / block.ns),
            late: report.late(&finder, 1e3 / self.clock_mhz),
        })
    }
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_slice(&files::read(path)?)
        .map_err(|error| Error::new(format!("cannot read `{}`: {error}", path.display())))
}
