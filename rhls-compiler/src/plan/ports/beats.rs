//! Chooses the loops that take a whole beat of a wide master in each iteration, and keeps them if they pay.

use std::collections::BTreeMap;

use super::Plan;
use crate::base::Diagnostics;
use crate::base::logic::Scope;
use crate::ir::{Exposure, Facts, Graph, ObjectId};
use crate::plan::budget::Phases;
use crate::plan::manager::{Manager, Snapshot};
use crate::plan::nests::Amount;
use crate::plan::overlap::has_same_ports;
use crate::plan::passes::{SHARE_ADDRESSES, UNROLL};
use crate::plan::thresholds::{LEAST_GAIN_BY_LANES, STORAGE, weighed_cycles};
use crate::plan::{changes, outer_pipelines, work};
use crate::spec::directive::Request;
use crate::spec::nest::Nest;
use crate::spec::signature::Passing;
use crate::transform::memory::beats::{self, Walk, Widening, peel, straighten};
use crate::transform::memory::expand_copies;

/// The bytes of the widest beat that a master has unless its directive or its elements ask for more.
const USUAL_BEAT: u32 = 4;
/// Each takes about as long as the rest of the compiler. After one that does not fit, the next has half the lanes.
const MOST_BUILDS: usize = 4;
/// Whoever asks for a wide bus has much to move, so a loop of unknown length is taken to be long.
const USUAL_TRIPS: u64 = 4096;
/// The lanes of a loop are not built if they do more work together, which would fill most of any device.
const MOST_WORK: u64 = 4096;

const WHOLE_BEAT: &str = "It moves up to a beat of the bus in each iteration.";
const NO_WHOLE_BEAT: &str = "Lanes for a whole beat of the bus would not fit the budget, or would not pay.";

/// The bytes that an iteration may move, for each object behind a master. On a usual bus that is one element, which is
/// still more than a copy of an unknown number of bytes would.
type Beats = BTreeMap<ObjectId, u32>;

/// Runs all passes as [`outer_pipelines::spend`] does, and then again with wide loops if there is a master.
pub(crate) fn spend(manager: &mut Manager<'_>, phases: &Phases) -> Result<Vec<Nest>, Diagnostics> {
    let start = manager.save();
    let mut nests = outer_pipelines::spend(manager, phases)?;
    let beats = beats(manager.graph());
    let options = manager.options();
    if beats.is_empty() || options.budget == 0.0 || !options.optimize {
        return Ok(nests);
    }

    let narrow = manager.save();
    manager.restore(start);
    (phases.before)(manager)?;
    // The copies that a directive asks for are joined like any other accesses.
    if manager.run(&UNROLL)? {
        manager.run(&SHARE_ADDRESSES)?;
    }
    manager.replace("expand-copies", expand_copies(manager.graph(), STORAGE));
    prepare_loops(manager, &beats);
    let best = try_widths(manager, phases, &beats, &narrow, &mut nests)?;
    manager.restore(best.unwrap_or(narrow));
    Ok(nests)
}

fn beats(graph: &Graph) -> Beats {
    let Some(plan) = Plan::new(graph, &mut graph.tables.ledger.clone()) else { return Beats::new() };
    let mut beats = Beats::new();
    for member in &plan.members {
        if let Exposure::Memory(Some(port)) = member.exposure
            && let Some(routing) = plan.routings.get(&port)
            && !graph.tables.memories[port].is_volatile
        {
            let beat = plan.beat_bytes(routing);
            beats.insert(member.id, if beat > USUAL_BEAT { beat } else { graph.tables.memories[port].width / 8 });
        }
    }
    beats
}

/// Besides those on masters, the kernel's own arrays may get wider words, unless a directive shapes them.
fn walks(graph: &Graph, beats: &Beats) -> Vec<Walk> {
    let is_plain_array = |object: ObjectId| {
        let object = &graph.tables.objects[object];
        object.passing().is_none() && object.directives.is_empty()
    };
    beats::find(graph, &|object| beats.contains_key(&object) || is_plain_array(object))
}

