//! Deals the effects of a nest out to stages, so that nothing waits for a memory port in the stage that asks it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use petgraph::Direction::{self, Incoming, Outgoing};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::buffers::{self, Buffer, Shared};
use crate::analysis::effects::Effects;
use crate::base::logic::{Scope, Value};
use crate::ir::{ChannelId, Graph, MemoryId, MemoryKind, Op, operands};

pub(super) struct Stages {
    /// The stage of each effect, and of each result of a loop that goes on as long as its effects say.
    owners: HashMap<Value, usize>,
    /// What each stage computes or receives.
    members: Vec<HashSet<Value>>,
    /// The memories that one stage writes and a later one reads.
    pub(super) buffers: Vec<Shared>,
}

/// What two stages cannot both use.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    Memory { memory: MemoryId, reads_buffer: bool },
    Filling(ChannelId),
    Emptying(ChannelId),
    Printing,
}

/// When the value of `node` goes to another stage; none for always. The guard of a harmless load may be loose.
pub(super) fn guard(graph: &Graph, node: Value) -> Option<Value> {
    match graph.other(node)? {
        Op::Final => Some(operands::guard(graph, operands::site_of_final(graph, node))),
        Op::Load(memory, _) if !graph.tables.memories[*memory].is_outside() => None,
        _ => Some(operands::guard(graph, node)),
    }
}

fn is_effect(graph: &Graph, node: Value) -> bool {
    graph.other(node).is_some_and(|op| op.is_effect() && op.region().is_none())
}

/// The values that a stage must have to compute `node`. A loop stands for the test of whether it goes on.
fn needs(graph: &Graph, node: Value) -> Vec<Value> {
    let (region, inputs) = (&graph.regions[graph[node].scope], &graph[node].inputs);
    let mut needs = match graph.other(node) {
        Some(Op::Variable) => {
            let at = graph.variable_index(graph[node].scope, node).expect("a variable of its region");
            graph.sources(graph[node].scope, at).collect()
        }
        Some(Op::Loop(body)) => vec![operands::guard(graph, node), graph.regions[*body].again.expect("a loop")],
        _ => inputs.to_vec(),
    };
    needs.extend(region.sites.first().filter(|_| graph.other(node).is_some_and(Op::is_effect)));
    needs
}

fn ties(graph: &Graph, op: &Op, effects: &Effects, reads_buffer: bool) -> Vec<Tie> {
    let is_shared = |memory: &MemoryId| {
        matches!(graph.tables.memories[*memory].kind, MemoryKind::Bus | MemoryKind::Register)
            && !effects.writes.contains(memory)
    };
    let end = op.channel().map(|channel| match op.fills() {
        None if !effects.tests.contains(&channel) && matches!(op, Op::Pop(_)) => Tie::Emptying(channel),
        _ => Tie::Filling(channel),
    });
    let memory = op.memory().filter(|memory| !is_shared(memory)).map(|memory| Tie::Memory { memory, reads_buffer });
    [end, memory, matches!(op, Op::Print(_)).then_some(Tie::Printing)].into_iter().flatten().collect()
}

/// An edge leads to each node from those that cannot be in a later stage.
fn dependences(graph: &Graph, nodes: &[Value], effects: &Effects, buffers: &[Buffer]) -> DiGraphMap<Value, ()> {
    let readers: HashSet<Value> = buffers.iter().flat_map(|buffer| buffer.sides[1].iter().copied()).collect();
    let (mut edges, mut tied) = (DiGraphMap::new(), BTreeMap::<Tie, Vec<Value>>::new());
    for &node in nodes {
        edges.add_node(node);
    }
    for &node in nodes {
        let inside: Vec<Value> = needs(graph, node).into_iter().filter(|need| edges.contains_node(*need)).collect();
        edges.extend(inside.into_iter().map(|need| (need, node)));
        for tie in graph.other(node).into_iter().flat_map(|op| ties(graph, op, effects, readers.contains(&node))) {
            tied.entry(tie).or_default().push(node);
        }
    }
    for (tie, group) in &tied {
        edges.extend(group.windows(2).flat_map(|pair| [(pair[0], pair[1]), (pair[1], pair[0])]));
        if let Tie::Emptying(channel) = tie {
            edges.extend(tied.get(&Tie::Filling(*channel)).into_iter().flatten().map(|fill| (*fill, group[0])));
        }
    }
    edges.extend(buffers.iter().map(Buffer::link));
    edges
}

