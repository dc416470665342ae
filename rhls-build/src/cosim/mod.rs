//! Runs a program with every call of its kernel done by the Verilog, and checked against the native function.

mod report;

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use rhls_compiler::interface::Interface;
use rhls_compiler::signature::Kernel;
use rhls_compiler::{Diagnostic, LlvmModule, host};

pub use self::report::{Outcome, Progress};
use crate::cache::user_cache;
use crate::error::{IoContext, Result};
use crate::files;
use crate::front_end::{Program, TestBench, hook_symbol, stub_symbol};
use crate::sim::{Toolkit, Waveforms};

/// A program, the hardware of its kernel, and how to simulate that.
#[derive(Clone, Debug)]
pub struct Cosimulation<'a> {
    /// The whole program, translated with [`Sources::stubs`](crate::front_end::Sources::stubs).
    pub program: &'a Program,
    /// More of it.
    pub added: &'a [LlvmModule],
    /// How a project runs it.
    pub test_bench: &'a TestBench,
    /// The function whose calls go to the hardware.
    pub kernel: &'a Kernel,
    /// The ports of `verilog`.
    pub interface: &'a Interface,
    /// The hardware.
    pub verilog: &'a [u8],
    /// The program's arguments.
    pub arguments: &'a [OsString],
    /// The most cycles of one call.
    pub max_cycles: u64,
    /// Cycles from a request on a memory port to its answer.
    pub memory_latency: u32,
    /// Makes memory ports and streams stall at random.
    pub stall_seed: Option<u64>,
    /// Where to write a waveform: its name ends in `.fst` or `.vcd`.
    pub waveform: Option<&'a Path>,
    /// Sends the program's standard output to standard error.
    pub divert_output: bool,
    /// How many counters of a profile the Verilog has.
    pub counters: usize,
}

impl Cosimulation<'_> {
    /// Builds the program and runs it, in the current directory unless it is a project's. A mismatch is an outcome, not an error.
    ///
    /// `running` is told when the program starts, and gets a way to see how far it is.
    pub fn run(&self, running: impl FnOnce(Progress)) -> Result<Outcome> {
        if let Some(waveform) = self.waveform {
            // Fails early if it cannot be written, and leaves no older waveform to be taken for this run's.
            files::write(waveform, "")?;
        }
        let work = files::scratch()?;
        let folder = std::path::absolute(work.path()).cannot("find", work.path())?;
        let executable = folder.join("program");
        self.build(&folder, &executable)?;

        running(report::prepare(&folder, self.counters)?);
        let status = self.command(&folder, &executable)?.status().cannot("run", &executable)?;
        let mut outcome = report::read(&folder, &self.kernel.name, status)?;
        if self.stall_seed.is_none() && outcome.failure.is_none() {
            let notice = crate::sim::tested_streams(self.kernel, self.interface).map(|streams| {
                format!("the kernel tests whether {streams} is empty or full; `--stall-seed 1` tries it with gaps")
            });
            outcome.warnings.extend(notice.map(Diagnostic::warning));
        }
        Ok(outcome)
    }

    fn build(&self, folder: &Path, executable: &Path) -> Result<()> {
        let is_fst = |path: &Path| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("fst"));
        let format = |path| if is_fst(path) { Waveforms::Fst } else { Waveforms::Vcd };
        let toolkit = Toolkit::new(&user_cache()?, Some(self.waveform.map_or(Waveforms::Off, format)))?;
        // Software that differs from the hardware may print what that does not.
        let omits_text = self.interface.omits_text || !self.program.software.is_empty();
        let model = toolkit.model(self.kernel, &Interface { omits_text, ..self.interface.clone() }, self.verilog)?;

        let (stub, hook) = (stub_symbol(&self.kernel.name), hook_symbol(&self.kernel.name));
        let symbols = host::Symbols { stub: &stub, hook: &hook, model: &model.symbol };
        let object = folder.join("program.o");
        let modules = [&self.program.native_modules(), self.added].concat();
        files::write(&object, host::intercept(&modules, self.kernel, self.interface, &symbols)?)?;
        toolkit.link_cosimulation(&object, &model, executable)
    }

    /// `cosim.cpp` reads the variables.
    fn command(&self, folder: &Path, executable: &Path) -> Result<Command> {
        let mut command = Command::new(executable);
        command.args(self.arguments).env("RHLS_COSIM_REPORT", folder);
        if self.arguments.is_empty() {
            command.args(&self.test_bench.arguments);
        }
        if let Some(place) = &self.test_bench.folder {
            std::fs::create_dir_all(place).cannot("create", place)?;
            self.test_bench.data.iter().try_for_each(|data| files::copy_into(data, place))?;
            command.current_dir(place);
        }
        // The environment lies above the stack. Without this, whether a read past an array of `main` crashes would
        // depend on the size of the user's.
        command.env("RHLS_COSIM_STACK_PADDING", " ".repeat(1 << 16));
        command.env("RHLS_COSIM_MAX_CYCLES", self.max_cycles.to_string());
        command.env("RHLS_COSIM_MEMORY_LATENCY", self.memory_latency.to_string());
        if let Some(seed) = self.stall_seed {
            command.env("RHLS_COSIM_STALL_SEED", seed.to_string());
        }
        if let Some(waveform) = self.waveform {
            // The program may change its directory.
            command.env("RHLS_COSIM_WAVEFORM", std::path::absolute(waveform).cannot("find", waveform)?);
        }
        if self.divert_output {
            command.stdout(std::io::stderr());
        }
        Ok(command)
    }
}
