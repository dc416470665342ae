//! Removes loads of words whose value is at hand, and frees loads of the kernel's own memories from their guards.
//!
//! ```text
//! x = a[i];                 x = a[i];
//! if (c) a[i] = y;    =>    if (c) a[i] = y;
//! z = a[i];                 z = c ? y : x;
//! ```

use std::collections::BTreeMap;

use cranelift_entity::SecondaryMap;

use crate::analysis::demand::{Conditions, Cube, exclusive};
use crate::analysis::effects::Effects;
use crate::base::logic::{Scope, Value};
use crate::ir::operands::{self, WordOperands};
use crate::ir::{FootprintId, Graph, MemoryId, Op, Rebuilder, Rewrite, rebuild};

/// How many words of one memory are remembered.
const MOST_KNOWN: usize = 128;
/// A word is forgotten once this many stores may have changed it.
const MOST_CLOBBERS: usize = 64;
/// How many nodes past a store are searched for the loads of other arms.
const LOOK_AHEAD: usize = 512;
/// How many levels of logic are computed early to get the index of such a load.
const DEEPEST_INDEX: u32 = 4;

pub(crate) fn run(graph: &Graph) -> Graph {
    let mut forwarding = Forwarding {
        effects: Effects::of(graph),
        conditions: Conditions::default(),
        old_conditions: Conditions::default(),
        known: Known::new(),
        outer: Vec::new(),
    };
    rebuild(graph, &mut forwarding)
}

/// The bytes that a load or a store touches if `guard` is true.
#[derive(Clone, Copy)]
struct Location {
    guard: Value,
    index: Value,
    strobes: Value,
    footprint: Option<FootprintId>,
}

impl Location {
    /// That of the old load or store `access`, in the new graph.
    fn of(rebuilder: &Rebuilder, access: Value) -> Self {
        let WordOperands { guard, index, strobes, .. } = WordOperands::new(&rebuilder.inputs(access));
        Self { guard, index, strobes, footprint: rebuilder.old.footprint_id(access) }
    }
}

/// That `location` holds `value`, provided that its guard is true and each of `clobbers` false.
#[derive(Clone)]
struct Word {
    location: Location,
    value: Value,
    /// Whether it comes from a load that has been freed from its guard, of a memory that is written.
    is_from_free_load: bool,
    /// The guards of the stores since that may have changed it.
    clobbers: Vec<Cube>,
}

impl Word {
    /// Whether a load of `wanted`, which happens only `when`, is sure to get this value.
    fn serves(&self, graph: &Graph, wanted: Location, when: &Cube) -> bool {
        let Location { guard, index, strobes, footprint } = self.location;
        let has_bytes = strobes == wanted.strobes || graph.is_ones(strobes);
        index == wanted.index
            && has_bytes
            && (!self.is_from_free_load || graph.covers(footprint, wanted.footprint))
            && graph.implies(wanted.guard, guard)
            && self.clobbers.iter().all(|clobber| exclusive(graph, clobber, when))
    }
}

/// For each memory, the oldest word first.
type Known = BTreeMap<MemoryId, Vec<Word>>;

struct Forwarding {
    effects: SecondaryMap<Scope, Effects>,
    /// Of the new graph.
    conditions: Conditions,
    old_conditions: Conditions,
    known: Known,
    /// What was known outside each region that is being built.
    outer: Vec<Known>,
}

impl Forwarding {
    fn forget_writes_of(&mut self, graph: &Graph, region: Scope) {
        self.known.retain(|memory, _| !self.effects[region].writes.contains(memory));
        if self.effects[region].fences {
            self.forget_outside(graph);
        }
    }

    /// By the time of a fence, others may have written the caller's memory.
    fn forget_outside(&mut self, graph: &Graph) {
        self.known.retain(|memory, _| !graph.tables.memories[*memory].is_outside());
    }

    fn remember(&mut self, memory: MemoryId, word: Word) {
        let words = self.known.entry(memory).or_default();
        if words.len() == MOST_KNOWN {
            words.remove(0);
        }
        words.push(word);
    }

    fn words(&self, memory: MemoryId) -> &[Word] {
        self.known.get(&memory).map_or(&[], Vec::as_slice)
    }

