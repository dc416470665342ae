//! Lets a load overtake the stores of the last few iterations, whose indices are known only at run time.
//!
//! Variables remember those stores. A load that matches one takes its word, and leaves the memory alone.

use std::sync::Arc;

use super::Efforts;
use crate::graph::{Graph, Op, Pass, Rebuilder, rebuild};
use crate::logic::{Scope, Value};

/// Each store costs every load a comparator and a multiplexer for each iteration.
const MOST_STORES: usize = 2;
const MOST_LOADS: usize = 4;

/// The stores of one memory, and the loads that may have to wait for them.
struct Hazard {
    stores: Vec<Value>,
    loads: Vec<Value>,
}

fn hazards(graph: &Graph, region: Scope, iterations: u64) -> Vec<Hazard> {
    let hazard = |accesses: Vec<Value>| {
        let (stores, mut loads): (Vec<Value>, Vec<Value>) = accesses.into_iter().partition(|it| graph.is_store(*it));
        let is_plain = |access: &Value| graph.footprint_id(*access).is_some();
        if stores.len() > MOST_STORES || !stores.iter().all(|it| is_plain(it) && graph.is_ones(graph[*it].inputs[2])) {
            return None;
        }
        loads.retain(|load| {
            let is_near = |store: &Value| graph.distance(*store, *load).is_some_and(|it| it <= iterations);
            // A store of the same iteration would be newer than any that is remembered.
            let is_newer = |store: &Value| store < load && graph.collide(*store, *load);
            is_plain(load) && stores.iter().any(is_near) && !stores.iter().any(is_newer)
        });
        (1..=MOST_LOADS).contains(&loads.len()).then_some(Hazard { stores, loads })
    };
    graph.accesses(region).into_values().filter_map(hazard).collect()
}

/// The effort is the number of iterations whose stores are remembered.
pub(super) fn suits(graph: &Graph, region: Scope, iterations: u64) -> bool {
    !hazards(graph, region, iterations).is_empty()
}

pub(super) fn apply(graph: &Graph, regions: &Efforts) -> Graph {
    rebuild(graph, &mut Bypass { regions, hazards: Vec::new(), histories: Vec::new() })
}

struct Bypass<'a> {
    regions: &'a Efforts,
    /// Of the loop that is being built.
    hazards: Vec<Hazard>,
    /// For each hazard, the guard, index and word of its earlier stores, the oldest first.
    histories: Vec<Vec<[Value; 3]>>,
}

/// The inputs of a store that are remembered.
const PARTS: [usize; 3] = [0, 1, 3];

impl Pass for Bypass<'_> {
    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        let Some(&iterations) = self.regions.get(&region) else { return };
        let (old, graph) = (rebuilder.old, &mut rebuilder.new);
        self.hazards = hazards(old, region, iterations);
        for Hazard { stores, loads } in &self.hazards {
            let earlier = (0..iterations).flat_map(|_| stores);
            let remember = |store: &Value| PARTS.map(|at| graph.variable(old.width(old[*store].inputs[at])));
            self.histories.push(earlier.map(remember).collect());
            let scope = graph.scope;
            let distances = Arc::make_mut(&mut graph.regions[scope].facts.distances);
            for pair in stores.iter().flat_map(|store| loads.iter().map(|load| [*store, *load])) {
                let distance = old.distance(pair[0], pair[1]).map(|distance| distance.max(iterations + 1));
                distances.insert(pair.map(|it| old.footprint_id(it).expect("checked for hazards")), distance);
            }
        }
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let Some(at) = self.hazards.iter().position(|hazard| hazard.loads.contains(&node)) else {
            return rebuilder.copy(node);
        };
        let (old, mut inputs, graph) = (rebuilder.old, rebuilder.inputs(node), &mut rebuilder.new);
        let matching = |&[happened, index, _]: &[Value; 3]| {
            let is_same = graph.same_index(index, inputs[1]);
            graph.and(happened, is_same)
        };
        let matches: Vec<Value> = self.histories[at].iter().map(matching).collect();
        let words = matches.iter().zip(&self.histories[at]).map(|(is_match, store)| (*is_match, store[2]));
        let (_, newest) =
            words.reduce(|older, newer| (newer.0, graph.select(newer.0, newer.1, older.1))).expect("a store");
        let (is_known, op) = (graph.any(&matches), old.other(node).expect("a load"));
        // The caller's RAM must not be read at a word that is being written.
        if Op::memory(op).is_some_and(|memory| graph.tables.memories[memory].is_outside()) {
            inputs[0] = graph.and_not(inputs[0], is_known);
        }
        let loaded = graph.unique(op.clone(), old.width(node), &inputs);
        graph.select(is_known, newest, loaded)
    }

    fn end(&mut self, rebuilder: &mut Rebuilder, _region: Scope) -> Vec<(Value, Value)> {
        let mut nexts = Vec::new();
        for (hazard, history) in self.hazards.drain(..).zip(self.histories.drain(..)) {
            nexts.extend(history[hazard.stores.len()..].iter().flatten());
            nexts.extend(hazard.stores.iter().flat_map(|store| PARTS.map(|at| rebuilder.inputs(*store)[at])));
        }
        nexts.into_iter().map(|next| (rebuilder.new.int_like(next, 0), next)).collect()
    }
}
