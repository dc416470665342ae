//! Modulo scheduling: overlaps the iterations of an innermost loop at the shortest interval that works.
//!
//! This file chooses the intervals and the hardware to try. `relaxation.rs` schedules the loop for one such choice.

use std::collections::HashMap;

use super::cost::Cost;
use super::guards::may_speculate;
use super::limit::Limit;
use super::model::Model;
use super::order::{Carried, Order};
use super::relaxation::Relaxation;
use super::{Body, Resource, UnitKind, waits};
use crate::base::logic::Value;
use crate::ir::Op;

/// How many rare requests may be planned for a cycle in which their memory port has another.
const SPARE_PORTS: u32 = 3;

/// The kind of pipeline to look for.
#[derive(Clone, Copy)]
pub(super) struct Variant {
    /// Operators get small units that are busy for many cycles, where there are such.
    pub(super) iterative: bool,
    /// Accesses that may or may not meet, at a word or at a memory port, wait for each other at run time.
    pub(super) is_dynamic: bool,
}

/// Ways to shorten a recurrence, used only when they are needed.
#[derive(Clone, Copy)]
pub(super) struct Techniques {
    /// An iteration uses what the one before computes in the same cycle, which costs multiplexers.
    pub(super) forward: bool,
    /// An iteration reads RAM ports before it is known to be needed.
    pub(super) speculate: bool,
    /// Recurrences use most of the clock's margin.
    pub(super) use_margin: bool,
}

impl Techniques {
    const NONE: Self = Self { forward: false, speculate: false, use_margin: false };
    const ALL: Self = Self { forward: true, speculate: true, use_margin: true };
    /// The other combinations, the preferred ones first.
    const SOME: [Self; 6] = [
        Self { forward: true, ..Self::NONE },
        Self { speculate: true, ..Self::NONE },
        Self { forward: true, speculate: true, ..Self::NONE },
        Self { use_margin: true, ..Self::NONE },
        Self { forward: true, use_margin: true, ..Self::NONE },
        Self { speculate: true, use_margin: true, ..Self::NONE },
    ];
}

/// What is known of a loop, whatever its interval.
pub(super) struct ModuloScheduler<'a> {
    pub(super) model: &'a Model<'a>,
    pub(super) order: &'a Order,
    pub(super) carried: Vec<Carried>,
    /// For each job.
    pub(super) is_on_recurrence: Vec<bool>,
    pub(super) by_priority: Vec<usize>,
    /// For each variable, the jobs of those that have its value in the next iteration.
    pub(super) copied_into: HashMap<Value, Vec<usize>>,
}

impl<'a> ModuloScheduler<'a> {
    pub(super) fn new(model: &'a Model<'a>, order: &'a Order) -> Self {
        let carried = order.carried(model);
        let is_on_recurrence = order.recurrences(model, &carried);
        let by_priority = order.by_priority(0..order.jobs.len());
        let mut copied_into = HashMap::<Value, Vec<usize>>::new();
        for (variable, &next) in model.graph.regions[order.region].next.iter().enumerate() {
            if model.graph.other(next) == Some(&Op::Variable) {
                copied_into.entry(next).or_default().push(variable);
            }
        }
        Self { model, order, carried, is_on_recurrence, by_priority, copied_into }
    }

    /// Whether waiting at run time might allow a shorter interval.
    pub(super) fn may_gain_by_waiting(&self) -> bool {
        let Self { model, order, .. } = *self;
        self.carried.iter().any(|carried| waits::is_ambiguous(model, order, carried))
            || order.effects.all().any(|job| waits::rare_request_share(model, order.node(job)).is_some())
    }

    /// The pipeline of the shortest interval in a range, on the assumption that longer intervals are easier.
    pub(super) fn search(&self, variant: Variant, shortest: u32, longest: u32) -> Result<Body, Limit> {
        // The longest interval that has failed, and why.
        let mut too_short = shortest - 1;
        let mut limit = None;

        // Lengthen the interval by a third until it works.
        let mut interval = shortest;
        let mut best = loop {
            match self.attempt(variant, interval) {
                Ok(body) => break body,
                Err(why) if interval >= longest => return Err(why),
                Err(why) => {
                    too_short = interval;
                    limit = Some(why);
                    interval = longest.min(interval + interval.div_ceil(3));
                }
            }
        };
        // Then bisect the last stride.
        while too_short + 1 < interval {
            let middle = too_short.midpoint(interval);
            match self.attempt(variant, middle) {
                Ok(body) => {
                    best = body;
                    interval = middle;
                }
                Err(why) => {
                    too_short = middle;
                    limit = Some(why);
                }
            }
        }
        match limit {
            Some(limit) => Ok(limit.blame(self.model, self.order, best)),
            None => Ok(best),
        }
    }

