//! Weighs the changes to loops that are made while memory is still bytes, and takes back those that do not pay.
//!
//! Their worth shows only once all the other passes have run, so each attempt costs a run of them all. The first
//! has every change. Most are then plainly good, and no other is made. Otherwise the passes run again without the
//! doubtful changes, and each loop is compared with its twin there.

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

/// What has been done to a loop. If several are, the later here counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Change {
    /// It is unrolled as a directive states, with no second loop for the rest.
    KeptWhole,
    /// Its calls have been inlined.
    Inlined,
    /// So many of its iterations now make one.
    Unrolled(u64),
}

/// The changes of one run of the passes.
#[derive(Clone, Default)]
pub(crate) struct Changes {
    /// The loops that are to stay as they are.
    declined: BTreeSet<Place>,
    made: BTreeMap<Place, Change>,
}

impl Changes {
    pub(super) fn allows(&self, graph: &Graph, region: Scope) -> bool {
        !self.declined.contains(&graph.regions[region].facts.span)
    }

    /// Whether the loop may be changed, and has no other change that would be taken back with that one.
    pub(super) fn is_untouched(&self, graph: &Graph, region: Scope) -> bool {
        self.allows(graph, region) && !self.made.contains_key(&graph.regions[region].facts.span)
    }

    pub(super) fn note(&mut self, graph: &Graph, region: Scope, change: Change) {
        let greatest = self.made.entry(graph.regions[region].facts.span.clone()).or_insert(change);
        *greatest = change.max(*greatest);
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
    /// The cycles for each iteration of the loop as it was before `change`.
    fn per_old_iteration(self, change: Change) -> f64 {
        match change {
            Change::KeptWhole | Change::Inlined => self.cycles,
            Change::Unrolled(factor) => self.cycles / factor as f64,
        }
    }

    /// A loop with a call is no pipeline, and no loop starts more than one iteration in a cycle.
    fn is_sure_gain(self, change: Change) -> bool {
        self.is_pipeline
            && match change {
                Change::KeptWhole => self.cycles <= 1.0,
                Change::Inlined => true,
                Change::Unrolled(_) => self.per_old_iteration(change) < 1.0,
            }
    }
}

/// Has `manager` run `passes` with the changes that pay.
pub(crate) fn run_best(
    manager: &mut Manager<'_>,
    passes: impl Fn(&mut Manager<'_>) -> Result<(), Diagnostics>,
) -> Result<(), Diagnostics> {
    let start = manager.save();
    let build_without = |manager: &mut Manager<'_>, declined: BTreeSet<Place>| {
        manager.restore(start.clone());
        let changes = &mut manager.context().changes;
        changes.declined = declined;
        changes.made.clear();
        passes(manager)
    };

    let outcome = build_without(manager, BTreeSet::new());
    let made = std::mem::take(&mut manager.context().changes.made);
    if outcome.is_err() && !made.is_empty() {
        // The kernel must not fail for a change that nobody asked for.
        return build_without(manager, made.into_keys().collect());
    }
    outcome?;
    let mut changed = paces(manager.graph(), &made.keys().cloned().collect(), manager.options());
    changed.retain(|place, pace| !pace.is_sure_gain(made[place]));
    if changed.is_empty() {
        return Ok(());
    }

    let with_all = manager.save();
    let doubtful: BTreeSet<Place> = changed.keys().cloned().collect();
    build_without(manager, doubtful.clone())?;
    let unchanged = paces(manager.graph(), &doubtful, manager.options());
    let pays = |place: &Place| {
        let cycles = changed[place].per_old_iteration(made[place]);
        // One loop is smaller than two, so it only has to be as fast.
        let least_gain = if made[place] == Change::KeptWhole { 0.0 } else { LEAST_GAIN };
        unchanged.get(place).is_some_and(|before| cycles <= before.cycles * (1.0 - least_gain))
    };
    let unprofitable: BTreeSet<Place> = doubtful.iter().filter(|place| !pays(place)).cloned().collect();
    if unprofitable.is_empty() {
        manager.restore(with_all);
    } else if unprofitable != doubtful {
        build_without(manager, unprofitable)?;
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
