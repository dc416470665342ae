//! Makes an update conditional without putting a multiplexer into a sum, which could then not become a tree.
//!
//! ```text
//! busy ? s + a + b : s    =>    s + (busy ? a : 0) + (busy ? b : 0)
//! ```

use std::collections::HashSet;

use crate::base::logic::{Pure, Value};
use crate::ir::Graph;

/// `updated` if `condition` holds, and else `unchanged`.
pub(super) fn gated(graph: &mut Graph, condition: Value, updated: Value, unchanged: Value) -> Value {
    if graph.is_ones(condition) {
        return updated;
    }
    let mut gate = Gate { condition, unchanged, seen: HashSet::new() };
    gate.sum(graph, updated).unwrap_or_else(|| graph.select(condition, updated, unchanged))
}

struct Gate {
    condition: Value,
    unchanged: Value,
    seen: HashSet<Value>,
}

impl Gate {
    /// None unless `value` is the unchanged value with some terms, each of which does nothing if it is zero.
    fn sum(&mut self, graph: &mut Graph, value: Value) -> Option<Value> {
        if value == self.unchanged {
            return Some(value);
        }
        let op = graph.pure(value).filter(|op| matches!(op, Pure::Add | Pure::Sub | Pure::Or | Pure::Xor))?.clone();
        let [left, right] = graph.operands(value, &op).filter(|_| value > self.unchanged && self.seen.insert(value))?;
        let (rest, term) = match self.sum(graph, left) {
            Some(rest) => (rest, right),
            None if op.is_commutative() => (self.sum(graph, right)?, left),
            None => return None,
        };
        let nothing = graph.int_like(term, 0);
        let term = graph.select(self.condition, term, nothing);
        let width = graph.width(value);
        Some(graph.apply(&op, width, &[rest, term]))
    }
}
