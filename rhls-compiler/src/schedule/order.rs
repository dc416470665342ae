//! The order that a region's operations must keep, and the order in which it is best to place them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use smallvec::SmallVec;

use super::UnitKind;
use super::model::{Model, needs_guard};
use crate::analysis::demand::exclusive;
use crate::graph::{Graph, MemoryId, MemoryKind, Op};
use crate::logic::{Scope, Value};

/// Accesses further apart than this in one block keep their order unexamined, so that the work stays linear.
const WINDOW: usize = 128;

/// A node of the region. Jobs are numbered in program order, the variables first.
pub(super) struct Job {
    pub(super) node: Value,
    /// Those of its operands that are in the region.
    pub(super) operands: SmallVec<[usize; 4]>,
    /// The delay of the other operands.
    pub(super) outside: u32,
    /// Earlier jobs, each with the steps by which it must start before this.
    pub(super) after: Vec<(usize, u32)>,
}

/// `later`, run `distance` iterations after `earlier`, must start at least `gap` steps after it.
pub(super) struct Carried {
    pub(super) earlier: usize,
    pub(super) later: usize,
    pub(super) distance: u32,
    pub(super) gap: u32,
}

pub(super) struct Order {
    pub(super) region: Scope,
    pub(super) jobs: Vec<Job>,
    pub(super) index: HashMap<Value, usize>,
    /// The accesses of each memory; under `None`, the prints.
    pub(super) effects: BTreeMap<Option<MemoryId>, Vec<usize>>,
    pub(super) channel_uses: Vec<usize>,
    pub(super) aborts: Vec<usize>,
    /// The time from the start of each job to the end of the longest chain that follows it.
    heights: Vec<u64>,
}

/// The steps between two effects on the same word; none if their order does not matter.
fn gap(graph: &Graph, earlier: Value, later: Value) -> Option<u32> {
    match (graph.other(earlier)?, graph.other(later)?) {
        (Op::Load(..) | Op::Fetch(..), Op::Load(..) | Op::Fetch(..)) => None,
        (Op::Load(memory, _), _) => {
            Some(u32::from(!matches!(graph.tables.memories[*memory].kind, MemoryKind::Register | MemoryKind::LutRam)))
        }
        _ => Some(1),
    }
}

/// The same for two uses of channels. Within an iteration, a push does not wait for a later pop whose value may need it.
fn channel_gap(model: &Model, earlier: Value, later: Value, is_carried: bool) -> Option<u32> {
    let (graph, region) = (model.graph, model.graph[earlier].scope);
    let (earlier, later) = (graph.other(earlier)?, graph.other(later)?);
    let (is_same, fills) = (earlier.channel() == later.channel(), |op: &Op| op.fills().is_some());
    let is_port = |op: &Op| op.channel().is_some_and(|channel| graph.tables.channels[channel].port().is_some());
    let may_come_back = |op: &Op| {
        let around = std::iter::successors(Some(region), |inner| Some(graph.regions[*inner].parent));
        let outermost = around.take_while(|outer| graph.is_loop(*outer)).last().unwrap_or(region);
        let is_filled = |channel| model.reach.effects[outermost].pushes.contains(&channel);
        op.channel().is_some_and(|channel| graph.tables.channels[channel].is_own() && is_filled(channel))
    };
    let keeps_order = |pop: &Op| !is_carried && (is_port(earlier) || is_port(later) || may_come_back(pop));
    match (earlier, later) {
        (Op::Pop(_), later) if fills(later) => keeps_order(earlier).then_some(0),
        (earlier, Op::Pop(_)) if fills(earlier) => keeps_order(later).then_some(1),
        (Op::Test(_), Op::Test(_)) => None,
        (Op::Test(_), _) => is_same.then_some(0),
        _ => is_same.then_some(1),
    }
}

/// Whether `node` must not happen once the kernel has trapped.
fn follows_aborts(graph: &Graph, node: Value) -> bool {
    match graph.other(node) {
        Some(Op::Pop(channel)) => graph.tables.channels[*channel].port().is_some(),
        Some(Op::Abort | Op::Test(_) | Op::Clear(_) | Op::Loop(_) | Op::Call(_)) => false,
        _ => needs_guard(graph, node),
    }
}

