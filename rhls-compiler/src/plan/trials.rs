//! Tries the changes to loops that may cost more than they gain, and keeps those that the scheduler finds faster.

use std::collections::{BTreeMap, BTreeSet};

use super::thresholds;
use crate::base::logic::Scope;
use crate::ir::{Facts, Graph, Region};
use crate::schedule::requests::states_interval;
use crate::schedule::{Body, Pipeline, Schedule};
use crate::spec::Options;
use crate::spec::directive::{Directive, Request};
use crate::transform::Efforts;
use crate::transform::memory::replicas;
use crate::transform::nest::flatten;
use crate::transform::pipeline::{bypass, rare_updates, regroup, reuse};

/// A change to innermost loops that only a schedule can tell the worth of.
pub(super) struct Trial {
    /// It has efforts from 1 to this, each costlier than the one before.
    efforts: u64,
    /// The share of a loop's cycles that it must save to be worth its registers and multiplexers.
    least_gain: f64,
    suits: fn(&Graph, Scope, u64) -> bool,
    apply: fn(&Graph, &Efforts) -> Graph,
}

pub(super) const REUSE: Trial = Trial {
    efforts: 1,
    least_gain: thresholds::LEAST_GAIN_BY_REUSE,
    suits: |graph, region, _| reuse::suits(graph, region, thresholds::REUSE),
    apply: |graph, efforts| reuse::apply(graph, efforts, thresholds::REUSE),
};
/// The effort tells how many stores are remembered.
pub(super) const BYPASS: Trial = Trial {
    efforts: bypass::EFFORTS,
    least_gain: thresholds::LEAST_GAIN,
    suits: |graph, region, effort| bypass::suits(graph, region, effort, thresholds::MOST_BYPASS_COMPARATORS),
    apply: |graph, efforts| bypass::apply(graph, efforts, thresholds::MOST_BYPASS_COMPARATORS),
};
pub(super) const FLATTEN: Trial =
    Trial { efforts: 2, least_gain: thresholds::LEAST_GAIN, suits: flatten::suits, apply: flatten::apply };
pub(super) const RARE_UPDATES: Trial = Trial {
    efforts: 1,
    least_gain: thresholds::LEAST_GAIN_BY_GUESS,
    suits: rare_updates::suits,
    apply: rare_updates::apply,
};

pub(super) const REGROUP: Trial =
    Trial { efforts: 1, least_gain: thresholds::LEAST_GAIN_BY_LANES, suits: regroup::suits, apply: regroup::apply };

/// The effort doubles the copies.
pub(super) const COPY_TABLES: Trial =
    Trial { efforts: 5, least_gain: thresholds::LEAST_GAIN_BY_TABLES, suits: replicas::suits, apply: replicas::apply };

/// The best that a trial has done for a loop.
#[derive(Clone, Copy)]
struct Best {
    effort: u64,
    /// Of the loop's cycles, that is left.
    share: f64,
    /// Whether an iteration starts in every cycle, with no waits. More effort cannot beat that.
    is_fastest: bool,
}

/// `graph` with `trial` applied to the loops that gain, if any does.
pub(super) fn attempt(graph: &Graph, trial: &Trial, options: &Options) -> Option<Graph> {
    attempt_within(graph, trial, options, |_| true)
}

/// As [`attempt`], with only the efforts whose result `fits`.
pub(super) fn attempt_within(
    graph: &Graph,
    trial: &Trial,
    options: &Options,
    fits: impl Fn(&Graph) -> bool,
) -> Option<Graph> {
    let candidates = |effort: u64| -> Efforts {
        let suits = |region: &Scope| graph.is_innermost(*region) && (trial.suits)(graph, *region, effort);
        graph.usual_regions().filter(suits).map(|region| (region, effort)).collect()
    };
    let rounds: Vec<Efforts> = (1..=trial.efforts).map(candidates).collect();
    let mut regions = BTreeSet::new();
    for &region in rounds.iter().flat_map(Efforts::keys) {
        regions.insert(region);
        regions.extend(Some(graph.regions[region].parent).filter(|outer| graph.is_loop(*outer)));
    }
    if regions.is_empty() {
        return None;
    }
    let before = super::schedule_regions(graph, regions.into_iter(), options);

    let mut bests = BTreeMap::<Scope, Best>::new();
    let mut last_built = None;
    for mut tried in rounds {
        tried.retain(|region, _| !bests.get(region).is_some_and(|best| best.is_fastest));
        if tried.is_empty() {
            continue;
        }
        let changed = (trial.apply)(graph, &tried);
        if !fits(&changed) {
            break;
        }
        let regions = changed_loops(&changed, &tried);
        let after = super::schedule_regions(&changed, regions.iter().copied(), options);
        for region in regions {
            let Some(pipeline) = after.body(region).pipeline() else { continue };
            let new = &changed.regions[region];
            let old = &graph.regions[new.source];
            let share = if new.facts.nest.len() > old.facts.nest.len() {
                share_when_merged(graph, new.source, &before, &new.facts, pipeline)
            } else {
                share(old, before.body(new.source), new, pipeline)
            };
            let to_beat = bests.get(&new.source).map_or(1.0, |best| best.share);
            if share <= to_beat * (1.0 - trial.least_gain) {
                let is_fastest = pipeline.interval == 1 && pipeline.interlocks.is_empty();
                bests.insert(new.source, Best { effort: tried[&new.source], share, is_fastest });
            }
        }
        last_built = Some((tried, changed));
    }

    let chosen: Efforts = bests.into_iter().map(|(region, best)| (region, best.effort)).collect();
    match last_built {
        Some((tried, changed)) if tried == chosen => Some(changed),
        _ if chosen.is_empty() => None,
        _ => Some((trial.apply)(graph, &chosen)).filter(fits),
    }
}

/// The loops of `changed` that have been made of those that were `tried`.
pub(super) fn changed_loops(changed: &Graph, tried: &Efforts) -> Vec<Scope> {
    changed.live_regions().filter(|region| tried.contains_key(&changed.regions[*region].source)).collect()
}

fn share(old: &Region, before: &Body, new: &Region, after: &Pipeline) -> f64 {
    let trips = old.facts.typical_trips();
    // A list of steps is slower than any pipeline that the scheduler prefers to it, though by less than its length.
    let as_steps = || Pipeline { interval: before.len().max(after.interval + 1), ..after.clone() }.cycles(trips);
    // Each new variable may need a load in front of the loop.
    let setup = new.variables.len().saturating_sub(old.variables.len()) / 2 + 1;
    (after.cycles(trips) + setup as f64) / before.pipeline().map_or_else(as_steps, |before| before.cycles(trips))
}

fn share_when_merged(graph: &Graph, inner: Scope, schedule: &Schedule, merged: &Facts, after: &Pipeline) -> f64 {
    let outer = graph.regions[inner].parent;
    let [inner_facts, outer_facts] = [inner, outer].map(|region| &graph.regions[region].facts);
    let (before, steps) = (schedule.body(inner), schedule.body(outer).len());
    // A longer interval would lose without limit in a loop that runs longer than was guessed.
    let may_slow = inner_facts.is_counted && !states_interval(graph, inner);
    let Some(before) = before.pipeline().filter(|it| after.interval <= it.interval || may_slow) else {
        return 1.0;
    };
    // Interleaving has chosen the interval that the loop's units allow.
    if inner_facts.interleaved_runs.is_some() && after.interval < before.interval {
        return 1.0;
    }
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
