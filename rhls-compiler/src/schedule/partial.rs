//! A schedule in the making. List scheduling puts jobs, one at a time, in the first step that has their operands, time
//! for their logic and a free resource.

use std::collections::{BTreeSet, HashMap};

use smallvec::SmallVec;

use super::arrival::Arrival;
use super::cost::Cost;
use super::guards::needs_guard;
use super::model::Model;
use super::order::Order;
use super::{Resource, Slot};
use crate::base::logic::Value;
use crate::device::timing::Delay;

pub(super) struct PartialSchedule<'a> {
    model: &'a Model<'a>,
    order: &'a Order,
    costs: &'a [Cost],
    /// Of each job's result.
    pub(super) arrivals: Vec<Arrival>,
    pub(super) slots: Vec<Option<Slot>>,
    reservations: ReservationTable,
}

impl<'a> PartialSchedule<'a> {
    /// `interval` is that of a pipeline.
    pub(super) fn new(model: &'a Model<'a>, order: &'a Order, costs: &'a [Cost], interval: Option<u32>) -> Self {
        Self {
            model,
            order,
            costs,
            arrivals: vec![Arrival::default(); costs.len()],
            slots: vec![None; costs.len()],
            reservations: ReservationTable { interval, ..ReservationTable::default() },
        }
    }

    /// The step of a job that has been placed.
    pub(super) fn start(&self, job: usize) -> u32 {
        self.slots[job].expect("the job has been placed").start
    }

    /// `value` may be from this region or from one around it.
    pub(super) fn arrival_of(&self, value: Value) -> Arrival {
        match self.order.job_of.get(&value) {
            Some(&job) => self.arrivals[job],
            None => Arrival::from_registers(0, self.model.delay_from_registers[value]),
        }
    }

    /// The step in which the last result arrives.
    pub(super) fn last_step(&self) -> Option<u32> {
        self.arrivals.iter().map(|arrival| arrival.step).max()
    }

    /// `arrival`, or the step after it if `logic` does not fit in the rest of the cycle.
    pub(super) fn with_room_for(&self, arrival: Arrival, logic: Delay, leeway: Delay) -> Arrival {
        let overruns = arrival.delay + logic > self.model.timing.budget() + leeway;
        let waiting_helps = arrival.delay > arrival.delay_from_registers;
        if overruns && waiting_helps { arrival.in_next_step() } else { arrival }
    }

    /// Variables and rematerialized nodes take no step of their own.
    pub(super) fn needs_slot(&self, job: usize) -> bool {
        let is_variable = job < self.model.graph.regions[self.order.region].variables.len();
        !is_variable && !self.model.rematerialized.contains(self.order.node(job))
    }

    /// Notes when the value of a job that needs no slot arrives.
    pub(super) fn add_without_slot(&mut self, job: usize, lower_bound: Arrival) {
        let cost = &self.costs[job];
        let mut result = self.operands_arrive(job, lower_bound).through(cost);
        result.delay_from_registers += cost.input_delay;
        self.arrivals[job] = result;
    }

    fn operands_arrive(&self, job: usize, lower_bound: Arrival) -> Arrival {
        let job = &self.order.jobs[job];
        let mut arrival = lower_bound.latest(Arrival::from_registers(0, job.live_in_delay));
        for &operand in &job.operands {
            arrival = arrival.latest(self.arrivals[operand]);
        }
        arrival
    }

    /// The soonest that `job` could start if resources were free.
    pub(super) fn earliest_start(&self, job: usize, lower_bound: Arrival) -> Arrival {
        let cost = &self.costs[job];
        let mut start = self.operands_arrive(job, lower_bound);
        for predecessor in &self.order.jobs[job].predecessors {
            start = start.not_before(self.start(predecessor.job) + predecessor.gap);
        }
        let may_close_loop = cost.rank > 0 && start.rank >= cost.rank;
        if may_close_loop {
            start = start.in_next_step();
        }
        let logic = start.through(cost).delay - start.delay;
        let slack = if cost.latency == 0 { self.model.required_slack[self.order.node(job)] } else { 0 };
        self.with_room_for(start, logic + slack, cost.leeway)
    }

    /// A step before which the search for a free resource need not start.
    pub(super) fn first_step_to_try(&self, job: usize) -> u32 {
        // The last few full steps may hold accesses that can share a port with this one.
        const RECENT: u32 = 32;
        let free_steps = self.costs[job].resources.iter().map(|resource| self.reservations.first_free(*resource));
        free_steps.min().unwrap_or(0).saturating_sub(RECENT)
    }

