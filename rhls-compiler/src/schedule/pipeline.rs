//! Modulo scheduling: overlaps the iterations of an innermost loop at the shortest interval that works.
//!
//! An iteration is list-scheduled as if nothing came from the one before. Whatever then turns out to start too soon
//! gets a floor, and the iteration is scheduled again. Floors that keep rising lie on a recurrence that is too long.

use std::collections::HashMap;

use super::limit::Limit;
use super::model::{Cost, Model, may_run_ahead, needs_guard, update_delay};
use super::order::{Carried, Order};
use super::placer::{Placer, Ready};
use super::waits::{self, Check, Waits};
use super::{Body, Control, Pipeline, Resource, UnitKind};
use crate::logic::Value;

const MOST_RAISES: u32 = 6;
/// How many rare requests may be planned for a cycle in which their memory port has another.
const SPARE_PORTS: u32 = 3;
/// The most comparators that a pipeline may have to keep accesses in order.
const MOST_COMPARISONS: usize = 128;

/// Ways to shorten a recurrence, used only when they are needed.
#[derive(Clone, Copy, Default)]
struct Means {
    /// An iteration uses what the one before computes in the same cycle, which costs multiplexers.
    bypass: bool,
    /// It reads RAM ports before it is known to be needed.
    run_ahead: bool,
    /// Recurrences use most of the clock's margin.
    tight: bool,
}

pub(super) struct Scheduler<'a> {
    model: &'a Model<'a>,
    order: &'a Order,
    carried: Vec<Carried>,
    /// Whether each job is part of a recurrence.
    recurs: Vec<bool>,
    by_urgency: Vec<usize>,
    pub(super) iterative: bool,
    /// Whether accesses that may or may not meet, at a word or at a memory port, wait for each other at run time.
    pub(super) is_dynamic: bool,
}

impl<'a> Scheduler<'a> {
    pub(super) fn new(model: &'a Model<'a>, order: &'a Order) -> Self {
        let (carried, by_urgency) = (order.carried(model), order.by_urgency(0..order.jobs.len()));
        let recurs = order.recurrences(model, &carried);
        Self { model, order, carried, recurs, by_urgency, iterative: true, is_dynamic: false }
    }

    /// Whether waiting at run time might allow a shorter interval.
    pub(super) fn has_doubts(&self) -> bool {
        let (model, order) = (self.model, self.order);
        self.carried.iter().any(|carried| waits::is_doubtful(model, order, carried))
            || order.all_effects().any(|job| waits::rarity(model, order.jobs[job].node).is_some())
    }

    /// The pipeline of the shortest interval in a range, on the assumption that longer intervals are easier.
    pub(super) fn search(&self, shortest: u32, longest: u32) -> Result<Body, Limit> {
        let (mut failed, mut limit, mut interval) = (shortest - 1, None, shortest);
        let mut best = loop {
            match self.attempt(interval) {
                Ok(body) => break body,
                Err(why) if interval >= longest => return Err(why),
                Err(why) => {
                    (failed, limit, interval) = (interval, Some(why), (interval + interval.div_ceil(3)).min(longest))
                }
            }
        };
        while failed + 1 < interval {
            let middle = failed.midpoint(interval);
            match self.attempt(middle) {
                Ok(body) => (best, interval) = (body, middle),
                Err(why) => (failed, limit) = (middle, Some(why)),
            }
        }
        Ok(limit.into_iter().fold(best, |best, limit| limit.blame(self.model, self.order, best)))
    }

    pub(super) fn attempt(&self, interval: u32) -> Result<Body, Limit> {
        let (model, uses) = (self.model, self.order.unit_uses(self.model, self.iterative));
        let copies = |kind: UnitKind| uses[&kind].div_ceil((interval / model.units[&kind].interval()).max(1));
        let mut costs: Vec<Cost> =
            self.order.jobs.iter().map(|job| model.cost(job.node, self.iterative, copies)).collect();
        for (cost, job) in costs.iter_mut().zip(&self.order.jobs) {
            if let (true, Some(&Resource::Port(bus, _))) = (self.is_dynamic, cost.resources.first())
                && waits::rarity(model, job.node).is_some()
            {
                cost.resources = (1..=SPARE_PORTS).chain([0]).map(|port| Resource::Port(bus, port)).collect();
            }
        }
        if let Some(job) = costs.iter().position(|cost| cost.interval > interval) {
            return Err(Limit::Resource(job));
        }
        let with = |means: Means| self.relax(interval, &costs, means);
        let plain = with(Means::default());
        if let Ok(_) | Err(Limit::Resource(_)) = plain {
            return plain;
        }
        let all = with(Means { bypass: true, run_ahead: true, tight: true })?;
        let fewer = (1..7).map(|bits| Means { bypass: bits & 1 != 0, run_ahead: bits & 2 != 0, tight: bits & 4 != 0 });
        let can_run_ahead = self.order.jobs.iter().any(|job| may_run_ahead(model.graph, job.node));
        Ok(fewer.filter(|means| can_run_ahead || !means.run_ahead).find_map(|means| with(means).ok()).unwrap_or(all))
    }

