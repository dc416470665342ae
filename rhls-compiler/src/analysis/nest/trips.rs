//! Gives a loop whose iterations are known only at run time the most that it can have, and numbers them.
//!
//! In `for (i = 0; i < n; i++) for (j = i; j < n; j++) a[i][j]`, with `a[8][8]`, each loop gets the numbers 0 to 7, which
//! make a rectangle around the triangle. The inner one begins at the number that the outer has. That `n` is at most 8
//! is only a guess from the array, so it must be checked before the nest runs.

use std::collections::BTreeSet;

use super::affine::{Addresses, Offsets};
use super::guess::{self, FURTHEST};
use super::{Affine, Irregular, Loop, LoopId, Nest};
use crate::analysis::induction::{self, Bound, Test, is_pointer};
use crate::analysis::linear::Footprints;
use crate::analysis::range::Ranges;
use crate::base::interval::Interval;
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, operands};

/// A higher bound is likely to come from the counter's type alone.
const LONGEST_BELIEVED: u64 = 4096;
/// What a loop with such a bound is expected to have.
const LONG_RUN: u64 = 1024;

/// How many iterations the runs of a loop have.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Count {
    /// All that it can have.
    Constant,
    /// As many in each run, and at least one. That number is known before the nest starts.
    Uniform,
    /// Any number, or none.
    Varying,
}

/// How a loop ends, unless that is after a constant number of iterations.
#[derive(Clone)]
pub(crate) struct Exit {
    pub(crate) test: Test,
    /// What the tested counter would be in the iteration with the number zero, if its first value moves in the nest.
    pub(crate) origin: Option<i128>,
    /// Whether the loop may have more iterations than the analysis allows for, so that this must be checked.
    pub(crate) is_checked: bool,
}

impl Exit {
    /// None unless the iterations of `region` follow from the ends of one counter by a subtraction and a shift.
    pub(super) fn of(graph: &Graph, ranges: &Ranges, region: Scope) -> Option<Self> {
        let test = induction::only_test(graph, region)?;
        let stride = test.counter.step.unsigned_abs();
        let suits_counter = match test.bound {
            Bound::Value(bound) => {
                graph[bound].scope != region && graph.width(bound) == graph.width(test.counter.variable)
            }
            Bound::Number(_) => true,
        };
        let cannot_skip_bound = stride == 1 || test.signed.is_none() || test.limit(graph, ranges).is_some();
        let is_countable = stride.is_power_of_two() && cannot_skip_bound && !is_pointer(graph, test.counter.variable);
        (suits_counter && is_countable).then_some(Self { test, origin: None, is_checked: false })
    }
}

/// Two are equal if their loops have as many iterations.
impl PartialEq for Exit {
    fn eq(&self, other: &Self) -> bool {
        let ends = |Test { counter, offset, bound, signed, inclusive }: &Test| {
            (counter.first, counter.step, *offset, *bound, *signed, *inclusive)
        };
        ends(&self.test) == ends(&other.test)
    }
}

impl Loop {
    /// The iterations that a run is expected to have.
    pub(crate) fn expected_trips(&self) -> u64 {
        match self.count {
            Count::Constant => self.trips,
            _ if self.trips > LONGEST_BELIEVED => LONG_RUN,
            Count::Varying if self.exit.is_some() => self.trips.div_ceil(2),
            Count::Uniform | Count::Varying => self.trips,
        }
    }
}

/// The trip count of a loop whose bound is a constant distance from its start, as in `for (p = a; p != a + 8; p++)`.
pub(super) fn by_distance(footprints: &mut Footprints, graph: &Graph, ranges: &Ranges, region: Scope) -> Option<u64> {
    let Test { counter, offset, bound: Bound::Value(bound), signed, inclusive } = induction::only_test(graph, region)?
    else {
        return None;
    };
    let width = graph.width(counter.variable);
    let apart = footprints.form_of(bound).plus(-1, &footprints.form_of(counter.first));
    if !apart.terms.is_empty() || apart.bits < width || graph.width(bound) != width {
        return None;
    }
    let (stride, distance) = (counter.step.abs(), (apart.constant - offset) * counter.step.signum());
    let passes = match signed {
        None => (distance % stride == 0).then_some(distance / stride)?,
        Some(signed) => {
            // No object reaches round the end of the addresses.
            let firsts = ranges.read(graph, signed, counter.first);
            let reached = firsts.add(Interval::exactly(0).hull(Interval::exactly(apart.constant + counter.step)));
            let never_wraps = is_pointer(graph, counter.variable) || reached.within(Interval::full(signed, width));
            never_wraps.then_some((distance + i128::from(inclusive) + stride - 1) / stride)?
        }
    };
    u64::try_from(passes + 1).ok().filter(|_| distance >= 0)
}

/// Sets `begin`, `trips` and `count` of each loop, and what the nest assumes.
pub(super) fn settle(nest: &mut Nest, addresses: &mut Addresses, ranges: &Ranges) -> Result<(), Irregular> {
    let graph = addresses.graph;
    let open: Vec<LoopId> = nest.loops.keys().filter(|id| nest.loops[*id].exit.is_some()).collect();
    for &id in &open {
        nest.loops[id].begin = begin(nest, addresses, id).unwrap_or_default();
    }
    let offsets: Vec<Offsets> = nest.arrays.keys().map(|array| addresses.offsets(nest, array)).collect();
    let guesses: Vec<u64> = open.iter().map(|id| guess::most_trips(graph, nest, &offsets, *id)).collect();
    for (&id, guess) in open.iter().zip(guesses) {
        bound(nest, addresses, ranges, id, guess).ok_or(Irregular::UnknownTrips)?;
    }

    // A call in which a loop has no iteration at all is left to the nest as it is.
    for id in nest.loops.keys().skip(1) {
        let guard = operands::loop_guard(graph, nest.loops[id].region);
        if nest.loops[id].count == Count::Uniform && tests_only_sizes(graph, nest, guard) {
            nest.assume(graph, guard);
        }
    }
    for id in nest.loops.keys().skip(1) {
        if !nest.is_sure(graph, operands::loop_guard(graph, nest.loops[id].region)) {
            nest.loops[id].count = Count::Varying;
        }
    }
    Ok(())
}

