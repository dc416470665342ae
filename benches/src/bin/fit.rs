//! Measures how kernels shrink under limits on their area. `README.md` has the method.

use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use clap::{Parser, Subcommand};
use rhls_build::internal::scratch;
use rhls_compiler::report::Area;
use serde::Deserialize;
use serde_json::Value;

/// The limits of a kernel, as percentages of the LUTs and DSP blocks that it takes with none.
const PERCENTAGES: [u64; 3] = [90, 70, 50];
/// By how much the measured area may pass a limit that the estimate meets.
const TOLERANCE: f64 = 1.1;

/// Each kernel of `crates/`, and its limit.
const CRATES: [(&str, &[&str]); 7] = [
    ("sha2", SMALL),
    ("blake2", SMALL),
    ("sha3", SMALL),
    ("aes", SMALL),
    ("chacha20", SMALL),
    ("poly1305", SMALL),
    ("x25519", &["--device=ecp5-45k"]),
];
const SMALL: &[&str] = &["--device=ecp5-25k", "--max-luts=12000"];
const UNLIMITED: &[&str] = &["--max-luts=1000000", "--max-dsps=1000"];
/// These crates would otherwise ask the processor for its vector instructions.
const PORTABLE: [&str; 6] = [
    "--cfg=sha2_backend=\"soft\"",
    "--cfg=keccak_backend=\"soft\"",
    "--cfg=aes_backend=\"soft\"",
    "--cfg=chacha20_backend=\"soft\"",
    "--cfg=poly1305_backend=\"soft\"",
    "--cfg=curve25519_dalek_backend=\"serial\"",
];

/// Prints cycles and area under limits, as a Markdown table
#[derive(Parser)]
struct Arguments {
    #[command(subcommand)]
    suite: Suite,
    /// Only the kernels whose name holds one of these
    #[arg(global = true)]
    filters: Vec<String>,
    /// Also run Yosys and nextpnr, which is slow
    #[arg(long, global = true)]
    implement: bool,
}

#[derive(Subcommand)]
enum Suite {
    /// The crates of `crates/`, with no limit and with one
    Crates,
    /// The C kernels of `kernels/`, `throughput/` and `irregular/`, at three limits each
    Limits,
}

/// One kernel under some options.
struct Design<'a> {
    folder: &'a Path,
    arguments: Vec<String>,
}

impl Design<'_> {
    fn command(&self, subcommand: &str) -> Command {
        let mut command = rhls_tests::cargo_rhls();
        command.current_dir(self.folder).args([subcommand, "--json"]).args(&self.arguments);
        command
    }

    fn with(&self, options: &[&str]) -> Self {
        let added = options.iter().map(ToString::to_string);
        Self { folder: self.folder, arguments: self.arguments.iter().cloned().chain(added).collect() }
    }

    fn estimate(&self) -> Result<Area, String> {
        let output = scratch().map_err(|error| error.to_string())?;
        area(&rhls_tests::json::<Value>(self.command("synth").arg("-o").arg(output.path()))?["estimated_area"])
    }

    fn measure(&self) -> Result<Area, String> {
        area(&rhls_tests::json(&mut self.command("impl"))?)
    }

    fn cycles(&self, test_bench: &[&str]) -> Result<f64, String> {
        rhls_tests::json::<Value>(self.command("cosim").args(test_bench))?["cycles"]
            .as_f64()
            .ok_or("no `cycles`".to_owned())
    }
}

fn area(json: &Value) -> Result<Area, String> {
    Area::deserialize(json).map_err(|error| error.to_string())
}

fn folder(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn measure_crate(name: &str, limit: &[&str], implement: bool) -> Result<(), String> {
    let design = Design { folder: &folder("crates"), arguments: Vec::new() };
    let design = design.with(&["src/lib.rs", "--top", name]).with(&PORTABLE);
    let (free, limited) = (design.with(UNLIMITED), design.with(limit));
    let test_bench = ["vectors.c", &format!("-DCHECK=check_{name}")];
    let (fast, slow) = (free.cycles(&test_bench)?, limited.cycles(&test_bench)?);
    let large = free.estimate()?;
    let Area { luts, dsps, brams, .. } = if implement { limited.measure()? } else { limited.estimate()? };
    println!(
        "| `{name}` | {fast} | {} | {} | {slow} | {luts} | {dsps} | {brams} | {:.2} |",
        large.luts,
        large.dsps,
        slow / fast
    );
    Ok(())
}

fn measure_limits(file: &Path, implement: bool) -> Result<(), String> {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    let design = Design { folder: file.parent().unwrap_or(file), arguments: vec![name.to_string()] };
    // The others have their own `main`.
    let is_of_gate = design.folder.ends_with("kernels");
    let design = design.with(&["--top", if is_of_gate { name.trim_end_matches(".c") } else { "kernel" }]);
    let test_bench = format!("../test_benches/{name}");
    let test_bench: &[&str] = if is_of_gate { &[&test_bench] } else { &[] };
    let free = design.estimate()?;
    let mut overruns = 0;
    for percent in PERCENTAGES {
        let (most_luts, most_dsps) = (free.luts * percent / 100, free.dsps * percent / 100);
        let limited = design.with(&[&format!("--max-luts={most_luts}"), &format!("--max-dsps={most_dsps}")]);
        let estimate = match limited.estimate() {
            Err(error) if error.contains("at its smallest") => {
                println!("| `{name}` | {most_luts} | {most_dsps} | refused | | | |");
                continue;
            }
            estimate => estimate?,
        };
        let Area { luts, dsps, .. } = if implement { limited.measure()? } else { estimate };
        println!(
            "| `{name}` | {most_luts} | {most_dsps} | {} | {} | {luts} | {dsps} |",
            limited.cycles(test_bench)?,
            estimate.luts
        );
        overruns +=
            usize::from(luts as f64 > TOLERANCE * most_luts as f64 || dsps as f64 > TOLERANCE * most_dsps as f64);
    }
    if overruns == 0 { Ok(()) } else { Err(format!("{name} is over {overruns} of its limits")) }
}

fn main() -> ExitCode {
    let Arguments { suite, filters, implement } = Arguments::parse();
    let is_wanted = |name: &str| filters.is_empty() || filters.iter().any(|filter| name.contains(filter));
    let outcomes: Vec<Result<(), String>> = match suite {
        Suite::Crates => {
            println!("| kernel | cycles | LUTs | DSPs | limited: cycles | LUTs | DSPs | block RAMs | slowdown |");
            println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|");
            let wanted = CRATES.into_iter().filter(|(name, _)| is_wanted(name));
            wanted.map(|(name, limit)| measure_crate(name, limit, implement)).collect()
        }
        Suite::Limits => {
            println!("| kernel | most LUTs | most DSPs | cycles | estimated LUTs | LUTs | DSPs |");
            println!("|---|--:|--:|--:|--:|--:|--:|");
            let mut files =
                ["kernels", "throughput", "irregular"].map(|name| rhls_tests::files_in(&folder(name))).concat();
            files.retain(|file| {
                let name = file.file_name().unwrap_or_default().to_string_lossy();
                name.ends_with(".c") && is_wanted(&name)
            });
            files.iter().map(|file| measure_limits(file, implement)).collect()
        }
    };
    let errors: Vec<&String> = outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).collect();
    for error in &errors {
        eprintln!("{error}");
    }
    if errors.is_empty() && !outcomes.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
