//! Cuts a loop nest at its reads of memory ports and at its buffers, into stages that run at the same time.
//!
//! Each stage is a copy of the nest with some of its effects, and with the counters and conditions that these need. A
//! word that a later stage needs goes there through a channel. Dependences lead only to later stages, so running the
//! stages one after another computes what the nest did.

mod buffers;
pub(crate) mod peel;
mod stages;

use std::collections::HashMap;

use self::buffers::Shared;
use self::stages::Stages;
pub(crate) use self::stages::has_stream_between_loops;
use super::fetch;
use super::ping_pong::PingPong;
use crate::analysis::effects::Effects;
use crate::base::Span;
use crate::base::logic::{Scope, Value};
use crate::ir::{Channel, ChannelId, ChannelKind, Graph, ObjectId, Op, Rebuilder, Rewrite, rebuild};

/// Cuts the outermost nests that are wanted, and need no more than `most_stages`. None if there is none.
///
/// A stage may have a nest in it that can be cut again.
pub(crate) fn run(graph: &Graph, most_stages: usize, is_wanted: impl Fn(Scope) -> bool) -> Option<Graph> {
    let effects = Effects::of(graph);
    if has_fence_and_stream(graph, &effects[Scope::TOP]) {
        return None;
    }
    let mut nests = HashMap::new();
    let mut pending = vec![Scope::TOP];
    while let Some(region) = pending.pop() {
        if region != Scope::TOP
            && effects[region].can_be_staged()
            && !graph.holds_process(region)
            && is_wanted(region)
            && let Some(stages) = Stages::of(graph, region, &effects[region], most_stages)
        {
            nests.insert(region, stages);
        } else {
            pending.extend(graph.entered_from(region).filter(|inner| graph.is_loop(*inner)));
        }
    }
    let slots = fetch::slots(graph.tables.longest_bus_latency().unwrap_or(1));
    (!nests.is_empty()).then(|| rebuild(graph, &mut Decoupling { nests, slots }))
}

/// A new stage that had no end of a stream would wait for the fence of a stage that waits for it.
fn has_fence_and_stream(graph: &Graph, kernel: &Effects) -> bool {
    kernel.fences && graph.tables.channels.values().any(|channel| channel.is_own())
}

/// An array that `dataflow` would make a ping-pong buffer, if its nest could be cut between its loops.
pub(crate) struct MissedBuffer {
    pub(crate) object: ObjectId,
    pub(crate) cause: &'static str,
    pub(crate) remedy: &'static str,
    /// What is in the way, or else the nest.
    pub(crate) place: Option<Span>,
}

/// Those that are left in a graph whose nests have been cut as far as they can be.
pub(crate) fn missed_buffers(graph: &Graph) -> Vec<MissedBuffer> {
    let effects = Effects::of(graph);
    let mut missed = Vec::new();
    for nest in graph.usual_regions().filter(|region| graph.is_loop(*region)) {
        for buffer in buffers::find(graph, nest) {
            let regions = graph.nest(nest);
            let mut nodes = regions.iter().flat_map(|region| &graph.regions[*region].nodes).copied();
            let obstacle = nodes.find(|node| {
                let is_loop = matches!(graph.other(*node), Some(Op::Loop(_)));
                !is_loop && !Effects::of_node(graph, *node, &effects).can_be_staged()
            });
            let (cause, remedy) = match obstacle.map(|node| graph.other(node)) {
                Some(Some(Op::Abort)) => {
                    ("its nest can trap", "make the check one that cannot fail, such as by masking an index")
                }
                Some(Some(Op::Call(_))) => ("its nest calls a shared function", "let the function be inlined"),
                Some(_) => ("its nest has a `volatile` access or a fence", "move that out of the nest"),
                None if has_fence_and_stream(graph, &effects[Scope::TOP]) => {
                    ("the kernel has both a stream and a fence", "remove the fence")
                }
                None => (
                    "the loops that fill and read it cannot be separate stages",
                    "let them share no other array, feed nothing back, and need at most eight stages",
                ),
            };
            let place = obstacle.and_then(|node| graph[node].span.clone());
            let place = place.or_else(|| graph.regions[nest].facts.span.clone());
            missed.push(MissedBuffer { object: graph.tables.memories[buffer.memory].object, cause, remedy, place });
        }
    }
    missed
}

/// Whether `nest` has an array that could be a ping-pong buffer.
pub(crate) fn has_buffer(graph: &Graph, nest: Scope) -> bool {
    !buffers::find(graph, nest).is_empty()
}

struct Decoupling {
    nests: HashMap<Scope, Stages>,
    /// What a channel must hold for each stage that it leads forward.
    slots: u64,
}

