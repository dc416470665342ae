//! Works out, before a loop starts, how many iterations it will have.
//!
//! The step is a power of two, so a counter that wraps comes back to the values that it has had, and its loop never
//! ends. A loop that walks through memory cannot do so in a valid program, and no wrap need be ruled out.

use crate::analysis::induction::{self, Bound, Test, is_pointer};
use crate::base::interval::Interval;
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, Rebuilder};
use crate::transform::counter::{further_iterations, moved_by};

pub(super) struct Count {
    test: Test,
}

impl Count {
    /// None unless the loop's only way out is to compare a counter with a bound that stays as it is.
    pub(super) fn of(graph: &Graph, body: Scope) -> Option<Self> {
        Self::of_test(graph, induction::only_test(graph, body)?)
    }

    /// For one of several tests. Another may end the loop after this one's counter has wrapped, so that must not be.
    pub(super) fn exact(graph: &Graph, test: Test) -> Option<Self> {
        let counter = test.counter.variable;
        let is_wider = matches!(test.bound, Bound::Value(bound) if graph.width(bound) > graph.width(counter));
        let meets_bound = test.counter.step.abs() == 1 && !test.inclusive && !is_wider;
        let is_counted = meets_bound && graph.width(counter) <= graph.tables.pointer_width;
        Self::of_test(graph, test).filter(|_| is_counted || is_pointer(graph, counter))
    }

    fn of_test(graph: &Graph, test: Test) -> Option<Self> {
        let body = graph[test.counter.variable].scope;
        let width = graph.width(test.counter.variable);
        let has_plain_bound = match test.bound {
            Bound::Value(bound) => graph[bound].scope != body && graph.width(bound) >= width,
            Bound::Number(number) => Interval::exactly(number).within(Interval::full(test.signed?, width)),
        };
        (has_plain_bound && test.counter.step.unsigned_abs().is_power_of_two()).then_some(Self { test })
    }

    /// The number of the last iteration, counted from 0, as wide as an address.
    pub(super) fn last_iteration(&self, rebuilder: &mut Rebuilder) -> Value {
        let Test { counter, offset, bound, .. } = self.test;
        let first = rebuilder.value(counter.first);
        let bound = match bound {
            Bound::Value(bound) => rebuilder.value(bound),
            Bound::Number(number) => rebuilder.new.int_like(first, number),
        };
        let is_pointer = is_pointer(rebuilder.old, counter.variable);

        let graph = &mut rebuilder.new;
        let tested = moved_by(graph, first, offset, is_pointer);
        let last = further_iterations(graph, &self.test, tested, bound);
        // One that never ends stays all ones.
        graph.extend(self.test.signed.is_none(), last, rebuilder.old.tables.pointer_width)
    }
}
