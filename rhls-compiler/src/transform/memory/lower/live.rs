//! Lowers the accesses of a value that others watch or change during the call.

use crate::base::logic::Value;
use crate::ir::{ChannelId, Graph, Memory, MemoryId, Op};
use crate::transform::memory::accesses::Use;

pub(super) fn first_byte(access: &Use) -> u32 {
    access.offsets.single().expect("a value on wires has constant offsets") as u32
}

/// What `access` reads of the `whole` value.
pub(super) fn bytes_of(graph: &mut Graph, whole: Value, access: &Use) -> Value {
    graph.extract(whole, first_byte(access) * 8, access.size as u32 * 8)
}

/// Takes the whole value from a handshake.
pub(super) fn receive(graph: &mut Graph, channel: ChannelId, guard: Value) -> Value {
    let width = graph.tables.channels[channel].width;
    graph.unique(Op::Pop(channel), width, &[guard])
}

pub(super) fn send(graph: &mut Graph, channel: ChannelId, guard: Value, data: Value) {
    let width = graph.tables.channels[channel].width;
    let whole = graph.resize(data, width);
    graph.unique(Op::Push(channel), 0, &[guard, whole]);
}

/// Samples the whole value on `wires`.
pub(super) fn read(graph: &mut Graph, wires: MemoryId, guard: Value) -> Value {
    let Memory { width, strobes: strobe_count, .. } = graph.tables.memories[wires];
    let index = graph.int(0, 0);
    let strobes = graph.int(strobe_count, -1);
    graph.unique(Op::Load(wires, None), width, &[guard, index, strobes])
}

pub(super) fn write(graph: &mut Graph, wires: MemoryId, guard: Value, first_byte: u32, data: Value) {
    let Memory { width, strobes: strobe_count, .. } = graph.tables.memories[wires];
    let data_bytes = graph.width(data) / 8;
    let index = graph.int(0, 0);

    let word = graph.scaled(data, first_byte * 8);
    let word = graph.resize(word, width);

    let strobes = graph.int(data_bytes, -1);
    let strobes = graph.scaled(strobes, first_byte);
    let strobes = graph.resize(strobes, strobe_count);
    graph.unique(Op::Store(wires, None), 0, &[guard, index, strobes, word]);
}
