//! Runs `cargo rhls` as a user would.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use rhls_compiler::report::{self, Report};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::kernel::Kernel;

/// How to measure, and whether a measurement has failed. A failure is printed, and the others go on.
pub(crate) struct Bench {
    pub(crate) options: Vec<String>,
    pub(crate) implement: bool,
    pub(crate) failed: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Figures {
    /// Of one call, on average.
    pub(crate) cycles: u64,
    pub(crate) synth_seconds: f64,
    pub(crate) estimated_area: report::Area,
    pub(crate) area: Option<Area>,
}

#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Area {
    pub(crate) luts: u64,
    pub(crate) ffs: u64,
    pub(crate) dsps: u64,
    pub(crate) brams: u64,
    pub(crate) fmax_mhz: Option<f64>,
}

#[derive(Deserialize)]
struct Cosimulation {
    calls: u64,
    cycles: u64,
}

impl Bench {
    /// Measures what rhls makes of `source`, which is a version of `kernel`.
    pub(crate) fn compiled(&mut self, kernel: &Kernel, source: &Path) -> Option<Figures> {
        // This goes first, so that the caches which `synth` shares with it are warm.
        let cycles = self.cycles(self.command("cosim", kernel, source).arg(kernel.test_bench()))?;
        let output = rhls_build::internal::scratch().expect("a temporary folder can be made");
        let start = Instant::now();
        let Report { estimated_area, .. } =
            self.run(self.command("synth", kernel, source).arg("-o").arg(output.path()))?;
        let synth_seconds = start.elapsed().as_secs_f64();
        Some(Figures { cycles, synth_seconds, estimated_area, area: self.area(kernel, source) })
    }

    /// The cycles and the area of `verilog`, which must behave as `kernel` does.
    pub(crate) fn written(&mut self, kernel: &Kernel, verilog: &Path) -> Option<(u64, Option<Area>)> {
        let mut cosim = self.command("cosim", kernel, &kernel.source());
        let cycles = self.cycles(cosim.arg(kernel.test_bench()).arg("--verilog").arg(verilog))?;
        Some((cycles, self.area(kernel, verilog)))
    }

    fn cycles(&mut self, cosim: &mut Command) -> Option<u64> {
        self.run(cosim).map(|Cosimulation { calls, cycles }| cycles.div_ceil(calls))
    }

    fn area(&mut self, kernel: &Kernel, file: &Path) -> Option<Area> {
        self.implement.then(|| self.run(&mut self.command("impl", kernel, file)))?
    }

    fn command(&self, subcommand: &str, kernel: &Kernel, file: &Path) -> Command {
        let mut command = rhls_tests::cargo_rhls();
        command.args([subcommand, "--json", "--top", &kernel.name]).args(&self.options).arg(file);
        command
    }

    fn run<T: DeserializeOwned>(&mut self, command: &mut Command) -> Option<T> {
        let result = rhls_tests::json(command).inspect_err(|error| eprintln!("{error}"));
        self.failed |= result.is_err();
        result.ok()
    }
}
