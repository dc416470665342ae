//! Builds a board's bitstream, unless the one in the folder is of the same design.

use std::path::{Path, PathBuf};

use rhls_build::internal::{Flow, Implementation, Pinout, Result, digest, remove, write};
use rhls_compiler::Diagnostic;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::implement::in_words;
use crate::progress::Progress;

const STAMP: &str = "board.json";

/// What is known of the bitstream in a folder.
#[derive(Serialize, Deserialize)]
pub(super) struct Built {
    /// Of all that it was made of.
    digest: String,
    /// As `impl` gives them with `--json`, and without.
    pub(super) figures: Value,
    pub(super) text: String,
}

/// Leaves no bitstream if it fails.
pub(super) fn build(flow: &Flow, verilog: &str, pinout: &Pinout, folder: &Path) -> Result<(PathBuf, Built)> {
    let (path, stamp) = (flow.bitstream_path(folder)?, folder.join(STAMP));
    let options = json!([flow.device, flow.clock_mhz, flow.tool_versions()?, env!("CARGO_PKG_VERSION")]).to_string();
    let digest = format!("{:032x}", digest((verilog, pinout, options)));
    let earlier = std::fs::read(&stamp).ok().and_then(|bytes| serde_json::from_slice::<Built>(&bytes).ok());
    if let Some(built) = earlier.filter(|built| built.digest == digest && path.exists()) {
        eprintln!("The design has not changed.");
        return Ok((path, built));
    }

    remove(&stamp).and(remove(&path))?;
    let implementation = Progress::start("").during(|progress| {
        flow.bitstream(verilog, pinout, folder, &|step| {
            eprintln!("{step}");
            let step = step.to_owned();
            progress.follow(move || step.clone());
        })
    })?;
    let text = in_words("board".to_owned(), &implementation);
    check_clock(&implementation, flow.clock_mhz).inspect_err(|_| eprintln!("{text}\n"))?;
    let built = Built { digest, figures: json!(implementation), text };
    write(&stamp, json!(built).to_string())?;
    Ok((path, built))
}

fn check_clock(implementation: &Implementation, clock_mhz: f64) -> Result<(), Diagnostic> {
    let fmax = implementation.measurement.fmax_mhz.unwrap_or_default();
    if fmax >= clock_mhz {
        return Ok(());
    }
    let error = Diagnostic::error(format!("the board reaches {fmax} MHz, not its clock of {clock_mhz}"));
    Err(error.help("lower `--clock-mhz` or `--budget`; the critical path is above"))
}
