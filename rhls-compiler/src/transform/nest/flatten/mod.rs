//! Merges a loop with the one around it, so that its pipeline does not drain each time that it ends.
//!
//! An iteration of the merged loop is one of the inner loop. What the outer loop did before the inner happens in the
//! first of each run, and what it did afterwards in the last.
//!
//! If the inner loop's bounds are loaded, one run would have to end before the next knew its length. At the second
//! effort each run therefore starts with idle iterations, which cost less than draining the pipeline.

mod merger;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use self::merger::Merger;
use super::merging::{self, Phase};
use crate::base::bits::Bits;
use crate::base::logic::{Pure, Scope, Value};
use crate::ir::operands::{self, LoopVariable};
use crate::ir::{ChannelKind, Facts, FootprintId, Graph, MemoryKind, Op, Rebuilder, Rewrite, rebuild};
use crate::transform::Efforts;

/// Accesses further apart than this many iterations are never in a pipeline together.
const HORIZON: u64 = 64;
/// The iterations that pass between a load before the inner loop and its use, where the loop waits for it.
const PAUSE: u64 = 2;

pub(crate) fn suits(graph: &Graph, inner: Scope, effort: u64) -> bool {
    let (site, outer) = (graph.regions[inner].sites[0], graph.regions[inner].parent);
    let is_obstacle = |node: &Value| match graph.other(*node) {
        // A divider would have to take operands in every cycle.
        Some(Op::Operator(operator)) => operator.can_iterate(),
        Some(Op::Test(..) | Op::Clear(_)) => true,
        Some(Op::Push(channel) | Op::Pop(channel)) => {
            matches!(graph.tables.channels[*channel].kind, ChannelKind::Turns(_))
        }
        _ => false,
    };
    merging::is_allowed(graph, inner)
        && (effort == 1 || can_pause(graph, outer, site))
        && !graph.regions[outer].nodes.iter().any(is_obstacle)
}

/// Whether something is loaded before `site`, and nothing that happens there needs it.
fn can_pause(graph: &Graph, outer: Scope, site: Value) -> bool {
    let (mut loaded, mut is_free) = (HashSet::new(), true);
    for &node in graph.regions[outer].nodes.iter().take_while(|node| **node < site) {
        let waits = graph[node].inputs.iter().any(|input| loaded.contains(input));
        is_free &= !(waits && graph.other(node).is_some_and(Op::is_effect));
        if waits || matches!(graph.other(node), Some(Op::Load(..) | Op::Pop(_))) {
            loaded.insert(node);
        }
    }
    is_free && !loaded.is_empty()
}

pub(crate) fn apply(graph: &Graph, inner_loops: &Efforts) -> Graph {
    rebuild(graph, &mut Flattening { inner_loops })
}

struct Flattening<'a> {
    inner_loops: &'a Efforts,
}

struct Nest<'a> {
    old: &'a Graph,
    outer: Scope,
    inner: Scope,
    /// The inner loop's node.
    site: Value,
    /// The idle iterations before each run of the inner loop.
    pause: u64,
}

