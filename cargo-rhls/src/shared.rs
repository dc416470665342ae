//! The options of every command that compiles a kernel.

use std::path::{Path, PathBuf};

use clap::value_parser;
use rhls_build::internal::compiler::signature::Kernel;
use rhls_build::internal::compiler::{Arrays, Design, Device, Diagnostic, Options, Schedule, Stage, compile};
use rhls_build::internal::{
    Config, Cosimulation, DEFAULT_MAX_CYCLES, FILE_NAME, Program, Result, RustOptions, Sources, check_clock,
    explain_unknown_name, translate,
};
use serde::de::DeserializeOwned;

use crate::progress::Progress;

#[derive(clap::Args)]
pub(crate) struct Shared {
    /// Source files: .c, .cpp, .cl, .rs, .ll or .bc; and .v for modules that stand in for functions
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// The function to compile, whether or not the source marks it [default: the marked kernels]
    #[arg(long, value_name = "NAME")]
    pub(crate) top: Option<String>,
    /// Search this folder for headers
    #[arg(short = 'I', value_name = "DIR")]
    include_dirs: Vec<PathBuf>,
    /// Define a macro
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    defines: Vec<String>,
    /// The clock to plan for [default: 100]
    #[arg(long, value_name = "F", value_parser = clock)]
    clock_mhz: Option<f64>,
    /// The FPGA to plan for: ecp5-25k, ecp5-45k, ecp5-85k, ice40-hx8k, ice40-up5k or xc7 [default: ecp5-85k]
    #[arg(long, value_name = "D", value_parser = named::<Device>)]
    device: Option<Device>,
    /// When operations are ordered: auto, static or dynamic [default: auto]
    #[arg(long, value_name = "S", value_parser = named::<Schedule>)]
    schedule: Option<Schedule>,
    /// Cycles that a request/response port takes to answer: simulated, and planned for [default: 1]
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    memory_latency: Option<u32>,
    /// What array arguments and shared globals become: ram or memory [default: ram]
    #[arg(long, value_name = "KIND", value_parser = named::<Arrays>)]
    arrays: Option<Arrays>,
    /// Fail a simulated call that takes more cycles than this
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    max_cycles: Option<u64>,
    /// Skip LLVM's optimisations
    #[arg(long)]
    no_optimize: bool,
    /// Make taking a function's address an error
    #[arg(long)]
    direct_calls_only: bool,
    /// Allow recursion to this depth; a deeper call traps
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    recursion_depth: Option<u32>,
    /// Let all pointer arguments overlap
    #[arg(long)]
    may_alias: bool,
    /// Make integer overflow in Rust a trap
    #[arg(long)]
    overflow_checks: bool,
    /// Set a `cfg` for Rust sources and their dependencies
    #[arg(long, value_name = "NAME[=\"VALUE\"]")]
    cfg: Vec<String>,
    /// Read options and directives from this file [default: rhls.toml, if there is one]
    #[arg(long, value_name = "FILE")]
    pub(crate) config: Option<PathBuf>,
    /// Also give the text of a stage: llvm, graph, schedule or netlist
    #[arg(long, value_name = "STAGE", value_delimiter = ',', value_parser = named::<Stage>)]
    emit: Vec<Stage>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// Reads a value by the name it has in `rhls.toml`.
pub(crate) fn named<T: DeserializeOwned>(name: &str) -> Result<T, String> {
    serde_json::from_value(name.into()).map_err(|error| {
        let Diagnostic { message, help, .. } = explain_unknown_name(&error.to_string());
        [message].into_iter().chain(help).collect::<Vec<_>>().join("; ")
    })
}

pub(crate) fn clock(text: &str) -> Result<f64, String> {
    check_clock(text.parse().map_err(|_| "expected a number")?)
}

/// The command line and `rhls.toml` together.
pub(crate) struct Job {
    pub(crate) sources: Sources,
    pub(crate) options: Options,
    pub(crate) max_cycles: Option<u64>,
    pub(crate) json: bool,
}

impl Shared {
    /// Reads the configuration, and lets the command line override it.
    pub(crate) fn load(self) -> Result<Job> {
        let mut sources = Sources {
            files: self.files,
            include_dirs: self.include_dirs,
            defines: self.defines,
            only_tops: self.top.is_some(),
            tops: self.top.into_iter().collect(),
            may_alias: self.may_alias,
            rust: RustOptions {
                overflow_checks: self.overflow_checks,
                cfgs: self.cfg,
                rhls_sources: rhls::__private::SOURCES.concat(),
                cache_dir: rhls_build::internal::user_cache().ok(),
                ..RustOptions::default()
            },
            ..Sources::default()
        };
        let mut options = Options { emit: self.emit, ..Options::default() };
        let mut max_cycles = self.max_cycles;
        if let Some(path) = self.config.or(Some(FILE_NAME.into()).filter(|path: &PathBuf| path.exists())) {
            let config = Config::load(&path)?;
            config.apply(&mut sources, &mut options);
            max_cycles = max_cycles.or(config.max_cycles());
        }
        options.clock_mhz = self.clock_mhz.unwrap_or(options.clock_mhz);
        options.device = self.device.unwrap_or(options.device);
        options.schedule = self.schedule.unwrap_or(options.schedule);
        options.memory_latency = self.memory_latency.unwrap_or(options.memory_latency);
        options.arrays = self.arrays.unwrap_or(options.arrays);
        options.optimize &= !self.no_optimize;
        options.direct_calls_only |= self.direct_calls_only;
        options.recursion_depth = self.recursion_depth.or(options.recursion_depth);
        Ok(Job { sources, options, max_cycles, json: self.json })
    }
}

impl Job {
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
        let design = progress.during(|_| compile(&program.modules, kernel, &self.options))?;
        warn(&design.warnings);
        Ok(design)
    }

    /// A plain co-simulation of `design`, for the caller to amend.
    pub(crate) fn cosimulation<'a>(
        &self,
        program: &'a Program,
        kernel: &'a Kernel,
        design: &'a Design,
    ) -> Cosimulation<'a> {
        Cosimulation {
            modules: &program.modules,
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