impl Order {
    pub(super) fn new(model: &Model, region: Scope) -> Self {
        let graph = model.graph;
        let nodes = || graph.regions[region].variables.iter().chain(&graph.regions[region].nodes).copied();
        let index: HashMap<Value, usize> = nodes().zip(0..).collect();
        let job = |node: Value| {
            let operands = model.operands(node);
            let outside =
                operands.iter().filter(|it| !index.contains_key(it)).map(|it| model.rest[*it]).max().unwrap_or(0);
            Job {
                node,
                operands: operands.iter().filter_map(|it| index.get(it).copied()).collect(),
                outside,
                after: Vec::new(),
            }
        };
        let jobs = nodes().map(job).collect();
        let mut order = Self {
            region,
            jobs,
            index,
            effects: BTreeMap::new(),
            channel_uses: Vec::new(),
            aborts: Vec::new(),
            heights: Vec::new(),
        };
        order.add_effects(model);
        order.measure(model);
        order
    }

    fn add_effects(&mut self, model: &Model) {
        let graph = model.graph;
        // For each memory, the last loop or call that writes it, and how many accesses came before that.
        let mut fences: HashMap<MemoryId, (usize, usize)> = HashMap::new();
        for at in 0..self.jobs.len() {
            let node = self.jobs[at].node;
            match graph.other(node) {
                Some(Op::Loop(body) | Op::Call(body)) => {
                    for memory in &model.reach.effects[*body].writes {
                        fences.insert(*memory, (at, self.effects.get(&Some(*memory)).map_or(0, Vec::len)));
                    }
                }
                Some(Op::Abort) => {
                    self.jobs[at].after.extend(self.aborts.last().map(|last| (*last, 0)));
                    self.aborts.push(at);
                }
                Some(Op::Print(_)) => {
                    let prints = self.effects.entry(None).or_default();
                    self.jobs[at].after.extend(prints.last().map(|last| (*last, 0)));
                    prints.push(at);
                }
                Some(&(Op::Load(memory, _) | Op::Store(memory, _) | Op::Fetch(memory, ..))) => {
                    let (accesses, fence) = (self.effects.entry(Some(memory)).or_default(), fences.get(&memory));
                    let mut after: Vec<(usize, u32)> = fence.map(|fence| (fence.0, 1)).into_iter().collect();
                    let since = &accesses[fence.map_or(0, |fence| fence.1)..];
                    if model.reach.effects[self.region].writes.contains(&memory) {
                        let (far, near) = since.split_at(since.len().saturating_sub(WINDOW));
                        after.extend(far.last().into_iter().flat_map(|last| [(*last, 1), (near[WINDOW - 1], 0)]));
                        let conflict =
                            |earlier: &usize| Some((*earlier, conflict(model, self.jobs[*earlier].node, node)?));
                        after.extend(near.iter().filter_map(conflict));
                    }
                    accesses.push(at);
                    self.jobs[at].after = after;
                }
                _ => {}
            }
            self.add_channel_use(model, at);
            self.jobs[at].after.extend(self.aborts.last().filter(|_| follows_aborts(graph, node)).map(|it| (*it, 1)));
        }
    }

    fn add_channel_use(&mut self, model: &Model, at: usize) {
        let (graph, node) = (model.graph, self.jobs[at].node);
        if graph.other(node).and_then(Op::channel).is_none() {
            return;
        }
        let follows = |earlier: &usize| {
            let other = self.jobs[*earlier].node;
            let gap = channel_gap(model, other, node, false)?;
            (!exclusive(graph, &model.demand.get(other), &model.demand.get(node))).then_some((*earlier, gap))
        };
        let (far, near) = self.channel_uses.split_at(self.channel_uses.len().saturating_sub(WINDOW));
        let mut after: Vec<(usize, u32)> = near.iter().filter_map(follows).collect();
        after.extend(far.last().into_iter().flat_map(|last| [(*last, 1), (near[WINDOW - 1], 0)]));
        self.jobs[at].after.extend(after);
        self.channel_uses.push(at);
    }

    /// The jobs that are effects. Some come twice.
    pub(super) fn all_effects(&self) -> impl Iterator<Item = usize> {
        self.effects.values().flatten().chain(&self.channel_uses).chain(&self.aborts).copied()
    }

    /// Whether each job's value goes into that of `last`, within an iteration.
    fn feeding(&self, last: usize) -> Vec<bool> {
        let mut feeds = vec![false; self.jobs.len()];
        feeds[last] = true;
        for at in (0..=last).rev() {
            if feeds[at] {
                self.jobs[at].operands.iter().for_each(|operand| feeds[*operand] = true);
            }
        }
        feeds
    }

