//! The options of every command that compiles a kernel.

use std::path::{Path, PathBuf};

use clap::builder::{PathBufValueParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{CommandFactory, value_parser};
use rhls_build::internal::{
    Language, Request, Result, check_budget, check_clock, current_package, explain_unknown_name, user_cache,
};
use rhls_compiler::{Arrays, Device, Diagnostic, Limits, Schedule, Stage};
use serde::de::DeserializeOwned;

use crate::job::Job;

#[derive(clap::Args)]
pub(crate) struct Shared {
    /// Source files: .c, .cpp, .cl, .rs, .ll or .bc; .v for modules that stand in for functions; or a Vitis project's .tcl or .cfg
    /// [default: the sources and options in the current package's build.rs]
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Start from the sources and options in this package's build.rs, and add the files to them
    #[arg(short, long, value_name = "NAME")]
    package: Option<String>,
    /// Turn on these Cargo features
    #[arg(short = 'F', long, value_name = "FEATURES")]
    features: Vec<String>,
    /// Turn on all of the package's Cargo features
    #[arg(long)]
    all_features: bool,
    /// Leave the package's default features off
    #[arg(long)]
    no_default_features: bool,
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
    pub(crate) clock_mhz: Option<f64>,
    /// The FPGA to plan for: ecp5-25k, ecp5-45k, ecp5-85k, gw1nr-9, gw2ar-18, ice40-hx8k, ice40-up5k or xc7 [default: ecp5-85k]
    #[arg(long, value_name = "D", value_parser = named::<Device>)]
    pub(crate) device: Option<Device>,
    /// How much of the device the kernels may fill to gain speed; 0 adds no lane and no buffer [default: 25]
    #[arg(long, value_name = "PERCENT", value_parser = budget)]
    budget: Option<f64>,
    /// The most LUTs of a kernel, which gives up speed to meet that [default: what the device can route]
    #[arg(long, value_name = "N")]
    max_luts: Option<u64>,
    /// The most DSP blocks of a kernel [default: the device's]
    #[arg(long, value_name = "N")]
    max_dsps: Option<u64>,
    /// The most block RAMs of a kernel [default: the device's]
    #[arg(long, value_name = "N")]
    max_brams: Option<u64>,
    /// The processor whose data layout and pointer width the hardware has [default: the host]
    #[arg(long, value_name = "TRIPLE")]
    target: Option<String>,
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
    config: Option<PathBuf>,
    /// Also give the text of a stage: llvm, passes, graph, schedule or netlist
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

fn budget(text: &str) -> Result<f64, String> {
    check_budget(text.parse().map_err(|_| "expected a number")?)
}

/// Reads the path of an output. Its ending keeps `-o main.c kernel.c` from replacing a source.
pub(crate) fn ending_in(endings: &'static [&str]) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(|path| {
        let fits = path.extension().is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)));
        if fits { Ok(path) } else { Err(format!("the name must end in `.{}`", endings.join("` or `."))) }
    })
}

impl Shared {
    /// The command line overrides `build.rs`, which overrides `rhls.toml`.
    pub(crate) fn load(self) -> Result<Job> {
        let package = self.package()?;
        let selection = self.selection(package.as_deref());
        let script = match &package {
            Some(package) => Request::of_package(package, &selection, self.target.as_deref(), self.top.as_deref())?,
            None => Request::default(),
        };
        let mut sources = script.sources.clone();
        sources.rust.selection = selection;
        sources.files.extend(self.files);
        sources.include_dirs.extend(self.include_dirs);
        sources.defines.extend(self.defines);
        if let Some(top) = self.top {
            (sources.tops, sources.only_tops) = (vec![top], true);
        }
        sources.target = self.target.or(sources.target);
        sources.may_alias = self.may_alias;
        sources.limits = Limits { luts: self.max_luts, dsps: self.max_dsps, brams: self.max_brams }.or(sources.limits);
        sources.rust.overflow_checks |= self.overflow_checks;
        sources.rust.cfgs.extend(self.cfg);
        sources.rust.rhls_sources = rhls::__private::SOURCES.concat();
        sources.rust.cache_dir = user_cache().ok();

        let request = Request {
            sources,
            config: self.config.or(script.config.clone()),
            clock_mhz: self.clock_mhz.or(script.clock_mhz),
            device: self.device.or(script.device),
            budget: self.budget.or(script.budget),
            schedule: self.schedule.or(script.schedule),
            arrays: self.arrays.or(script.arrays),
            memory_latency: self.memory_latency.or(script.memory_latency),
            recursion_depth: self.recursion_depth.or(script.recursion_depth),
            optimize: self.no_optimize.then_some(false).or(script.optimize),
            direct_calls_only: self.direct_calls_only.then_some(true).or(script.direct_calls_only),
            max_cycles: self.max_cycles.or(script.max_cycles),
            cargo_target: script.cargo_target.clone(),
        };
        let rhls_build::internal::Job { sources, mut options, max_cycles } = request.job()?;
        options.emit = self.emit;
        Ok(Job { script, config: request.config_path(), sources, options, max_cycles, json: self.json })
    }

    /// The package whose `build.rs` says what to compile, unless the files stand alone.
    fn package(&self) -> Result<Option<String>> {
        if self.package.is_some() {
            return Ok(self.package.clone());
        }
        if self.files.is_empty() {
            return Ok(Some(current_package()?.unwrap_or_else(|| {
                let message = "name a source <FILE>, or run this in a package that depends on `rhls`";
                crate::Command::command().error(ErrorKind::MissingRequiredArgument, message).exit()
            })));
        }
        let is_rust = |file: &PathBuf| Language::of(file).is_ok_and(|language| language == Language::Rust);
        if self.files.iter().any(is_rust) && Path::new("build.rs").exists() {
            eprintln!("note: the options in build.rs apply only if no file is named, or with `--package`");
        }
        Ok(None)
    }

    /// The options of the `cargo build` whose software the hardware is to match.
    fn selection(&self, package: Option<&str>) -> Vec<String> {
        let mut options = Vec::from_iter(package.map(|name| format!("--package={name}")));
        options.extend(self.features.iter().map(|features| format!("--features={features}")));
        if self.all_features {
            options.push("--all-features".to_owned());
        }
        if self.no_default_features {
            options.push("--no-default-features".to_owned());
        }
        options
    }
}
