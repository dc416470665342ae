//! Integers that the circuit computes at the start of a call, in so many bits that they never wrap.
//!
//! Narrowing later cuts each down to the bits that its range needs.

use crate::analysis::induction::split_constant;
use crate::base::interval::Interval;
use crate::base::logic::Value;
use crate::ir::Graph;
use crate::operator::Operator;

pub(super) const WIDTH: u32 = 100;

#[derive(Clone, Copy)]
pub(super) struct Term {
    pub(super) value: Value,
    pub(super) range: Interval,
}

impl Term {
    /// None if it might not fit.
    fn new(graph: &Graph, value: Value, range: Interval) -> Option<Self> {
        let range = graph.bits(value).and_then(|bits| bits.to_i128()).map_or(range, Interval::exactly);
        range.within(Interval::full(true, WIDTH - 1)).then_some(Self { value, range })
    }

    pub(super) fn constant(graph: &mut Graph, number: i128) -> Self {
        Self { value: graph.int(WIDTH, number), range: Interval::exactly(number) }
    }

    /// The signed or unsigned reading of `value`, which has at most 64 bits.
    pub(super) fn reading(graph: &mut Graph, value: Value, signed: bool) -> Option<Self> {
        let (wide, range) = (graph.extend(signed, value, WIDTH), Interval::full(signed, graph.width(value)));
        Self::new(graph, wide, range)
    }

    pub(super) fn plus(self, graph: &mut Graph, other: Self) -> Option<Self> {
        let sum = graph.add(self.value, other.value);
        Self::new(graph, sum, self.range.add(other.range))
    }

    pub(super) fn plus_constant(self, graph: &mut Graph, number: i128) -> Option<Self> {
        let other = Self::constant(graph, number);
        self.plus(graph, other)
    }

    pub(super) fn times(self, graph: &mut Graph, other: Self) -> Option<Self> {
        let product = graph.mul(self.value, other.value);
        Self::new(graph, product, self.range.mul(other.range))
    }

    pub(super) fn times_constant(self, graph: &mut Graph, number: i128) -> Option<Self> {
        let other = Self::constant(graph, number);
        self.times(graph, other)
    }

    /// The quotient, rounded down, of a term that is not negative.
    pub(super) fn divided(self, graph: &mut Graph, divisor: u64) -> Option<Self> {
        let quotient = if divisor.is_power_of_two() {
            graph.above(self.value, divisor.ilog2())
        } else {
            let (dividend, divisor_bits) = (self.range.signed_bits(), divisor.ilog2() + 1);
            let operands = [graph.resize(self.value, dividend), graph.int(divisor_bits, divisor)];
            let both = graph.operator(Operator::Divide { signed: false, dividend, divisor: divisor_bits }, &operands);
            graph.resize(both, dividend)
        };
        let quotient = graph.resize(quotient, WIDTH);
        Self::new(graph, quotient, Interval::new(0, self.range.high.max(0) / i128::from(divisor)))
    }

    /// The quotient by two to the power of `count`, rounded down.
    pub(super) fn shifted_right(self, graph: &mut Graph, count: u32) -> Option<Self> {
        let high = graph.above(self.value, count.min(WIDTH - 1));
        let quotient = graph.extend(true, high, WIDTH);
        Self::new(graph, quotient, self.range.shifted_right(count.min(WIDTH - 1)))
    }

    /// The condition that it is at most `other`.
    pub(super) fn is_at_most(self, graph: &mut Graph, other: Self) -> Value {
        let [(own_base, own), (other_base, others)] = [self, other].map(|term| split_constant(graph, term.value));
        if own_base == other_base {
            graph.flag(own <= others)
        } else if self.range.high <= other.range.low || other.range.high < self.range.low {
            graph.flag(self.range.high <= other.range.low)
        } else {
            let is_greater = graph.slt(other.value, self.value);
            graph.not(is_greater)
        }
    }

    /// The condition that it equals `other`.
    pub(super) fn is_equal(self, graph: &mut Graph, other: Self) -> Value {
        let (at_most, at_least) = (self.is_at_most(graph, other), other.is_at_most(graph, self));
        graph.and(at_most, at_least)
    }

    pub(super) fn select(graph: &mut Graph, condition: Value, then: Self, otherwise: Self) -> Self {
        let value = graph.select(condition, then.value, otherwise.value);
        let chosen = [then, otherwise].into_iter().find(|arm| arm.value == value);
        chosen.unwrap_or(Self { value, range: then.range.hull(otherwise.range) })
    }

    pub(super) fn min(self, graph: &mut Graph, other: Self) -> Self {
        let is_least = self.is_at_most(graph, other);
        let range = Interval::new(self.range.low.min(other.range.low), self.range.high.min(other.range.high));
        Self { value: graph.select(is_least, self.value, other.value), range }
    }

    pub(super) fn max(self, graph: &mut Graph, other: Self) -> Self {
        let is_least = self.is_at_most(graph, other);
        let range = Interval::new(self.range.low.max(other.range.low), self.range.high.max(other.range.high));
        Self { value: graph.select(is_least, other.value, self.value), range }
    }
}

/// The integers from `low` to `high`, both included.
#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub(super) low: Term,
    pub(super) high: Term,
}

impl Bounds {
    pub(super) fn exactly(term: Term) -> Self {
        Self { low: term, high: term }
    }

    pub(super) fn of_interval(graph: &mut Graph, interval: Interval) -> Self {
        Self { low: Term::constant(graph, interval.low), high: Term::constant(graph, interval.high) }
    }

    pub(super) fn is_single(self) -> bool {
        self.low.value == self.high.value
    }

    /// What holds for any value of the terms.
    pub(super) fn range(self) -> Interval {
        self.low.range.hull(self.high.range)
    }

    pub(super) fn plus(self, graph: &mut Graph, other: Self) -> Option<Self> {
        Some(Self { low: self.low.plus(graph, other.low)?, high: self.high.plus(graph, other.high)? })
    }

    pub(super) fn plus_constant(self, graph: &mut Graph, number: i128) -> Option<Self> {
        let other = Self::exactly(Term::constant(graph, number));
        self.plus(graph, other)
    }

    pub(super) fn times_constant(self, graph: &mut Graph, number: i128) -> Option<Self> {
        let (first, second) = (self.low.times_constant(graph, number)?, self.high.times_constant(graph, number)?);
        Some(if number < 0 { Self { low: second, high: first } } else { Self { low: first, high: second } })
    }

    pub(super) fn times(self, graph: &mut Graph, factor: Term) -> Option<Self> {
        let (first, second) = (self.low.times(graph, factor)?, self.high.times(graph, factor)?);
        let zero = Term::constant(graph, 0);
        let keeps_order = zero.is_at_most(graph, factor);
        let (low, high) =
            (Term::select(graph, keeps_order, first, second), Term::select(graph, keeps_order, second, first));
        Some(Self { low, high })
    }

    pub(super) fn shifted_right(self, graph: &mut Graph, count: u32) -> Option<Self> {
        Some(Self { low: self.low.shifted_right(graph, count)?, high: self.high.shifted_right(graph, count)? })
    }

    pub(super) fn hull(self, graph: &mut Graph, other: Self) -> Self {
        Self { low: self.low.min(graph, other.low), high: self.high.max(graph, other.high) }
    }
}
