//! Compares `--schedule auto` with `static`. `README.md` has the method.

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use rhls_build::internal::{read, scratch};
use serde_json::Value;

/// The memory latency of the irregular kernels.
const LATENCY: &str = "20";
const SCHEDULES: [&str; 2] = ["static", "auto"];

/// Prints the cycles of the irregular kernels under both schedules, as a Markdown table
#[derive(Parser)]
struct Arguments {
    /// Also give their LUTs, and those of each regular kernel whose Verilog differs, which is slow
    #[arg(long)]
    implement: bool,
}

fn run(subcommand: &str, file: &Path, top: &str, schedule: &str, options: &[&str]) -> Result<Value, String> {
    let mut command = rhls_tests::cargo_rhls();
    rhls_tests::json(
        command
            .args([subcommand, "--json", "--top", top, "--schedule", schedule, "--budget=0"])
            .args(options)
            .arg(file),
    )
}

/// The cells for one figure under each schedule, and their ratio.
fn compare(subcommand: &str, key: &str, file: &Path, top: &str, options: &[&str]) -> Result<String, String> {
    let measure = |schedule| run(subcommand, file, top, schedule, options)?[key].as_f64().ok_or(format!("no `{key}`"));
    let [fixed, chosen] = SCHEDULES.map(measure);
    let (fixed, chosen) = (fixed?, chosen?);
    Ok(format!(" {fixed} | {chosen} | {:.2} |", chosen / fixed))
}

fn verilog(file: &Path, top: &str, schedule: &str) -> Result<Vec<u8>, String> {
    let folder = scratch().map_err(|error| error.to_string())?;
    run("synth", file, top, schedule, &["-o", &folder.path().to_string_lossy()])?;
    read(&folder.path().join(format!("{top}.v"))).map_err(|error| error.to_string())
}

fn measure(implement: bool) -> Result<(), String> {
    let files = |folder: &str| rhls_tests::files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder));
    let name = |file: &Path| file.file_name().unwrap_or_default().display().to_string();
    let (luts, rule) = if implement { (" static LUTs | auto | ratio |", "--:|--:|--:|") } else { ("", "") };
    println!("| irregular kernel | static cycles | auto | ratio |{luts}\n|---|--:|--:|--:|{rule}");
    for file in files("irregular") {
        let options = ["--memory-latency", LATENCY];
        let area = implement.then(|| compare("impl", "luts", &file, "kernel", &options)).transpose()?;
        println!(
            "| `{}` |{}{}",
            name(&file),
            compare("cosim", "cycles", &file, "kernel", &options)?,
            area.unwrap_or_default()
        );
    }
    if !implement {
        return Ok(());
    }
    println!("\n| regular kernel |{luts}\n|---|{rule}");
    let (regular, mut alike) = (files("kernels"), 0);
    for file in &regular {
        let top = file.file_stem().unwrap_or_default().to_string_lossy();
        let [fixed, chosen] = SCHEDULES.map(|schedule| verilog(file, &top, schedule));
        match fixed? == chosen? {
            true => alike += 1,
            false => println!("| `{}` |{}", name(file), compare("impl", "luts", file, &top, &[])?),
        }
    }
    println!("\n{alike} of {} regular kernels have the same Verilog under both.", regular.len());
    Ok(())
}

fn main() -> ExitCode {
    let measured = measure(Arguments::parse().implement).inspect_err(|error| eprintln!("{error}"));
    if measured.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
