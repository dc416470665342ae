//! Weighs the changes to loops that are made while memory is still bytes, and takes back those that do not pay.
//!
//! Their worth shows only once all the other passes have run, so a variant costs a run of them all. The first variant
//! has every change. Most are then plainly good, and no other is built. Otherwise one is built without the doubtful
//! changes, and each loop is compared with its twin there.

use std::collections::{BTreeMap, BTreeSet};

use super::manager::Manager;
use super::thresholds::LEAST_GAIN;
use crate::base::logic::Scope;
use crate::base::{Diagnostics, Span};
use crate::ir::Graph;
use crate::schedule::{Control, Schedule};
use crate::spec::Options;

/// Where a loop is in the source. Its copies, and all loops with no place, are changed or left together.
type Place = Option<Span>;

/// The changes of one variant.
#[derive(Clone, Default)]
pub(crate) struct Changes {
    /// The loops that are to stay as they are.
    declined: BTreeSet<Place>,
    /// Those that have been changed, each with the number of iterations that now make one.
    made: BTreeMap<Place, u64>,
}

impl Changes {
    pub(super) fn allows(&self, graph: &Graph, region: Scope) -> bool {
        !self.declined.contains(&graph.regions[region].facts.span)
    }

    pub(super) fn note(&mut self, graph: &Graph, region: Scope, factor: u64) {
        let greatest = self.made.entry(graph.regions[region].facts.span.clone()).or_default();
        *greatest = factor.max(*greatest);
    }
}

/// How fast the slowest copy of a loop runs.
#[derive(Clone, Copy)]
struct Pace {
    /// From the start of one iteration to that of the next.
    cycles: f64,
    is_pipeline: bool,
}

impl Pace {
    /// Whether a loop that does `factor` iterations in one is sure to be faster than it was.
    ///
    /// A loop with a call is no pipeline, and no loop starts more than one iteration in a cycle.
    fn is_sure_gain(self, factor: u64) -> bool {
        self.is_pipeline && (factor == 1 || self.cycles < factor as f64)
    }
}

/// Has `manager` run `passes` with the changes that pay.
pub(crate) fn run_best(
    manager: &mut Manager<'_>,
    passes: fn(&mut Manager<'_>) -> Result<(), Diagnostics>,
) -> Result<(), Diagnostics> {
    let start = manager.save();
    let build_without = |manager: &mut Manager<'_>, declined: BTreeSet<Place>| {
        manager.restore(start.clone());
        *manager.changes() = Changes { declined, made: BTreeMap::new() };
        passes(manager)
    };

    passes(manager)?;
    let factors = std::mem::take(&mut manager.changes().made);
    let mut changed = paces(manager.graph(), &factors.keys().cloned().collect(), manager.options());
    changed.retain(|place, pace| !pace.is_sure_gain(factors[place]));
    if changed.is_empty() {
        return Ok(());
    }

    let with_all = manager.save();
    let doubtful: BTreeSet<Place> = changed.keys().cloned().collect();
    build_without(manager, doubtful.clone())?;
    let unchanged = paces(manager.graph(), &doubtful, manager.options());
    let pays = |place: &Place| {
        let cycles = changed[place].cycles / factors[place] as f64;
        unchanged.get(place).is_some_and(|before| cycles <= before.cycles * (1.0 - LEAST_GAIN))
    };
    let idle: BTreeSet<Place> = doubtful.iter().filter(|place| !pays(place)).cloned().collect();
    if idle.is_empty() {
        manager.restore(with_all);
    } else if idle != doubtful {
        build_without(manager, idle)?;
    }
    Ok(())
}

/// Schedules the loops at `places`, and nothing else but what they enter.
fn paces(graph: &Graph, places: &BTreeSet<Place>, options: &Options) -> BTreeMap<Place, Pace> {
    let is_asked = |region: &Scope| graph.is_loop(*region) && places.contains(&graph.regions[*region].facts.span);
    let loops: Vec<Scope> = graph.usual_regions().filter(is_asked).collect();
    let mut paces = BTreeMap::<Place, Pace>::new();
    if loops.is_empty() {
        return paces;
    }
    let schedule = super::schedule_regions(graph, with_entered(graph, &loops).into_iter(), options);
    for region in loops {
        let pace = pace(graph, &schedule, region);
        let slowest = paces.entry(graph.regions[region].facts.span.clone()).or_insert(pace);
        slowest.cycles = slowest.cycles.max(pace.cycles);
        slowest.is_pipeline &= pace.is_pipeline;
    }
    paces
}

fn with_entered(graph: &Graph, regions: &[Scope]) -> BTreeSet<Scope> {
    let mut found = BTreeSet::new();
    let mut pending = regions.to_vec();
    while let Some(region) = pending.pop() {
        if found.insert(region) {
            pending.extend(graph.entered_from(region));
        }
    }
    found
}

fn pace(graph: &Graph, schedule: &Schedule, region: Scope) -> Pace {
    match &schedule.body(region).control {
        Control::Pipeline(pipeline) => Pace { cycles: pipeline.cycles(2.0) - pipeline.cycles(1.0), is_pipeline: true },
        Control::Steps(_) => {
            let trips = graph.regions[region].facts.typical_trips();
            let latency = graph.tables.longest_bus_latency().unwrap_or(1);
            Pace { cycles: schedule.expected_cycles(graph, region, trips, latency.into()) / trips, is_pipeline: false }
        }
    }
}