/// The nodes of a nest, in groups that must share a stage.
struct Groups<'a> {
    graph: &'a Graph,
    buffers: &'a [Buffer],
    edges: DiGraphMap<Value, ()>,
    /// Those that come last in the nest come first here.
    members: Vec<Vec<Value>>,
    group_of: HashMap<Value, usize>,
}

/// Another group that is joined to one.
struct Neighbour {
    group: usize,
    /// 1 if a memory's latency or a stream lies between the two. A buffer has 2, which leaves a stage for its reader's
    /// requests: in that of its writer they would keep that from running ahead.
    gap: usize,
}

impl<'a> Groups<'a> {
    fn new(graph: &'a Graph, nodes: &[Value], effects: &Effects, buffers: &'a [Buffer]) -> Self {
        let edges = dependences(graph, nodes, effects, buffers);
        let members = kosaraju_scc(&edges);
        let mut group_of = HashMap::new();
        for (group, nodes) in members.iter().enumerate() {
            group_of.extend(nodes.iter().map(|node| (*node, group)));
        }
        Self { graph, buffers, edges, members, group_of }
    }

    /// Whether `node` asks a memory port, and its answer does not lead back to it.
    fn is_request(&self, node: Value) -> bool {
        match self.graph.other(node) {
            Some(Op::Load(memory, _)) => {
                let is_alone = self.members[self.group_of[&node]].len() == 1;
                is_alone && self.graph.tables.memories[*memory].kind == MemoryKind::Bus
            }
            op => matches!(op, Some(Op::Fetch(..))),
        }
    }

    fn neighbours(&self, group: usize, direction: Direction) -> Vec<Neighbour> {
        let mut neighbours = Vec::new();
        for &own in &self.members[group] {
            for other in self.edges.neighbors_directed(own, direction).filter(|other| self.group_of[other] != group) {
                let (from, to) = if direction == Outgoing { (own, other) } else { (other, own) };
                let is_answered = self.graph.width(from) > 0 || matches!(self.graph.other(to), Some(Op::Pop(_)));
                let is_buffered = self.buffers.iter().any(|buffer| buffer.link() == (from, to));
                let waits = self.is_request(from) && is_answered || joins_loops(self.graph, from, to);
                let gap = if is_buffered { 2 } else { usize::from(waits) };
                neighbours.push(Neighbour { group: self.group_of[&other], gap });
            }
        }
        neighbours
    }

    /// The earliest stage of each group.
    fn earliest(&self) -> Vec<usize> {
        let mut stages = vec![0; self.members.len()];
        for group in (0..self.members.len()).rev() {
            for before in self.neighbours(group, Incoming) {
                stages[group] = stages[group].max(stages[before.group] + before.gap);
            }
        }
        stages
    }

    /// Puts each group that only gives values as late as it can go, which keeps the queues short.
    fn delay(&self, stages: &mut [usize], last: usize) {
        let gives_value = |node: &Value| !is_effect(self.graph, *node) || self.graph.width(*node) > 0;
        for (group, nodes) in self.members.iter().enumerate().filter(|(_, nodes)| nodes.iter().all(gives_value)) {
            let as_result = last.saturating_sub(usize::from(self.is_request(nodes[0])));
            let users = self.neighbours(group, Outgoing);
            let latest = users.iter().map(|user| stages[user.group] - user.gap).min().unwrap_or(as_result);
            stages[group] = stages[group].max(latest);
        }
    }

    /// Numbers the stages anew, without those before the last that have no effect.
    fn close_gaps(&self, stages: &mut [usize]) {
        let has_effect = |group: &usize| self.members[*group].iter().any(|node| is_effect(self.graph, *node));
        let used: BTreeSet<usize> = (0..stages.len()).filter(has_effect).map(|group| stages[group]).collect();
        for stage in stages {
            *stage = used.range(..*stage).count();
        }
    }
}

/// Whether, under `dataflow`, `from` fills a stream of the source in one loop, and `to` empties it in another.
fn joins_loops(graph: &Graph, from: Value, to: Value) -> bool {
    let (Some(Op::Push(filled)), Some(Op::Pop(emptied))) = (graph.other(from), graph.other(to)) else { return false };
    let is_of_source = graph.tables.is_dataflow && graph.tables.channels[*filled].is_own();
    is_of_source && filled == emptied && graph[from].scope != graph[to].scope
}

