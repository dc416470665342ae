//! Schedules a loop at one interval, by raising lower bounds until every loop-carried dependence is kept.
//!
//! An iteration is list-scheduled as if nothing came from the one before. Whatever then turns out to start too soon
//! gets a lower bound, and the iteration is scheduled again. Bounds that keep rising lie on a recurrence that is too
//! long.
//!
//! Take `x = f(x)` at an interval of 2, where `f` gives its result two steps after it starts.
//!
//! ```text
//! round   `x` is read in step   its next value is in a register in step   which, for the next iteration, is step
//!   1              0                                3                                        1
//!   2              1                                4                                        2
//! ```
//!
//! The bound on `x` rises in every round, so the interval is too short. At 3, the first round keeps the dependence.

use std::collections::{HashMap, VecDeque};

use super::arrival::Arrival;
use super::cost::Cost;
use super::guards::{may_speculate, needs_guard};
use super::limit::Limit;
use super::model::Model;
use super::order::Order;
use super::partial::PartialSchedule;
use super::pipeline::{ModuloScheduler, Techniques, Variant};
use super::waits::{self, Interlock, Waits};
use super::{Body, Control, Pipeline};
use crate::base::logic::Value;
use crate::device::timing::Delay;

/// A bound that rises in more rounds than this is taken to rise for ever.
const MOST_RAISES: u32 = 6;
/// The most comparators that a pipeline may have to keep accesses in order.
const MOST_COMPARISONS: usize = 128;

pub(super) struct Relaxation<'a> {
    scheduler: &'a ModuloScheduler<'a>,
    model: &'a Model<'a>,
    order: &'a Order,
    variant: Variant,
    interval: u32,
    techniques: Techniques,
    /// How far a recurrence may overrun the cycle's budget.
    leeway: Delay,
    costs: Vec<Cost>,
}

/// The schedule that one round gives to an iteration.
struct Iteration<'a> {
    schedule: PartialSchedule<'a>,
    /// When each variable can take its next value.
    updates: Vec<Arrival>,
    /// When it is known whether there is a next iteration.
    exit: Arrival,
}

/// `job` may start no sooner than `earliest`.
struct Constraint {
    job: usize,
    earliest: Arrival,
    /// What to report if it cannot be met.
    limit: Limit,
}

/// What each round hands to the next. Both lists have an entry for each job.
struct LowerBounds {
    earliest: Vec<Arrival>,
    /// The rounds in which the bound has risen.
    raises: Vec<u32>,
}

/// A job that has found its resources taken.
struct Unplaced {
    job: usize,
    /// The first in which it could start.
    step: u32,
    /// Earlier users of them that it could share with, if they started in that step too.
    rivals: Vec<usize>,
}

impl Unplaced {
    /// Holds the rivals back for the next round, if there are any.
    fn delay_rivals(self, bounds: &mut LowerBounds) -> Result<(), Limit> {
        if self.rivals.is_empty() {
            return Err(Limit::Resource(self.job));
        }
        for rival in self.rivals {
            bounds.earliest[rival] = bounds.earliest[rival].not_before(self.step);
            bounds.raises[rival] += 1;
            if bounds.raises[rival] > MOST_RAISES {
                return Err(Limit::Sharing(self.job));
            }
        }
        Ok(())
    }
}

impl<'a> Relaxation<'a> {
    pub(super) fn new(
        scheduler: &'a ModuloScheduler<'a>,
        variant: Variant,
        interval: u32,
        costs: &[Cost],
        techniques: Techniques,
    ) -> Self {
        let ModuloScheduler { model, order, .. } = *scheduler;
        let leeway = if techniques.use_margin { model.timing.leeway() } else { 0 };
        let mut costs = costs.to_vec();
        for (cost, &is_on_recurrence) in costs.iter_mut().zip(&scheduler.is_on_recurrence) {
            cost.leeway = if is_on_recurrence { leeway } else { 0 };
        }
        Self { scheduler, model, order, variant, interval, techniques, leeway, costs }
    }

