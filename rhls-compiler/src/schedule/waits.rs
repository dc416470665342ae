//! Where an iteration of a pipeline waits while the earlier ones go on: for a channel, or for an access in its way.
//!
//! It then holds up the later iterations, for a whole number of intervals. So iterations only ever get further apart,
//! and ports stay free of conflicts.

use super::guards::{is_on_bus, is_unconditional};
use super::model::Model;
use super::order::{Carried, Order};
use super::partial::PartialSchedule;
use super::{Resource, Slot};
use crate::base::logic::{Scope, Value};
use crate::ir::operands::{guard, word_index};
use crate::ir::{Graph, MemoryId, MemoryKind, Op};
use crate::spec::Schedule as Mode;

/// Stands in for the share of iterations that find an earlier one in their way.
const TYPICAL_WAITS: f64 = 1.0 / 16.0;

/// An interlock: `later` waits while an earlier iteration has yet to make the access `earlier` to the same word.
#[derive(Clone)]
pub(crate) struct Interlock {
    pub(crate) earlier: Value,
    pub(crate) later: Value,
    /// Whether the guard of `later` is known in time.
    pub(crate) is_guarded: bool,
    /// Where such an iteration may be.
    pub(crate) pending: Vec<PendingAccess>,
}

/// A step that the earlier access of an [`Interlock`] may be in.
#[derive(Clone, Copy)]
pub(crate) struct PendingAccess {
    pub(crate) step: u32,
    pub(crate) is_guard_known: bool,
}

impl Interlock {
    /// Comparing only the low bits of two indices costs a needless wait now and then.
    pub(crate) const COMPARED_BITS: u32 = 16;
}

/// Whether `carried` joins two accesses of a memory that only meet in some iterations, so that an interlock may keep it.
pub(super) fn is_ambiguous(model: &Model, order: &Order, carried: &Carried) -> bool {
    let graph = model.graph;
    let earlier = order.node(carried.earlier);
    let later = order.node(carried.later);
    let Some(memory) = graph.memory_of(earlier) else { return false };
    let has_store = graph.is_store(earlier) || graph.is_store(later);
    if graph.memory_of(later) != Some(memory) || graph.is_volatile(earlier) || !has_store {
        return false;
    }
    // A register has a distance if the loop goes round several. Its load is made in every iteration, needed or not.
    if graph.tables.memories[memory].kind == MemoryKind::Register && carried.distance > 1 {
        return false;
    }
    if !has_fixed_distance(graph, order.region, earlier, later) {
        return true;
    }
    if is_unconditional(graph, earlier) {
        return false;
    }
    // Where only a guard tells them apart they often meet, so a register must have something slow in front of it.
    graph.tables.memories[memory].kind != MemoryKind::Register
        || model.mode(order.region) == Mode::Dynamic
        || order.jobs.iter().any(|job| graph.is_slow(job.node))
}

/// Whether the indices of two accesses meet in every iteration, if they do in one.
fn has_fixed_distance(graph: &Graph, region: Scope, earlier: Value, later: Value) -> bool {
    if graph.memory_of(earlier).is_some_and(|memory| graph.tables.memories[memory].kind == MemoryKind::Register) {
        return true;
    }
    let (Some(first), Some(second)) = (graph.footprint(earlier), graph.footprint(later)) else { return false };
    let is_flattened = !graph.regions[region].facts.nest.is_empty();
    !is_flattened && first.words_to(second).is_some() && first.stride(graph.loop_depth(region)).is_some()
}

/// The share of the iterations that make the request `node`, if so few do that it needs no cycle of its own.
pub(super) fn rare_request_share(model: &Model, node: Value) -> Option<f64> {
    let graph = model.graph;
    if !is_on_bus(graph, node) {
        return None;
    }
    let region = graph[node].scope;
    if let Some(footprint) = graph.footprint_id(node)
        && let Some(&share) = graph.regions[region].facts.rare.get(&footprint)
    {
        return Some(share);
    }
    if model.mode(region) == Mode::Dynamic && !is_unconditional(graph, node) { Some(0.5) } else { None }
}

