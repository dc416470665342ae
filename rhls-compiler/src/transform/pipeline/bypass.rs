//! Lets a load overtake the stores of its own and the last few iterations, whose indices are known only at run time.
//!
//! Variables remember those stores. A load that matches one takes its word, and leaves the memory alone.
//!
//! ```text
//! loop {                     loop {
//!     x = count[k];    =>        x = stored && k == last_k ? last_x : count[k];
//!     count[k] = x + 1;          count[k] = x + 1;
//! }                              stored = true; last_k = k; last_x = x + 1;
//!                            }
//! ```
//!
//! In an unrolled loop, one iteration has many stores, and the older ones have long been made. A load then needs to
//! overtake only the last few before it, and waits for the others as ever.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::logic::{Scope, Value};
use crate::ir::operands::WordOperands;
use crate::ir::{Graph, MemoryKind, Rebuilder, Rewrite, rebuild};
use crate::transform::Efforts;

/// The greatest number of iterations whose stores are remembered.
const MOST_ITERATIONS: u64 = 3;
/// The lower efforts count the iterations of the source, in a loop that is unrolled. The higher ones count the loop's own.
pub(crate) const EFFORTS: u64 = 2 * MOST_ITERATIONS;

/// The stores of one memory, and the loads that may have to wait for them.
struct Hazard {
    stores: Vec<Value>,
    loads: Vec<Value>,
    /// How many stores from before the iteration are remembered.
    remembered: usize,
    /// Whether a load overtakes no more than that many, those of its own iteration included.
    is_window: bool,
}

/// The stores that one load overtakes. They are always the last ones before it.
struct Overtaken<'a> {
    /// How many are from earlier iterations.
    earlier: usize,
    own: &'a [Value],
}

impl Hazard {
    fn overtaken_by(&self, load: Value) -> Overtaken<'_> {
        let own = &self.stores[..self.stores.partition_point(|store| *store < load)];
        if !self.is_window {
            return Overtaken { earlier: self.remembered, own };
        }
        let own = &own[own.len().saturating_sub(self.remembered)..];
        Overtaken { earlier: self.remembered - own.len(), own }
    }

    /// The stores that are remembered, the oldest first.
    fn history(&self) -> Vec<Value> {
        let mut history: Vec<Value> = self.stores.iter().rev().cycle().take(self.remembered).copied().collect();
        history.reverse();
        history
    }
}

/// The most copies that a directive has made of one of `stores`.
fn copies(graph: &Graph, stores: &[Value]) -> usize {
    let mut counts = BTreeMap::<_, usize>::new();
    for span in stores.iter().map(|store| &graph[*store].span).filter(|span| graph.tables.unrolled.contains(span)) {
        *counts.entry(span).or_default() += 1;
    }
    counts.into_values().max().unwrap_or(1)
}

/// Those that can be bypassed at `effort` with no more than `most_comparators` for each iteration that it counts.
fn hazards(graph: &Graph, region: Scope, effort: u64, most_comparators: usize) -> Vec<Hazard> {
    let is_window = effort <= MOST_ITERATIONS;
    let iterations = (effort - 1) % MOST_ITERATIONS + 1;
    let has_footprint = |access: &Value| graph.footprint_id(*access).is_some();
    let mut hazards = Vec::new();
    for (memory, accesses) in graph.accesses(region) {
        if graph.pins_accesses(region, memory) {
            continue;
        }
        let (stores, mut loads): (Vec<Value>, Vec<Value>) = accesses.into_iter().partition(|it| graph.is_store(*it));
        let copies = if is_window { copies(graph, &stores) } else { 1 };
        if is_window && copies == 1 {
            continue;
        }
        loads.retain(|load| {
            let is_near = |store: &Value| graph.distance(*store, *load).is_some_and(|it| it <= iterations);
            has_footprint(load) && stores.iter().any(is_near)
        });
        let remembered = stores.len().div_ceil(copies) * iterations as usize;
        let are_whole = stores.iter().all(|store| has_footprint(store) && graph.is_whole(*store));
        if are_whole && (1..=most_comparators * copies).contains(&(loads.len() * remembered)) {
            hazards.push(Hazard { stores, loads, remembered, is_window });
        }
    }
    hazards
}

pub(crate) fn suits(graph: &Graph, region: Scope, effort: u64, most_comparators: usize) -> bool {
    !hazards(graph, region, effort, most_comparators).is_empty()
}

