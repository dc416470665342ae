//! What the two ways to make one loop of an innermost loop and the one around it have in common.

use crate::base::logic::{Scope, Value};
use crate::ir::{Facts, Graph, Level, Rebuilder};
use crate::spec::directive::Request;
use crate::transform::Efforts;

/// The accesses of a memory are compared pair by pair.
const MOST_ACCESSES: usize = 64;

/// Where a node of the two loops stands to the inner one.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Phase {
    Before,
    Inside,
    After,
}

impl Phase {
    pub(super) fn of(graph: &Graph, inner: Scope, node: Value) -> Self {
        if graph[node].scope == inner {
            Self::Inside
        } else if node < graph.regions[inner].sites[0] {
            Self::Before
        } else {
            Self::After
        }
    }
}

/// Whether `inner` is the only region that another loop enters, and no directive keeps the two apart.
pub(super) fn is_allowed(graph: &Graph, inner: Scope) -> bool {
    let outer = graph.regions[inner].parent;
    let forbids = |region: Scope| {
        graph.regions[region].facts.directives.iter().any(|stated| match stated.directive.request {
            Request::LoopFlatten { off } => off,
            Request::Pipeline { off, .. } => off || region == outer,
            Request::Latency { .. } => true,
            _ => false,
        })
    };
    graph.repeats(outer)
        && graph.entered_from(outer).all(|region| region == inner)
        && !forbids(inner)
        && !forbids(outer)
        && [inner, outer].iter().all(|region| graph.accesses(*region).values().all(|all| all.len() <= MOST_ACCESSES))
}

/// The pairs of accesses of one memory, in both orders, of which at least one is a store.
pub(super) fn conflicts(graph: &Graph, inner: Scope) -> Vec<[Value; 2]> {
    let mut by_memory = graph.accesses(graph.regions[inner].parent);
    for (memory, more) in graph.accesses(inner) {
        by_memory.entry(memory).or_default().extend(more);
    }
    let mut pairs = Vec::new();
    for accesses in by_memory.values() {
        for &earlier in accesses {
            let rivals = accesses.iter().filter(|later| graph.is_store(earlier) || graph.is_store(**later));
            pairs.extend(rivals.map(|&later| [earlier, later]));
        }
    }
    pairs
}

/// The fewest iterations of one run of `inner` after which `later` may touch a word that `earlier` did.
pub(super) fn distance_within_run(graph: &Graph, inner: Scope, earlier: Value, later: Value) -> Option<u64> {
    match [earlier, later].map(|access| Phase::of(graph, inner, access)) {
        [Phase::Inside, Phase::Inside] => graph.distance(earlier, later),
        [from, to] => (from < to && graph.collide(earlier, later)).then_some(1),
    }
}

/// The facts of the merged loop, but for its counts and distances.
///
/// It `is_regular` if its iterations are just those of the inner loop, in their order.
pub(super) fn facts(outer: &Facts, inner: &Facts, is_regular: bool) -> Facts {
    let level = |facts: &Facts| Level { span: facts.span.clone(), trip_count: facts.exact_trip_count() };
    let mut nest = vec![level(outer)];
    if inner.nest.is_empty() {
        nest.push(level(inner));
    }
    nest.extend(inner.nest.iter().cloned());
    if !is_regular {
        nest[1].trip_count = None;
    }
    let mut directives = [&inner.directives[..], &outer.directives].concat();
    // These count the iterations of one loop, or have been honoured here.
    directives.retain(|stated| {
        use Request::*;
        !matches!(stated.directive.request, LoopFlatten { .. } | LoopTripcount { .. } | Dependence { .. })
    });
    Facts { directives, nest, ..inner.clone() }
}

/// The one of `inner_loops` that the loop `outer_site` enters, with its effort.
pub(super) fn inner_loop(graph: &Graph, outer_site: Value, inner_loops: &Efforts) -> Option<(Scope, u64)> {
    graph.entered_from(graph.entered(outer_site)).find_map(|inner| Some((inner, *inner_loops.get(&inner)?)))
}

/// Starts the loop that takes the place of `inner` and of the one around it.
pub(super) fn open(rebuilder: &mut Rebuilder, inner: Scope, facts: Facts) {
    let parent = rebuilder.new.scope;
    let merged = rebuilder.new.open(parent, facts);
    rebuilder.new.regions[merged].source = inner;
}

/// A copy of `effect` that happens only `when` this holds too.
pub(super) fn copy_guarded(rebuilder: &mut Rebuilder, effect: Value, when: Value) -> Value {
    let old = rebuilder.old;
    let mut inputs = rebuilder.inputs(effect);
    let guard = inputs.first_mut().expect("an effect has a guard");
    *guard = rebuilder.new.and(when, *guard);
    rebuilder.new.unique(old.other(effect).expect("an effect").clone(), old.width(effect), &inputs)
}
