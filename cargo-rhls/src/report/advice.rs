//! Finds the directive that helps each of the slowest loops, by compiling the kernel with it.

use rhls_build::internal::{Language, Program};
use rhls_compiler::directive::{Directive, LoopName, Placed};
use rhls_compiler::report::insight::{Cause, Region};
use rhls_compiler::signature::Kernel;
use rhls_compiler::{Design, Options, compile};
use serde::Serialize;

use super::profile::Part;
use super::remedy::Remedy;
use crate::job::Job;
use crate::progress::Progress;
use crate::text::{counted, grouped};

/// How many loops get advice.
const LOOPS: usize = 3;
/// A remedy helps if it leaves at most this share of the cycles.
const WORTHWHILE: f64 = 0.85;

#[derive(Serialize)]
pub(super) struct Advice {
    pub(super) text: String,
    /// What to write, if a directive helps.
    pub(super) spelling: String,
}

pub(super) fn add(parts: &mut [Part], job: &Job, program: &Program, kernel: &Kernel, design: &Design) {
    let weight = |part: &Part| part.busy_cycles().or(part.region.latency).unwrap_or(u64::MAX);
    let heaviest = parts.iter().filter_map(Part::busy_cycles).max().unwrap_or(0);
    let matters = |part: &&mut Part| part.region.bottleneck.is_some() || !part.remedies.is_empty();
    let mut slowest: Vec<&mut Part> =
        parts.iter_mut().filter(matters).filter(|it| weight(it) > heaviest / 20).collect();
    slowest.sort_by_key(|part| std::cmp::Reverse(weight(part)));
    let options = Options { emit: Vec::new(), ..job.options.clone() };
    for part in slowest.into_iter().take(LOOPS) {
        let progress = Progress::start(format!("Trying directives on the {}", part.title));
        part.advice = progress.during(|_| best(part, program, kernel, &options, design));
    }
}

/// A remedy that shortens the whole call comes first: one that speeds up an iteration may lose it all elsewhere.
fn best(part: &Part, program: &Program, kernel: &Kernel, options: &Options, design: &Design) -> Option<Advice> {
    let mut second_best = None;
    for remedy in &part.remedies {
        let Ok(directive) = Directive::parse(&remedy.directive(), None) else { continue };
        let mut kernel = kernel.clone();
        kernel.directives.push(Placed { function: None, loop_: remedy.line().map(LoopName::Line), directive });
        let Ok(trial) = compile(&program.modules, &kernel, options) else { continue };
        let advise = |gain: String| describe(remedy, &gain, &kernel, design, &trial);
        if let Some(gain) = gain_of_call(design, &trial) {
            return Some(advise(gain));
        }
        second_best = second_best.or_else(|| gain_of_loop(&part.region, remedy, design, &trial).map(advise));
        if second_best.is_some() && design.report.latency.is_none() {
            break;
        }
    }
    second_best.or_else(|| in_general(&part.region))
}

fn helps(before: u64, after: u64) -> bool {
    after as f64 <= WORTHWHILE * before as f64
}

/// What a call gains in `trial`, in words, if that is known and worth having.
fn gain_of_call(design: &Design, trial: &Design) -> Option<String> {
    let (before, after) = design.report.latency.zip(trial.report.latency)?;
    helps(before, after).then(|| format!("a call takes at most {} cycles, not {}", grouped(after), grouped(before)))
}

/// The same for an iteration of `region`.
fn gain_of_loop(region: &Region, remedy: &Remedy, design: &Design, trial: &Design) -> Option<String> {
    let regions = &trial.insight.as_ref()?.regions;
    // Unrolling may leave a second loop on the line, for the last iterations.
    let after = regions.iter().find(|other| other.span == region.span)?.ii?;
    let before = region.ii.unwrap_or(region.steps);
    match remedy {
        _ if design.report.latency.zip(trial.report.latency).is_some_and(|(before, after)| after >= before) => None,
        Remedy::Unroll { .. } if !is_unrolled(region, regions) => None,
        Remedy::Unroll { factor, .. } => helps(u64::from(before) * factor, after.into()).then(|| {
            format!("{factor} iterations take {}, where each now takes {before}", counted(after.into(), "cycle"))
        }),
        _ => helps(before.into(), after.into()).then(|| format!("II is {after}, not {before}")),
    }
}

/// Whether the loop has grown. It has not if the source unrolls it as far already, or forbids that.
fn is_unrolled(before: &Region, after: &[Region]) -> bool {
    after.iter().any(|other| other.span == before.span && 2 * other.operations.len() > 3 * before.operations.len())
}

fn describe(remedy: &Remedy, gain: &str, kernel: &Kernel, design: &Design, trial: &Design) -> Advice {
    let (before, after) = (design.report.estimated_area, trial.report.estimated_area);
    let mut cost = format!("about {} LUTs, not {}", grouped(after.luts), grouped(before.luts));
    if after.dsps != before.dsps {
        cost += &format!(", and {} DSPs, not {}", after.dsps, before.dsps);
    }
    let condition = match remedy {
        Remedy::Independent { array, .. } => {
            format!("Only if no iteration uses an element of `{array}` that another writes: with")
        }
        _ => "With".to_owned(),
    };
    let language = kernel.span.as_ref().and_then(|span| Language::of(span.file.as_ref().as_ref()).ok());
    let directive = remedy.directive();
    let (spelling, place) = match (language, remedy.line()) {
        (Some(Language::Rust), Some(line)) => (attribute(&directive), format!("above the loop on line {line}")),
        (Some(Language::Rust), None) => (attribute(&directive), "below `#[rhls::kernel]`".to_owned()),
        (_, Some(line)) => (format!("#pragma HLS {directive}"), format!("in the loop on line {line}")),
        (_, None) => (format!("#pragma HLS {directive}"), "in the function that declares the array".to_owned()),
    };
    Advice { text: format!("{condition} this {place}, {gain}. That takes {cost}."), spelling }
}

/// `unroll factor=4` as `#[unroll(factor = 4)]`.
fn attribute(directive: &str) -> String {
    match directive.split_once(' ') {
        Some((name, options)) => format!("#[{name}({})]", options.replace(' ', ", ").replace('=', " = ")),
        None => format!("#[{directive}]"),
    }
}

/// What to change in the source when no directive helps.
fn in_general(region: &Region) -> Option<Advice> {
    let text = match region.bottleneck.as_ref()?.cause {
        Cause::Resource => {
            "No directive that was tried helps. Use it less often: keep values that are read again in variables."
        }
        Cause::Variable => {
            "No directive that was tried helps. Move work off the marked chain, keep several partial results that take \
             turns, or lower the clock."
        }
        Cause::Memory => "No directive that was tried helps. Keep the value that is handed on in a variable.",
        Cause::Exit => {
            "No directive that was tried helps. End the loop by a counter, and guard its body with the test."
        }
    };
    Some(Advice { text: text.to_owned(), spelling: String::new() })
}