/// Makes those loops ready for widening that can then be widened. The others stay as they are.
fn prepare_loops(manager: &mut Manager<'_>, beats: &Beats) {
    let graph = manager.graph();
    let innermost = |graph: &Graph| graph.usual_regions().filter(|region| graph.is_innermost(*region)).collect();
    let peeled = peel::last_iterations(graph, &innermost(graph));
    let trial = straighten::indices(&peeled, &innermost(&peeled));
    let mut walks = walks(&trial, beats);
    walks.retain(|walk| widest(&trial, beats, walk).is_some());
    let chosen = walks.iter().map(|walk| peeled.regions[trial.regions[walk.region].source].source).collect();

    let peeled = peel::last_iterations(graph, &chosen);
    let chosen = peeled.usual_regions().filter(|region| chosen.contains(&peeled.regions[*region].source)).collect();
    manager.replace("peel-last-iterations", peeled);
    manager.replace("straighten-indices", straighten::indices(manager.graph(), &chosen));
}

/// The widest build that fits, if it is worth its area beside the `narrow` one. Brings `nests` up to date.
fn try_widths(
    manager: &mut Manager<'_>,
    phases: &Phases,
    beats: &Beats,
    narrow: &Snapshot,
    nests: &mut Vec<Nest>,
) -> Result<Option<Snapshot>, Diagnostics> {
    let start = manager.save();
    let graph = &start.graph;
    let walks = walks(graph, beats);
    let mut widenings: Vec<Widening> = walks.iter().filter_map(|walk| widest(graph, beats, walk)).collect();
    if widenings.is_empty() {
        return Ok(None);
    }

    let wanted = widenings.clone();

    let options = manager.options();
    let device = Amount::from(options.device.capacity());
    let without = measure(manager, phases, &narrow.graph, &[])?;
    let room = Amount::budget(options, 1.0).zip(without.area, f64::max);
    let weight = |it: &Measured| weighed_cycles(it.cycles, it.area.share_of(device));
    for build in 0..MOST_BUILDS {
        manager.restore(start.clone());
        manager.replace("widen-loops", beats::apply(graph, &widenings));
        // The kernel must not fail for a change that nobody asked for.
        if changes::run_best(manager, phases.after).is_err() || !has_same_outside(manager.graph(), &narrow.graph) {
            break;
        }
        let Ok(with) = measure(manager, phases, manager.graph(), &widenings) else { break };
        if with.area.fits(room) && with.cycles < without.cycles && weight(&with) < weight(&without) {
            for nest in nests.iter_mut().filter(|nest| !nest.is_plain()) {
                *nest = Nest::plain(nest.span.clone(), "The budget is spent on the loops that use a wide bus.");
            }
            let limit = if build == 0 { WHOLE_BEAT } else { NO_WHOLE_BEAT };
            describe(graph, nests, &widenings, limit);
            return Ok(Some(with_words_of(narrow, manager.save())));
        }
        if widenings.iter().all(|widening| widening.lanes == 1) {
            break;
        }
        for widening in &mut widenings {
            widening.lanes = widening.lanes.div_ceil(2);
        }
        widenings.retain(|widening| gains(graph, *widening));
        if widenings.is_empty() {
            break;
        }
    }
    if nests.iter().all(Nest::is_plain) {
        let as_they_are: Vec<Widening> = wanted.into_iter().map(|it| Widening { lanes: 1, ..it }).collect();
        describe(graph, nests, &as_they_are, NO_WHOLE_BEAT);
    }
    Ok(None)
}

/// As many lanes as the beats of `walk` have room for. None if the loop is to stay as it is.
fn widest<'a>(graph: &Graph, beats: &Beats, walk: &'a Walk) -> Option<Widening<'a>> {
    // More accesses would give one of the caller's RAMs another port, and writes of a table wait for each other.
    let can_be_copied = walk.lone_accesses.iter().all(|access| {
        let passing = graph.tables.objects[access.object].passing();
        matches!(passing, None | Some(Passing::Value)) && !(access.writes && access.varies)
    });
    let mut is_as_stated = walk.facts.unroll_factor.is_some();
    for stated in &walk.facts.directives {
        match stated.directive.request {
            Request::LoopTripcount { .. } => {}
            Request::Pipeline { .. } => is_as_stated = true,
            _ => return None,
        }
    }

    let fitting = walk.runs.iter().filter_map(|run| Some(beats.get(&run.object)? / run.stride)).min()?;
    let work = work::of_nodes(graph, &graph.regions[walk.region].nodes);
    let useful = walk.facts.trip_count.unwrap_or(u64::MAX).min(MOST_WORK / work.max(1)).max(1);
    let most = if is_as_stated || walk.has_recurrence() || walk.uses_channels { 1 } else { 1 << useful.ilog2() };
    let widening = Widening { walk, lanes: fitting.min(most) };
    (can_be_copied && widening.lanes > 0 && gains(graph, widening)).then_some(widening)
}

