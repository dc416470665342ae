//! Chooses the calls of shared functions to inline.
//!
//! LLVM has already inlined the small functions, those with one call, and those that a directive asks for.

use cranelift_entity::SecondaryMap;

use super::changes::{Change, Changes};
use super::thresholds::{CHEAP_COPIES, FUNCTION_IN_LOOP, LARGEST_LOOP};
use super::work;
use crate::base::logic::Scope;
use crate::ir::{Facts, Graph, Op, Region, Stated};
use crate::spec::directive::{Ledger, Request};
use crate::transform::call::inline::{self, Calls};

/// Wiring is no work, but it takes time to compile. So many nodes count as an adder at least.
const NODES_TO_AN_ADDER: u64 = 8;

/// None if no call suits. Inlining some may make others suit.
pub(super) fn run(graph: &Graph, changes: &mut Changes) -> Option<Graph> {
    if !graph.operations().any(|(_, op)| matches!(op, Op::Call(_))) {
        return None;
    }
    let mut chooser = Chooser { graph, changes, summaries: SecondaryMap::new(), chosen: Calls::new() };
    chooser.summarize(Scope::TOP);
    let calls = chooser.chosen;
    if calls.is_empty() {
        return None;
    }
    let mut inlined = inline::apply(graph, &calls);
    settle_inlined(graph, &calls, &mut inlined.tables.ledger);
    Some(inlined)
}

/// Settles the directives of each function that has lost a call.
fn settle_inlined(graph: &Graph, calls: &Calls, ledger: &mut Ledger) {
    for &call in calls {
        for Stated { directive, .. } in &graph.regions[graph.entered(call)].facts.directives {
            if matches!(directive.request, Request::Pipeline { .. }) {
                ledger.settle(directive, directive.outcome_if_inlined());
            }
        }
    }
}

/// Whether a directive is about the function's own hardware, which its copies would not have.
fn must_stay(function: &Facts) -> bool {
    let goes_with_copies = |stated: &Stated| {
        matches!(stated.directive.request, Request::Pipeline { .. } | Request::BindOp { .. } | Request::Unroll { .. })
    };
    function.is_shared || !function.directives.iter().all(goes_with_copies)
}

/// How many copies of `region` the stated factors will make, in one copy of its function.
fn copies(graph: &Graph, region: Scope) -> u64 {
    let Region { facts, parent, .. } = &graph.regions[region];
    if !graph.is_loop(region) {
        return 1;
    }
    copies(graph, *parent).saturating_mul(facts.unroll_factor.unwrap_or(1).into())
}

/// What a region and the loops in it are like.
#[derive(Clone, Copy)]
struct Summary {
    /// Once the calls chosen so far are inlined.
    work: u64,
    /// If all calls were inlined.
    whole_work: u64,
    /// Whether it is a loop, or leads to one.
    has_loop: bool,
}

struct Chooser<'a> {
    graph: &'a Graph,
    changes: &'a mut Changes,
    summaries: SecondaryMap<Scope, Option<Summary>>,
    chosen: Calls,
}

impl Chooser<'_> {
    /// Chooses among the calls in `region`, after those in the regions that it enters.
    fn summarize(&mut self, region: Scope) -> Summary {
        if let Some(known) = self.summaries[region] {
            return known;
        }
        let graph = self.graph;
        let nodes = &graph.regions[region].nodes;
        let own_work = work::of_nodes(graph, nodes).max(nodes.len() as u64 / NODES_TO_AN_ADDER);
        let mut summary = Summary { work: own_work, whole_work: own_work, has_loop: graph.is_loop(region) };
        for entered in graph.entered_from(region) {
            let inner = self.summarize(entered);
            summary.whole_work = summary.whole_work.saturating_add(inner.whole_work);
            summary.has_loop |= inner.has_loop;
        }

        let copies = copies(graph, region);
        let is_innermost = graph.is_loop(region) && !graph.entered_from(region).any(|inner| graph.is_loop(inner));
        let fits = summary.whole_work.saturating_mul(copies) <= LARGEST_LOOP;
        let keeps_calls = graph.tables.economy.keeps_calls;
        let may_become_pipeline = is_innermost && fits && !keeps_calls && self.changes.allows(graph, region);
        for &node in nodes {
            let Some(entered) = graph.other(node).and_then(Op::region) else { continue };
            let inner = self.summarize(entered);
            if graph.is_loop(entered) {
                summary.work += inner.work;
                continue;
            }
            let function = &graph.regions[entered];
            let further_copies = (function.sites.len() as u64).saturating_mul(copies) - 1;
            let is_cheap = inner.work.saturating_mul(further_copies) <= if keeps_calls { 0 } else { CHEAP_COPIES };
            // The loops of the fallback for pointers that overlap are built for size.
            let may_speed_up =
                may_become_pipeline && !inner.has_loop && !function.facts.is_fallback && inner.work <= FUNCTION_IN_LOOP;
            let is_run = function.sites.iter().all(|site| graph[*site].scope == region);
            let will_be_rolled = graph.tables.economy.rolls_calls && is_run && !inner.has_loop && fits;
            if must_stay(&function.facts) || !(is_cheap || may_speed_up || will_be_rolled) {
                continue;
            }
            if may_speed_up && !is_cheap {
                self.changes.note(graph, region, Change::Inlined);
            }
            self.chosen.insert(node);
            summary.work += inner.work;
        }
        self.summaries[region] = Some(summary);
        summary
    }
}
