//! Tries the changes to loops that may cost more than they gain, and keeps those that the scheduler finds faster.

use std::collections::{BTreeMap, BTreeSet};

use crate::base::logic::Scope;
use crate::ir::{Facts, Graph, Region};
use crate::schedule::{self, Body, Control, Pipeline, Schedule};
use crate::spec::Options;
use crate::spec::directive::{Directive, Request};
use crate::transform::Efforts;
use crate::transform::nest::flatten;
use crate::transform::pipeline::{bypass, occasional, reuse};

/// A change to innermost loops that only a schedule can tell the worth of.
pub(super) struct Trial {
    /// It has efforts from 1 to this, each costlier than the one before.
    efforts: u64,
    /// The share of a loop's cycles that it must save to be worth its registers and multiplexers.
    least_gain: f64,
    suits: fn(&Graph, Scope, u64) -> bool,
    apply: fn(&Graph, &Efforts) -> Graph,
}

pub(super) const REUSE: Trial = Trial { efforts: 1, least_gain: 0.01, suits: reuse::suits, apply: reuse::apply };
pub(super) const BYPASS: Trial = Trial { efforts: 3, least_gain: 0.03, suits: bypass::suits, apply: bypass::apply };
pub(super) const FLATTEN: Trial = Trial { efforts: 2, least_gain: 0.03, suits: flatten::suits, apply: flatten::apply };
/// Its gain rests on a guess of how rare the update is, so it must be large.
pub(super) const RARE_UPDATES: Trial =
    Trial { efforts: 1, least_gain: 0.3, suits: occasional::suits, apply: occasional::apply };

/// `graph` with `trial` applied to the loops that gain, if any does.
pub(super) fn attempt(graph: &Graph, trial: &Trial, options: &Options) -> Option<Graph> {
    let candidates = |effort: u64| -> Efforts {
        let suits = |region: &Scope| graph.is_innermost(*region) && (trial.suits)(graph, *region, effort);
        graph.usual_regions().filter(suits).map(|region| (region, effort)).collect()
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
                shares.insert(source, (share, timing.interval == 1 && timing.interlocks.is_empty()));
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

pub(super) fn asks_for_flattening(facts: &Facts) -> Option<&Directive> {
    facts.directives.iter().map(|stated| &stated.directive).find(|it| it.request == Request::LoopFlatten { off: false })
}
