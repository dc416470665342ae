//! Builds the queue of each channel. A task waits while the queue that it needs is empty or full.

use indexmap::IndexMap;

use super::ports::Handshake;
use super::queues::Ring;
use super::{Generator, Net};
use crate::graph::{ChannelId, ChannelKind, ObjectId, Op};
use crate::interface::{Queue, StreamPort};
use crate::logic::{Scope, Value};
use crate::netlist::Style;
use crate::schedule::Control;

/// The most words of a queue made of LUTs.
const DEEPEST_IN_LUTS: u64 = 64;

#[derive(Default)]
pub(super) struct Channels {
    heads: IndexMap<ChannelId, Net>,
    /// For each channel that a memory port fills.
    pub(super) inlets: IndexMap<ChannelId, Inlet>,
    pub(super) ports: IndexMap<ObjectId, StreamPort>,
    pub(super) queues: Vec<Queue>,
}

/// Wires for the port to drive.
#[derive(Clone, Copy)]
pub(super) struct Inlet {
    pub(super) arrives: Net,
    pub(super) word: Net,
    /// The most answers that can be due.
    pub(super) depth: u64,
}

/// The nodes that use one channel.
#[derive(Default)]
pub(super) struct Users {
    pub(super) fills: Vec<Value>,
    pub(super) pops: Vec<Value>,
    pub(super) tests: Vec<Value>,
    clears: Vec<Value>,
}

impl Generator<'_> {
    /// The oldest value of a channel.
    pub(super) fn head(&mut self, id: ChannelId) -> Net {
        let (channel, net) = (&self.graph.tables.channels[id], &mut self.net);
        *self.channels.heads.entry(id).or_insert_with(|| net.wire(&channel.name, channel.width))
    }

    pub(super) fn build_channels(&mut self, handshake: &Handshake) {
        let mut all = IndexMap::<ChannelId, Users>::new();
        for (node, op) in self.graph.operations() {
            let Some(users) = op.channel().map(|channel| all.entry(channel).or_default()) else { continue };
            match op {
                Op::Pop(_) => users.pops.push(node),
                Op::Test(_) => users.tests.push(node),
                Op::Clear(_) => users.clears.push(node),
                _ => users.fills.push(node),
            }
        }
        all.sort_keys();
        self.enter(Scope::TOP);
        for (id, users) in &all {
            match self.graph.tables.channels[*id].port() {
                Some(object) => self.build_stream_port(*id, object, users),
                None => self.build_queue(*id, users, handshake.done),
            }
        }
    }

    /// How far `user` can be out of program order with the other uses of channels in its region, in values.
    fn skew(&self, user: Value) -> u64 {
        let (graph, body) = (self.graph, self.schedule.body(self.graph[user].scope));
        let Control::Pipeline(pipeline) = &body.control else { return 1 };
        let uses = body.slots.iter().filter(|(node, _)| graph.other(**node).and_then(Op::channel).is_some());
        let (own, is_pop) = (body.slots[&user].start, matches!(graph.other(user), Some(Op::Pop(_))));
        let apart =
            uses.map(|(_, it)| if is_pop { own.saturating_sub(it.start) } else { it.start.saturating_sub(own) });
        u64::from(apart.max().unwrap_or(0) / pipeline.interval + 1)
    }

    fn build_queue(&mut self, id: ChannelId, users: &Users, done: Net) {
        let (graph, channel) = (self.graph, &self.graph.tables.channels[id]);
        let skews: u64 = users.fills.iter().chain(&users.pops).map(|user| self.skew(*user)).sum();
        let spare = if matches!(channel.kind, ChannelKind::Turns(_)) { 0 } else { skews };
        let ring = Ring::new(&channel.name, channel.slots + spare);
        let style = if channel.is_deep() || ring.depth() > DEEPEST_IN_LUTS { Style::Block } else { Style::Lut };
        let (filled, popped) = (self.any_commits(&users.fills), self.any_commits(&users.pops));
        // A request takes its slot when it is made.
        let taken = ring.counter(&mut self.net, "end", filled);
        let (arrival, end) = match users.fills.first().and_then(|fill| graph.other(*fill)) {
            Some(Op::Fetch(..)) => self.add_inlet(id, &ring, taken, &users.clears),
            _ => ((filled, self.steered(&users.fills, 1, channel.width)), taken),
        };
        let (cleared, head) = (self.any_commits(&users.clears), self.head(id));
        let net = &mut self.net;
        let cleared = if channel.kind == ChannelKind::Local { net.or(cleared, done) } else { cleared };
        let oldest = ring.position(net, "oldest");
        let [after_oldest, after_taken] = [oldest, taken].map(|position| net.add_int(position, 1));
        let (kept, next_taken) = (net.select(popped, after_oldest, oldest), net.select(filled, after_taken, taken));
        let (next_oldest, always) = (net.select(cleared, next_taken, kept), net.flag(true));
        net.drive(oldest, always, next_oldest);
        let (read, readable) = if style == Style::Block {
            // The RAM gives a word two cycles after it is written.
            let (seen, next_seen) = (ring.position(net, "seen"), net.select(cleared, next_taken, end));
            net.drive(seen, always, next_seen);
            (kept, seen)
        } else {
            (oldest, end)
        };
        if channel.width > 0 {
            let word = ring.storage(net, style, arrival, end, read);
            net.assign(head, word);
        }
        let (is_empty, lapped) = (net.eq(oldest, readable), net.add_int(oldest, ring.depth()));
        let (is_full, is_used_up) = (net.eq(taken, lapped), net.eq(oldest, taken));

        for &fill in &users.fills {
            let wants = self.happens(fill);
            let waits = self.wait_while(self.task_of[graph[fill].scope], wants, is_full);
            self.note_wait(fill, waits, "full");
        }
        for &pop in &users.pops {
            let waits = self.hold_up(pop, is_empty);
            self.note_wait(pop, waits, "empty");
        }
        for &test in &users.tests {
            let may_come = self.runs_beside(&users.fills, test);
            let is_open = self.net.and(is_used_up, may_come);
            let waits = self.hold_up(test, is_open);
            self.note_wait(test, waits, "empty");
            self.net.assign(self.wires[&test], is_used_up);
        }
        if channel.is_own() {
            let fill = self.net.sub(next_taken, kept);
            self.report_fill(self.channels.queues.len(), filled, fill);
        }
        let (name, added) = (channel.name.clone(), !channel.is_own());
        self.channels.queues.push(Queue { name, added, width: channel.width, depth: ring.depth() });
    }

    /// Gives what arrives from a memory port, and the position that it goes to. `taken` is that of the next request.
    fn add_inlet(&mut self, id: ChannelId, ring: &Ring, taken: Net, clears: &[Value]) -> ((Net, Net), Net) {
        let (net, width) = (&mut self.net, self.graph.tables.channels[id].width);
        let (arrives, word) = (net.wire(&format!("{}_arrives", ring.name), 1), net.wire(ring.name, width));
        let end = ring.counter(net, "answered", arrives);
        let is_settled = net.eq(end, taken);
        let is_due = net.not(is_settled);
        self.channels.inlets.insert(id, Inlet { arrives, word, depth: ring.depth() });
        self.waits.for_answers.push(is_due);
        self.wait_while(Scope::TOP, *self.states[Scope::TOP].last().expect("a first step"), is_due);
        for &clear in clears {
            let wants = self.happens(clear);
            self.wait_while(self.task_of[self.graph[clear].scope], wants, is_due);
        }
        ((arrives, word), end)
    }
}
