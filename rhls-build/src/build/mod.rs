//! The API for `build.rs`.

mod cargo;
mod hardware;
mod native;

use std::path::{Path, PathBuf};

use rhls_compiler::{Arrays, Device, Diagnostic, Options, Schedule};

use crate::config::{self, Config};
use crate::error::{Error, IoContext, Result};
use crate::front_end::Sources;

/// How many cycles a simulated call may take unless told otherwise.
const MAX_CYCLES: u64 = 100_000_000;

/// A set of kernels to compile from `build.rs`.
///
/// ```no_run
/// fn main() -> Result<(), rhls_build::Error> {
///     rhls_build::Build::new().file("src/kernels.rs").file("kernels/fir.c").clock_mhz(100.0).compile("hw")
/// }
/// ```
///
/// Relative paths start at the package's folder. An option that is set here overrides `rhls.toml`.
#[derive(Clone, Debug, Default)]
pub struct Build {
    sources: Sources,
    config: Option<PathBuf>,
    clock_mhz: Option<f64>,
    device: Option<Device>,
    schedule: Option<Schedule>,
    arrays: Option<Arrays>,
    memory_latency: Option<u32>,
    recursion_depth: Option<u32>,
    optimize: Option<bool>,
    direct_calls_only: Option<bool>,
    max_cycles: Option<u64>,
    waveforms: Option<bool>,
}

/// A [`Build`] merged with its `rhls.toml`.
struct Job {
    sources: Sources,
    options: Options,
    max_cycles: u64,
    waveforms: bool,
}

impl Build {
    /// No sources yet, and default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a source file: Rust, C, C++, OpenCL C or LLVM IR.
    pub fn file(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.sources.files.push(path.as_ref().to_owned());
        self
    }

    /// Adds several source files.
    pub fn files(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        paths.into_iter().fold(self, Self::file)
    }

    /// Adds the kernels of a crate under `[dependencies]`.
    pub fn dependency(&mut self, name: &str) -> &mut Self {
        self.sources.rust.dependencies.push(name.to_owned());
        self
    }

    /// Makes a kernel of a C, C++, OpenCL or LLVM function that its source does not mark.
    pub fn top(&mut self, function: &str) -> &mut Self {
        self.sources.tops.push(function.to_owned());
        self
    }

