//! Tells from a loop's counter that a whole group of iterations is still to run.
//!
//! Take `do { .. } while (++i < n)` and groups of four. The first group runs to its end if its first three tests pass,
//! so if `first + 1 < n - 2`. Another follows a group if its last test and the next three pass, so if `i < n - 3`.
//! The values in between lie below `n`, so none of them wraps. `n - 3` may, and then no group is promised.
//!
//! A test for inequality passes wherever the strict order does, so that stands in for it.

use crate::analysis::induction::{self, Bound, Test};
use crate::analysis::range::Ranges;
use crate::base::interval::Interval;
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, Op, Rebuilder};

pub(super) struct Lookahead {
    test: Test,
    /// The counter's place among the loop's variables.
    pub(super) position: usize,
    /// The iterations of a group.
    length: i128,
    signed: bool,
    is_pointer: bool,
}

impl Lookahead {
    /// None unless the loop's only way out is to compare a counter with a bound that stays as it is.
    pub(super) fn of(graph: &Graph, body: Scope, length: u64) -> Option<Self> {
        let test = induction::only_test(graph, body)?;
        let (counter, length) = (test.counter, i128::from(length));
        let width = graph.width(counter.variable);
        let is_negative = |value: Value| graph.bits(value).is_some_and(|bits| bits.bit(width - 1));
        let (signed, has_plain_bound) = match test.bound {
            Bound::Value(bound) if graph.width(bound) != width => return None,
            Bound::Value(bound) => {
                let signed = test.signed.unwrap_or(is_negative(bound) || is_negative(counter.first));
                (signed, graph[bound].scope != body)
            }
            Bound::Number(number) => {
                let signed = test.signed?;
                (signed, Interval::exactly(number).within(Interval::full(signed, width)))
            }
        };
        let group_fits = Interval::exactly(counter.step.checked_mul(length)?).within(Interval::full(true, width));
        let position = graph.variable_index(body, counter.variable)?;
        let is_pointer = graph.other(graph.regions[body].next[position]) == Some(&Op::Offset);
        (has_plain_bound && group_fits && length > 1).then_some(Self { test, position, length, signed, is_pointer })
    }

    /// Whether the loop is sure to end within a group's length once it promises no more groups.
    pub(super) fn is_tight(&self, graph: &Graph, ranges: &Ranges) -> bool {
        self.test.signed.is_some() && self.test.limit(graph, ranges).is_some()
    }

    /// Whether the loop, if it is entered, starts with a whole group.
    pub(super) fn has_first_group(&self, rebuilder: &mut Rebuilder) -> Value {
        let first = rebuilder.value(self.test.counter.first);
        let bound = self.bound(rebuilder, 0);
        let first_limit = self.bound(rebuilder, self.length - 2);
        let later_limit = self.bound(rebuilder, self.length - 1);
        let graph = &mut rebuilder.new;
        let has_room = self.comes_before(graph, later_limit, bound);
        let tested = self.moved(graph, first, self.test.offset);
        let passes = self.passes(graph, tested, first_limit);
        graph.and(has_room, passes)
    }

    /// The counter after the group that starts with `counter`.
    pub(super) fn after_group(&self, graph: &mut Graph, counter: Value) -> Value {
        self.moved(graph, counter, self.length * self.test.counter.step)
    }

    /// Whether a whole group follows the one that starts with `counter`.
    pub(super) fn has_next_group(&self, rebuilder: &mut Rebuilder, counter: Value) -> Value {
        let limit = self.bound(rebuilder, self.length - 1);
        let graph = &mut rebuilder.new;
        let last_tested = self.moved(graph, counter, (self.length - 1) * self.test.counter.step + self.test.offset);
        self.passes(graph, last_tested, limit)
    }

    /// The test's bound, so many steps back.
    fn bound(&self, rebuilder: &mut Rebuilder, steps: i128) -> Value {
        let bound = match self.test.bound {
            Bound::Value(bound) => rebuilder.value(bound),
            Bound::Number(number) => rebuilder.new.int(rebuilder.old.width(self.test.counter.variable), number),
        };
        self.moved(&mut rebuilder.new, bound, -steps * self.test.counter.step)
    }

    fn moved(&self, graph: &mut Graph, value: Value, distance: i128) -> Value {
        let distance = graph.int_like(value, distance);
        if self.is_pointer { graph.offset(value, distance) } else { graph.add(value, distance) }
    }

    fn passes(&self, graph: &mut Graph, tested: Value, bound: Value) -> Value {
        if self.test.inclusive {
            let is_past = self.comes_before(graph, bound, tested);
            graph.not(is_past)
        } else {
            self.comes_before(graph, tested, bound)
        }
    }

    /// Whether the counter, in its direction, meets `earlier` before `later`.
    fn comes_before(&self, graph: &mut Graph, earlier: Value, later: Value) -> Value {
        if self.test.counter.step > 0 {
            graph.less(self.signed, earlier, later)
        } else {
            graph.less(self.signed, later, earlier)
        }
    }
}
