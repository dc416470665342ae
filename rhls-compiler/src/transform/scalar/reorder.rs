//! Puts runs of nodes in another order.

use std::collections::HashMap;

use crate::analysis::repeats::is_leaf;
use crate::base::logic::Value;
use crate::ir::{Graph, rebuild};

/// Each of `orders` has consecutive nodes of one region, leaves apart, in an order that their dependences allow.
pub(crate) fn apply(graph: &Graph, orders: &[Vec<Value>]) -> Graph {
    let mut successors = HashMap::new();
    for order in orders {
        let mut places = order.clone();
        places.sort_unstable();
        successors.extend(places.into_iter().zip(order.iter().copied()));
    }
    let mut reordered = graph.clone();
    for region in reordered.regions.values_mut() {
        region.nodes.sort_by_key(|node| !is_leaf(graph, *node));
        for node in &mut region.nodes {
            *node = successors.get(node).copied().unwrap_or(*node);
        }
    }
    rebuild(&reordered, &mut ())
}
