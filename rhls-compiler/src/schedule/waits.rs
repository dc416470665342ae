//! Where an iteration of a pipeline waits while the earlier ones go on: for a channel, or for an access in its way.
//!
//! It then holds up the later iterations, for a whole number of intervals. So iterations only ever get further apart,
//! and ports stay free of conflicts.

use super::model::Model;
use super::order::{Carried, Order};
use super::placer::Placer;
use super::{Resource, Slot};
use crate::Schedule;
use crate::graph::{MemoryKind, Op};
use crate::logic::{Scope, Value};

/// Stands in for the share of iterations that find an earlier one in their way.
const TYPICAL_WAITS: f64 = 1.0 / 16.0;

/// `later` waits while an earlier iteration has yet to make the access `earlier` to the same word.
#[derive(Clone)]
pub(crate) struct Check {
    pub(crate) earlier: Value,
    pub(crate) later: Value,
    /// Whether the guard of `later` is known in time.
    pub(crate) is_guarded: bool,
    /// The steps that such an iteration may be in, each with whether the guard of `earlier` is known there.
    pub(crate) pending: Vec<(u32, bool)>,
}

impl Check {
    /// Comparing only the low bits of two indices costs a needless wait now and then.
    pub(crate) const COMPARED_BITS: u32 = 16;
}

/// One placing of an iteration.
pub(super) struct Waits<'a> {
    pub(super) model: &'a Model<'a>,
    pub(super) order: &'a Order,
    pub(super) placer: &'a Placer<'a>,
    pub(super) interval: u32,
}

/// Whether the two accesses may also stay clear of each other.
pub(super) fn is_doubtful(model: &Model, order: &Order, carried: &Carried) -> bool {
    let (graph, pair) = (model.graph, [carried.earlier, carried.later].map(|job| order.jobs[job].node));
    let [first, second] = pair.map(|node| graph.other(node).and_then(Op::memory));
    // Where only a guard tells them apart they often meet, so a register must have something slow in front of it.
    let is_register = first.is_some_and(|memory| graph.tables.memories[memory].kind == MemoryKind::Register);
    let is_worthwhile = !is_register
        || graph.mode(order.region, model.mode) == Schedule::Dynamic
        || order.jobs.iter().any(|job| graph.is_slow(job.node));
    let is_guarded = !graph.is_ones(graph[pair[0]].inputs[0]) && is_worthwhile;
    first.is_some()
        && first == second
        && pair.iter().any(|node| graph.is_store(*node))
        && (is_guarded || !has_fixed_words(model, order, pair))
}

/// Whether the accesses meet in every iteration, if they do in one.
fn has_fixed_words(model: &Model, order: &Order, [earlier, later]: [Value; 2]) -> bool {
    let graph = model.graph;
    let is_register = |memory| graph.tables.memories[memory].kind == MemoryKind::Register;
    let (is_merged, depth) = (!graph.regions[order.region].facts.nest.is_empty(), graph.loop_depth(order.region));
    let footprints = graph.footprint(earlier).zip(graph.footprint(later));
    graph.other(earlier).and_then(Op::memory).is_some_and(is_register)
        || footprints.is_some_and(|(first, second)| {
            !is_merged && first.words_to(second).is_some() && first.stride(depth).is_some()
        })
}

/// The share of the iterations that make the request `node`, if so few do that it needs no cycle of its own.
pub(super) fn rarity(model: &Model, node: Value) -> Option<f64> {
    let (graph, scope) = (model.graph, model.graph[node].scope);
    let known = graph.footprint_id(node).and_then(|id| graph.regions[scope].facts.rare.get(&id).copied());
    let is_optional = || graph.mode(scope, model.mode) == Schedule::Dynamic && !graph.is_ones(graph[node].inputs[0]);
    model.is_on_bus(node).then(|| known.or(is_optional().then_some(0.5)))?
}

