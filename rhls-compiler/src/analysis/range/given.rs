//! The interval of a value where some conditions are known to hold.
//!
//! If `e` lies between -1 and 2047, then given `e < 0` it is -1, and `-e` is 1.

use super::Ranges;
use super::transfer::Transfer;
use crate::analysis::demand::Literal;
use crate::analysis::induction::{Bound, Comparison, comparisons};
use crate::base::interval::Interval;
use crate::base::logic::{Pure, Value};
use crate::ir::Graph;

/// How many operations may stand between the value and one that is compared.
const DEEPEST: u32 = 4;

struct Assumption<'a> {
    graph: &'a Graph,
    ranges: &'a mut Ranges,
    comparisons: Vec<Comparison>,
    /// The intervals that have been tightened, as they were before.
    replaced: Vec<(Value, Interval)>,
}

impl Ranges {
    /// Leaves the ranges as they were.
    pub(crate) fn given(&mut self, graph: &Graph, value: Value, known: &[Literal]) -> Interval {
        let comparisons = known.iter().flat_map(|literal| comparisons(graph, literal.value, literal.holds)).collect();
        let mut assumption = Assumption { graph, ranges: self, comparisons, replaced: Vec::new() };
        assumption.tighten(value, DEEPEST);
        let interval = assumption.ranges.get(value);
        for (value, before) in assumption.replaced.into_iter().rev() {
            self.values[value] = before;
        }
        interval
    }
}

impl Assumption<'_> {
    fn tighten(&mut self, value: Value, depth: u32) {
        let graph = self.graph;
        self.replaced.push((value, self.ranges.get(value)));
        let is_followed = matches!(graph.pure(value), Some(Pure::Add | Pure::Sub | Pure::Extract(_) | Pure::Sext));
        if is_followed && depth > 0 {
            for &input in &graph[value].inputs {
                self.tighten(input, depth - 1);
            }
            let interval = Transfer { graph, ranges: self.ranges }.interval(value);
            self.ranges.improve(graph, value, interval);
        }
        for comparison in &self.comparisons {
            if let Some(interval) = allowed(graph, self.ranges, comparison, value) {
                self.ranges.improve(graph, value, interval);
            }
        }
    }
}

/// What `comparison` leaves of the interval of `value`, if it is an order with that on its left.
fn allowed(graph: &Graph, ranges: &Ranges, comparison: &Comparison, value: Value) -> Option<Interval> {
    let &Comparison { signed: Some(signed), sides: [Bound::Value(left), right], holds } = comparison else {
        return None;
    };
    let own = ranges.read(graph, signed, value);
    let bound = match right {
        Bound::Value(bound) => ranges.read(graph, signed, bound),
        Bound::Number(number) => Interval::exactly(number),
    };
    if left != value || own == Interval::ANY || bound == Interval::ANY {
        return None;
    }
    let (low, high) = if holds { (own.low, own.high.min(bound.high - 1)) } else { (own.low.max(bound.low), own.high) };
    (low <= high).then(|| Interval::new(low, high))
}
