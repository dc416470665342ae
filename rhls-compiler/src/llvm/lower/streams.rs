//! Makes a channel of each stream. A stream is known by its address, which is a place in an object.
//!
//! A use whose address is no constant place is left to `chosen`, which needs the whole graph.

mod awaited;
mod balance;
mod chosen;
mod names;
mod program_order;

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::{Lowering, types};
use crate::base::bits::{Bits, index_width};
use crate::base::logic::{Scope, Value};
use crate::base::{Diagnostic, Diagnostics, Span};
use crate::ir::{Channel, ChannelId, ChannelKind, Graph, Object, ObjectId, Op, Origin, Question};
use crate::llvm::api;
use crate::llvm::import::stream_members::{self, Member};
use crate::llvm::legalize::stream_names;
use crate::llvm::runtime::streams::{QUEUE_WORDS, Use};
use crate::spec::directive::{Key, Request};
use crate::spec::signature::Passing;

/// Which word of `__rhls_queue` in `<rhls.h>` has the slots.
const SLOTS_WORD: u64 = 4;
/// The size of a stream in an array: its queue, and the pointer that tells its type.
const STREAM_WORDS: u64 = QUEUE_WORDS as u64 + 1;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Place {
    object: ObjectId,
    offset: u64,
}

impl Place {
    /// None unless `address` is a constant distance from the start of an object.
    fn of(graph: &Graph, address: Value) -> Option<Self> {
        match (graph.other(address)?, &graph[address].inputs[..]) {
            (&Op::Base(object), _) => Some(Self { object, offset: 0 }),
            (Op::Offset, &[pointer, distance]) => {
                let Self { object, offset } = Self::of(graph, pointer)?;
                Some(Self { object, offset: offset.wrapping_add(chosen::signed(graph, distance)? as u64) })
            }
            _ => None,
        }
    }
}

/// One use of a stream, whichever that is.
#[derive(Clone, Copy)]
struct Operation {
    what: Use,
    guard: Value,
    /// The value to write, or the slots.
    operand: Option<Value>,
    /// Of the result.
    width: u32,
}

/// Where an argument is first read or tested for being empty, and where written or tested for being full.
#[derive(Default)]
struct Ends {
    reads: Option<Option<Span>>,
    writes: Option<Option<Span>>,
}

/// A stream that no variable holds, as in Rust.
struct Made {
    object: ObjectId,
    scope: Scope,
    guard: Value,
}

#[derive(Default)]
pub(super) struct Streams {
    channels: BTreeMap<Place, ChannelId>,
    ends: HashMap<ChannelId, Ends>,
    /// What each object is in LLVM's terms.
    variables: HashMap<ObjectId, (api::Layout, api::Value)>,
    /// The streams that the type of an object has, once that has been asked.
    members: HashMap<ObjectId, Vec<Member>>,
    /// For the first of the ports that an argument has been split into, how many those are.
    split_arguments: HashMap<ObjectId, u64>,
    made: Vec<Made>,
    /// The nodes that hold the place of a use whose stream is chosen at run time.
    chosen: HashMap<Value, Use>,
    /// The channels that each of those uses chooses among.
    choices: Vec<Vec<ChannelId>>,
    /// Those that stand for all ports of a `load_balance`.
    balanced: BTreeSet<ChannelId>,
    errors: Vec<Diagnostic>,
}

