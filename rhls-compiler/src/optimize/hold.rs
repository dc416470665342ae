//! Reads a word of a memory port once, before the loop, if every iteration reads it but a store might change it.
//!
//! A variable keeps the word, and takes the bytes of each store that turns out to go there.

use super::Efforts;
use crate::graph::{Graph, MemoryKind, Op, Pass, Rebuilder, rebuild};
use crate::logic::{Scope, Value};

/// Each store costs every such word a comparator and a multiplexer.
const MOST_COMPARISONS: usize = 8;

fn candidates(graph: &Graph, region: Scope) -> Vec<Value> {
    let of_memory = |(memory, accesses): (_, Vec<Value>)| {
        let (stores, mut loads): (Vec<Value>, Vec<Value>) = accesses.into_iter().partition(|it| graph.is_store(*it));
        loads.retain(|load| graph[*load].inputs.iter().all(|input| graph[*input].scope != region));
        let is_cheap = (1..=MOST_COMPARISONS).contains(&(loads.len() * stores.len()));
        if is_cheap && graph.tables.memories[memory].kind == MemoryKind::Bus { loads } else { Vec::new() }
    };
    let aborts = graph.regions[region].nodes.iter().any(|node| graph.other(*node) == Some(&Op::Abort));
    graph.accesses(region).into_iter().filter(|_| !aborts).flat_map(of_memory).collect()
}

pub(super) fn suits(graph: &Graph, region: Scope, _effort: u64) -> bool {
    !candidates(graph, region).is_empty()
}

pub(super) fn apply(graph: &Graph, regions: &Efforts) -> Graph {
    rebuild(graph, &mut Holding { regions, words: Vec::new() })
}

struct Holding<'a> {
    regions: &'a Efforts,
    /// Of the loop that is being built.
    words: Vec<Word>,
}

struct Word {
    load: Value,
    first: Value,
    current: Value,
}

impl Pass for Holding<'_> {
    fn before_loop(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        let old = rebuilder.old;
        for load in self.regions.get(&region).into_iter().flat_map(|_| candidates(old, region)) {
            let (mut inputs, runs) = (rebuilder.inputs(load), rebuilder.inputs(old.regions[region].sites[0])[0]);
            inputs[0] = rebuilder.new.and(runs, inputs[0]);
            let first = rebuilder.new.unique(old.other(load).expect("a load").clone(), old.width(load), &inputs);
            self.words.push(Word { load, first, current: first });
        }
    }

    fn begin(&mut self, rebuilder: &mut Rebuilder, _region: Scope) {
        self.words.iter_mut().for_each(|word| word.current = rebuilder.new.variable(rebuilder.old.width(word.load)));
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        if let Some(word) = self.words.iter().find(|word| word.load == node) {
            return word.current;
        }
        let memory = |access: Value| old.other(access).and_then(Op::memory);
        for word in self.words.iter_mut().filter(|word| old.is_store(node) && memory(word.load) == memory(node)) {
            let (store, index, graph) = (rebuilder.inputs(node), rebuilder.inputs(word.load)[1], &mut rebuilder.new);
            let is_same = graph.same_index(store[1], index);
            let (hits, lane) = (graph.and(store[0], is_same), graph.width(store[3]) / graph.width(store[2]));
            let parts = graph.split(store[3], lane).into_iter().zip(graph.split(word.current, lane));
            let merge = |((new, kept), at): ((Value, Value), u32)| {
                let strobe = graph.bit(store[2], at);
                let takes = graph.and(hits, strobe);
                graph.select(takes, new, kept)
            };
            let lanes: Vec<Value> = parts.zip(0..).map(merge).collect();
            word.current = graph.concat(&lanes);
        }
        rebuilder.copy(node)
    }

    fn end(&mut self, _rebuilder: &mut Rebuilder, _region: Scope) -> Vec<(Value, Value)> {
        self.words.drain(..).map(|word| (word.first, word.current)).collect()
    }
}
