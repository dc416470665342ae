//! Finds the loops that may gain if all inside them is unrolled. Each costs a build, so the hopeless are ruled out here.

use std::collections::{BTreeMap, HashSet};

use crate::analysis::induction;
use crate::analysis::points_to::{PointsTo, Target};
use crate::analysis::range::Ranges;
use crate::base::Span;
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, Op, Origin, operands};
use crate::plan::frequency::Frequencies;
use crate::plan::nests::Baseline;
use crate::plan::thresholds::{
    LEAST_SAVING_BY_LANES, LEAST_SAVING_BY_PIPELINE, LUTS_OF_WORK, MOST_SHRINKING_BY_CONSTANTS,
};
use crate::plan::work;
use crate::spec::Options;
use crate::spec::directive::Request;
use crate::spec::nest::{Nest, Unrolled};

pub(super) struct Candidate {
    pub(super) region: Scope,
    pub(super) span: Option<Span>,
    /// Of the loops around it.
    around: Vec<Option<Span>>,
    /// The loops inside it.
    pub(super) unrolled: Vec<Unrolled>,
    /// Of the body of any of those.
    pub(super) most_copies: u64,
    /// The cycles of a call that its pipeline would spend at the ports of its busiest array.
    least_cycles: f64,
}

impl Candidate {
    pub(super) fn is_in(&self, nest: &Nest) -> bool {
        self.span == nest.span || self.around.contains(&nest.span)
    }

    pub(super) fn may_gain(&self, before: &Baseline) -> bool {
        // A loop that has been merged with the one around it counts under that.
        let mut places = [&self.span].into_iter().chain(&self.around);
        let Some(cycles) = places.find_map(|span| before.cycles_of_loops.get(span)) else { return false };
        cycles - self.least_cycles >= LEAST_SAVING_BY_LANES.max(LEAST_SAVING_BY_PIPELINE * before.cycles)
    }
}

/// A loop that does more work has no hope to fit the budget.
pub(super) fn most_work(options: &Options) -> u64 {
    (options.device.capacity().luts as f64 * options.budget / 100.0 / LUTS_OF_WORK) as u64
}

/// The outermost loops that suit.
pub(super) fn find(graph: &Graph, options: &Options) -> Vec<Candidate> {
    let tables = &graph.tables;
    let has_stages = tables.is_dataflow || tables.channels.values().any(|channel| channel.is_own());
    let has_nest = graph.usual_regions().any(|region| graph.is_loop(region) && !graph.is_innermost(region));
    if has_stages || tables.has_fence || !has_nest || has_directive(graph, Scope::TOP) {
        return Vec::new();
    }
    let (ranges, points_to) = (Ranges::of_bytes(graph), PointsTo::of(graph));
    let finder = Finder { graph, ranges, points_to, most_work: most_work(options) * MOST_SHRINKING_BY_CONSTANTS };

    let mut frequencies = Frequencies::new(graph);
    let mut candidates = Vec::new();
    let mut seen = HashSet::new();
    let mut pending: Vec<Scope> = graph.entered_from(Scope::TOP).collect();
    while let Some(region) = pending.pop() {
        if !seen.insert(region) || graph.regions[region].facts.is_fallback || has_directive(graph, region) {
            continue;
        }
        match finder.candidate(region, frequencies.of(graph.regions[region].parent)) {
            Some(candidate) => candidates.push(candidate),
            None => pending.extend(graph.entered_from(region)),
        }
    }
    candidates
}

fn has_directive(graph: &Graph, region: Scope) -> bool {
    let facts = &graph.regions[region].facts;
    let is_harmless = |request: &Request| {
        matches!(request, Request::Interface { .. } | Request::LoopTripcount { .. } | Request::Schedule(_))
    };
    facts.is_shared
        || facts.unroll_factor.is_some()
        || !facts.directives.iter().all(|it| is_harmless(&it.directive.request))
}

struct Finder<'a> {
    graph: &'a Graph,
    ranges: Ranges,
    points_to: PointsTo,
    most_work: u64,
}

/// One iteration of a loop, with all inside it unrolled.
#[derive(Default)]
struct Iteration {
    work: u64,
    unrolled: Vec<Unrolled>,
    most_copies: u64,
    /// The values that differ from one iteration to the next, or come from memory.
    varying: HashSet<Value>,
    /// The accesses of each array that need one of its ports in every iteration.
    accesses: BTreeMap<Target, u64>,
}

