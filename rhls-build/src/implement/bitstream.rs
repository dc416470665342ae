//! Takes a whole design, whose ports are on pins, to a bitstream.

use std::path::{Path, PathBuf};

use rhls_compiler::{Device, Diagnostic};
use serde_json::Value;

use super::part::{Family, Part};
use super::{Flow, Implementation, gowin, read_json};
use crate::error::{Error, Result};
use crate::files;
use crate::tools::{Tool, run};

/// Where the ports of a design are.
#[derive(Debug, Hash)]
pub struct Pinout {
    /// As nextpnr names it. For a Gowin it is the whole part number.
    pub package: String,
    /// One for each port, which has one bit.
    pub pins: Vec<Pin>,
}

/// The place of one port.
#[derive(Debug, Hash)]
pub struct Pin {
    /// The port's name.
    pub port: String,
    /// The pin's number or ball, of letters and digits.
    pub location: String,
    /// Such as `LVCMOS33`.
    pub standard: String,
    /// Whether it is high while nothing drives it.
    pub is_pulled_up: bool,
}

impl Pin {
    fn constraint(&self, family: Family) -> String {
        let Self { port, location, standard, is_pulled_up } = self;
        let pull = if *is_pulled_up { "UP" } else { "NONE" };
        match family {
            Family::Ecp5 => format!(
                "LOCATE COMP \"{port}\" SITE \"{location}\";\nIOBUF PORT \"{port}\" IO_TYPE={standard} PULLMODE={pull};\n"
            ),
            Family::Gowin => {
                format!("IO_LOC \"{port}\" {location};\nIO_PORT \"{port}\" IO_TYPE={standard} PULL_MODE={pull};\n")
            }
            _ => format!("set_io -pullup {} {port} {location}\n", if *is_pulled_up { "yes" } else { "no" }),
        }
    }
}

/// The files of one family's flow, and the options that name them.
struct Files {
    constraints: &'static str,
    for_placer: &'static [&'static str],
    packer: Tool,
    for_packer: &'static [&'static str],
    bitstream: &'static str,
}

impl Files {
    fn of(device: Device) -> Result<Self> {
        let gowin = |for_packer| Self {
            constraints: "pins.cst",
            for_placer: &["--vopt", "cst=pins.cst", "--write", "routed.json"],
            packer: Tool::GowinPack,
            for_packer,
            bitstream: "board.fs",
        };
        Ok(match Family::of(device)? {
            Family::Ecp5 => Self {
                constraints: "pins.lpf",
                for_placer: &["--lpf", "pins.lpf", "--textcfg", "routed.config"],
                packer: Tool::EcpPack,
                for_packer: &["--compress", "routed.config", "board.bit"],
                bitstream: "board.bit",
            },
            Family::Ice40 => Self {
                constraints: "pins.pcf",
                for_placer: &["--pcf", "pins.pcf", "--asc", "routed.asc"],
                packer: Tool::IcePack,
                for_packer: &["routed.asc", "board.bin"],
                bitstream: "board.bin",
            },
            Family::Gowin if device == Device::Gw1nr9 => gowin(&["-d", "GW1N-9C", "-o", "board.fs", "routed.json"]),
            Family::Gowin => gowin(&["-d", "GW2A-18C", "-o", "board.fs", "routed.json"]),
            Family::Xc7 => return Err(Error::new("no open tool that rhls uses makes a bitstream for `xc7`")),
        })
    }
}

impl Flow<'_> {
    /// Where [`Self::bitstream`] leaves that in `folder`.
    pub fn bitstream_path(&self, folder: &Path) -> Result<PathBuf> {
        Ok(folder.join(Files::of(self.device)?.bitstream))
    }

    /// The versions of the programs that decide what a bitstream is.
    pub fn tool_versions(&self) -> Result<Vec<String>> {
        let placer = Part::of(self.device)?.placer.map(|placer| placer.tool);
        [Tool::Yosys].into_iter().chain(placer).map(Tool::version).collect()
    }

    /// Tries the seeds in turn, and writes the bitstream of the first that meets the clock. Otherwise it writes none, and
    /// gives the best. `begins` is told of each step.
    pub fn bitstream(
        &self,
        verilog: &str,
        pinout: &Pinout,
        folder: &Path,
        begins: &dyn Fn(&str),
    ) -> Result<Implementation> {
        let (part, names) = (Part::of(self.device)?, Files::of(self.device)?);
        let placer = part.placer.as_ref().expect("a family with a bitstream has a placer");
        placer.tool.find().and(names.packer.find())?;

        begins("Synthesising");
        let netlist = self.synthesize(verilog.as_bytes(), part.synthesis, folder)?;
        let (used, whole) = (part.family.area(netlist.cell_types()), self.device.capacity());
        for (what, used, most) in [("block RAMs", used.brams, whole.brams), ("flip-flops", used.ffs, whole.ffs)] {
            if used > most {
                let error = Diagnostic::error(format!("the design needs {used} {what}, and the FPGA has {most}"));
                return Err(error.help("lower `--budget` or `--memory-kib`, or leave a kernel out").into());
            }
        }
        if part.family == Family::Gowin {
            let path = folder.join("netlist.json");
            let mut design: Value = read_json(&path)?;
            gowin::show_all_paths(&mut design["modules"][self.top]);
            files::write(&path, design.to_string())?;
        }
        let constraints: String = pinout.pins.iter().map(|pin| pin.constraint(part.family)).collect();
        files::write(&folder.join(names.constraints), constraints)?;

        let options = [&["--json", "netlist.json", placer.package[0], &pinout.package][..], names.for_placer].concat();
        let mut best: Option<Implementation> = None;
        for &seed in self.seeds {
            begins(&format!("Placing and routing, with seed {seed}"));
            let unrouted = Implementation::unrouted(&part, &netlist, seed);
            let routed = self.place_and_route(placer, &options, &netlist, unrouted, folder)?;
            if routed.measurement.fmax_mhz >= Some(self.clock_mhz) {
                begins("Writing the bitstream");
                return run(names.packer.command()?.current_dir(folder).args(names.for_packer)).map(|_| routed);
            }
            if best.as_ref().is_none_or(|best| routed.measurement.fmax_mhz > best.measurement.fmax_mhz) {
                best = Some(routed);
            }
        }
        Ok(best.expect("there is a seed"))
    }

    /// What Yosys makes of `verilog` for an iCE40, with its models of the cells.
    pub fn mapped_verilog(&self, verilog: &str, folder: &Path) -> Result<Vec<u8>> {
        let part = Part::of(self.device)?;
        if part.family != Family::Ice40 {
            return Err(Error::new("only for an iCE40 does Yosys have models of all the cells"));
        }
        self.synthesize(verilog.as_bytes(), part.synthesis, folder)?;
        // The models stay as they are written, since Yosys takes minutes to elaborate those of the memories.
        let script = "read_json netlist.json; delete =A:blackbox =A:whitebox; splitnets; write_verilog -noattr mapped.v; \
                      write_file cells.v +/ice40/cells_sim.v; write_file -a cells.v +/simcells.v";
        run(Tool::Yosys.command()?.current_dir(folder).args(["-q", "-p", script]))?;
        let (cells, mapped) = (files::read(&folder.join("cells.v"))?, files::read(&folder.join("mapped.v"))?);
        Ok([b"`define NO_ICE40_DEFAULT_ASSIGNMENTS\n".to_vec(), cells, mapped].concat())
    }
}
