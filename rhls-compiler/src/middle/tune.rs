//! Tries the changes to loops that may cost more than they gain, and keeps those that the scheduler finds faster.

use std::collections::{BTreeMap, BTreeSet};

use crate::directive::{Directive, Request};
use crate::graph::{Facts, Graph, Region};
use crate::logic::Scope;
use crate::optimize::{Efforts, Trial};
use crate::schedule::{self, Body, Control, Pipeline, Schedule};
use crate::{Diagnostic, Options};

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
        // More effort cannot start iterations more often than in every cycle, with no waits.
        tried.retain(|region, _| shares.get(region).is_none_or(|(_, is_fastest): &(f64, bool)| !is_fastest));
        if tried.is_empty() {
            continue;
        }
        let changed = (trial.apply)(graph, &tried);
        let is_tried =
            |region: &Scope| changed.is_loop(*region) && tried.contains_key(&changed.regions[*region].source);
        let after = schedule::of_regions(&changed, changed.live_regions().filter(is_tried), options);
        for region in changed.live_regions().filter(is_tried) {
            let (new, source) = (&changed.regions[region], changed.regions[region].source);
            let Some(timing) = pipeline(after.body(region)) else { continue };
            let share = match new.facts.nest.len() > graph.regions[source].facts.nest.len() {
                true => share_when_merged(graph, source, &before, &new.facts, timing),
                false => share(&graph.regions[source], before.body(source), new, timing),
            };
            if share <= shares.get(&source).map_or(1.0, |(share, _)| *share) * (1.0 - trial.least_gain) {
                shares.insert(source, (share, timing.interval == 1 && timing.checks.is_empty()));
                best.insert(source, effort);
            }
        }
        last = Some((tried, changed));
    }
    let built = last.filter(|(tried, _)| *tried == best).map(|(_, changed)| changed);
    built.or_else(|| (!best.is_empty()).then(|| (trial.apply)(graph, &best)))
}

fn pipeline(body: &Body) -> Option<&Pipeline> {
    match &body.control {
        Control::Pipeline(pipeline) => Some(pipeline),
        Control::Steps(_) => None,
    }
}

fn share(old: &Region, before: &Body, new: &Region, after: &Pipeline) -> f64 {
    let trips = old.facts.typical_trips();
    // A list of steps is slower than any pipeline that the scheduler prefers to it, though by less than its length.
    let as_steps = || Pipeline { interval: before.len().max(after.interval + 1), ..after.clone() }.cycles(trips);
    // Each new variable may need a load in front of the loop.
    let setup = new.variables.len().saturating_sub(old.variables.len()) / 2 + 1;
    (after.cycles(trips) + setup as f64) / pipeline(before).map_or_else(as_steps, |before| before.cycles(trips))
}

fn share_when_merged(graph: &Graph, inner: Scope, schedule: &Schedule, merged: &Facts, after: &Pipeline) -> f64 {
    let outer = graph.regions[inner].parent;
    let [inner_facts, outer_facts] = [inner, outer].map(|region| &graph.regions[region].facts);
    let (before, steps) = (schedule.body(inner), schedule.body(outer).len());
    // A longer interval would lose without limit in a loop that runs longer than was guessed.
    let Some(before) = pipeline(before).filter(|it| after.interval <= it.interval || inner_facts.is_counted) else {
        return 1.0;
    };
    if asks_for_flattening(inner_facts).is_some() && after.interval <= before.interval && merged.pause == 0 {
        return 0.0;
    }
    let (trips, runs) = (inner_facts.typical_trips(), outer_facts.typical_trips());
    let run = before.cycles(trips) + f64::from(steps - 1);
    let pause = (merged.pause - inner_facts.pause) as f64;
    after.cycles((trips + pause) * runs) / (run * runs)
}

fn asks_for_flattening(facts: &Facts) -> Option<&Directive> {
    facts.directives.iter().map(|stated| &stated.directive).find(|it| it.request == Request::LoopFlatten { off: false })
}

/// Warnings for the directives about nests, dependences and streams that have had no effect.
pub(super) fn unmet(graph: &Graph) -> Vec<Diagnostic> {
    let about_objects = graph.tables.objects.values().flat_map(|object| &object.directives);
    let not_streams = about_objects.filter(|directive| matches!(directive.request, Request::Stream { .. }));
    let mut warnings: Vec<Diagnostic> = not_streams
        .map(|it| {
            it.ignored("its variable is not used as a stream").help("an array stays one; declare a stream for a FIFO")
        })
        .collect();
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
