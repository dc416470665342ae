//! Spends the budget: builds the kernel without lanes, then with those that a model suggests, and keeps the best.
//!
//! The model is rough, so each build is measured, and corrects the model's areas for the next.

use super::manager::{Manager, Snapshot};
use super::nests::{self, Amount, Failure, Outcome};
use super::overlap::has_same_ports;
use super::passes::ADD_LANES;
use super::thresholds::weighed_cycles;
use super::{baseline, changes};
use crate::base::Diagnostics;
use crate::base::logic::Scope;
use crate::device::Area;
use crate::ir::Graph;
use crate::schedule::Schedule;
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
    let best = match nests::all_left_alone(manager.graph()) {
        Some(nests) => Candidate { snapshot: plain, nests },
        None => try_lanes(manager, phases, plain)?,
    };
    manager.restore(best.snapshot);
    Ok(best.nests)
}

/// `manager` has run the passes before lanes, and `plain` is what all passes make without.
fn try_lanes(manager: &mut Manager<'_>, phases: &Phases, plain: Snapshot) -> Result<Candidate, Diagnostics> {
    let options = manager.options();
    let device = Amount::from(options.device.capacity());
    let schedule = super::schedule(&plain.graph, options);
    let without = measure(phases, &plain.graph, &schedule)?;
    manager.context().baseline = baseline::of(&plain.graph, &schedule, without.area);
    let room = Amount::budget(device, options.budget).zip(without.area, f64::max);
    let weight = |it: Measured| weighed_cycles(it.cycles, it.area.share_of(device));

    let start = manager.save();
    let mut best = None;
    let mut to_beat = without;
    let mut built = Vec::new();
    let mut failure = Failure::OtherPorts;
    for _ in 0..MOST_SEARCHES {
        manager.restore(start.clone());
        if built.len() == MOST_BUILDS || !manager.run(&ADD_LANES)? {
            break;
        }
        let Outcome { shapes, added, nests } = manager.context().outcome.clone();
        if built.contains(&shapes) {
            if best.is_some() {
                break;
            }
            let correction = &mut manager.context().baseline.correction;
            *correction = correction.map(|it| it * WIDE_MARGIN);
            continue;
        }
        built.push(shapes);
        // The kernel must not fail for a change that nobody asked for.
        let Some(with) = build(manager, phases, &plain.graph) else { break };

        let fits = with.area.fits(room);
        failure = if fits { Failure::TooSlow } else { Failure::TooLarge };
        if fits && with.cycles < without.cycles && weight(with) < weight(to_beat) {
            // The warnings are about the source, and lanes would only repeat them.
            best = Some(Candidate { snapshot: Snapshot { warnings: plain.warnings.clone(), ..manager.save() }, nests });
            to_beat = with;
        }
        let correction = (with.area - without.area).zip(added, ratio);
        if fits && (Amount::ONE_OF_EACH * LEAST_ACCURACY).fits(correction) {
            break;
        }
        manager.context().baseline.correction = Some(correction * if fits { 1.0 } else { MARGIN });
    }

    let nests = nests::taken_back(std::mem::take(&mut manager.context().outcome.nests), failure);
    Ok(best.unwrap_or(Candidate { snapshot: plain, nests }))
}

/// By what the model's figure for one resource must be multiplied. Small figures say nothing.
fn ratio(measured: f64, modelled: f64) -> f64 {
    const LEAST: f64 = 0.25;
    if measured.max(modelled) < 1.0 { 1.0 } else { (measured / modelled.max(1.0)).max(LEAST) }
}

/// Runs the passes after lanes. None if they fail, or if the ports are no longer those of `plain`.
fn build(manager: &mut Manager<'_>, phases: &Phases, plain: &Graph) -> Option<Measured> {
    changes::run_best(manager, phases.after).ok()?;
    let graph = manager.graph();
    if !has_same_ports(graph, plain) {
        return None;
    }
    measure(phases, graph, &super::schedule(graph, manager.options())).ok()
}

fn measure(phases: &Phases, graph: &Graph, schedule: &Schedule) -> Result<Measured, Diagnostics> {
    Ok(Measured { cycles: baseline::cycles(graph, schedule, Scope::TOP), area: (phases.area)(graph, schedule)?.into() })
}
