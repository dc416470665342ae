//! Ping-pong buffers: memories with two halves, so that one stage fills a half while the next still reads the other.
//!
//! The writer claims a half before it starts and announces it when it has ended. The reader waits for that, and withdraws
//! the claim when it has ended itself. At most two claims can stand.

use crate::base::logic::Value;
use crate::ir::operands::WordOperands;
use crate::ir::{Channel, ChannelId, ChannelKind, Graph, Memory, MemoryId, Op, Porting, Rebuilder};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Writer,
    Reader,
}

pub(super) struct PingPong {
    memory: MemoryId,
    /// What the accesses of each side go to.
    views: [MemoryId; 2],
    claims: ChannelId,
    filled: ChannelId,
}

impl PingPong {
    /// One that takes the place of `memory`.
    pub(super) fn add(graph: &mut Graph, memory: MemoryId) -> Self {
        let tables = &mut graph.tables;
        let single = &tables.memories[memory];
        let doubled = Memory { depth: 2 << single.address_width(), porting: Porting::Single, ..single.clone() };
        let writer = tables.memories.push(doubled.clone());
        let reader = tables.memories.push(Memory { writer: Some(writer), ..doubled });
        let [claims, filled] = ["claims", "filled"].map(|role| {
            let name = format!("{}_{role}", tables.memories[memory].name);
            tables.channels.push(Channel { name, kind: ChannelKind::Turns(reader), width: 0, slots: 2 })
        });
        Self { memory, views: [writer, reader], claims, filled }
    }

    /// Makes `side` wait for its next half.
    pub(super) fn begin(&self, graph: &mut Graph, side: Side) {
        match side {
            Side::Writer => graph.send(self.claims, &[]),
            Side::Reader => _ = graph.receive(self.filled),
        }
    }

    /// Makes `side` give its half up.
    pub(super) fn end(&self, graph: &mut Graph, side: Side) {
        match side {
            Side::Writer => graph.send(self.filled, &[]),
            Side::Reader => _ = graph.receive(self.claims),
        }
    }

    /// The copy of `node` for a `side` that is using this `half`, if it is an access of the buffer.
    pub(super) fn access(&self, rebuilder: &mut Rebuilder, node: Value, side: Side, half: Value) -> Option<Value> {
        let (old, view) = (rebuilder.old, self.views[side as usize]);
        let op = match *old.other(node)? {
            Op::Load(memory, footprint) if memory == self.memory => Op::Load(view, footprint),
            Op::Store(memory, footprint) if memory == self.memory => Op::Store(view, footprint),
            _ => return None,
        };
        let WordOperands { guard, index, strobes, data } = WordOperands::new(&rebuilder.inputs(node));
        let within = rebuilder.new.resize(index, old.tables.memories[self.memory].address_width());
        let index = rebuilder.new.concat(&[within, half]);
        let inputs: Vec<Value> = [guard, index, strobes].into_iter().chain(data).collect();
        Some(rebuilder.new.unique(op, old.width(node), &inputs))
    }
}