pub(crate) fn apply(graph: &Graph, regions: &Efforts, most_comparators: usize) -> Graph {
    rebuild(graph, &mut Bypass { regions, most_comparators, hazards: Vec::new(), histories: Vec::new() })
}

struct Bypass<'a> {
    regions: &'a Efforts,
    most_comparators: usize,
    /// Of the loop that is being built.
    hazards: Vec<Hazard>,
    /// For each hazard, the variables that hold its earlier stores, the oldest first.
    histories: Vec<Vec<Store>>,
}

#[derive(Clone, Copy)]
struct Store {
    happened: Value,
    index: Value,
    word: Value,
}

impl Store {
    fn of(inputs: &[Value]) -> Self {
        let WordOperands { guard, index, data, .. } = WordOperands::new(inputs);
        Self { happened: guard, index, word: data.expect("a store") }
    }

    fn parts(self) -> [Value; 3] {
        [self.happened, self.index, self.word]
    }
}

impl Rewrite for Bypass<'_> {
    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        let Some(&effort) = self.regions.get(&region) else { return };
        let (old, graph) = (rebuilder.old, &mut rebuilder.new);
        self.hazards = hazards(old, region, effort, self.most_comparators);
        for hazard in &self.hazards {
            let mut history = Vec::new();
            for store in hazard.history() {
                let parts = Store::of(&old[store].inputs).parts();
                let [happened, index, word] = parts.map(|part| graph.variable(old.width(part)));
                graph.name(word, old.memory_name(store));
                history.push(Store { happened, index, word });
            }
            self.histories.push(history);

            let scope = graph.scope;
            let facts = &mut graph.regions[scope].facts;
            for &load in &hazard.loads {
                let overtaken = hazard.overtaken_by(load);
                for (age, &store) in hazard.stores.iter().rev().enumerate() {
                    // The last store of an iteration is the first to be remembered, and then again after all the others.
                    let iterations = overtaken.earlier.saturating_sub(age).div_ceil(hazard.stores.len()) as u64;
                    let distance = old.distance(store, load).map(|distance| distance.max(iterations + 1));
                    let pair = old.pair(store, load).expect("both have a footprint");
                    Arc::make_mut(&mut facts.distances).insert(pair, distance);
                    if store > load || overtaken.own.contains(&store) {
                        Arc::make_mut(&mut facts.overtaken).insert(pair);
                    }
                }
            }
        }
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, load: Value) -> Value {
        let Some(hazard) = self.hazards.iter().position(|hazard| hazard.loads.contains(&load)) else {
            return rebuilder.copy(load);
        };
        let old = rebuilder.old;
        let WordOperands { mut guard, index, strobes, .. } = WordOperands::new(&rebuilder.inputs(load));
        let overtaken = self.hazards[hazard].overtaken_by(load);
        let history = &self.histories[hazard];
        let mut stores = history[history.len() - overtaken.earlier..].to_vec();
        for &store in overtaken.own.iter().filter(|store| old.collide(**store, load)) {
            stores.push(Store::of(&rebuilder.inputs(store)));
        }
        if stores.is_empty() {
            return rebuilder.copy(load);
        }

        let graph = &mut rebuilder.new;
        let mut matches = Vec::new();
        for store in &stores {
            let is_same = graph.same_index(store.index, index);
            matches.push(graph.and(store.happened, is_same));
        }
        let mut newest = stores[0].word;
        for (store, is_match) in stores.iter().zip(&matches).skip(1) {
            newest = graph.select(*is_match, store.word, newest);
        }
        let is_known = graph.any(&matches);

        // The caller's RAM must not be read at a word that is being written.
        let memory = old.memory_of(load).expect("a load");
        if graph.tables.memories[memory].kind == MemoryKind::RamPort {
            guard = graph.and_not(guard, is_known);
        }
        let loaded = graph.unique(old.other(load).expect("a load").clone(), old.width(load), &[guard, index, strobes]);
        graph.select(is_known, newest, loaded)
    }

    fn end(&mut self, rebuilder: &mut Rebuilder, _region: Scope) -> Vec<(Value, Value)> {
        let mut nexts = Vec::new();
        for (hazard, mut history) in self.hazards.drain(..).zip(self.histories.drain(..)) {
            history.extend(hazard.stores.iter().map(|store| Store::of(&rebuilder.inputs(*store))));
            history.drain(..hazard.stores.len());
            nexts.extend(history.into_iter().flat_map(Store::parts));
        }
        nexts.into_iter().map(|next| (rebuilder.new.int_like(next, 0), next)).collect()
    }
}
