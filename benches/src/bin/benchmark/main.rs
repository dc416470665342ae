//! Measures the circuits that rhls makes of the kernels in `kernels/`. `README.md` has the method.

mod as_built;
mod baseline;
mod kernel;
mod measure;

use std::process::ExitCode;

use clap::Parser;
use rhls_build::internal::Result;

use crate::baseline::Baseline;
use crate::kernel::Kernel;
use crate::measure::{Area, Bench, Figures};

/// Prints cycles, their lower bound and compile time for each kernel, as Markdown tables
#[derive(Parser)]
struct Arguments {
    /// Only the kernels whose file name holds one of these
    filters: Vec<String>,
    /// The clock to plan for
    #[arg(long, value_name = "F", default_value_t = 100.0)]
    clock_mhz: f64,
    /// Also measure area and Fmax with Yosys and nextpnr, which is slow
    #[arg(long)]
    implement: bool,
    /// In place of measuring, run each kernel in Icarus Verilog and as the netlist that Yosys makes
    #[arg(long, conflicts_with = "implement")]
    as_built: bool,
    /// Fail if a kernel's cycles or estimated area are worse than in `baseline.json`
    #[arg(long, conflicts_with_all = ["clock_mhz", "as_built", "options"])]
    check: bool,
    /// Write the cycles and the estimated areas to `baseline.json`
    #[arg(long, conflicts_with_all = ["filters", "clock_mhz", "as_built", "options", "check"])]
    record: bool,
    /// More options for `cargo rhls`, such as `--device`
    #[arg(last = true, value_name = "OPTIONS")]
    options: Vec<String>,
}

/// The kernels that could be measured.
type Measured<'a> = [(&'a Kernel, Figures)];

