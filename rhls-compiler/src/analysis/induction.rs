//! Bounds the iterations of a loop from its counters, and its variables from the iterations.

use super::demand::Conditions;
use super::interval::Interval;
use super::range::Ranges;
use crate::graph::{Graph, Op};
use crate::logic::{Pure, Scope, Value};

pub(super) struct Induction {
    pub(super) trip_count: Option<u64>,
    /// Whether every run of the loop has that many iterations.
    pub(super) is_exact: bool,
    /// Each variable with its interval, and how many of its low bits stay zero.
    pub(super) variables: Vec<(Value, Interval, u32)>,
}

/// The two terms of a sum or of an offset pointer.
fn terms(graph: &Graph, value: Value) -> Option<[Value; 2]> {
    let is_sum = graph.pure(value) == Some(&Pure::Add) || graph.other(value) == Some(&Op::Offset);
    is_sum.then(|| [graph[value].inputs[0], graph[value].inputs[1]])
}

/// `value` as another value plus a constant.
pub(super) fn split_constant(graph: &Graph, value: Value) -> (Value, i128) {
    match terms(graph, value).and_then(|[rest, addend]| Some((rest, graph.bits(addend)?.to_i128()?))) {
        Some((rest, addend)) if addend.unsigned_abs() < 1 << 64 => {
            let (base, more) = split_constant(graph, rest);
            (base, more + addend)
        }
        _ => (value, 0),
    }
}

/// A variable that changes by a constant in each iteration.
#[derive(Clone, Copy)]
pub(super) struct Counter {
    pub(super) variable: Value,
    pub(super) first: Value,
    pub(super) step: i128,
}

pub(super) fn counters(graph: &Graph, scope: Scope) -> impl Iterator<Item = Counter> {
    let region = &graph.regions[scope];
    region.variables.iter().zip(&region.next).zip(&graph[region.sites[0]].inputs[1..]).filter_map(
        |((&variable, &next), &first)| {
            let (base, step) = split_constant(graph, next);
            (base == variable && step != 0).then_some(Counter { variable, first, step })
        },
    )
}

#[derive(Clone, Copy)]
pub(super) enum Bound {
    Value(Value),
    /// A constant that simplifying the comparison has done away with.
    Number(i128),
}

/// A condition for another iteration: the counter plus `offset` has not yet reached `bound`.
pub(super) struct Test {
    pub(super) counter: Counter,
    pub(super) offset: i128,
    pub(super) bound: Bound,
    /// Whether the comparison is signed; none for inequality.
    pub(super) signed: Option<bool>,
    /// Whether the bound itself passes.
    pub(super) inclusive: bool,
}

/// What `value` is a widened copy of, if the widening keeps the order; and whether that order is signed.
fn narrowed(graph: &Graph, value: Value, signed: Option<bool>) -> (Value, Option<bool>) {
    match (graph.pure(value), &graph[value].inputs[..]) {
        (Some(Pure::Sext), &[narrow]) if signed == Some(true) => (narrow, signed),
        (Some(Pure::Concat), &[narrow, zeros]) if signed.is_some() && graph.is_zero(zeros) => (narrow, Some(false)),
        _ => (value, signed),
    }
}

/// `condition` as "less than", signed or not, or else as an equality; and its two sides.
fn comparison(graph: &Graph, condition: Value) -> Option<(Option<bool>, [Bound; 2])> {
    let high_part = |slice: Value| match (graph.pure(slice)?, &graph[slice].inputs[..]) {
        (&Pure::Extract(low), &[whole]) if low + graph.width(slice) == graph.width(whole) && low < 64 => {
            Some((whole, low))
        }
        _ => None,
    };
    Some(match (graph.pure(condition)?, &graph[condition].inputs[..]) {
        (op @ (Pure::Ult | Pure::Slt), &[left, right]) => (Some(*op == Pure::Slt), [left, right].map(Bound::Value)),
        (Pure::Eq, &[left, right]) => match high_part(left).filter(|_| graph.is_zero(right)) {
            Some((whole, low)) => (Some(false), [Bound::Value(whole), Bound::Number(1 << low)]),
            None => (None, [left, right].map(Bound::Value)),
        },
        _ => (Some(true), [Bound::Value(high_part(condition)?.0), Bound::Number(0)]),
    })
}

