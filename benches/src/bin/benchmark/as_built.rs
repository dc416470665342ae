//! Checks that what is simulated is what is built: in a simulator with four states, and as the cells of an FPGA.

use std::path::Path;
use std::process::Command;

use libtest_mimic::Failed;
use rhls_build::internal::{Flow, scratch};
use rhls_compiler::{Device, Options};
use rhls_tests::{cargo_rhls, replay, succeeds};

use crate::kernel::Kernel;

/// Only for this family does Yosys have models of the block RAM and the DSP blocks.
const DEVICE: &str = "--device=ice40-up5k";

/// Prints a row for each kernel, and says whether all passed.
pub(crate) fn check(kernels: &[Kernel], options: &[String]) -> bool {
    println!("| kernel | Icarus | netlist |\n|---|---|---|");
    let mut passed = true;
    for kernel in kernels {
        let verdicts = [in_icarus, as_netlist].map(|check| {
            let folder = scratch().expect("a temporary folder can be made");
            let Err(failure) = check(kernel, options, folder.path()) else { return "passed" };
            eprintln!("{}", failure.message().unwrap_or_default());
            passed = false;
            "FAILED"
        });
        println!("| {} | {} |", kernel.file, verdicts.join(" | "));
    }
    passed
}

fn rhls(subcommand: &str, kernel: &Kernel, options: &[String], folder: &Path) -> Command {
    let mut command = cargo_rhls();
    command.current_dir(folder).args([subcommand, "--top", &kernel.name]).args(options).arg(kernel.source());
    command.args((subcommand == "cosim").then(|| kernel.test_bench()));
    command
}

fn in_icarus(kernel: &Kernel, options: &[String], folder: &Path) -> Result<(), Failed> {
    succeeds(rhls("cosim", kernel, options, folder).args(["-o", ".", "--waveform", replay::WAVEFORM]))?;
    replay::in_icarus(folder, &format!("{}.v", kernel.name))
}

fn as_netlist(kernel: &Kernel, options: &[String], folder: &Path) -> Result<(), Failed> {
    succeeds(rhls("synth", kernel, options, folder).args([DEVICE, "-o", "."]))?;
    let Options { clock_mhz, .. } = Options::default();
    let device = Device::Ice40Up5k;
    let flow = Flow { top: &kernel.name, clock_port: "ap_clk", device, clock_mhz, seeds: &[], origins: None };
    let verilog = std::fs::read_to_string(folder.join(format!("{}.v", kernel.name)))?;
    std::fs::write(folder.join("netlist.v"), flow.mapped_verilog(&verilog, folder)?)?;
    succeeds(rhls("cosim", kernel, options, folder).args([DEVICE, "--verilog", "netlist.v"]))
}