impl Lowering<'_> {
    pub(super) fn use_stream(&mut self, call: api::Value, what: Use, guard: Value, arguments: &[Value]) -> Value {
        let width = types::width(self.layout, call.ty());
        let nothing = self.graph.int(width, 0);
        match what {
            Use::New => return self.new_stream(call, guard),
            Use::Ended => return nothing,
            Use::Abort => {
                let site_width = index_width(self.graph.tables.trap_sites.len() as u64 + 1);
                let inputs = [self.graph.and(guard, arguments[0]), self.graph.resize(arguments[1], site_width)];
                return self.graph.unique(Op::Abort, 0, &inputs);
            }
            Use::Fresh => {
                let (place, scope) = (Place::of(&self.graph, arguments[0]), self.graph.scope);
                self.graph.regions[scope].facts.fresh.extend(place.map(|place| place.object));
                return nothing;
            }
            _ => {}
        }
        match Place::of(&self.graph, arguments[0]) {
            Some(place) => {
                let operation = Operation { what, guard, operand: arguments.get(1).copied(), width };
                self.streams.build(&mut self.graph, place, operation)
            }
            None => {
                // Any effect would do, to keep its turn and its operands.
                let placeholder = self.graph.unique(Op::Fence, width, &[&[guard], arguments].concat());
                self.streams.chosen.insert(placeholder, what);
                placeholder
            }
        }
    }

    fn new_stream(&mut self, call: api::Value, guard: Value) -> Value {
        let span = self.graph.span.clone();
        let by_line = || span.as_ref().map_or("stream".to_owned(), |span| format!("stream_of_line{}", span.line));
        let name = stream_names::look_up(call).unwrap_or_else(by_line);
        let object = self.graph.tables.objects.push(Object { name, span, size: Some(1), ..Object::default() });
        self.streams.made.push(Made { object, scope: self.graph.scope, guard });
        self.graph.base(object)
    }
}

impl Streams {
    /// Notes that `object` stands for a global, a parameter or an `alloca`.
    pub(super) fn note_variable(&mut self, object: ObjectId, layout: api::Layout, variable: api::Value) {
        self.variables.insert(object, (layout, variable));
    }

    /// Notes one more port of the argument whose first port is `first`. Their objects follow one another.
    pub(super) fn note_part(&mut self, first: ObjectId) {
        *self.split_arguments.entry(first).or_default() += 1;
    }

    /// Completes the streams of a graph that is otherwise finished.
    pub(super) fn finish(&mut self, graph: Graph) -> Result<Graph, Diagnostics> {
        let graph = if self.chosen.is_empty() { graph } else { chosen::resolve(&graph, self) };
        let mut graph = balance::serve(&graph, &self.balanced).unwrap_or(graph);
        if graph.tables.processes.is_some() {
            graph.tables.between_processes = super::processes::channels_between(&graph);
        }
        let mut graph = program_order::answer(&graph).unwrap_or(graph);
        awaited::make_room(&mut graph);
        self.number_namesakes(&mut graph);
        self.settle_directives(&mut graph);
        self.check_directions(&graph);
        Diagnostics::check(std::mem::take(&mut self.errors)).map(|()| graph)
    }

    fn refuse(&mut self, graph: &Graph, cause: impl Into<String>, help: impl Into<String>) {
        let error = Diagnostic::error(cause).at(graph.span.clone(), "").help(help);
        if !self.errors.contains(&error) {
            self.errors.push(error);
        }
    }

    fn members(&mut self, object: ObjectId) -> &[Member] {
        let variable = self.variables.get(&object);
        let find = || variable.map_or(Vec::new(), |&(layout, source)| stream_members::of_variable(layout, source));
        self.members.entry(object).or_insert_with(find)
    }

    /// Builds `operation` on the stream at `place`, and gives its result.
    fn build(&mut self, graph: &mut Graph, place: Place, operation: Operation) -> Value {
        let Operation { what, guard, operand, width } = operation;
        let nothing = graph.int(width, 0);
        let is_new = !self.channels.contains_key(&place) && self.chosen.is_empty();
        let Some(id) = self.channel(graph, place) else { return nothing };
        if what == Use::Balance {
            self.balanced.insert(id);
            return nothing;
        }
        let is_writer = matches!(what, Use::Write | Use::Full);
        let ends = self.ends.entry(id).or_default();
        let end = if is_writer { &mut ends.writes } else { &mut ends.reads };
        end.get_or_insert(graph.span.clone());
        let channel = &mut graph.tables.channels[id];
        if let (Some(object), true) = (channel.port(), is_writer) {
            channel.kind = ChannelKind::Output(object);
        }
        let is_port = channel.port().is_some();
        let ask = |graph: &mut Graph, question: Question| {
            let answer = graph.unique(Op::Test(id, question), question.width(), &[guard]);
            graph.resize(answer, width)
        };
        match (what, operand) {
            (Use::Write, Some(value)) => {
                self.set_width(graph, id, graph.width(value));
                graph.unique(Op::Push(id), 0, &[guard, value])
            }
            (Use::Read, _) => {
                self.set_width(graph, id, width);
                graph.unique(Op::Pop(id), width, &[guard])
            }
            (Use::Empty, _) => ask(graph, Question::Empty),
            (Use::Full, _) => ask(graph, Question::Full),
            (Use::Open | Use::Depth, Some(slots)) => {
                self.set_slots(graph, id, graph.bits(slots).map(Bits::saturated));
                // The last call has left it empty.
                let is_empty = is_new && graph.scope == Scope::TOP;
                if what == Use::Depth || is_empty { nothing } else { graph.unique(Op::Clear(id), 0, &[guard]) }
            }
            (Use::Length, _) if !is_port => ask(graph, Question::Size),
            (Use::Length, _) => {
                let help = "a port shows only its next value: count them, or send the count too";
                self.refuse(graph, "hardware cannot tell how many values a stream argument has", help);
                nothing
            }
            _ => unreachable!("`{what:?}` is no use of one stream"),
        }
    }

