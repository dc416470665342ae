//! Deepens each stream whose `size()` a process compares with a constant, so that `while (s.size() < 16);` can end.

use crate::base::logic::{Pure, Value};
use crate::ir::{Channel, ChannelId, Graph, Op, Question};

pub(super) fn make_room(graph: &mut Graph) {
    for node in graph.values() {
        let Some(comparison @ (Pure::Eq | Pure::Ult | Pure::Slt)) = graph.pure(node) else { continue };
        let [left, right] = graph[node].inputs[..] else { unreachable!("a comparison has two operands") };
        let awaited = match (graph.bits(left), graph.bits(right)) {
            // `15 < size` first holds for 16.
            (Some(bound), None) => {
                size_in(graph, right).zip(bound.saturated().checked_add((*comparison != Pure::Eq).into()))
            }
            (None, Some(bound)) => size_in(graph, left).zip(Some(bound.saturated())),
            _ => None,
        };
        let Some((Size { channel, dropped_bits }, bound)) = awaited else { continue };
        let slots = bound.max((dropped_bits > 0).into()).saturating_mul(1 << dropped_bits);
        if slots <= Channel::MOST_SLOTS {
            let channel = &mut graph.tables.channels[channel];
            channel.slots = channel.slots.max(slots);
        }
    }
}

struct Size {
    channel: ChannelId,
    /// `size < 16` is simplified to `size >> 4 == 0`.
    dropped_bits: u32,
}

/// The size that `value` is, in another width or without its low bits.
fn size_in(graph: &Graph, value: Value) -> Option<Size> {
    if let Some(&Op::Test(channel, Question::Size)) = graph.other(value) {
        return Some(Size { channel, dropped_bits: 0 });
    }
    let (op, inputs) = (graph.pure(value)?, &graph[value].inputs);
    match *op {
        Pure::Extract(low) => {
            size_in(graph, inputs[0]).map(|size| Size { dropped_bits: size.dropped_bits + low, ..size })
        }
        Pure::Sext | Pure::Concat => size_in(graph, inputs[0]),
        _ => None,
    }
}
