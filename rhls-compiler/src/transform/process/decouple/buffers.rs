//! Ping-pong buffers: arrays that an iteration's earlier loops fill and its later ones read, with a half for each.
//!
//! The writing stage claims a half before it starts and announces it when it has ended. The reading stage waits for
//! that, and withdraws the claim when it has ended itself. At most two claims can stand.
//!
//! Each does so right beside its loops that use the buffer. Anywhere else it could wait for a stage that waits for a word
//! from it.

use std::collections::{BTreeMap, HashSet};

use crate::base::logic::{Scope, Value};
use crate::ir::{
    Channel, ChannelId, ChannelKind, Graph, Memory, MemoryId, MemoryKind, Op, Porting, Rebuilder, operands,
};

/// The accesses of one memory, up to the last loop that writes it and after that.
pub(super) struct Buffer {
    pub(super) memory: MemoryId,
    pub(super) sides: [Vec<Value>; 2],
    pub(super) loops: [Loops; 2],
}

/// The first and the last of the loops that a side's accesses are in.
#[derive(Clone, Copy)]
pub(super) struct Loops {
    first: Value,
    last: Value,
}

/// A buffer whose sides are in different stages.
#[derive(Clone, Copy)]
pub(super) struct Shared {
    pub(super) memory: MemoryId,
    pub(super) stages: [usize; 2],
    pub(super) loops: [Loops; 2],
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
        let (writing, reading): (Vec<_>, Vec<_>) = accesses.iter().partition(|(outer, _)| *outer <= last_writer);
        let loops_of = |side: &[(Scope, Value)]| {
            let sites = side.iter().map(|(outer, _)| operands::loop_node(graph, *outer));
            Some(Loops { first: sites.clone().min()?, last: sites.max()? })
        };
        let loops = [loops_of(&writing)?, loops_of(&reading)?];
        let sides = [writing, reading].map(|side| side.into_iter().map(|(_, access)| access).collect());
        (is_fresh && is_ram && !direct.contains(&id)).then_some(Buffer { memory: id, sides, loops })
    };
    by_loop.into_iter().filter_map(buffer).collect()
}

/// The hardware of a [`Shared`] buffer.
pub(super) struct PingPong {
    memory: MemoryId,
    stages: [usize; 2],
    loops: [Loops; 2],
    /// What the accesses of each side go to.
    views: [MemoryId; 2],
    claims: ChannelId,
    filled: ChannelId,
}

impl PingPong {
    pub(super) fn add(graph: &mut Graph, Shared { memory, stages, loops }: Shared) -> Self {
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
        Self { memory, stages, loops, views: [writer, reader], claims, filled }
    }

    /// Adds what `stage` does with the buffer before the old `node`, or after it.
    pub(super) fn signal(&self, graph: &mut Graph, stage: usize, node: Value, is_end: bool) {
        let Loops { first, last } = self.loops[usize::from(stage == self.stages[1])];
        if node != if is_end { last } else { first } {
            return;
        }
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
