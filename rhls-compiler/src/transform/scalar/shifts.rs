//! Turns a shifter into wires if its amount can have only one value where its result is needed.
//!
//! That is common once a general function is inlined into a caller with narrow arguments. Here `e` is at least -1:
//!
//! ```text
//! e < 0 ? x >> -e : x    =>    e < 0 ? x >> 1 : x
//! ```

use std::collections::BTreeMap;

use crate::analysis::demand::Demand;
use crate::analysis::range::Ranges;
use crate::base::logic::{Pure, Value};
use crate::ir::{Graph, Rebuilder, Rewrite, rebuild};

/// None if there is no such shifter.
pub(crate) fn fold(graph: &Graph) -> Option<Graph> {
    let is_shift = |node: &Value| matches!(graph.pure(*node), Some(Pure::Shl | Pure::Lshr | Pure::Ashr));
    let shifts: Vec<Value> =
        graph.regions.values().flat_map(|region| &region.nodes).copied().filter(is_shift).collect();
    if shifts.is_empty() {
        return None;
    }
    let (demand, mut ranges) = (Demand::of(graph), Ranges::of(graph));
    let mut amounts = BTreeMap::new();
    for shift in shifts {
        let [_shifted, amount] = graph[shift].inputs[..] else { unreachable!("a value and an amount") };
        if let Some(only) = ranges.given(graph, amount, &demand.get(shift)).single() {
            amounts.insert(shift, only);
        }
    }
    (!amounts.is_empty()).then(|| rebuild(graph, &mut Folding { amounts }))
}

struct Folding {
    amounts: BTreeMap<Value, i128>,
}

impl Rewrite for Folding {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let mut inputs = rebuilder.inputs(node);
        if let (Some(&only), [_shifted, amount]) = (self.amounts.get(&node), &mut inputs[..]) {
            *amount = rebuilder.new.int_like(*amount, only);
        }
        rebuilder.copy_with(node, inputs)
    }
}
