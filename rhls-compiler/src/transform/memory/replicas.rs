//! Copies a constant table, so that a loop can look up more of its words in one cycle than a block RAM has ports.
//!
//! ```text
//! y = t[a] ^ t[b] ^ t[c] ^ t[d];    =>    y = t[a] ^ t[b] ^ t_copy1[c] ^ t_copy1[d];
//! ```

use std::collections::{BTreeMap, HashMap};

use crate::analysis::effects::Effects;
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, Memory, MemoryId, MemoryKind, Op, Rebuilder, Rewrite, rebuild};
use crate::transform::Efforts;

/// Whether the loop `region` has a table that two to the power `effort` copies serve better than half as many.
pub(crate) fn suits(graph: &Graph, region: Scope, effort: u64) -> bool {
    tables(graph, region).any(|(memory, loads)| loads.len() > graph.tables.memories[memory].ports() << (effort - 1))
}

/// The copies with which `region` could make all its loads of any table in one cycle.
pub(crate) fn wanted(graph: &Graph, region: Scope) -> usize {
    let copies =
        tables(graph, region).map(|(memory, loads)| loads.len().div_ceil(graph.tables.memories[memory].ports()));
    copies.max().unwrap_or(1)
}

/// Each loop gets at most two to the power of its effort. The loops use the same copies.
pub(crate) fn apply(graph: &Graph, efforts: &Efforts) -> Graph {
    let mut numbers = HashMap::new();
    for (&region, &effort) in efforts {
        for (memory, loads) in tables(graph, region) {
            let copies = loads.len().div_ceil(graph.tables.memories[memory].ports()).min(1 << effort);
            numbers.extend(loads.iter().enumerate().map(|(position, load)| (*load, position * copies / loads.len())));
        }
    }
    rebuild(graph, &mut Replication { numbers, copies: BTreeMap::new() })
}

/// The block ROMs that `region` reads more often than they have ports, each with those loads.
fn tables(graph: &Graph, region: Scope) -> impl Iterator<Item = (MemoryId, Vec<Value>)> {
    let written = std::cell::LazyCell::new(|| Effects::of(graph)[Scope::TOP].writes.clone());
    graph.accesses(region).into_iter().filter(move |(id, accesses)| {
        let memory = &graph.tables.memories[*id];
        let is_crowded_rom =
            memory.kind == MemoryKind::BlockRam && memory.contents.is_some() && accesses.len() > memory.ports();
        is_crowded_rom && !memory.is_bound && !written.contains(id)
    })
}

struct Replication {
    /// The copy that each load goes to. Copy 0 is the table itself.
    numbers: HashMap<Value, usize>,
    copies: BTreeMap<(MemoryId, usize), MemoryId>,
}

impl Rewrite for Replication {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        let (Some(&Op::Load(table, footprint)), Some(number @ 1..)) =
            (old.other(node), self.numbers.get(&node).copied())
        else {
            return rebuilder.copy(node);
        };
        let copy = *self.copies.entry((table, number)).or_insert_with(|| {
            let whole = &old.tables.memories[table];
            rebuilder.new.tables.memories.push(Memory { name: format!("{}_copy{number}", whole.name), ..whole.clone() })
        });
        let inputs = rebuilder.inputs(node);
        rebuilder.new.unique(Op::Load(copy, footprint), old.width(node), &inputs)
    }
}