    fn relax(&self, interval: u32, costs: &[Cost], Means { bypass, run_ahead, tight }: Means) -> Result<Body, Limit> {
        let leeway = if tight { self.model.timing.leeway() } else { 0 };
        let costs = costs
            .iter()
            .zip(&self.recurs)
            .map(|(cost, recurs)| Cost { leeway: leeway * u32::from(*recurs), ..cost.clone() });
        let costs = &costs.collect::<Vec<_>>();
        let (model, order) = (self.model, self.order);
        let region = &model.graph.regions[order.region];
        let (mut floors, mut raises) = (vec![Ready::default(); costs.len()], vec![0; costs.len()]);
        // When the next iteration can use what this one has at `ready`.
        let handed_on = |ready: Ready| match ready.step.checked_sub(interval) {
            Some(step) if bypass => Ready { rank: ready.rank, ..Ready::late(step, ready.delay + model.timing.mux(2)) },
            _ => Ready::at((ready.step + 1).saturating_sub(interval)),
        };
        loop {
            let placer = self.place(interval, costs, &floors)?;
            let slot = |job: usize| placer.slots[job].expect("an effect has a slot");
            let update = |(at, next): (usize, &Value)| {
                placer.with_room(placer.value(*next), update_delay(model.graph, &model.timing, region, at), leeway)
            };
            let updates: Vec<Ready> = region.next.iter().enumerate().map(update).collect();
            let again = region.again.map_or(Ready::default(), |again| placer.value(again));
            let exit = placer.with_room(again, model.timing.lut, leeway).from(interval - 1);

            let mut bounds: Vec<(usize, Ready, Limit)> = Vec::new();
            bounds.extend(
                updates.iter().enumerate().map(|(job, update)| (job, handed_on(*update), Limit::Variable(job))),
            );
            let must_wait =
                |node: Value| needs_guard(model.graph, node) && !(run_ahead && may_run_ahead(model.graph, node));
            let guarded = order.all_effects().filter(|job| must_wait(order.jobs[*job].node));
            bounds.extend(guarded.map(|job| (job, handed_on(exit), Limit::Exit(job))));
            let (waits, mut checks) = (Waits { model, order, placer: &placer, interval }, Vec::<Check>::new());
            for carried @ &Carried { earlier, later, distance, gap } in &self.carried {
                let mut step = (slot(earlier).start + gap).saturating_sub(distance.saturating_mul(interval));
                if self.is_dynamic && slot(later).start < step && waits::is_doubtful(model, order, carried) {
                    let (check, soonest) = waits.check(carried);
                    step = step.min(soonest);
                    checks.push(check);
                }
                bounds.push((later, Ready::at(step), Limit::Memory(later)));
            }
            let cuts = waits.cuts(&checks);
            if let Some(&cut) = cuts.last() {
                bounds.extend(waits.cannot_wait(cut).map(|job| (job, Ready::at(cut), Limit::Wait(job))));
            }
            let mut raised = vec![false; costs.len()];
            for (job, bound, why) in bounds {
                let floor = floors[job].and(bound);
                if floor != floors[job]
                    && placer.slots[job].is_none_or(|slot| slot.start < bound.step + u32::from(bound.delay > 0))
                {
                    raises[job] += u32::from(!std::mem::replace(&mut raised[job], true));
                    floors[job] = floor;
                    if raises[job] > MOST_RAISES {
                        return Err(why);
                    }
                }
            }
            if !raised.contains(&true) {
                if checks.iter().map(|check| check.pending.len()).sum::<usize>() > MOST_COMPARISONS {
                    return Err(Limit::Memory(order.index[&checks[0].later]));
                }
                let updates: HashMap<Value, u32> =
                    region.variables.iter().copied().zip(updates.iter().map(|it| it.step)).collect();
                let ends = placer.ready.iter().map(|ready| ready.step).chain(updates.values().copied());
                let pipeline = Pipeline {
                    interval,
                    depth: ends.fold(exit.step, u32::max) + 1,
                    exit: exit.step,
                    updates,
                    cuts,
                    waiting: waits.share(&checks),
                    checks,
                    crowding: waits.crowding(),
                };
                return Ok(Body {
                    control: Control::Pipeline(pipeline),
                    slots: placer.slots_by_node(),
                    settled: HashMap::new(),
                    limit: None,
                    blame: None,
                    warnings: Vec::new(),
                });
            }
        }
    }

    fn place<'b>(&'b self, interval: u32, costs: &'b [Cost], floors: &[Ready]) -> Result<Placer<'b>, Limit> {
        let mut placer = Placer::new(self.model, self.order, costs, Some(interval));
        for &job in &self.by_urgency {
            if let Some(ready) = placer.earliest(job, floors[job])
                && !(ready.step..ready.step + interval).any(|step| placer.try_place(job, ready.from(step)))
            {
                return Err(Limit::Resource(job));
            }
        }
        Ok(placer)
    }
}
