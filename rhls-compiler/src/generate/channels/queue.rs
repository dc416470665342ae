//! The queue of a channel inside the module.
//!
//! Four pointers go round its ring. The last two differ only if a memory port fills it, because a fetch reserves its
//! slot when it makes its request. The middle two differ only in a block RAM, which is slow to show what was written.
//!
//! ```text
//!     oldest <= readable <= written <= reserved
//! ```

use std::collections::HashMap;

use super::front::{Ends, Head, Split};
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
#[derive(Clone, Copy)]
struct ReadEnd {
    oldest: Net,
    /// `oldest` after this cycle's pop.
    after_pop: Net,
    /// `reserved` after this cycle's fill.
    after_fill: Net,
}

/// What happens to the queue in a cycle.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Events {
    filled: Net,
    popped: Net,
    cleared: Net,
}

/// The pointers and flags of each queue in LUTs that is not fetched into, by its events and its depth. The queues of an
/// array's banks are filled and emptied together, and so need them only once.
#[derive(Default)]
pub(super) struct Controls(HashMap<(Events, u64), Control>);

#[derive(Clone, Copy)]
struct Control {
    reserved: Net,
    read: ReadEnd,
    status: Status,
}

#[derive(Clone, Copy)]
struct Status {
    depth: u64,
    /// No word can be taken now.
    is_empty: Net,
    is_full: Net,
    /// It is empty, and no word is on its way either.
    is_drained: Net,
    /// The words that can be taken one after another from now on.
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
    let slots = slots(graph, channel, users);
    let is_in_block = channel.is_deep() || slots.next_power_of_two() > DEEPEST_QUEUE_IN_LUTS;
    let split = (is_in_block && channel.width > 0).then(|| Split::of(slots, graph.registers_reads())).flatten();
    let ring = Ring::new(&channel.name, split.map_or(slots, Split::depth));
    let depth = split.map_or(ring.depth(), Split::depth);
    let is_fetched = users.fills.first().is_some_and(|fill| matches!(graph.other(*fill), Some(Op::Fetch(..))));

    let filled = circuit.any_commits(&users.fills);
    let popped = circuit.any_commits(&users.pops);
    let mut cleared = circuit.any_commits(&users.clears);
    if channel.kind == ChannelKind::Local {
        cleared = circuit.net.or(cleared, done);
    }
    let events = Events { filled, popped, cleared };
    let is_plain = !is_in_block && !is_fetched;
    let twin = channels.controls.0.get(&(events, depth)).copied().filter(|_| is_plain);

    let reserved = twin.map_or_else(|| ring.counter(&mut circuit.net, "end", filled), |twin| twin.reserved);
    let write = if is_fetched {
        fetching_end(circuit, channel, &ring, reserved, &users.clears)
    } else {
        let word = circuit.multiplex(&users.fills, PUSHED, channel.width);
        WriteEnd { arrival: Arrival { valid: filled, word }, written: reserved, reserved }
    };
    let head_wire = channels.head(circuit, id);

    let net = &mut circuit.net;
    let read = twin.map_or_else(|| read_end(net, &ring, &write, &events), |twin| twin.read);
    let head = match split {
        Some(split) => {
            let ends = Ends { written: write.written, oldest: read.oldest, cleared, after_clear: read.after_fill };
            split.build(net, &channel.name, &ring, write.arrival, &ends)
        }
        None => plain_head(net, &ring, if is_in_block { Style::Block } else { Style::Lut }, &write, &read, cleared),
    };
    net.assign(head_wire, head.word);
    let own_status = || status(net, &channel.name, depth, read.oldest, &write, &head, &events);
    let status = twin.map_or_else(own_status, |twin| twin.status);
    if is_plain {
        channels.controls.0.insert((events, depth), Control { reserved, read, status });
    }
    if slack::suits(graph, channel, users) {
        slack::stop_when_crowded(circuit, users, depth, status.taken);
    } else {
        make_fills_wait(circuit, users, status.is_full);
    }
    make_readers_wait(circuit, users, &status);
    circuit.waits.note_answer(head.is_moving);

