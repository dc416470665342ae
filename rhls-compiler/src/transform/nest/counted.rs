//! Builds a new loop with a counter.

use crate::base::logic::Value;
use crate::ir::{Facts, Graph};

/// A loop that is being built, with a counter that goes up by one.
pub(super) struct CountedLoop {
    pub(super) counter: Value,
    /// Whether the counter has the highest value that it can have.
    pub(super) is_last: Value,
    pub(super) first: Value,
    /// If it may end before that.
    again: Option<Value>,
}

impl CountedLoop {
    /// It counts from zero, and takes its place in the source from `facts`.
    pub(super) fn open(graph: &mut Graph, facts: &Facts, trips: u64) -> Self {
        let facts = Facts {
            trip_count: Some(trips),
            is_counted: true,
            expected_trips: None,
            directives: Vec::new(),
            fresh: Vec::new(),
            unroll_factor: Some(1),
            ..facts.clone()
        };
        graph.span.clone_from(&facts.span);
        let (parent, width) = (graph.scope, graph.tables.pointer_width);
        graph.open(parent, facts);
        let counter = graph.variable(width);
        let is_last = graph.eq_int(counter, trips - 1);
        Self { counter, is_last, first: graph.int(width, 0), again: None }
    }

    /// Lets the planner still give it lanes, as it may a loop of the source.
    pub(super) fn leave_unrolling_open(&self, graph: &mut Graph) {
        let body = graph[self.counter].scope;
        graph.regions[body].facts.unroll_factor = None;
    }

    /// Has it go on only while `again` holds, which must not be beyond its last iteration.
    pub(super) fn end_sooner(&mut self, graph: &mut Graph, again: Value, expected_trips: u64) {
        let body = graph[self.counter].scope;
        let facts = &mut graph.regions[body].facts;
        (facts.is_counted, facts.expected_trips) = (false, Some(expected_trips));
        self.again = Some(again);
    }

    /// Gives the loop's node. `others` are the first and next values of the variables that were added to it.
    pub(super) fn close(self, graph: &mut Graph, guard: Value, others: &[(Value, Value)]) -> Value {
        let counter = (self.first, graph.add_int(self.counter, 1));
        let again = self.again.unwrap_or_else(|| graph.not(self.is_last));
        graph.close_loop(guard, &[&[counter], others].concat(), again)
    }
}
