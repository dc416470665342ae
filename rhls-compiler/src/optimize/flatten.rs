//! Merges a loop with the one around it, so that its pipeline does not drain each time that it ends.
//!
//! An iteration of the merged loop is one of the inner loop. What the outer loop did before the inner happens in the
//! first of each run, and what it did afterwards in the last.

use std::collections::HashMap;
use std::sync::Arc;

use super::Efforts;
use crate::directive::Request;
use crate::graph::{Facts, FootprintId, Graph, Level, MemoryKind, Op, Pass, Rebuilder, rebuild};
use crate::logic::{Scope, Value};

/// Accesses further apart than this many iterations are never in a pipeline together.
const HORIZON: u64 = 64;
const MOST_ACCESSES: usize = 64;
/// The most logic of a variable's first value that is built twice.
const MOST_GATES: usize = 3;

pub(super) fn suits(graph: &Graph, inner: Scope, _effort: u64) -> bool {
    let (site, outer) = (graph.regions[inner].sites[0], graph.regions[inner].parent);
    let forbids = |region: Scope| {
        graph.regions[region].facts.directives.iter().any(|stated| match stated.directive.request {
            Request::LoopFlatten { off } => off,
            Request::Pipeline { off, .. } => off || region == outer,
            Request::Latency { .. } => true,
            _ => false,
        })
    };
    let is_obstacle = |node: &Value| match graph.other(*node) {
        // A divider would have to take operands in every cycle.
        Some(Op::Operator(operator)) => operator.can_iterate(),
        Some(op) => op.region().is_some() && *node != site,
        None => false,
    };
    graph.is_loop(outer)
        && !forbids(inner)
        && !forbids(outer)
        && !graph.regions[outer].nodes.iter().any(is_obstacle)
        && [inner, outer].iter().all(|region| graph.accesses(*region).values().all(|all| all.len() <= MOST_ACCESSES))
}

