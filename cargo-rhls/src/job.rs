//! The steps that every command takes with a kernel.

use std::path::{Path, PathBuf};

use rhls_build::internal::{
    Cosimulation, DEFAULT_MAX_CYCLES, HOST, Outcome, Program, Request, Result, Sources, is_host, translate,
};
use rhls_compiler::signature::Kernel;
use rhls_compiler::{Design, Diagnostic, Options, compile};

use crate::progress::Progress;
use crate::text::counted;

/// The command line, `build.rs` and `rhls.toml` together.
pub(crate) struct Job {
    /// What `build.rs` asks for by itself.
    pub(crate) script: Request,
    /// The path of `rhls.toml`, which need not exist.
    pub(crate) config: PathBuf,
    pub(crate) sources: Sources,
    pub(crate) options: Options,
    pub(crate) max_cycles: Option<u64>,
    pub(crate) json: bool,
}

impl Job {
    /// Has the sources made into a whole program too, whose calls of the kernel a simulation can take over.
    pub(crate) fn prepare_for_software(&mut self) {
        (self.sources.stubs, self.sources.wants_software, self.options.runs_software) = (true, true, true);
    }

    /// Runs the front ends and prints their warnings. The program has at least one kernel.
    pub(crate) fn translate(&self, work_dir: &Path) -> Result<Program> {
        let mut program = Progress::start("Reading the sources").during(|_| translate(&self.sources, work_dir))?;
        warn(&program.warnings);
        if program.kernels.is_empty() {
            return Err(Diagnostic::error("the sources have no kernel")
                .help("name a function with `--top NAME`, or mark it with `RHLS_KERNEL` or `#[rhls::kernel]`")
                .into());
        }
        rhls_build::internal::supply_libm(&mut program.modules, &program.kernels)?;
        Ok(program)
    }

    /// Compiles one kernel of `program` and prints the warnings.
    pub(crate) fn compile(&self, program: &Program, kernel: &Kernel) -> Result<Design> {
        let progress = Progress::start(format!("Compiling `{}`", kernel.name));
        let options = self.sources.options_of(program, kernel, &self.options);
        let design = progress.during(|_| compile(&program.modules, kernel, &options))?;
        warn(&design.warnings);
        Ok(design)
    }

    /// Fails if the sources cannot run here with the layout that the hardware has. `action` needs them to.
    pub(crate) fn check_runs_natively(&self, action: &str) -> Result<(), Diagnostic> {
        let Some(target) = self.sources.target.as_deref().filter(|target| !is_host(target)) else { return Ok(()) };
        Err(Diagnostic::error(format!("cannot {action}: a program for `{target}` does not run on this machine")).help(
            format!(
                "run rhls on such a machine, or pass `--target {HOST}` for hardware with the host's layout, which \
                 may differ in ports and offsets"
            ),
        ))
    }

    /// A plain co-simulation of `design`, for the caller to amend.
    pub(crate) fn cosimulation<'a>(
        &'a self,
        program: &'a Program,
        kernel: &'a Kernel,
        design: &'a Design,
    ) -> Cosimulation<'a> {
        Cosimulation {
            program,
            added: &[],
            test_bench: &self.sources.test_bench,
            kernel,
            interface: &design.report.interface,
            verilog: design.verilog.as_bytes(),
            arguments: &[],
            max_cycles: self.max_cycles.unwrap_or(DEFAULT_MAX_CYCLES),
            memory_latency: self.options.memory_latency,
            stall_seed: None,
            waveform: None,
            divert_output: self.json,
            counters: design.insight.as_ref().map_or(0, |insight| insight.counters.len()),
        }
    }
}

/// Runs `cosimulation`, and shows its progress.
pub(crate) fn simulate(cosimulation: &Cosimulation) -> Result<Outcome> {
    Progress::start("Building the simulator").during(|progress| {
        cosimulation.run(|run| {
            progress.follow(move || {
                let (calls, cycles) = run.calls_and_cycles().unwrap_or_default();
                format!("Simulating call {calls}, after {}", counted(cycles, "cycle"))
            })
        })
    })
}

/// The kernel of a command that works on one.
pub(crate) fn only_kernel(program: &Program) -> Result<&Kernel> {
    if let [kernel] = program.kernels.as_slice() {
        return Ok(kernel);
    }
    let names: Vec<&str> = program.kernels.iter().map(|kernel| kernel.name.as_str()).collect();
    let help = format!("choose one with `--top`: `{}`", names.join("`, `"));
    Err(Diagnostic::error("the sources have several kernels").help(help).into())
}

pub(crate) fn warn(warnings: &[Diagnostic]) {
    for warning in warnings {
        eprintln!("{warning}\n");
    }
}

/// Shows what `--emit` has asked for, where there is no folder to save it in.
pub(crate) fn show_dumps(design: &Design) {
    design.dumps.iter().for_each(|(_, text)| eprintln!("{text}"));
}
