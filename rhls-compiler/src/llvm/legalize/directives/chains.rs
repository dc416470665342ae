//! Finds the loops that a Rust statement has in its iterators, such as that of `sum` in `a.iter().zip(b).sum()`.
//!
//! Its directives stand in front of it, and another marker follows it. The loops are those of the first functions
//! with any that the calls between lead to.

use std::collections::HashSet;

use crate::llvm::api::Value;
use crate::llvm::api::cfg::{CallGraph, Dominators, Loop, Loops};
use crate::llvm::legalize::traps;

/// What the text of such a directive starts with, and the text of the marker after the statement.
pub(super) const CHAIN: &str = "(chain) ";
pub(super) const END: &str = "(end)";

/// The loops of the statement that starts at `marker`, and ends at one of `ends`.
pub(super) fn loops(marker: Value, ends: &HashSet<Value>) -> Vec<Loop> {
    let (function, dominators) = (marker.function(), Dominators::of(marker.function()));
    let precedes = |first: Value, second: Value| {
        let follows_in_block =
            || first.block().instructions().into_iter().skip_while(|it| *it != first).any(|it| it == second);
        if first.block() == second.block() {
            follows_in_block()
        } else {
            dominators.dominates(first.block(), second.block())
        }
    };
    let later_ends: Vec<Value> =
        ends.iter().copied().filter(|end| end.function() == function && precedes(marker, *end)).collect();
    let is_inside = |call: &Value| precedes(marker, *call) && !later_ends.iter().any(|end| precedes(*end, *call));
    let mut pending: Vec<Value> = CallGraph::calls(function).filter(is_inside).collect();

    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    while let Some(call) = pending.pop() {
        let callee = call.called();
        if traps::stops(callee) || !seen.insert(callee) {
            continue;
        }
        let inside = Loops::of(callee);
        // `zip` goes through its items in an inner loop, and may have to repeat that.
        found.extend(inside.all.iter().filter(|it| it.is_innermost).cloned());
        pending.extend(CallGraph::calls(callee).filter(|call| inside.around(call.block()).next().is_none()));
    }
    found
}
