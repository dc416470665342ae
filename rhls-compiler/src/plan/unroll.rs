//! Chooses the loops to unroll, and their factors.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::changes::{Change, Changes};
use super::thresholds::{DATA_MOVER_FACTORS, MOST_WORK_OF_DATA_MOVER};
use super::work;
use crate::analysis::points_to::{PointsTo, Target};
use crate::analysis::range::Ranges;
use crate::base::logic::Scope;
use crate::ir::{Graph, Op, Stated, operands};
use crate::spec::directive::Request;
use crate::transform::nest::unroll::{self, Factors};

/// Unrolls the loops that state a factor, and settles the directives that they lose by that. None if there is none.
pub(super) fn as_stated(graph: &Graph, changes: &mut Changes) -> Option<Graph> {
    let mut factors = Factors::new();
    for region in graph.live_regions().filter(|region| graph.is_loop(*region)) {
        if let Some(factor @ 2..) = graph.regions[region].facts.unroll_factor {
            factors.insert(region, factor.into());
        }
    }
    if factors.is_empty() {
        return None;
    }
    let mut unrolled = unroll::apply_keeping_whole(graph, &factors, &kept_whole(graph, &factors, changes));

    let left: BTreeSet<Scope> = unrolled.live_regions().map(|region| unrolled.regions[region].source).collect();
    for region in factors.keys() {
        for Stated { directive, .. } in &graph.regions[*region].facts.directives {
            let is_lost = match directive.request {
                Request::Dependence { intra, .. } => intra && left.contains(region),
                Request::Pipeline { off: true, .. }
                | Request::LoopTripcount { .. }
                | Request::LoopFlatten { .. }
                | Request::BindOp { .. } => false,
                _ => !left.contains(region),
            };
            if is_lost {
                unrolled.tables.ledger.unmet(directive, directive.lost_by_factor());
            }
        }
    }
    Some(unrolled)
}

/// The loops of unknown length that are to have no second loop for their rest, because they are inside another.
///
/// That one would drain two pipelines in each of its iterations, while a single loop can be merged with it.
fn kept_whole(graph: &Graph, factors: &Factors, changes: &mut Changes) -> BTreeSet<Scope> {
    let ranges = LazyCell::new(|| Ranges::of_bytes(graph));
    let suits = |region: &Scope| {
        let is_nested = graph.is_innermost(*region) && graph.is_loop(graph.regions[*region].parent);
        is_nested && changes.is_untouched(graph, *region) && ranges.facts(graph, *region).exact_trip_count().is_none()
    };
    let whole: BTreeSet<Scope> = factors.keys().copied().filter(suits).collect();
    for &region in &whole {
        changes.note(graph, region, Change::KeptWhole);
    }
    whole
}

/// Unrolls the long loops that do little but move data through the kernel's own memories, to use more of their ports.
pub(super) fn data_movers(graph: &Graph, changes: &mut Changes) -> Option<Graph> {
    let may_suit = |region: &Scope| does_little_but_access(graph, *region) && changes.allows(graph, *region);
    let loops: Vec<Scope> = graph.usual_regions().filter(may_suit).collect();
    // A ping-pong buffer gives each side only one port.
    if loops.is_empty() || graph.tables.is_dataflow {
        return None;
    }
    let points_to = PointsTo::of(graph);
    let ranges = LazyCell::new(|| Ranges::of_bytes(graph));
    let mut factors = Factors::new();
    for region in loops.into_iter().filter(|region| has_ports_to_spare(graph, &points_to, *region)) {
        let trips = ranges.facts(graph, region).exact_trip_count().unwrap_or(0);
        if let Some((_, factor)) = DATA_MOVER_FACTORS.into_iter().find(|(least, _)| trips >= *least) {
            factors.insert(region, factor);
            changes.note(graph, region, Change::Unrolled(factor));
        }
    }
    (!factors.is_empty()).then(|| unroll::apply(graph, &factors))
}

/// Whether `region` is a loop with no directive, no branch and little work.
fn does_little_but_access(graph: &Graph, region: Scope) -> bool {
    let facts = &graph.regions[region].facts;
    if !graph.is_loop(region) || facts.unroll_factor.is_some() || !facts.directives.is_empty() {
        return false;
    }
    let mut work = 0;
    for &node in &graph.regions[region].nodes {
        match graph.other(node) {
            Some(Op::Read(_) | Op::Write(_)) if graph.is_ones(operands::guard(graph, node)) => {}
            Some(op) if op.is_effect() => return false,
            _ => work += work::of_node(graph, node),
        }
    }
    work <= MOST_WORK_OF_DATA_MOVER
}

/// Whether the loop accesses only the kernel's own objects, each once. An argument's ports are the user's to connect.
fn has_ports_to_spare(graph: &Graph, points_to: &PointsTo, region: Scope) -> bool {
    let is_own = |place: Target| place.object().is_some_and(|it| graph.tables.objects[it].passing().is_none());
    let mut used = Vec::new();
    for &node in &graph.regions[region].nodes {
        if !matches!(graph.other(node), Some(Op::Read(_) | Op::Write(_))) {
            continue;
        }
        for place in points_to.accessed_by(graph, node).places() {
            if !is_own(place) || used.contains(&place) {
                return false;
            }
            used.push(place);
        }
    }
    !used.is_empty()
}