    /// A pipeline of just this interval, with the fewest techniques that reach it.
    pub(super) fn attempt(&self, variant: Variant, interval: u32) -> Result<Body, Limit> {
        let costs = self.costs(variant, interval);
        if let Some(job) = costs.iter().position(|cost| cost.occupancy > interval) {
            return Err(Limit::Resource(job));
        }
        self.attempt_with(variant, interval, &costs).or_else(|limit| {
            let costs = self.with_ports_apart(interval, costs).ok_or(limit)?;
            self.attempt_with(variant, interval, &costs).map_err(|_| limit)
        })
    }

    /// `costs` with one port of a RAM for its loads and the other for its stores. None if no RAM suits that.
    ///
    /// List scheduling puts two loads in one step, which leaves no port there for a store. Stores that must follow each
    /// other step by step, as those of an unrolled histogram, then do not fit in an interval that the ports would allow.
    fn with_ports_apart(&self, interval: u32, mut costs: Vec<Cost>) -> Option<Vec<Cost>> {
        let mut is_changed = false;
        for jobs in self.order.effects.accesses.values() {
            let (stores, loads): (Vec<usize>, Vec<usize>) =
                jobs.iter().partition(|job| self.model.graph.is_store(self.order.node(**job)));
            let fit_one_port = |jobs: &[usize]| (2..=interval as usize).contains(&jobs.len());
            if !(fit_one_port(&loads) && fit_one_port(&stores)) || costs[loads[0]].resources.len() != 2 {
                continue;
            }
            let Some(&writer) = costs[stores[0]].resources.last() else { continue };
            for &store in &stores {
                costs[store].resources.retain(|port| *port == writer);
            }
            for &load in &loads {
                is_changed |= costs[load].resources.contains(&writer);
                costs[load].resources.retain(|port| *port != writer);
            }
        }
        is_changed.then_some(costs)
    }

    fn attempt_with(&self, variant: Variant, interval: u32, costs: &[Cost]) -> Result<Body, Limit> {
        let schedule_with = |techniques| Relaxation::new(self, variant, interval, costs, techniques).run();

        let with_none = schedule_with(Techniques::NONE);
        // No technique frees a resource.
        if matches!(with_none, Ok(_) | Err(Limit::Resource(_))) {
            return with_none;
        }
        let with_all = schedule_with(Techniques::ALL)?;
        let can_speculate = self.order.jobs.iter().any(|job| may_speculate(self.model.graph, job.node));
        for techniques in Techniques::SOME {
            if (can_speculate || !techniques.speculate)
                && let Ok(body) = schedule_with(techniques)
            {
                return Ok(body);
            }
        }
        Ok(with_all)
    }

    /// The cost of each job, given the fewest units that can serve an iteration in every `interval`.
    fn costs(&self, variant: Variant, interval: u32) -> Vec<Cost> {
        let model = self.model;
        let uses = self.order.unit_uses(model, variant.iterative);
        let copies = |kind: UnitKind| {
            let jobs_per_unit = (interval / model.units[&kind].interval()).max(1);
            uses[&kind].div_ceil(jobs_per_unit)
        };
        let mut costs = Vec::new();
        for (job, &is_on_recurrence) in self.order.jobs.iter().zip(&self.is_on_recurrence) {
            let mut cost = model.cost(job.node, variant.iterative, copies);
            // Off a recurrence, one more stage costs a single cycle of the whole loop.
            if let Some(product) = model.timing.product(model.graph, job.node, is_on_recurrence) {
                cost = Cost { input_delay: model.broadcast_to(job.node), ..cost }.with(product);
            }
            if variant.is_dynamic
                && let Some(&Resource::Port(bus, _)) = cost.resources.first()
                && waits::rare_request_share(model, job.node).is_some()
            {
                // The real port comes last, to keep it free for the requests of every iteration.
                cost.resources = (1..=SPARE_PORTS).chain([0]).map(|port| Resource::Port(bus, port)).collect();
            }
            costs.push(cost);
        }
        costs
    }
}
