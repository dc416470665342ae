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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::logic::Scope;
    use crate::ir::text::parse;

    #[test]
    fn a_condition_tightens_what_follows_from_its_operand() {
        let text = "object o0 (name: \"x\")
             memory m0 (name: \"x\", object: \"o0\", kind: ram_port, width: 32, depth: 2)
             function kernel () {
               word: 32 = load(m0) 1'd1, 1'd0, 1'd1
               low: 11 = extract(0) word
               wide: 32 = concat low, 21'd0
               e: 32 = add wide, 32'hffffffff
               is_negative: 1 = slt e, 32'd0
               negated: 32 = sub 32'd0, e
               done: 0 = store(m0) is_negative, 1'd1, 1'd1, negated
             }";
        let graph = parse("test", text).expect("a valid graph");
        let store = *graph.regions[Scope::TOP].nodes.last().expect("the store");
        let [is_negative, .., negated] = graph[store].inputs[..] else { panic!("a store") };
        let mut ranges = Ranges::of(&graph);
        let unconditional = ranges.get(negated);
        assert_eq!(ranges.given(&graph, negated, &[Literal { value: is_negative, holds: true }]).single(), Some(1));
        assert_eq!(ranges.get(negated), unconditional);
        assert_eq!(unconditional.single(), None);
    }
}
