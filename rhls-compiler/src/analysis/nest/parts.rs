//! Finds where the outermost loop of a nest can be cut into loops that run one after another.
//!
//! In `for i { a[i] = 0; for j { a[i] += b[j][i]; } }` all of `a` can be cleared first. That would be wrong if the second
//! part wrote `a[i + 1]`, which the first part of a later iteration must overwrite.

use std::ops::RangeInclusive;

use cranelift_entity::SecondaryMap;

use super::{LoopId, Nest, Order};
use crate::analysis::overlap::Reach;
use crate::base::logic::Value;
use crate::ir::rebuild::Finals;
use crate::ir::{Graph, Op, operands};

impl Nest {
    /// The first and the last effect of each such loop. A cut is always beside an inner loop.
    pub(crate) fn parts(&self, graph: &Graph, reach: &Reach, finals: &Finals) -> Vec<RangeInclusive<Value>> {
        let body = &self.loops[LoopId::OUTERMOST];
        let has_variables =
            !body.carried(graph).is_empty() || !finals.after(operands::loop_node(graph, body.region)).is_empty();
        // Its dependences are known only for the sizes that are assumed.
        if has_variables || body.children.is_empty() || self.is_checked() {
            return Vec::new();
        }

        // The effects from one to another that must stay in one loop.
        let mut ties = values_passed(graph, reach, &graph.regions[body.region].nodes);
        let effect_of = |position: usize| {
            let access = &self.accesses[position];
            let inner = self.around(access.owner).find(|id| self.loops[*id].parent == Some(LoopId::OUTERMOST));
            inner.map_or(access.node, |id| operands::loop_node(graph, self.loops[id].region))
        };
        ties.extend(Order::of(graph, self).backward.iter().map(|it| effect_of(it.later)..=effect_of(it.earlier)));

        let is_loop = |node: Value| matches!(graph.other(node), Some(Op::Loop(_)));
        let stay_together = |before: &Value, after: &Value| {
            !is_loop(*before) && !is_loop(*after) || ties.iter().any(|tie| tie.contains(before) && tie.contains(after))
        };
        let nodes = graph.regions[body.region].nodes.iter().copied();
        let effects: Vec<Value> = nodes.filter(|node| graph.other(*node).is_some_and(Op::is_effect)).collect();
        effects.chunk_by(stay_together).map(|part| part[0]..=part[part.len() - 1]).collect()
    }
}

/// For each effect among `nodes` that needs the values of earlier ones, all from the first of those to itself.
fn values_passed(graph: &Graph, reach: &Reach, nodes: &[Value]) -> Vec<RangeInclusive<Value>> {
    let mut first_needed = SecondaryMap::<Value, Option<Value>>::new();
    let mut ties = Vec::new();
    for &node in nodes {
        let captures = graph.other(node).and_then(Op::region).into_iter().flat_map(|inner| &reach.captures[inner]);
        first_needed[node] = graph[node].inputs.iter().chain(captures).filter_map(|input| first_needed[*input]).min();
        if graph.other(node).is_some_and(Op::is_effect) {
            ties.extend(first_needed[node].replace(node).map(|first| first..=node));
        }
    }
    ties
}
