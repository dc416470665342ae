//! Puts values in channels and takes them out.

use super::{Lowering, types};
use crate::base::Diagnostic;
use crate::base::logic::Value;
use crate::ir::{Channel, ChannelId, ChannelKind, Graph, Op};
use crate::llvm::api;
use crate::llvm::import::channels::{CHANNELS, PUSH};

pub(super) const MOST_SLOTS: u64 = 1 << 16;

impl Lowering<'_> {
    /// A call of a push or pop function, with its two arguments.
    pub(super) fn use_channel(&mut self, call: api::Value, guard: Value, arguments: &[Value]) -> Value {
        let is_push = call.called().name().starts_with(PUSH);
        let ty = if is_push { call.operand(1).ty() } else { call.ty() };
        let width = types::width(self.layout, ty);
        let result = self.graph.int(if is_push { 0 } else { width }, 0);
        let constant =
            |value: Value, limit: u64| self.graph.bits(value).map(|bits| bits.saturated()).filter(|it| *it < limit);
        let (Some(number), slots) = (constant(arguments[0], 2 * CHANNELS), constant(arguments[1], MOST_SLOTS + 1))
        else {
            self.refuse(
                format!("the channel's number is not a constant below {CHANNELS}"),
                "give each channel a fixed number",
            );
            return result;
        };
        if ty.is_pointer() {
            self.refuse("a channel cannot carry a pointer", "send an index instead");
        }
        let id = self.channel(number, width);
        if is_push {
            return self.graph.unique(Op::Push(id), 0, &[guard, arguments[1]]);
        }
        match slots {
            Some(slots) => self.graph.tables.channels[id].slots = self.graph.tables.channels[id].slots.max(slots),
            None => self.refuse(
                format!("the channel's size is not a constant up to {MOST_SLOTS}"),
                "state a fixed number of slots",
            ),
        }
        self.graph.unique(Op::Pop(id), width, &[guard])
    }

    fn channel(&mut self, number: u64, width: u32) -> ChannelId {
        let name = format!("{}{}", if number.is_multiple_of(2) { "channel" } else { "stream" }, number / 2);
        let channels = &mut self.graph.tables.channels;
        let Some((id, known)) = channels.iter().find(|(_, channel)| channel.name == name) else {
            return channels.push(Channel { name, kind: ChannelKind::Static, width, slots: 1 });
        };
        if known.width != width {
            let cause = format!("`{name}` carries {width} bits here, but {} elsewhere", known.width);
            self.refuse(cause, "use one type for each channel");
        }
        id
    }
}

/// An error for each channel that is only filled or only emptied.
pub(super) fn without_partner(graph: &Graph) -> Vec<Diagnostic> {
    let mut errors = Vec::new();
    for (id, channel) in graph.tables.channels.iter().filter(|(_, channel)| channel.port().is_none()) {
        let first =
            |wanted: Op| graph.operations().find(|(_, op)| **op == wanted).map(|(node, _)| graph[node].span.clone());
        let (span, missing) = match (first(Op::Push(id)), first(Op::Pop(id))) {
            (Some(span), None) => (span, "takes values from"),
            (None, Some(span)) => (span, "puts values in"),
            _ => continue,
        };
        let error = Diagnostic::error(format!("nothing in the kernel {missing} `{}`", channel.name));
        errors.push(error.at(span, "its other end").help("give both ends the same stream, or the same channel number"));
    }
    errors
}
