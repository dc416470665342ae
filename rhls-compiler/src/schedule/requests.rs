//! What directives ask of the scheduler.

use std::collections::HashMap;

use super::{Body, Control, Step};
use crate::analysis::demand::Cube;
use crate::directive::Request;
use crate::graph::{Graph, Stated};
use crate::logic::{Scope, Value};
use crate::operator::Operator;

/// What a `pipeline` directive asks of a region.
#[derive(Clone, Copy)]
pub(super) enum Overlap {
    Never,
    Every(u32),
}

pub(super) fn stated(graph: &Graph, region: Scope) -> impl Iterator<Item = (&Request, &Stated)> {
    graph.regions[region].facts.directives.iter().map(|stated| (&stated.directive.request, stated))
}

pub(super) fn overlap(graph: &Graph, region: Scope) -> Option<Overlap> {
    let overlap = |(request, _): (&Request, _)| match *request {
        Request::Pipeline { off: true, .. } => Some(Overlap::Never),
        Request::Pipeline { ii, .. } => Some(Overlap::Every(ii.unwrap_or(1))),
        _ => None,
    };
    stated(graph, region).filter_map(overlap).last()
}

/// The most units that `region` may use for `operator`.
pub(super) fn most_units(graph: &Graph, region: Scope, operator: Operator) -> u32 {
    let limit = |(request, _): (&Request, _)| match request {
        Request::Allocation { function: false, instances, limit } if operator.is_called(instances) => Some(*limit),
        _ => None,
    };
    let outer = (region != Scope::TOP).then(|| most_units(graph, graph.regions[region].parent, operator));
    stated(graph, region).filter_map(limit).chain(outer).min().unwrap_or(u32::MAX)
}

/// The cycles that `bind_op` directives give to operations.
pub(super) fn bound_latencies(graph: &Graph) -> HashMap<Value, u32> {
    let latency = |(node, request): (Value, &Request)| match request {
        Request::BindOp { latency, .. } => Some((node, (*latency)?)),
        _ => None,
    };
    graph.bindings().into_iter().filter_map(latency).collect()
}

/// Adds idle cycles until no run of the region is shorter than a `latency` directive allows.
pub(super) fn pad(graph: &Graph, region: Scope, body: &mut Body) {
    let least = stated(graph, region)
        .filter_map(|(request, _)| if let Request::Latency { min, .. } = request { *min } else { None });
    let Some(least) = least.max() else { return };
    match &mut body.control {
        Control::Pipeline(pipeline) => pipeline.depth = pipeline.depth.max(least),
        Control::Steps(steps) => {
            let sure = steps.iter().filter(|step| step.when.iter().any(|cube| cube.is_empty())).count();
            steps.extend((sure..least as usize).map(|_| Step { when: vec![Cube::default()], ..Step::default() }));
        }
    }
}
