//! Sends the answer of a memory port straight to a channel, where all that is done with it is to push it there.
//!
//! The loop that asks then never waits for the answer, and so has no pipeline to fill or drain.

use std::collections::{HashMap, HashSet};

use cranelift_entity::SecondaryMap;

use crate::base::logic::Value;
use crate::ir::{ChannelId, Graph, MemoryId, MemoryKind, Op, Rebuilder, Rewrite, rebuild};

/// The cycles that a word takes through a queue, beyond the memory's latency.
const QUEUE_LATENCY: u64 = 4;

/// What a channel must hold to allow a request in every cycle.
pub(super) fn slots(memory_latency: u32) -> u64 {
    u64::from(memory_latency) + QUEUE_LATENCY
}

/// None if there is no such channel.
pub(crate) fn run(graph: &Graph) -> Option<Graph> {
    let uses = graph.use_counts();
    // Answers keep their order only if they all come the same way.
    let mut sources = HashMap::<ChannelId, HashSet<Option<MemoryId>>>::new();
    for (node, op) in graph.operations() {
        let Some(channel) = op.fills().filter(|channel| graph.tables.channels[*channel].port().is_none()) else {
            continue;
        };
        sources.entry(channel).or_default().insert(source(graph, node, &uses));
    }
    sources.retain(|_, all| all.len() == 1 && !all.contains(&None));
    let pushes = graph.operations().filter(|(_, op)| matches!(op, Op::Push(it) if sources.contains_key(it)));
    let loads: HashSet<Value> = pushes.map(|(push, _)| graph[push].inputs[1]).collect();
    (!loads.is_empty()).then(|| rebuild(graph, &mut Fusion { loads }))
}

/// The bus whose word `push` pushes, if nothing else needs that and it can as well be read there.
fn source(graph: &Graph, push: Value, uses: &SecondaryMap<Value, u32>) -> Option<MemoryId> {
    let (&[guard, load], scope) = (&graph[push].inputs[..], graph[push].scope) else { return None };
    let &Op::Load(memory, _) = graph.other(load)? else { return None };
    let nodes = &graph.regions[scope].nodes;
    let between = &nodes[nodes.binary_search(&load).ok()?..nodes.binary_search(&push).ok()?];
    let may_write = |node: &Value| {
        let Some(op) = graph.other(*node) else { return false };
        op.region().is_some() || *op == Op::Fence || graph.is_store(*node) && op.memory() == Some(memory)
    };
    let is_bus = graph.tables.memories[memory].kind == MemoryKind::Bus && !graph.is_volatile(load);
    (is_bus && uses[load] == 1 && graph[load].inputs[0] == guard && !between.iter().any(may_write)).then_some(memory)
}

struct Fusion {
    loads: HashSet<Value>,
}

impl Rewrite for Fusion {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        match old.other(node) {
            Some(&Op::Push(channel)) if self.loads.contains(&old[node].inputs[1]) => {
                let load = old[node].inputs[1];
                let Some(&Op::Load(memory, footprint)) = old.other(load) else { unreachable!("a load") };
                let inputs = rebuilder.inputs(load);
                let held = &mut rebuilder.new.tables.channels[channel].slots;
                *held = slots(old.tables.memories[memory].latency).max(*held);
                rebuilder.new.unique(Op::Fetch(memory, footprint, channel), 0, &inputs)
            }
            // The load is left with no use.
            _ => rebuilder.copy(node),
        }
    }
}
