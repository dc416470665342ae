//! Finds all the operations of a limit, from the one at which the scheduler met it.

use std::collections::HashSet;

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use petgraph::visit::{Dfs, Reversed, Walker};

use crate::base::logic::Value;
use crate::ir::{Graph, Op};
use crate::schedule::{Blame, Cause};

pub(super) fn nodes(graph: &Graph, Blame { cause, node: culprit }: Blame) -> HashSet<Value> {
    let scope = graph[culprit].scope;
    let (region, memory) = (&graph.regions[scope], graph.memory_of(culprit));
    let is_alike = |node: &Value| match memory {
        Some(_) => graph.memory_of(*node) == memory,
        None => graph[*node].kind == graph[culprit].kind,
    };
    let alike = region.nodes.iter().copied().filter(is_alike);

    let mut flow: DiGraphMap<Value, ()> = DiGraphMap::new();
    flow.add_node(culprit);
    for &node in &region.nodes {
        flow.extend(graph[node].inputs.iter().filter(|it| graph[**it].scope == scope).map(|input| (*input, node)));
    }
    let cycle = |mut flow: DiGraphMap<Value, ()>| {
        flow.extend(region.next.iter().copied().zip(region.variables.iter().copied()));
        kosaraju_scc(&flow).into_iter().find(|group| group.contains(&culprit)).unwrap_or_default()
    };
    let mut found: HashSet<Value> = match cause {
        Cause::Resource => alike.collect(),
        Cause::Variable => cycle(flow).into_iter().collect(),
        Cause::Memory => {
            let (loads, stores): (Vec<Value>, Vec<Value>) =
                alike.partition(|node| matches!(graph.other(*node), Some(Op::Load(..))));
            flow.extend(stores.iter().flat_map(|store| loads.iter().map(move |load| (*store, *load))));
            cycle(flow).into_iter().chain(stores).collect()
        }
        Cause::Exit => {
            let test = region.again.into_iter().filter(|again| flow.contains_node(*again));
            test.flat_map(|again| Dfs::new(Reversed(&flow), again).iter(Reversed(&flow))).collect()
        }
    };
    found.insert(culprit);
    found
}
