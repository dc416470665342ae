//! The source files, with what the profile says about each line.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rhls_compiler::Span;
use serde::Serialize;

use super::profile::Profile;

/// The lines shown on each side of those that have become hardware.
const CONTEXT: u32 = 12;
/// Generated tables can have very long lines.
const LONGEST_LINE: usize = 400;

#[derive(Serialize)]
pub(super) struct File {
    title: String,
    lines: Vec<Line>,
}

#[derive(Default, Serialize)]
struct Line {
    number: u32,
    text: String,
    anchor: String,
    follows_gap: bool,
    cycles: u64,
    /// The labels of its operations that limit a loop, and how many have each.
    limiting: Vec<(String, usize)>,
    /// The indices of the parts that start here.
    parts: Vec<usize>,
}

type Marks = BTreeMap<Arc<str>, BTreeMap<u32, Line>>;

fn mark<'a>(marks: &'a mut Marks, Span { file, line, .. }: &Span) -> &'a mut Line {
    marks.entry(file.clone()).or_default().entry(*line).or_default()
}

/// The files that can be read, the kernel's first. Sets the anchor of each part that starts in one.
pub(super) fn files(profile: &mut Profile) -> Vec<File> {
    let mut marks = Marks::new();
    for (at, part) in profile.parts.iter().enumerate() {
        part.region.span.iter().for_each(|span| mark(&mut marks, span).parts.push(at));
        for operation in &part.region.operations {
            let Some(line) = operation.span.as_ref().map(|span| mark(&mut marks, span)) else { continue };
            match line.limiting.iter_mut().find(|(label, _)| *label == operation.label) {
                _ if !operation.is_limiting => {}
                Some((_, count)) => *count += 1,
                None => line.limiting.push((operation.label.clone(), 1)),
            }
        }
    }
    for line in &profile.lines {
        marks.entry(line.file.clone()).or_default().entry(line.line).or_default().cycles = line.cycles;
    }
    let mut marks: Vec<_> = marks.into_iter().collect();
    marks.sort_by_key(|(_, lines)| lines.values().flat_map(|line| &line.parts).min().copied().unwrap_or(usize::MAX));

    let mut files = Vec::new();
    for (path, mut marked) in marks {
        let Ok(bytes) = std::fs::read(&*path) else { continue };
        let (mut lines, numbers) = (Vec::<Line>::new(), marked.keys().copied().collect::<BTreeSet<_>>());
        for (text, number) in String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').lines().zip(1u32..) {
            if numbers.range(number.saturating_sub(CONTEXT)..=number + CONTEXT).next().is_none() {
                continue;
            }
            let (text, anchor) = (text.chars().take(LONGEST_LINE).collect(), format!("line-{}-{number}", files.len()));
            let follows_gap = lines.last().map_or(0, |last| last.number) + 1 != number;
            let line = Line { number, text, anchor, follows_gap, ..marked.remove(&number).unwrap_or_default() };
            line.parts.iter().for_each(|at| profile.parts[*at].anchor = Some(line.anchor.clone()));
            lines.push(line);
        }
        files.push(File { title: title(&path).to_owned(), lines });
    }
    files
}

/// A file that Cargo has downloaded is named from its crate on.
fn title(path: &str) -> &str {
    path.split_once("/registry/src/").and_then(|(_, rest)| rest.split_once('/')).map_or(path, |(_, rest)| rest)
}