    pub(super) fn run(&self) -> Result<Body, Limit> {
        let jobs = self.order.jobs.len();
        let mut bounds = LowerBounds { earliest: vec![Arrival::default(); jobs], raises: vec![0; jobs] };
        loop {
            let iteration = match self.schedule_iteration(&bounds) {
                Ok(iteration) => iteration,
                Err(unplaced) => {
                    unplaced.delay_rivals(&mut bounds)?;
                    continue;
                }
            };

            let mut constraints = VecDeque::new();
            self.wait_for_variables(&iteration, &mut constraints);
            self.wait_for_exit_test(&iteration, &mut constraints);
            let interlocks = self.wait_for_effects(&iteration, &mut constraints);
            let cuts = self.waits(&iteration).cuts(&interlocks);
            self.start_after_cuts(&iteration, &cuts, &mut constraints);

            let has_raised = self.raise_bounds(&iteration, constraints, &mut bounds)?;
            if !has_raised {
                return self.finish(&iteration, cuts, interlocks);
            }
        }
    }

    fn waits<'b>(&'b self, iteration: &'b Iteration) -> Waits<'b> {
        Waits { model: self.model, order: self.order, schedule: &iteration.schedule, interval: self.interval }
    }

    fn schedule_iteration(&self, bounds: &LowerBounds) -> Result<Iteration<'_>, Unplaced> {
        let schedule = self.list_schedule(bounds)?;
        let region = &self.model.graph.regions[self.order.region];
        let mut updates = Vec::new();
        for (variable, &next) in region.next.iter().enumerate() {
            let multiplexer = self.model.update_delay(region, variable);
            updates.push(schedule.with_room_for(schedule.arrival_of(next), multiplexer, self.leeway));
        }
        let again = region.again.map_or(Arrival::default(), |again| schedule.arrival_of(again));
        let exit = schedule.with_room_for(again, self.model.timing.lut, self.leeway).not_before(self.interval - 1);
        Ok(Iteration { schedule, updates, exit })
    }

    fn list_schedule(&self, bounds: &LowerBounds) -> Result<PartialSchedule<'_>, Unplaced> {
        let mut schedule = PartialSchedule::new(self.model, self.order, &self.costs, Some(self.interval));
        for &job in &self.scheduler.by_priority {
            if !schedule.needs_slot(job) {
                schedule.add_without_slot(job, bounds.earliest[job]);
                continue;
            }
            let earliest = schedule.earliest_start(job, bounds.earliest[job]);
            // The reservations repeat after one interval, so a longer search would find nothing new.
            // But the job may join an exclusive access in a later step.
            let end = earliest.step + self.interval;
            let is_placed = (earliest.step..end).any(|step| schedule.try_place(job, earliest.not_before(step)))
                || schedule
                    .steps_to_share(job, end)
                    .into_iter()
                    .any(|it| schedule.try_place(job, earliest.not_before(it)));
            if !is_placed {
                return Err(Unplaced {
                    job,
                    step: earliest.step,
                    rivals: schedule.exclusive_rivals(job, earliest.step),
                });
            }
        }
        Ok(schedule)
    }

    /// When the next iteration, counting its own steps, can use what this one has at `arrival`.
    fn in_next_iteration(&self, arrival: Arrival) -> Arrival {
        if self.techniques.forward && arrival.step >= self.interval {
            let forwarded = Arrival::during(arrival.step - self.interval, arrival.delay + self.model.timing.mux(2));
            Arrival { rank: arrival.rank, ..forwarded }
        } else {
            // It goes through a register.
            Arrival::at((arrival.step + 1).saturating_sub(self.interval))
        }
    }

    fn wait_for_variables(&self, iteration: &Iteration, constraints: &mut VecDeque<Constraint>) {
        for (job, &update) in iteration.updates.iter().enumerate() {
            let earliest = self.in_next_iteration(update);
            constraints.push_back(Constraint { job, earliest, limit: Limit::Variable(job) });
        }
    }

    /// An effect must not happen until its iteration is known to be needed.
    fn wait_for_exit_test(&self, iteration: &Iteration, constraints: &mut VecDeque<Constraint>) {
        let graph = self.model.graph;
        let earliest = self.in_next_iteration(iteration.exit);
        for job in self.order.effects.all() {
            let node = self.order.node(job);
            let is_speculative = self.techniques.speculate && may_speculate(graph, node);
            if needs_guard(graph, node) && !is_speculative {
                constraints.push_back(Constraint { job, earliest, limit: Limit::Exit(job) });
            }
        }
    }

    /// Keeps each loop-carried dependence between effects. Gives the checks for those that are kept at run time.
    fn wait_for_effects(&self, iteration: &Iteration, constraints: &mut VecDeque<Constraint>) -> Vec<Interlock> {
        let schedule = &iteration.schedule;
        let waits = self.waits(iteration);
        let mut interlocks = Vec::new();
        for carried in &self.scheduler.carried {
            let job = carried.later;
            let head_start = carried.distance.saturating_mul(self.interval);
            let mut step = (schedule.start(carried.earlier) + carried.gap).saturating_sub(head_start);
            let is_violated = schedule.start(job) < step;
            if is_violated && self.variant.is_dynamic && waits::is_ambiguous(self.model, self.order, carried) {
                interlocks.push(waits.interlock(carried));
                step = step.min(waits.earliest_check(carried));
            }
            constraints.push_back(Constraint { job, earliest: Arrival::at(step), limit: Limit::Memory(job) });
        }
        interlocks
    }

    /// Moves the jobs that cannot wait to the last cut, after which nothing does.
    fn start_after_cuts(&self, iteration: &Iteration, cuts: &[u32], constraints: &mut VecDeque<Constraint>) {
        let Some(&last_cut) = cuts.last() else { return };
        for job in self.waits(iteration).cannot_wait(last_cut) {
            constraints.push_back(Constraint { job, earliest: Arrival::at(last_cut), limit: Limit::Wait(job) });
        }
    }

    /// Raises the bound of each job that may break a constraint, and tells whether there was any.
    fn raise_bounds(
        &self,
        iteration: &Iteration,
        mut constraints: VecDeque<Constraint>,
        bounds: &mut LowerBounds,
    ) -> Result<bool, Limit> {
        let mut is_raised = vec![false; self.order.jobs.len()];
        while let Some(Constraint { job, earliest, limit }) = constraints.pop_front() {
            // A slot does not say when in its step the job starts, so only a later step is sure to keep a delay.
            let first_safe_step = if earliest.delay > 0 { earliest.step + 1 } else { earliest.step };
            let is_met = iteration.schedule.slots[job].is_some_and(|slot| slot.start >= first_safe_step);
            let bound = bounds.earliest[job].latest(earliest);
            if is_met || bound == bounds.earliest[job] {
                continue;
            }
            bounds.earliest[job] = bound;
            if !is_raised[job] {
                is_raised[job] = true;
                bounds.raises[job] += 1;
            }
            if bounds.raises[job] > MOST_RAISES {
                return Err(limit);
            }
            // Otherwise a shift register would take one round for each of its words.
            if let Some(copies) = self.scheduler.copied_into.get(&self.order.node(job)) {
                let earliest = self.in_next_iteration(bound);
                for &copy in copies {
                    constraints.push_back(Constraint { job: copy, earliest, limit: Limit::Variable(copy) });
                }
            }
        }
        Ok(is_raised.contains(&true))
    }

    fn finish(&self, iteration: &Iteration, cuts: Vec<u32>, interlocks: Vec<Interlock>) -> Result<Body, Limit> {
        let comparisons: usize = interlocks.iter().map(|interlock| interlock.pending.len()).sum();
        if comparisons > MOST_COMPARISONS {
            return Err(Limit::Memory(self.order.job_of[&interlocks[0].later]));
        }
        let variables = &self.model.graph.regions[self.order.region].variables;
        let updates: HashMap<Value, u32> =
            variables.iter().zip(&iteration.updates).map(|(variable, update)| (*variable, update.step)).collect();
        let last_update = updates.values().copied().max().unwrap_or(0);
        let last_result = iteration.schedule.last_step().unwrap_or(0);
        let exit = iteration.exit.step;
        let waits = self.waits(iteration);
        let pipeline = Pipeline {
            interval: self.interval,
            depth: exit.max(last_update).max(last_result) + 1,
            exit,
            updates,
            cuts,
            waiting_share: waits.waiting_share(&interlocks),
            interlocks,
            checks_ahead: waits.checks_ahead(),
            port_conflict_cycles: waits.port_conflict_cycles(),
        };
        Ok(Body::new(Control::Pipeline(pipeline), iteration.schedule.slots_by_node()))
    }
}
