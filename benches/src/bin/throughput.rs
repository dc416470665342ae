//! Measures how near the kernels in `throughput/` come to the limits of the default budget. `README.md` has the method.

use std::path::Path;
use std::process::ExitCode;
use std::time::Instant;

use clap::Parser;
use rhls_build::internal::scratch;
use rhls_compiler::Options;
use rhls_compiler::report::{Area, Report};
use serde::Deserialize;
use serde_json::Value;

/// Prints the cycles of each kernel, with lanes and without, beside its limit, as a Markdown table
#[derive(Parser)]
struct Arguments {
    /// Only the kernels whose file name holds one of these
    filters: Vec<String>,
    /// Take the area from Yosys and nextpnr in place of the estimate, which is slow
    #[arg(long)]
    implement: bool,
}

fn run(subcommand: &str, file: &Path, options: &[&str]) -> Result<Value, String> {
    rhls_tests::json(rhls_tests::cargo_rhls().args([subcommand, "--json", "--top", "kernel"]).args(options).arg(file))
}

fn cycles(file: &Path, options: &[&str]) -> Result<f64, String> {
    run("cosim", file, options)?["cycles"].as_f64().ok_or("no `cycles`".to_owned())
}

/// The larger of the operations over the lanes, and the words through the busiest port.
fn limit(source: &str) -> Option<f64> {
    let figure = |name: &str| -> Option<f64> {
        let product = source.lines().find_map(|line| line.strip_prefix(&format!("// {name}:")))?;
        product.split('*').map(|factor| factor.trim().parse::<f64>().ok()).product()
    };
    Some((figure("Operations")? / figure("Lanes")?).ceil().max(figure("Words")?))
}

/// Prints the row of `file`, and gives its cycles over its limit.
fn measure(file: &Path, implement: bool) -> Result<f64, String> {
    let name = file.file_name().unwrap_or_default().display();
    let source = std::fs::read_to_string(file).map_err(|error| error.to_string())?;
    let limit = limit(&source).ok_or(format!("{name} needs the lines `Operations`, `Lanes` and `Words`"))?;

    let folder = scratch().map_err(|error| error.to_string())?;
    // The first use builds it, which is not to be timed.
    rhls_tests::binary();
    let start = Instant::now();
    let report = run("synth", file, &["-o", &folder.path().to_string_lossy()])?;
    let seconds = start.elapsed().as_secs_f64();
    let mut area = Report::deserialize(report).map_err(|error| error.to_string())?.estimated_area;
    let mut fmax = String::new();
    if implement {
        let measured = run("impl", file, &[])?;
        fmax = format!(" {:.0} |", measured["fmax_mhz"].as_f64().unwrap_or_default());
        area = Area::deserialize(measured).map_err(|error| error.to_string())?;
    }

    let (one_lane, with_lanes) = (cycles(file, &["--budget", "0"])?, cycles(file, &[])?);
    let (ratio, Area { luts, dsps, brams, .. }) = (with_lanes / limit, area);
    println!(
        "| `{name}` | {one_lane} | {with_lanes} | {limit} | {ratio:.2} | {seconds:.1} | {luts} | {dsps} | {brams} |{fmax}"
    );

    let Options { device, budget, .. } = Options::default();
    let whole = device.capacity();
    let is_within = |(used, all): (u64, u64)| used as f64 <= all as f64 * budget / 100.0;
    let fits = [(luts, whole.luts), (dsps, whole.dsps), (brams, whole.brams)].into_iter().all(is_within);
    if fits { Ok(ratio) } else { Err(format!("{name} is over the budget")) }
}

fn main() -> ExitCode {
    let Arguments { filters, implement } = Arguments::parse();
    let mut files = rhls_tests::files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("throughput"));
    files.retain(|file| {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        name.ends_with(".c") && (filters.is_empty() || filters.iter().any(|filter| name.contains(filter)))
    });

    let (fmax, rule) = if implement { (" Fmax |", "--:|") } else { ("", "") };
    println!("| kernel | `--budget 0` | cycles | limit | ratio | synth s | LUTs | DSPs | block RAMs |{fmax}");
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|{rule}");
    let measured = files.iter().map(|file| measure(file, implement).inspect_err(|error| eprintln!("{error}")));
    let ratios: Vec<f64> = measured.filter_map(Result::ok).collect();
    let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
    println!("\nThe geometric mean of the ratios is {mean:.2}.");
    if ratios.len() == files.len() && !files.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
