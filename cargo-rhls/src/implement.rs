//! `cargo rhls impl`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rhls_build::internal::{Flow, Measurement, Result, read, scratch};
use rhls_compiler::Diagnostic;
use serde_json::json;

use crate::job::{Job, only_kernel, show_dumps};
use crate::print;
use crate::progress::Progress;
use crate::shared::Shared;
use crate::text::table;

/// Measure the area and the highest clock of a kernel, or of a module in .v files
#[derive(clap::Args)]
pub(crate) struct Impl {
    #[command(flatten)]
    shared: Shared,
    /// Keep the Verilog, the netlist and the logs of Yosys and nextpnr in this folder
    #[arg(short, long, value_name = "DIR")]
    output: Option<PathBuf>,
    /// The placer's seed
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u32,
    /// The clock input of a module in .v files
    #[arg(long, value_name = "NAME", default_value = "ap_clk")]
    clock_port: String,
}

impl Impl {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let job = self.shared.load()?;
        let scratch = scratch()?;
        let (top, verilog) = module(&job, scratch.path())?;
        let (device, clock_mhz) = (job.options.device, job.options.clock_mhz);
        let flow = Flow { top: &top, clock_port: &self.clock_port, device, clock_mhz, seed: self.seed };
        let measurement = measure(&flow, &verilog, self.output.as_deref().unwrap_or(scratch.path()))?;

        let Measurement { luts, ffs, dsps, brams, fmax_mhz } = measurement;
        if job.json {
            let mut object = json!(measurement);
            (object["name"], object["device"], object["clock_mhz"]) = (json!(top), json!(device), json!(clock_mhz));
            print(object);
        } else {
            let fmax = fmax_mhz.map_or("not measured".to_owned(), |fmax| format!("{fmax} MHz"));
            let row = [top, luts.to_string(), ffs.to_string(), dsps.to_string(), brams.to_string(), fmax];
            print(table(["module", "LUTs", "flip-flops", "DSPs", "block RAMs", "Fmax"], [row]).unwrap_or_default());
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// Runs `flow`, shows its progress, and warns of a missed clock.
pub(crate) fn measure(flow: &Flow, verilog: &[u8], folder: &Path) -> Result<Measurement> {
    let Flow { top, clock_mhz, .. } = *flow;
    let measurement = Progress::start(format!("Implementing `{top}`")).during(|_| flow.measure(verilog, folder))?;
    if let Some(fmax) = measurement.fmax_mhz.filter(|fmax| *fmax < clock_mhz) {
        eprintln!("{}", Diagnostic::warning(format!("`{top}` reaches {fmax} MHz, not the {clock_mhz} asked for")));
    }
    Ok(measurement)
}

/// The name and the Verilog of the module to measure.
fn module(job: &Job, work_dir: &Path) -> Result<(String, Vec<u8>)> {
    let files = &job.sources.files;
    if job.sources.rust.dependencies.is_empty()
        && files.iter().all(|file| file.extension().is_some_and(|extension| extension == "v"))
    {
        let missing = || Diagnostic::error("the module is not named").help("name it with `--top`");
        let top = job.sources.tops.first().ok_or_else(missing)?;
        return Ok((top.clone(), files.iter().map(|file| read(file)).collect::<Result<Vec<_>>>()?.join(&b'\n')));
    }
    let program = job.translate(work_dir)?;
    let design = job.compile(&program, only_kernel(&program)?)?;
    show_dumps(&design);
    Ok((design.report.interface.module, design.verilog.into_bytes()))
}
