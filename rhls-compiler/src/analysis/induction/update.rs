//! Finds how a loop's variable changes in one iteration.

use super::terms;
use crate::analysis::range::Ranges;
use crate::base::interval::Interval;
use crate::base::logic::{Pure, Value};
use crate::ir::Graph;
use crate::ir::operands;

/// After so many nodes, no more sums and choices are taken apart.
const MOST_VISITS: u32 = 32;

/// The ways in which a variable gets its next value: by a step from its present one, or by a reset.
///
/// `n = full ? 0 : n + (wide ? 4 : 2)` has steps from 2 to 4, and the one reset `0`.
pub(super) struct Update {
    pub(super) steps: Option<Interval>,
    /// How many low bits of every step are zero.
    pub(super) step_zeros: u32,
    /// The values that it may be set to outright.
    pub(super) resets: Vec<Value>,
}

/// A way back from the next value: that is `value` plus one of `added`.
#[derive(Clone, Copy)]
struct Path {
    value: Value,
    added: Interval,
    /// How many low bits of what is added are zero.
    zeros: u32,
}

impl Update {
    pub(super) fn of(graph: &Graph, ranges: &Ranges, variable: Value, next: Value) -> Self {
        let mut update = Self { steps: None, step_zeros: u32::MAX, resets: Vec::new() };
        let mut pending = vec![Path { value: next, added: Interval::exactly(0), zeros: u32::MAX }];
        let mut visits = 0;
        while let Some(path) = pending.pop() {
            visits += 1;
            let may_descend = visits < MOST_VISITS;
            if path.value == variable {
                update.steps = Some(update.steps.map_or(path.added, |steps| steps.hull(path.added)));
                update.step_zeros = update.step_zeros.min(path.zeros);
            } else if may_descend && matches!(graph.pure(path.value), Some(Pure::Select | Pure::OneHot)) {
                pending.extend(operands::arms(graph, path.value).into_iter().map(|value| Path { value, ..path }));
            } else if may_descend && let Some(Increment { base, step }) = Increment::of(graph, path.value, variable) {
                pending.push(Path {
                    value: base,
                    added: path.added.add(ranges.read(graph, true, step)),
                    zeros: path.zeros.min(graph.trailing_zeros(step)),
                });
            } else if path.added == Interval::exactly(0) {
                update.resets.push(path.value);
            } else {
                // This is neither a step nor a reset. Taking the whole next value as a reset is always right.
                return Self { steps: None, step_zeros: u32::MAX, resets: vec![next] };
            }
        }
        update
    }
}

/// A sum whose `base` may lead back to the variable.
struct Increment {
    base: Value,
    step: Value,
}

impl Increment {
    fn of(graph: &Graph, sum: Value, variable: Value) -> Option<Self> {
        let [left, right] = terms(graph, sum)?;
        let may_lead_back = |term: Value| terms(graph, term).is_some() || graph.pure(term) == Some(&Pure::Select);
        let left_is_base = Self { base: left, step: right };
        let right_is_base = Self { base: right, step: left };
        if right == variable {
            Some(right_is_base)
        } else if left == variable {
            Some(left_is_base)
        } else if may_lead_back(right) {
            Some(right_is_base)
        } else if may_lead_back(left) {
            Some(left_is_base)
        } else {
            None
        }
    }
}
