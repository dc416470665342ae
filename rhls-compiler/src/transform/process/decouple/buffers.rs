//! Ping-pong buffers: arrays that an iteration's earlier loops fill and its later ones read, with a half for each.
//!
//! The writing stage claims a half before it starts and announces it when it has ended. The reading stage waits for
//! that, and withdraws the claim when it has ended itself. At most two claims can stand.

use std::collections::{BTreeMap, HashSet};

use crate::base::logic::{Scope, Value};
use crate::ir::{Channel, ChannelId, ChannelKind, Graph, Memory, MemoryId, MemoryKind, Op, Porting, Rebuilder};

/// The accesses of one memory, up to the last loop that writes it and after that.
pub(super) struct Buffer {
    pub(super) memory: MemoryId,
    pub(super) sides: [Vec<Value>; 2],
}

impl Buffer {
    /// An access of each side.
    pub(super) fn link(&self) -> (Value, Value) {
        (self.sides[0][0], self.sides[1][0])
    }
}

/// The memories of `nest` that could be ping-pong buffers.
pub(super) fn find(graph: &Graph, nest: Scope) -> Vec<Buffer> {
    // A stage that has been wrapped in a block is still part of the body.
    let mut direct: HashSet<MemoryId> = graph.accesses(nest).into_keys().collect();
    let mut loops = Vec::new();
    for inner in graph.entered_from(nest) {
        if graph.regions[inner].facts.is_block {
            direct.extend(graph.accesses(inner).into_keys());
            loops.extend(graph.entered_from(inner));
        } else {
            loops.push(inner);
        }
    }
    let mut by_loop = BTreeMap::<MemoryId, Vec<(Scope, Value)>>::new();
    for outer in loops {
        for (memory, accesses) in graph.nest(outer).into_iter().flat_map(|region| graph.accesses(region)) {
            by_loop.entry(memory).or_default().extend(accesses.into_iter().map(|access| (outer, access)));
        }
    }
    let buffer = |(id, accesses): (MemoryId, Vec<(Scope, Value)>)| {
        let memory = &graph.tables.memories[id];
        let is_fresh = graph.regions[nest].facts.fresh.contains(&memory.object);
        let is_ram = matches!(memory.kind, MemoryKind::BlockRam | MemoryKind::LutRam);
        let last_writer = accesses.iter().rfind(|(_, access)| graph.is_store(*access))?.0;
        let side = |reads: bool| accesses.iter().filter(|it| (it.0 > last_writer) == reads).map(|it| it.1).collect();
        let sides: [Vec<Value>; 2] = [false, true].map(side);
        (is_fresh && is_ram && !direct.contains(&id) && !sides[1].is_empty()).then_some(Buffer { memory: id, sides })
    };
    by_loop.into_iter().filter_map(buffer).collect()
}

/// A buffer whose sides are in different stages.
pub(super) struct PingPong {
    memory: MemoryId,
    stages: [usize; 2],
    /// What the accesses of each side go to.
    views: [MemoryId; 2],
    claims: ChannelId,
    filled: ChannelId,
}

impl PingPong {
    pub(super) fn add(graph: &mut Graph, memory: MemoryId, stages: [usize; 2]) -> Self {
        let (tables, whole) = (&mut graph.tables, |it: &Memory| Memory {
            depth: 2 << it.address_width(),
            porting: Porting::Single,
            ..it.clone()
        });
        let doubled = whole(&tables.memories[memory]);
        let writer = tables.memories.push(doubled.clone());
        let reader = tables.memories.push(Memory { writer: Some(writer), ..doubled });
        let [claims, filled] = ["claims", "filled"].map(|role| {
            let name = format!("{}_{role}", tables.memories[memory].name);
            tables.channels.push(Channel { name, kind: ChannelKind::Turns(reader), width: 0, slots: 2 })
        });
        Self { memory, stages, views: [writer, reader], claims, filled }
    }

    /// Adds what `stage` does with the buffer at the start of an iteration, or at its end.
    pub(super) fn signal(&self, graph: &mut Graph, stage: usize, is_end: bool) {
        let (always, nothing) = (graph.flag(true), graph.int(0, 0));
        let (first, second) = if is_end { (self.filled, self.claims) } else { (self.claims, self.filled) };
        if stage == self.stages[0] {
            graph.unique(Op::Push(first), 0, &[always, nothing]);
        } else if stage == self.stages[1] {
            graph.unique(Op::Pop(second), 0, &[always]);
        }
    }

    /// The copy of `node` for `stage`, which is using this `half`, if it is an access of the buffer.
    pub(super) fn access(&self, rebuilder: &mut Rebuilder, node: Value, stage: usize, half: Value) -> Option<Value> {
        let (old, view) = (rebuilder.old, self.views[usize::from(stage == self.stages[1])]);
        let op = match *old.other(node)? {
            Op::Load(memory, footprint) if memory == self.memory => Op::Load(view, footprint),
            Op::Store(memory, footprint) if memory == self.memory => Op::Store(view, footprint),
            _ => return None,
        };
        let mut inputs = rebuilder.inputs(node);
        let within = rebuilder.new.resize(inputs[1], old.tables.memories[self.memory].address_width());
        inputs[1] = rebuilder.new.concat(&[within, half]);
        Some(rebuilder.new.unique(op, old.width(node), &inputs))
    }
}
