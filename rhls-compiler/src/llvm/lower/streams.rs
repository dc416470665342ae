//! Makes a channel of each stream. A stream is known by its address, which must be a constant place in an object.

use std::collections::HashMap;

use super::{Lowering, types};
use crate::base::bits::{Bits, index_width};
use crate::base::logic::{Scope, Value};
use crate::base::{Diagnostic, Span};
use crate::ir::{Channel, ChannelId, ChannelKind, Graph, Object, ObjectId, Op, Origin};
use crate::llvm::api;
use crate::llvm::runtime::streams::Use;
use crate::spec::directive::{Key, Request};
use crate::spec::signature::Passing;

/// The slots of a stream that states none.
const USUAL_SLOTS: u64 = 2;
const MOST_SLOTS: u64 = 1 << 16;
/// Which word of `__rhls_queue` in `<rhls.h>` has the slots.
const SLOTS_WORD: u64 = 4;

#[derive(Default)]
pub(super) struct Streams {
    /// By object and offset.
    channels: HashMap<(ObjectId, u64), ChannelId>,
    /// Where each argument is first read or tested for being empty, and where written or tested for being full.
    ends: HashMap<ChannelId, [Option<Option<Span>>; 2]>,
}

impl Lowering<'_> {
    pub(super) fn use_stream(&mut self, call: api::Value, what: Use, guard: Value, arguments: &[Value]) -> Value {
        let width = types::width(self.layout, call.ty());
        let nothing = self.graph.int(width, 0);
        match what {
            Use::New => return self.new_stream(),
            Use::Ended => return nothing,
            Use::Abort => {
                let site_width = index_width(self.graph.tables.trap_sites.len() as u64 + 1);
                let inputs = [self.graph.and(guard, arguments[0]), self.graph.resize(arguments[1], site_width)];
                return self.graph.unique(Op::Abort, 0, &inputs);
            }
            Use::Fresh => {
                let (object, scope) = (self.place(arguments[0]).map(|place| place.0), self.graph.scope);
                self.graph.regions[scope].facts.fresh.extend(object);
                return nothing;
            }
            _ => {}
        }
        let known = self.streams.channels.len();
        let Some(id) = self.stream(arguments[0]) else { return nothing };
        let is_new = self.streams.channels.len() > known;
        let (is_writer, span) = (matches!(what, Use::Write | Use::Full), self.graph.span.clone());
        self.streams.ends.entry(id).or_default()[usize::from(is_writer)].get_or_insert(span);
        let channel = &mut self.graph.tables.channels[id];
        if let (Some(object), true) = (channel.port(), is_writer) {
            channel.kind = ChannelKind::Output(object);
        }
        match what {
            Use::Write => {
                self.set_width(id, self.graph.width(arguments[1]));
                self.graph.unique(Op::Push(id), 0, &[guard, arguments[1]])
            }
            Use::Read => {
                self.set_width(id, width);
                self.graph.unique(Op::Pop(id), width, &[guard])
            }
            // A queue is never full in software; in hardware the write waits.
            Use::Full if channel.port().is_none() => nothing,
            Use::Empty | Use::Full => {
                let is_blocked = self.graph.unique(Op::Test(id), 1, &[guard]);
                self.graph.resize(is_blocked, width)
            }
            Use::Open => {
                let slots = self.graph.bits(arguments[1]).map(Bits::saturated);
                self.set_slots(id, slots);
                // The last call has left it empty.
                let is_empty = is_new && self.graph.scope == Scope::TOP;
                if is_empty { nothing } else { self.graph.unique(Op::Clear(id), 0, &[guard]) }
            }
            Use::Depth => {
                let slots = self.graph.bits(arguments[1]).map(Bits::saturated);
                self.set_slots(id, slots);
                nothing
            }
            Use::Length => {
                self.refuse("hardware cannot tell how many values a stream has", "count them, or send the count too");
                nothing
            }
            Use::New | Use::Ended | Use::Abort | Use::Fresh => unreachable!("handled above"),
            Use::Send | Use::Receive | Use::Close | Use::Route => unreachable!("they have become reads and writes"),
        }
    }

    fn new_stream(&mut self) -> Value {
        let span = self.graph.span.clone();
        let name = span.as_ref().map_or("stream".to_owned(), |span| format!("stream_of_line{}", span.line));
        let object = Object { name, span, size: Some(1), ..Object::default() };
        let object = self.graph.tables.objects.push(object);
        self.graph.base(object)
    }

    fn set_width(&mut self, id: ChannelId, width: u32) {
        let Channel { name, width: known, .. } = &mut self.graph.tables.channels[id];
        if *known != width && *known != 0 {
            let cause = format!("`{name}` carries {width} bits here, but {known} elsewhere");
            return self.refuse(cause, "use one type for each stream");
        }
        *known = width;
    }

    fn set_slots(&mut self, id: ChannelId, slots: Option<u64>) {
        let channel = &mut self.graph.tables.channels[id];
        match slots.filter(|slots| *slots <= MOST_SLOTS) {
            Some(slots) => channel.slots = channel.slots.max(slots),
            None => {
                let cause = format!("the depth of `{}` is not a constant up to {MOST_SLOTS}", channel.name);
                self.refuse(cause, "state a fixed depth");
            }
        }
    }

    fn place(&self, address: Value) -> Option<(ObjectId, u64)> {
        let inputs = &self.graph[address].inputs;
        match self.graph.other(address)? {
            Op::Base(object) => Some((*object, 0)),
            Op::Offset => {
                let (object, offset) = self.place(inputs[0])?;
                Some((object, offset.wrapping_add(self.graph.bits(inputs[1])?.saturated())))
            }
            _ => None,
        }
    }

    fn stream(&mut self, address: Value) -> Option<ChannelId> {
        let Some((id, offset)) = self.place(address) else {
            let help = "unroll the loop that chooses among streams, or branch to a separate use of each";
            self.refuse("which stream this is, is not known at compile time", help);
            return None;
        };
        if let Some(known) = self.streams.channels.get(&(id, offset)) {
            return Some(*known);
        }
        let (object, word) = (&self.graph.tables.objects[id], self.graph.tables.pointer_width as usize / 8);
        // The arrays that rhls adds for numbered channels go by the rest of their symbol.
        let variable = object.name.trim_start_matches("__rhls_");
        if object.size.is_some_and(|size| offset >= size.max(1)) {
            let cause = format!("this stream lies outside `{variable}`");
            self.refuse(cause, "use a smaller index or channel number");
            return None;
        }
        let (kind, declared) = match &object.origin {
            Origin::Local => (ChannelKind::Local, 0),
            Origin::Static { bytes, .. } => {
                let slots = bytes.get(offset as usize + SLOTS_WORD as usize * word..).and_then(|rest| rest.get(..word));
                (ChannelKind::Static, slots.map_or(0, |slots| Bits::from_bytes(slots).saturated()))
            }
            Origin::Outside { passing: Passing::Stream, .. } if offset == 0 => (ChannelKind::Input(id), 0),
            Origin::Outside { .. } => {
                let cause = format!("software shares a stream with the kernel through `{}`", object.name);
                self.refuse(cause, "pass each stream as an argument of its own");
                return None;
            }
        };
        let name = match (offset, object.strides.last()) {
            (0, None) => variable.to_owned(),
            _ if object.passing().is_some() => variable.to_owned(),
            (_, Some(stride)) if offset.is_multiple_of(*stride) => format!("{variable}[{}]", offset / stride),
            _ => format!("{variable}+{offset}"),
        };
        let stated = object.directives.iter().filter_map(|directive| match directive.request {
            Request::Stream { depth } => depth.map(u64::from),
            _ => None,
        });
        let slots = stated.fold(declared, u64::max);
        let channel = self.graph.tables.channels.push(Channel { name, kind, width: 0, slots: USUAL_SLOTS });
        self.set_slots(channel, Some(slots));
        self.streams.channels.insert((id, offset), channel);
        Some(channel)
    }

    /// Refuses each argument that is used in both directions, and uses up the `stream` directives that were met.
    pub(super) fn check_streams(&mut self) {
        let tables = &mut self.graph.tables;
        for (object, _) in self.streams.channels.keys() {
            let object = &mut tables.objects[*object];
            let has_queue = object.passing().is_none();
            for directive in object.directives.extract_if(.., |it| matches!(it.request, Request::Stream { .. })) {
                tables.ledger.met(&directive);
                if has_queue {
                    tables.ledger.met_options(&directive, &[Key::Depth]);
                }
            }
        }
        for (id, channel) in tables.channels.iter().filter(|(_, channel)| channel.port().is_some()) {
            if let Some([Some(reads), Some(writes)]) = self.streams.ends.remove(&id) {
                let error = Diagnostic::error(format!("the kernel uses both ends of its argument `{}`", channel.name));
                let error = error.at(reads, "read here").at(writes, "written here");
                self.errors.push(error.help("a port has one direction: pass two streams"));
            }
        }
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
