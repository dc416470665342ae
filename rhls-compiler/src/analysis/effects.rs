//! Which memories each region touches, counting the loops and calls inside it.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use crate::graph::{Graph, MemoryId, Op};
use crate::logic::Scope;

#[derive(Clone, Default)]
pub(crate) struct Effects {
    pub(crate) reads: BTreeSet<MemoryId>,
    pub(crate) writes: BTreeSet<MemoryId>,
    /// What functions called from it write.
    pub(crate) callee_writes: BTreeSet<MemoryId>,
    pub(crate) prints: bool,
}

impl Effects {
    pub(crate) fn of(graph: &Graph) -> SecondaryMap<Scope, Effects> {
        let mut all = SecondaryMap::new();
        Self::collect(graph, Scope::TOP, &mut all);
        all
    }

    fn collect(graph: &Graph, scope: Scope, all: &mut SecondaryMap<Scope, Effects>) {
        let mut own = Effects::default();
        for &node in &graph.regions[scope].nodes {
            match graph.other(node) {
                Some(Op::Load(memory, _)) => _ = own.reads.insert(*memory),
                Some(Op::Store(memory, _)) => _ = own.writes.insert(*memory),
                Some(Op::Print(_)) => own.prints = true,
                Some(&(Op::Loop(body) | Op::Call(body))) => {
                    if graph.regions[body].sites[0] == node {
                        Self::collect(graph, body, all);
                    }
                    let inner = &all[body];
                    own.reads.extend(&inner.reads);
                    own.writes.extend(&inner.writes);
                    own.callee_writes.extend(if graph.is_loop(body) { &inner.callee_writes } else { &inner.writes });
                    own.prints |= inner.prints;
                }
                _ => {}
            }
        }
        all[scope] = own;
    }
}