    fn set_width(&mut self, graph: &mut Graph, id: ChannelId, width: u32) {
        let Channel { name, width: known, .. } = &mut graph.tables.channels[id];
        if *known != width && *known != 0 {
            let cause = format!("`{name}` carries {width} bits here, but {known} elsewhere");
            return self.refuse(graph, cause, "use one type for each stream");
        }
        *known = width;
    }

    fn set_slots(&mut self, graph: &mut Graph, id: ChannelId, slots: Option<u64>) {
        let channel = &mut graph.tables.channels[id];
        match slots.filter(|slots| *slots <= Channel::MOST_SLOTS) {
            Some(slots) => channel.slots = channel.slots.max(slots),
            None => {
                let cause = format!("the depth of `{}` is not a constant up to {}", channel.name, Channel::MOST_SLOTS);
                self.refuse(graph, cause, "state a fixed depth");
            }
        }
    }

    /// The ports of a stream argument, each with its offset in what the source passes.
    fn ports(&self, graph: &Graph, argument: ObjectId) -> impl Iterator<Item = (u64, ObjectId)> + use<> {
        let stride = STREAM_WORDS * u64::from(graph.tables.pointer_width / 8);
        let count = self.split_arguments.get(&argument).copied().unwrap_or(1);
        (0..count).map(move |index| (index * stride, ObjectId::from_u32(argument.as_u32() + index as u32)))
    }

    /// The channel of the stream at `place`, which is added when it is first used.
    fn channel(&mut self, graph: &mut Graph, place: Place) -> Option<ChannelId> {
        if let Some(known) = self.channels.get(&place) {
            return Some(*known);
        }
        let channel = match self.describe(graph, place) {
            Ok(channel) => channel,
            Err((cause, help)) => {
                self.refuse(graph, cause, help);
                return None;
            }
        };
        let stated = graph.tables.objects[place.object].stated_depth();
        let slots = channel.slots.max(stated);
        let id = graph.tables.channels.push(Channel { slots: Channel::USUAL_SLOTS, ..channel });
        self.set_slots(graph, id, Some(slots));
        self.channels.insert(place, id);
        Some(id)
    }

    /// The stream at `place` as its declaration has it. The error is a cause and a remedy.
    fn describe(&mut self, graph: &Graph, place: Place) -> Result<Channel, (String, &'static str)> {
        let (object, word) = (&graph.tables.objects[place.object], graph.tables.pointer_width as usize / 8);
        if object.size.is_some_and(|size| place.offset >= size.max(1)) {
            let cause = format!("this stream lies outside `{}`", names::of_object(object));
            return Err((cause, "use a smaller index or channel number"));
        }
        let (kind, slots) = match &object.origin {
            Origin::Local => (ChannelKind::Local, 0),
            Origin::Static { bytes, .. } => {
                let start = place.offset as usize + SLOTS_WORD as usize * word;
                let slots = bytes.get(start..start + word);
                (ChannelKind::Static, slots.map_or(0, |slots| Bits::from_bytes(slots).saturated()))
            }
            Origin::Outside { passing: Passing::Stream, .. } => {
                let Some((_, port)) = self.ports(graph, place.object).find(|(offset, _)| *offset == place.offset)
                else {
                    let cause = format!("this stream lies outside the argument that `{}` is, or starts", object.name);
                    return Err((cause, "declare the argument as an array of streams that is long enough"));
                };
                let name = graph.tables.objects[port].name.clone();
                return Ok(Channel { name, kind: ChannelKind::Input(port), width: 0, slots: 0 });
            }
            Origin::Outside { .. } => {
                let cause = format!("software shares a stream with the kernel through `{}`", object.name);
                return Err((cause, "pass it as an argument: alone, or in an array or a struct that has only streams"));
            }
        };
        Ok(Channel { name: self.name(graph, place), kind, width: 0, slots })
    }

