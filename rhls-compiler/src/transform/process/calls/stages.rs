//! Deals the effects of a kernel out to stages, each of which can be at work on another call.
//!
//! Two effects share a stage if each must follow the other: within a call, or from one call to the next. That is so if
//! they use one memory or one end of a channel. An array that the first only fills for the second gets two halves instead.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap};

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use crate::analysis::overlap::Reach;
use crate::base::logic::{Scope, Value};
use crate::ir::{ChannelId, ChannelKind, Graph, MemoryId, MemoryKind, Op, Origin};

/// What the planner allows, and what it knows.
pub(crate) struct Terms<'a> {
    pub(crate) may_double: &'a dyn Fn(MemoryId) -> bool,
    /// Whether each call takes all that it puts in a channel.
    pub(crate) is_drained: &'a dyn Fn(ChannelId) -> bool,
}

/// An array that one stage fills and a later one reads.
pub(crate) struct Buffer {
    pub(crate) memory: MemoryId,
    pub(super) first_writer: Value,
    pub(super) first_reader: Value,
}

pub(crate) struct Stages {
    /// That of each effect of the kernel's own region. The last stage ends the call.
    pub(super) owners: HashMap<Value, usize>,
    pub(crate) count: usize,
    pub(crate) buffers: Vec<Buffer>,
    /// Those that read an array of the caller's.
    pub(super) borrowers: BTreeSet<usize>,
    /// Each local channel that may have values left, with the stage that has both its ends.
    pub(super) leftovers: Vec<(ChannelId, usize)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Vertex {
    Node(Value),
    EndOfCall,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Resource {
    Memory(MemoryId),
    Inlet(ChannelId),
    Outlet(ChannelId),
    Text,
}

/// The values of the kernel's own region that `node` uses.
pub(super) fn operands(graph: &Graph, reach: &Reach, node: Value) -> Vec<Value> {
    let captures = graph.other(node).and_then(Op::region).into_iter().flat_map(|body| &reach.captures[body]);
    graph[node].inputs.iter().chain(captures).copied().filter(|value| graph[*value].scope == Scope::TOP).collect()
}

fn is_effect(graph: &Graph, node: Value) -> bool {
    graph.other(node).is_some_and(Op::is_effect)
}

fn is_loop(graph: &Graph, node: Value) -> bool {
    matches!(graph.other(node), Some(Op::Loop(_)))
}

struct Dependences<'a> {
    graph: &'a Graph,
    reach: &'a Reach,
    /// An edge leads to each vertex from those that cannot be in a later stage.
    edges: DiGraphMap<Vertex, ()>,
    /// In program order.
    users: BTreeMap<Resource, Vec<Value>>,
    buffers: Vec<Buffer>,
    /// The channels whose ends must be in one stage, with a user of each.
    undrained: Vec<(ChannelId, Value)>,
}

impl<'a> Dependences<'a> {
    fn of(graph: &'a Graph, reach: &'a Reach, terms: &Terms) -> Self {
        let (edges, users) = (DiGraphMap::new(), BTreeMap::new());
        let mut this = Self { graph, reach, edges, users, buffers: Vec::new(), undrained: Vec::new() };
        for &node in &graph.regions[Scope::TOP].nodes {
            this.add_node(node);
        }
        for (resource, users) in this.users.clone() {
            match resource {
                Resource::Memory(memory) => this.add_memory(memory, &users, terms),
                Resource::Inlet(channel) => this.add_channel(channel, &users, terms),
                Resource::Outlet(_) | Resource::Text => this.tie(&users),
            }
        }
        this
    }

    fn add_node(&mut self, node: Value) {
        for operand in operands(self.graph, self.reach, node) {
            self.follow(operand, node);
        }
        self.edges.add_edge(Vertex::Node(node), Vertex::EndOfCall, ());
        let effects = self.reach.of_node(self.graph, node);
        let memories = effects.reads.union(&effects.writes).copied().map(Resource::Memory);
        let inlets = effects.pushes.iter().copied().map(Resource::Inlet);
        let outlets = effects.pops.iter().copied().map(Resource::Outlet);
        for resource in memories.chain(inlets).chain(outlets).chain(effects.prints.then_some(Resource::Text)) {
            self.users.entry(resource).or_default().push(node);
        }
    }

    fn follow(&mut self, earlier: Value, later: Value) {
        self.edges.add_edge(Vertex::Node(earlier), Vertex::Node(later), ());
    }

    fn tie(&mut self, nodes: &[Value]) {
        for pair in nodes.windows(2) {
            self.follow(pair[0], pair[1]);
            self.follow(pair[1], pair[0]);
        }
    }