impl Finder<'_> {
    /// `runs` tells how often the loop is entered in a call.
    fn candidate(&self, region: Scope, runs: f64) -> Option<Candidate> {
        let graph = self.graph;
        let body = &graph.regions[region];
        if !graph.is_loop(region)
            || body.facts.span.is_none()
            || graph.holds_process(region)
            || self.feeds_inner_regions(region)
        {
            return None;
        }
        let mut iteration = Iteration { varying: body.variables.iter().copied().collect(), ..Iteration::default() };
        self.add(region, 1, &mut iteration)?;
        if iteration.unrolled.is_empty() {
            return None;
        }

        let mut around = Vec::new();
        let mut outer = body.parent;
        while graph.is_loop(outer) {
            around.push(graph.regions[outer].facts.span.clone());
            outer = graph.regions[outer].parent;
        }
        let interval = iteration.accesses.values().map(|accesses| accesses.div_ceil(2)).max().unwrap_or(1);
        let least_cycles = runs * self.ranges.facts(graph, region).typical_trips() * interval as f64;
        let Iteration { unrolled, most_copies, .. } = iteration;
        Some(Candidate { region, span: body.facts.span.clone(), around, unrolled, most_copies, least_cycles })
    }

    /// Whether an inner loop or a call starts from what the iteration before has computed, as in a hash.
    fn feeds_inner_regions(&self, region: Scope) -> bool {
        let graph = self.graph;
        let body = &graph.regions[region];
        let is_counter = |variable: Value| {
            let mut counters = induction::counters(graph, region).chain(induction::followers(graph, region));
            counters.any(|counter| counter.variable == variable)
        };
        let mut carried: HashSet<Value> = body.variables.iter().copied().filter(|it| !is_counter(*it)).collect();
        for &node in &body.nodes {
            if graph[node].inputs.iter().any(|input| carried.contains(input)) {
                if graph.other(node).and_then(Op::region).is_some() {
                    return true;
                }
                carried.insert(node);
            }
        }
        false
    }

    /// Adds so many `copies` of the body of `region`. None if that cannot be unrolled, or is too much.
    fn add(&self, region: Scope, copies: u64, iteration: &mut Iteration) -> Option<()> {
        let graph = self.graph;
        let nodes = &graph.regions[region].nodes;
        iteration.most_copies = iteration.most_copies.max(copies);
        iteration.work = iteration.work.checked_add(work::of_nodes(graph, nodes).max(1).checked_mul(copies)?)?;
        if iteration.work > self.most_work {
            return None;
        }
        for &node in nodes {
            let varies = graph[node].inputs.iter().any(|input| iteration.varying.contains(input));
            match graph.other(node) {
                Some(&(Op::Loop(inner) | Op::Call(inner))) => {
                    let trips = self.trips(inner, iteration)?;
                    let firsts = operands::initial_values(graph, node);
                    for (&variable, first) in graph.regions[inner].variables.iter().zip(firsts) {
                        if iteration.varying.contains(first) {
                            iteration.varying.insert(variable);
                        }
                    }
                    self.add(inner, copies.checked_mul(trips)?, iteration)?;
                }
                Some(Op::Read(_) | Op::Write(_)) => {
                    if iteration.varying.contains(&operands::address(graph, node)) {
                        let places = self.points_to.accessed_by(graph, node).places();
                        for place in places.filter(|place| !self.may_be_table(*place)) {
                            *iteration.accesses.entry(place).or_default() += copies;
                        }
                    }
                    iteration.varying.insert(node);
                }
                _ if varies => _ = iteration.varying.insert(node),
                _ => {}
            }
        }
        Some(())
    }

    /// How many copies of a loop's or a function's body take its place.
    fn trips(&self, inner: Scope, iteration: &mut Iteration) -> Option<u64> {
        let graph = self.graph;
        if has_directive(graph, inner) {
            return None;
        }
        if !graph.is_loop(inner) {
            return Some(1);
        }
        let facts = self.ranges.facts(graph, inner);
        let trips = facts.trip_count?;
        let unrolled = Unrolled { span: facts.span, trip_count: trips, factor: trips };
        if !iteration.unrolled.contains(&unrolled) {
            iteration.unrolled.push(unrolled);
        }
        Some(trips)
    }

    /// A constant table gets as many ports as it has copies.
    fn may_be_table(&self, place: Target) -> bool {
        place.object().is_some_and(|object| matches!(self.graph.tables.objects[object].origin, Origin::Static { .. }))
    }
}
