//! Orders the nodes of a stretch by their dependences alone, so that like rounds look alike however LLVM has moved them.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use crate::base::logic::{Pure, Value};
use crate::ir::{Graph, Op};

/// Each node just before its first user, and of two operands that of the longer chain first.
///
/// A store keeps its place among all the accesses.
pub(crate) fn on_demand(graph: &Graph, stretch: &[Value]) -> Vec<Value> {
    let mut earlier = predecessors(graph, stretch);
    let mut depths = HashMap::<Value, usize>::new();
    for &node in stretch {
        let before = earlier.get_mut(&node).expect("a node of the stretch");
        before.sort_by_key(|it| Reverse(depths[it]));
        let own = usize::from(!graph.pure(node).is_some_and(Pure::is_wiring));
        depths.insert(node, own + before.first().map_or(0, |deepest| depths[deepest]));
    }

    let needed: HashSet<Value> = earlier.values().flatten().copied().collect();
    let mut pending: Vec<Value> = stretch.iter().rev().copied().filter(|node| !needed.contains(node)).collect();
    let (mut order, mut placed) = (Vec::new(), HashSet::new());
    while let Some(&node) = pending.last() {
        match earlier[&node].iter().find(|before| !placed.contains(*before)) {
            Some(before) => pending.push(*before),
            None => {
                placed.insert(node);
                order.extend(pending.pop());
            }
        }
    }
    order
}

/// For each node, those of the stretch that it must directly follow.
fn predecessors(graph: &Graph, stretch: &[Value]) -> HashMap<Value, Vec<Value>> {
    let mut predecessors = HashMap::<Value, Vec<Value>>::new();
    let (mut last_store, mut loads_since) = (None, Vec::new());
    for &node in stretch {
        let mut before: Vec<Value> =
            graph[node].inputs.iter().copied().filter(|it| predecessors.contains_key(it)).collect();
        match graph.other(node) {
            Some(Op::Load(..)) => {
                before.extend(last_store);
                loads_since.push(node);
            }
            Some(Op::Store(..)) => {
                before.extend(last_store.replace(node));
                before.append(&mut loads_since);
            }
            _ => {}
        }
        predecessors.insert(node, before);
    }
    predecessors
}
