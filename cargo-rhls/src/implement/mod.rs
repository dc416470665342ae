//! `cargo rhls impl`

mod close;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rhls_build::internal::{Flow, Implementation, Measurement, Result, Stretch, gather_verilog, scratch};
use rhls_compiler::{Design, Diagnostic, Options};
use serde_json::json;

use crate::job::{Job, only_kernel, show_dumps};
use crate::print;
use crate::progress::Progress;
use crate::shared::Shared;
use crate::text::table;

const CLOCK_PORT: &str = "ap_clk";
const FIRST_SEED: u32 = 1;

/// Measure the area and the highest clock of a kernel, or of a module in .v files
#[derive(clap::Args)]
pub(crate) struct Impl {
    #[command(flatten)]
    shared: Shared,
    /// Keep the Verilog, the netlist and the logs of Yosys and nextpnr in this folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// The placer's seed [default: the one that `--close` has found, or else 1]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Schedule, place and route again until the clock is met, and keep what that takes in rhls-timing.toml
    #[arg(long, conflicts_with = "seed")]
    close: bool,
    /// The clock input of a module in .v files
    #[arg(long, value_name = "NAME", default_value = CLOCK_PORT)]
    clock_port: String,
}

impl Impl {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let Self { shared, output, seed, close, clock_port } = self;
        let (job, scratch) = (shared.load()?, scratch()?);
        let folder = output.as_deref().unwrap_or(scratch.path());
        let Options { device, clock_mhz, .. } = job.options;

        let (top, implementation) = if is_verilog(&job) {
            if close {
                let error = Diagnostic::error("`--close` schedules a kernel again, and these files are Verilog");
                return Err(error.help("name the kernel's sources, or try several values of `--seed`").into());
            }
            let missing = || Diagnostic::error("the module is not named").help("name it with `--top`");
            let top = job.sources.tops.first().ok_or_else(missing)?;
            let seeds = &[seed.unwrap_or(FIRST_SEED)];
            let flow = Flow { top, clock_port: &clock_port, device, clock_mhz, seeds, origins: None };
            (top.clone(), run(&flow, &gather_verilog(&job.sources.files, folder)?, folder)?)
        } else {
            let program = job.translate(scratch.path())?;
            let kernel = only_kernel(&program)?;
            let design = job.compile(&program, kernel)?;
            show_dumps(&design);
            let top = design.report.interface.module.clone();
            if close {
                (top, close::run(&job, &program, kernel, design, folder)?)
            } else {
                (top, of_design(&design, &[seed.unwrap_or(stored_seed(&job, &kernel.name))], folder)?)
            }
        };

        let is_met = warn_if_missed(&top, &implementation, clock_mhz, !close && !is_verilog(&job));
        if job.json {
            let mut object = json!(implementation);
            (object["name"], object["device"], object["clock_mhz"]) = (json!(top), json!(device), json!(clock_mhz));
            print(object);
        } else {
            print(in_words(top, &implementation));
        }
        Ok(if close && !is_met { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    }
}

fn is_verilog(job: &Job) -> bool {
    let is_verilog = |file: &PathBuf| file.extension().is_some_and(|extension| extension == "v");
    job.sources.rust.dependencies.is_empty() && job.sources.files.iter().all(is_verilog)
}

/// The seed that `--close` has found for `kernel`, if it has.
pub(crate) fn stored_seed(job: &Job, kernel: &str) -> u32 {
    job.sources.closure_of(kernel, &job.options).map_or(FIRST_SEED, |closure| closure.seed)
}

/// The best that one of `seeds` makes of `design`.
pub(crate) fn of_design(design: &Design, seeds: &[u32], folder: &Path) -> Result<Implementation> {
    let (report, origins) = (&design.report, Some(&design.origins));
    let (device, clock_mhz) = (report.device, report.clock_mhz);
    let flow = Flow { top: &report.interface.module, clock_port: CLOCK_PORT, device, clock_mhz, seeds, origins };
    run(&flow, design.verilog.as_bytes(), folder)
}

fn run(flow: &Flow, verilog: &[u8], folder: &Path) -> Result<Implementation> {
    Progress::start(format!("Implementing `{}`", flow.top)).during(|_| flow.implement(verilog, folder))
}

/// Says whether the clock is met, as far as is known.
pub(crate) fn warn_if_missed(top: &str, implementation: &Implementation, clock_mhz: f64, may_close: bool) -> bool {
    let Some(fmax) = implementation.measurement.fmax_mhz.filter(|fmax| *fmax < clock_mhz) else { return true };
    let warning = Diagnostic::warning(format!("`{top}` reaches {fmax} MHz, not the {clock_mhz} asked for"));
    let warning = match implementation.limited_by {
        Some(block) => warning.help(format!("{block} allows no more")),
        None if may_close => warning.help("`cargo rhls impl --close` schedules it again with what has been measured"),
        None => warning,
    };
    eprintln!("{warning}");
    false
}

pub(crate) fn in_words(top: String, implementation: &Implementation) -> String {
    let Measurement { luts, ffs, dsps, brams, fmax_mhz } = implementation.measurement;
    let fmax = fmax_mhz.map_or("not measured".to_owned(), |fmax| format!("{fmax} MHz"));
    let row = [top, luts.to_string(), ffs.to_string(), dsps.to_string(), brams.to_string(), fmax];
    let figures = table(["module", "LUTs", "flip-flops", "DSPs", "block RAMs", "Fmax"], [row]);

    let stretches = implementation.critical_path.iter().map(|Stretch { ns, wires_ns, origin }| {
        let place = origin.span.as_ref().map(|span| format!("{}:{}", span.file, span.line));
        [origin.name.clone(), place.unwrap_or_default(), format!("{ns:.2}"), format!("{wires_ns:.2}")]
    });
    let path = table(["critical path", "at", "ns so far", "ns of wires"], stretches);
    let block = implementation
        .limited_by
        .map(|block| format!("  The clock is limited by {block}, which nextpnr does not time."));
    [figures, path, block].into_iter().flatten().collect::<Vec<_>>().join("\n\n")
}