/// The waits that one schedule of an iteration needs.
pub(super) struct Waits<'a> {
    pub(super) model: &'a Model<'a>,
    pub(super) order: &'a Order,
    pub(super) schedule: &'a PartialSchedule<'a>,
    pub(super) interval: u32,
}

/// An access, and its place in the reservation table.
struct PortUse {
    node: Value,
    memory: MemoryId,
    port: u32,
    /// Its step, modulo the interval.
    row: u32,
}

impl Waits<'_> {
    /// The interlock that keeps `carried` at run time.
    ///
    /// Say a load in step 1 may meet the store in step 4 of the iteration before, at an interval of 1. As the load
    /// starts, the iterations that have yet to complete that store are in steps 2, 3 and 4. Those are `pending`.
    pub(super) fn interlock(&self, carried: &Carried) -> Interlock {
        let graph = self.model.graph;
        let earlier = self.order.node(carried.earlier);
        let later = self.order.node(carried.later);
        let start = self.schedule.start(carried.later);
        let first_pending = start + carried.distance.saturating_mul(self.interval);
        let first_done = self.schedule.start(carried.earlier) + carried.gap;
        let pending_steps = (first_pending..first_done).step_by(self.interval as usize);
        let guard_known = self.known_in(guard(graph, earlier));
        Interlock {
            earlier,
            later,
            is_guarded: self.known_in(guard(graph, later)) <= start,
            pending: pending_steps.map(|step| PendingAccess { step, is_guard_known: guard_known <= step }).collect(),
        }
    }

    /// The first step in which the later access of `carried` has all that its interlock compares.
    pub(super) fn earliest_check(&self, carried: &Carried) -> u32 {
        let graph = self.model.graph;
        let earlier = self.order.node(carried.earlier);
        let later = self.order.node(carried.later);
        let mut earlier_known = self.known_in(word_index(graph, earlier));
        if has_fixed_distance(graph, self.order.region, earlier, later) {
            // The indices always meet, so a check without the guard would always wait.
            earlier_known = earlier_known.max(self.known_in(guard(graph, earlier)));
        }
        let head_start = carried.distance.saturating_mul(self.interval);
        let later_known = self.known_in(word_index(graph, later));
        later_known.max(earlier_known.saturating_sub(head_start))
    }

    /// The first step in which `value` is there in time to stop the pipeline.
    fn known_in(&self, value: Value) -> u32 {
        let timing = &self.model.timing;
        let compared_bits = self.model.graph.width(value).min(Interlock::COMPARED_BITS);
        let logic = timing.gate(2 * compared_bits) + timing.mux(4) + timing.control();
        let compared = self.schedule.with_room_for(self.schedule.arrival_of(value), logic, 0).step;
        if self.checks_ahead() { compared + 1 } else { compared }
    }

    pub(super) fn checks_ahead(&self) -> bool {
        self.model.timing.is_short_for_stalls()
    }

    /// The steps in which an iteration waits without stopping the earlier ones.
    pub(super) fn cuts(&self, interlocks: &[Interlock]) -> Vec<u32> {
        let mut cuts: Vec<u32> =
            interlocks.iter().map(|interlock| self.schedule.start(self.order.job_of[&interlock.later])).collect();
        // A wait for a channel must not hold back what an earlier iteration has yet to deliver.
        if let Some(last_output) = self.last_output() {
            for &job in &self.order.effects.channel_uses {
                let step = self.schedule.start(job);
                if waits_for_value(self.model.graph, self.order.node(job)) && step + self.interval <= last_output {
                    cuts.push(step);
                }
            }
        }
        cuts.sort_unstable();
        cuts.dedup();
        cuts
    }

    /// The last step in which an iteration delivers something that others may be waiting for.
    fn last_output(&self) -> Option<u32> {
        if self.order.region == Scope::TOP {
            return self.schedule.last_step();
        }
        let outputs = self.order.effects.all().filter(|job| is_output(self.model.graph, self.order.node(*job)));
        outputs.map(|job| self.schedule.start(job)).max()
    }

    /// The jobs that start before `cut`, and would lose their result if their iteration waited.
    pub(super) fn cannot_wait(&self, cut: u32) -> Vec<usize> {
        let mut jobs = Vec::new();
        for (job, slot) in self.schedule.slots.iter().enumerate() {
            if let Some(slot) = slot
                && slot.start < cut
                && slot.start < slot.finish
                && !self.keeps_result(job, slot)
            {
                jobs.push(job);
            }
        }
        jobs
    }

    /// Whether the hardware of a job of several cycles can hold its result while the iteration waits.
    fn keeps_result(&self, job: usize, slot: &Slot) -> bool {
        match slot.resource {
            // The user's own module has one enable for all its registers, whichever steps those are in.
            None => self.model.graph.pure(self.order.node(job)).is_some(),
            // The answers of a memory port wait in a queue.
            Some(_) if is_on_bus(self.model.graph, self.order.node(job)) => true,
            Some(Resource::Unit(kind, _)) if kind.iterative => false,
            // Any other user would go on, and overwrite it.
            Some(resource) => {
                let slots = self.schedule.slots.iter().flatten();
                slots.filter(|other| other.resource == Some(resource)).count() == 1
            }
        }
    }

    /// The cycles that an iteration is expected to lose to requests that meet at a memory port.
    pub(super) fn port_conflict_cycles(&self) -> f64 {
        let uses = self.port_uses();
        let mut cycles = 0.0;
        for this in &uses {
            let goes_first =
                |other: &PortUse| other.memory == this.memory && other.row == this.row && other.port < this.port;
            if uses.iter().any(goes_first)
                && let Some(share) = rare_request_share(self.model, this.node)
            {
                cycles += share;
            }
        }
        cycles
    }

    fn port_uses(&self) -> Vec<PortUse> {
        let mut uses = Vec::new();
        for &job in self.order.effects.accesses.values().flatten() {
            if let Some(slot) = self.schedule.slots[job]
                && let Some(Resource::Port(memory, port)) = slot.resource
            {
                uses.push(PortUse { node: self.order.node(job), memory, port, row: slot.start % self.interval });
            }
        }
        uses
    }

    /// The share of iterations that `interlocks` are expected to stop. In a small array even random indices often meet.
    pub(super) fn waiting_share(&self, interlocks: &[Interlock]) -> f64 {
        let graph = self.model.graph;
        let mut share: f64 = 0.0;
        for interlock in interlocks {
            let memory = graph.memory_of(interlock.later).expect("an interlock is of two accesses");
            let depth = graph.tables.memories[memory].depth;
            if is_unconditional(graph, interlock.earlier) && depth > 0 {
                share += 1.0 / depth as f64;
            }
        }
        share.clamp(TYPICAL_WAITS, 1.0)
    }
}

/// Whether `node` may have to wait until its channel has a value.
fn waits_for_value(graph: &Graph, node: Value) -> bool {
    match graph.other(node) {
        Some(Op::Pop(_)) => true,
        Some(Op::Test(..)) => !graph.is_poll(node),
        _ => false,
    }
}

/// Whether another task, or the world outside, may be waiting for the effect `node`.
fn is_output(graph: &Graph, node: Value) -> bool {
    if graph.is_volatile(node) {
        return true;
    }
    match graph.other(node) {
        Some(Op::Store(..) | Op::Print(_)) => graph.tables.is_free_running || graph.tables.has_endless_loop,
        Some(Op::Push(_) | Op::Fetch(..) | Op::Abort) => true,
        _ => false,
    }
}