impl Waits<'_> {
    /// The cycles that an iteration is expected to lose to requests that meet at a memory port.
    pub(super) fn crowding(&self) -> f64 {
        let turn = |job: usize| match self.placer.slots[job]? {
            Slot { start, resource: Some(Resource::Port(memory, port)), .. } => {
                Some(((memory, start % self.interval), port))
            }
            _ => None,
        };
        let turns = || self.order.effects.values().flatten().filter_map(|job| Some((*job, turn(*job)?)));
        let later = turns().filter(|(_, own)| turns().any(|(_, other)| other.0 == own.0 && other.1 < own.1));
        later.filter_map(|(job, _)| rarity(self.model, self.order.jobs[job].node)).sum()
    }

    /// The share of iterations that `checks` are expected to stop. In a small array even random indices often meet.
    pub(super) fn share(&self, checks: &[Check]) -> f64 {
        let graph = self.model.graph;
        let certain = checks.iter().filter(|check| graph.is_ones(graph[check.earlier].inputs[0]));
        let depths = certain.filter_map(|check| Some(graph.tables.memories[graph.other(check.later)?.memory()?].depth));
        depths.filter(|depth| *depth > 0).map(|depth| 1.0 / depth as f64).sum::<f64>().clamp(TYPICAL_WAITS, 1.0)
    }

    fn start(&self, job: usize) -> u32 {
        self.placer.slots[job].expect("an effect has a slot").start
    }

    /// The first step in which input `at` of `job` is there in time to stop the pipeline.
    fn known_in(&self, job: usize, at: usize) -> u32 {
        let (graph, timing) = (self.model.graph, &self.model.timing);
        let input = graph[self.order.jobs[job].node].inputs[at];
        let compare = timing.gate(2 * graph.width(input).min(Check::COMPARED_BITS));
        self.placer.with_room(self.placer.value(input), compare + timing.mux(4) + timing.control(), 0).step
    }

    /// The check that keeps `carried`, and the first step in which its later access can have it.
    pub(super) fn check(&self, &Carried { earlier, later, distance, gap }: &Carried) -> (Check, u32) {
        let (start, ahead) = (self.start(later), distance.saturating_mul(self.interval));
        let pair = [earlier, later].map(|job| self.order.jobs[job].node);
        let (guard, index) = (self.known_in(earlier, 0), self.known_in(earlier, 1));
        let needed = if has_fixed_words(self.model, self.order, pair) { guard.max(index) } else { index };
        let pending = (start + ahead..self.start(earlier) + gap).step_by(self.interval as usize);
        let check = Check {
            earlier: pair[0],
            later: pair[1],
            is_guarded: self.known_in(later, 0) <= start,
            pending: pending.map(|step| (step, guard <= step)).collect(),
        };
        (check, self.known_in(later, 1).max(needed.saturating_sub(ahead)))
    }

    /// A wait for a channel must not hold back what an earlier iteration has yet to deliver.
    pub(super) fn cuts(&self, checks: &[Check]) -> Vec<u32> {
        let graph = self.model.graph;
        let op = |job: usize| graph.other(self.order.jobs[job].node).expect("an effect");
        let delivers = |job: &usize| match op(*job) {
            Op::Store(..) | Op::Print(_) => graph.tables.is_free_running,
            op => op.fills().is_some() || *op == Op::Abort,
        };
        let last = match self.order.region {
            Scope::TOP => self.placer.ready.iter().map(|ready| ready.step).max(),
            _ => self.order.all_effects().filter(delivers).map(|job| self.start(job)).max(),
        };
        let takers = self.order.channel_uses.iter().filter(|job| match op(**job) {
            Op::Test(channel) => graph.tables.channels[*channel].is_own(),
            op => matches!(op, Op::Pop(_)),
        });
        let takes = takers.map(|job| self.start(*job)).filter(|step| Some(step + self.interval) <= last);
        let mut cuts: Vec<u32> = takes.chain(checks.iter().map(|it| self.start(self.order.index[&it.later]))).collect();
        cuts.sort_unstable();
        cuts.dedup();
        cuts
    }

    /// The jobs that start before `cut` and would lose their result by waiting, as others need their port or unit.
    pub(super) fn cannot_wait(&self, cut: u32) -> impl Iterator<Item = usize> {
        let slots = || self.placer.slots.iter().enumerate().filter_map(|(job, slot)| Some((job, (*slot)?)));
        let exposed = slots().filter(move |(job, slot)| {
            let is_under_way = slot.start < cut && slot.start < slot.finish;
            // The user's own module has one enable for all its registers.
            let Some(resource) = slot.resource.filter(|_| is_under_way) else { return is_under_way };
            // The answers of a memory port wait in a queue.
            !self.model.is_on_bus(self.order.jobs[*job].node)
                && (matches!(resource, Resource::Unit(kind, _) if kind.iterative)
                    || slots().any(|(other, it)| other != *job && it.resource == Some(resource)))
        });
        exposed.map(|(job, _)| job)
    }
}
