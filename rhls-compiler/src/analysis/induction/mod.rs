//! Bounds the iterations of a loop from its counters, and its variables from the iterations.
//!
//! In `for (i = 0; i < 8; i++) if (a[i]) n += 2;` the test of `i` allows eight iterations. So `n` has taken at most
//! seven steps when one starts, and is at most 14 above its first value.

mod comparison;
mod exit;
mod simulation;
mod sums;
mod update;
mod wrapping;

pub(crate) use comparison::{Bound, Comparison, comparisons};
pub(crate) use exit::{Test, only_test, tests};
pub(crate) use simulation::{Simulated, simulate};
pub(crate) use sums::{split_constant, terms};

use self::update::Update;
pub(super) use self::wrapping::by_running;
use super::range::Ranges;
use crate::base::interval::Interval;
use crate::base::logic::{Scope, Value};
use crate::ir::operands::{self, LoopVariable};
use crate::ir::{Graph, Op};

/// A basic induction variable: one that changes by a constant in each iteration.
#[derive(Clone, Copy)]
pub(crate) struct Counter {
    pub(crate) variable: Value,
    pub(crate) first: Value,
    pub(crate) step: i128,
}

/// Whether the next value of a loop's `variable` is an offset pointer.
pub(crate) fn is_pointer(graph: &Graph, variable: Value) -> bool {
    let mut variables = operands::loop_variables(graph, graph[variable].scope);
    variables.any(|it| it.variable == variable && graph.other(it.next) == Some(&Op::Offset))
}

pub(crate) fn counters(graph: &Graph, scope: Scope) -> impl Iterator<Item = Counter> {
    operands::loop_variables(graph, scope).filter_map(|LoopVariable { variable, first, next }| {
        let (base, step) = split_constant(graph, next);
        (base == variable && step != 0).then_some(Counter { variable, first, step })
    })
}

/// The variables that are always one step behind a counter. A range in Rust has such a pair: `i`, and the next `i`.
pub(crate) fn followers(graph: &Graph, scope: Scope) -> impl Iterator<Item = Counter> {
    operands::loop_variables(graph, scope).filter_map(move |LoopVariable { variable, first, next }| {
        let Counter { first: leaders_first, step, .. } = counters(graph, scope).find(|it| it.variable == next)?;
        let split = |value: Value| match graph.bits(value) {
            Some(constant) => Some((None, constant.to_i128()?)),
            None => Some(split_constant(graph, value)).map(|(base, addend)| (Some(base), addend)),
        };
        let (base, addend) = split(first)?;
        ((base, addend.checked_add(step)?) == split(leaders_first)?).then_some(Counter { variable, first, step })
    })
}

/// What has been proved of a loop.
pub(super) struct Induction {
    /// The most iterations.
    pub(super) trip_count: Option<u64>,
    /// Whether every run of the loop has that many iterations.
    pub(super) is_exact: bool,
    pub(super) variables: Vec<VariableRange>,
}

pub(super) struct VariableRange {
    pub(super) variable: Value,
    /// It lies in each of these.
    pub(super) intervals: Vec<Interval>,
    /// How many of its low bits stay zero.
    pub(super) trailing_zeros: u32,
}

pub(super) fn analyse(graph: &Graph, ranges: &Ranges, scope: Scope) -> Induction {
    let tests = tests(graph, scope);
    let limits: Vec<_> = tests.iter().map(|test| test.limit(graph, ranges)).collect();
    let known_before = graph.regions[scope].facts.trip_count.map(u128::from);
    let trip_count = limits.iter().flatten().map(|limit| limit.trip_count).chain(known_before).min();

    let mut variables = Vec::new();
    for variable in operands::loop_variables(graph, scope) {
        let mut range = range_by_steps(graph, ranges, variable, trip_count);
        range.intervals.extend(wrapping::by_limit(graph, variable));
        for (test, limit) in tests.iter().zip(&limits) {
            if let Some(limit) = limit
                && test.counter.variable == range.variable
            {
                range.intervals.push(limit.counter);
            }
        }
        variables.push(range);
    }

    // The count is exact if one comparison is the only way out, and it counts from a constant to a constant.
    let has_one_exit = exit::is_one_comparison(graph, scope);
    let is_exact = has_one_exit
        && trip_count.is_some()
        && tests.iter().zip(&limits).any(|(test, limit)| {
            let allowed = limit.as_ref().map(|limit| limit.trip_count);
            test.has_constant_ends(graph, ranges) && allowed == trip_count
        });
    Induction { trip_count: trip_count.and_then(|count| count.try_into().ok()), is_exact, variables }
}

/// A variable starts at its first value or at a reset, and from there takes fewer steps than the loop has iterations.
fn range_by_steps(graph: &Graph, ranges: &Ranges, variable: LoopVariable, trip_count: Option<u128>) -> VariableRange {
    let LoopVariable { variable, first, next } = variable;
    let update = Update::of(graph, ranges, variable, next);

    let mut starts = ranges.get(first);
    let mut trailing_zeros = update.step_zeros.min(ranges.zeros(graph, first));
    for &reset in &update.resets {
        starts = starts.union(ranges.get(reset), graph.width(variable));
        trailing_zeros = trailing_zeros.min(ranges.zeros(graph, reset));
    }

    let steps_taken = trip_count.map_or(Interval::ANY, |count| Interval::new(0, count as i128 - 1));
    let drift = match update.steps {
        Some(steps) if steps.single() != Some(0) => steps.mul(steps_taken),
        _ => Interval::exactly(0),
    };
    VariableRange { variable, intervals: vec![starts.add(drift)], trailing_zeros }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ir::Facts;
    use crate::ir::text::parse;

    struct Proved {
        trip_count: Option<u64>,
        counter: Interval,
    }

    /// What is proved of `uint8_t i = 0; do {} while (test);`, where `test` may use `next`, which is `i + 3`.
    fn counting_in_threes(test: &str) -> Proved {
        let text = format!(
            "function kernel () {{
               each: 0 = loop(r1) 1'd1, 8'd0 () {{
                 i: 8 = variable
                 done: 0 = fence 1'd1
                 next: 8 = add i, 8'd3
                 {test}
                 again more with next
               }}
             }}"
        );
        let graph = parse("test", &text).expect("a valid graph");
        let body = graph.entered_from(Scope::TOP).next().expect("a loop");
        let counter = counters(&graph, body).next().expect("a counter");
        let ranges = Ranges::of(&graph);
        let mut facts = Facts::default();
        ranges.record(body, &mut facts);
        Proved { trip_count: facts.trip_count, counter: ranges.get(counter.variable) }
    }

    #[test]
    fn a_test_bounds_the_iterations_and_the_counter() {
        let proved = counting_in_threes("more: 1 = ult next, 8'd10");
        assert_eq!(proved.trip_count, Some(4));
        assert_eq!(proved.counter, Interval::new(0, 9));
    }

    #[test]
    fn an_inequality_bounds_only_a_counter_that_hits_its_bound() {
        let until = |bound: u8| counting_in_threes(&format!("last: 1 = eq next, 8'd{bound}\n more: 1 = not last"));
        assert_eq!(until(12).trip_count, Some(4));
        assert_eq!(until(10).trip_count, None);
    }
}
