//! What directives ask of the scheduler.

use std::collections::HashMap;

use super::{Body, Control, Step};
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, Op, Stated};
use crate::operator::Operator;
use crate::spec::directive::Request;

/// What a `pipeline` directive asks of a region.
#[derive(Clone, Copy)]
pub(super) enum Pipelining {
    Off,
    Interval(u32),
}

pub(crate) fn stated(graph: &Graph, region: Scope) -> impl Iterator<Item = (&Request, &Stated)> {
    graph.regions[region].facts.directives.iter().map(|stated| (&stated.directive.request, stated))
}

/// The last directive counts.
pub(super) fn pipelining(graph: &Graph, region: Scope) -> Option<Pipelining> {
    let mut pipelining = None;
    for (request, _) in stated(graph, region) {
        match *request {
            Request::Pipeline { off: true, .. } => pipelining = Some(Pipelining::Off),
            Request::Pipeline { ii, .. } => pipelining = Some(Pipelining::Interval(ii.unwrap_or(1))),
            _ => {}
        }
    }
    pipelining
}

/// The most units that `region` may use for `operator`.
pub(crate) fn most_units(graph: &Graph, region: Scope, operator: Operator) -> u32 {
    let mut most =
        if region == Scope::TOP { u32::MAX } else { most_units(graph, graph.regions[region].parent, operator) };
    for (request, _) in stated(graph, region) {
        if let Request::Allocation { operation, limit } = request
            && operator.is_called(*operation)
        {
            most = most.min(*limit);
        }
    }
    most
}

/// For each operation under a [`Ration`](crate::ir::Ration), the most units that it may choose from.
pub(super) fn rationed_units(graph: &Graph) -> HashMap<Value, u32> {
    let mut most = HashMap::<Value, u32>::new();
    for ration in &graph.tables.rations {
        let mut peers = HashMap::<(Scope, Operator), Vec<Value>>::new();
        for (node, op) in graph.operations() {
            if let Op::Operator(operator) = op
                && ration.covers(graph, node)
            {
                peers.entry((graph[node].scope, *operator)).or_default().push(node);
            }
        }
        for ((_, operator), nodes) in peers {
            let limit = match ration.directive.request {
                Request::Allocation { operation, limit } if operator.is_called(operation) => limit,
                Request::Pipeline { ii: Some(interval), .. } => (nodes.len() as u32).div_ceil(interval),
                _ => continue,
            };
            for node in nodes {
                most.entry(node).and_modify(|most| *most = limit.min(*most)).or_insert(limit);
            }
        }
    }
    most
}

/// The most units of one kind that `region` may use to save area. A directive that states its interval comes first.
pub(super) fn most_units_by_economy(graph: &Graph, region: Scope) -> u32 {
    graph.tables.economy.most_units.filter(|_| !states_interval(graph, region)).unwrap_or(u32::MAX)
}

pub(crate) fn states_interval(graph: &Graph, region: Scope) -> bool {
    stated_interval(graph, region).is_some()
}

pub(crate) fn stated_interval(graph: &Graph, region: Scope) -> Option<u32> {
    match pipelining(graph, region)? {
        Pipelining::Interval(interval) => Some(interval),
        Pipelining::Off => None,
    }
}

/// The cycles that `bind_op` directives give to operations.
pub(super) fn bound_latencies(graph: &Graph) -> HashMap<Value, u32> {
    let mut latencies = HashMap::new();
    for (node, request) in graph.bindings() {
        if let Request::BindOp { latency: Some(latency), .. } = *request {
            latencies.insert(node, latency);
        }
    }
    latencies
}

/// Adds idle cycles until no run of the region is shorter than a `latency` directive allows.
pub(super) fn pad(graph: &Graph, region: Scope, body: &mut Body) {
    let mut least = 0;
    for (request, _) in stated(graph, region) {
        if let Request::Latency { min: Some(min), .. } = *request {
            least = least.max(min);
        }
    }
    match &mut body.control {
        Control::Pipeline(pipeline) => pipeline.depth = pipeline.depth.max(least),
        Control::Steps(steps) => {
            let never_skipped = steps.iter().filter(|step| step.when.iter().any(|cube| cube.is_empty())).count();
            for _ in never_skipped..least as usize {
                steps.push(Step::unconditional());
            }
        }
    }
}