/// The tests that must all pass for the loop to go on.
pub(super) fn tests(graph: &Graph, scope: Scope) -> Vec<Test> {
    let (mut pending, mut found) = (vec![(graph.regions[scope].again.expect("a loop"), true)], Vec::new());
    let counters: Vec<Counter> = counters(graph, scope).collect();
    // The limit keeps conditions that share terms from being walked exponentially often.
    for _ in 0..64 {
        let Some((condition, holds)) = pending.pop() else { break };
        let inputs = &graph[condition].inputs;
        if let (Some(Pure::Not), _) | (Some(Pure::And), true) | (Some(Pure::Or), false) = (graph.pure(condition), holds)
        {
            pending.extend(inputs.iter().map(|input| (*input, holds == (inputs.len() == 2))));
            continue;
        }
        let (signed, sides) = match comparison(graph, condition) {
            // A loop of two iterations goes on while its counter is 0.
            Some((None, [tested, Bound::Value(zero)])) if holds && graph.is_zero(zero) => {
                (Some(false), [tested, Bound::Number(1)])
            }
            Some(found) if found.0.is_some() || !holds => found,
            _ => continue,
        };
        for side in 0..2 {
            let (Bound::Value(tested), bound) = (sides[side], sides[1 - side]) else { continue };
            let (tested, order) = narrowed(graph, tested, signed);
            let (base, offset) = split_constant(graph, tested);
            let rising = (side == 0) == holds;
            let suits =
                |counter: &&Counter| counter.variable == base && (signed.is_none() || rising == (counter.step > 0));
            // After widening, a bound that may be negative has another meaning for the narrow counter.
            let may_be_negative = matches!(bound, Bound::Value(it) if graph.unsigned_width(it) == graph.width(it));
            if let Some(&counter) = counters.iter().find(suits).filter(|_| order == signed || !may_be_negative) {
                found.push(Test { counter, offset, bound, signed: order, inclusive: signed.is_some() && !holds });
            }
        }
    }
    found
}

impl Test {
    /// Whether the first value is one that the test would let through, as when a `for` loop's guard has checked it.
    pub(super) fn passes_before_loop(&self, graph: &Graph, ranges: &Ranges) -> bool {
        let Counter { variable, first, step } = self.counter;
        let (Some(signed), Bound::Value(bound)) = (self.signed.filter(|_| self.offset == step), self.bound) else {
            return false;
        };
        let [lesser, greater] = if step > 0 { [first, bound] } else { [bound, first] };
        let [below, above] = [lesser, greater].map(|value| ranges.read(graph, signed, value));
        let guard = graph[graph.regions[graph[variable].scope].sites[0]].inputs[0];
        let order = if signed { Pure::Slt } else { Pure::Ult };
        let checked = Conditions::default().cube(graph, guard, true).iter().any(|literal| {
            let nonzero =
                graph.operands(literal.value, &Pure::Eq) == Some([greater, lesser]) && above.low >= below.high;
            if literal.holds { graph.operands(literal.value, &order) == Some([lesser, greater]) } else { nonzero }
        });
        checked || below.high < above.low
    }

    fn bounds(&self, graph: &Graph, ranges: &Ranges, signed: bool) -> Interval {
        match self.bound {
            Bound::Value(bound) => ranges.read(graph, signed, bound),
            Bound::Number(number) => Interval::exactly(number),
        }
    }

    /// The most iterations that this test allows, and the counter's interval, if the tested value cannot wrap.
    pub(super) fn limit(&self, graph: &Graph, ranges: &Ranges) -> Option<(u128, Interval)> {
        let Counter { variable, first, step } = self.counter;
        let width = graph.width(variable);
        let attempt = |signed: bool| {
            let is_checked = self.passes_before_loop(graph, ranges);
            // A first value that the test would let through has room for one step.
            let start = if is_checked { ranges.read(graph, signed, first) } else { ranges.get(first) };
            let start = start.add(Interval::exactly(self.offset));
            let start = if is_checked { start } else { start.add(Interval::exactly(start.wrap(signed, width)?)) };
            let bound =
                Some(self.bounds(graph, ranges, signed)).filter(|bound| ![*bound, start].contains(&Interval::ANY))?;
            // Counting down is counting up, mirrored.
            let mirror = |interval: Interval| if step < 0 { interval.negate() } else { interval };
            let (start, bound, stride) = (mirror(start), mirror(bound), step.abs());
            if self.signed.is_none() {
                let lands = stride == 1 || (bound.single()? - start.single()?) % stride == 0;
                let moves = matches!(self.bound, Bound::Value(bound) if graph[bound].scope == graph[variable].scope);
                if !lands || start.high > bound.low || moves {
                    return None;
                }
            }
            let last_passing = bound.high - i128::from(!self.inclusive);
            let more = ((last_passing - start.low).div_euclid(stride) + 1).max(0);
            let reached = if start.single().is_some() {
                start.low + more * stride
            } else if is_checked {
                start.low.max(last_passing + stride)
            } else {
                start.high.max(last_passing + stride)
            };
            let tested = mirror(Interval::new(start.low, reached));
            let counter = tested.add(Interval::exactly(-self.offset));
            tested.within(Interval::full(signed, width)).then_some((more as u128 + 1, counter))
        };
        self.signed.map_or_else(|| attempt(false).or_else(|| attempt(true)), attempt)
    }
}

