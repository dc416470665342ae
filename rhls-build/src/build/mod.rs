//! The API for `build.rs`.

mod hardware;
mod native;
mod record;
mod request;

use std::path::Path;

use rhls_compiler::{Arrays, Device, Diagnostic, Schedule};

pub use self::request::{DEFAULT_MAX_CYCLES, Job, Request};
use crate::cargo;
use crate::closure::Closure;
use crate::error::{Error, IoContext, Result};
use crate::front_end::{Program, translate};
use crate::sim::{Toolkit, Waveforms};
use crate::target::HOST;

/// A set of kernels to compile from `build.rs`.
///
/// ```
/// # let package = tempfile::tempdir()?;
/// # std::env::set_current_dir(&package)?;
/// # std::fs::write("scale.c", "int scale(int x) { return GAIN * x; }")?;
/// # // What Cargo tells a build script.
/// # let (out_dir, target) = (package.path().to_str().unwrap(), env!("RHLS_HOST"));
/// # for (name, value) in [("OUT_DIR", out_dir), ("TARGET", target), ("DEP_RHLS_SIM", "false")] {
/// #     unsafe { std::env::set_var(name, value) };
/// # }
/// // scale.c holds `int scale(int x) { return GAIN * x; }`.
/// rhls_build::Build::new().file("scale.c").top("scale").define("GAIN", "5").clock_mhz(125.0).compile("hw")?;
///
/// let verilog = std::fs::read_to_string(std::env::var("OUT_DIR")? + "/rhls/hw/scale.v")?;
/// assert!(verilog.contains("module scale"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Relative paths start at the package's folder. An option that is set here overrides `rhls.toml`.
#[derive(Clone, Debug, Default)]
pub struct Build {
    request: Request,
    waveforms: Option<Waveforms>,
}

impl Build {
    /// No sources yet, and default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a source file: Rust, C, C++, OpenCL C or LLVM IR.
    pub fn file(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.request.sources.files.push(path.as_ref().to_owned());
        self
    }

    /// Adds several source files.
    pub fn files(&mut self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        paths.into_iter().fold(self, Self::file)
    }

    /// Adds the kernels of a crate under `[dependencies]`.
    pub fn dependency(&mut self, name: &str) -> &mut Self {
        self.request.sources.rust.dependencies.push(name.to_owned());
        self
    }

    /// Makes a kernel of a C, C++, OpenCL or LLVM function that its source does not mark.
    pub fn top(&mut self, function: &str) -> &mut Self {
        self.request.sources.tops.push(function.to_owned());
        self
    }

    /// Adds a folder to search for headers, like `-I`.
    pub fn include(&mut self, folder: impl AsRef<Path>) -> &mut Self {
        self.request.sources.include_dirs.push(folder.as_ref().to_owned());
        self
    }

