//! Adds up a simulation's counters by region and by line.

use std::collections::{BTreeMap, BTreeSet};
use std::iter::successors;
use std::path::Path;
use std::sync::Arc;

use rhls_compiler::Span;
use rhls_compiler::report::insight::{Counted, Insight, Region};
use rhls_compiler::signature::Kernel;
use serde::Serialize;
use serde_json::{Value, json};

use super::advice::Advice;
use super::remedy::{self, Remedy};

pub(super) struct Profile {
    /// One for each region.
    pub(super) parts: Vec<Part>,
    /// The lines that took cycles.
    pub(super) lines: Vec<Line>,
}

#[derive(Serialize)]
pub(super) struct Line {
    pub(super) file: Arc<str>,
    pub(super) line: u32,
    pub(super) cycles: u64,
}

/// A region and what it did. The counts are absent if there was no simulation.
#[derive(Serialize)]
pub(super) struct Part {
    #[serde(flatten)]
    pub(super) region: Region,
    pub(super) title: String,
    /// How many loops or functions are around it.
    depth: usize,
    /// Of its first line on the page.
    pub(super) anchor: Option<String>,
    /// Without those of the loops and calls inside it.
    pub(super) cycles: Option<u64>,
    /// With those of the loops inside it, apart from any that run beside it.
    total_cycles: Option<u64>,
    stalls: Option<u64>,
    runs: Option<u64>,
    pub(super) remedies: Vec<Remedy>,
    pub(super) advice: Option<Advice>,
}

impl Profile {
    pub(super) fn new(kernel: &Kernel, insight: &Insight, counts: Option<&[u64]>) -> Self {
        let (mut parts, zero) = (Vec::<Part>::new(), counts.map(|_| 0));
        for (at, region) in insight.regions.iter().enumerate() {
            let mut region = region.clone();
            if at == 0 {
                (region.function, region.span) = (kernel.name.clone(), kernel.span.clone().or(region.span));
            }
            let kind = match region {
                Region { is_process: true, .. } => "process",
                Region { is_scope: true, .. } => "scope",
                _ => "loop",
            };
            let title = match &region.span {
                _ if region.parent.is_none() => region.function.clone(),
                Some(Span { file, line, .. }) => {
                    format!("{kind} at {}:{line}", Path::new(&**file).file_name().unwrap_or_default().display())
                }
                None => format!("{kind} in {}", region.function),
            };
            let title = region.stage.map_or(title.clone(), |(stage, _)| format!("{title}, stage {stage}"));
            let depth = region.parent.map_or(0, |parent| parts[parent].depth + 1);
            let remedies = remedy::for_region(kernel, insight, at);
            let [cycles, total_cycles, stalls, runs] = [zero; 4];
            parts.push(Part {
                region,
                title,
                depth,
                anchor: None,
                cycles,
                total_cycles,
                stalls,
                runs,
                remedies,
                advice: None,
            });
        }
        number_namesakes(&mut parts);
        let mut lines: BTreeMap<(Arc<str>, u32), u64> = BTreeMap::new();
        for (counter, &count) in insight.counters.iter().zip(counts.unwrap_or_default()) {
            let (add, part) = (|sum: &mut Option<u64>| *sum = sum.map(|sum| sum + count), &mut parts[counter.region]);
            match &counter.counted {
                Counted::Runs => add(&mut part.runs),
                Counted::Stalls => add(&mut part.stalls),
                Counted::Cycles(span) => {
                    add(&mut part.cycles);
                    if let Some(span) = span.as_ref().or(kernel.span.as_ref()).filter(|_| count > 0) {
                        *lines.entry((span.file.clone(), span.line)).or_default() += count;
                    }
                    let around = successors(Some(counter.region), |at| {
                        insight.regions[*at].parent.filter(|_| !insight.regions[*at].is_task)
                    });
                    around.for_each(|at| add(&mut parts[at].total_cycles));
                }
            }
        }
        Self { parts, lines: lines.into_iter().map(|((file, line), cycles)| Line { file, line, cycles }).collect() }
    }

    /// The indices of the parts, each before those inside it.
    pub(super) fn outline(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.parts.len()).collect();
        order.sort_by_cached_key(|at| {
            let mut path: Vec<usize> = successors(Some(*at), |at| self.parts[*at].region.parent).collect();
            path.reverse();
            path
        });
        order
    }
}

/// Inlining can put several loops on one line.
fn number_namesakes(parts: &mut [Part]) {
    let mut namesakes: BTreeMap<String, Vec<&mut Part>> = BTreeMap::new();
    parts.iter_mut().for_each(|part| namesakes.entry(part.title.clone()).or_default().push(part));
    for group in namesakes.into_values().filter(|group| group.len() > 1) {
        group.into_iter().zip(1..).for_each(|(part, number)| part.title += &format!(" ({number})"));
    }
}

impl Part {
    /// The cycles that are its own fault.
    pub(super) fn busy_cycles(&self) -> Option<u64> {
        Some(self.cycles? - self.stalls?)
    }

    /// Its entry in the output of `--json`.
    pub(super) fn summary(&self) -> Value {
        let Region { span, ii, limit, operations, .. } = &self.region;
        let limiting = operations.iter().filter(|operation| operation.is_limiting);
        let lines: BTreeSet<u32> = limiting.filter_map(|it| Some(it.span.as_ref()?.line)).collect();
        json!({
            "title": self.title, "line": span.as_ref().map(|span| span.line), "cycles": self.cycles, "dynamic": self.region.dynamic,
            "stalls": self.stalls, "iterations": self.runs, "ii": ii, "limit": limit, "limiting_lines": lines,
            "advice": self.advice, "remedies": self.remedies,
        })
    }

    pub(super) fn advice_in_words(&self) -> Option<String> {
        let Advice { text, spelling } = self.advice.as_ref()?;
        let limit = self.region.limit.as_ref().map(|limit| format!(" (limit: {limit})")).unwrap_or_default();
        let spelling: String = spelling.lines().map(|line| format!("\n    {line}")).collect();
        Some(format!("{}{limit}: {text}{spelling}", self.title))
    }
}
