//! Spends the budget: builds the kernel as it is, fused or distributed, and with the lanes that a model suggests.
//! The best build is kept.
//!
//! The model is rough, so each build is measured, and corrects the model's areas for the next.

use super::manager::{Manager, Snapshot};
use super::nests::{self, Amount, Baseline, Failure, Outcome, fusion};
use super::overlap::has_same_ports;
use super::passes::{
    ACCUMULATE_PRODUCTS, ADD_LANES, COUNT_LOOPS, DISTRIBUTE, DROP_FILLS, EXPECT_TRIPS, FUSE, MERGE_FILLS,
};
use super::thresholds::{LEAST_GAIN, LEAST_GAIN_BY_LANES, weighed_cycles};
use super::{baseline, changes};
use crate::base::Diagnostics;
use crate::base::logic::Scope;
use crate::device::Area;
use crate::ir::Graph;
use crate::schedule::Schedule;
use crate::spec::Options;
use crate::spec::nest::Nest;

/// Each takes about as long as the rest of the compiler.
const MOST_BUILDS: usize = 3;
/// A search may give what has been built already.
const MOST_SEARCHES: usize = 5;
/// After a build that is too large, areas count so much more than was measured, so that the next is likely to fit.
const MARGIN: f64 = 1.05;
/// And so much more again if that has changed nothing.
const WIDE_MARGIN: f64 = 1.5;
/// A build that fits is the last, unless its lanes take less than this share of what the model says.
const LEAST_ACCURACY: f64 = 0.8;

pub(crate) type Passes = fn(&mut Manager<'_>) -> Result<(), Diagnostics>;

/// The driver's part.
pub(crate) struct Phases<'a> {
    /// The passes that come before lanes are added, and those that come after.
    pub(crate) before: Passes,
    pub(crate) after: Passes,
    /// Builds the whole module, and says how large it is.
    pub(crate) area: &'a dyn Fn(&Graph, &Schedule) -> Result<Area, Diagnostics>,
}

#[derive(Clone, Copy)]
struct Measured {
    cycles: f64,
    area: Amount,
}

/// The kernel after all passes.
struct Candidate {
    snapshot: Snapshot,
    nests: Vec<Nest>,
}

/// Runs all passes, and says what has become of each nest.
pub(crate) fn spend(manager: &mut Manager<'_>, phases: &Phases) -> Result<Vec<Nest>, Diagnostics> {
    let start = manager.save();
    changes::run_best(manager, |manager| (phases.before)(manager).and_then(|()| (phases.after)(manager)))?;
    let options = manager.options();
    let has_loops = start.graph.live_regions().any(|region| start.graph.is_loop(region));
    if options.budget == 0.0 || !options.optimize || !has_loops {
        return Ok(Vec::new());
    }

    let plain = manager.save();
    manager.restore(start);
    (phases.before)(manager)?;
    let best = improve(manager, phases, plain)?;
    manager.restore(best.snapshot);
    Ok(best.nests)
}