/// Whether the loop would make clearly fewer requests of its busiest run.
fn gains(graph: &Graph, widening: Widening) -> bool {
    let walk = widening.walk;
    let on_buses = walk.runs.iter().filter(|run| graph.tables.objects[run.object].passing().is_some());
    let requests = on_buses.map(|run| run.requests()).max().unwrap_or(1);
    let trips = trips(walk);
    widening.iterations(trips) as f64 <= (1.0 - LEAST_GAIN_BY_LANES) * (trips * u64::from(requests)) as f64
}

fn trips(walk: &Walk) -> u64 {
    walk.facts.exact_trip_count().unwrap_or(walk.facts.trip_count.map_or(USUAL_TRIPS, |most| most.min(USUAL_TRIPS)))
}

/// Whether both have the same ports, and can trap in the same ways.
fn has_same_outside(first: &Graph, second: &Graph) -> bool {
    has_same_ports(first, second) && first.tables.trap_sites == second.tables.trap_sites
}

struct Measured {
    cycles: f64,
    area: Amount,
}

fn measure(manager: &Manager, phases: &Phases, graph: &Graph, widenings: &[Widening]) -> Result<Measured, Diagnostics> {
    let schedule = crate::plan::schedule(graph, manager.options());
    let area = (phases.area)(graph, &schedule)?.into();
    let mut counted = graph.clone();
    for region in counted.regions.values_mut().filter(|region| region.facts.exact_trip_count().is_none()) {
        region.facts.trip_count = Some(assumed_trips(&region.facts, widenings));
        region.facts.is_counted = true;
    }
    let latency = graph.tables.longest_bus_latency().unwrap_or(1);
    let cycles = schedule.expected_cycles(&counted, Scope::TOP, USUAL_TRIPS as f64, latency.into());
    Ok(Measured { cycles, area })
}

/// The iterations of a loop of unknown length, such that it has as much to do however it has been widened or merged.
fn assumed_trips(facts: &Facts, widenings: &[Widening]) -> u64 {
    let most = facts.trip_count.unwrap_or(u64::MAX);
    let (own, outer) = match facts.nest.split_last() {
        Some((innermost, outer)) => (innermost.trip_count, outer),
        None => (None, &[][..]),
    };
    let own = match widenings.iter().find(|widening| widening.walk.facts.span == facts.span) {
        Some(widening) => widening.iterations(trips(widening.walk)),
        None => own.unwrap_or(USUAL_TRIPS),
    };
    outer.iter().map(|level| level.trip_count.unwrap_or(USUAL_TRIPS)).fold(own, u64::saturating_mul).min(most)
}

/// `wide` with the warnings of `narrow`, and its reasons for the ports. Those are about the source.
fn with_words_of(narrow: &Snapshot, mut wide: Snapshot) -> Snapshot {
    for (id, object) in narrow.graph.tables.objects.iter().filter(|(_, object)| object.exposure.is_some()) {
        wide.graph.tables.objects[id].reason.clone_from(&object.reason);
    }
    Snapshot { warnings: narrow.warnings.clone(), ..wide }
}

/// Puts each of `widenings` among `nests`, in place of the nest that it is in.
fn describe(graph: &Graph, nests: &mut Vec<Nest>, widenings: &[Widening], limit: &str) {
    for widening in widenings {
        let mut region = widening.walk.region;
        while graph.is_loop(region) {
            nests.retain(|nest| nest.span != graph.regions[region].facts.span);
            region = graph.regions[region].parent;
        }
        nests.push(Nest { lanes: widening.lanes.into(), ..Nest::plain(widening.walk.facts.span.clone(), limit) });
    }
    nests.sort_by(|left, right| left.span.cmp(&right.span));
}