/// How a variable's next value comes about: as the variable plus a step, or from scratch.
#[derive(Default)]
struct Sources {
    steps: Option<Interval>,
    fresh: Vec<Value>,
    /// How many low bits of every step are zero.
    zeros: u32,
}

fn sources(graph: &Graph, ranges: &Ranges, variable: Value, next: Value) -> Sources {
    let mut found = Sources { zeros: u32::MAX, ..Sources::default() };
    let mut pending = vec![(next, Interval::exactly(0), u32::MAX)];
    let mut budget = 32;
    while let Some((value, added, zeros)) = pending.pop() {
        let inputs = &graph[value].inputs;
        budget -= 1;
        let may_recur =
            |term: Value| term == variable || terms(graph, term).is_some() || graph.pure(term) == Some(&Pure::Select);
        let summands = terms(graph, value).and_then(|[left, right]| {
            [(left, right), (right, left)]
                .into_iter()
                .filter(|pair| may_recur(pair.0))
                .max_by_key(|pair| pair.0 == variable)
        });
        match (graph.pure(value), summands) {
            _ if value == variable => {
                found.steps = Some(found.steps.map_or(added, |steps| steps.hull(added)));
                found.zeros = found.zeros.min(zeros);
            }
            (Some(Pure::Select), _) if budget > 0 => pending.extend(inputs[1..].iter().map(|arm| (*arm, added, zeros))),
            (Some(Pure::OneHot), _) if budget > 0 => pending.extend(inputs.chunks(2).map(|arm| (arm[1], added, zeros))),
            (_, Some((rest, step))) if budget > 0 => {
                pending.push((rest, added.add(ranges.read(graph, true, step)), zeros.min(graph.trailing_zeros(step))));
            }
            _ if added == Interval::exactly(0) => found.fresh.push(value),
            _ => return Sources { fresh: vec![next], zeros: u32::MAX, steps: None },
        }
    }
    found
}

pub(super) fn analyse(graph: &Graph, ranges: &Ranges, scope: Scope) -> Induction {
    let region = &graph.regions[scope];
    let tests = tests(graph, scope);
    let limits: Vec<_> =
        tests.iter().filter_map(|test| Some((test.counter.variable, test.limit(graph, ranges)?))).collect();
    let trip_count = limits.iter().map(|limit| limit.1.0).chain(region.facts.trip_count.map(u128::from)).min();
    let repeats = trip_count.map_or(Interval::ANY, |count| Interval::new(0, count as i128 - 1));
    let mut variables = Vec::new();
    for ((&variable, &next), &first) in
        region.variables.iter().zip(&region.next).zip(&graph[region.sites[0]].inputs[1..])
    {
        let Sources { steps, fresh, zeros } = sources(graph, ranges, variable, next);
        let starts =
            fresh.iter().fold(ranges.get(first), |all, value| all.union(ranges.get(*value), graph.width(variable)));
        let zeros = fresh.iter().chain([&first]).map(|value| ranges.zeros(graph, *value)).fold(zeros, u32::min);
        let drift =
            steps.filter(|steps| steps.single() != Some(0)).map_or(Interval::exactly(0), |steps| steps.mul(repeats));
        variables.push((variable, starts.add(drift), zeros));
        variables.extend(limits.iter().filter(|limit| limit.0 == variable).map(|limit| (variable, limit.1.1, zeros)));
    }
    let again = region.again.map(|again| graph.operands(again, &Pure::Not).map_or(again, |[test]| test));
    let is_fixed = |test: &Test| {
        let ends = [ranges.get(test.counter.first), test.bounds(graph, ranges, false)];
        ends.iter().all(|end| end.single().is_some()) && test.limit(graph, ranges).map(|it| it.0) == trip_count
    };
    let is_exact = again.is_some_and(|only| comparison(graph, only).is_some()) && tests.iter().any(is_fixed);
    Induction { trip_count: trip_count.and_then(|count| count.try_into().ok()), is_exact, variables }
}
