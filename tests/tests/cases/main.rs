//! Co-simulates every program in `cases/`, with each kind of memory, and checks its Verilog in other tools.

mod replay;

use std::fs;
use std::path::Path;
use std::process::{Command, ExitCode};

use libtest_mimic::{Arguments, Failed, Trial};

const CONFIGURATIONS: [(&str, &[&str]); 2] =
    [("ram", &[]), ("stalled_memory", &["--arrays", "memory", "--memory-latency", "10", "--stall-seed", "1"])];

const NO_LATCH: &str = "read_verilog kernel.v; hierarchy -check -top kernel; proc; select -assert-none t:$*latch*";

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
    let run = |command: &mut Command| -> Result<(), Failed> {
        let output = command.current_dir(&folder).output().map_err(|error| format!("{command:?}: {error}"))?;
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        if output.status.success() { Ok(()) } else { Err(format!("{command:?} failed:\n{printed}").into()) }
    };
    run(rhls_tests::cargo_rhls()
        .arg("cosim")
        .arg(file)
        .args(["--top", "kernel", "-o", ".", "--waveform", "run.vcd"])
        .args(flags))?;
    run(Command::new("verilator").args(["--lint-only", "-Wall", "kernel.v"]))?;
    run(Command::new("yosys").args(["-q", "-p", NO_LATCH]))?;

    let path = |name| folder.path().join(name);
    let report = serde_json::from_slice(&fs::read(path("report.json"))?)?;
    let (vectors, bench) = replay::test_bench(&report, &fs::read(path("run.vcd"))?)?;
    fs::write(path("vectors.txt"), vectors)?;
    fs::write(path("bench.v"), bench)?;
    run(Command::new("iverilog").args(["-g2005", "-o", "bench.vvp", "kernel.v", "bench.v"]))?;
    run(Command::new("vvp").args(["-n", "bench.vvp"]))
}
