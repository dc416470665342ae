//! `cargo rhls synth`

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use rhls_build::internal::{EXPORT_ENDINGS, Result, exports, kernel_name, remove, scratch, write};
use rhls_compiler::report::{Report, VERSION};
use rhls_compiler::signature::Kernel;
use rhls_compiler::{Design, Stage};
use serde::Serialize;
use serde_json::{Value, to_string_pretty};

use crate::shared::Shared;
use crate::{print, summary};

const REPORT: &str = "report.json";

/// How the name of each stage's file ends.
const DUMPS: [(Stage, &str); 5] = [
    (Stage::Llvm, "llvm.txt"),
    (Stage::Passes, "passes.txt"),
    (Stage::Graph, "graph.txt"),
    (Stage::Schedule, "schedule.txt"),
    (Stage::Netlist, "netlist.txt"),
];

/// Compile kernels to Verilog
#[derive(clap::Args)]
pub(crate) struct Synth {
    /// The folder for NAME.v and report.json
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    #[command(flatten)]
    shared: Shared,
}

impl Synth {
    pub(crate) fn run(self) -> Result<ExitCode> {
        let folder = &self.output;
        clear(folder, self.shared.top.as_deref())?;
        let job = self.shared.load()?;
        let program = job.translate(scratch()?.path())?;
        program.kernels.iter().try_for_each(|kernel| remove_outputs(folder, &kernel.name))?;
        let designs = program.kernels.iter().map(|kernel| job.compile(&program, kernel)).collect::<Result<Vec<_>>>()?;

        let summaries = save(folder, &program.kernels, &designs)?;
        print(if job.json { report(&designs) } else { summaries.join("\n\n") });
        Ok(ExitCode::SUCCESS)
    }
}

/// Removes the earlier results. Call it before anything can fail, so that they do not pass for new ones.
pub(crate) fn clear(folder: &Path, top: Option<&str>) -> Result<()> {
    match top {
        Some(top) => remove_outputs(folder, kernel_name(top))?,
        None => reported_kernels(folder).iter().try_for_each(|name| remove_outputs(folder, name))?,
    }
    remove(&folder.join(REPORT))
}

/// Writes the files of each kernel, and returns a summary of each.
pub(crate) fn save(folder: &Path, kernels: &[Kernel], designs: &[Design]) -> Result<Vec<String>> {
    let mut summaries = Vec::new();
    for (kernel, design) in kernels.iter().zip(designs) {
        let path = folder.join(format!("{}.v", kernel.name));
        write(&path, &design.verilog)?;
        for (name, text) in exports(&kernel.name, &design.report.interface) {
            write(&folder.join(name), text)?;
        }
        for (stage, ending) in DUMPS {
            if let Some((_, text)) = design.dumps.iter().find(|(dumped, _)| *dumped == stage) {
                write(&folder.join(format!("{}.{ending}", kernel.name)), text)?;
            }
        }
        summaries.push(summary::of(&design.report, &path));
    }
    write(&folder.join(REPORT), format!("{}\n", report(designs)))?;
    Ok(summaries)
}

/// The text of `report.json`.
fn report(designs: &[Design]) -> String {
    #[derive(Serialize)]
    struct Several<'a> {
        version: u32,
        kernels: Vec<&'a Report>,
    }
    let text = match designs {
        [design] => to_string_pretty(&design.report),
        _ => to_string_pretty(&Several { version: VERSION, kernels: designs.iter().map(|it| &it.report).collect() }),
    };
    text.expect("a report is plain data")
}

/// The kernels of the previous run.
fn reported_kernels(folder: &Path) -> Vec<String> {
    let bytes = std::fs::read(folder.join(REPORT)).unwrap_or_default();
    let report: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    let reports = report["kernels"].as_array().map_or(std::slice::from_ref(&report), Vec::as_slice);
    reports.iter().filter_map(|report| Some(report["name"].as_str()?.to_owned())).collect()
}

fn remove_outputs(folder: &Path, kernel: &str) -> Result<()> {
    // No kernel has such a name, and it could lead out of the folder.
    if kernel.contains(std::path::is_separator) {
        return Ok(());
    }
    // The user may have a file of such a name, for a kernel that has no bus.
    for path in EXPORT_ENDINGS.map(|ending| folder.join(format!("{kernel}{ending}"))) {
        if std::fs::read_to_string(&path).is_ok_and(|text| text.contains("ritten by rhls")) {
            remove(&path)?;
        }
    }
    let mut endings = DUMPS.into_iter().map(|(_, ending)| ending).chain(["v"]);
    endings.try_for_each(|ending| remove(&folder.join(format!("{kernel}.{ending}"))))
}