/// The number of the first iteration that keeps the counter a function of that number alone.
fn begin(nest: &Nest, addresses: &mut Addresses, id: LoopId) -> Option<Affine> {
    let counter = nest.loops[id].exit.as_ref()?.test.counter;
    let first = addresses.number(&nest.loops, counter.first)?;
    let begin = Affine { constant: 0, ..first }.divided(counter.step)?;
    begin.terms.values().all(|coefficient| *coefficient > 0).then_some(begin)
}

/// Sets the most iterations of a loop, once those around it have theirs. None if they can be neither proved nor checked.
fn bound(nest: &mut Nest, addresses: &mut Addresses, ranges: &Ranges, id: LoopId, guess: u64) -> Option<()> {
    let graph = addresses.graph;
    let body = &nest.loops[id];
    let test = body.exit.as_ref()?.test.clone();
    let first_moves = nest.holds(graph, test.counter.first);
    let bound_moves = matches!(test.bound, Bound::Value(bound) if nest.holds(graph, bound));

    let (mut origin, mut proved, mut least) = (None, ranges.facts(graph, body.region).trip_count, 1);
    if first_moves || bound_moves {
        let ends = Ends::of(nest, addresses, ranges, id)?;
        origin = ends.origins.single().filter(|_| first_moves);
        proved = u64::try_from(ends.most_trips(&test)).ok();
        if !test.passes_before_loop(graph, ranges) {
            // It runs once even if it begins beyond its bound.
            least = body.begin.interval(&nest.loops).high as u64 + 1;
        }
    }
    let can_be_checked = !bound_moves && (!first_moves || origin.is_some());
    let (trips, is_checked) = match proved {
        Some(proved) if proved <= guess || !can_be_checked && i128::from(proved) <= FURTHEST => (proved, false),
        _ if can_be_checked => (guess, true),
        _ => return None,
    };

    let body = &mut nest.loops[id];
    body.trips = trips.max(least);
    body.count = if first_moves || bound_moves { Count::Varying } else { Count::Uniform };
    body.exit = Some(Exit { test, origin, is_checked });
    Some(())
}

/// The values that a loop's counter may have in the iteration with the number zero, and those of its bound.
struct Ends {
    origins: Interval,
    bounds: Interval,
}

impl Ends {
    /// None unless both are known not to wrap.
    fn of(nest: &Nest, addresses: &mut Addresses, ranges: &Ranges, id: LoopId) -> Option<Self> {
        const NARROWEST_INEQUALITY: u32 = 32;
        let graph = addresses.graph;
        let body = &nest.loops[id];
        let Test { counter, offset, bound, signed, .. } = body.exit.as_ref()?.test;
        let width = graph.width(counter.variable);
        // A narrower counter may be meant to wrap round to its bound.
        if signed.is_none() && width < NARROWEST_INEQUALITY {
            return None;
        }
        let is_signed = signed.unwrap_or(false);
        let all = Interval::full(is_signed, width);

        let mut origin = addresses.number(&nest.loops, counter.first)?;
        let firsts = origin.interval(&nest.loops);
        origin.add(-counter.step, &body.begin);
        let bounds = match bound {
            Bound::Number(number) => Interval::exactly(number),
            Bound::Value(it) if nest.holds(graph, it) => addresses.number(&nest.loops, it)?.interval(&nest.loops),
            Bound::Value(it) => ranges.read(graph, is_signed, it),
        };
        let never_wraps = firsts.within(all) && firsts.add(Interval::exactly(offset)).within(all) && bounds.within(all);
        never_wraps.then(|| Self { origins: origin.interval(&nest.loops), bounds })
    }

    fn most_trips(&self, test: &Test) -> i128 {
        let tested = self.origins.add(Interval::exactly(test.offset));
        let step = test.counter.step;
        let distance = if step > 0 { self.bounds.high - tested.low } else { tested.high - self.bounds.low };
        let passes = (distance + i128::from(test.inclusive) + step.abs() - 1) / step.abs();
        passes.max(0) + 1
    }
}

/// Whether `guard` follows from nothing but what the ends of the nest's uniform loops follow from.
fn tests_only_sizes(graph: &Graph, nest: &Nest, guard: Value) -> bool {
    let mut sizes = BTreeSet::new();
    for Exit { test, .. } in nest.loops.values().filter(|it| it.count == Count::Uniform).flat_map(|it| &it.exit) {
        add_sources(graph, test.counter.first, &mut sizes);
        if let Bound::Value(bound) = test.bound {
            add_sources(graph, bound, &mut sizes);
        }
    }
    let mut tested = BTreeSet::new();
    add_sources(graph, guard, &mut tested);
    tested.is_subset(&sizes)
}

/// Adds the nodes other than logic that `value` is computed from.
fn add_sources(graph: &Graph, value: Value, sources: &mut BTreeSet<Value>) {
    let mut pending = vec![value];
    let mut seen = BTreeSet::new();
    while let Some(value) = pending.pop() {
        if graph.other(value).is_some() {
            sources.insert(value);
        } else if seen.insert(value) {
            pending.extend(&graph[value].inputs);
        }
    }
}
