//! The order that fences and volatile accesses put on the effects of different memories and channels.
//!
//! Starting in order is enough for a RAM or a wire. A memory port answers later, so the circuit also waits for that.

use super::order::{Carried, Job};
use crate::base::logic::Value;
use crate::ir::{Graph, Op};

/// Makes each job follow the earlier ones that it may not overtake.
pub(super) fn order_within_iteration(graph: &Graph, jobs: &mut [Job]) {
    let mut last_fence = None;
    let mut since_fence = Vec::new();
    let mut last_volatile = None;
    let mut streams_since_volatile = Vec::new();
    for (at, job) in jobs.iter_mut().enumerate() {
        if !graph.obeys_fences(job.node) {
            continue;
        }
        job.follow(last_fence, 1);
        if graph.is_fence(job.node) {
            job.follow(since_fence.drain(..), 1);
            last_fence = Some(at);
            continue;
        }
        since_fence.push(at);
        let channel = graph.other(job.node).and_then(Op::channel);
        if graph.is_volatile(job.node) {
            job.follow(last_volatile, 1);
            job.follow(streams_since_volatile.drain(..), 0);
            last_volatile = Some(at);
        } else if channel.is_some_and(|channel| graph.tables.channels[channel].port().is_some()) {
            job.follow(last_volatile, 0);
            streams_since_volatile.push(at);
        }
    }
}

/// The same for jobs of successive iterations.
pub(super) fn order_across_iterations(graph: &Graph, jobs: &[Job]) -> Vec<Carried> {
    let matching = |test: fn(&Graph, Value) -> bool| -> Vec<usize> {
        (0..jobs.len()).filter(|at| test(graph, jobs[*at].node)).collect()
    };
    let mut carried = Vec::new();
    let volatiles = matching(Graph::is_volatile);
    if let (Some(&first), Some(&last)) = (volatiles.first(), volatiles.last()) {
        carried.push(Carried::strictly_after(last, first));
    }
    let fences = matching(Graph::is_fence);
    if let (Some(&first), Some(&last)) = (fences.first(), fences.last()) {
        for job in matching(Graph::obeys_fences) {
            if job <= first {
                carried.push(Carried::strictly_after(last, job));
            } else if job > last {
                carried.push(Carried::strictly_after(job, first));
            }
        }
    }
    carried.retain(|dependence| dependence.earlier != dependence.later);
    carried
}
