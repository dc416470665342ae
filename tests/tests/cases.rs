//! Co-simulates every program in `cases/`, with each kind of memory, and checks its Verilog in other tools.

use std::path::Path;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};
use rhls_tests::{replay, succeeds};

const CONFIGURATIONS: [(&str, &[&str]); 2] =
    [("ram", &[]), ("stalled_memory", &["--arrays", "memory", "--memory-latency", "10", "--stall-seed", "1"])];

const NO_LATCH: &str =
    "read_verilog -DRHLS_PORTABLE kernel.v; hierarchy -check -top kernel; proc; select -assert-none t:$*latch*";

fn main() -> ExitCode {
    let mut trials = Vec::new();
    for file in rhls_tests::files_in(&rhls_tests::root().join("cases")) {
        for (configuration, flags) in CONFIGURATIONS {
            let (name, file) = (format!("{}::{configuration}", file.file_stem().unwrap().display()), file.clone());
            trials.push(Trial::test(name, move || check(&file, flags)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

fn check(file: &Path, flags: &[&str]) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let run = |command: &mut Command| succeeds(command.current_dir(&folder));
    run(rhls_tests::cargo_rhls()
        .arg("cosim")
        .arg(file)
        .args(["--top", "kernel", "-o", ".", "--waveform", replay::WAVEFORM])
        .args(flags))?;
    rhls_tests::lint(&mut Command::new("verilator"), &folder.path().join("kernel.v"))?;
    run(Command::new("yosys").args(["-q", "-p", NO_LATCH]))?;
    replay::in_icarus(folder.path(), "kernel.v")
}
