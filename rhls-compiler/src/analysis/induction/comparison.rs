//! Recognises comparisons, also in the forms that simplification gives them.

use crate::base::logic::{Pure, Value};
use crate::ir::Graph;

/// Keeps conditions that share terms from being walked exponentially often.
const MOST_VISITS: usize = 64;

/// One side of a comparison.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Bound {
    Value(Value),
    /// A constant that simplifying the comparison has done away with.
    Number(i128),
}

/// That the first side is less than the second, or equal to it; or that it is not.
pub(crate) struct Comparison {
    /// Whether the order is signed; none for equality.
    pub(crate) signed: Option<bool>,
    pub(crate) sides: [Bound; 2],
    pub(crate) holds: bool,
}

impl Comparison {
    /// The comparison that `condition` is, given that it has the value `holds`.
    pub(super) fn of(graph: &Graph, condition: Value, holds: bool) -> Option<Self> {
        let less = |signed, left, right| Self { signed: Some(signed), sides: [Bound::Value(left), right], holds };
        match (graph.pure(condition)?, &graph[condition].inputs[..]) {
            (Pure::Ult, &[left, right]) => Some(less(false, left, Bound::Value(right))),
            (Pure::Slt, &[left, right]) => Some(less(true, left, Bound::Value(right))),
            (Pure::Eq, &[left, right]) => match HighBits::of(graph, left) {
                // `x >> 4 == 0` is `x < 16`.
                Some(HighBits { whole, low }) if graph.is_zero(right) => {
                    Some(less(false, whole, Bound::Number(1 << low)))
                }
                _ => Some(Self { signed: None, sides: [Bound::Value(left), Bound::Value(right)], holds }),
            },
            // The sign bit of `x` is `x < 0`.
            _ => HighBits::of(graph, condition).map(|sign| less(true, sign.whole, Bound::Number(0))),
        }
    }
}

/// The bits of `whole` from `low` to the top.
struct HighBits {
    whole: Value,
    low: u32,
}

impl HighBits {
    fn of(graph: &Graph, slice: Value) -> Option<Self> {
        let (&Pure::Extract(low), &[whole]) = (graph.pure(slice)?, &graph[slice].inputs[..]) else { return None };
        let top = low + graph.width(slice);
        // A narrow counter's next value is a truncated sum, and a slice of it is simplified to one of the sum.
        let is_truncated =
            |next: &&Value| graph.operands(**next, &Pure::Extract(0)) == Some([whole]) && graph.width(**next) == top;
        let whole = if top == graph.width(whole) {
            whole
        } else {
            *graph.regions[graph[whole].scope].next.iter().find(is_truncated)?
        };
        (low < 64).then_some(Self { whole, low })
    }
}

/// The comparisons that are settled if `condition` has the value `holds`.
pub(crate) fn comparisons(graph: &Graph, condition: Value, holds: bool) -> Vec<Comparison> {
    let mut found = Vec::new();
    let mut pending = vec![(condition, holds)];
    for _ in 0..MOST_VISITS {
        let Some((condition, holds)) = pending.pop() else { break };
        match (graph.pure(condition), &graph[condition].inputs[..]) {
            (Some(Pure::Not), &[negated]) => pending.push((negated, !holds)),
            (Some(Pure::And), &[left, right]) if holds => pending.extend([(left, true), (right, true)]),
            (Some(Pure::Or), &[left, right]) if !holds => pending.extend([(left, false), (right, false)]),
            _ => found.extend(Comparison::of(graph, condition, holds)),
        }
    }
    found
}
