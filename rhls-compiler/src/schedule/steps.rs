//! Schedules a region as a list of steps, each run only if an operation in it is needed.
//!
//! All arms of a branch are scheduled together, and speculatively where that does no harm. A loop or call is a step of
//! its own that nothing is in flight across. The straight-line code between two of those is list-scheduled.

use std::collections::HashMap;

use super::arrival::Arrival;
use super::cost::Cost;
use super::guards::{is_on_bus, needs_guard};
use super::model::Model;
use super::order::Order;
use super::outline::{Outline, Part};
use super::partial::PartialSchedule;
use super::reasons::add_reason;
use super::{Body, Control, Slot, Step, UnitKind};
use crate::analysis::demand::{Cube, Literal, both, implies};
use crate::base::logic::{Scope, Value};
use crate::ir::Op;
use crate::ir::operands::{guard, site_of_final};
use crate::operator::Operator;

/// How many steps are searched for one that suits.
const SEARCHED: u32 = 32;
/// A longer conjunction may have lost literals.
const LONGEST_EXACT: usize = 16;

struct StepScheduler<'a> {
    model: &'a Model<'a>,
    order: &'a Order,
    costs: &'a [Cost],
    schedule: PartialSchedule<'a>,
    /// Those of the parts that are complete.
    steps: Vec<Step>,
}

pub(super) fn schedule(model: &Model, order: &Order) -> Body {
    let uses = order.unit_uses(model, true);
    let copies = |kind: UnitKind| match kind.operator {
        Operator::Multiply { .. } => uses[&kind].div_ceil(4).min(8),
        _ => (uses[&kind] / 16).clamp(1, 4),
    };
    let costs: Vec<Cost> = order.jobs.iter().map(|job| model.cost(job.node, true, copies)).collect();
    let schedule = PartialSchedule::new(model, order, &costs, None);
    let mut scheduler = StepScheduler { model, order, costs: &costs, schedule, steps: Vec::new() };
    let Outline { parts, warnings } = Outline::of(model, order);
    for part in parts {
        match part {
            Part::StraightLine(jobs) => scheduler.add_straight_line(jobs),
            Part::Site(job) => scheduler.add_site(job),
            Part::Join(jobs) => scheduler.add_join(&jobs),
        }
    }
    if order.region == Scope::TOP && has_effect_that_outlasts_its_step(model) {
        // Here the module waits for its last requests to be answered.
        scheduler.steps.push(Step::unconditional());
    }
    Body { warnings, ..scheduler.finish() }
}

fn has_effect_that_outlasts_its_step(model: &Model) -> bool {
    let graph = model.graph;
    let may_queue_outputs = model.timing.is_short_for_stalls() && graph.tables.completion.is_none();
    graph.operations().any(|(node, op)| match op {
        Op::Store(..) => is_on_bus(graph, node),
        Op::Push(channel) => {
            may_queue_outputs && graph.tables.channels[*channel].port().is_some() && graph.is_loop(graph[node].scope)
        }
        Op::Fetch(..) | Op::Abort => true,
        _ => false,
    })
}

/// Whether `step` runs whenever `cube` holds.
fn runs_whenever(step: &Step, cube: &[Literal]) -> bool {
    step.when.iter().any(|reason| implies(cube, reason))
}

/// A step before which a result of step `finish`, needed if `cube` holds, is sure to be in its register.
///
/// Skipping takes no cycle, so that is the step after the first one past `finish` that is sure to run.
fn settled_before(steps: &[Step], finish: u32, cube: &[Literal]) -> Option<u32> {
    let first = finish as usize + 1;
    let end = steps.len().min(first + SEARCHED as usize);
    let sure_to_run = (first..end).find(|step| runs_whenever(&steps[*step], cube))?;
    Some(sure_to_run as u32 + 1)
}