impl Nest<'_> {
    fn facts(&self) -> Facts {
        let [outer, inner] = [self.outer, self.inner].map(|region| &self.old.regions[region].facts);
        let is_regular = self.is_regular();
        let merged = merging::facts(outer, inner, is_regular);
        let inner_trips = merged.nest[1..].iter().map(|level| level.trip_count).collect();
        Facts {
            trip_count: outer
                .trip_count
                .zip(inner.trip_count)
                .and_then(|(outer, inner)| outer.checked_mul(inner.checked_add(self.pause)?)),
            is_counted: outer.is_counted && inner.is_counted && is_regular,
            expected_trips: match (outer.expected_trips, inner.expected_trips) {
                (None, None) => None,
                (Some(0), _) => Some(0),
                _ => Some((outer.typical_trips() * (inner.typical_trips() + self.pause as f64)) as u64),
            },
            pause: inner.pause + self.pause,
            rare: Arc::new(self.rare()),
            distances: Arc::new(self.distances(inner_trips)),
            ..merged
        }
    }

    fn rare(&self) -> BTreeMap<FootprintId, f64> {
        let inner = &self.old.regions[self.inner].facts;
        let accesses = self.old.accesses(self.outer).into_values().flatten();
        let added = accesses.filter_map(|access| Some((self.old.footprint_id(access)?, 1.0 / inner.typical_trips())));
        added.chain(inner.rare.iter().map(|(id, share)| (*id, *share))).collect()
    }

    /// `trips` are the exact trip counts of the loops that make up the inner one.
    fn distances(&self, trips: Option<Vec<u64>>) -> BTreeMap<[FootprintId; 2], Option<u64>> {
        let mut distances = BTreeMap::new();
        for [earlier, later] in merging::conflicts(self.old, self.inner) {
            if let Some(pair) = self.old.pair(earlier, later) {
                distances.insert(pair, self.distance(earlier, later, trips.as_deref()));
            }
        }
        distances
    }

    /// The fewest iterations of the merged loop after which `later` may touch a word that `earlier` did.
    fn distance(&self, earlier: Value, later: Value, trips: Option<&[u64]>) -> Option<u64> {
        let old = self.old;
        let [from, to] = [earlier, later].map(|access| Phase::of(old, self.inner, access));
        let within_run = merging::distance_within_run(old, self.inner, earlier, later);
        let between_runs = old.outer_distance(self.outer, earlier, later).map(|runs| {
            let length =
                trips.map_or(1, |trips| trips.iter().fold(1, |all, trips| trips.saturating_mul(all)).min(HORIZON));
            let margins = u64::from(from == Phase::Before) + u64::from(to == Phase::After);
            let least = (runs.min(HORIZON) - 1) * length + 1 + margins * (length - 1);
            let footprints = old.footprint(earlier).zip(old.footprint(later));
            let exact = footprints.zip(trips).and_then(|((first, second), trips)| {
                first.nested_distance(second, old.loop_depth(self.outer), trips, HORIZON)
            });
            least.max(exact.unwrap_or(1))
        });
        within_run.into_iter().chain(between_runs).min()
    }

    /// Whether `counter` wraps round to its constant start just as the inner loop ends.
    fn comes_round(&self, counter: LoopVariable) -> bool {
        let old = self.old;
        let Some([from, step]) = old.operands(counter.next, &Pure::Add) else { return false };
        let (Some(step), Some(trips)) = (old.bits(step), old.regions[self.inner].facts.exact_trip_count()) else {
            return false;
        };
        let whole_run = Bits::new(step.width(), step.unsigned() * trips);
        from == counter.variable && old.bits(counter.first).is_some() && self.is_regular() && whole_run.is_zero()
    }

    /// Whether each iteration of the outer loop runs the inner one, at once.
    fn is_regular(&self) -> bool {
        self.pause == 0 && self.old.is_ones(operands::guard(self.old, self.site))
    }

    /// Whether `load`, from before the inner loop, can as well be made in every iteration.
    fn can_repeat(&self, load: Value) -> bool {
        let old = self.old;
        let Some(memory) = old.memory_of(load) else { return false };
        let is_written =
            |region: Scope| old.accesses(region).get(&memory).into_iter().flatten().any(|it| old.is_store(*it));
        let may_change = |region: Scope| is_written(region) || old.pins_accesses(region, memory);
        old.tables.memories[memory].kind != MemoryKind::Bus && !may_change(self.outer) && !may_change(self.inner)
    }
}

impl Rewrite for Flattening<'_> {
    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, outer_site: Value) -> Option<Value> {
        let (old, outer) = (rebuilder.old, rebuilder.old.entered(outer_site));
        let (inner, effort) = merging::inner_loop(old, outer_site, self.inner_loops)?;
        let nest = Nest { old, outer, inner, site: old.regions[inner].sites[0], pause: (effort - 1) * PAUSE };
        let guard = rebuilder.guard(outer_site);
        merging::open(rebuilder, inner, nest.facts());
        Some(Merger::run(nest, rebuilder, guard))
    }
}
