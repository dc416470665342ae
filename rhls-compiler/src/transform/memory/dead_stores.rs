//! Drops the stores to registers that are overwritten before anything reads them.
//!
//! A register that a shared function uses keeps all its stores when it is promoted, and each is an input of its
//! multiplexer. Where calls have been inlined, many of them have lost their reader.
//!
//! ```text
//! loop { x = f(x); store r, x; }          loop { x = f(x); }
//! store r, g(x);                    =>    store r, g(x);
//! call h;                                 call h;
//! ```

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use crate::analysis::effects::Effects;
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, MemoryId, MemoryKind, Op, Rebuilder, Rewrite, operands, rebuild};

/// None if there is no such store.
pub(crate) fn drop_overwritten(graph: &Graph) -> Option<Graph> {
    let mut dead = DeadStores { effects: Effects::of(graph), stores: BTreeSet::new() };
    for function in graph.live_regions().filter(|region| !graph.is_loop(*region)) {
        dead.find(graph, function, BTreeSet::new());
    }
    (!dead.stores.is_empty()).then(|| rebuild(graph, &mut dead))
}

struct DeadStores {
    effects: SecondaryMap<Scope, Effects>,
    stores: BTreeSet<Value>,
}

impl DeadStores {
    /// Walks `region` backwards. `overwritten` are the registers whose value at its end is never read.
    fn find(&mut self, graph: &Graph, region: Scope, mut overwritten: BTreeSet<MemoryId>) {
        for &node in graph.regions[region].nodes.iter().rev() {
            match graph.other(node) {
                Some(&Op::Store(memory, _)) if graph.tables.memories[memory].kind == MemoryKind::Register => {
                    if overwritten.contains(&memory) {
                        self.stores.insert(node);
                    } else if graph.is_ones(operands::guard(graph, node)) && graph.is_whole(node) {
                        overwritten.insert(memory);
                    }
                }
                Some(Op::Load(memory, _)) => _ = overwritten.remove(memory),
                // The next call of the kernel may read what a trap leaves.
                Some(Op::Abort) => overwritten.clear(),
                Some(&(Op::Loop(inner) | Op::Call(inner))) => {
                    let effects = &self.effects[inner];
                    overwritten.retain(|register| !effects.aborts && !effects.reads.contains(register));
                    // An iteration is followed by another, or by the code after the loop. Neither reads these.
                    if graph.is_loop(inner) {
                        self.find(graph, inner, overwritten.clone());
                    }
                }
                _ => {}
            }
        }
    }
}

impl Rewrite for DeadStores {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        if self.stores.contains(&node) { rebuilder.new.int(0, 0) } else { rebuilder.copy(node) }
    }
}
