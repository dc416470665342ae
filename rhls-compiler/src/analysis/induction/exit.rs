//! Finds the exit tests of a loop that compare a counter, and the trip count that each allows.

use super::comparison::{Bound, Comparison, comparisons};
use super::{Counter, counters, split_constant};
use crate::analysis::demand::{Conditions, Literal};
use crate::analysis::range::Ranges;
use crate::base::interval::Interval;
use crate::base::logic::{Pure, Scope, Value};
use crate::ir::Graph;
use crate::ir::operands;

/// A condition for another iteration: the counter plus `offset` has not yet reached `bound`.
#[derive(Clone)]
pub(crate) struct Test {
    pub(crate) counter: Counter,
    pub(crate) offset: i128,
    pub(crate) bound: Bound,
    /// Whether the comparison is signed; none for inequality.
    pub(crate) signed: Option<bool>,
    /// Whether the bound itself passes.
    pub(crate) inclusive: bool,
}

/// What a test proves of its loop.
pub(crate) struct Limit {
    /// The most iterations.
    pub(super) trip_count: u128,
    /// The values of the counter.
    pub(super) counter: Interval,
}

/// The tests that must all pass for the loop to go on.
pub(crate) fn tests(graph: &Graph, scope: Scope) -> Vec<Test> {
    let counters: Vec<Counter> = counters(graph, scope).collect();
    let again = graph.regions[scope].again.expect("a loop");
    let mut found = Vec::new();
    for comparison in comparisons(graph, again, true) {
        let Some(Comparison { signed, sides: [left, right], holds }) = as_bounding(graph, comparison) else { continue };
        let inclusive = signed.is_some() && !holds;
        // `i < n` stops a counter that rises, and `n < i` one that falls. Their negations do the opposite.
        for (tested, bound, stops_rising) in [(left, right, holds), (right, left, !holds)] {
            let Bound::Value(tested) = tested else { continue };
            let narrow = Tested { value: tested, signed }.without_extension(graph);
            // After widening, a bound that may be negative has another meaning for the narrow counter.
            let may_be_negative = matches!(bound, Bound::Value(it) if graph.unsigned_width(it) == graph.width(it));
            if narrow.signed != signed && may_be_negative {
                continue;
            }
            let (base, offset) = split_constant(graph, narrow.value);
            let Some(&counter) = counters.iter().find(|counter| counter.variable == base) else { continue };
            let is_rising = counter.step > 0;
            if signed.is_none() || is_rising == stops_rising {
                found.push(Test { counter, offset, bound, signed: narrow.signed, inclusive });
            }
        }
    }
    found
}

/// The test that alone decides whether the loop goes on, if there is one.
pub(crate) fn only_test(graph: &Graph, scope: Scope) -> Option<Test> {
    tests(graph, scope).into_iter().next().filter(|_| is_one_comparison(graph, scope))
}

/// Whether one comparison is the loop's only way out.
pub(super) fn is_one_comparison(graph: &Graph, scope: Scope) -> bool {
    Comparison::of(graph, operands::exit_condition(graph, scope), true).is_some()
}

/// `comparison` as an order or an inequality, since only those bound a counter.
fn as_bounding(graph: &Graph, comparison: Comparison) -> Option<Comparison> {
    let is_equality = comparison.signed.is_none() && comparison.holds;
    if !is_equality {
        return Some(comparison);
    }
    match comparison.sides {
        // A loop of two iterations goes on while `i == 0`, which is `i < 1`.
        [tested, Bound::Value(other)] if graph.is_zero(other) => {
            Some(Comparison { signed: Some(false), sides: [tested, Bound::Number(1)], holds: true })
        }
        _ => None,
    }
}

/// The side of a comparison that may be a counter.
struct Tested {
    value: Value,
    /// As [`Test::signed`].
    signed: Option<bool>,
}

impl Tested {
    /// What the value is an extension of, if extending keeps the order.
    fn without_extension(self, graph: &Graph) -> Self {
        match (graph.pure(self.value), &graph[self.value].inputs[..]) {
            (Some(Pure::Sext), &[narrow]) if self.signed == Some(true) => Self { value: narrow, ..self },
            (Some(Pure::Concat), &[narrow, high]) if self.signed.is_some() && graph.is_zero(high) => {
                Self { value: narrow, signed: Some(false) }
            }
            _ => self,
        }
    }
}