/// `manager` has run the passes before lanes, and `plain` is what all passes make without.
fn improve(manager: &mut Manager<'_>, phases: &Phases, plain: Snapshot) -> Result<Candidate, Diagnostics> {
    let is_counting = manager.run(&COUNT_LOOPS)?;
    let is_expecting = manager.run(&EXPECT_TRIPS)? || is_counting;
    let apart = manager.save();
    manager.repeat(&MERGE_FILLS)?;
    manager.run(&DROP_FILLS)?;
    let fused = manager.run(&FUSE)?.then(|| manager.save());
    let left_alone = nests::all_left_alone(&apart.graph);
    if let (None, Some(nests)) = (&fused, &left_alone) {
        return Ok(Candidate { snapshot: plain, nests: nests.clone() });
    }

    // Two builds can be compared only if their loops are expected to be as long.
    manager.restore(apart.clone());
    let reference =
        if is_expecting && changes::run_best(manager, phases.after).is_ok() { manager.graph() } else { &plain.graph };
    let baseline = measure_baseline(phases, reference, manager.options())?;
    let mut contest = Contest::new(phases, &plain, &baseline, manager.options());
    let is_interleaved = plain.graph.regions.values().any(|region| region.facts.interleaved_runs.is_some());
    let baseline =
        if is_interleaved { without_interleaving(manager, phases, apart.clone(), baseline)? } else { baseline };

    if let Some(fused) = fused {
        contest.try_fused(manager, fused, &baseline)?;
    }
    manager.restore(apart.clone());
    let nests = match left_alone {
        Some(nests) => nests,
        None => contest.try_lanes(manager, baseline.clone(), &[])?,
    };
    manager.restore(apart);
    if manager.run(&DISTRIBUTE)? {
        contest.try_lanes(manager, baseline, &[])?;
    }
    Ok(contest.best.unwrap_or(Candidate { snapshot: plain, nests }))
}

/// The baseline that the model of lanes expects. It prices no slots, and lanes take their place.
fn without_interleaving(
    manager: &mut Manager<'_>,
    phases: &Phases,
    start: Snapshot,
    interleaved: Baseline,
) -> Result<Baseline, Diagnostics> {
    manager.restore(start);
    manager.context().keeps_runs_apart = true;
    let built = changes::run_best(manager, phases.after);
    manager.context().keeps_runs_apart = false;
    if built.is_err() {
        return Ok(interleaved);
    }
    Ok(measure_baseline(phases, manager.graph(), manager.options())?.with_ports_of(&interleaved))
}

fn measure_baseline(phases: &Phases, graph: &Graph, options: &Options) -> Result<Baseline, Diagnostics> {
    let schedule = super::schedule(graph, options);
    Ok(baseline::of(graph, &schedule, (phases.area)(graph, &schedule)?.into()))
}

/// Keeps the best of the builds that it is shown.
struct Contest<'a> {
    phases: &'a Phases<'a>,
    plain: &'a Snapshot,
    plain_cycles: f64,
    device: Amount,
    room: Amount,
    best: Option<Candidate>,
    to_beat: Measured,
}

impl<'a> Contest<'a> {
    fn new(phases: &'a Phases, plain: &'a Snapshot, baseline: &Baseline, options: &Options) -> Self {
        let device = Amount::from(options.device.capacity());
        let room = Amount::budget(options, 1.0).zip(baseline.area, f64::max);
        let to_beat = Measured { cycles: baseline.cycles, area: baseline.area };
        Self { phases, plain, plain_cycles: baseline.cycles, device, room, best: None, to_beat }
    }

    /// Builds the `fused` kernel as it is, and with lanes.
    fn try_fused(
        &mut self,
        manager: &mut Manager<'_>,
        mut fused: Snapshot,
        apart: &Baseline,
    ) -> Result<(), Diagnostics> {
        let chains = manager.context().fused.clone();
        apart.fix_ports(&mut fused.graph);
        manager.restore(fused.clone());
        let Ok(built) = self.build(manager) else { return Ok(()) };
        if built.cycles <= (1.0 - LEAST_GAIN_BY_LANES) * apart.cycles {
            self.offer(manager, built, fusion::describe(nests::irregular(&fused.graph), &chains));
        }
        if built.area.fits(self.room) && nests::all_left_alone(&fused.graph).is_none() {
            let baseline = measure_baseline(self.phases, manager.graph(), manager.options())?.with_ports_of(apart);
            manager.restore(fused);
            self.try_lanes(manager, baseline, &chains)?;
        }
        Ok(())
    }

