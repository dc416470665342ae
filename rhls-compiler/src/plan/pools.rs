//! Chooses the local arrays that share a memory: those that one access may reach.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::EntityRef;
use petgraph::unionfind::UnionFind;

use crate::analysis::points_to::{PointsTo, Targets};
use crate::ir::{Graph, ObjectId, Op, Origin, operands};
use crate::transform::memory::pools;

pub(super) fn run(graph: &Graph) -> Option<Graph> {
    let pools = if graph.tables.economy.pools_arrays { choose(graph) } else { Vec::new() };
    (!pools.is_empty()).then(|| pools::apply(graph, &pools))
}

/// `graph` has its memory as bytes.
pub(super) fn choose(graph: &Graph) -> Vec<Vec<ObjectId>> {
    let tables = &graph.tables;
    // Stages that run at once need their arrays apart.
    if tables.is_dataflow || tables.channels.values().any(|channel| channel.is_own()) {
        return Vec::new();
    }
    let stated = graph.regions.values().flat_map(|region| &region.facts.directives);
    let named: BTreeSet<ObjectId> = stated.filter_map(|stated| stated.object).collect();
    // A static may hold the address of another, but never that of a local.
    let may_join = |id: &ObjectId| {
        let object = &tables.objects[*id];
        matches!(object.origin, Origin::Local)
            && object.size.is_some()
            && object.directives.is_empty()
            && !named.contains(id)
    };

    let points_to = PointsTo::of(graph);
    let mut groups = UnionFind::new(tables.objects.len());
    let mut join = |targets: &Targets| {
        let objects: Vec<ObjectId> = targets.objects().filter(may_join).collect();
        for pair in objects.windows(2) {
            groups.union(pair[0].index(), pair[1].index());
        }
    };
    for (node, op) in graph.operations() {
        match op {
            Op::Read(_) | Op::Write(_) => join(points_to.get(operands::address(graph, node))),
            Op::Copy { .. } | Op::Fill { .. } => graph[node].inputs.iter().for_each(|it| join(points_to.get(*it))),
            _ => {}
        }
    }

    let mut pools = BTreeMap::<usize, Vec<ObjectId>>::new();
    for object in tables.objects.keys() {
        pools.entry(groups.find(object.index())).or_default().push(object);
    }
    pools.into_values().filter(|members| members.len() > 1).collect()
}