    /// Starts `job` on operands that arrive at `operands`, unless all its resources are taken then.
    pub(super) fn try_place(&mut self, job: usize, operands: Arrival) -> bool {
        let cost = &self.costs[job];
        let start = operands.step;
        let resource = self.choose_resource(job, start);
        match resource {
            Some(resource) => self.reservations.reserve(resource, start, cost.occupancy, job),
            None if cost.resources.is_empty() => {}
            None => return false,
        }
        let finish = start + cost.latency;
        let mut result = Arrival::during(finish, cost.output_delay);
        if cost.latency == 0 {
            // Later steps take the result from its own register.
            result = result.latest(Arrival { delay_from_registers: 0, ..operands.through(cost) });
        }
        self.slots[job] = Some(Slot { start, finish, resource });
        self.arrivals[job] = result.not_before(start + cost.min_latency);
        true
    }

    fn choose_resource(&self, job: usize, start: u32) -> Option<Resource> {
        let cost = &self.costs[job];
        let mut first_unused = None;
        for &resource in &cost.resources {
            let mut users = self.reservations.users(resource, start, cost.occupancy).peekable();
            if users.peek().is_none() {
                first_unused = first_unused.or(Some(resource));
            } else if users.all(|other| self.can_share(job, start, other)) {
                // Joining another access leaves the other port free.
                return Some(resource);
            }
        }
        first_unused
    }

    /// Two accesses of one iteration can use one port if their guards, which then steer it, never both hold.
    fn can_share(&self, job: usize, start: u32, other: usize) -> bool {
        self.start(other) == start && self.are_exclusive(job, other)
    }

    fn are_exclusive(&self, job: usize, other: usize) -> bool {
        let (graph, node, other_node) = (self.model.graph, self.order.node(job), self.order.node(other));
        needs_guard(graph, node)
            && needs_guard(graph, other_node)
            && self.model.demand.are_exclusive(graph, node, other_node)
    }

    /// The steps from `first` on in which a user of a port of `job` starts that excludes it.
    pub(super) fn steps_to_share(&self, job: usize, first: u32) -> BTreeSet<u32> {
        let cost = &self.costs[job];
        let users =
            cost.resources.iter().flat_map(|resource| self.reservations.users(*resource, first, cost.occupancy));
        users
            .filter(|other| self.are_exclusive(job, *other))
            .map(|other| self.start(other))
            .filter(|it| *it >= first)
            .collect()
    }

    /// The users of a port that keep `job` from it in `step` only because they start sooner.
    pub(super) fn exclusive_rivals(&self, job: usize, step: u32) -> Vec<usize> {
        let cost = &self.costs[job];
        let users = |resource: &Resource| Vec::from_iter(self.reservations.users(*resource, step, cost.occupancy));
        let could_share = |other: &usize| self.start(*other) < step && self.are_exclusive(job, *other);
        cost.resources.iter().map(users).find(|users| users.iter().all(could_share)).unwrap_or_default()
    }

    pub(super) fn slots_by_node(&self) -> HashMap<Value, Slot> {
        let mut slots = HashMap::new();
        for (job, slot) in self.order.jobs.iter().zip(&self.slots) {
            if let Some(slot) = slot {
                slots.insert(job.node, *slot);
            }
        }
        slots
    }
}

/// The jobs that use each resource in each step.
#[derive(Default)]
struct ReservationTable {
    /// In a pipeline, steps this far apart run at the same time, and so share a row.
    interval: Option<u32>,
    rows: HashMap<(Resource, u32), SmallVec<[usize; 2]>>,
    first_free: HashMap<Resource, u32>,
}

impl ReservationTable {
    fn row(&self, step: u32) -> u32 {
        self.interval.map_or(step, |interval| step % interval)
    }

    fn users(&self, resource: Resource, start: u32, cycles: u32) -> impl Iterator<Item = usize> {
        (start..start + cycles).filter_map(move |step| self.rows.get(&(resource, self.row(step)))).flatten().copied()
    }

    /// The first step in which nothing uses `resource`.
    fn first_free(&self, resource: Resource) -> u32 {
        self.first_free.get(&resource).copied().unwrap_or(0)
    }

    fn reserve(&mut self, resource: Resource, start: u32, cycles: u32, job: usize) {
        for step in start..start + cycles {
            self.rows.entry((resource, self.row(step))).or_default().push(job);
        }
        let free = self.first_free.entry(resource).or_default();
        while self.rows.contains_key(&(resource, *free)) {
            *free += 1;
        }
    }
}