pub(super) fn apply(graph: &Graph, inner_loops: &Efforts) -> Graph {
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
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Phase {
    Before,
    Inside,
    After,
}

impl Nest<'_> {
    fn phase(&self, node: Value) -> Phase {
        match self.old[node].scope == self.inner {
            true => Phase::Inside,
            false if node < self.site => Phase::Before,
            false => Phase::After,
        }
    }

    fn facts(&self) -> Facts {
        let [outer, inner] = [self.outer, self.inner].map(|region| &self.old.regions[region].facts);
        let level = |facts: &Facts| Level { span: facts.span.clone(), trip_count: facts.exact_trip_count() };
        let mut levels = if inner.nest.is_empty() { vec![level(inner)] } else { inner.nest.clone() };
        let always_runs = self.old.is_ones(self.old[self.site].inputs[0]);
        levels[0].trip_count.take_if(|_| !always_runs);
        let mut directives = [&inner.directives[..], &outer.directives].concat();
        // These count the iterations of one loop, or have been honoured here.
        directives.retain(|stated| {
            use Request::*;
            !matches!(stated.directive.request, LoopFlatten { .. } | LoopTripcount { .. } | Dependence { .. })
        });
        Facts {
            trip_count: outer.trip_count.zip(inner.trip_count).and_then(|(outer, inner)| outer.checked_mul(inner)),
            is_counted: outer.is_counted && inner.is_counted && always_runs,
            directives,
            distances: Arc::new(self.distances(levels.iter().map(|level| level.trip_count).collect())),
            nest: [level(outer)].into_iter().chain(levels).collect(),
            ..inner.clone()
        }
    }

    /// `trips` are the exact trip counts of the loops that make up the inner one.
    fn distances(&self, trips: Option<Vec<u64>>) -> HashMap<[FootprintId; 2], Option<u64>> {
        let (old, mut accesses) = (self.old, self.old.accesses(self.outer));
        old.accesses(self.inner)
            .into_iter()
            .for_each(|(memory, more)| accesses.entry(memory).or_default().extend(more));
        let pairs =
            accesses.values().flat_map(|all| all.iter().flat_map(|first| all.iter().map(|second| (*first, *second))));
        let entry = |(earlier, later): (Value, Value)| {
            Some((old.pair(earlier, later)?, self.distance(earlier, later, trips.as_deref())))
        };
        pairs.filter(|pair| old.is_store(pair.0) || old.is_store(pair.1)).filter_map(entry).collect()
    }

    fn distance(&self, earlier: Value, later: Value, trips: Option<&[u64]>) -> Option<u64> {
        let (old, [from, to]) = (self.old, [earlier, later].map(|access| self.phase(access)));
        let within_run = match (from, to) {
            (Phase::Inside, Phase::Inside) => old.distance(earlier, later),
            _ => (from < to && old.collide(earlier, later)).then_some(1),
        };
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

    /// Whether `load`, from before the inner loop, can as well be made in every iteration.
    fn can_repeat(&self, load: Value) -> bool {
        let old = self.old;
        let memory = old.other(load).and_then(Op::memory).expect("a load");
        let is_written =
            |region: Scope| old.accesses(region).get(&memory).into_iter().flatten().any(|it| old.is_store(*it));
        old.tables.memories[memory].kind != MemoryKind::Bus && !is_written(self.outer) && !is_written(self.inner)
    }
}

/// The merged loop while it is being built.
struct Merger<'a, 'b> {
    nest: Nest<'a>,
    rebuilder: &'a mut Rebuilder<'b>,
    /// Each variable's first and next value.
    variables: Vec<(Value, Value)>,
}

impl Merger<'_, '_> {
    /// Adds a variable that keeps its value until its next one is set, and gives its position too.
    fn variable(&mut self, first: Value) -> (Value, usize) {
        let graph = &mut self.rebuilder.new;
        let variable = graph.variable(graph.width(first));
        self.variables.push((first, variable));
        (variable, self.variables.len() - 1)
    }

    /// Copies `node` so that it has its effect only `when` this holds.
    fn copy(&mut self, node: Value, when: Value) -> Value {
        let (old, rebuilder) = (self.nest.old, &mut *self.rebuilder);
        rebuilder.new.span.clone_from(&old[node].span);
        let is_harmless = |op: &Op| matches!(op, Op::Load(memory, _) if !old.tables.memories[*memory].is_outside());
        match old.other(node) {
            Some(Op::Final) => rebuilder.value(old[node].inputs[1]),
            Some(op) if op.is_effect() && !is_harmless(op) => {
                let mut inputs = rebuilder.inputs(node);
                inputs[0] = rebuilder.new.and(when, inputs[0]);
                rebuilder.new.unique(op.clone(), old.width(node), &inputs)
            }
            _ => rebuilder.copy(node),
        }
    }

    fn copy_all(&mut self, nodes: &[Value], when: Value) {
        for &node in nodes {
            let new = self.copy(node, when);
            self.rebuilder.define(node, new);
        }
    }

    /// What comes before the inner loop. Its logic is computed again in each iteration, and its loads are held.
    fn copy_before(&mut self, nodes: &[Value], is_first: Value) {
        let always = self.rebuilder.new.flag(true);
        for &node in nodes {
            let is_load = matches!(self.nest.old.other(node), Some(Op::Load(..)));
            let repeats = is_load && self.nest.can_repeat(node);
            let mut new = self.copy(node, if repeats { always } else { is_first });
            if is_load && !repeats {
                let nothing = self.rebuilder.new.int_like(new, 0);
                let (held, at) = self.variable(nothing);
                new = self.rebuilder.new.select(is_first, new, held);
                self.variables[at].1 = new;
            }
            self.rebuilder.define(node, new);
        }
    }

    /// Gives the condition for another iteration. `firsts` are those of the outer loop's variables.
    fn build(&mut self, firsts: &[Value]) -> Value {
        let Nest { old, site, outer: outer_scope, inner } = self.nest;
        let (outer, inner) = (&old.regions[outer_scope], &old.regions[inner]);
        for (&variable, &first) in outer.variables.iter().zip(firsts) {
            let new = self.variable(first).0;
            self.rebuilder.define(variable, new);
        }
        let always = self.rebuilder.new.flag(true);
        let (is_first, flag) = self.variable(always);
        let (before, after) = outer.nodes.split_at(outer.nodes.binary_search(&site).expect("a node of the outer loop"));
        self.copy_before(before, is_first);

        // A variable whose start follows from the outer variables is set to it as the run before ends.
        let mut at_start: HashMap<Value, Value> = outer.variables.iter().copied().zip(firsts.iter().copied()).collect();
        let mut positions = Vec::new();
        for (&variable, &start) in inner.variables.iter().zip(&old[site].inputs[1..]) {
            let is_preset = old.variables_of(outer_scope, &[start], MOST_GATES).is_some();
            let first = match is_preset {
                true => self.rebuilder.recompute(start, outer_scope, &mut at_start),
                false => self.rebuilder.new.int(old.width(start), 0),
            };
            let ((kept, at), fresh) = (self.variable(first), self.rebuilder.value(start));
            let current = if is_preset { kept } else { self.rebuilder.new.select(is_first, fresh, kept) };
            self.rebuilder.define(variable, current);
            positions.push((at, is_preset.then_some(start)));
        }
        let runs = self.rebuilder.value(old[site].inputs[0]);
        self.copy_all(&inner.nodes, runs);
        let repeats = self.rebuilder.value(inner.again.expect("a loop"));
        let goes_on = self.rebuilder.new.and(runs, repeats);
        let is_last = self.rebuilder.new.not(goes_on);
        self.copy_all(&after[1..], is_last);

        let rebuilder = &mut *self.rebuilder;
        self.variables[flag].1 = is_last;
        let mut at_next: HashMap<Value, Value> = HashMap::new();
        for ((&variable, &next), (_, own)) in outer.variables.iter().zip(&outer.next).zip(&mut self.variables) {
            let next = rebuilder.value(next);
            at_next.insert(variable, next);
            *own = rebuilder.new.select(is_last, next, *own);
        }
        for ((at, start), &next) in positions.into_iter().zip(&inner.next) {
            let next = rebuilder.value(next);
            let restart = start.map_or(next, |start| rebuilder.recompute(start, outer_scope, &mut at_next));
            self.variables[at].1 = rebuilder.new.select(is_last, restart, next);
        }
        let again = rebuilder.value(outer.again.expect("a loop"));
        rebuilder.new.or(goes_on, again)
    }
}

impl Pass for Flattening<'_> {
    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, outer_site: Value) -> Option<Value> {
        let (old, outer) = (rebuilder.old, rebuilder.old.entered(outer_site));
        let inner = *self.inner_loops.keys().find(|inner| old.regions[**inner].parent == outer)?;
        let nest = Nest { old, outer, inner, site: old.regions[inner].sites[0] };
        let (inputs, parent) = (rebuilder.inputs(outer_site), rebuilder.new.scope);
        let merged = rebuilder.new.open(parent, nest.facts());
        rebuilder.new.regions[merged].source = inner;
        let mut merger = Merger { nest, rebuilder, variables: Vec::new() };
        let again = merger.build(&inputs[1..]);
        let variables = merger.variables;
        Some(rebuilder.new.close_loop(inputs[0], &variables, again))
    }
}
