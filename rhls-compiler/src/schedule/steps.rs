//! Schedules a region as a list of steps, each run only if an operation in it is needed.
//!
//! All arms of a branch are scheduled together, and speculatively where that does no harm. A loop or call is a step of
//! its own that nothing is in flight across; the code before it is a stretch.

use std::collections::HashMap;

use super::model::{Cost, Model, needs_guard};
use super::order::Order;
use super::outline::{Outline, Part};
use super::placer::{Placer, Ready};
use super::{Body, Control, Slot, Step, UnitKind};
use crate::analysis::demand::{Cube, Literal, both, either, implies};
use crate::graph::Op;
use crate::logic::{Scope, Value};
use crate::operator::Operator;

/// A step with more reasons to run than this keeps only what they have in common.
const MOST_CUBES: usize = 6;
/// How many steps are searched for one that suits.
const SEARCHED: u32 = 32;
/// A longer conjunction may have lost literals.
const LONGEST_EXACT: usize = 16;

struct Scheduler<'a> {
    model: &'a Model<'a>,
    order: &'a Order,
    costs: &'a [Cost],
    placer: Placer<'a>,
    /// Those of the stretches that are complete.
    steps: Vec<Step>,
}

pub(super) fn schedule(model: &Model, order: &Order) -> Body {
    let graph = model.graph;
    let uses = order.unit_uses(model, true);
    let copies = |kind: UnitKind| match kind.operator {
        Operator::Multiply { .. } => uses[&kind].div_ceil(4).min(8),
        _ => (uses[&kind] / 16).clamp(1, 4),
    };
    let costs: Vec<Cost> = order.jobs.iter().map(|job| model.cost(job.node, true, copies)).collect();
    let placer = Placer::new(model, order, &costs, None);
    let mut scheduler = Scheduler { model, order, costs: &costs, placer, steps: Vec::new() };
    let Outline { parts, warnings } = Outline::of(model, order);
    for part in parts {
        match part {
            Part::Stretch(jobs) => scheduler.add_stretch(jobs),
            Part::Site(job) => scheduler.add_site(job),
            Part::Join(jobs) => scheduler.add_join(&jobs),
        }
    }
    let outlasts_its_step = |(node, op): (Value, &Op)| match op {
        Op::Store(..) => model.is_on_bus(node),
        op => matches!(op, Op::Fetch(..) | Op::Abort),
    };
    if order.region == Scope::TOP && graph.operations().any(outlasts_its_step) {
        // Here the module waits for its last requests to be answered.
        scheduler.steps.push(Step { when: vec![Cube::default()], ..Step::default() });
    }
    Body { warnings, ..scheduler.finish() }
}

/// Whether `step` runs whenever `cube` holds.
fn is_sure(step: &Step, cube: &[Literal]) -> bool {
    step.when.iter().any(|reason| implies(cube, reason))
}

/// The step after the first one past `finish` that runs whenever `cube` holds.
fn settled(steps: &[Step], finish: u32, cube: &[Literal]) -> Option<u32> {
    let later = steps.iter().zip(1..).skip(finish as usize + 1).take(SEARCHED as usize);
    later.filter(|(step, _)| is_sure(step, cube)).map(|(_, next)| next).next()
}

fn add_reason(reasons: &mut Vec<Cube>, cube: Cube) {
    if reasons.iter().any(|reason| implies(&cube, reason)) {
        return;
    }
    reasons.retain(|reason| !implies(reason, &cube));
    let is_opposite = |reason: &Cube| {
        let mut differing = reason.iter().zip(cube.iter()).filter(|(left, right)| left != right);
        reason.len() == cube.len()
            && differing.next().is_some_and(|it| it.0.value == it.1.value)
            && differing.next().is_none()
    };
    let merged = reasons.iter().find(|reason| is_opposite(reason)).map(|reason| either(reason, &cube));
    let crowded = || reasons.iter().map(|reason| either(reason, &cube)).max_by_key(|common| common.len());
    match merged.or_else(|| crowded().filter(|_| reasons.len() >= MOST_CUBES)) {
        Some(weaker) => add_reason(reasons, weaker),
        None => reasons.push(cube),
    }
}

