//! The dependences between effects: accesses of one memory, uses of channels, prints and aborts.
//!
//! A gap is the fewest steps from the start of one effect to that of a later one. `None` leaves their order free.

use std::collections::HashMap;

use super::guards::needs_guard;
use super::model::Model;
use super::order::{Carried, EffectJobs, Job, Order, Predecessor};
use crate::base::logic::{Scope, Value};
use crate::ir::{ChannelId, Graph, MemoryId, MemoryKind, Op};

/// Effects further apart than this keep their order unexamined, so that the work stays linear.
const WINDOW: usize = 128;

/// Makes each effect follow the earlier ones that it may not overtake, and lists the effects.
pub(super) fn order_within_iteration(model: &Model, region: Scope, jobs: &mut [Job]) -> EffectJobs {
    let mut builder = Builder { model, region, jobs, seen: EffectJobs::default(), last_writers: HashMap::new() };
    for job in 0..builder.jobs.len() {
        builder.add(job);
    }
    builder.seen
}

struct Builder<'a> {
    model: &'a Model<'a>,
    region: Scope,
    jobs: &'a mut [Job],
    seen: EffectJobs,
    last_writers: HashMap<MemoryId, Writer>,
}

/// A loop or call that writes a memory. Later accesses follow it, and so need not be compared with those before it.
struct Writer {
    job: usize,
    accesses_before: usize,
}

impl Builder<'_> {
    fn add(&mut self, job: usize) {
        let graph = self.model.graph;
        let node = self.jobs[job].node;
        let Some(op) = graph.other(node) else { return };
        match *op {
            Op::Loop(body) | Op::Call(body) => self.add_site(job, body),
            Op::Load(memory, _) | Op::Store(memory, _) | Op::Fetch(memory, ..) => self.add_access(job, memory),
            Op::Abort => {
                self.jobs[job].follow(self.seen.aborts.last().copied(), 0);
                self.seen.aborts.push(job);
            }
            Op::Print(_) => {
                self.jobs[job].follow(self.seen.prints.last().copied(), 0);
                self.seen.prints.push(job);
            }
            Op::Fence => self.seen.fences.push(job),
            _ => {}
        }
        if op.channel().is_some() {
            self.add_channel_use(job);
        }
        if follows_aborts(graph, node) {
            self.jobs[job].follow(self.seen.aborts.last().copied(), 1);
        }
    }

    fn add_site(&mut self, job: usize, body: Scope) {
        for &memory in &self.model.reach.effects[body].writes {
            let accesses_before = self.seen.accesses.get(&memory).map_or(0, Vec::len);
            self.last_writers.insert(memory, Writer { job, accesses_before });
        }
    }

    fn add_access(&mut self, job: usize, memory: MemoryId) {
        let model = self.model;
        let node = self.jobs[job].node;
        let accesses = self.seen.accesses.entry(memory).or_default();
        let mut earlier = &accesses[..];
        if let Some(writer) = self.last_writers.get(&memory) {
            self.jobs[job].follow([writer.job], 1);
            earlier = &earlier[writer.accesses_before..];
        }
        if model.reach.effects[self.region].writes.contains(&memory) {
            follow_conflicts(self.jobs, job, earlier, |other| {
                let gap = memory_gap(model.graph, other, node)?;
                (model.graph.collide(other, node) && !model.demand.are_exclusive(model.graph, other, node))
                    .then_some(gap)
            });
        }
        accesses.push(job);
    }

    fn add_channel_use(&mut self, job: usize) {
        let model = self.model;
        let node = self.jobs[job].node;
        follow_conflicts(self.jobs, job, &self.seen.channel_uses, |other| {
            let gap = channel_gap(model, other, node)?;
            (!model.demand.are_exclusive(model.graph, other, node)).then_some(gap)
        });
        self.seen.channel_uses.push(job);
    }
}

/// Makes `job` follow those of the `earlier` jobs for whose node `gap_from` gives a gap.
///
/// Only the last [`WINDOW`] are examined. Beyond that many, each job follows the one just outside its window, and does
/// not overtake the one just before it. With a window of 2, job 5 so follows job 0: 0 < 3 <= 4 <= 5.
fn follow_conflicts(jobs: &mut [Job], job: usize, earlier: &[usize], gap_from: impl Fn(Value) -> Option<u32>) {
    let (far, near) = earlier.split_at(earlier.len().saturating_sub(WINDOW));
    for &other in near {
        if let Some(gap) = gap_from(jobs[other].node) {
            jobs[job].predecessors.push(Predecessor { job: other, gap });
        }
    }
    if !far.is_empty() {
        jobs[job].follow(far.last().copied(), 1);
        jobs[job].follow(near.last().copied(), 0);
    }
}

/// The dependences of effects on those of earlier iterations.
pub(super) fn order_across_iterations(graph: &Graph, order: &Order) -> Vec<Carried> {
    let effects = &order.effects;
    let mut carried = Vec::new();
    add_carried_by_channels(graph, order, &mut carried);
    add_carried_by_aborts(graph, order, &mut carried);
    if let (Some(&first), Some(&last)) = (effects.prints.first(), effects.prints.last()) {
        carried.push(Carried::strictly_after(last, first));
    }
    for accesses in effects.accesses.values() {
        add_carried_by_memory(graph, order, accesses, &mut carried);
    }
    carried
}