    fn add_memory(&mut self, id: MemoryId, users: &[Value], terms: &Terms) {
        let (graph, memory) = (self.graph, &self.graph.tables.memories[id]);
        let last_writer = users.iter().rposition(|user| self.reach.of_node(graph, *user).writes.contains(&id));
        if last_writer.is_none() && memory.kind == MemoryKind::Register {
            return;
        }
        // The caller's array then has the outputs of one call from each `ap_done` to the next.
        if memory.is_outside() && last_writer.is_some() {
            self.edges.add_edge(Vertex::EndOfCall, Vertex::Node(users[0]), ());
        }
        let (writers, readers) = users.split_at(last_writer.map_or(0, |last| last + 1));
        let is_buffer = !writers.is_empty()
            && !readers.is_empty()
            && matches!(memory.kind, MemoryKind::BlockRam | MemoryKind::LutRam)
            && matches!(graph.tables.objects[memory.object].origin, Origin::Local)
            && users.iter().all(|user| is_loop(graph, *user))
            && (terms.may_double)(id);
        if !is_buffer {
            return self.tie(users);
        }
        self.tie(writers);
        self.tie(readers);
        self.follow(writers[0], readers[0]);
        self.buffers.push(Buffer { memory: id, first_writer: writers[0], first_reader: readers[0] });
    }

    fn add_channel(&mut self, id: ChannelId, writers: &[Value], terms: &Terms) {
        self.tie(writers);
        let kind = self.graph.tables.channels[id].kind;
        let Some(&reader) = self.users.get(&Resource::Outlet(id)).and_then(|readers| readers.first()) else {
            return self.undrained.extend((kind == ChannelKind::Local).then_some((id, writers[0])));
        };
        self.follow(writers[0], reader);
        // A nest's own ping-pong buffer starts each call at the first half, which the call before may still be reading.
        let restarts = matches!(kind, ChannelKind::Turns(_));
        let is_tested = self.reach.effects[Scope::TOP].tests.contains(&id);
        let has_both_ends = writers.iter().any(|it| self.reach.of_node(self.graph, *it).pops.contains(&id));
        // Otherwise a call would see the next one's values, or leave its own to that.
        if restarts || is_tested || has_both_ends || kind == ChannelKind::Local && !(terms.is_drained)(id) {
            self.follow(reader, writers[0]);
            self.undrained.extend((kind == ChannelKind::Local).then_some((id, reader)));
        }
    }

    /// The groups that must share a stage. Each follows all that it depends on, and they are in program order otherwise.
    fn groups(&self) -> Vec<Vec<Vertex>> {
        let mut groups = kosaraju_scc(&self.edges);
        groups.sort_by_key(|group| group.iter().min().copied());
        let mut group_of = HashMap::new();
        for (number, group) in groups.iter().enumerate() {
            group_of.extend(group.iter().map(|vertex| (*vertex, number)));
        }
        let mut successors = vec![Vec::new(); groups.len()];
        let mut waiting_for = vec![0; groups.len()];
        for (from, to, ()) in self.edges.all_edges().filter(|(from, to, ())| group_of[from] != group_of[to]) {
            successors[group_of[&from]].push(group_of[&to]);
            waiting_for[group_of[&to]] += 1;
        }
        let mut ready: BinaryHeap<_> = (0..groups.len()).filter(|it| waiting_for[*it] == 0).map(Reverse).collect();
        let mut ordered = Vec::new();
        while let Some(Reverse(number)) = ready.pop() {
            ordered.push(std::mem::take(&mut groups[number]));
            for &successor in &successors[number] {
                waiting_for[successor] -= 1;
                if waiting_for[successor] == 0 {
                    ready.push(Reverse(successor));
                }
            }
        }
        ordered
    }
}

impl Stages {
    /// None if no loop of a call could run beside another loop of the call before.
    pub(crate) fn of(graph: &Graph, reach: &Reach, terms: &Terms) -> Option<Self> {
        let dependences = Dependences::of(graph, reach, terms);
        let mut owners = HashMap::new();
        let mut stages_with_loops = 0;
        for group in dependences.groups() {
            let nodes =
                group.iter().filter_map(|vertex| if let Vertex::Node(node) = *vertex { Some(node) } else { None });
            let effects: Vec<Value> = nodes.filter(|node| is_effect(graph, *node)).collect();
            owners.extend(effects.iter().map(|effect| (*effect, stages_with_loops)));
            stages_with_loops += usize::from(effects.iter().any(|effect| is_loop(graph, *effect)));
        }

        let mut borrowers = BTreeSet::new();
        for (&effect, &stage) in &owners {
            if reach.of_node(graph, effect).reads.iter().any(|memory| graph.tables.memories[*memory].is_outside()) {
                borrowers.insert(stage);
            }
        }
        // The next call starts only when this one has done with the caller's arrays.
        if borrowers.last().copied().unwrap_or(0) + 1 >= stages_with_loops {
            return None;
        }
        let Dependences { mut buffers, undrained, .. } = dependences;
        buffers.retain(|buffer| owners[&buffer.first_writer] != owners[&buffer.first_reader]);
        let leftovers = undrained.into_iter().map(|(channel, user)| (channel, owners[&user])).collect();
        Some(Self { count: owners.values().max()? + 1, owners, buffers, borrowers, leftovers })
    }
}
