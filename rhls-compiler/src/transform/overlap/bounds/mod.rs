//! Bounds the values of a whole call by what is known at its start.
//!
//! For `to[i * m + j]` with `i < n` and `j < m`, the offset lies between 0 and `4 * ((n - 1) * m + m - 1)`. That takes
//! the index not to wrap. Such premises are collected, and become part of the test.

mod constraints;
mod refine;
mod restarts;
#[cfg(test)]
mod tests;

use std::collections::{HashMap, HashSet};

use self::constraints::{Constraint, Finder};
use super::terms::{Bounds, Term};
use crate::analysis::induction::is_pointer;
use crate::analysis::induction::{self, Bound, Test};
use crate::analysis::range::Ranges;
use crate::base::interval::Interval;
use crate::base::logic::{Kind, Pure, Scope, Value};
use crate::ir::{Graph, Op, Rebuilder};

/// A wider number counts only if it fits this many bits, which keeps the multipliers of the test small.
const WIDEST_NUMBER: u32 = 32;
/// How many operations a value may be from the counters and arguments that it is made of.
const DEEPEST: u32 = 64;
/// How many choices inside each other add their conditions to the constraints. Each doubles the work.
const DEEPEST_CHOICE: u32 = 3;

/// The bounds of each value in its signed or unsigned reading, with their premises.
type Known = HashMap<(Value, bool), Option<(Bounds, Vec<Value>)>>;

/// Some addresses: a pointer that is known at the start, plus offsets.
#[derive(Clone, Copy)]
pub(super) struct Addresses {
    /// In the old graph.
    pub(super) root: Value,
    pub(super) offsets: Bounds,
}

/// Builds bounds for values of the old graph in the new one.
pub(super) struct Bounder<'a, 'b> {
    pub(super) rebuilder: &'a mut Rebuilder<'b>,
    ranges: &'a Ranges,
    /// The values that can be had before anything else happens.
    known_at_start: &'a HashSet<Value>,
    /// What the bounds that were built since this was last emptied rely on.
    pub(super) premises: Vec<Value>,
    /// What holds where the value that is being bounded is used.
    constraints: Vec<Constraint>,
    constrained: Known,
    unconstrained: Known,
    depth: u32,
    choices: u32,
}

/// How often a loop goes round again at most, as one of its tests shows.
struct Repeats {
    test: Test,
    count: Term,
}

impl<'a, 'b> Bounder<'a, 'b> {
    pub(super) fn new(
        rebuilder: &'a mut Rebuilder<'b>,
        ranges: &'a Ranges,
        known_at_start: &'a HashSet<Value>,
    ) -> Self {
        Self {
            rebuilder,
            ranges,
            known_at_start,
            premises: Vec::new(),
            constraints: Vec::new(),
            constrained: Known::new(),
            unconstrained: Known::new(),
            depth: 0,
            choices: 0,
        }
    }

    fn graph(&mut self) -> &mut Graph {
        &mut self.rebuilder.new
    }

