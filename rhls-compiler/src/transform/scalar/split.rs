//! Splits the operations that are too slow for a cycle of the clock, as [`split::apply`] does.

use crate::base::logic::Value;
use crate::device::timing::Timing;
use crate::ir::{Graph, Rebuilder, Rewrite, rebuild};
use crate::operator::split;

/// None if there is no such operation.
pub(crate) fn run(graph: &Graph, timing: &Timing) -> Option<Graph> {
    graph.values().any(|node| timing.is_too_slow(graph, node)).then(|| rebuild(graph, &mut Splitting { timing }))
}

struct Splitting<'a> {
    timing: &'a Timing,
}

impl Rewrite for Splitting<'_> {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let (old, inputs) = (rebuilder.old, rebuilder.inputs(node));
        match old.pure(node) {
            Some(op) => split::apply(&mut rebuilder.new, self.timing, op, old.width(node), &inputs),
            None => rebuilder.copy(node),
        }
    }
}