fn main() -> Result<ExitCode> {
    let Arguments { filters, clock_mhz, implement, as_built, check, record, mut options } = Arguments::parse();
    options.extend(["--clock-mhz".to_owned(), clock_mhz.to_string()]);
    // The bounds are those of one lane.
    options.push("--budget=0".to_owned());
    let mut bench = Bench { options, implement, failed: false };
    let mut kernels = Kernel::all();
    kernels.retain(|kernel| filters.is_empty() || filters.iter().any(|filter| kernel.file.contains(filter)));
    if kernels.is_empty() {
        eprintln!("error: no file in `kernels/` has such a name");
        return Ok(ExitCode::from(2));
    }

    if as_built {
        return Ok(if as_built::check(&kernels, &bench.options) { ExitCode::SUCCESS } else { ExitCode::FAILURE });
    }
    let measured = as_written(&mut bench, &kernels);
    summary(&measured, kernels.len(), clock_mhz);
    if implement {
        estimates(&measured);
    }
    unrolled(&mut bench, &measured);
    by_hand(&mut bench, &measured);
    if record && !bench.failed {
        Baseline::of(&measured)?.record()?;
    }
    if check {
        for regression in Baseline::of(&measured)?.regressions(&Baseline::recorded()?) {
            eprintln!("error: {regression}");
            bench.failed = true;
        }
    }
    Ok(if bench.failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

fn as_written<'a>(bench: &mut Bench, kernels: &'a [Kernel]) -> Vec<(&'a Kernel, Figures)> {
    heading(bench, "kernel", &["cycles", "bound", "ratio", "synth s"]);
    let mut measured = Vec::new();
    for kernel in kernels {
        let Some(figures) = bench.compiled(kernel, &kernel.source()) else { continue };
        let Figures { cycles, synth_seconds, area, .. } = figures;
        let against_bound = ratio(cycles, kernel.bound);
        row(
            &kernel.file,
            &[cycles.to_string(), kernel.bound.to_string(), against_bound, format!("{synth_seconds:.2}")],
            area,
        );
        measured.push((kernel, figures));
    }
    measured
}

fn summary(measured: &Measured<'_>, total: usize, clock_mhz: f64) {
    let count = measured.len();
    if count == 0 {
        return;
    }
    // A circuit that beats its bound has more than one lane, and must not make up for a slow one.
    let logarithms = measured.iter().map(|(kernel, it)| (it.cycles as f64 / kernel.bound as f64).max(1.0).ln());
    let mean = (logarithms.sum::<f64>() / count as f64).exp();
    println!("\nGeometric mean of the ratios, none counted below 1: {mean:.3} ({count} of {total} kernels).");
    let clocks: Vec<f64> = measured.iter().filter_map(|(_, figures)| figures.area?.fmax_mhz).collect();
    if let Some(slowest) = clocks.iter().copied().reduce(f64::min) {
        let met = clocks.iter().filter(|&&fmax| fmax >= clock_mhz).count();
        println!("{met} of {} meet {clock_mhz} MHz, and the slowest reaches {slowest:.1}.", clocks.len());
    }
}

/// Compares the estimate of each kernel with what `impl` has measured.
fn estimates(measured: &Measured<'_>) {
    println!();
    row("estimate", &["LUTs", "over measured", "DSPs", "BRAMs"].map(String::from), None);
    row("---", &["--:"; 4].map(String::from), None);
    for (kernel, figures) in measured {
        let (estimate, Some(area)) = (figures.estimated_area, figures.area) else { continue };
        let against = |estimated: u64, found: u64| format!("{estimated} of {found}");
        let luts = [estimate.luts.to_string(), ratio(estimate.luts, area.luts)];
        let blocks = [against(estimate.dsps, area.dsps), against(estimate.brams, area.brams)];
        row(&kernel.file, &[luts, blocks].concat(), None);
    }
}

fn unrolled(bench: &mut Bench, measured: &Measured<'_>) {
    let variants = measured.iter().filter_map(|(kernel, plain)| Some((kernel, plain, kernel.unrolled()?)));
    for (index, (kernel, plain, source)) in variants.enumerate() {
        if index == 0 {
            heading(bench, "unrolled by 8", &["cycles", "speed-up"]);
        }
        if let Some(Figures { cycles, area, .. }) = bench.compiled(kernel, &source) {
            row(&kernel.file, &[cycles.to_string(), ratio(plain.cycles, cycles)], area);
        }
    }
}

fn by_hand(bench: &mut Bench, measured: &Measured<'_>) {
    let designs = measured.iter().filter_map(|(kernel, generated)| Some((kernel, generated, kernel.verilog()?)));
    for (index, (kernel, generated, verilog)) in designs.enumerate() {
        if index == 0 {
            heading(bench, "Verilog for", &["cycles", "rhls cycles / these", "rhls LUTs / these"]);
        }
        if let Some((cycles, area)) = bench.written(kernel, &verilog) {
            let luts = generated.area.zip(area).map_or("-".to_owned(), |(ours, these)| ratio(ours.luts, these.luts));
            row(&kernel.file, &[cycles.to_string(), ratio(generated.cycles, cycles), luts], area);
        }
    }
}

fn ratio(numerator: u64, denominator: u64) -> String {
    format!("{:.2}", numerator as f64 / denominator as f64)
}

fn heading(bench: &Bench, first: &str, columns: &[&str]) {
    let area = ["LUTs", "FFs", "DSPs", "BRAMs", "Fmax MHz"].iter().filter(|_| bench.implement);
    let columns: Vec<String> = columns.iter().chain(area).map(ToString::to_string).collect();
    println!();
    row(first, &columns, None);
    row("---", &vec!["--:".to_owned(); columns.len()], None);
}

/// Rows are printed as they are measured, so the columns have fixed widths.
fn row(first: &str, cells: &[String], area: Option<Area>) {
    let area = area.into_iter().flat_map(|Area { luts, ffs, dsps, brams, fmax_mhz }| {
        let fmax = fmax_mhz.map_or("-".to_owned(), |fmax| format!("{fmax:.1}"));
        [luts, ffs, dsps, brams].map(|count| count.to_string()).into_iter().chain([fmax])
    });
    let cells: String = cells.iter().cloned().chain(area).map(|cell| format!(" {cell:>8} |")).collect();
    println!("| {first:17} |{cells}");
}