    fn finder(&self) -> Finder<'_> {
        Finder { graph: self.rebuilder.old, known_at_start: self.known_at_start }
    }

    /// Builds a value that is known at the start, now.
    pub(super) fn hoist(&mut self, value: Value) -> Value {
        let old = self.rebuilder.old;
        if !self.rebuilder.is_defined(value) {
            for &input in &old[value].inputs {
                self.hoist(input);
            }
            self.rebuilder.new.span.clone_from(&old[value].span);
            let new = self.rebuilder.copy(value);
            self.rebuilder.define(value, new);
        }
        self.rebuilder.value(value)
    }

    fn require_at_most(&mut self, lesser: Term, greater: Term) {
        let holds = lesser.is_at_most(self.graph(), greater);
        self.premises.push(holds);
    }

    fn require_within(&mut self, bounds: Bounds, interval: Interval) {
        let room = Bounds::of_interval(self.graph(), interval);
        self.require_at_most(room.low, bounds.low);
        self.require_at_most(bounds.high, room.high);
    }

    fn require_not_negative(&mut self, bounds: Bounds) {
        let zero = Term::constant(self.graph(), 0);
        self.require_at_most(zero, bounds.low);
    }

    /// Runs `find`, and drops the premises of a search that fails or goes too deep.
    fn attempt<T>(&mut self, find: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let count = self.premises.len();
        self.depth += 1;
        let found = if self.depth <= DEEPEST { find(self) } else { None };
        self.depth -= 1;
        let is_hopeless = self.premises[count..].iter().any(|premise| self.rebuilder.new.is_zero(*premise));
        let found = found.filter(|_| !is_hopeless);
        if found.is_none() {
            self.premises.truncate(count);
        }
        found
    }

    fn number(&mut self, new: Value, signed: bool) -> Option<Bounds> {
        let graph = &mut self.rebuilder.new;
        let width = graph.width(new);
        if width <= WIDEST_NUMBER || graph.bits(new).is_some() {
            return Some(Bounds::exactly(Term::reading(graph, new, signed)?));
        }
        let narrow = graph.resize(new, WIDEST_NUMBER);
        let restored = graph.extend(true, narrow, width);
        self.premises.push(graph.eq(restored, new));
        Some(Bounds::exactly(Term::reading(graph, narrow, true)?))
    }

    /// Bounds on integers that are congruent to all values of `value`. They are likely to be its `signed` reading.
    fn integer(&mut self, value: Value, signed: bool) -> Option<Bounds> {
        if !self.known().contains_key(&(value, signed)) {
            // A variable that depends on itself in another way than by counting has no bounds.
            self.known().insert((value, signed), None);
            let count = self.premises.len();
            let bounds = self.attempt(|this| this.refined(value, signed));
            let premises = self.premises.split_off(count).into_iter().collect::<indexmap::IndexSet<_>>();
            self.known().insert((value, signed), bounds.map(|bounds| (bounds, premises.into_iter().collect())));
        }
        let (bounds, premises) = self.known()[&(value, signed)].clone()?;
        self.premises.extend(premises);
        Some(bounds)
    }

    /// Bounds on the signed or unsigned reading of `value`.
    fn reading(&mut self, value: Value, signed: bool) -> Option<Bounds> {
        let width = self.rebuilder.old.width(value);
        let (bounds, room) = (self.integer(value, signed)?, Interval::full(signed, width));
        if width >= WIDEST_NUMBER {
            self.require_within(bounds, room);
            return Some(bounds);
        }
        // A narrow number wraps on purpose, as in `ring[i & 255]`.
        let graph = self.graph();
        let room = Bounds::of_interval(graph, room);
        let fits = [room.low.is_at_most(graph, bounds.low), bounds.high.is_at_most(graph, room.high)];
        let fits = graph.all(&fits);
        Some(Bounds {
            low: Term::select(graph, fits, bounds.low, room.low),
            high: Term::select(graph, fits, bounds.high, room.high),
        })
    }

    /// As [`Self::integer`], for an operand of arithmetic. A constant there is a small step in either direction.
    fn operand(&mut self, value: Value, signed: bool) -> Option<Bounds> {
        self.integer(value, signed || self.rebuilder.old.bits(value).is_some())
    }

    fn compute(&mut self, value: Value, signed: bool) -> Option<Bounds> {
        let old = self.rebuilder.old;
        let inputs = &old[value].inputs;
        // Sums with a constant stay apart, so that neighbours are seen to be such.
        let (base, addend) = induction::split_constant(old, value);
        if self.known_at_start.contains(&value) && (addend == 0 || !signed) {
            let new = self.hoist(value);
            return self.number(new, signed);
        }
        match &old[value].kind {
            _ if addend != 0 => self.integer(base, signed)?.plus_constant(self.graph(), addend),
            Kind::Pure(Pure::Add) => self.sum(inputs[0], inputs[1], signed),
            Kind::Pure(Pure::Or) if self.have_no_bit_in_common(inputs[0], inputs[1]) => {
                self.sum(inputs[0], inputs[1], signed)
            }
            Kind::Pure(Pure::Sub) => {
                let (left, right) = (self.operand(inputs[0], signed)?, self.operand(inputs[1], signed)?);
                let negated = right.times_constant(self.graph(), -1)?;
                left.plus(self.graph(), negated)
            }
            Kind::Pure(Pure::Not) => {
                self.integer(inputs[0], signed)?.times_constant(self.graph(), -1)?.plus_constant(self.graph(), -1)
            }
            Kind::Pure(Pure::Mul) => self.product(inputs[0], inputs[1], signed),
            Kind::Pure(Pure::Extract(low)) => self.integer(inputs[0], signed)?.shifted_right(self.graph(), *low),
            Kind::Pure(Pure::Sext) => self.reading(inputs[0], true),
            Kind::Pure(Pure::Concat) => self.concatenation(inputs, signed),
            Kind::Pure(Pure::Select) => {
                let then = self.arm(inputs[0], true, inputs[1], signed)?;
                let otherwise = self.arm(inputs[0], false, inputs[2], signed)?;
                Some(then.hull(self.graph(), otherwise))
            }
            Kind::Pure(Pure::OneHot) => self.hull(inputs.chunks(2).map(|arm| arm[1]).collect(), signed),
            Kind::Other(Op::Final) => self.integer(inputs[1], signed),
            Kind::Other(Op::Variable) if old.is_loop(old[value].scope) => {
                let first = self.integer(first_value(old, value), signed)?;
                match self.restarts(value, signed) {
                    Some(later) => Some(first.hull(self.graph(), later)),
                    None => self.over_iterations(value, first),
                }
            }
            Kind::Other(Op::Variable) => self.hull(sources(old, value), signed),
            _ => None,
        }
    }

    /// The bounds of `value` where it is chosen, because `condition` has the value `holds`.
    fn arm(&mut self, condition: Value, holds: bool, value: Value, signed: bool) -> Option<Bounds> {
        if self.choices == DEEPEST_CHOICE {
            return self.integer(value, signed);
        }
        let mut constraints = self.finder().implied(condition, holds);
        constraints.extend_from_slice(&self.constraints);
        self.choices += 1;
        let bounds = self.assuming(constraints, |this| this.integer(value, signed));
        self.choices -= 1;
        bounds
    }

    fn have_no_bit_in_common(&self, left: Value, right: Value) -> bool {
        let old = self.rebuilder.old;
        let fits_under = |low: Value, high: Value| {
            self.ranges.read(old, false, low).within(Interval::full(false, self.ranges.zeros(old, high).min(64)))
        };
        fits_under(left, right) || fits_under(right, left)
    }

    fn sum(&mut self, left: Value, right: Value, signed: bool) -> Option<Bounds> {
        let (left, right) = (self.operand(left, signed)?, self.operand(right, signed)?);
        left.plus(self.graph(), right)
    }

    fn product(&mut self, left: Value, right: Value, signed: bool) -> Option<Bounds> {
        let (left, right) = (self.operand(left, signed)?, self.operand(right, signed)?);
        if let Some(factor) = right.range().single() {
            return left.times_constant(self.graph(), factor);
        }
        if right.is_single() {
            return left.times(self.graph(), right.low);
        }
        if left.is_single() {
            return right.times(self.graph(), left.low);
        }
        self.require_not_negative(left);
        self.require_not_negative(right);
        Some(Bounds { low: left.low.times(self.graph(), right.low)?, high: left.high.times(self.graph(), right.high)? })
    }

    fn concatenation(&mut self, parts: &[Value], signed: bool) -> Option<Bounds> {
        let (mut sum, mut shift) = (Bounds::of_interval(self.graph(), Interval::exactly(0)), 0);
        for (at, &part) in parts.iter().enumerate() {
            let bounds = if at + 1 == parts.len() { self.integer(part, signed)? } else { self.reading(part, false)? };
            let scaled = bounds.times_constant(self.graph(), 1i128.checked_shl(shift).filter(|_| shift <= 64)?)?;
            sum = sum.plus(self.graph(), scaled)?;
            shift += self.rebuilder.old.width(part);
        }
        Some(sum)
    }

    fn hull(&mut self, values: Vec<Value>, signed: bool) -> Option<Bounds> {
        let mut all = self.integer(values[0], signed)?;
        for &value in &values[1..] {
            let bounds = self.integer(value, signed)?;
            all = all.hull(self.graph(), bounds);
        }
        Some(all)
    }

    /// Every address at which the read or write `access` may happen.
    pub(super) fn accessed(&mut self, access: Value) -> Option<Vec<Addresses>> {
        let (constraints, pointer) = (self.finder().around(access), self.rebuilder.old[access].inputs[1]);
        self.assuming(constraints, |this| this.addresses(pointer))
    }

    /// Every address that `pointer` may be.
    fn addresses(&mut self, pointer: Value) -> Option<Vec<Addresses>> {
        self.attempt(|this| this.find_addresses(pointer))
    }

    fn find_addresses(&mut self, pointer: Value) -> Option<Vec<Addresses>> {
        let old = self.rebuilder.old;
        let inputs = &old[pointer].inputs;
        let choices = match &old[pointer].kind {
            Kind::Other(Op::Offset) => {
                let (mut all, distance) = (self.addresses(inputs[0])?, self.integer(inputs[1], true)?);
                for addresses in &mut all {
                    addresses.offsets = addresses.offsets.plus(self.graph(), distance)?;
                }
                return Some(all);
            }
            _ if self.known_at_start.contains(&pointer) => {
                let offsets = Bounds::of_interval(self.graph(), Interval::exactly(0));
                return Some(vec![Addresses { root: pointer, offsets }]);
            }
            Kind::Other(Op::Variable) if old.is_loop(old[pointer].scope) && !self.is_reset(pointer) => {
                let mut all = self.addresses(first_value(old, pointer))?;
                for addresses in &mut all {
                    addresses.offsets = self.over_iterations(pointer, addresses.offsets)?;
                }
                return Some(all);
            }
            Kind::Other(Op::Variable) => sources(old, pointer),
            Kind::Other(Op::Final) => vec![inputs[1]],
            Kind::Pure(Pure::Select) => inputs[1..].to_vec(),
            Kind::Pure(Pure::OneHot) => inputs.chunks(2).map(|arm| arm[1]).collect(),
            _ => return None,
        };
        let mut all = Vec::new();
        for choice in choices {
            all.extend(self.addresses(choice)?);
            if all.len() > DEEPEST as usize {
                return None;
            }
        }
        Some(all)
    }

    /// The bounds of a loop's `variable` that grows by a step in each iteration, given those of its `first` value.
    fn over_iterations(&mut self, variable: Value, first: Bounds) -> Option<Bounds> {
        // The constraints are those of one iteration.
        self.assuming(Vec::new(), |this| this.over_all_iterations(variable, first))
    }

    fn over_all_iterations(&mut self, variable: Value, first: Bounds) -> Option<Bounds> {
        let (old, scope) = (self.rebuilder.old, self.rebuilder.old[variable].scope);
        let next = next_value(old, variable);
        let (base, constant) = induction::split_constant(old, next);
        let step = if base == variable {
            Bounds::of_interval(self.graph(), Interval::exactly(constant))
        } else {
            let [left, right] = induction::terms(old, base).filter(|terms| terms.contains(&variable))?;
            self.integer(if left == variable { right } else { left }, true)?.plus_constant(self.graph(), constant)?
        };
        let Repeats { test, count } = self.repeats(scope, variable)?;
        if step.is_single() && step.range().single().is_none() {
            // A stride that is an argument may have either sign.
            let counts = Bounds { low: Term::constant(self.graph(), 0), high: count };
            let distances = counts.times(self.graph(), step.low)?;
            return first.plus(self.graph(), distances);
        }
        let falls = step.range().high < 0;
        // Counting down is counting up, mirrored.
        let sign = if falls { -1 } else { 1 };
        let (first, step) = (first.times_constant(self.graph(), sign)?, step.times_constant(self.graph(), sign)?);
        self.require_not_negative(step);
        let distance = step.high.times(self.graph(), count)?;
        let last = if test.counter.variable == variable && !first.is_single() {
            // The count is that of the earliest start, and no later start gets a whole step further.
            let slack = test.counter.step.abs() - 1;
            let reached = first.low.plus(self.graph(), distance)?.plus_constant(self.graph(), slack)?;
            if test.passes_before_loop(old, self.ranges) { reached } else { reached.max(self.graph(), first.high) }
        } else {
            first.high.plus(self.graph(), distance)?
        };
        Bounds { low: first.low, high: last }.times_constant(self.graph(), sign)
    }

    /// A test of `preferred` itself bounds that variable best.
    fn repeats(&mut self, scope: Scope, preferred: Value) -> Option<Repeats> {
        let mut tests = induction::tests(self.rebuilder.old, scope);
        tests.sort_by_key(|test| test.counter.variable != preferred);
        tests.into_iter().find_map(|test| Some(Repeats { count: self.attempt(|this| this.count(&test))?, test }))
    }

    fn count(&mut self, test: &Test) -> Option<Term> {
        let stride = u64::try_from(test.counter.step.unsigned_abs()).ok()?;
        let distance = self.distance(test)?;
        if test.signed.is_none() {
            self.require_landing(test, distance, stride)?;
        }
        let zero = Term::constant(self.graph(), 0);
        let rounded = distance.high.plus_constant(self.graph(), i128::from(test.inclusive) + i128::from(stride) - 1)?;
        rounded.max(self.graph(), zero).divided(self.graph(), stride)
    }

    /// A test for inequality ends its loop only if the counter lands on the bound, or if the loop is not entered.
    fn require_landing(&mut self, test: &Test, distance: Bounds, stride: u64) -> Option<()> {
        let old = self.rebuilder.old;
        let zero = Term::constant(self.graph(), 0);
        let mut lands = zero.is_at_most(self.graph(), distance.low);
        if stride > 1 {
            let only = Some(distance.low).filter(|_| distance.is_single())?;
            let whole = only.divided(self.graph(), stride)?.times_constant(self.graph(), stride.into())?;
            let is_multiple = self.graph().eq(whole.value, only.value);
            lands = self.graph().and(lands, is_multiple);
        }
        let guard = old[old.regions[old[test.counter.variable].scope].sites[0]].inputs[0];
        if self.known_at_start.contains(&guard) {
            let is_entered = self.hoist(guard);
            let misses = self.graph().and_not(is_entered, lands);
            lands = self.graph().not(misses);
        }
        self.premises.push(lands);
        Some(())
    }

    /// How far the value that `test` sees first is from its bound, in the direction of counting.
    fn distance(&mut self, test: &Test) -> Option<Bounds> {
        let (old, counter) = (self.rebuilder.old, test.counter);
        let width = old.width(counter.variable);
        let signed = test.signed.unwrap_or(width >= WIDEST_NUMBER);
        let ahead = match test.bound {
            Bound::Value(bound) if old[bound].scope == old[counter.variable].scope => return None,
            Bound::Value(bound) if is_pointer(old, counter.variable) => {
                self.between_pointers(counter.first, bound)?.plus_constant(self.graph(), -test.offset)?
            }
            bound => {
                let bound = match bound {
                    Bound::Value(bound) => self.integer(bound, signed)?,
                    Bound::Number(number) => Bounds::of_interval(self.graph(), Interval::exactly(number)),
                };
                let start = self.integer(counter.first, signed)?.plus_constant(self.graph(), test.offset)?;
                if test.signed.is_some() {
                    // The comparison sees no wrapped value, up to the one that fails it.
                    let overshoot = counter.step - counter.step.signum() * i128::from(!test.inclusive);
                    let failing = bound.plus_constant(self.graph(), overshoot)?;
                    for bounds in [start, bound, failing] {
                        self.require_within(bounds, Interval::full(signed, width));
                    }
                }
                let negated = start.times_constant(self.graph(), -1)?;
                bound.plus(self.graph(), negated)?
            }
        };
        ahead.times_constant(self.graph(), counter.step.signum())
    }

    /// `to - from`.
    fn between_pointers(&mut self, from: Value, to: Value) -> Option<Bounds> {
        let (&[from], &[to]) = (&self.addresses(from)?[..], &self.addresses(to)?[..]) else { return None };
        let roots = [to.root, from.root].map(|root| self.hoist(root));
        let apart = self.graph().sub(roots[0], roots[1]);
        let negated = from.offsets.times_constant(self.graph(), -1)?;
        self.number(apart, true)?.plus(self.graph(), to.offsets)?.plus(self.graph(), negated)
    }
}

fn sources(graph: &Graph, variable: Value) -> Vec<Value> {
    let scope = graph[variable].scope;
    graph.sources(scope, graph.variable_index(scope, variable).expect("a variable of its region")).collect()
}

fn first_value(graph: &Graph, variable: Value) -> Value {
    sources(graph, variable)[0]
}

fn next_value(graph: &Graph, variable: Value) -> Value {
    let scope = graph[variable].scope;
    graph.regions[scope].next[graph.variable_index(scope, variable).expect("a variable of its loop")]
}
