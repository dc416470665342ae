//! Removes loads of words whose value is at hand, and frees loads of the kernel's own memories from their guards.

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;

use crate::analysis::demand::{Conditions, Cube, exclusive};
use crate::analysis::effects::Effects;
use crate::graph::{FootprintId, Graph, MemoryId, Op, Pass, Rebuilder, rebuild};
use crate::logic::{Scope, Value};

/// How many words of one memory are remembered.
const MOST_KNOWN: usize = 128;
/// A word is forgotten once this many stores may have changed it.
const MOST_DOUBTS: usize = 64;
/// How many nodes past a store are searched for the loads of other arms.
const LOOK_AHEAD: usize = 512;

pub(crate) fn run(graph: &Graph) -> Graph {
    let (effects, conditions, old_conditions) = (Effects::of(graph), Conditions::default(), Conditions::default());
    rebuild(graph, &mut Forwarding { effects, conditions, old_conditions, known: BTreeMap::new(), outer: Vec::new() })
}

/// A word whose `strobes` bytes hold `value`, provided that `guard` is true and each of `doubts` false.
#[derive(Clone)]
struct Word {
    guard: Value,
    index: Value,
    strobes: Value,
    value: Value,
    footprint: Option<FootprintId>,
    /// The guards of the stores since that may have changed it.
    doubts: Vec<Cube>,
}

struct Forwarding {
    effects: SecondaryMap<Scope, Effects>,
    conditions: Conditions,
    old_conditions: Conditions,
    known: BTreeMap<MemoryId, Vec<Word>>,
    outer: Vec<BTreeMap<MemoryId, Vec<Word>>>,
}

impl Forwarding {
    fn forget_writes_of(&mut self, region: Scope) {
        self.known.retain(|memory, _| !self.effects[region].writes.contains(memory));
    }

    fn remember(&mut self, memory: MemoryId, word: Word) {
        let words = self.known.entry(memory).or_default();
        if words.len() == MOST_KNOWN {
            words.remove(0);
        }
        words.push(word);
    }

    fn load(&mut self, graph: &mut Graph, memory: MemoryId, mut word: Word, width: u32) -> Value {
        let when = self.conditions.cube(graph, word.guard, true);
        let matches = |known: &&Word| {
            let has_bytes = known.strobes == word.strobes || graph.is_ones(known.strobes);
            known.index == word.index
                && has_bytes
                && graph.implies(word.guard, known.guard)
                && known.doubts.iter().all(|doubt| exclusive(graph, doubt, &when))
        };
        if let Some(known) = self.known.get(&memory).and_then(|words| words.iter().find(matches)) {
            return known.value;
        }
        if !graph.tables.memories[memory].is_outside() {
            (word.guard, word.strobes) = (graph.flag(true), graph.int_like(word.strobes, -1));
        }
        word.value = graph.unique(Op::Load(memory, word.footprint), width, &[word.guard, word.index, word.strobes]);
        self.remember(memory, word.clone());
        word.value
    }

    /// Loads, ahead of `store`, what the other arms of its branch will load, so that those need not wait for it.
    fn load_ahead(&mut self, rebuilder: &mut Rebuilder, store: Value, memory: MemoryId) {
        let old = rebuilder.old;
        let (nodes, when) =
            (&old.regions[old[store].scope].nodes, self.old_conditions.cube(old, old[store].inputs[0], true));
        if when.is_empty() || old.tables.memories[memory].is_outside() {
            return;
        }
        for &node in nodes[nodes.partition_point(|node| *node <= store)..].iter().take(LOOK_AHEAD) {
            if let Some(&Op::Load(_, footprint)) = old.other(node).filter(|op| op.memory() == Some(memory))
                && exclusive(old, &when, &self.old_conditions.cube(old, old[node].inputs[0], true))
                && let Some(index) = rebuilder.early(old[node].inputs[1], 4)
                && self.known.get(&memory).is_none_or(|words| words.iter().all(|word| word.index != index))
            {
                let (guard, strobes) =
                    (rebuilder.new.flag(true), rebuilder.new.int(old.tables.memories[memory].strobes, -1));
                let word = Word { guard, index, strobes, value: guard, footprint, doubts: Vec::new() };
                self.load(&mut rebuilder.new, memory, word, old.width(node));
            }
        }
    }

    fn store(&mut self, graph: &mut Graph, memory: MemoryId, word: Word) {
        let (is_whole, when) = (graph.is_ones(word.strobes), self.conditions.cube(graph, word.guard, true));
        let mut merged = Vec::new();
        self.known.entry(memory).or_default().retain_mut(|known| {
            if known.index != word.index && !graph.may_meet(known.footprint, word.footprint) {
                return true;
            }
            let is_overwritten = graph.implies(known.guard, word.guard);
            if known.index == word.index && is_whole && !is_overwritten {
                merged.push(Word { value: graph.select(word.guard, word.value, known.value), ..known.clone() });
            }
            // Other arms of the branch can still use the value from before.
            known.doubts.push(when.clone());
            !is_overwritten && known.doubts.len() <= MOST_DOUBTS
        });
        // The oldest and the newest are enough: keeping all would double them at each store.
        let newest = merged.pop();
        let words = self.known.entry(memory).or_default();
        let mut is_first = true;
        words.retain(|known| known.index != word.index || std::mem::take(&mut is_first));
        [word].into_iter().chain(newest).for_each(|word| self.remember(memory, word));
    }
}

impl Pass for Forwarding {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let inputs = rebuilder.inputs(node);
        let word = |footprint| Word {
            guard: inputs[0],
            index: inputs[1],
            strobes: inputs[2],
            value: inputs[inputs.len() - 1],
            footprint,
            doubts: Vec::new(),
        };
        match rebuilder.old.other(node) {
            Some(&Op::Load(memory, footprint)) => {
                return self.load(&mut rebuilder.new, memory, word(footprint), rebuilder.old.width(node));
            }
            Some(&Op::Store(memory, footprint)) => {
                self.load_ahead(rebuilder, node, memory);
                self.store(&mut rebuilder.new, memory, word(footprint));
            }
            Some(&Op::Call(function)) => self.forget_writes_of(function),
            _ => {}
        }
        rebuilder.copy(node)
    }

    fn before_loop(&mut self, _rebuilder: &mut Rebuilder, region: Scope) {
        self.forget_writes_of(region);
    }

    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        let outside = if rebuilder.old.is_loop(region) { self.known.clone() } else { std::mem::take(&mut self.known) };
        self.outer.push(outside);
    }

    fn end(&mut self, _rebuilder: &mut Rebuilder, _region: Scope) -> Vec<(Value, Value)> {
        self.known = self.outer.pop().expect("pushed by `begin`");
        Vec::new()
    }
}
