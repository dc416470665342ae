//! Each test moves the uses of a channel to steps that the checker must accept, and to the nearest that it must reject.

use super::{ChannelUse, Outcome};
use crate::base::logic::Scope;
use crate::ir::{Graph, text};
use crate::schedule::{self, Body, Control, Step};
use crate::spec::Options;

const WITHIN_ITERATION: &str = "overtakes a use of its channel";
const ACROSS_ITERATIONS: &str = "overtakes an earlier iteration's use of its channel";

const PUSH: &str = "push: 0 = push(c0) 1'd1, 8'd1";
const SECOND_PUSH: &str = "second_push: 0 = push(c0) 1'd1, 8'd2";
const POP: &str = "pop: 8 = pop(c0) 1'd1";
const SECOND_POP: &str = "second_pop: 8 = pop(c0) 1'd1";
/// A test that nothing uses would be dropped, so its result goes to another channel.
const TEST: &str = "test: 1 = test(c0) 1'd1 \n result: 0 = push(c1) 1'd1, test";
const CLEAR: &str = "clear: 0 = clear(c0) 1'd1";

/// More steps than any test uses.
const DEPTH: u32 = 8;

/// A line of a graph, and the step to put it in.
struct At(&'static str, u32);

/// The checker's verdict on a kernel that is a list of steps.
fn in_steps(uses: &[At]) -> Outcome {
    let graph = parse(&lines(uses));
    verdict(&graph, Scope::TOP, uses, |body| body.control = Control::Steps(vec![Step::unconditional(); DEPTH as usize]))
}

/// The checker's verdict on a pipelined loop, whose variable `odd` and its inverse `even` can be guards.
fn in_pipeline(interval: u32, cuts: &[u32], uses: &[At]) -> Outcome {
    let graph = parse(&format!(
        "each: 0 = loop(r1) 1'd1, 1'd0 () {{
           odd: 1 = variable
           even: 1 = not odd
           {}
           again even with even
         }}",
        lines(uses)
    ));
    let region = graph.entered_from(Scope::TOP).next().expect("the loop");
    verdict(&graph, region, uses, |body| {
        let Control::Pipeline(pipeline) = &mut body.control else { panic!("the loop is not pipelined") };
        pipeline.interval = interval;
        pipeline.depth = DEPTH;
        pipeline.exit = interval - 1;
        pipeline.cuts = cuts.to_vec();
    })
}

fn lines(uses: &[At]) -> String {
    uses.iter().map(|At(line, _)| *line).collect::<Vec<_>>().join("\n")
}

fn parse(body: &str) -> Graph {
    let source = format!(
        "channel c0 (name: \"queue\", kind: local, width: 8, slots: 4)
         channel c1 (name: \"results\", kind: local, width: 1, slots: 4)
         function kernel () {{
           {body}
         }}"
    );
    text::parse("test.graph", &source).expect("a valid graph")
}

/// Schedules `graph`, then lets `set_control` change the body of `region`, and moves each of `uses` to its step.
fn verdict(graph: &Graph, region: Scope, uses: &[At], set_control: impl FnOnce(&mut Body)) -> Outcome {
    let mut schedule = schedule::run(graph, &Options::default());
    assert_eq!(schedule.find_fault(graph), Ok(()), "the scheduler's own result");

    let body = schedule.bodies[region].as_mut().expect("a live region");
    set_control(body);
    let mut steps = uses.iter().map(|&At(_, step)| step);
    for &node in &graph.regions[region].nodes {
        let Some(ChannelUse { channel, .. }) = ChannelUse::of(graph, node) else { continue };
        let is_result = graph.tables.channels[channel].name == "results";
        let step = if is_result { DEPTH - 1 } else { steps.next().expect("a step for each use") };
        let slot = body.slots.get_mut(&node).expect("an effect has a slot");
        slot.start = step;
        slot.finish = step;
    }
    assert_eq!(steps.next(), None, "a use has been dropped");
    schedule.find_fault(graph)
}

#[track_caller]
fn accepted(outcome: Outcome) {
    assert_eq!(outcome, Ok(()));
}

#[track_caller]
fn rejected(outcome: Outcome, reason: &str) {
    let fault = outcome.expect_err("the schedule is wrong");
    assert!(fault.ends_with(reason), "{fault}");
}

#[test]
fn one_end_keeps_its_order() {
    for [first, second] in [[PUSH, SECOND_PUSH], [POP, SECOND_POP]] {
        accepted(in_steps(&[At(first, 0), At(second, 1)]));
        rejected(in_steps(&[At(first, 1), At(second, 0)]), WITHIN_ITERATION);
    }
}

#[test]
fn a_pop_follows_the_push_of_its_value() {
    accepted(in_steps(&[At(PUSH, 0), At(POP, 1)]));
    rejected(in_steps(&[At(PUSH, 0), At(POP, 0)]), WITHIN_ITERATION);
}

#[test]
fn a_push_follows_the_pop_that_makes_room() {
    accepted(in_steps(&[At(POP, 1), At(PUSH, 1)]));
    rejected(in_steps(&[At(POP, 1), At(PUSH, 0)]), WITHIN_ITERATION);
}

#[test]
fn a_test_sees_just_the_earlier_changes() {
    for change in [PUSH, POP, CLEAR] {
        accepted(in_steps(&[At(change, 0), At(TEST, 1)]));
        rejected(in_steps(&[At(change, 0), At(TEST, 0)]), WITHIN_ITERATION);
        accepted(in_steps(&[At(TEST, 1), At(change, 1)]));
        rejected(in_steps(&[At(TEST, 1), At(change, 0)]), WITHIN_ITERATION);
    }
}

#[test]
fn one_end_keeps_its_order_across_iterations() {
    for [first, second] in [[PUSH, SECOND_PUSH], [POP, SECOND_POP]] {
        accepted(in_pipeline(2, &[], &[At(first, 0), At(second, 1)]));
        rejected(in_pipeline(2, &[], &[At(first, 0), At(second, 3)]), ACROSS_ITERATIONS);
    }
}

#[test]
fn a_test_sees_the_pop_of_the_iteration_before() {
    accepted(in_pipeline(2, &[], &[At(TEST, 0), At(POP, 1)]));
    rejected(in_pipeline(2, &[], &[At(TEST, 0), At(POP, 2)]), ACROSS_ITERATIONS);
}

#[test]
fn a_pop_overtakes_an_earlier_push_only_at_a_cut() {
    accepted(in_pipeline(2, &[], &[At(POP, 0), At(PUSH, 1)]));
    rejected(in_pipeline(2, &[], &[At(POP, 0), At(PUSH, 2)]), ACROSS_ITERATIONS);
    accepted(in_pipeline(2, &[0], &[At(POP, 0), At(PUSH, 2)]));
}

#[test]
fn exclusive_guards_help_only_within_an_iteration() {
    let if_odd = "if_odd: 0 = push(c0) odd, 8'd1";
    let if_even = "if_even: 0 = push(c0) even, 8'd2";
    accepted(in_pipeline(2, &[], &[At(if_odd, 1), At(if_even, 0)]));
    rejected(in_pipeline(2, &[], &[At(if_odd, 3), At(if_even, 0)]), ACROSS_ITERATIONS);
}
