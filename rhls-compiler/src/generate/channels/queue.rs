//! The queue of a channel inside the module.
//!
//! Four pointers go round its ring. The last two differ only if a memory port fills it, because a fetch reserves its
//! slot when it makes its request. The middle two differ only in a block RAM, which is slow to show what was written.
//!
//! ```text
//!     oldest <= readable <= written <= reserved
//! ```

use super::{Channels, Inlet, Users, slack};
use crate::base::logic::Value;
use crate::generate::circuit::Circuit;
use crate::generate::ring::{Arrival, Ring};
use crate::generate::scheduled::ScheduledGraph;
use crate::generate::scheduled::operand::PUSHED;
use crate::generate::{Net, flags, probes};
use crate::ir::{Channel, ChannelId, ChannelKind, Op, Question};
use crate::netlist::{Netlist, Style};
use crate::plan::thresholds::DEEPEST_QUEUE_IN_LUTS;
use crate::spec::interface::Queue;

pub(super) struct BuiltQueue {
    pub(super) description: Queue,
    /// If a memory port fills it.
    pub(super) inlet: Option<Inlet>,
}

/// The end at which words are put.
struct WriteEnd {
    arrival: Arrival,
    written: Net,
    reserved: Net,
}

/// The end at which words are taken.
struct ReadEnd {
    oldest: Net,
    readable: Net,
    /// What the RAM is asked for.
    address: Net,
    /// `oldest` after this cycle's pop.
    after_pop: Net,
    /// `reserved` after this cycle's fill.
    after_fill: Net,
}

/// What happens to the queue in a cycle.
struct Events {
    filled: Net,
    popped: Net,
    cleared: Net,
}

struct Status {
    /// No word can be taken now.
    is_empty: Net,
    is_full: Net,
    /// It is empty, and no word is on its way either.
    is_drained: Net,
    /// The words that can be taken now.
    size: Net,
    /// The slots that are not free.
    taken: Net,
}

pub(super) fn build(
    circuit: &mut Circuit,
    channels: &mut Channels,
    id: ChannelId,
    users: &Users,
    done: Net,
) -> BuiltQueue {
    let graph = circuit.graph;
    let channel = &graph.tables.channels[id];
    let ring = Ring::new(&channel.name, slots(graph, channel, users));
    let style = if channel.is_deep() || ring.depth() > DEEPEST_QUEUE_IN_LUTS { Style::Block } else { Style::Lut };
    let is_fetched = users.fills.first().is_some_and(|fill| matches!(graph.other(*fill), Some(Op::Fetch(..))));

    let filled = circuit.any_commits(&users.fills);
    let popped = circuit.any_commits(&users.pops);
    let reserved = ring.counter(&mut circuit.net, "end", filled);
    let write = if is_fetched {
        fetching_end(circuit, channel, &ring, reserved, &users.clears)
    } else {
        let word = circuit.multiplex(&users.fills, PUSHED, channel.width);
        WriteEnd { arrival: Arrival { valid: filled, word }, written: reserved, reserved }
    };
    let mut cleared = circuit.any_commits(&users.clears);
    let head = channels.head(circuit, id);

    let net = &mut circuit.net;
    if channel.kind == ChannelKind::Local {
        cleared = net.or(cleared, done);
    }
    let read = read_end(net, &ring, style, &write, &Events { filled, popped, cleared });
    if channel.width > 0 {
        let word = ring.storage(net, style, write.arrival, write.written, read.address);
        net.assign(head, word);
    }
    let status = status(net, &ring, &read, &write);
    if slack::suits(graph, channel, users) {
        slack::stop_when_crowded(circuit, users, &ring, status.taken);
    } else {
        make_fills_wait(circuit, users, status.is_full);
    }
    make_readers_wait(circuit, users, &ring, &status);

    if channel.is_own() {
        let occupancy = circuit.net.sub(read.after_fill, read.after_pop);
        probes::report_occupancy(&mut circuit.net, channels.next_queue_number(), filled, occupancy);
    }
    let depth = ring.depth();
    BuiltQueue {
        description: Queue { name: channel.name.clone(), added: !channel.is_own(), width: channel.width, depth },
        inlet: is_fetched.then_some(Inlet { arrival: write.arrival, depth }),
    }
}

/// The channel's own slots, and room for all that the pipelines at its ends can have out of order.
fn slots(graph: &ScheduledGraph, channel: &Channel, users: &Users) -> u64 {
    if matches!(channel.kind, ChannelKind::Turns(_)) {
        return channel.slots;
    }
    let spare: u64 = users.fills.iter().chain(&users.pops).map(|user| skew(graph, *user)).sum();
    let promised = users.tests.iter().map(|test| promised_pushes(graph, *test, users)).max().unwrap_or(0);
    let slots = channel.slots + spare + promised;
    if slack::suits(graph, channel, users) { (slots + slack::SLOTS).max(slack::LEAST_DEPTH) } else { slots }
}

/// How many pushes the earlier iterations of a pipeline may still have to make when `test` looks for room.
fn promised_pushes(graph: &ScheduledGraph, test: Value, users: &Users) -> u64 {
    let region = graph[test].scope;
    let Some(pipeline) = graph.pipeline(region).filter(|_| graph.allows_for_pushes(test)) else { return 0 };
    let pushes = users.fills.iter().filter(|push| graph[**push].scope == region);
    pushes.map(|push| u64::from(graph.start(*push).saturating_sub(graph.start(test)) / pipeline.interval)).sum()
}