    if channel.is_own() {
        let occupancy = circuit.net.sub(read.after_fill, read.after_pop);
        probes::report_occupancy(&mut circuit.net, channels.next_queue_number(), filled, occupancy);
    }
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

fn read_end(net: &mut Netlist, ring: &Ring, write: &WriteEnd, events: &Events) -> ReadEnd {
    let oldest = ring.pointer(net, "oldest");
    let past_oldest = net.add_int(oldest, 1);
    let past_reserved = net.add_int(write.reserved, 1);
    let after_pop = net.select(events.popped, past_oldest, oldest);
    let after_fill = net.select(events.filled, past_reserved, write.reserved);
    let next_oldest = net.select(events.cleared, after_fill, after_pop);
    flags::drive_always(net, oldest, next_oldest);
    ReadEnd { oldest, after_pop, after_fill }
}

/// The words in one RAM.
fn plain_head(net: &mut Netlist, ring: &Ring, style: Style, write: &WriteEnd, read: &ReadEnd, cleared: Net) -> Head {
    let storage = |net: &mut Netlist, address| match net.width(write.arrival.word) {
        0 => write.arrival.word,
        _ => ring.storage(net, style, write.arrival, write.written, address),
    };
    if style != Style::Block {
        let (readable, arrives, is_moving) = (write.written, write.arrival.valid, net.flag(false));
        return Head { word: storage(net, read.oldest), readable, arrives, is_moving };
    }
    // The RAM gives a word two cycles after it is written.
    let readable = ring.pointer(net, "seen");
    let next_readable = net.select(cleared, read.after_fill, write.written);
    flags::drive_always(net, readable, next_readable);
    let stays = net.and_not(write.arrival.valid, cleared);
    let arrives = flags::delayed(net, "arrives", stays);
    Head { word: storage(net, read.after_pop), readable, arrives, is_moving: arrives }
}

/// The two flags that stop tasks are registers, since each leads on to a wide enable.
fn status(
    net: &mut Netlist,
    name: &str,
    depth: u64,
    oldest: Net,
    write: &WriteEnd,
    head: &Head,
    events: &Events,
) -> Status {
    let [has_any, is_full] = ["has_any", "is_full"].map(|role| flags::declare(net, &format!("{name}_{role}")));
    let past_oldest = net.add_int(oldest, 1);
    let is_last = net.eq(past_oldest, head.readable);
    let empties = net.and(events.popped, is_last);
    let remains = net.and_not(has_any, empties);
    let will_have_any = net.or(remains, head.arrives);
    let next = net.and_not(will_have_any, events.cleared);
    flags::drive_always(net, has_any, next);

    let taken = net.sub(write.reserved, oldest);
    let has_one_slot = net.eq_int(taken, depth - 1);
    let fills_up = net.and(events.filled, has_one_slot);
    let (will_be_full, is_relieved) = (net.or(is_full, fills_up), net.or(events.popped, events.cleared));
    let next = net.and_not(will_be_full, is_relieved);
    flags::drive_always(net, is_full, next);

    let (is_empty, is_drained) = (net.not(has_any), net.eq(oldest, write.reserved));
    let written = net.sub(write.written, oldest);
    Status { depth, is_empty, is_full, is_drained, size: net.select_int(is_empty, 0, written), taken }
}

fn make_fills_wait(circuit: &mut Circuit, users: &Users, is_full: Net) {
    for &fill in &users.fills {
        let waits = circuit.stop_task_at(fill, is_full);
        circuit.waits.note_channel(circuit.graph, fill, waits, "full");
    }
}

fn make_readers_wait(circuit: &mut Circuit, users: &Users, status: &Status) {
    let graph = circuit.graph;
    for &pop in &users.pops {
        let waits = circuit.stall_at(pop, status.is_empty);
        circuit.waits.note_channel(graph, pop, waits, "empty");
    }
    for &test in &users.tests {
        if graph.is_poll(test) {
            let answer = answer_poll(circuit, test, users, status);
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

fn answer_poll(circuit: &mut Circuit, poll: Value, users: &Users, status: &Status) -> Net {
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
            let usable = net.int_like(status.taken, status.depth - promised_pushes(graph, poll, users));
            let has_room = net.ult(status.taken, usable);
            net.not(has_room)
        }
    }
}
