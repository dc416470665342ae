//! Decides whether the calls of a `dataflow` kernel overlap, and which of its arrays get two halves for that.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::ports;
use super::thresholds::{CYCLES_OF_HANDOVER, MOST_STAGES_OF_CALLS, TRACED_ITERATIONS, TRACED_ITERATIONS_OF_ONE_LOOP};
use crate::analysis::overlap::Reach;
use crate::base::logic::Scope;
use crate::estimate::queues::Traffic;
use crate::ir::{Graph, MemoryId, MemoryKind, Op, Output};
use crate::schedule::Schedule;
use crate::spec::Options;
use crate::spec::directive::Request;
use crate::spec::economy::Economy;
use crate::transform::process::calls::{self, Stages, Terms};

/// The kernel in the form in which its calls overlap.
pub(crate) struct Overlapped {
    pub(crate) graph: Graph,
    pub(crate) schedule: Schedule,
    /// The most cycles by which a call is longer than in the plain form.
    pub(crate) added_latency: u64,
}

/// None if calls are to follow each other.
pub(crate) fn overlap(
    graph: &Graph,
    schedule: &Schedule,
    buses: Option<&ports::Plan<'_>>,
    options: &Options,
) -> Option<Overlapped> {
    let loops = graph.entered_from(Scope::TOP).count();
    let is_wanted = graph.tables.is_dataflow && graph.tables.economy == Economy::default();
    if !is_wanted || loops > MOST_STAGES_OF_CALLS || !buses.is_none_or(ports::Plan::lets_calls_queue) {
        return None;
    }
    let reach = Reach::of(graph);
    if needs_whole_calls(graph, &reach) {
        return None;
    }
    let traffic = LazyCell::new(|| Traffic::of(graph, schedule, TRACED_ITERATIONS, TRACED_ITERATIONS_OF_ONE_LOOP));
    let mut single = BTreeSet::<MemoryId>::new();
    loop {
        let may_double = |memory| options.budget > 0.0 && !single.contains(&memory);
        let stages =
            Stages::of(graph, &reach, &Terms { may_double: &may_double, is_drained: &|it| traffic.drains(it) })?;
        let overlapped = calls::overlap(graph, &reach, &stages);
        if cfg!(debug_assertions) {
            overlapped.verify("overlapping calls");
        }
        let new_schedule = super::schedule(&overlapped, options);
        // Each side of a buffer has just one of its ports.
        let slowed = slowed_loops(schedule, &overlapped, &new_schedule);
        if slowed.is_empty() {
            let added_latency = CYCLES_OF_HANDOVER * stages.count as u64;
            return Some(Overlapped { graph: overlapped, schedule: new_schedule, added_latency });
        }
        let is_used = |memory: &MemoryId| slowed.iter().any(|region| graph.accesses(*region).contains_key(memory));
        let before = single.len();
        single.extend(stages.buffers.iter().map(|buffer| buffer.memory).filter(is_used));
        if single.len() == before {
            return None;
        }
    }
}

/// Whether a call must have the kernel to itself, or a directive is about the whole of one.
fn needs_whole_calls(graph: &Graph, reach: &Reach) -> bool {
    let (tables, effects) = (&graph.tables, &reach.effects[Scope::TOP]);
    let runs_by_itself = tables.has_endless_loop || tables.is_free_running || tables.processes.is_some();
    // One call may write what the next reads through another pointer.
    let has_memory_port = effects.reads.union(&effects.writes).any(|it| tables.memories[*it].kind == MemoryKind::Bus);
    let feeds_next_call = graph.outputs.iter().any(|(output, value)| match *output {
        Output::Value(object) => graph.operations().any(|(_, op)| *op == Op::Input(object)),
        Output::Trap => !graph.is_zero(*value),
        Output::Written(_) => false,
    });
    let mut stated = graph.regions[Scope::TOP].facts.directives.iter().map(|stated| &stated.directive.request);
    let is_constrained = stated.any(|request| matches!(request, Request::Latency { .. } | Request::Allocation { .. }));
    runs_by_itself
        || has_memory_port
        || feeds_next_call
        || is_constrained
        || !tables.rations.is_empty()
        || !effects.can_be_staged()
}

/// The loops of the plain graph whose iterations take longer in `overlapped`.
fn slowed_loops(plain: &Schedule, overlapped: &Graph, schedule: &Schedule) -> Vec<Scope> {
    let pace = |schedule: &Schedule, region: Scope| {
        let body = schedule.body(region);
        body.pipeline().map_or(body.len(), |pipeline| pipeline.interval)
    };
    let copies = overlapped
        .live_regions()
        .filter(|copy| overlapped.is_loop(*copy))
        .map(|copy| (copy, overlapped.regions[copy].source));
    let is_slower =
        |(copy, source): &(Scope, Scope)| *source != Scope::TOP && pace(schedule, *copy) > pace(plain, *source);
    copies.filter(is_slower).map(|(_, source)| source).collect()
}