/// Whether a stream joins two of the loops in `nest`.
pub(crate) fn has_stream_between_loops(graph: &Graph, nest: Scope) -> bool {
    let loops = graph.nest(nest);
    let nodes = loops.iter().flat_map(|region| &graph.regions[*region].nodes).copied();
    let uses: Vec<Value> = nodes.filter(|node| graph.other(*node).and_then(Op::channel).is_some()).collect();
    graph.tables.is_dataflow && uses.iter().any(|from| uses.iter().any(|to| joins_loops(graph, *from, *to)))
}

/// The values of the loop `site` that the code after it uses.
fn results(graph: &Graph, site: Value) -> Vec<Value> {
    let mut results = Vec::new();
    for &node in &graph.regions[graph[site].scope].nodes {
        if let (Some(Op::Final), &[of, inner]) = (graph.other(node), &graph[node].inputs[..])
            && of == site
        {
            results.push(inner);
        }
    }
    results
}

impl Stages {
    /// None if the nest is one stage, or more than `most`.
    pub(super) fn of(graph: &Graph, nest: Scope, effects: &Effects, most: usize) -> Option<Self> {
        let site = operands::loop_node(graph, nest);
        let mut nodes = Vec::new();
        for region in graph.nest(nest) {
            nodes.extend(&graph.regions[region].variables);
            nodes.extend(&graph.regions[region].nodes);
        }
        nodes.push(site);
        let buffers = buffers::find(graph, nest);
        let groups = Groups::new(graph, &nodes, effects, &buffers);
        let group_of = &groups.group_of;
        let mut stages = groups.earliest();
        let latest = stages.iter().copied().max()?;
        groups.delay(&mut stages, latest);
        groups.close_gaps(&mut stages);
        let last = stages.iter().copied().max().filter(|last| (1..most).contains(last))?;

        let mut owners = HashMap::new();
        for &node in nodes.iter().filter(|node| is_effect(graph, **node)) {
            owners.insert(node, stages[group_of[&node]]);
        }
        for &node in nodes.iter().filter(|node| graph.other(**node) == Some(&Op::Final)) {
            let control = group_of[&operands::site_of_final(graph, node)];
            let is_steered = groups.members[control].iter().any(|member| is_effect(graph, *member));
            if is_steered && Self::depends_on_at_most(graph, node, stages[control], &owners, group_of) {
                owners.insert(node, stages[control]);
            }
        }

        let mut members = Vec::new();
        for stage in 0..=last {
            let mut roots = vec![site];
            roots.extend(owners.iter().filter(|(_, owner)| **owner == stage).map(|(node, _)| *node));
            if stage == last {
                roots.extend(results(graph, site));
            }
            let is_received = |node| owners.get(&node).is_some_and(|owner| *owner < stage);
            members.push(Self::closure(graph, roots, is_received, group_of));
        }

        let mut ping_pongs = Vec::new();
        for buffer in &buffers {
            let (write, read) = buffer.link();
            if owners[&write] != owners[&read] {
                ping_pongs.push(Shared {
                    memory: buffer.memory,
                    stages: [owners[&write], owners[&read]],
                    loops: buffer.loops,
                });
            }
        }
        Some(Self { owners, members, buffers: ping_pongs })
    }

    /// Whether no stage after `stage` owns anything that `node` needs.
    fn depends_on_at_most(
        graph: &Graph,
        node: Value,
        stage: usize,
        owners: &HashMap<Value, usize>,
        inside: &HashMap<Value, usize>,
    ) -> bool {
        Self::closure(graph, vec![node], |_| false, inside)
            .iter()
            .all(|it| owners.get(it).is_none_or(|it| *it <= stage))
    }

    /// The nodes `inside` the nest that `pending` need.
    fn closure(
        graph: &Graph,
        mut pending: Vec<Value>,
        is_received: impl Fn(Value) -> bool,
        inside: &HashMap<Value, usize>,
    ) -> HashSet<Value> {
        let mut found = HashSet::new();
        while let Some(node) = pending.pop() {
            if inside.contains_key(&node) && found.insert(node) {
                pending.extend(graph.regions[graph[node].scope].sites.first());
                pending.extend(if is_received(node) { Vec::from_iter(guard(graph, node)) } else { needs(graph, node) });
            }
        }
        found
    }

    pub(super) fn count(&self) -> usize {
        self.members.len()
    }

    pub(super) fn has(&self, stage: usize, node: Value) -> bool {
        self.members[stage].contains(&node)
    }

    /// The next stage that needs the value of `node`, if it cannot compute that for itself.
    pub(super) fn receiver(&self, stage: usize, node: Value) -> Option<usize> {
        (stage + 1..self.count()).find(|later| self.has(*later, node)).filter(|_| self.owners.contains_key(&node))
    }
}
