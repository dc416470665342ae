//! Finds the arrays that an iteration's earlier loops fill and its later ones read, which become ping-pong buffers.
//!
//! Each stage takes and gives up its half right beside its loops that use the buffer. Anywhere else it could wait for a
//! stage that waits for a word from it.

use std::collections::{BTreeMap, HashSet};

use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, MemoryId, MemoryKind, operands};
use crate::transform::process::ping_pong::{PingPong, Side};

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

impl Shared {
    /// The side that `stage` is on, if it uses the buffer.
    pub(super) fn side(&self, stage: usize) -> Side {
        if stage == self.stages[1] { Side::Reader } else { Side::Writer }
    }

    /// Adds what `stage` does with `hardware` before the old `node`, or after it.
    pub(super) fn signal(&self, hardware: &PingPong, graph: &mut Graph, stage: usize, node: Value, is_end: bool) {
        let side = self.side(stage);
        let Loops { first, last } = self.loops[side as usize];
        if !self.stages.contains(&stage) {
            return;
        }
        if !is_end && node == first {
            hardware.begin(graph, side);
        } else if is_end && node == last {
            hardware.end(graph, side);
        }
    }
}