    fn measure(&mut self, model: &Model) {
        let cycle = u64::from(model.timing.budget());
        self.heights = vec![0; self.jobs.len()];
        for (at, job) in self.jobs.iter().enumerate().rev() {
            let cost = model.cost(job.node, true, |_| 1);
            self.heights[at] += u64::from(cost.setup + cost.output) + u64::from(cost.latency) * cycle;
            for (earlier, gap) in job.operands.iter().map(|operand| (*operand, 0)).chain(job.after.iter().copied()) {
                self.heights[earlier] = self.heights[earlier].max(self.heights[at] + u64::from(gap) * cycle);
            }
        }
    }

    /// How many jobs each kind of unit has.
    pub(super) fn unit_uses(&self, model: &Model, iterative: bool) -> HashMap<UnitKind, u32> {
        let mut uses = HashMap::new();
        for job in &self.jobs {
            if let Some(Op::Operator(operator)) = model.graph.other(job.node) {
                *uses.entry(model.kind(*operator, iterative)).or_default() += 1;
            }
        }
        uses
    }

    /// The most urgent first. Each still comes after those that it must follow.
    pub(super) fn by_urgency(&self, jobs: impl IntoIterator<Item = usize>) -> Vec<usize> {
        let mut jobs: Vec<usize> = jobs.into_iter().collect();
        jobs.sort_by_key(|job| (Reverse(self.heights[*job]), *job));
        jobs
    }

    /// Whether each job lies on a cycle of dependences.
    pub(super) fn recurrences(&self, model: &Model, carried: &[Carried]) -> Vec<bool> {
        let region = &model.graph.regions[self.region];
        let mut edges: DiGraphMap<usize, ()> = carried.iter().map(|it| (it.earlier, it.later)).collect();
        edges.extend(
            self.jobs.iter().enumerate().flat_map(|(at, job)| job.operands.iter().map(move |operand| (*operand, at))),
        );
        edges.extend(
            region.next.iter().enumerate().filter_map(|(variable, next)| Some((*self.index.get(next)?, variable))),
        );
        if let Some(&exit) = region.again.and_then(|again| self.index.get(&again)) {
            edges.extend(self.all_effects().map(|effect| (exit, effect)));
        }
        let mut recurs = vec![false; self.jobs.len()];
        kosaraju_scc(&edges).into_iter().filter(|group| group.len() > 1).flatten().for_each(|job| recurs[job] = true);
        recurs
    }

    /// The order that effects of different iterations must keep.
    pub(super) fn carried(&self, model: &Model) -> Vec<Carried> {
        let (graph, mut found) = (model.graph, Vec::new());
        for (&earlier, &later) in
            self.channel_uses.iter().flat_map(|earlier| self.channel_uses.iter().map(move |later| (earlier, later)))
        {
            let gap = channel_gap(model, self.jobs[earlier].node, self.jobs[later].node, true);
            found.extend(gap.map(|gap| Carried { earlier, later, distance: 1, gap }));
        }
        for &earlier in &self.aborts {
            // A read that passes its own checks does no harm, and waiting for this one would take a memory's latency.
            let feeds = self.feeding(earlier);
            let waits = |later: &usize| follows_aborts(graph, self.jobs[*later].node) && !feeds[*later];
            found.extend(self.all_effects().filter(waits).map(|later| Carried { earlier, later, distance: 1, gap: 1 }));
        }
        for (memory, jobs) in &self.effects {
            if memory.is_none() {
                found.push(Carried { earlier: jobs[jobs.len() - 1], later: jobs[0], distance: 1, gap: 1 });
                continue;
            }
            for (&earlier, &later) in jobs.iter().flat_map(|earlier| jobs.iter().map(move |later| (earlier, later))) {
                let (first, second) = (self.jobs[earlier].node, self.jobs[later].node);
                let Some(gap) = gap(graph, first, second).filter(|_| earlier != later) else { continue };
                found.extend(graph.distance(first, second).map(|it| Carried {
                    earlier,
                    later,
                    distance: it.try_into().unwrap_or(u32::MAX),
                    gap,
                }));
            }
        }
        found
    }
}

/// The steps between two accesses of one iteration, if both may happen and meet.
fn conflict(model: &Model, earlier: Value, later: Value) -> Option<u32> {
    let graph = model.graph;
    let gap = gap(graph, earlier, later)?;
    (graph.collide(earlier, later) && !exclusive(graph, &model.demand.get(earlier), &model.demand.get(later)))
        .then_some(gap)
}
