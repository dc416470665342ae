//! Chooses among the schedules of a loop: a list of steps, a static pipeline, or one that waits at run time.

use super::model::Model;
use super::order::Order;
use super::pipeline::Scheduler;
use super::requests::{self, Overlap};
use super::{Body, Control, Step};
use crate::Schedule;
use crate::analysis::demand::Conditions;
use crate::logic::Scope;

/// A loop with more accesses of one memory than this gains little from overlapping.
const MOST_ACCESSES: usize = 256;
/// Left to choose, it lets a pipeline wait at run time if that is expected to be this much faster.
const LEAST_SPEEDUP: f64 = 1.25;

/// The better of a pipeline and `sequential`, or what a directive asks for. The kernel's own iterations are its calls.
pub(super) fn choose(model: &Model, order: &Order, sequential: Body) -> Body {
    let (graph, request) = (model.graph, requests::overlap(model.graph, order.region));
    let may_overlap = graph.is_loop(order.region) || order.region == Scope::TOP && request.is_some();
    let (Control::Steps(steps), true) = (&sequential.control, may_overlap) else { return sequential };
    let keep = |why: &str| Body { limit: Some(why.to_owned()), ..sequential.clone() };
    if matches!(request, Some(Overlap::Never)) {
        return keep("a directive turns pipelining off");
    }
    if graph.entered_from(order.region).next().is_some() {
        return keep("it contains a loop or a call");
    }
    let has_queue = graph.tables.channels.values().any(|channel| channel.port().is_none()) || !order.aborts.is_empty();
    if order.region == Scope::TOP && (has_queue || order.jobs.iter().any(|job| model.is_on_bus(job.node))) {
        return keep("each call must wait for its memory ports and channels");
    }
    if order.effects.values().chain([&order.channel_uses]).any(|jobs| jobs.len() > MOST_ACCESSES) {
        return keep(&format!("it has more than {MOST_ACCESSES} accesses of one memory, or of channels"));
    }
    let trips = graph.regions[order.region].facts.typical_trips();
    let cycles = |body: &Body| match &body.control {
        Control::Pipeline(pipeline) => pipeline.cycles(trips),
        Control::Steps(steps) => trips * expected_cycles(model, order, steps),
    };
    let longest: u32 = steps.iter().map(|step| 1 + step.wait).sum();
    let mut scheduler = Scheduler::new(model, order);
    let can_iterate = order.unit_uses(model, true).keys().any(|kind| kind.iterative);
    let search = |scheduler: &mut Scheduler| {
        scheduler.iterative = true;
        if let Some(Overlap::Every(wanted)) = request {
            let small = can_iterate.then(|| scheduler.attempt(wanted).ok()).flatten();
            scheduler.iterative = false;
            return small.map_or_else(|| scheduler.search(wanted, longest.max(wanted)), Ok);
        }
        let small = scheduler.search(1, longest);
        if !can_iterate {
            return small;
        }
        // A divider that takes operands in every cycle is many times larger, so it must be much faster.
        scheduler.iterative = false;
        let to_beat = small.iter().chain([&sequential]).map(cycles).fold(f64::MAX, f64::min);
        scheduler.search(1, longest).ok().filter(|fast| 1.5 * cycles(fast) < to_beat).map_or(small, Ok)
    };
    let (mut best, mode) = (search(&mut scheduler), graph.mode(order.region, model.mode));
    if mode != Schedule::Static
        && order.region != Scope::TOP
        && !best.as_ref().is_ok_and(|body| body.limit.is_none())
        && scheduler.has_doubts()
    {
        scheduler.is_dynamic = true;
        let others = best.iter().chain(request.is_none().then_some(&sequential));
        let speedup = if mode == Schedule::Auto && request.is_none() { LEAST_SPEEDUP } else { 1.0 };
        let to_beat = others.map(cycles).fold(f64::MAX, f64::min) / speedup;
        best = search(&mut scheduler).ok().filter(|checked| cycles(checked) < to_beat).map_or(best, Ok);
    }
    match best {
        Ok(body) if request.is_some() => body,
        Ok(body) if cycles(&body) <= cycles(&sequential) => body,
        Ok(_) => keep("skipping the branches that are not taken is faster than overlapping iterations"),
        Err(limit) => limit.blame(model, order, sequential.clone()),
    }
}

/// The cycles of an iteration if each branch but the loop's own is taken half of the time.
fn expected_cycles(model: &Model, order: &Order, steps: &[Step]) -> f64 {
    let again = model.graph.regions[order.region].again.expect("a loop");
    let repeats = Conditions::default().cube(model.graph, again, true);
    let chance = |step: &Step| {
        let doubts = step.when.iter().map(|cube| cube.iter().filter(|literal| !repeats.contains(literal)).count());
        doubts.map(|count| 0.5f64.powi(count as i32)).sum::<f64>().min(1.0)
    };
    // A loop that has a memory port is there to use it, however many conditions guard that.
    steps.iter().map(|step| chance(step) + chance(step).max(0.5) * f64::from(step.wait)).sum()
}
