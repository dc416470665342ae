//! Chooses the nests to cut into stages.

use super::thresholds::{LARGEST_PEELED_SEARCH, LEAST_LATENCY_TO_CUT, LEAST_SHARE_TO_CUT, MOST_STAGES};
use crate::base::logic::Scope;
use crate::ir::{Graph, MemoryKind, Op};
use crate::spec::{Options, Schedule};
use crate::transform::process::decouple::{self, peel};

pub(super) fn cut(graph: &Graph, options: &Options) -> Option<Graph> {
    decouple::run(graph, MOST_STAGES, |nest| is_wanted(graph, nest, options))
}

pub(super) fn peel_searches(graph: &Graph, options: &Options) -> Option<Graph> {
    peel::run(graph, LARGEST_PEELED_SEARCH, |nest| is_wanted(graph, nest, options))
}

fn is_wanted(graph: &Graph, nest: Scope, options: &Options) -> bool {
    if graph.regions[nest].facts.is_fallback {
        return false;
    }
    if decouple::has_buffer(graph, nest) || decouple::has_stream_between_loops(graph, nest) {
        return true;
    }
    let loops = graph.nest(nest);
    if loops.iter().any(|region| graph.mode(*region, options.schedule) == Schedule::Static) {
        return false;
    }
    if graph.mode(nest, options.schedule) == Schedule::Dynamic {
        return true;
    }
    let latency = longest_read_latency(graph, nest);
    // A single pipeline already has a request on its way in each cycle.
    let drains_often = |inner: &Scope| {
        let trips = graph.regions[*inner].facts.typical_trips();
        *inner != nest && graph.is_innermost(*inner) && f64::from(latency) >= LEAST_SHARE_TO_CUT * trips
    };
    latency >= LEAST_LATENCY_TO_CUT && loops.iter().any(drains_often)
}

/// The cycles that the slowest memory port which `nest` reads takes to answer.
fn longest_read_latency(graph: &Graph, nest: Scope) -> u32 {
    let mut longest = 0;
    for region in graph.nest(nest) {
        for &node in &graph.regions[region].nodes {
            if let Some(Op::Load(memory, _) | Op::Fetch(memory, ..)) = graph.other(node)
                && graph.tables.memories[*memory].kind == MemoryKind::Bus
            {
                longest = longest.max(graph.tables.memories[*memory].latency);
            }
        }
    }
    longest
}
