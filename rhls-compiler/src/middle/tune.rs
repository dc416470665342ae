//! Tries the changes to loops that may cost more than they gain, and keeps those that the scheduler finds faster.

use crate::directive::Request;
use crate::graph::{Facts, Graph};
use crate::logic::Scope;
use crate::optimize::Trial;
use crate::schedule::{self, Body, Control, Schedule};
use crate::{Diagnostic, Options};

/// Stands in for a trip count that varies.
const TYPICAL_TRIPS: u64 = 16;
/// A change must save this share of the cycles to be worth its registers and multiplexers.
const LEAST_GAIN: f64 = 0.03;

/// `graph` with `trial` applied to the loops that gain, if any does.
pub(super) fn attempt(graph: &Graph, trial: &Trial, options: &Options) -> Option<Graph> {
    let suits = |region: &Scope| graph.is_innermost(*region) && (trial.suits)(graph, *region);
    let candidates: Vec<Scope> = graph.live_regions().filter(suits).collect();
    if candidates.is_empty() {
        return None;
    }
    let changed = (trial.apply)(graph, &candidates);
    let source = |region: Scope| changed.regions[region].source;
    let results =
        changed.live_regions().filter(|region| changed.is_loop(*region) && candidates.contains(&source(*region)));
    let results: Vec<Scope> = results.collect();
    let is_merged =
        |region: Scope| changed.regions[region].facts.nest.len() > graph.regions[source(region)].facts.nest.len();
    let merged_away = results.iter().filter(|it| is_merged(**it)).map(|it| graph.regions[source(*it)].parent);
    let before = schedule::of_regions(graph, candidates.iter().copied().chain(merged_away), options);
    let after = schedule::of_regions(&changed, results.iter().copied(), options);

    let gains = |region: &&Scope| {
        let (old, new) = (source(**region), after.body(**region));
        let added = changed.regions[**region].variables.len().saturating_sub(graph.regions[old].variables.len());
        if is_merged(**region) {
            gains_by_merging(graph, &before, old, new)
        } else {
            gains(graph, &before, old, new, added)
        }
    };
    let kept: Vec<Scope> = results.iter().filter(gains).map(|region| source(*region)).collect();
    match kept.len() {
        0 => None,
        all if all == candidates.len() => Some(changed),
        _ => Some((trial.apply)(graph, &kept)),
    }
}

fn trips(facts: &Facts) -> f64 {
    facts.exact_trip_count().unwrap_or(facts.trip_count.unwrap_or(TYPICAL_TRIPS).min(TYPICAL_TRIPS)) as f64
}

/// The cycles from one iteration to the next, and those of one; none unless it is a pipeline.
fn timing(body: &Body) -> Option<(f64, f64)> {
    match &body.control {
        Control::Pipeline(pipeline) => Some((pipeline.interval.into(), pipeline.depth.into())),
        Control::Steps(_) => None,
    }
}

/// The `added` variables may each need a load before the loop.
fn gains(graph: &Graph, before: &Schedule, region: Scope, after: &Body, added: usize) -> bool {
    let cycles = |(interval, depth): (f64, f64)| (trips(&graph.regions[region].facts) - 1.0) * interval + depth;
    match (timing(before.body(region)), timing(after)) {
        (Some(old), Some(new)) => cycles(new) + (added / 2 + 1) as f64 <= cycles(old) * (1.0 - LEAST_GAIN),
        (_, new) => new.is_some(),
    }
}

fn gains_by_merging(graph: &Graph, before: &Schedule, inner: Scope, after: &Body) -> bool {
    let outer = graph.regions[inner].parent;
    let [inner_facts, outer_facts] = [inner, outer].map(|region| &graph.regions[region].facts);
    let (Some((interval, depth)), Some(merged)) = (timing(before.body(inner)), timing(after)) else { return false };
    if asks_for_flattening(inner_facts).is_some() && merged.0 <= interval {
        return true;
    }
    let run = (trips(inner_facts) - 1.0) * interval + depth + f64::from(before.body(outer).len() - 1);
    let cycles = (trips(inner_facts) * trips(outer_facts) - 1.0) * merged.0 + merged.1;
    // A longer interval would lose without limit in a loop that runs longer than was guessed.
    (merged.0 <= interval || inner_facts.is_counted) && cycles <= run * trips(outer_facts) * (1.0 - LEAST_GAIN)
}

fn asks_for_flattening(facts: &Facts) -> Option<&crate::directive::Directive> {
    facts.directives.iter().map(|stated| &stated.directive).find(|it| it.request == Request::LoopFlatten { off: false })
}

/// Warnings for the directives about nests and dependences that have had no effect.
pub(super) fn unmet(graph: &Graph) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    for region in graph.live_regions() {
        let facts = &graph.regions[region].facts;
        if let Some(directive) = asks_for_flattening(facts) {
            let cause = match graph.loop_depth(region) {
                0 | 1 if graph.is_innermost(region) => "no loop is around this one",
                _ => "the nest has other loops or calls in it, or would start its iterations less often",
            };
            warnings.push(directive.ignored(cause));
        }
        let promises = facts.directives.iter().filter(|it| matches!(it.directive.request, Request::Dependence { .. }));
        let misplaced = promises.filter(|_| !graph.is_loop(region));
        warnings.extend(
            misplaced.map(|it| it.directive.ignored("it is in no loop").help("put it in the body of the loop")),
        );
    }
    warnings
}
