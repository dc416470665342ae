//! Finds the loops that run beside the code after them: those that share channels with it, and independent ones.
//!
//! Such a task keeps running until something needs its results or meets it at a memory or at one end of a channel, so
//! the kernel computes what it would in program order.

use std::collections::{BTreeSet, HashSet};

use cranelift_entity::{EntitySet, SecondaryMap};

use super::Policy;
use crate::analysis::demand::Demand;
use crate::analysis::overlap::{Reach, Running};
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, Op};
use crate::operator::Operator;
use crate::spec::Schedule as Mode;

/// How many later nodes are searched for something to run beside, so that the work stays linear.
const WINDOW: usize = 2048;

struct Finder<'a> {
    graph: &'a Graph,
    reach: &'a Reach,
    demand: &'a Demand,
    default_mode: Mode,
    policy: Policy,
    /// The iterations of innermost loops that one run of each region is expected to have.
    work: SecondaryMap<Scope, f64>,
    tasks: EntitySet<Scope>,
}

pub(super) fn find(
    graph: &Graph,
    reach: &Reach,
    demand: &Demand,
    default_mode: Mode,
    policy: Policy,
) -> EntitySet<Scope> {
    let mut finder =
        Finder { graph, reach, demand, default_mode, policy, work: SecondaryMap::new(), tasks: EntitySet::new() };
    finder.measure(Scope::TOP);
    finder.search(Scope::TOP, 1.0);
    finder.tasks
}

impl Finder<'_> {
    fn measure(&mut self, region: Scope) -> f64 {
        let graph = self.graph;
        if self.work[region] == 0.0 && !graph.regions[region].facts.is_fallback {
            let inside: f64 = graph.entered_from(region).map(|inner| self.measure(inner)).sum();
            let trips = if graph.is_loop(region) { graph.regions[region].facts.typical_trips() } else { 1.0 };
            self.work[region] = trips * inside.max(1.0);
        }
        self.work[region]
    }

    /// The region's nodes are expected to run `times` in a call. A shared function has no tasks.
    fn search(&mut self, region: Scope, times: f64) {
        let graph = self.graph;
        let nodes = &graph.regions[region].nodes;
        let mut popped_later = BTreeSet::new();
        for (at, &node) in nodes.iter().enumerate().rev() {
            let effects = self.reach.of_node(graph, node);
            if let Some(&Op::Loop(body)) = graph.other(node)
                && !graph.regions[body].facts.is_fallback
            {
                let feeds_later_code = !effects.pushes.is_disjoint(&popped_later);
                let facts = &graph.regions[body].facts;
                // What follows a scope that never ends must not happen.
                let may_run_beside = !(effects.calls || facts.role.is_some() && graph.tables.has_endless_loop);
                if facts.is_process()
                    || may_run_beside && (feeds_later_code || self.overlaps_any(node, &nodes[at + 1..], times))
                {
                    self.tasks.insert(body);
                }
                self.search(body, times * graph.regions[body].facts.typical_trips());
            }
            popped_later.extend(effects.pops);
        }
    }

    /// Whether any of the `later` nodes should start while the loop `site` runs, and can.
    fn overlaps_any(&self, site: Value, later: &[Value], times: f64) -> bool {
        let graph = self.graph;
        let mut running = Running::new(graph, self.reach, site);
        for &node in later.iter().take(WINDOW) {
            if running.holds_up(node) {
                return false;
            }
            if self.should_overlap(graph.entered(site), node, times) && !self.demand.are_exclusive(graph, site, node) {
                return true;
            }
        }
        false
    }

    /// Whether `node` should start while the loop `body` runs: to keep their channels moving, or to save time.
    fn should_overlap(&self, body: Scope, node: Value, times: f64) -> bool {
        let graph = self.graph;
        let loop_effects = &self.reach.effects[body];
        let node_effects = self.reach.of_node(graph, node);
        let is_from_source = |channel| !graph.tables.channels[channel].is_added();
        if !node_effects.pushes.is_empty() && loop_effects.pushes.iter().copied().any(is_from_source) {
            return true;
        }
        // One stage of a call must not keep a value from the next while it waits for a stream.
        let is_between_stages =
            graph.tables.completion.is_some() && !node_effects.pushes.iter().copied().all(is_from_source);
        if is_between_stages && loop_effects.channels().any(is_from_source) {
            return true;
        }
        // A single read frees one slot at most, and the queues have that to spare.
        let Some(other_body) = graph.other(node).and_then(Op::region) else { return false };
        let both_use_channels = node_effects.channels().next().is_some() && loop_effects.channels().any(is_from_source);
        both_use_channels || self.is_worth_overlapping(body, other_body, times)
    }

    fn is_worth_overlapping(&self, first: Scope, second: Scope, times: f64) -> bool {
        if self.graph.tables.is_dataflow {
            return true;
        }
        match self.graph.mode(first, self.default_mode) {
            Mode::Static => false,
            Mode::Dynamic => true,
            Mode::Auto => {
                let saved = self.work[first].min(self.work[second]);
                let share = saved * times / self.work[Scope::TOP];
                let needs_no_unit = || self.operators(first).is_disjoint(&self.operators(second));
                let Policy { least_overlap, least_share_by_overlap, least_share_by_overlap_with_units, .. } =
                    self.policy;
                saved >= least_overlap
                    && (share >= least_share_by_overlap_with_units
                        || share >= least_share_by_overlap && needs_no_unit())
            }
        }
    }

    /// The operators of `region` and of the loops in it.
    fn operators(&self, region: Scope) -> HashSet<Operator> {
        let mut operators = HashSet::new();
        for &node in &self.graph.regions[region].nodes {
            match self.graph.other(node) {
                Some(&Op::Operator(operator)) => operators.extend([operator]),
                Some(&Op::Loop(inner)) => operators.extend(self.operators(inner)),
                _ => {}
            }
        }
        operators
    }
}
