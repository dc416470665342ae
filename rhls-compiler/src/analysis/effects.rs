//! Which memories each region touches, counting the loops and calls inside it.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use crate::base::logic::{Scope, Value};
use crate::ir::{ChannelId, ChannelKind, Graph, Memory, MemoryId, MemoryKind, Op, Question, Role};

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
    /// The channels whose size it asks for, which it may do at either end or at none.
    sizes: BTreeSet<ChannelId>,
    pub(crate) prints: bool,
    pub(crate) calls: bool,
    pub(crate) aborts: bool,
    pub(crate) fences: bool,
    pub(crate) has_scope: bool,
    has_process: bool,
    /// Whether it has a volatile access.
    pub(crate) is_volatile: bool,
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
        self.pushes.iter().chain(&self.pops).chain(&self.sizes).copied()
    }

    /// What keeps `later` from happening while this does, in the words of a message.
    pub(crate) fn clash(&self, graph: &Graph, later: &Self) -> Option<String> {
        if let Some(memory) = self.contended_memory(graph, later) {
            Some(format!("both use `{}`", graph.tables.memories[memory].name))
        } else if let Some(channel) = self.contended_channel(graph, later) {
            Some(format!("both use `{}`", graph.tables.channels[channel].name))
        } else if self.prints && later.prints {
            Some("both print".to_owned())
        } else if self.must_keep_order(graph, later) {
            Some("their `volatile` accesses and fences must keep their order".to_owned())
        } else if self.is_answered_by(graph, later) {
            Some("the later one's values must not leave before this one's have come".to_owned())
        } else {
            None
        }
    }

    /// A memory that both use, unless both only read it and it is a register or a plain memory port.
    fn contended_memory(&self, graph: &Graph, later: &Self) -> Option<MemoryId> {
        self.reads.union(&self.writes).copied().find(|memory| {
            let is_used_by_both = later.reads.contains(memory) || later.writes.contains(memory);
            let is_written = self.writes.contains(memory) || later.writes.contains(memory);
            let Memory { kind, is_volatile, .. } = graph.tables.memories[*memory];
            let can_share = kind == MemoryKind::Register || kind == MemoryKind::Bus && !is_volatile;
            is_used_by_both && (is_written || !can_share)
        })
    }

    /// A channel whose same end both use, or that one changes while the other looks at how much it holds.
    ///
    /// A test of a channel between processes does not wait for values by itself, so it follows a scope that fills that.
    fn contended_channel(&self, graph: &Graph, later: &Self) -> Option<ChannelId> {
        let both_push = self.pushes.intersection(&later.pushes);
        let both_pop = self.pops.intersection(&later.pops);
        let filled_while_tested = self.tests.intersection(&later.pushes);
        let polled = self.pushes.intersection(&later.tests).filter(|it| graph.tables.between_processes.contains(it));
        let polled_after_scope = polled.filter(|_| self.has_scope);
        let contended = both_push.chain(both_pop).chain(filled_while_tested).chain(polled_after_scope).next().copied();
        let measured = |asking: &Self, using: &Self| using.channels().find(|it| asking.sizes.contains(it));
        contended.or_else(|| measured(self, later)).or_else(|| measured(later, self))
    }

    /// Whether `later` would send values to others while this may wait for theirs, for ever if none come.
    ///
    /// Stages that streams join are no such pair, since each passes its values on as they come.
    fn is_answered_by(&self, graph: &Graph, later: &Self) -> bool {
        let tables = &graph.tables;
        let leads_out = |id: &ChannelId| tables.channels[*id].port().is_some() || tables.between_processes.contains(id);
        let shows =
            later.pushes.iter().any(leads_out) || later.writes.iter().any(|id| tables.memories[*id].is_outside());
        let are_stages = !self.pushes.iter().all(leads_out) && !later.pops.iter().all(leads_out);
        tables.has_endless_loop
            && !(self.has_process || later.has_process)
            && self.pops.iter().any(leads_out)
            && shows
            && !are_stages
    }

    /// Whether it has just one end of a stream of the source's own. It is then a process, with an order of its own.
    fn is_stage(&self, graph: &Graph) -> bool {
        self.pushes.symmetric_difference(&self.pops).any(|channel| graph.tables.channels[*channel].is_own())
    }

    fn must_keep_order(&self, graph: &Graph, later: &Self) -> bool {
        let obeys_fences = |effects: &Self| {
            let mut memories = effects.reads.union(&effects.writes);
            memories.any(|memory| graph.tables.memories[*memory].is_outside())
                || effects.channels().next().is_some()
                || effects.fences
        };
        let is_ordered = self.is_volatile && later.is_volatile
            || self.fences && obeys_fences(later)
            || later.fences && obeys_fences(self);
        is_ordered && !(self.is_stage(graph) && later.is_stage(graph))
    }

    /// Whether its effects can be dealt out to stages that run at the same time.
    pub(crate) fn can_be_staged(&self) -> bool {
        !(self.calls || self.aborts || self.fences || self.is_volatile)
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
        self.is_volatile |= graph.is_volatile(node);
        let Some(op) = graph.other(node) else { return };
        // A token stands for the accesses of its side of a buffer, and so keeps its place among them.
        if let Some(channel) = op.channel()
            && let ChannelKind::Turns(reader) = graph.tables.channels[channel].kind
        {
            let side = if op.fills().is_some() { graph.tables.memories[reader].writer } else { Some(reader) };
            self.writes.extend(side);
        }
        match *op {
            Op::Load(memory, _) => {
                self.reads.insert(memory);
            }
            Op::Store(memory, _) => {
                self.writes.insert(memory);
            }
            Op::Push(channel) => {
                self.pushes.insert(channel);
            }
            Op::Pop(channel) => {
                self.pops.insert(channel);
            }
            Op::Fetch(memory, _, channel) => {
                self.reads.insert(memory);
                self.pushes.insert(channel);
            }
            Op::Test(channel, Question::Full) => {
                self.pushes.insert(channel);
            }
            Op::Test(channel, Question::Empty) => {
                self.pops.insert(channel);
                self.tests.insert(channel);
            }
            Op::Test(channel, Question::Size) => {
                self.sizes.insert(channel);
                self.tests.insert(channel);
            }
            Op::Clear(channel) => {
                self.pushes.insert(channel);
                self.pops.insert(channel);
                self.tests.insert(channel);
            }
            Op::Fence => self.fences = true,
            Op::Abort => self.aborts = true,
            Op::Print(_) => self.prints = true,
            Op::Loop(body) => {
                self.include(&all[body]);
                self.has_scope |= graph.regions[body].facts.role == Some(Role::Scope);
                self.has_process |= graph.regions[body].facts.is_process();
            }
            Op::Call(function) => {
                self.include(&all[function]);
                self.callee_writes.extend(&all[function].writes);
                self.calls = true;
            }
            _ => {}
        }
    }

    fn include(&mut self, inner: &Self) {
        self.reads.extend(&inner.reads);
        self.writes.extend(&inner.writes);
        self.callee_writes.extend(&inner.callee_writes);
        self.pushes.extend(&inner.pushes);
        self.pops.extend(&inner.pops);
        self.tests.extend(&inner.tests);
        self.sizes.extend(&inner.sizes);
        self.prints |= inner.prints;
        self.calls |= inner.calls;
        self.aborts |= inner.aborts;
        self.fences |= inner.fences;
        self.has_scope |= inner.has_scope;
        self.has_process |= inner.has_process;
        self.is_volatile |= inner.is_volatile;
    }
}