impl Rewrite for Decoupling {
    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, site: Value) -> Option<Value> {
        let stages = self.nests.get(&rebuilder.old.entered(site))?;
        let add = |shared: &Shared| (*shared, PingPong::add(&mut rebuilder.new, shared.memory));
        let buffers = stages.buffers.iter().map(add).collect();
        let mut copier =
            Copier { buffers, half: None, rebuilder, stages, stage: 0, channels: HashMap::new(), slots: self.slots };
        let copy = |stage: usize| {
            copier.stage = stage;
            copier.copy_loop(site)
        };
        (0..stages.count()).map(copy).collect::<Vec<_>>().pop()
    }
}

struct Copier<'a, 'b> {
    rebuilder: &'a mut Rebuilder<'b>,
    stages: &'a Stages,
    stage: usize,
    /// The channel that each value is on its way in.
    channels: HashMap<Value, ChannelId>,
    slots: u64,
    buffers: Vec<(Shared, PingPong)>,
    /// Inside the nest: which half of the buffers this iteration uses.
    half: Option<Value>,
}

impl Copier<'_, '_> {
    fn copy_loop(&mut self, site: Value) -> Value {
        let (old, stages, stage) = (self.rebuilder.old, self.stages, self.stage);
        let (scope, parent) = (old.entered(site), self.rebuilder.new.scope);
        let (region, mut facts) = (&old.regions[scope], old.regions[scope].facts.clone());
        facts.stage = Some((stage + 1, stages.count()));
        self.rebuilder.new.open(parent, facts);
        let kept: Vec<usize> =
            (0..region.variables.len()).filter(|at| stages.has(stage, region.variables[*at])).collect();
        for variable in kept.iter().map(|at| region.variables[*at]) {
            self.rebuilder.new.span.clone_from(&old[variable].span);
            let new = self.rebuilder.new.variable(old.width(variable));
            self.rebuilder.define(variable, new);
        }
        let is_outermost = self.half.is_none();
        if is_outermost {
            self.half = Some(self.rebuilder.new.variable(1));
        }
        for &node in region.nodes.iter().filter(|node| stages.has(stage, **node)) {
            self.rebuilder.new.span.clone_from(&old[node].span);
            self.signal(node, false);
            let new = self.copy_node(node);
            self.rebuilder.define(node, new);
            self.signal(node, true);
        }
        let turn = self
            .half
            .take_if(|_| is_outermost)
            .map(|half| (self.rebuilder.new.flag(false), self.rebuilder.new.not(half)));
        let value = |old: Value| self.rebuilder.value(old);
        let variables: Vec<_> =
            kept.iter().map(|at| (value(old[site].inputs[at + 1]), value(region.next[*at]))).chain(turn).collect();
        let (guard, again) = (value(old[site].inputs[0]), value(region.again.expect("a loop")));
        self.rebuilder.new.close_loop(guard, &variables, again)
    }

    fn signal(&mut self, node: Value, is_end: bool) {
        for (buffer, hardware) in &self.buffers {
            buffer.signal(hardware, &mut self.rebuilder.new, self.stage, node, is_end);
        }
    }

    fn copy_node(&mut self, node: Value) -> Value {
        let (old, width) = (self.rebuilder.old, self.rebuilder.old.width(node));
        let guard = |rebuilder: &mut Rebuilder| match stages::guard(old, node) {
            Some(guard) => rebuilder.value(guard),
            None => rebuilder.new.flag(true),
        };
        let new = match self.channels.remove(&node) {
            Some(channel) => {
                let guard = guard(self.rebuilder);
                self.rebuilder.new.unique(Op::Pop(channel), width, &[guard])
            }
            None if matches!(old.other(node), Some(Op::Loop(_))) => self.copy_loop(node),
            None => {
                let half = self.half.expect("inside the nest");
                let mut buffers = self.buffers.iter();
                let access = buffers.find_map(|(buffer, hardware)| {
                    hardware.access(self.rebuilder, node, buffer.side(self.stage), half)
                });
                access.unwrap_or_else(|| self.rebuilder.copy(node))
            }
        };
        if let Some(receiver) = self.stages.receiver(self.stage, node) {
            let memory = old.memory_of(node).map(|memory| &*old.tables.memories[memory].name);
            let name = format!("{}_to_stage{}", memory.or(old[node].name.as_deref()).unwrap_or("value"), receiver + 1);
            let (slots, guard) = (self.slots * (receiver - self.stage) as u64, guard(self.rebuilder));
            let channel =
                self.rebuilder.new.tables.channels.push(Channel { name, kind: ChannelKind::Added, width, slots });
            self.rebuilder.new.unique(Op::Push(channel), 0, &[guard, new]);
            self.channels.insert(node, channel);
        }
        new
    }
}