impl Test {
    /// Whether the first value is one that the test would let through, as when a `for` loop's guard has checked it.
    pub(crate) fn passes_before_loop(&self, graph: &Graph, ranges: &Ranges) -> bool {
        let Counter { variable, first, step } = self.counter;
        let (Some(signed), Bound::Value(bound)) = (self.signed, self.bound) else { return false };
        let tests_next_value = self.offset == step;
        if !tests_next_value {
            return false;
        }

        // What is to be proved is `lesser < greater`.
        let (lesser, greater) = if step > 0 { (first, bound) } else { (bound, first) };
        let most_of_lesser = ranges.read(graph, signed, lesser).high;
        let least_of_greater = ranges.read(graph, signed, greater).low;
        if most_of_lesser < least_of_greater {
            return true;
        }
        let less = if signed { Pure::Slt } else { Pure::Ult };
        let proves_it = |literal: &Literal| {
            if literal.holds {
                graph.operands(literal.value, &less) == Some([lesser, greater])
            } else {
                // An unsigned `0 < n` is simplified to `n != 0`.
                let are_unequal = graph.operands(literal.value, &Pure::Eq) == Some([greater, lesser]);
                are_unequal && most_of_lesser <= least_of_greater
            }
        };
        let guard = operands::loop_guard(graph, graph[variable].scope);
        Conditions::default().cube(graph, guard, true).iter().any(proves_it)
    }

    /// Whether the counter's first value and its bound are both constants.
    pub(super) fn has_constant_ends(&self, graph: &Graph, ranges: &Ranges) -> bool {
        ranges.get(self.counter.first).single().is_some() && self.bound_range(graph, ranges, false).single().is_some()
    }

    /// What this test proves, if the tested value cannot wrap.
    pub(crate) fn limit(&self, graph: &Graph, ranges: &Ranges) -> Option<Limit> {
        match self.signed {
            Some(signed) => self.limit_as(graph, ranges, signed),
            // An inequality has no sign, so either reading will do.
            None => self.limit_as(graph, ranges, false).or_else(|| self.limit_as(graph, ranges, true)),
        }
    }

    /// As [`Self::limit`], for the signed or the unsigned reading of the counter.
    ///
    /// Take `i = 0; do { .. } while ((i += 3) < 10)`. The first value tested is 3, and the last that can pass is 9. So
    /// three pass, and there are four iterations. The last value tested is 12. If 3 to 12 fit the type, nothing has
    /// wrapped, and `i` lies between 0 and 9.
    fn limit_as(&self, graph: &Graph, ranges: &Ranges, signed: bool) -> Option<Limit> {
        let Counter { variable, first, step } = self.counter;
        let width = graph.width(variable);
        let offset = Interval::exactly(self.offset);

        let first_passes = self.passes_before_loop(graph, ranges);
        let start = if first_passes {
            // A first value that the test would let through has room for one step.
            ranges.read(graph, signed, first).add(offset)
        } else {
            let unwrapped = ranges.get(first).add(offset);
            unwrapped.add(Interval::exactly(unwrapped.wrap(signed, width)?))
        };
        let bound = self.bound_range(graph, ranges, signed);
        if start == Interval::ANY || bound == Interval::ANY {
            return None;
        }

        // Counting down is counting up, mirrored.
        let mirror = |interval: Interval| if step < 0 { interval.negate() } else { interval };
        let start = mirror(start);
        let bound = mirror(bound);
        let stride = step.abs();
        if self.signed.is_none() && !self.hits_bound(graph, start, bound) {
            return None;
        }

        let last_passing = if self.inclusive { bound.high } else { bound.high - 1 };
        let passes = ((last_passing - start.low).div_euclid(stride) + 1).max(0);
        let last_tested = if start.single().is_some() {
            start.low + passes * stride
        } else if first_passes {
            start.low.max(last_passing + stride)
        } else {
            start.high.max(last_passing + stride)
        };
        let tested = mirror(Interval::new(start.low, last_tested));
        if !tested.within(Interval::full(signed, width)) {
            return None;
        }
        Some(Limit { trip_count: passes as u128 + 1, counter: tested.add(Interval::exactly(-self.offset)) })
    }

    /// Whether a value that rises from `start` is sure to equal `bound` before it passes it, as `!=` needs.
    fn hits_bound(&self, graph: &Graph, start: Interval, bound: Interval) -> bool {
        let stride = self.counter.step.abs();
        let is_whole_steps_away = match (start.single(), bound.single()) {
            _ if stride == 1 => true,
            (Some(start), Some(bound)) => (bound - start) % stride == 0,
            _ => false,
        };
        let body = graph[self.counter.variable].scope;
        let bound_moves = matches!(self.bound, Bound::Value(bound) if graph[bound].scope == body);
        is_whole_steps_away && start.high <= bound.low && !bound_moves
    }

    fn bound_range(&self, graph: &Graph, ranges: &Ranges, signed: bool) -> Interval {
        match self.bound {
            Bound::Value(bound) => ranges.read(graph, signed, bound),
            Bound::Number(number) => Interval::exactly(number),
        }
    }
}
