//! Tries the changes to loops that may cost more than they gain, and keeps those that the scheduler finds faster.

use std::collections::{BTreeMap, BTreeSet};

use crate::directive::{Directive, Request};
use crate::graph::{Facts, Graph, Region};
use crate::logic::Scope;
use crate::optimize::{Efforts, Trial};
use crate::schedule::{self, Body, Control, Schedule};
use crate::{Diagnostic, Options};

/// Stands in for a trip count that varies.
const TYPICAL_TRIPS: u64 = 16;
/// A change must save this share of the cycles to be worth its registers and multiplexers.
const LEAST_GAIN: f64 = 0.03;

/// `graph` with `trial` applied to the loops that gain, if any does.
pub(super) fn attempt(graph: &Graph, trial: &Trial, options: &Options) -> Option<Graph> {
    let candidates = |effort: u64| -> Efforts {
        let suits = |region: &Scope| graph.is_innermost(*region) && (trial.suits)(graph, *region, effort);
        graph.live_regions().filter(suits).map(|region| (region, effort)).collect()
    };
    let all = Some((1..=trial.efforts).flat_map(candidates).collect::<Efforts>()).filter(|all| !all.is_empty())?;
    let around = all.keys().map(|region| graph.regions[*region].parent).filter(|outer| graph.is_loop(*outer));
    let regions: BTreeSet<Scope> = all.keys().copied().chain(around).collect();
    let before = schedule::of_regions(graph, regions.into_iter(), options);
    // For each loop, the share of its cycles that the best effort so far leaves.
    let (mut best, mut shares, mut last) = (Efforts::new(), BTreeMap::new(), None);
    for effort in 1..=trial.efforts {
        let mut tried = candidates(effort);
        // More effort cannot start iterations more often than every cycle.
        tried.retain(|region, _| shares.get(region).is_none_or(|(_, interval)| *interval > 1.0));
        if tried.is_empty() {
            continue;
        }
        let changed = (trial.apply)(graph, &tried);
        let is_tried =
            |region: &Scope| changed.is_loop(*region) && tried.contains_key(&changed.regions[*region].source);
        let after = schedule::of_regions(&changed, changed.live_regions().filter(is_tried), options);
        for region in changed.live_regions().filter(is_tried) {
            let (new, source) = (&changed.regions[region], changed.regions[region].source);
            let Some(timing) = timing(after.body(region)) else { continue };
            let share = match new.facts.nest.len() > graph.regions[source].facts.nest.len() {
                true => share_when_merged(graph, source, &before, &new.facts, timing),
                false => share(&graph.regions[source], before.body(source), new, timing),
            };
            if share <= shares.get(&source).map_or(1.0, |(share, _)| *share) * (1.0 - LEAST_GAIN) {
                shares.insert(source, (share, timing.0));
                best.insert(source, effort);
            }
        }
        last = Some((tried, changed));
    }
    let built = last.filter(|(tried, _)| *tried == best).map(|(_, changed)| changed);
    built.or_else(|| (!best.is_empty()).then(|| (trial.apply)(graph, &best)))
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

fn cycles(trips: f64, (interval, depth): (f64, f64)) -> f64 {
    (trips - 1.0) * interval + depth
}

fn share(old: &Region, before: &Body, new: &Region, after: (f64, f64)) -> f64 {
    // A list of steps is slower than any pipeline that the scheduler prefers to it, though by less than its length.
    let before = timing(before).unwrap_or((f64::from(before.len()).max(after.0 + 1.0), after.1));
    // Each new variable may need a load in front of the loop.
    let setup = new.variables.len().saturating_sub(old.variables.len()) / 2 + 1;
    (cycles(trips(&old.facts), after) + setup as f64) / cycles(trips(&old.facts), before)
}

fn share_when_merged(graph: &Graph, inner: Scope, schedule: &Schedule, merged: &Facts, after: (f64, f64)) -> f64 {
    let outer = graph.regions[inner].parent;
    let [inner_facts, outer_facts] = [inner, outer].map(|region| &graph.regions[region].facts);
    let (before, steps) = (schedule.body(inner), schedule.body(outer).len());
    // A longer interval would lose without limit in a loop that runs longer than was guessed.
    let Some(before) = timing(before).filter(|before| after.0 <= before.0 || inner_facts.is_counted) else {
        return 1.0;
    };
    if asks_for_flattening(inner_facts).is_some() && after.0 <= before.0 && merged.pause == 0 {
        return 0.0;
    }
    let run = cycles(trips(inner_facts), before) + f64::from(steps - 1);
    let pause = (merged.pause - inner_facts.pause) as f64;
    cycles((trips(inner_facts) + pause) * trips(outer_facts), after) / (run * trips(outer_facts))
}

fn asks_for_flattening(facts: &Facts) -> Option<&Directive> {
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
