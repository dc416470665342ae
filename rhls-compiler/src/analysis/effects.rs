//! Which memories each region touches, counting the loops and calls inside it.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use crate::graph::{ChannelId, ChannelKind, Graph, MemoryId, MemoryKind, Op};
use crate::logic::{Scope, Value};

#[derive(Clone, Default)]
pub(crate) struct Effects {
    pub(crate) reads: BTreeSet<MemoryId>,
    pub(crate) writes: BTreeSet<MemoryId>,
    /// What functions called from it write.
    pub(crate) callee_writes: BTreeSet<MemoryId>,
    pub(crate) pushes: BTreeSet<ChannelId>,
    pub(crate) pops: BTreeSet<ChannelId>,
    /// The channels whose being empty is observed or brought about, which depends on when they are filled.
    pub(crate) tests: BTreeSet<ChannelId>,
    pub(crate) prints: bool,
    pub(crate) calls: bool,
    pub(crate) aborts: bool,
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

    pub(crate) fn channels(&self) -> impl Iterator<Item = ChannelId> {
        self.pushes.iter().chain(&self.pops).copied()
    }

    /// What keeps `later` from happening while this does. Only a memory port or a register can be read by both.
    pub(crate) fn clash(&self, graph: &Graph, later: &Self) -> Option<String> {
        let memories =
            self.reads.union(&self.writes).filter(|it| later.reads.contains(it) || later.writes.contains(it));
        let mut memories = memories.filter(|memory| {
            let can_share = matches!(graph.tables.memories[**memory].kind, MemoryKind::Bus | MemoryKind::Register);
            !can_share || self.writes.contains(memory) || later.writes.contains(memory)
        });
        let ends = [(&self.pushes, &later.pushes), (&self.pops, &later.pops), (&self.tests, &later.pushes)];
        let channel = ends.into_iter().find_map(|(own, other)| own.intersection(other).next());
        let name = memories.next().map(|memory| &graph.tables.memories[*memory].name);
        let name = name.or(channel.map(|channel| &graph.tables.channels[*channel].name));
        name.map(|name| format!("both use `{name}`")).or((self.prints && later.prints).then(|| "both print".to_owned()))
    }

    fn collect(graph: &Graph, scope: Scope, all: &mut SecondaryMap<Scope, Effects>) {
        let mut own = Effects::default();
        for &node in &graph.regions[scope].nodes {
            if let Some(body) = graph.first_entered(node) {
                Self::collect(graph, body, all);
            }
            own.add(graph, node, all);
        }
        all[scope] = own;
    }

    pub(crate) fn add(&mut self, graph: &Graph, node: Value, all: &SecondaryMap<Scope, Effects>) {
        // A token stands for the accesses of its side of a buffer, and so keeps its place among them.
        if let Some((op, channel)) = graph.other(node).and_then(|op| Some((op, op.channel()?)))
            && let ChannelKind::Turns(reader) = graph.tables.channels[channel].kind
        {
            self.writes.extend(if op.fills().is_some() { graph.tables.memories[reader].writer } else { Some(reader) });
        }
        match graph.other(node) {
            Some(Op::Load(memory, _)) => _ = self.reads.insert(*memory),
            Some(Op::Store(memory, _)) => _ = self.writes.insert(*memory),
            Some(Op::Push(channel)) => _ = self.pushes.insert(*channel),
            Some(Op::Pop(channel)) => _ = self.pops.insert(*channel),
            Some(Op::Fetch(memory, _, channel)) => _ = (self.reads.insert(*memory), self.pushes.insert(*channel)),
            Some(Op::Test(channel)) if matches!(graph.tables.channels[*channel].kind, ChannelKind::Output(_)) => {
                _ = self.pushes.insert(*channel)
            }
            Some(Op::Test(channel)) => _ = (self.pops.insert(*channel), self.tests.insert(*channel)),
            Some(Op::Clear(channel)) => {
                [&mut self.pushes, &mut self.pops, &mut self.tests].into_iter().for_each(|set| _ = set.insert(*channel))
            }
            Some(Op::Abort) => self.aborts = true,
            Some(Op::Print(_)) => self.prints = true,
            Some(&(Op::Loop(body) | Op::Call(body))) => {
                let inner = &all[body];
                self.reads.extend(&inner.reads);
                self.writes.extend(&inner.writes);
                self.callee_writes.extend(if graph.is_loop(body) { &inner.callee_writes } else { &inner.writes });
                self.pushes.extend(&inner.pushes);
                self.pops.extend(&inner.pops);
                self.tests.extend(&inner.tests);
                self.prints |= inner.prints;
                self.aborts |= inner.aborts;
                self.calls |= inner.calls || !graph.is_loop(body);
            }
            _ => {}
        }
    }
}
