//! Chooses among the schedules of a loop: a list of steps, a static pipeline, or one that waits at run time.

use super::guards::is_on_bus;
use super::limit::Limit;
use super::model::Model;
use super::order::Order;
use super::pipeline::{ModuloScheduler, Variant};
use super::requests::{self, Pipelining};
use super::{Body, Control, Step};
use crate::analysis::demand::Conditions;
use crate::base::logic::Scope;
use crate::spec::Schedule as Mode;

/// A loop with more accesses of one memory than this gains little from overlapping.
const MOST_ACCESSES: usize = 256;

/// The better of a pipeline and `sequential`, or what a directive asks for. The kernel's own iterations are its calls.
pub(super) fn choose(model: &Model, order: &Order, sequential: Body) -> Body {
    let request = requests::pipelining(model.graph, order.region);
    let has_iterations = model.graph.is_loop(order.region) || order.region == Scope::TOP && request.is_some();
    if !has_iterations || model.graph.regions[order.region].facts.role.is_some() {
        return sequential;
    }
    let requested_interval = match request {
        Some(Pipelining::Off) => return limited(sequential, "a directive turns pipelining off"),
        Some(Pipelining::Interval(interval)) => Some(interval),
        None if model.graph.tables.economy.has_no_pipelines => return limited(sequential, "the limits on area"),
        None => None,
    };
    if let Some(obstacle) = obstacle(model, order) {
        return limited(sequential, &obstacle);
    }

    let scheduler = ModuloScheduler::new(model, order);
    let chooser = Chooser { model, order, scheduler, sequential: &sequential, requested_interval };
    match chooser.best_pipeline() {
        Ok(pipeline) if requested_interval.is_some() => pipeline,
        Ok(pipeline) if chooser.cycles(&pipeline) <= chooser.cycles(&sequential) => pipeline,
        Ok(_) => limited(sequential, "skipping the branches that are not taken is faster than overlapping iterations"),
        Err(limit) => limit.blame(model, order, sequential),
    }
}

fn limited(body: Body, why: &str) -> Body {
    Body { limit: Some(why.to_owned()), ..body }
}

/// What rules out a pipeline of any interval.
fn obstacle(model: &Model, order: &Order) -> Option<String> {
    let graph = model.graph;
    let effects = &order.effects;
    if graph.regions[order.region].facts.is_fallback {
        return Some("it runs only if arguments overlap".to_owned());
    }
    if graph.entered_from(order.region).next().is_some() {
        return Some("it contains a loop or a call".to_owned());
    }
    if order.region == Scope::TOP {
        let has_queue = graph.tables.channels.values().any(|channel| channel.port().is_none());
        let has_memory_port = order.jobs.iter().any(|job| is_on_bus(graph, job.node));
        if has_queue || has_memory_port || !effects.aborts.is_empty() {
            return Some("each call must wait for its memory ports and channels".to_owned());
        }
    }
    let mut lists = effects.accesses.values().chain([&effects.prints, &effects.channel_uses]);
    if lists.any(|jobs| jobs.len() > MOST_ACCESSES) {
        return Some(format!("it has more than {MOST_ACCESSES} accesses of one memory, or of channels"));
    }
    None
}

struct Chooser<'a> {
    model: &'a Model<'a>,
    order: &'a Order,
    scheduler: ModuloScheduler<'a>,
    sequential: &'a Body,
    requested_interval: Option<u32>,
}

impl Chooser<'_> {
    /// A static pipeline, unless one that waits at run time is allowed and enough faster.
    fn best_pipeline(&self) -> Result<Body, Limit> {
        let mode = self.model.mode(self.order.region);
        let fixed = self.search(false);
        let is_at_best_interval = fixed.as_ref().is_ok_and(|body| body.limit.is_none());
        let may_wait = mode != Mode::Static && self.order.region != Scope::TOP;
        if is_at_best_interval || !may_wait || !self.scheduler.may_gain_by_waiting() {
            return fixed;
        }
        let is_free_to_choose = mode == Mode::Auto && self.requested_interval.is_none();
        let speedup = if is_free_to_choose { self.model.policy.least_speedup_by_waiting } else { 1.0 };
        match self.search(true) {
            Ok(dynamic) if self.cycles(&dynamic) < self.cycles_to_beat(&fixed) / speedup => Ok(dynamic),
            _ => fixed,
        }
    }

    /// A pipeline with small, iterative units, unless pipelined ones are needed or much faster.
    fn search(&self, is_dynamic: bool) -> Result<Body, Limit> {
        let small_units = Variant { iterative: true, is_dynamic };
        let fast_units = Variant { iterative: false, is_dynamic };
        let can_iterate = self.order.unit_uses(self.model, true).keys().any(|kind| kind.iterative);
        let longest = self.longest_interval();

        if let Some(interval) = self.requested_interval {
            if can_iterate && let Ok(small) = self.scheduler.attempt(small_units, interval) {
                return Ok(small);
            }
            return self.scheduler.search(fast_units, interval, longest.max(interval));
        }
        let small = self.scheduler.search(small_units, 1, longest);
        if !can_iterate {
            return small;
        }
        match self.scheduler.search(fast_units, 1, longest) {
            Ok(fast) if self.model.policy.least_speedup_by_units * self.cycles(&fast) < self.cycles_to_beat(&small) => {
                Ok(fast)
            }
            _ => small,
        }
    }

    /// The cycles of an iteration that overlaps no other, and skips no step.
    fn longest_interval(&self) -> u32 {
        let Control::Steps(steps) = &self.sequential.control else { unreachable!("a list of steps") };
        steps.iter().map(|step| 1 + step.wait).sum()
    }

    /// The cycles of the best schedule so far: `pipeline`, or the list of steps if no directive rules that out.
    fn cycles_to_beat(&self, pipeline: &Result<Body, Limit>) -> f64 {
        let mut cycles = f64::MAX;
        if let Ok(pipeline) = pipeline {
            cycles = cycles.min(self.cycles(pipeline));
        }
        if self.requested_interval.is_none() {
            cycles = cycles.min(self.cycles(self.sequential));
        }
        cycles
    }

    /// The cycles that a run of the loop is expected to take.
    fn cycles(&self, body: &Body) -> f64 {
        let trips = self.model.graph.regions[self.order.region].facts.typical_trips();
        match &body.control {
            Control::Pipeline(pipeline) => pipeline.cycles(trips),
            Control::Steps(steps) => trips * self.iteration_cycles(steps),
        }
    }

    /// The cycles of an iteration if each branch but the loop's own is taken half of the time.
    fn iteration_cycles(&self, steps: &[Step]) -> f64 {
        let graph = self.model.graph;
        let again = graph.regions[self.order.region].again.expect("a loop");
        let repeats = Conditions::default().cube(graph, again, true);
        let mut cycles = 0.0;
        for step in steps {
            let mut probability: f64 = 0.0;
            for cube in &step.when {
                let branches = cube.iter().filter(|literal| !repeats.contains(literal)).count();
                probability += 0.5f64.powi(branches as i32);
            }
            let probability = probability.min(1.0);
            // A loop that has a memory port is there to use it, however many conditions guard that.
            cycles += probability + probability.max(0.5) * f64::from(step.wait);
        }
        cycles
    }
}