    /// Defines a preprocessor macro, like `-D`. The value is text or `None`.
    pub fn define<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) -> &mut Self {
        self.request
            .sources
            .defines
            .push(value.into().map_or_else(|| name.to_owned(), |value| format!("{name}={value}")));
        self
    }

    /// Sets a `cfg` for the Rust kernels and their dependencies in synthesis alone, like rustc's `--cfg`.
    pub fn cfg<'a>(&mut self, name: &str, value: impl Into<Option<&'a str>>) -> &mut Self {
        self.request
            .sources
            .rust
            .cfgs
            .push(value.into().map_or_else(|| name.to_owned(), |value| format!("{name}={value:?}")));
        self
    }

    /// Makes integer overflow in Rust a trap. By default it does what it does in a release build, where it wraps.
    pub fn overflow_checks(&mut self, on: bool) -> &mut Self {
        self.request.sources.rust.overflow_checks = on;
        self
    }

    /// The clock to plan for. The default is 100.
    pub fn clock_mhz(&mut self, mhz: f64) -> &mut Self {
        self.request.clock_mhz = Some(mhz);
        self
    }

    /// The FPGA whose delays to plan for.
    pub fn device(&mut self, device: Device) -> &mut Self {
        self.request.device = Some(device);
        self
    }

    /// The processor whose data layout and pointer width the hardware has. The default is Cargo's target.
    ///
    /// Kernels are simulated only if this is the host.
    pub fn target(&mut self, triple: &str) -> &mut Self {
        self.request.sources.target = Some(triple.to_owned());
        self
    }

    /// The percentage of the device that the kernels together may fill to gain speed. The default is 25.
    pub fn budget(&mut self, percent: u32) -> &mut Self {
        self.request.budget = Some(percent.into());
        self
    }

    /// The most LUTs of each kernel, which gives up speed to meet that. The default is what the device can route.
    pub fn max_luts(&mut self, luts: u64) -> &mut Self {
        self.request.sources.limits.luts = Some(luts);
        self
    }

    /// The most DSP blocks of each kernel. The default is what the device has.
    pub fn max_dsps(&mut self, dsps: u64) -> &mut Self {
        self.request.sources.limits.dsps = Some(dsps);
        self
    }

    /// The most block RAMs of each kernel. The default is what the device has.
    pub fn max_brams(&mut self, brams: u64) -> &mut Self {
        self.request.sources.limits.brams = Some(brams);
        self
    }

    /// When operations are ordered.
    pub fn schedule(&mut self, schedule: Schedule) -> &mut Self {
        self.request.schedule = Some(schedule);
        self
    }

    /// What array arguments and shared globals become.
    pub fn arrays(&mut self, arrays: Arrays) -> &mut Self {
        self.request.arrays = Some(arrays);
        self
    }

    /// The cycles that a memory port takes to answer: planned for, and simulated by default. The default is 1.
    pub fn memory_latency(&mut self, cycles: u32) -> &mut Self {
        self.request.memory_latency = Some(cycles);
        self
    }

    /// Allows recursion this deep. A deeper call traps.
    pub fn recursion_depth(&mut self, depth: u32) -> &mut Self {
        self.request.recursion_depth = Some(depth);
        self
    }

    /// Whether LLVM's optimisations run. Turn them off for IR that is already as you want it.
    pub fn optimize(&mut self, on: bool) -> &mut Self {
        self.request.optimize = Some(on);
        self
    }

    /// Makes taking a function's address an error.
    pub fn direct_calls_only(&mut self, on: bool) -> &mut Self {
        self.request.direct_calls_only = Some(on);
        self
    }

    /// The cycles after which a simulated call fails by default. The default is 200 million.
    pub fn max_cycles(&mut self, cycles: u64) -> &mut Self {
        self.request.max_cycles = Some(cycles);
        self
    }

    /// The kind of waveform that the simulators can write. The default is FST if its libraries are installed, and else VCD.
    pub fn waveforms(&mut self, kind: Waveforms) -> &mut Self {
        self.waveforms = Some(kind);
        self
    }

    /// Reads this file in place of the package's `rhls.toml`.
    pub fn config(&mut self, path: impl AsRef<Path>) -> &mut Self {
        self.request.config = Some(path.as_ref().to_owned());
        self
    }

    /// Compiles every kernel, and writes the bindings that `rhls::include_kernels!(name)` declares.
    ///
    /// The Verilog and the reports go in `$OUT_DIR/rhls/NAME`. Simulators are built only if the package's `rhls` has
    /// the feature `sim`.
    ///
    /// For Rust kernels this runs the build script once more, to learn the `cfg`s and variables that it prints. In that
    /// run this method does nothing, and the script may fail.
    ///
    /// For C kernels it sets `LIBCLANG_PATH` for a moment, so no other thread may read the environment from C meanwhile.
    pub fn compile(&self, name: &str) -> Result<(), Error> {
        if name.is_empty() || !name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter)) {
            let error = Diagnostic::error(format!("`{name}` cannot name a set of kernels"));
            return Err(error.help("use ASCII letters, digits, `_` and `-`").into());
        }
        let cargo = cargo::Environment::read()?;
        if cargo.skips_hardware {
            return Ok(());
        }
        let output = cargo.out_dir.join("rhls").join(name);
        let clear =
            || if output.exists() { std::fs::remove_dir_all(&output).cannot("remove", &output) } else { Ok(()) };
        clear()?;
        self.build(name, &cargo, &output).or_else(|error| clear().and(Err(error)))
    }

    fn build(&self, name: &str, cargo: &cargo::Environment, output: &Path) -> Result<()> {
        let mut request = self.request.clone();
        cargo.watch_if_present(&request.config_path())?;
        cargo.watch_if_present(&Closure::path(&request.config_path()))?;
        request.cargo_target = Some(cargo.target.clone()).filter(|target| target != HOST);
        let mut job = request.job()?;

        let simulates = cargo.simulates(job.sources.target.as_deref())?;
        job.sources.wants_software = simulates;
        let program = read_sources(&job, name, cargo)?;
        record::publish(name, cargo, &request, &program.kernels);
        let toolkit = simulates.then(|| Toolkit::new(&cargo.cache_dir(), self.waveforms)).transpose()?;
        hardware::build(&job, &program, toolkit, cargo, output)
    }
}

fn read_sources(job: &Job, name: &str, cargo: &cargo::Environment) -> Result<Program> {
    let program = translate(&job.sources, &cargo.out_dir.join("rhls-work").join(name))?;
    program.files_read.iter().for_each(|file| cargo::watch(file));
    program.warnings.iter().for_each(cargo::warn);
    if program.kernels.is_empty() {
        return Err(Diagnostic::error(format!("the sources of `{name}` have no kernel"))
            .help("mark a function with `#[rhls::kernel]` or `RHLS_KERNEL`, or name one with `Build::top`")
            .into());
    }
    Ok(program)
}
