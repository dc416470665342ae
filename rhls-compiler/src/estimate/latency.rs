//! Bounds the cycles of each region, taking every branch to be taken. The kernel's own has those of its adapters.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use super::stalls::{StallModel, Surroundings};
use crate::base::logic::Scope;
use crate::ir::{ChannelKind, Graph, Op};
use crate::schedule::{Control, Resource, Schedule};
use crate::spec::directive::Request;

/// A bound this high says nothing: it is what is left of the range of an `int` once a loop is unrolled 1,024 times.
const LEAST_BOUND_BY_TYPE: u64 = 1 << 21;

/// From one stage's signal that it has done with a buffer to the next stage's start, at the most.
const CYCLES_OF_HANDOVER: u64 = 2;

#[derive(Clone, Copy, Default)]
pub(crate) struct Latency {
    /// As proved, or else as a directive states.
    pub(crate) trip_count: Option<u64>,
    /// Of one iteration or call.
    pub(crate) once: Option<u64>,
    pub(crate) whole: Option<u64>,
}

impl Schedule {
    pub(crate) fn latencies(&self, graph: &Graph, surroundings: &Surroundings) -> SecondaryMap<Scope, Latency> {
        let mut all = SecondaryMap::new();
        self.measure(graph, &StallModel::new(graph, self, surroundings), Scope::TOP, &mut all);
        all
    }

    fn measure(&self, graph: &Graph, model: &StallModel, region: Scope, all: &mut SecondaryMap<Scope, Latency>) {
        let facts = &graph.regions[region].facts;
        let stated = facts.directives.iter().find_map(|stated| match stated.directive.request {
            Request::LoopTripcount { max, .. } => max.map(u64::from),
            _ => None,
        });
        let proved = facts.trip_count.filter(|most| facts.is_counted || *most < LEAST_BOUND_BY_TYPE);
        let trip_count = if graph.is_loop(region) { proved.into_iter().chain(stated).min() } else { Some(1) };
        let is_pipeline = matches!(self.body(region).control, Control::Pipeline(_));
        let (mut once, interval) = match &self.body(region).control {
            // At worst each iteration waits for the one before, and for each request that has no cycle of its own.
            Control::Pipeline(pipeline) if !pipeline.interlocks.is_empty() || pipeline.port_conflict_cycles > 0.0 => {
                let slots = self.body(region).slots.values();
                let extra = slots.filter(|slot| matches!(slot.resource, Some(Resource::Port(_, 1..)))).count() as u32;
                let apart = if pipeline.interlocks.is_empty() { pipeline.interval } else { pipeline.depth };
                (
                    Some((pipeline.depth + extra).into()),
                    Some((apart.next_multiple_of(pipeline.interval) + extra).into()),
                )
            }
            Control::Pipeline(pipeline) => (Some(pipeline.depth.into()), Some(pipeline.interval.into())),
            Control::Steps(steps) => {
                let mut total = Some(0u64);
                for step in steps {
                    let cycles = step.site.map_or(Some(1 + u64::from(step.wait)), |site| {
                        if let Some(body) = graph.first_entered(site) {
                            self.measure(graph, model, body, all);
                        }
                        let is_usual = !graph.regions[graph.entered(site)].facts.is_fallback;
                        if is_usual || facts.is_fallback { all[graph.entered(site)].whole } else { Some(0) }
                    });
                    total = total.zip(cycles).and_then(|(total, cycles)| total.checked_add(cycles));
                }
                (total, None)
            }
        };
        for task in graph.entered_from(region).filter(|body| self.tasks.contains(*body)) {
            self.measure(graph, model, task, all);
            // At worst nothing overlaps.
            once = once.zip(all[task].whole).and_then(|(once, task)| once.checked_add(task));
        }
        // A stage waits for a ping-pong buffer only while another works, or while the buffer is on its way.
        let turns =
            graph.regions[region].nodes.iter().filter(|node| graph.other(**node).and_then(Op::channel).is_some());
        if !is_pipeline {
            let steps: BTreeSet<_> =
                turns.filter_map(|node| self.body(region).slots.get(node)).map(|slot| slot.start).collect();
            once = once.and_then(|once| once.checked_add(CYCLES_OF_HANDOVER * steps.len() as u64));
        }
        // How long any other channel keeps it waiting is not known.
        let has_only_turns =
            graph.tables.channels.values().all(|channel| matches!(channel.kind, ChannelKind::Turns(_)));
        let once = once.filter(|_| has_only_turns || graph.is_innermost(region) && is_pipeline);
        let interval = interval.or(once);
        let around = if region == Scope::TOP { model.around_call() } else { Some(0) };
        let trips = trip_count.unwrap_or(u64::MAX) as f64;
        let scheduled = once.zip(interval).map(|(once, interval)| once as f64 + (trips - 1.0) * interval as f64);
        let stalls = scheduled.and_then(|cycles| model.of(region, trips, cycles));
        let with_stalls = |trips: u64| {
            let scheduled = trips.saturating_sub(1).checked_mul(interval?)?.checked_add(once?)?;
            let stalled = (trips as f64 * stalls?.each_iteration).ceil() as u64;
            scheduled.checked_add(stalled)?.checked_add(around?)
        };
        let whole = || with_stalls(trip_count?)?.checked_add(stalls?.each_run.ceil() as u64);
        all[region] = Latency { trip_count, once: with_stalls(1), whole: whole() };
    }
}