impl StepScheduler<'_> {
    fn next_step(&self) -> u32 {
        self.steps.len() as u32
    }

    fn add_straight_line(&mut self, jobs: Vec<usize>) {
        let first_step = self.next_step();
        // The jobs that need each new step. A region has a first step even if nothing needs it.
        let mut users: Vec<Vec<usize>> = if first_step == 0 { vec![Vec::new()] } else { Vec::new() };
        for job in self.order.by_priority(jobs) {
            if !self.schedule.needs_slot(job) {
                self.schedule.add_without_slot(job, Arrival::default());
                continue;
            }
            let earliest = self.schedule.earliest_start(job, Arrival::default());
            if !self.try_hoist(job, earliest) {
                let start = self.place(job, earliest, first_step);
                self.note_user(&mut users, job, start - first_step);
            }
        }
        for jobs in users {
            let when = self.reasons_for_next_step(&jobs);
            self.steps.push(Step { when, ..Step::default() });
        }
    }

    /// Places `job` before an earlier loop or call, in steps that run anyway.
    fn try_hoist(&mut self, job: usize, earliest: Arrival) -> bool {
        let graph = self.model.graph;
        let node = self.order.node(job);
        let cost = &self.costs[job];
        let may_meet_task = !self.model.tasks.is_empty() && graph.memory_of(node).is_some();
        if needs_guard(graph, node) || cost.min_latency > 0 || may_meet_task {
            return false;
        }
        let needed = self.model.demand.get(node);
        for start in earliest.step..earliest.step + SEARCHED {
            let finish = start + cost.latency;
            let Some(steps) = self.steps.get(start as usize..=finish as usize) else { break };
            let run_anyway = steps.iter().all(|step| step.site.is_none() && runs_whenever(step, &needed));
            if run_anyway && self.schedule.try_place(job, earliest.not_before(start)) {
                return true;
            }
        }
        false
    }

    /// Places `job` in the first step from `first_step` on that has a resource for it, and gives that step.
    fn place(&mut self, job: usize, earliest: Arrival, first_step: u32) -> u32 {
        let mut start = earliest.not_before(first_step.max(self.schedule.first_step_to_try(job)));
        while !self.schedule.try_place(job, start) {
            start = start.in_next_step();
        }
        start.step
    }

    /// Adds `job`, which starts in the step of `users[start]`, to the users of each step that it needs.
    fn note_user(&self, users: &mut Vec<Vec<usize>>, job: usize, start: u32) {
        let cost = &self.costs[job];
        let start = start as usize;
        let finish = start + cost.latency.max(cost.min_latency) as usize;
        if users.len() <= finish {
            users.resize(finish + 1, Vec::new());
        }
        // A memory port waits as long as it must, whichever steps run meanwhile.
        let needs_middle_steps = !is_on_bus(self.model.graph, self.order.node(job));
        for (step, jobs) in (start..).zip(&mut users[start..=finish]) {
            if needs_middle_steps || step == start || step == finish {
                jobs.push(job);
            }
        }
    }

    /// When the next step must run for the sake of `jobs`, in terms of what is known by then.
    fn reasons_for_next_step(&self, jobs: &[usize]) -> Vec<Cube> {
        if self.steps.is_empty() {
            return Step::unconditional().when;
        }
        let mut reasons = Vec::new();
        let mut is_testable = HashMap::new();
        for &job in jobs {
            let mut literals = self.model.demand.get(self.order.node(job)).to_vec();
            literals
                .retain(|literal| *is_testable.entry(literal.value).or_insert_with(|| self.is_testable(literal.value)));
            add_reason(&mut reasons, literals.into());
        }
        reasons
    }

    /// Whether the state machine can test `value` on its way into the next step to be added.
    fn is_testable(&self, value: Value) -> bool {
        let model = self.model;
        let Some(&job) = self.order.job_of.get(&value) else { return true };
        if model.graph.other(value) == Some(&Op::Variable) {
            return true;
        }
        if model.rematerialized.contains(value) {
            return self.order.jobs[job].operands.iter().all(|operand| self.is_testable(self.order.node(*operand)));
        }
        // A condition that comes later in the program has not been placed yet.
        let Some(slot) = self.schedule.slots[job] else { return false };
        if slot.finish >= self.next_step() {
            return false;
        }
        let control = model.timing.control();
        let leaves_time = self.schedule.arrivals[job].delay + control <= model.timing.budget()
            || model.required_slack[value] >= control;
        leaves_time || settled_before(&self.steps, slot.finish, &model.demand.get(value)).is_some()
    }

    fn add_site(&mut self, job: usize) {
        let site = self.order.node(job);
        let start = self.next_step();
        let mut step = Step { when: vec![self.entry_condition(site)], ..Step::default() };
        let mut slot = Slot { start, finish: start, resource: None };
        let body = self.model.graph.entered(site);
        if !self.model.tasks.contains(body) {
            step.site = Some(site);
        } else if !self.model.graph.regions[body].facts.is_lasting() {
            // A task takes one cycle to start, and has not finished until it is joined.
            slot.finish = u32::MAX;
        }
        self.steps.push(step);
        self.schedule.slots[job] = Some(slot);
        self.schedule.arrivals[job] = Arrival::at(start + 1);
    }

    /// A loop or call must not run in vain, so where its literals may say less than its guard, the guard is tested too.
    fn entry_condition(&self, site: Value) -> Cube {
        let graph = self.model.graph;
        let guard = guard(graph, site);
        let cube = self.model.demand.get(site);
        if cube.len() <= LONGEST_EXACT && !graph.is_zero(guard) {
            return cube;
        }
        let first_literals: Cube = cube.iter().take(LONGEST_EXACT).copied().collect();
        both(&first_literals, &[Literal { value: guard, holds: true }])
    }

    fn add_join(&mut self, tasks: &[usize]) {
        let step = self.next_step();
        self.steps.push(Step::unconditional());
        for &task in tasks {
            if let Some(slot) = &mut self.schedule.slots[task] {
                slot.finish = step;
            }
            self.schedule.arrivals[task] = Arrival::at(step + 1);
        }
    }

    fn finish(self) -> Body {
        let mut slots = self.schedule.slots_by_node();
        let steps = drop_idle_steps(self.steps, &mut slots);
        let graph = self.model.graph;
        let mut settled = HashMap::new();
        for job in &self.order.jobs {
            let node = job.node;
            let producer = if graph.other(node) == Some(&Op::Final) { site_of_final(graph, node) } else { node };
            if let Some(slot) = slots.get(&producer)
                && let Some(step) = settled_before(&steps, slot.finish, &self.model.demand.get(node))
            {
                settled.insert(node, step);
            }
        }
        Body { settled, ..Body::new(Control::Steps(steps), slots) }
    }
}

/// Drops the steps that no job needs, and renumbers `slots`. Their cycles become the `wait` of the next step.
fn drop_idle_steps(steps: Vec<Step>, slots: &mut HashMap<Value, Slot>) -> Vec<Step> {
    let mut kept = Vec::new();
    let mut new_numbers = Vec::new();
    let mut wait = 0;
    for step in steps {
        new_numbers.push(kept.len() as u32);
        if step.when.is_empty() {
            wait += 1;
        } else {
            kept.push(Step { wait, ..step });
            wait = 0;
        }
    }
    for slot in slots.values_mut() {
        slot.start = new_numbers[slot.start as usize];
        slot.finish = new_numbers[slot.finish as usize];
    }
    kept
}
