//! Which memories each region touches, counting the loops and calls inside it.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use crate::graph::{ChannelId, Graph, MemoryId, Op};
use crate::logic::{Scope, Value};

#[derive(Clone, Default)]
pub(crate) struct Effects {
    pub(crate) reads: BTreeSet<MemoryId>,
    pub(crate) writes: BTreeSet<MemoryId>,
    /// What functions called from it write.
    pub(crate) callee_writes: BTreeSet<MemoryId>,
    pub(crate) pushes: BTreeSet<ChannelId>,
    pub(crate) pops: BTreeSet<ChannelId>,
    pub(crate) prints: bool,
    pub(crate) calls: bool,
}

impl Effects {
    pub(crate) fn of(graph: &Graph) -> SecondaryMap<Scope, Effects> {
        let mut all = SecondaryMap::new();
        Self::collect(graph, Scope::TOP, &mut all);
        all
    }

    /// Those of one node, given `all` those of the regions.
    pub(crate) fn of_node(graph: &Graph, node: Value, all: &SecondaryMap<Scope, Effects>) -> Self {
        let mut own = Effects::default();
        own.add(graph, node, all);
        own
    }

    fn collect(graph: &Graph, scope: Scope, all: &mut SecondaryMap<Scope, Effects>) {
        let mut own = Effects::default();
        for &node in &graph.regions[scope].nodes {
            if let Some(body) =
                graph.other(node).and_then(Op::region).filter(|body| graph.regions[*body].sites[0] == node)
            {
                Self::collect(graph, body, all);
            }
            own.add(graph, node, all);
        }
        all[scope] = own;
    }

    fn add(&mut self, graph: &Graph, node: Value, all: &SecondaryMap<Scope, Effects>) {
        match graph.other(node) {
            Some(Op::Load(memory, _)) => _ = self.reads.insert(*memory),
            Some(Op::Store(memory, _)) => _ = self.writes.insert(*memory),
            Some(Op::Push(channel)) => _ = self.pushes.insert(*channel),
            Some(Op::Pop(channel)) => _ = self.pops.insert(*channel),
            Some(Op::Print(_)) => self.prints = true,
            Some(&(Op::Loop(body) | Op::Call(body))) => {
                let inner = &all[body];
                self.reads.extend(&inner.reads);
                self.writes.extend(&inner.writes);
                self.callee_writes.extend(if graph.is_loop(body) { &inner.callee_writes } else { &inner.writes });
                self.pushes.extend(&inner.pushes);
                self.pops.extend(&inner.pops);
                self.prints |= inner.prints;
                self.calls |= inner.calls || !graph.is_loop(body);
            }
            _ => {}
        }
    }
}
