//! Lets a load overtake the stores of its own and the last few iterations, whose indices are known only at run time.
//!
//! Variables remember those stores. A load that matches one takes its word, and leaves the memory alone.

use std::sync::Arc;

use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, MemoryKind, Op, Rebuilder, Rewrite, rebuild};
use crate::transform::Efforts;

/// Each store costs every load a comparator and a multiplexer for each iteration.
const MOST_COMPARISONS: usize = 16;

/// The stores of one memory, and the loads that may have to wait for them.
struct Hazard {
    stores: Vec<Value>,
    loads: Vec<Value>,
}

fn hazards(graph: &Graph, region: Scope, iterations: u64) -> Vec<Hazard> {
    let hazard = |accesses: Vec<Value>| {
        let (stores, mut loads): (Vec<Value>, Vec<Value>) = accesses.into_iter().partition(|it| graph.is_store(*it));
        let is_plain = |access: &Value| graph.footprint_id(*access).is_some();
        loads.retain(|load| {
            let is_near = |store: &Value| graph.distance(*store, *load).is_some_and(|it| it <= iterations);
            is_plain(load) && stores.iter().any(is_near)
        });
        let is_cheap = (1..=MOST_COMPARISONS).contains(&(loads.len() * stores.len() * iterations as usize));
        let is_whole = stores.iter().all(|store| is_plain(store) && graph.is_whole(*store));
        (is_cheap && is_whole).then_some(Hazard { stores, loads })
    };
    let free = graph.accesses(region).into_iter().filter(|(memory, _)| !graph.pins_accesses(region, *memory));
    free.filter_map(|(_, accesses)| hazard(accesses)).collect()
}

/// The effort is the number of iterations whose stores are remembered.
pub(crate) fn suits(graph: &Graph, region: Scope, iterations: u64) -> bool {
    !hazards(graph, region, iterations).is_empty()
}

pub(crate) fn apply(graph: &Graph, regions: &Efforts) -> Graph {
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

impl Rewrite for Bypass<'_> {
    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        let Some(&iterations) = self.regions.get(&region) else { return };
        let (old, graph) = (rebuilder.old, &mut rebuilder.new);
        self.hazards = hazards(old, region, iterations);
        for Hazard { stores, loads } in &self.hazards {
            let earlier = (0..iterations).flat_map(|_| stores);
            let remember = |store: &Value| PARTS.map(|at| graph.variable(old.width(old[*store].inputs[at])));
            let history: Vec<[Value; 3]> = earlier.map(remember).collect();
            history.iter().for_each(|[.., word]| graph.name(*word, old.memory_name(loads[0])));
            self.histories.push(history);
            let scope = graph.scope;
            let facts = &mut graph.regions[scope].facts;
            for pair in stores.iter().flat_map(|store| loads.iter().map(|load| [*store, *load])) {
                let distance = old.distance(pair[0], pair[1]).map(|distance| distance.max(iterations + 1));
                let ids = old.pair(pair[0], pair[1]).expect("checked for hazards");
                Arc::make_mut(&mut facts.distances).insert(ids, distance);
                Arc::make_mut(&mut facts.overtaken).insert(ids);
            }
        }
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let Some(at) = self.hazards.iter().position(|hazard| hazard.loads.contains(&node)) else {
            return rebuilder.copy(node);
        };
        let (old, mut inputs, mut stores) = (rebuilder.old, rebuilder.inputs(node), self.histories[at].clone());
        let newer = self.hazards[at].stores.iter().filter(|store| **store < node && old.collide(**store, node));
        stores.extend(newer.map(|store| PARTS.map(|at| rebuilder.inputs(*store)[at])));
        let graph = &mut rebuilder.new;
        let matching = |&[happened, index, _]: &[Value; 3]| {
            let is_same = graph.same_index(index, inputs[1]);
            graph.and(happened, is_same)
        };
        let matches: Vec<Value> = stores.iter().map(matching).collect();
        let words = matches.iter().zip(&stores).map(|(is_match, store)| (*is_match, store[2]));
        let (_, newest) =
            words.reduce(|older, newer| (newer.0, graph.select(newer.0, newer.1, older.1))).expect("a store");
        let (is_known, op) = (graph.any(&matches), old.other(node).expect("a load"));
        // The caller's RAM must not be read at a word that is being written.
        if Op::memory(op).is_some_and(|memory| graph.tables.memories[memory].kind == MemoryKind::RamPort) {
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
