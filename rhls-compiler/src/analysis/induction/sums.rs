//! Recognises sums.

use crate::base::interval::Interval;
use crate::base::logic::{Kind, Pure, Value};
use crate::ir::{Graph, Op};

/// The two terms of a sum or of an offset pointer.
pub(crate) fn terms(graph: &Graph, value: Value) -> Option<[Value; 2]> {
    match (&graph[value].kind, &graph[value].inputs[..]) {
        (Kind::Pure(Pure::Add) | Kind::Other(Op::Offset), &[left, right]) => Some([left, right]),
        _ => None,
    }
}

/// `value` as another value plus a constant: `(i + 1) + 2` gives `(i, 3)`, and `i` gives `(i, 0)`.
pub(crate) fn split_constant(graph: &Graph, value: Value) -> (Value, i128) {
    if let Some([left, right]) = terms(graph, value)
        && let Some(addend) = graph.bits(right).and_then(|bits| bits.to_i128())
        && addend.unsigned_abs() < 1 << 64
    {
        let (base, inner_addend) = split_constant(graph, left);
        return (base, inner_addend + addend);
    }
    split_promoted_sum(graph, value).unwrap_or((value, 0))
}

/// As [`split_constant`], for `(char)((int)base + constant)`: C computes a narrow counter's next value so.
fn split_promoted_sum(graph: &Graph, value: Value) -> Option<(Value, i128)> {
    let [wide_sum] = graph.operands(value, &Pure::Extract(0))?;
    let (promoted, addend) = split_constant(graph, wide_sum);
    let (Some(Pure::Sext | Pure::Concat), &[base, ..]) = (graph.pure(promoted), &graph[promoted].inputs[..]) else {
        return None;
    };
    let width = graph.width(value);
    let addend_fits = Interval::exactly(addend).within(Interval::full(true, width));
    (graph.width(base) == width && addend_fits).then_some((base, addend))
}
