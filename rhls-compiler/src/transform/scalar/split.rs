//! Splits the operations that are too slow for one cycle, so that the scheduler can put registers inside them.
//!
//! It also takes a counter's adder off the path from a comparison, where the two are too slow together. The recurrence
//! then has one carry chain, not two.
//!
//! ```text
//! i += a < b;      becomes      i = a < b ? i + 1 : i;
//! ```

use crate::base::logic::{Pure, Value};
use crate::device::timing::Timing;
use crate::ir::{Graph, Rebuilder, Rewrite, rebuild};
use crate::operator::split;

/// None if there is no such operation.
pub(crate) fn run(graph: &Graph, timing: &Timing) -> Option<Graph> {
    let is_slow = |node: Value| timing.is_too_slow(graph, node) || LateCount::of(graph, timing, node).is_some();
    graph.values().any(is_slow).then(|| apply(graph, timing))
}

pub(crate) fn apply(graph: &Graph, timing: &Timing) -> Graph {
    rebuild(graph, &mut Splitting { timing })
}

/// A sum of a loop's variable and a flag that comes too late for it.
struct LateCount {
    counter: Value,
    flag: Value,
}

impl LateCount {
    fn of(graph: &Graph, timing: &Timing, sum: Value) -> Option<Self> {
        let (Some(Pure::Add), &[left, right]) = (graph.pure(sum), &graph[sum].inputs[..]) else { return None };
        let (counter, step) = if graph.regions[graph[sum].scope].variables.contains(&left) {
            (left, right)
        } else {
            graph.regions[graph[sum].scope].variables.contains(&right).then_some((right, left))?
        };
        let (Some(Pure::Concat), &[flag, zeros]) = (graph.pure(step), &graph[step].inputs[..]) else { return None };
        if graph.width(flag) > 1 || !graph.is_zero(zeros) {
            return None;
        }
        let comparison = if graph.pure(flag) == Some(&Pure::Not) { graph[flag].inputs[0] } else { flag };
        let is_chain = matches!(graph.pure(comparison), Some(Pure::Ult | Pure::Slt));
        let is_late = is_chain && timing.logic(graph, comparison) + timing.logic(graph, sum) > timing.budget();
        is_late.then_some(Self { counter, flag })
    }
}

struct Splitting<'a> {
    timing: &'a Timing,
}

impl Rewrite for Splitting<'_> {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let (old, width) = (rebuilder.old, rebuilder.old.width(node));
        if let Some(LateCount { counter, flag }) = LateCount::of(old, self.timing, node) {
            let [counter, flag] = [counter, flag].map(|value| rebuilder.value(value));
            let one = rebuilder.new.int(width, 1);
            let counted = split::apply(&mut rebuilder.new, self.timing, &Pure::Add, width, &[counter, one]);
            return rebuilder.new.select(flag, counted, counter);
        }
        let inputs = rebuilder.inputs(node);
        match old.pure(node) {
            Some(op) => split::apply(&mut rebuilder.new, self.timing, op, old.width(node), &inputs),
            None => rebuilder.copy(node),
        }
    }
}