    /// Adds a folder to search for headers, like `-I`.
    pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.sources.include_dirs.push(folder.as_ref().to_owned());
        self
    }

    /// Defines a preprocessor macro, like `-D`. The value is text or `None`.
    pub fn define<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) -> &mut Self {
        self.sources.defines.push(value.into().map_or_else(|| name.to_owned(), |value| format!("{name}={value}")));
        self
    }

    /// Sets a `cfg` for the Rust kernels and their dependencies in synthesis alone, like rustc's `--cfg`.
    pub fn cfg<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) -> &mut Self {
        self.sources.rust.cfgs.push(value.into().map_or_else(|| name.to_owned(), |value| format!("{name}={value:?}")));
        self
    }

    /// Makes integer overflow in Rust a trap. By default it wraps, whatever the profile.
    pub fn overflow_checks(&mut self, on: bool) -> &mut Self {
        self.sources.rust.overflow_checks = on;
        self
    }

    /// The clock to plan for. The default is 100.
    pub fn clock_mhz(&mut self, mhz: f64) -> &mut Self {
        self.clock_mhz = Some(mhz);
        self
    }

    /// The FPGA whose delays to plan for.
    pub fn device(&mut self, device: Device) -> &mut Self {
        self.device = Some(device);
        self
    }

    /// When operations are ordered.
    pub fn schedule(&mut self, schedule: Schedule) -> &mut Self {
        self.schedule = Some(schedule);
        self
    }

    /// What array arguments and shared globals become.
    pub fn arrays(&mut self, arrays: Arrays) -> &mut Self {
        self.arrays = Some(arrays);
        self
    }

    /// The cycles that a memory port takes to answer: planned for, and simulated by default. The default is 1.
    pub fn memory_latency(&mut self, cycles: u32) -> &mut Self {
        self.memory_latency = Some(cycles);
        self
    }

    /// Allows recursion this deep. A deeper call traps.
    pub fn recursion_depth(&mut self, depth: u32) -> &mut Self {
        self.recursion_depth = Some(depth);
        self
    }

    /// Whether LLVM's optimisations run. Turn them off for IR that is already as you want it.
    pub fn optimize(&mut self, on: bool) -> &mut Self {
        self.optimize = Some(on);
        self
    }

    /// Makes taking a function's address an error.
    pub fn direct_calls_only(&mut self, on: bool) -> &mut Self {
        self.direct_calls_only = Some(on);
        self
    }

    /// The cycles after which a simulated call fails by default. The default is 100 million.
    pub fn max_cycles(&mut self, cycles: u64) -> &mut Self {
        self.max_cycles = Some(cycles);
        self
    }

    /// Whether the simulators can write waveforms. They can by default, and build faster if not.
    pub fn waveforms(&mut self, on: bool) -> &mut Self {
        self.waveforms = Some(on);
        self
    }

    /// Reads this file in place of the package's `rhls.toml`.
    pub fn config(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.config = Some(path.as_ref().to_owned());
        self
    }

    /// Compiles every kernel, and writes the bindings that `rhls::include_kernels!(name)` declares.
    ///
    /// The Verilog and the reports go in `$OUT_DIR/rhls/NAME`. Simulators are built only if the package's `rhls` has
    /// the feature `sim`.
    pub fn compile(&self, name: &str) -> Result<(), Error> {
        if name.is_empty() || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter)) {
            let error = Diagnostic::error(format!("`{name}` cannot name a set of kernels"));
            return Err(error.help("use ASCII letters, digits, `_` and `-`").into());
        }
        let cargo = cargo::Environment::read()?;
        if cargo.in_synthesis {
            return Ok(());
        }
        let output = cargo.out_dir.join("rhls").join(name);
        let clear =
            || if output.exists() { std::fs::remove_dir_all(&output).cannot("remove", &output) } else { Ok(()) };
        clear()?;
        hardware::build(&self.job(&cargo)?, name, &cargo, &output).or_else(|error| clear().and(Err(error)))
    }

    fn job(&self, cargo: &cargo::Environment) -> Result<Job> {
        let (mut sources, mut options) = (self.sources.clone(), Options::default());
        sources.target = Some(cargo.target.clone());
        sources.rust.cfgs.extend(cargo.cfgs.iter().cloned());

        let path = self.config.as_deref().unwrap_or(Path::new(config::FILE_NAME));
        cargo.watch_if_present(path)?;
        let config = (self.config.is_some() || path.exists()).then(|| Config::load(path)).transpose()?;
        if let Some(config) = &config {
            config.apply(&mut sources, &mut options);
        }

        options.clock_mhz = config::check_clock(self.clock_mhz.unwrap_or(options.clock_mhz)).map_err(Error::new)?;
        options.device = self.device.unwrap_or(options.device);
        options.schedule = self.schedule.unwrap_or(options.schedule);
        options.arrays = self.arrays.unwrap_or(options.arrays);
        options.memory_latency = self.memory_latency.unwrap_or(options.memory_latency);
        options.recursion_depth = self.recursion_depth.or(options.recursion_depth);
        options.optimize = self.optimize.unwrap_or(options.optimize);
        options.direct_calls_only = self.direct_calls_only.unwrap_or(options.direct_calls_only);
        let max_cycles = self.max_cycles.or_else(|| config?.max_cycles()).unwrap_or(MAX_CYCLES);
        for (option, is_zero) in [
            ("memory_latency", options.memory_latency == 0),
            ("recursion_depth", options.recursion_depth == Some(0)),
            ("max_cycles", max_cycles == 0),
        ] {
            if is_zero {
                return Err(Error::new(format!("`{option}` must be at least 1")));
            }
        }
        Ok(Job { sources, options, max_cycles, waveforms: self.waveforms.unwrap_or(true) })
    }
}