fn add_carried_by_channels(graph: &Graph, order: &Order, carried: &mut Vec<Carried>) {
    for &earlier in &order.effects.channel_uses {
        for &later in &order.effects.channel_uses {
            if !graph.allows_for_pushes(order.node(later))
                && let Some(gap) = same_channel_gap(graph, order.node(earlier), order.node(later))
            {
                carried.push(Carried { earlier, later, distance: 1, gap });
            }
        }
    }
}

fn add_carried_by_aborts(graph: &Graph, order: &Order, carried: &mut Vec<Carried>) {
    for &abort in &order.effects.aborts {
        // A read that passes its own checks does no harm, and waiting for this one would take a memory's latency.
        let feeds_abort = order.backward_slice(abort);
        for effect in order.effects.all() {
            if follows_aborts(graph, order.node(effect)) && !feeds_abort[effect] {
                carried.push(Carried::strictly_after(abort, effect));
            }
        }
    }
}

fn add_carried_by_memory(graph: &Graph, order: &Order, accesses: &[usize], carried: &mut Vec<Carried>) {
    for &earlier in accesses {
        for &later in accesses {
            if earlier != later
                && let Some(gap) = memory_gap(graph, order.node(earlier), order.node(later))
                && let Some(distance) = graph.distance(order.node(earlier), order.node(later))
            {
                carried.push(Carried { earlier, later, distance: distance.try_into().unwrap_or(u32::MAX), gap });
            }
        }
    }
}

/// Whether `node` must not happen once the kernel has trapped.
fn follows_aborts(graph: &Graph, node: Value) -> bool {
    match graph.other(node) {
        Some(Op::Pop(channel)) => graph.tables.channels[*channel].port().is_some(),
        Some(Op::Abort | Op::Test(..) | Op::Clear(_) | Op::Loop(_) | Op::Call(_)) => false,
        _ => needs_guard(graph, node),
    }
}

/// The gap between two accesses of the same word.
fn memory_gap(graph: &Graph, earlier: Value, later: Value) -> Option<u32> {
    match (graph.other(earlier)?, graph.other(later)?) {
        (Op::Load(..) | Op::Fetch(..), Op::Load(..) | Op::Fetch(..)) => None,
        (Op::Load(memory, _), _) => match graph.tables.memories[*memory].kind {
            // These are read during the cycle, and written at its end.
            MemoryKind::Register | MemoryKind::LutRam => Some(0),
            _ => Some(1),
        },
        _ => Some(1),
    }
}

/// The gap between two uses of channels in one iteration.
fn channel_gap(model: &Model, earlier: Value, later: Value) -> Option<u32> {
    let graph = model.graph;
    let region = graph[earlier].scope;
    let first = graph.other(earlier)?;
    let second = graph.other(later)?;
    if let Op::Pop(popped) = *first
        && let Some(pushed) = second.fills()
    {
        return orders_push_and_pop(model, region, pushed, popped).then_some(0);
    }
    if let Some(pushed) = first.fills()
        && let Op::Pop(popped) = *second
    {
        return orders_push_and_pop(model, region, pushed, popped).then_some(1);
    }
    same_channel_gap(graph, earlier, later)
}

/// The gap that two uses of one channel keep, even across iterations.
fn same_channel_gap(graph: &Graph, earlier: Value, later: Value) -> Option<u32> {
    let first = graph.other(earlier)?;
    let second = graph.other(later)?;
    if first.channel() != second.channel() {
        return None;
    }
    match (first, second) {
        // The queue makes each of its ends wait for the other.
        (Op::Pop(_), other) | (other, Op::Pop(_)) if other.fills().is_some() => None,
        (Op::Test(..), Op::Test(..)) => None,
        (Op::Test(..), _) => Some(0),
        _ => Some(1),
    }
}

/// Whether a push and a pop of one iteration keep their order. They must if the popped value may depend on the pushed
/// one: through the world outside or another process, or because the same nest fills the channel that it pops.
fn orders_push_and_pop(model: &Model, region: Scope, pushed: ChannelId, popped: ChannelId) -> bool {
    let channels = &model.graph.tables.channels;
    let leaves =
        |channel| channels[channel].port().is_some() || model.graph.tables.between_processes.contains(&channel);
    if leaves(pushed) || leaves(popped) {
        return true;
    }
    let nest = outermost_loop(model.graph, region);
    channels[popped].is_own() && model.reach.effects[nest].pushes.contains(&popped)
}

/// The outermost loop of the nest that `region` is in, or `region` itself if it is no loop.
fn outermost_loop(graph: &Graph, mut region: Scope) -> Scope {
    while graph.is_loop(region) && graph.is_loop(graph.regions[region].parent) {
        region = graph.regions[region].parent;
    }
    region
}
