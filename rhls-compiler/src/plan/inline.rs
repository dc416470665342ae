//! Chooses the calls of shared functions to inline.
//!
//! LLVM has already inlined the small functions, those with one call, and those that a directive asks for.

use cranelift_entity::SecondaryMap;

use super::thresholds::{CHEAP_COPIES, FUNCTION_IN_LOOP, LARGEST_LOOP};
use super::variants::Changes;
use super::work;
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, Op, Stated};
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
    settle_lost_functions(graph, &calls, &mut inlined.tables.ledger);
    Some(inlined)
}

/// Settles the directives about the hardware of each function that loses all its calls.
fn settle_lost_functions(graph: &Graph, calls: &Calls, ledger: &mut Ledger) {
    for function in graph.live_regions().filter(|region| *region != Scope::TOP).map(|region| &graph.regions[region]) {
        if !function.sites.iter().all(|site| calls.contains(site)) {
            continue;
        }
        for Stated { directive, .. } in &function.facts.directives {
            match directive.request {
                // Its loops have been unrolled.
                Request::Pipeline { .. } => ledger.met(directive),
                // These go with the operations.
                Request::BindOp { .. } | Request::Unroll { .. } => {}
                _ => {
                    let remedy = "remove it, or keep the function with `inline off`";
                    ledger.unmet(directive, directive.ignored("its function was inlined or optimised away", remedy));
                }
            }
        }
    }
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

        let is_innermost = graph.is_loop(region) && !graph.entered_from(region).any(|inner| graph.is_loop(inner));
        let is_tried = is_innermost && summary.whole_work <= LARGEST_LOOP && self.changes.allows(graph, region);
        for &node in nodes {
            let Some(entered) = graph.other(node).and_then(Op::region) else { continue };
            let inner = self.summarize(entered);
            if graph.is_loop(entered) || self.choose(node, inner, is_tried) {
                summary.work += inner.work;
            }
        }
        self.summaries[region] = Some(summary);
        summary
    }

    /// Says whether `call` is to be inlined.
    fn choose(&mut self, call: Value, callee: Summary, is_in_tried_loop: bool) -> bool {
        let graph = self.graph;
        let function = &graph.regions[graph.entered(call)];
        if function.facts.is_shared {
            return false;
        }
        let further_copies = function.sites.len() as u64 - 1;
        if callee.work * further_copies > CHEAP_COPIES {
            // The loops of the fallback for pointers that overlap are built for size.
            let may_speed_up = is_in_tried_loop && !callee.has_loop && !function.facts.is_fallback;
            if !may_speed_up || callee.work > FUNCTION_IN_LOOP {
                return false;
            }
            self.changes.note(graph, graph[call].scope, 1);
        }
        self.chosen.insert(call);
        true
    }
}
