//! `cargo rhls cosim --write-depths`: deepens the streams that are full when a simulation fails, until it passes.

use std::collections::BTreeMap;

use rhls_build::internal::{Outcome, Result, write};
use rhls_compiler::interface::Queue;
use toml_edit::value;

use crate::config_file::{self, table};
use crate::job::Job;

/// The limit of a stream's depth.
const MOST_SLOTS: u64 = 1 << 16;

/// Doubles the depth of each stream that a stage was waiting to write when `outcome` failed. Says whether there was one.
pub(crate) fn deepen(depths: &mut BTreeMap<String, u64>, queues: &[Queue], outcome: &Outcome) -> bool {
    let Some(failure) = outcome.failure.as_ref().map(ToString::to_string) else { return false };
    let mut has_deepened = false;
    for Queue { name, depth, .. } in queues.iter().filter(|queue| !queue.added) {
        // The queue has room for the pipelines too, and is rounded up to a power of two.
        let wanted = (*depth).min(MOST_SLOTS);
        if failure.contains(&format!("`{name}`, which is full")) && depths.get(name).is_none_or(|known| *known < wanted)
        {
            depths.insert(name.clone(), wanted);
            has_deepened = true;
        }
    }
    has_deepened
}

/// Writes the `depths` to `rhls.toml`.
pub(crate) fn save(job: &Job, kernel: &str, depths: &BTreeMap<String, u64>) -> Result<()> {
    if depths.is_empty() {
        eprintln!("No stream needs more slots.");
        return Ok(());
    }
    let mut document = config_file::read(&job.config)?;
    let entries = table(table(table(document.as_table_mut(), "kernels"), kernel), "depths");
    for (name, depth) in depths {
        entries.insert(name, value(*depth as i64));
    }
    write(&job.config, document.to_string())?;
    let list: Vec<String> = depths.iter().map(|(name, depth)| format!("{depth} for `{name}`")).collect();
    eprintln!("Wrote the depths to {}: {}", job.config.display(), list.join(", "));
    Ok(())
}