    fn load(&mut self, graph: &mut Graph, memory: MemoryId, mut location: Location, width: u32) -> Value {
        let when = self.conditions.cube(graph, location.guard, true);
        if let Some(known) = self.words(memory).iter().find(|known| known.serves(graph, location, &when)) {
            return known.value;
        }
        // Nobody sees a load of the kernel's own memory, and an unguarded one of the whole word serves more later ones.
        let is_own = !graph.tables.memories[memory].is_outside();
        if is_own {
            location.guard = graph.flag(true);
            location.strobes = graph.int_like(location.strobes, -1);
        }
        let Location { guard, index, strobes, footprint } = location;
        let value = graph.unique(Op::Load(memory, footprint), width, &[guard, index, strobes]);
        let is_from_free_load = is_own && self.effects[Scope::TOP].writes.contains(&memory);
        self.remember(memory, Word { location, value, is_from_free_load, clobbers: Vec::new() });
        value
    }

    /// Loads, ahead of `store`, what the other arms of its branch will load, so that those need not wait for it.
    ///
    /// ```text
    /// if (c) a[i] = y; else x = a[j];    =>    t = a[j]; if (c) a[i] = y; else x = t;
    /// ```
    fn hoist_loads(&mut self, rebuilder: &mut Rebuilder, store: Value, memory: MemoryId) {
        let old = rebuilder.old;
        let store_happens = self.old_conditions.cube(old, operands::guard(old, store), true);
        if store_happens.is_empty() || old.tables.memories[memory].is_outside() {
            return;
        }
        let nodes = &old.regions[old[store].scope].nodes;
        let later_nodes = &nodes[nodes.partition_point(|node| *node <= store)..];
        for &node in later_nodes.iter().take(LOOK_AHEAD) {
            let footprint = match old.other(node) {
                Some(&Op::Load(from, footprint)) if from == memory => footprint,
                _ => continue,
            };
            let load_happens = self.old_conditions.cube(old, operands::guard(old, node), true);
            if !exclusive(old, &store_happens, &load_happens) {
                continue;
            }
            let Some(index) = rebuilder.hoisted(operands::word_index(old, node), DEEPEST_INDEX) else { continue };
            if self.words(memory).iter().any(|known| known.location.index == index) {
                continue;
            }
            let guard = rebuilder.new.flag(true);
            let strobes = rebuilder.new.int(old.tables.memories[memory].strobes, -1);
            self.load(&mut rebuilder.new, memory, Location { guard, index, strobes, footprint }, old.width(node));
        }
    }

    fn store(&mut self, graph: &mut Graph, memory: MemoryId, location: Location, value: Value) {
        let is_whole = graph.is_ones(location.strobes);
        let when = self.conditions.cube(graph, location.guard, true);
        let mut kept = Vec::new();
        // The word whether or not this store happens.
        let mut merged = None;
        // Of the earlier values at this index, the oldest and the newest are enough. Keeping all would double them at
        // each store.
        let mut has_oldest = false;
        for mut known in self.known.remove(&memory).unwrap_or_default() {
            let has_same_index = known.location.index == location.index;
            if !has_same_index && !graph.may_meet(known.location.footprint, location.footprint) {
                kept.push(known);
                continue;
            }
            let is_always_clobbered = graph.implies(known.location.guard, location.guard);
            if is_always_clobbered {
                continue;
            }
            if has_same_index && is_whole {
                merged = Some(Word { value: graph.select(location.guard, value, known.value), ..known.clone() });
            }
            // Other arms of the branch can still use the value from before.
            known.clobbers.push(when.clone());
            if known.clobbers.len() > MOST_CLOBBERS || has_same_index && has_oldest {
                continue;
            }
            has_oldest |= has_same_index;
            kept.push(known);
        }
        self.known.insert(memory, kept);
        self.remember(memory, Word { location, value, is_from_free_load: false, clobbers: Vec::new() });
        if let Some(merged) = merged {
            self.remember(memory, merged);
        }
    }
}

impl Rewrite for Forwarding {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        match old.other(node) {
            _ if old.is_volatile(node) => {}
            Some(Op::Fence) => self.forget_outside(old),
            Some(&Op::Load(memory, _)) => {
                let location = Location::of(rebuilder, node);
                return self.load(&mut rebuilder.new, memory, location, old.width(node));
            }
            Some(&Op::Store(memory, _)) => {
                let location = Location::of(rebuilder, node);
                let value = rebuilder.value(operands::data(old, node));
                self.hoist_loads(rebuilder, node, memory);
                self.store(&mut rebuilder.new, memory, location, value);
            }
            Some(&Op::Call(function)) => self.forget_writes_of(old, function),
            _ => {}
        }
        rebuilder.copy(node)
    }

    fn before_loop(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        self.forget_writes_of(rebuilder.old, region);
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
