//! Bounds the cycles of each region, taking every branch to be taken.

use cranelift_entity::SecondaryMap;

use crate::base::logic::Scope;
use crate::ir::Graph;
use crate::schedule::{Control, Resource, Schedule};
use crate::spec::directive::Request;

/// A bound this high says nothing: it is what is left of the range of an `int` once a loop is unrolled 1,024 times.
const LEAST_BOUND_BY_TYPE: u64 = 1 << 21;

#[derive(Clone, Copy, Default)]
pub(crate) struct Latency {
    /// As proved, or else as a directive states.
    pub(crate) trip_count: Option<u64>,
    /// Of one iteration or call.
    pub(crate) once: Option<u64>,
    pub(crate) whole: Option<u64>,
}

impl Schedule {
    pub(crate) fn latencies(&self, graph: &Graph) -> SecondaryMap<Scope, Latency> {
        let mut all = SecondaryMap::new();
        self.measure(graph, Scope::TOP, &mut all);
        all
    }

    fn measure(&self, graph: &Graph, region: Scope, all: &mut SecondaryMap<Scope, Latency>) {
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
                            self.measure(graph, body, all);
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
            self.measure(graph, task, all);
            // At worst nothing overlaps.
            once = once.zip(all[task].whole).and_then(|(once, task)| once.checked_add(task));
        }
        // How long a channel keeps it waiting is not known.
        let once = once.filter(|_| graph.tables.channels.is_empty() || graph.is_innermost(region) && is_pipeline);
        let interval = interval.or(once);
        let whole = || trip_count?.saturating_sub(1).checked_mul(interval?)?.checked_add(once?);
        all[region] = Latency { trip_count, once, whole: whole() };
    }
}
