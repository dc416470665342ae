//! Fuses every chain of nests. Whether that pays is measured afterwards.

use std::collections::BTreeSet;

use crate::analysis::nest::{Chain, Finder};
use crate::analysis::range::Ranges;
use crate::ir::Graph;
use crate::plan::manager::Context;
use crate::spec::nest::Nest;
use crate::transform::nest::fuse;

pub(in crate::plan) fn run(graph: &Graph, context: &mut Context<'_>) -> Option<Graph> {
    let chains = Finder::new(graph, &Ranges::of_bytes(graph), BTreeSet::new()).chains();
    let describe = |chain: &Chain| {
        let mut spans = chain.stages.iter().map(|stage| graph.regions[stage.nest.region()].facts.span.clone());
        let first = Nest::plain(spans.next().flatten(), "More lanes would add more area than speed.");
        Nest { fused: spans.flatten().collect(), ..first }
    };
    context.fused = chains.iter().map(describe).collect();
    (!chains.is_empty()).then(|| fuse::apply(graph, &chains))
}

/// Adds to `nests` what has been `fused`.
pub(in crate::plan) fn describe(mut nests: Vec<Nest>, fused: &[Nest]) -> Vec<Nest> {
    for chain in fused {
        match nests.iter_mut().find(|nest| nest.span == chain.span) {
            Some(nest) => nest.fused.clone_from(&chain.fused),
            None => nests.push(chain.clone()),
        }
    }
    super::describe::sorted(nests)
}
