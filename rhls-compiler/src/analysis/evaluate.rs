//! Evaluates logic for given values of some of its inputs.

use std::collections::HashMap;

use crate::base::bits::Bits;
use crate::base::logic::{Pure, Value};
use crate::ir::Graph;

/// None unless `value` follows from those that are `known`.
pub(crate) fn evaluate(graph: &Graph, value: Value, known: &mut HashMap<Value, Option<Bits>>) -> Option<Bits> {
    if let Some(bits) = known.get(&value) {
        return bits.clone();
    }
    let op = graph.pure(value)?;
    let inputs: Vec<Option<Bits>> = graph[value].inputs.iter().map(|input| evaluate(graph, *input, known)).collect();
    let decides = |bits: &&Bits| *op == Pure::And && bits.is_zero() || *op == Pure::Or && bits.is_ones();
    let all: Option<Vec<&Bits>> = inputs.iter().map(Option::as_ref).collect();
    let bits = match all {
        Some(all) => Some(op.evaluate(graph.width(value), &all)),
        None => inputs.iter().flatten().find(decides).cloned(),
    };
    known.insert(value, bits.clone());
    bits
}
