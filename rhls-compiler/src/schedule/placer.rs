//! Puts jobs, one at a time, in the first step that has their operands, time for their logic and a free resource.

use std::collections::HashMap;

use smallvec::SmallVec;

use super::model::{Cost, Model, needs_guard};
use super::order::Order;
use super::{Resource, Slot};
use crate::analysis::demand::exclusive;
use crate::logic::Value;
use crate::timing::Delay;

/// When a value can be had.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Ready {
    pub(super) step: u32,
    /// When in that step.
    pub(super) delay: Delay,
    /// When in that step its lowest bits are there.
    pub(super) low: Delay,
    /// When in any later step.
    pub(super) rest: Delay,
    /// The highest [`Cost::rank`] that it has passed through in that step.
    pub(super) rank: u32,
}

impl Ready {
    pub(super) fn at(step: u32) -> Self {
        Self { step, ..Self::default() }
    }

    /// A value that has this delay in every step from `step` on.
    fn settled(step: u32, rest: Delay) -> Self {
        Self { step, delay: rest, low: rest, rest, rank: 0 }
    }

    /// A value that appears all at once, `delay` into `step`.
    pub(super) fn late(step: u32, delay: Delay) -> Self {
        Self { step, delay, low: delay, ..Self::default() }
    }

    /// When the result of combinational logic on this value can be had.
    fn through(self, cost: &Cost) -> Self {
        let delay = (self.low + cost.setup).max(self.delay + cost.setup - cost.ripple);
        let low = if cost.keeps_bits { self.low + cost.setup - cost.ripple } else { delay };
        Self { delay, low, rank: self.rank.max(cost.rank), ..self }
    }

    /// The same value, wanted no sooner than `step`.
    pub(super) fn from(self, step: u32) -> Self {
        if step > self.step { Self::settled(step, self.rest) } else { self }
    }

    /// When both can be had.
    pub(super) fn and(self, other: Self) -> Self {
        let (left, right) = (self.from(other.step), other.from(self.step));
        Self {
            step: left.step,
            delay: left.delay.max(right.delay),
            low: left.low.max(right.low),
            rest: left.rest.max(right.rest),
            rank: left.rank.max(right.rank),
        }
    }
}

pub(super) struct Placer<'a> {
    model: &'a Model<'a>,
    order: &'a Order,
    costs: &'a [Cost],
    /// In a pipeline, steps this far apart run at the same time.
    modulus: u32,
    pub(super) ready: Vec<Ready>,
    pub(super) slots: Vec<Option<Slot>>,
    /// Who uses each resource in each step.
    booked: HashMap<(Resource, u32), SmallVec<[usize; 2]>>,
    /// For each resource, the first step that has nobody.
    first_free: HashMap<Resource, u32>,
}

impl<'a> Placer<'a> {
    pub(super) fn new(model: &'a Model<'a>, order: &'a Order, costs: &'a [Cost], modulus: Option<u32>) -> Self {
        let (ready, slots) = (vec![Ready::default(); costs.len()], vec![None; costs.len()]);
        Self {
            model,
            order,
            costs,
            modulus: modulus.unwrap_or(u32::MAX),
            ready,
            slots,
            booked: HashMap::new(),
            first_free: HashMap::new(),
        }
    }

    /// When `value`, from this region or one around it, can be had.
    pub(super) fn value(&self, value: Value) -> Ready {
        let rest = self.model.rest[value];
        self.order.index.get(&value).map_or(Ready::settled(0, rest), |job| self.ready[*job])
    }

    /// `ready`, or the step after it if logic of this depth does not fit.
    pub(super) fn with_room(&self, ready: Ready, logic: Delay, leeway: Delay) -> Ready {
        let overruns = ready.delay > ready.rest && ready.delay + logic > self.model.timing.budget() + leeway;
        ready.from(ready.step + u32::from(overruns))
    }

    /// The soonest that `job` could start if resources were free. A job that needs no slot is settled by this alone.
    pub(super) fn earliest(&mut self, job: usize, floor: Ready) -> Option<Ready> {
        let (this, cost) = (&self.order.jobs[job], &self.costs[job]);
        let outside = Ready::settled(0, this.outside);
        let ready = this.operands.iter().fold(floor.and(outside), |all, operand| all.and(self.ready[*operand]));
        if self.model.floating.contains(this.node) || job < self.model.graph.regions[self.order.region].variables.len()
        {
            self.ready[job] = Ready { rest: ready.rest + cost.setup, ..ready.through(cost) };
            return None;
        }
        let start = |earlier: usize| self.slots[earlier].expect("placed in order").start;
        let ready = this.after.iter().fold(ready, |all, (earlier, gap)| all.from(start(*earlier) + gap));
        let ready = ready.from(ready.step + u32::from(cost.rank > 0 && ready.rank >= cost.rank));
        let reserve = if cost.latency == 0 { self.model.reserve[this.node] } else { 0 };
        Some(self.with_room(ready, ready.through(cost).delay - ready.delay + reserve, cost.leeway))
    }

    /// A step before which the search for a free resource need not start.
    pub(super) fn crowded_until(&self, job: usize) -> u32 {
        // The last few full steps may hold accesses that can share a port with this one.
        const RECENT: u32 = 32;
        let free = self.costs[job].resources.iter().map(|resource| self.first_free.get(resource).copied().unwrap_or(0));
        free.min().unwrap_or(0).saturating_sub(RECENT)
    }

    /// Starts `job` at `ready`, unless all its resources are taken.
    pub(super) fn try_place(&mut self, job: usize, ready: Ready) -> bool {
        let (cost, start) = (&self.costs[job], ready.step);
        let steps = (start..start + cost.interval).map(|step| step % self.modulus);
        let users = |resource: Resource| {
            steps.clone().map(move |step| (resource, step)).filter_map(|key| self.booked.get(&key)).flatten()
        };
        let usable =
            cost.resources.iter().copied().filter(|it| users(*it).all(|other| self.can_share(job, start, *other)));
        // Joining another access leaves the other port free.
        let resource = usable.min_by_key(|it| users(*it).next().is_none());
        if resource.is_none() && !cost.resources.is_empty() {
            return false;
        }
        if let Some(resource) = resource {
            steps.for_each(|step| self.booked.entry((resource, step)).or_default().push(job));
            let free = self.first_free.entry(resource).or_default();
            while self.booked.contains_key(&(resource, *free)) {
                *free += 1;
            }
        }
        let finish = start + cost.latency;
        self.slots[job] = Some(Slot { start, finish, resource });
        let result = if cost.latency == 0 {
            Ready { rest: 0, ..ready.through(cost) }.and(Ready::late(start, cost.output))
        } else {
            Ready::late(finish, cost.output)
        };
        self.ready[job] = result.from(start + cost.hold);
        true
    }

    /// Two accesses of one iteration can use one port if their guards, which then steer it, never both hold.
    fn can_share(&self, job: usize, start: u32, other: usize) -> bool {
        let (model, nodes) = (self.model, [job, other].map(|it| self.order.jobs[it].node));
        self.slots[other].is_some_and(|slot| slot.start == start)
            && nodes.iter().all(|node| needs_guard(model.graph, *node))
            && exclusive(model.graph, &model.demand.get(nodes[0]), &model.demand.get(nodes[1]))
    }

    pub(super) fn slots_by_node(&self) -> HashMap<Value, Slot> {
        self.order.jobs.iter().zip(&self.slots).filter_map(|(job, slot)| Some((job.node, (*slot)?))).collect()
    }
}