impl Scheduler<'_> {
    fn add_stretch(&mut self, jobs: Vec<usize>) {
        let open = self.steps.len() as u32;
        // The jobs that need each new step.
        let mut users: Vec<Vec<usize>> = vec![Vec::new(); usize::from(open == 0)];
        for job in self.order.by_urgency(jobs) {
            let Some(ready) = self.placer.earliest(job, Ready::default()) else { continue };
            if self.try_hoist(job, ready) {
                continue;
            }
            let mut ready = ready.from(open.max(self.placer.crowded_until(job)));
            while !self.placer.try_place(job, ready) {
                ready = ready.from(ready.step + 1);
            }
            let (start, finish) =
                (ready.step - open, ready.step - open + self.costs[job].latency.max(self.costs[job].hold));
            users.resize(users.len().max(finish as usize + 1), Vec::new());
            // A memory port waits as long as it must, whichever steps run meanwhile.
            let stride = if self.model.is_on_bus(self.order.jobs[job].node) { (finish - start).max(1) } else { 1 };
            (start..=finish).step_by(stride as usize).for_each(|step| users[step as usize].push(job));
        }
        for jobs in users {
            let (mut when, mut known) = (Vec::new(), HashMap::new());
            if self.steps.is_empty() {
                when.push(Cube::default());
            }
            for job in jobs {
                let cube = self.model.demand.get(self.order.jobs[job].node);
                let testable =
                    cube.iter().filter(|it| *known.entry(it.value).or_insert_with(|| self.is_decided(it.value)));
                add_reason(&mut when, testable.copied().collect());
            }
            self.steps.push(Step { when, ..Step::default() });
        }
    }

    /// Places `job` before an earlier loop or call, in steps that run anyway.
    fn try_hoist(&mut self, job: usize, ready: Ready) -> bool {
        let (node, latency) = (self.order.jobs[job].node, self.costs[job].latency as usize);
        let cube = self.model.demand.get(node);
        !needs_guard(self.model.graph, node)
            && self.costs[job].hold == 0
            && (self.model.tasks.is_empty() || self.model.graph.other(node).and_then(Op::memory).is_none())
            && (ready.step..ready.step + SEARCHED).any(|start| {
                let steps = self.steps.get(start as usize..=start as usize + latency);
                steps.is_some_and(|steps| steps.iter().all(|step| step.site.is_none() && is_sure(step, &cube)))
                    && self.placer.try_place(job, ready.from(start))
            })
    }

    /// Whether the state machine can test `value` on its way into the next step to be added.
    fn is_decided(&self, value: Value) -> bool {
        let (model, next) = (self.model, self.steps.len() as u32);
        let Some(&job) = self.order.index.get(&value) else { return true };
        // A condition that comes later in the program has not been placed yet, and nor have its leaves.
        let Some(slot) = self.placer.slots[job] else {
            let is_variable = model.graph.other(value) == Some(&Op::Variable);
            let leaves = || self.order.jobs[job].operands.iter().map(|operand| self.order.jobs[*operand].node);
            return is_variable || model.floating.contains(value) && leaves().all(|leaf| self.is_decided(leaf));
        };
        let delay = self.placer.ready[job].delay;
        let in_time =
            delay + model.timing.control() <= model.timing.budget() || model.reserve[value] >= model.timing.control();
        slot.finish < next && (in_time || settled(&self.steps, slot.finish, &model.demand.get(value)).is_some())
    }

    fn add_site(&mut self, job: usize) {
        let (site, step) = (self.order.jobs[job].node, self.steps.len() as u32);
        let (guard, mut cube) = (self.model.graph[site].inputs[0], self.model.demand.get(site));
        if cube.len() > LONGEST_EXACT || self.model.graph.is_zero(guard) {
            cube = both(&cube[..cube.len().min(LONGEST_EXACT)].into(), &[Literal { value: guard, holds: true }]);
        }
        // A task takes one cycle to start, and has not finished until it is joined.
        let is_task = self.model.tasks.contains(self.model.graph.entered(site));
        self.steps.push(Step { site: (!is_task).then_some(site), when: vec![cube], wait: 0 });
        self.placer.slots[job] =
            Some(Slot { start: step, finish: if is_task { u32::MAX } else { step }, resource: None });
        self.placer.ready[job] = Ready::at(step + 1);
    }

    fn add_join(&mut self, jobs: &[usize]) {
        let step = self.steps.len() as u32;
        self.steps.push(Step { when: vec![Cube::default()], ..Step::default() });
        for &job in jobs {
            self.placer.slots[job].iter_mut().for_each(|slot| slot.finish = step);
            self.placer.ready[job] = Ready::at(step + 1);
        }
    }

    /// Drops the steps that only wait.
    fn finish(self) -> Body {
        let (mut steps, mut numbers, mut wait) = (Vec::new(), Vec::new(), 0);
        for step in self.steps {
            numbers.push(steps.len() as u32);
            if step.when.is_empty() {
                wait += 1;
            } else {
                steps.push(Step { wait: std::mem::take(&mut wait), ..step });
            }
        }
        let mut slots = self.placer.slots_by_node();
        for slot in slots.values_mut() {
            (slot.start, slot.finish) = (numbers[slot.start as usize], numbers[slot.finish as usize]);
        }
        let graph = self.model.graph;
        let settle = |node: Value| {
            let source = if graph.other(node) == Some(&Op::Final) { graph[node].inputs[0] } else { node };
            Some((node, settled(&steps, slots.get(&source)?.finish, &self.model.demand.get(node))?))
        };
        let settled = self.order.jobs.iter().filter_map(|job| settle(job.node)).collect();
        Body { control: Control::Steps(steps), slots, settled, limit: None, blame: None, warnings: Vec::new() }
    }
}
