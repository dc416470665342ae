//! Each test moves the uses of a channel or a memory to steps that the checker must accept, and to the nearest that it must reject.

use super::Outcome;
use crate::base::logic::Scope;
use crate::ir::{Graph, text};
use crate::schedule::{self, Body, Control, Step};
use crate::spec::Options;

const WITHIN_ITERATION: &str = "overtakes a use of its channel";
const ACROSS_ITERATIONS: &str = "overtakes an earlier iteration's use of its channel";
const SITE_AT_MEMORY: &str = "is out of order with a loop or call at a memory";
const SITE_AT_CHANNEL: &str = "is out of order with a loop or call at a channel";

const PUSH: &str = "push: 0 = push(c0) 1'd1, 8'd1";
const SECOND_PUSH: &str = "second_push: 0 = push(c0) 1'd1, 8'd2";
const POP: &str = "pop: 8 = pop(c0) 1'd1";
const SECOND_POP: &str = "second_pop: 8 = pop(c0) 1'd1";
/// A test that nothing uses would be dropped, so its result goes to another channel.
const TEST: &str = "test: 1 = empty(c0) 1'd1 \n result: 0 = push(c1) 1'd1, test";
const CLEAR: &str = "clear: 0 = clear(c0) 1'd1";
const STORE: &str = "store: 0 = store(m0) 1'd1, 1'd0, 1'd1, 1'd1";
const LOAD: &str = "load: 1 = load(m0) 1'd1, 1'd0, 1'd1 \n loaded: 0 = push(c1) 1'd1, load";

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

/// A loop or a call, with the line of a graph that is inside it.
#[derive(Clone, Copy)]
enum Site {
    Loop(&'static str),
    Call(&'static str),
}

/// Where a use stands in the program.
enum Side {
    Before,
    After,
}

/// The checker's verdict on one use beside a `site` that runs from step 2 to step 4, as a task does.
fn beside(site: Site, side: Side, plain: At) -> Outcome {
    // Both may be the same line, whose labels must then differ. The site's results go to a channel of their own.
    let inside = |line: &str| {
        let line = line.replace("(c1)", "(c2)").replace(", test", ", test2").replace(", load", ", load2");
        line.replace(": ", "2: ")
    };
    let (declaration, entry) = match site {
        Site::Loop(line) => {
            let body = format!("odd: 1 = variable \n even: 1 = not odd \n {} \n again even with even", inside(line));
            (String::new(), format!("each: 0 = loop(r1) 1'd1, 1'd0 () {{\n {body} \n}}"))
        }
        Site::Call(line) => {
            (format!("function shared () {{\n {} \n}}", inside(line)), "once: 0 = call(shared) 1'd1".into())
        }
    };
    let graph = parse(&match side {
        Side::Before => format!("{declaration} \n {} \n {entry}", plain.0),
        Side::After => format!("{declaration} \n {entry} \n {}", plain.0),
    });
    verdict(&graph, Scope::TOP, &[plain], |body| {
        body.control = Control::Steps(vec![Step::unconditional(); DEPTH as usize]);
        let entered = graph.entered_from(Scope::TOP).next().expect("the site");
        let slot = body.slots.get_mut(&graph.regions[entered].sites[0]).expect("a site has a slot");
        slot.start = 2;
        slot.finish = 4;
    })
}

fn lines(uses: &[At]) -> String {
    uses.iter().map(|At(line, _)| *line).collect::<Vec<_>>().join("\n")
}

fn parse(body: &str) -> Graph {
    let source = format!(
        "object o0 (name: \"data\")
         memory m0 (name: \"data\", object: \"o0\", kind: ram_port, width: 1, depth: 2)
         channel c0 (name: \"queue\", kind: local, width: 8, slots: 4)
         channel c1 (name: \"results\", kind: local, width: 1, slots: 4)
         channel c2 (name: \"results\", kind: local, width: 1, slots: 4)
         function kernel () {{
           {body}
         }}"
    );
    text::parse("test.graph", &source).expect("a valid graph")
}

/// Schedules `graph`, then lets `set_control` change the body of `region`, and moves each of `uses` to its step.
fn verdict(graph: &Graph, region: Scope, uses: &[At], set_control: impl FnOnce(&mut Body)) -> Outcome {
    let mut schedule = schedule::run(graph, graph.live_regions(), &Options::default(), schedule::Policy::default());
    assert_eq!(schedule.find_fault(graph), Ok(()), "the scheduler's own result");

    let body = schedule.bodies[region].as_mut().expect("a live region");
    set_control(body);
    let mut steps = uses.iter().map(|&At(_, step)| step);
    for &node in &graph.regions[region].nodes {
        let Some(op) = graph.other(node).filter(|op| op.is_effect() && op.region().is_none()) else { continue };
        let is_result = op.channel().is_some_and(|channel| graph.tables.channels[channel].name == "results");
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

#[test]
fn an_access_stays_on_its_side_of_a_site_that_it_may_meet() {
    for kind in [Site::Loop, Site::Call] {
        for [inside, plain] in [[STORE, LOAD], [LOAD, STORE], [STORE, STORE]] {
            accepted(beside(kind(inside), Side::Before, At(plain, 1)));
            rejected(beside(kind(inside), Side::Before, At(plain, 2)), SITE_AT_MEMORY);
            accepted(beside(kind(inside), Side::After, At(plain, 5)));
            rejected(beside(kind(inside), Side::After, At(plain, 4)), SITE_AT_MEMORY);
        }
    }
}

#[test]
fn an_access_may_pass_a_site_that_it_cannot_disturb() {
    accepted(beside(Site::Loop(LOAD), Side::After, At(LOAD, 0)));
    accepted(beside(Site::Loop(PUSH), Side::After, At(STORE, 0)));
}

#[test]
fn one_end_of_a_channel_waits_for_the_end_of_a_site() {
    for kind in [Site::Loop, Site::Call] {
        for [inside, plain] in [[PUSH, PUSH], [POP, POP], [POP, TEST], [TEST, PUSH], [PUSH, CLEAR]] {
            accepted(beside(kind(inside), Side::Before, At(plain, 1)));
            rejected(beside(kind(inside), Side::Before, At(plain, 2)), SITE_AT_CHANNEL);
            accepted(beside(kind(inside), Side::After, At(plain, 5)));
            rejected(beside(kind(inside), Side::After, At(plain, 4)), SITE_AT_CHANNEL);
        }
    }
}

#[test]
fn the_other_end_of_a_channel_waits_only_for_the_start_of_a_site() {
    for [inside, plain] in [[PUSH, POP], [POP, PUSH]] {
        accepted(beside(Site::Loop(inside), Side::After, At(plain, 3)));
        rejected(beside(Site::Loop(inside), Side::After, At(plain, 2)), SITE_AT_CHANNEL);
    }
}