    /// Builds the graph of `manager` with lanes, and gives what the report says if none of those builds is kept.
    fn try_lanes(
        &mut self,
        manager: &mut Manager<'_>,
        baseline: Baseline,
        chains: &[Nest],
    ) -> Result<Vec<Nest>, Diagnostics> {
        let area_without = baseline.area;
        manager.context().baseline = baseline;
        let start = manager.save();
        let mut built = Vec::new();
        let mut failure = Failure::TooSlow;
        let mut has_won = false;
        for _ in 0..MOST_SEARCHES {
            manager.restore(start.clone());
            if built.len() == MOST_BUILDS || !manager.run(&ADD_LANES)? {
                break;
            }
            let Outcome { shapes, cycles, added, nests } = manager.context().outcome.clone();
            // Another form of the kernel is built only if it promises clearly more than the best so far.
            let promised = Measured { cycles: cycles / (1.0 - LEAST_GAIN), area: area_without + added };
            let is_outrun = !has_won && self.best.is_some() && !self.is_better(promised);
            if is_outrun || has_won && built.contains(&shapes) {
                break;
            }
            if built.contains(&shapes) {
                let correction = &mut manager.context().baseline.correction;
                *correction = correction.map(|it| it * WIDE_MARGIN);
                continue;
            }
            built.push(shapes);
            manager.run(&ACCUMULATE_PRODUCTS)?;
            let with = match self.build(manager) {
                Ok(with) => with,
                Err(cause) => {
                    failure = cause;
                    break;
                }
            };

            let fits = with.area.fits(self.room);
            failure = if fits { Failure::TooSlow } else { Failure::TooLarge };
            has_won |= self.offer(manager, with, fusion::describe(nests, chains));
            let correction = (with.area - area_without).zip(added, ratio);
            let margin = match (fits, self.best.is_some()) {
                (false, _) => MARGIN,
                // Fewer lanes may be worth their area where these are not.
                (true, false) => with.area.share_of(self.room).recip() * WIDE_MARGIN,
                (true, true) if (Amount::ONE_OF_EACH * LEAST_ACCURACY).fits(correction) => break,
                (true, true) => 1.0,
            };
            manager.context().baseline.correction = Some(correction * margin);
        }
        Ok(nests::taken_back(std::mem::take(&mut manager.context().outcome.nests), failure))
    }

    /// Runs the passes after lanes. The kernel must not fail for a change that nobody asked for.
    fn build(&self, manager: &mut Manager<'_>) -> Result<Measured, Failure> {
        changes::run_best(manager, self.phases.after).map_err(|_| Failure::Refused)?;
        let graph = manager.graph();
        if !has_same_ports(graph, &self.plain.graph) {
            return Err(Failure::OtherPorts);
        }
        let schedule = super::schedule(graph, manager.options());
        let area = (self.phases.area)(graph, &schedule).map_err(|_| Failure::Refused)?;
        Ok(Measured { cycles: baseline::cycles(graph, &schedule, Scope::TOP), area: area.into() })
    }

    fn is_better(&self, other: Measured) -> bool {
        let weight = |it: Measured| weighed_cycles(it.cycles, it.area.share_of(self.device));
        weight(other) < weight(self.to_beat)
    }

    /// Keeps the graph of `manager` if it is the best so far, and says whether it is.
    fn offer(&mut self, manager: &Manager<'_>, built: Measured, nests: Vec<Nest>) -> bool {
        let wins = built.area.fits(self.room) && built.cycles < self.plain_cycles && self.is_better(built);
        if wins {
            // The warnings are about the source, and lanes would only repeat them.
            let snapshot = Snapshot { warnings: self.plain.warnings.clone(), ..manager.save() };
            (self.best, self.to_beat) = (Some(Candidate { snapshot, nests }), built);
        }
        wins
    }
}

/// By what the model's figure for one resource must be multiplied. Small figures say nothing.
fn ratio(measured: f64, modelled: f64) -> f64 {
    const LEAST: f64 = 0.25;
    if measured.max(modelled) < 1.0 { 1.0 } else { (measured / modelled.max(1.0)).max(LEAST) }
}