/// How far `user` can be out of program order with the other uses of channels in its region, in values.
fn skew(graph: &ScheduledGraph, user: Value) -> u64 {
    let region = graph[user].scope;
    let Some(pipeline) = graph.pipeline(region) else { return 1 };
    let start = graph.start(user);
    let is_pop = matches!(graph.other(user), Some(Op::Pop(_)));
    let mut furthest = 0;
    for (&node, slot) in &graph.body(region).slots {
        if graph.other(node).and_then(Op::channel).is_some() {
            let steps = if is_pop { start.saturating_sub(slot.start) } else { slot.start.saturating_sub(start) };
            furthest = furthest.max(steps);
        }
    }
    u64::from(furthest / pipeline.interval + 1)
}

/// The end that a memory port writes. Neither the kernel's return nor any of `clears` may overtake an answer.
fn fetching_end(circuit: &mut Circuit, channel: &Channel, ring: &Ring, reserved: Net, clears: &[Value]) -> WriteEnd {
    let net = &mut circuit.net;
    let valid = net.wire(&format!("{}_arrives", channel.name), 1);
    let word = net.wire(&channel.name, channel.width);
    let written = ring.counter(net, "answered", valid);
    let has_all_answers = net.eq(written, reserved);
    let is_answer_due = net.not(has_all_answers);
    circuit.waits.note_answer(is_answer_due);
    circuit.delay_return(is_answer_due);
    for &clear in clears {
        circuit.stop_task_at(clear, is_answer_due);
    }
    WriteEnd { arrival: Arrival { valid, word }, written, reserved }
}

fn read_end(net: &mut Netlist, ring: &Ring, style: Style, write: &WriteEnd, events: &Events) -> ReadEnd {
    let oldest = ring.pointer(net, "oldest");
    let past_oldest = net.add_int(oldest, 1);
    let past_reserved = net.add_int(write.reserved, 1);
    let after_pop = net.select(events.popped, past_oldest, oldest);
    let after_fill = net.select(events.filled, past_reserved, write.reserved);
    let next_oldest = net.select(events.cleared, after_fill, after_pop);
    flags::drive_always(net, oldest, next_oldest);
    if style != Style::Block {
        return ReadEnd { oldest, readable: write.written, address: oldest, after_pop, after_fill };
    }
    // The RAM gives a word two cycles after it is written.
    let readable = ring.pointer(net, "seen");
    let next_readable = net.select(events.cleared, after_fill, write.written);
    flags::drive_always(net, readable, next_readable);
    ReadEnd { oldest, readable, address: after_pop, after_pop, after_fill }
}

fn status(net: &mut Netlist, ring: &Ring, read: &ReadEnd, write: &WriteEnd) -> Status {
    let is_empty = net.eq(read.oldest, read.readable);
    let one_lap_on = net.add_int(read.oldest, ring.depth());
    let is_full = net.eq(write.reserved, one_lap_on);
    let is_drained = net.eq(read.oldest, write.reserved);
    let size = net.sub(read.readable, read.oldest);
    let taken = net.sub(write.reserved, read.oldest);
    Status { is_empty, is_full, is_drained, size, taken }
}

fn make_fills_wait(circuit: &mut Circuit, users: &Users, is_full: Net) {
    for &fill in &users.fills {
        let waits = circuit.stop_task_at(fill, is_full);
        circuit.waits.note_channel(circuit.graph, fill, waits, "full");
    }
}

fn make_readers_wait(circuit: &mut Circuit, users: &Users, ring: &Ring, status: &Status) {
    let graph = circuit.graph;
    for &pop in &users.pops {
        let waits = circuit.stall_at(pop, status.is_empty);
        circuit.waits.note_channel(graph, pop, waits, "empty");
    }
    for &test in &users.tests {
        if graph.is_poll(test) {
            let answer = answer_poll(circuit, test, users, ring, status);
            super::stream::answer_test(circuit, test, answer);
            continue;
        }
        // The answer is not known while a task that comes earlier in program order may still fill the queue.
        let may_be_filled = circuit.tasks.runs_beside(&mut circuit.net, &users.fills, test);
        let is_undecided = circuit.net.and(status.is_drained, may_be_filled);
        let waits = circuit.stall_at(test, is_undecided);
        circuit.waits.note_channel(graph, test, waits, "empty");
        circuit.net.assign(circuit.values.wire(test), status.is_drained);
    }
}

fn answer_poll(circuit: &mut Circuit, poll: Value, users: &Users, ring: &Ring, status: &Status) -> Net {
    let Circuit { graph, net, .. } = circuit;
    let Some(&Op::Test(_, question)) = graph.other(poll) else { unreachable!("a poll is a test") };
    match question {
        Question::Empty => status.is_empty,
        Question::Size => {
            // A writer must see its own last write, which a block RAM cannot yet give to the reader.
            let process = graph.process_of(graph[poll].scope);
            let is_writer = users.fills.iter().any(|fill| graph.process_of(graph[*fill].scope) == process);
            net.resize(if is_writer { status.taken } else { status.size }, question.width())
        }
        Question::Full => {
            let usable = net.int_like(status.taken, ring.depth() - promised_pushes(graph, poll, users));
            let has_room = net.ult(status.taken, usable);
            net.not(has_room)
        }
    }
}
