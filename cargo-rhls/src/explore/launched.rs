//! Reads what a command has printed through a launcher, which may add lines of its own and label the others.

use serde_json::Value;

/// The lines of a failed command's errors that are shown. A launcher often gives the cause and then the effect.
const LAST_LINES: usize = 2;

/// The JSON objects that start a line of `output`.
pub(super) fn results(output: &str) -> Vec<Value> {
    let text = output.lines().map(without_label).collect::<Vec<_>>().join("\n");
    let starts = text.match_indices('{').map(|(at, _)| at).filter(|at| *at == 0 || text[..*at].ends_with('\n'));
    starts.filter_map(|at| serde_json::Deserializer::from_str(&text[at..]).into_iter().next()?.ok()).collect()
}

/// `srun --label` puts the number of the task and a colon in front of each line.
fn without_label(line: &str) -> &str {
    match line.split_once(": ") {
        Some((label, rest)) if label.trim_start().parse::<u32>().is_ok() => rest,
        _ => line,
    }
}

/// The end of `errors`, to follow a message. Empty if there are none.
pub(super) fn last_words(errors: &str) -> String {
    let lines: Vec<&str> = errors.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let last = &lines[lines.len().saturating_sub(LAST_LINES)..];
    if last.is_empty() { String::new() } else { format!(": {}", last.join("; ")) }
}
