//! `cargo rhls board`

mod bitstream;
mod clock;
mod description;
mod directory;
mod kernels;
mod pins;
mod simulation;
mod system;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::value_parser;
use rhls_build::internal::{Flow, Pinout, Result, Tool, kernel_name, remove, run, scratch, write};
use rhls_compiler::Diagnostic;
use rhls_compiler::signature::Kernel;
use serde_json::json;

use self::clock::Clock;
use self::description::Description;
use self::pins::Tie;
use crate::job::show_dumps;
use crate::print;
use crate::progress::Progress;
use crate::shared::Shared;

/// The placer tries these in turn.
const SEEDS: [u32; 3] = [1, 2, 3];
/// Whatever an earlier run may have left, which must not pass for the result of one that fails.
const PRODUCTS: [&str; 4] = ["board.bit", "board.bin", "board.fs", simulation::PROGRAM];

/// Build a bitstream in which a PC or a microcontroller can call the kernels
#[derive(clap::Args)]
pub(crate) struct Board {
    #[command(flatten)]
    shared: Shared,
    /// icebreaker, tang-nano-9k, tang-nano-20k or ulx3s-85f; or the path of a board's .toml file
    #[arg(long, value_name = "NAME")]
    board: String,
    /// The folder for the bitstream, the Verilog and the logs
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Tie an argument to pins of the board, the lowest bit first
    #[arg(long = "pin", value_name = "KERNEL.ARGUMENT=PIN,...", value_parser = Tie::parse)]
    ties: Vec<Tie>,
    /// The memory for slices [default: the board's]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=8192))]
    memory_kib: Option<u32>,
    /// Load the bitstream into the board, with openFPGALoader
    #[arg(long)]
    load: bool,
    /// In place of a bitstream, build DIR/virtual-board, which simulates the top level
    #[arg(long = "virtual", value_name = "FORM", num_args = 0..=1, require_equals = true, default_missing_value = "source")]
    #[arg(conflicts_with = "load")]
    simulated: Option<Form>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Form {
    /// As it is written
    Source,
    /// As Yosys maps it to the cells of an iCE40
    Netlist,
}

impl Board {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let (folder, load) = (self.output.clone(), self.load.then(|| Tool::Loader.command()).transpose()?);
        let board = Description::load(&self.board)?;
        let product = self.build(&board).inspect_err(|_| {
            let _ = PRODUCTS.map(|name| remove(&folder.join(name)));
        })?;
        if let Some(mut loader) = load {
            eprintln!("Loading {}", product.display());
            run(loader.args(&board.loader).arg(Path::new(".").join(product)))?;
        }
        Ok(ExitCode::SUCCESS)
    }

    /// Gives the path of the bitstream, or of the virtual board.
    fn build(self, board: &Description) -> Result<PathBuf> {
        let Self { mut shared, board: name, output: folder, ties, memory_kib, simulated, .. } = self;
        if shared.device.is_some_and(|device| device != board.device) {
            return Err(Diagnostic::error(format!("`{name}` has another FPGA")).help("leave `--device` out").into());
        }
        let (work, memory_kib) = (scratch()?, memory_kib.unwrap_or(board.memory_kib).max(1));
        let clock = Clock::of(board, shared.clock_mhz.unwrap_or(board.clock_mhz), work.path())?;
        let cycles_in_bit = clock.cycles_in_bit(board.baud())?;
        (shared.device, shared.clock_mhz) = (Some(board.device), Some(clock.mhz));

        let top = shared.top.clone();
        let mut job = shared.load()?;
        if !job.script.sources.files.is_empty() {
            // A package's kernels are known by the circuits that they have beside each other.
            job.sources.tops.extend(
                job.script.sources.tops.iter().filter(|own| top.as_ref().is_some_and(|top| top != *own)).cloned(),
            );
            job.sources.only_tops = false;
        }
        let program = job.translate(work.path())?;
        let is_wanted = |kernel: &&Kernel| top.as_deref().is_none_or(|top| kernel_name(top) == kernel.name);
        let kernels: Vec<&Kernel> = program.kernels.iter().filter(is_wanted).collect();
        pins::check(&ties, &kernels)?;
        let members = kernels::Setting { job: &job, program: &program, ties: &ties, memory_kib }.compile(&kernels)?;
        members.iter().for_each(|member| show_dumps(&member.design));
        let system = system::Plan { board, members: &members, ties: &ties, memory_kib, cycles_in_bit }.build()?;

        let (device, clock_mhz, origins) = (board.device, clock.mhz, Some(&system.origins));
        let flow = Flow { top: system::TOP, clock_port: "clock", device, clock_mhz, seeds: &SEEDS, origins };
        let (product, key, mut figures, text) = match simulated {
            Some(form) => {
                let (source, path) =
                    (format!("{}\n{}", clock::DIRECT, system.verilog), folder.join(simulation::PROGRAM));
                write(&folder.join("virtual-board.v"), &source)?;
                Progress::start("Building the virtual board").during(|_| {
                    let verilog = match form {
                        Form::Source => source.into_bytes(),
                        Form::Netlist => flow.mapped_verilog(&source, work.path())?,
                    };
                    simulation::build(&system, &verilog, board.baud(), cycles_in_bit, &path)
                })?;
                (path, "virtual_board", json!({}), String::new())
            }
            None => {
                let verilog = format!("{}\n{}", clock.verilog, system.verilog);
                let pinout = Pinout { package: board.package.clone(), pins: system.pins };
                let (path, built) = bitstream::build(&flow, &verilog, &pinout, &folder)?;
                (path, "bitstream", built.figures, built.text + "\n\n")
            }
        };

        let names: Vec<&str> = kernels.iter().map(|kernel| kernel.name.as_str()).collect();
        if job.json {
            (figures[key], figures["name"], figures["kernels"]) = (json!(product), json!(name), json!(names));
            (figures["device"], figures["clock_mhz"]) = (json!(device), json!(clock_mhz));
            print(figures);
        } else {
            print(format!(
                "{text}{}: `{}` at {clock_mhz} MHz and {} baud",
                product.display(),
                names.join("`, `"),
                board.baud()
            ));
        }
        Ok(product)
    }
}