    /// Uses up the `stream` directives that were met.
    fn settle_directives(&self, graph: &mut Graph) {
        let tables = &mut graph.tables;
        for (place, channel) in &self.channels {
            let port = tables.channels[*channel].port();
            let directives = &mut tables.objects[port.unwrap_or(place.object)].directives;
            for directive in directives.extract_if(.., |it| matches!(it.request, Request::Stream { .. })) {
                tables.ledger.met(&directive);
                if port.is_none() {
                    tables.ledger.met_options(&directive, &[Key::Depth]);
                }
            }
        }
    }

    /// Refuses each argument that is used in both directions.
    fn check_directions(&mut self, graph: &Graph) {
        for (id, channel) in graph.tables.channels.iter().filter(|(_, channel)| channel.port().is_some()) {
            if let Some(Ends { reads: Some(reads), writes: Some(writes) }) = self.ends.remove(&id) {
                let error = Diagnostic::error(format!("the kernel uses both ends of its argument `{}`", channel.name));
                let error = error.at(reads, "read here").at(writes, "written here");
                self.errors.push(error.help("a port has one direction: pass two streams"));
            }
        }
    }

    /// An error for each channel that is only filled or only emptied.
    ///
    /// A choice at run time may never fall on some of its channels, so it is enough that one of them has both ends.
    pub(super) fn without_partner(&self, graph: &Graph) -> Vec<Diagnostic> {
        let (mut pushes, mut pops) = (HashMap::new(), HashMap::new());
        for (node, op) in graph.operations() {
            match *op {
                Op::Push(channel) => pushes.entry(channel).or_insert(node),
                Op::Pop(channel) => pops.entry(channel).or_insert(node),
                _ => continue,
            };
        }
        let is_complete = |id: &ChannelId| {
            pushes.contains_key(id) && pops.contains_key(id) || graph.tables.channels[*id].port().is_some()
        };
        let excused: HashSet<_> = self.choices.iter().filter(|it| it.iter().any(is_complete)).flatten().collect();

        let mut errors = Vec::new();
        for (id, channel) in graph.tables.channels.iter().filter(|(id, _)| !is_complete(id) && !excused.contains(id)) {
            let (node, missing) = match (pushes.get(&id), pops.get(&id)) {
                (Some(push), _) => (push, "takes values from"),
                (_, Some(pop)) => (pop, "puts values in"),
                _ => continue,
            };
            let error = Diagnostic::error(format!("nothing in the kernel {missing} `{}`", channel.name));
            let error = error.at(graph[*node].span.clone(), "its other end");
            errors.push(match endless_loop_around(graph, *node) {
                Some(endless) => error
                    .at(
                        graph.regions[endless].facts.span.clone(),
                        "this loop never ends, so the code after it never runs",
                    )
                    .help("make each stage a process: with `rhls::scope` in Rust, `rhls_scope` in C, or `hls::task`"),
                None => error.help("give both ends the same stream, or the same channel number"),
            });
        }
        errors
    }
}

/// One that is no process, and so keeps all later code from running.
fn endless_loop_around(graph: &Graph, node: Value) -> Option<Scope> {
    let mut loops = graph.outwards_from(graph[node].scope);
    let is_endless = |region: &Scope| graph.regions[*region].again.is_some_and(|again| graph.is_ones(again));
    loops.find(is_endless).filter(|endless| graph.process_of(*endless) == Scope::TOP)
}
