//! Deals the effects of a nest out to stages, so that nothing waits for a memory port in the stage that asks it.

use std::collections::{BTreeMap, HashMap, HashSet};

use petgraph::Direction::{Incoming, Outgoing};
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;

use super::buffers::{self, Buffer};
use crate::analysis::effects::Effects;
use crate::base::logic::{Scope, Value};
use crate::ir::{ChannelId, Graph, MemoryId, MemoryKind, Op};

/// Each stage copies the loops' counters, so a long chain of loads is not worth cutting.
const MOST_STAGES: usize = 8;

pub(super) struct Stages {
    /// The stage of each effect, and of each result of a loop that goes on as long as its effects say.
    owners: HashMap<Value, usize>,
    /// What each stage computes or receives.
    members: Vec<HashSet<Value>>,
    /// The memories that one stage writes and a later one reads, with those stages.
    pub(super) buffers: Vec<(MemoryId, [usize; 2])>,
}

/// What two stages cannot both use.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Tie {
    Memory { memory: MemoryId, reads_buffer: bool },
    Filling(ChannelId),
    Emptying(ChannelId),
    Printing,
}

/// `nest` and the loops inside it.
pub(super) fn regions(graph: &Graph, nest: Scope) -> Vec<Scope> {
    let inner = graph.entered_from(nest).filter(|inner| graph.is_loop(*inner));
    [nest].into_iter().chain(inner.flat_map(|inner| regions(graph, inner))).collect()
}

/// When the value of `node` goes to another stage; none for always. The guard of a harmless load may be loose.
pub(super) fn guard(graph: &Graph, node: Value) -> Option<Value> {
    match graph.other(node)? {
        Op::Final => Some(graph[graph[node].inputs[0]].inputs[0]),
        Op::Load(memory, _) if !graph.tables.memories[*memory].is_outside() => None,
        _ => Some(graph[node].inputs[0]),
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
        Some(Op::Loop(body)) => vec![inputs[0], graph.regions[*body].again.expect("a loop")],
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
    nodes.iter().for_each(|node| _ = edges.add_node(*node));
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

impl Stages {
    /// None if the nest is one stage.
    pub(super) fn of(graph: &Graph, nest: Scope, effects: &Effects) -> Option<Self> {
        let (site, outer) = (graph.regions[nest].sites[0], &graph.regions[graph.regions[nest].parent]);
        let regions = regions(graph, nest).into_iter().map(|region| &graph.regions[region]);
        let nodes: Vec<Value> =
            regions.flat_map(|it| it.variables.iter().chain(&it.nodes)).copied().chain([site]).collect();
        let finals = outer
            .nodes
            .iter()
            .filter(|node| graph.other(**node) == Some(&Op::Final) && graph[**node].inputs[0] == site);
        let results: Vec<Value> = finals.map(|node| graph[*node].inputs[1]).chain([site]).collect();
        let buffers = buffers::find(graph, nest);
        let edges = dependences(graph, &nodes, effects, &buffers);
        // The last come first.
        let groups = kosaraju_scc(&edges);
        let group_of: HashMap<Value, usize> =
            groups.iter().enumerate().flat_map(|(at, group)| group.iter().map(move |node| (*node, at))).collect();
        let is_request = |node: Value| match graph.other(node) {
            Some(Op::Load(memory, _)) => {
                graph.tables.memories[*memory].kind == MemoryKind::Bus && groups[group_of[&node]].len() == 1
            }
            op => matches!(op, Some(Op::Fetch(..))),
        };
        // Each other group that is joined to this one, and whether a memory's latency or a buffer lies between them.
        let neighbours = |at: usize, direction| {
            let (edges, group_of, is_request, buffers) = (&edges, &group_of, &is_request, &buffers);
            let pairs = groups[at]
                .iter()
                .flat_map(move |node| edges.neighbors_directed(*node, direction).map(|it| (*node, it)));
            pairs.filter(move |pair| group_of[&pair.1] != at).map(move |(own, other)| {
                let (from, to) = if direction == Outgoing { (own, other) } else { (other, own) };
                let is_answered = graph.width(from) > 0 || matches!(graph.other(to), Some(Op::Pop(_)));
                (
                    group_of[&other],
                    usize::from(is_request(from) && is_answered || buffers.iter().any(|it| it.link() == (from, to))),
                )
            })
        };

        let mut levels = vec![0; groups.len()];
        for at in (0..groups.len()).rev() {
            levels[at] = neighbours(at, Incoming).map(|(other, gap)| levels[other] + gap).max().unwrap_or(0);
        }
        let last = levels.iter().copied().max().filter(|last| (1..MOST_STAGES).contains(last))?;
        // What only gives values goes as late as it can, which keeps the queues short.
        for (at, group) in groups.iter().enumerate() {
            let gives_value = |node: &Value| !is_effect(graph, *node) || graph.width(*node) > 0;
            let as_result = last.saturating_sub(usize::from(is_request(group[0])));
            let latest = neighbours(at, Outgoing).map(|(other, gap)| levels[other] - gap).min().unwrap_or(as_result);
            if group.iter().all(gives_value) {
                levels[at] = levels[at].max(latest);
            }
        }

        let mut owners: HashMap<Value, usize> =
            nodes.iter().filter(|node| is_effect(graph, **node)).map(|node| (*node, levels[group_of[node]])).collect();
        for &node in nodes.iter().filter(|node| graph.other(**node) == Some(&Op::Final)) {
            let control = group_of[&graph[node].inputs[0]];
            let is_steered = groups[control].iter().any(|member| is_effect(graph, *member));
            if is_steered && Self::depends_on_at_most(graph, node, levels[control], &owners, &group_of) {
                owners.insert(node, levels[control]);
            }
        }
        let members = (0..=last).map(|stage| {
            let own = owners.iter().filter(|(_, owner)| **owner == stage).map(|(node, _)| *node);
            let roots = own.chain(results.iter().copied().filter(|it| stage == last || *it == site));
            Self::closure(graph, roots.collect(), |node| owners.get(&node).is_some_and(|it| *it < stage), &group_of)
        });
        let members: Vec<HashSet<Value>> = members.collect();
        let sides = |buffer: &Buffer| (buffer.memory, [owners[&buffer.link().0], owners[&buffer.link().1]]);
        let buffers = buffers.iter().map(sides).filter(|(_, stages)| stages[0] != stages[1]).collect();
        Some(Self { owners, members, buffers })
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
