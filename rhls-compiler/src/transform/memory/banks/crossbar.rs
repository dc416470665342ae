//! Routes a group of accesses to banks that are memories of their own.

use std::sync::Arc;

use super::Request;
use crate::base::interval::Interval;
use crate::base::logic::Value;
use crate::ir::footprint::Footprint;
use crate::ir::{Graph, MemoryId, Op};

/// The footprint that covers all of `members`. No two groups may have one `group_number`.
pub(super) fn footprint(old: &Graph, members: &[Value], group_number: usize) -> Option<Footprint> {
    let first = old.footprint(members[0])?;
    if members.len() == 1 {
        return Some(first.clone());
    }
    let mut distances = Interval::exactly(0);
    for &member in members {
        if let Some(words) = old.footprint(member).and_then(|own| first.words_to(own)) {
            distances = distances.hull(Interval::exactly(words));
        }
    }
    Some(first.spread(distances, group_number))
}

/// Gives each of `banks` the one of `requests` that is for it. Gives the word that each bank loads.
pub(super) fn access(
    graph: &mut Graph,
    banks: &[MemoryId],
    requests: &[Request],
    footprint: Option<Footprint>,
) -> Vec<Value> {
    let footprint = footprint.map(Arc::new);
    let numbered = banks.iter().zip(0..);
    numbered.map(|(&bank, number)| access_bank(graph, bank, number, requests, footprint.clone())).collect()
}

fn access_bank(
    graph: &mut Graph,
    bank: MemoryId,
    number: u32,
    requests: &[Request],
    footprint: Option<Arc<Footprint>>,
) -> Value {
    let is_store = requests[0].data.is_some();
    let width = if is_store { 0 } else { graph.tables.memories[bank].width };
    let is_here: Vec<Value> = requests.iter().map(|request| graph.eq_int(request.bank, number)).collect();
    // The bank of a request that does not happen may be anything.
    let is_served: Vec<Value> =
        requests.iter().zip(is_here).map(|(request, is_here)| graph.and(request.guard, is_here)).collect();
    let guard = graph.any(&is_served);
    if graph.is_zero(guard) {
        return graph.int(width, 0);
    }

    let index = multiplex(graph, &is_served, requests.iter().map(|request| request.index).collect());
    let strobes = multiplex(graph, &is_served, requests.iter().map(|request| request.strobes).collect());
    let footprint = footprint.map(|footprint| graph.tables.footprints.push(footprint));
    if is_store {
        let data = multiplex(graph, &is_served, requests.iter().filter_map(|request| request.data).collect());
        graph.unique(Op::Store(bank, footprint), width, &[guard, index, strobes, data])
    } else {
        graph.unique(Op::Load(bank, footprint), width, &[guard, index, strobes])
    }
}

/// The one of `values` whose condition holds.
fn multiplex(graph: &mut Graph, conditions: &[Value], values: Vec<Value>) -> Value {
    let width = graph.width(values[0]);
    let arms: Vec<(Value, Value)> = conditions.iter().copied().zip(values).collect();
    graph.one_hot(width, &arms)
}
