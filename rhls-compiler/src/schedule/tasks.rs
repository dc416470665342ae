//! Finds the loops that run beside the code after them: those that share channels with it, and independent ones.
//!
//! Such a task keeps running until something needs its results or meets it at a memory or at one end of a channel, so
//! the kernel computes what it would in program order.

use std::collections::{BTreeSet, HashSet};

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::analysis::demand::{Demand, exclusive};
use crate::analysis::overlap::{Reach, Running};
use crate::graph::{Graph, Op};
use crate::logic::{Scope, Value};
use crate::operator::Operator;
use crate::{Diagnostic, Schedule};

/// How many later nodes are searched for something to run beside, so that the work stays linear.
const WINDOW: usize = 2048;
/// Left to choose, it overlaps two loops that each take this many cycles, and this share of the call.
const LEAST_CYCLES: f64 = 64.0;
const LEAST_SHARE: f64 = 0.08;
/// The same share for two that would then each need a unit which they now share.
const LEAST_SHARE_FOR_UNITS: f64 = 0.2;

struct Finder<'a> {
    graph: &'a Graph,
    reach: &'a Reach,
    demand: &'a Demand,
    usual: Schedule,
    /// The iterations of innermost loops that one run of each region is expected to have.
    work: SecondaryMap<Scope, f64>,
    tasks: EntitySet<Scope>,
}

pub(super) fn find(graph: &Graph, reach: &Reach, demand: &Demand, usual: Schedule) -> EntitySet<Scope> {
    let mut finder = Finder { graph, reach, demand, usual, work: SecondaryMap::new(), tasks: EntitySet::new() };
    finder.measure(Scope::TOP);
    finder.search(Scope::TOP, 1.0);
    finder.tasks
}

impl Finder<'_> {
    fn measure(&mut self, region: Scope) -> f64 {
        let graph = self.graph;
        if self.work[region] == 0.0 {
            let inside: f64 = graph.entered_from(region).map(|inner| self.measure(inner)).sum();
            let trips = if graph.is_loop(region) { graph.regions[region].facts.typical_trips() } else { 1.0 };
            self.work[region] = trips * inside.max(1.0);
        }
        self.work[region]
    }

    /// The region's nodes are expected to run `times` in a call. A shared function has no tasks.
    fn search(&mut self, region: Scope, times: f64) {
        let (graph, nodes, mut popped) = (self.graph, &self.graph.regions[region].nodes, BTreeSet::new());
        for (at, &node) in nodes.iter().enumerate().rev() {
            let own = self.reach.of_node(graph, node);
            if let Some(&Op::Loop(body)) = graph.other(node) {
                if !own.calls && (!own.pushes.is_disjoint(&popped) || self.has_company(node, &nodes[at + 1..], times)) {
                    self.tasks.insert(body);
                }
                self.search(body, times * graph.regions[body].facts.typical_trips());
            }
            popped.extend(own.pops);
        }
    }

    /// Whether any of the `later` nodes should start while the loop `site` runs, and can.
    fn has_company(&self, site: Value, later: &[Value], times: f64) -> bool {
        let (graph, own) = (self.graph, &self.reach.effects[self.graph.entered(site)]);
        let is_written = |channel| !graph.tables.channels[channel].is_added();
        let (fills, communicates) = (own.pushes.iter().copied().any(is_written), own.channels().any(is_written));
        let mut running = Running::new(graph, self.reach, site);
        let mut free = later.iter().take(WINDOW).take_while(|node| !running.holds_up(**node));
        free.any(|&node| {
            let body = graph.other(node).and_then(Op::region);
            let other = self.reach.of_node(graph, node);
            // A single read frees one slot at most, and the queues have that to spare.
            (fills && !other.pushes.is_empty()
                || communicates && body.is_some() && other.channels().next().is_some()
                || body.is_some_and(|body| self.gains([graph.entered(site), body], times)))
                && !exclusive(graph, &self.demand.get(site), &self.demand.get(node))
        })
    }

    fn gains(&self, pair: [Scope; 2], times: f64) -> bool {
        let saved = self.work[pair[0]].min(self.work[pair[1]]);
        match self.graph.mode(pair[0], self.usual) {
            _ if self.graph.tables.is_dataflow => true,
            Schedule::Static => false,
            Schedule::Dynamic => true,
            Schedule::Auto => {
                let share = saved * times / self.work[Scope::TOP];
                let needs_no_unit = || self.operators(pair[0]).is_disjoint(&self.operators(pair[1]));
                saved >= LEAST_CYCLES && (share >= LEAST_SHARE_FOR_UNITS || share >= LEAST_SHARE && needs_no_unit())
            }
        }
    }

    fn operators(&self, region: Scope) -> HashSet<Operator> {
        let own = self.graph.regions[region].nodes.iter().filter_map(|node| match self.graph.other(*node)? {
            Op::Operator(operator) => Some(*operator),
            _ => None,
        });
        let inner = self.graph.entered_from(region).filter(|inner| self.graph.is_loop(*inner));
        own.chain(inner.flat_map(|inner| self.operators(inner))).collect()
    }
}

/// The warning for a task that must end before `waiting` starts, although its channel has yet to be emptied.
pub(super) fn ends_too_soon(graph: &Graph, task: Value, waiting: Value, cause: &str) -> Diagnostic {
    Diagnostic::warning(format!("this loop cannot run beside the code that empties its channel: {cause}"))
        .at(graph[task].span.clone(), "it must end first")
        .at(graph[waiting].span.clone(), "before this starts")
        .help("give the channel a slot for every value, or the hardware will deadlock")
}
