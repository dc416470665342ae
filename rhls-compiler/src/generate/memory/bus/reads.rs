//! Leads each word that a memory port has read to the channel or the load that asked for it.

use indexmap::IndexMap;

use super::Request;
use super::clients::Client;
use crate::base::logic::{Scope, Value};
use crate::generate::Net;
use crate::generate::channels::{Channels, Inlet};
use crate::generate::circuit::Circuit;
use crate::generate::ring::{Arrival, Ring};
use crate::generate::values::Moment;
use crate::ir::operands;
use crate::ir::{ChannelId, Memory, Op};
use crate::netlist::Netlist;
use crate::spec::interface::BusRead;

pub(super) struct ReadSide {
    pub(super) description: BusRead,
    /// High while any read has yet to be answered.
    pub(super) is_unanswered: Net,
}

/// Where the answers to some of the reads go.
struct Reader {
    /// High while the port carries one of those reads.
    asks: Net,
    inlet: Inlet,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Destination {
    Channel(ChannelId),
    Wire(Net),
}

/// None if the port never reads.
pub(super) fn build(
    circuit: &mut Circuit,
    channels: &Channels,
    memory: &Memory,
    clients: &[Client],
    request: Request,
) -> Option<ReadSide> {
    let readers = build_readers(circuit, channels, memory, clients);
    if readers.is_empty() {
        return None;
    }
    let name = |suffix: &str| format!("{}_{suffix}", memory.name);
    let most_outstanding = readers.iter().map(|reader| reader.inlet.depth).sum();

    let net = &mut circuit.net;
    let (arrives, read_valid) = net.input(&name("read_valid"), 1);
    let (word, read_data) = net.input(&name("read_data"), memory.width);
    let is_issued = net.and_not(request.taken, request.writes);
    let owners = name("owners");
    route(net, &Ring::new(&owners, most_outstanding), &readers, is_issued, Arrival { valid: arrives, word });
    let is_unanswered = Ring::new(&name("unanswered"), most_outstanding).level(net, is_issued, arrives).has_any;
    Some(ReadSide { description: BusRead { read_valid, read_data }, is_unanswered })
}

/// One for each channel that is fetched into, and one for each wire that loads get their word on.
fn build_readers(circuit: &mut Circuit, channels: &Channels, memory: &Memory, clients: &[Client]) -> Vec<Reader> {
    let mut readers = IndexMap::<Destination, Reader>::new();
    for client in clients {
        let groups = by_destination(circuit, &client.accesses.loads);
        let is_mixed = groups.len() > 1;
        for (destination, loads) in groups {
            let is_own = if is_mixed { circuit.any_happens(&loads) } else { circuit.net.flag(true) };
            let asks = circuit.net.and(client.granted, is_own);
            let inlet = match destination {
                Destination::Channel(channel) => channels.inlet(channel),
                Destination::Wire(result) => queue_answers(circuit, memory, client.task, &loads, result),
            };
            let reader = readers.entry(destination).or_insert(Reader { asks, inlet });
            reader.asks = circuit.net.or(reader.asks, asks);
        }
    }
    readers.into_values().collect()
}

fn by_destination(circuit: &Circuit, loads: &[Value]) -> IndexMap<Destination, Vec<Value>> {
    let mut groups = IndexMap::<Destination, Vec<Value>>::new();
    for &load in loads {
        let destination = match circuit.graph.other(load).and_then(Op::channel) {
            Some(channel) => Destination::Channel(channel),
            None => Destination::Wire(circuit.values.wire(load)),
        };
        groups.entry(destination).or_default().push(load);
    }
    groups
}

/// Answers come in the order of the requests, so a queue of who has asked tells whose each `answer` is.
fn route(net: &mut Netlist, ring: &Ring, readers: &[Reader], is_issued: Net, answer: Arrival) {
    let asks: Vec<Net> = readers.iter().map(|reader| reader.asks).collect();
    let askers = net.concat(&asks);
    let owners = if readers.len() > 1 {
        // The owner decides which task goes on.
        ring.build_with_register(net, Arrival { valid: is_issued, word: askers }, answer.valid)
    } else {
        net.flag(true)
    };
    for (position, reader) in (0..).zip(readers) {
        let is_owner = net.bit(owners, position);
        let is_own = net.and(answer.valid, is_owner);
        net.assign(reader.inlet.arrival.valid, is_own);
        net.assign(reader.inlet.arrival.word, answer.word);
    }
}

/// Gives `loads` the oldest answer that they have not taken, straight from the port if none is queued.
fn queue_answers(circuit: &mut Circuit, memory: &Memory, task: Scope, loads: &[Value], result: Net) -> Inlet {
    let graph = circuit.graph;
    let name = format!("{}_answers", memory.name);
    // One request a step, and one more may be taken while the task waits.
    let depth = u64::from(memory.latency) + 1;
    let width = circuit.net.width(result);
    let arrival = Arrival { valid: circuit.net.wire("arrives", 1), word: circuit.net.wire(&name, width) };

    let mut needing = IndexMap::<Scope, Vec<Net>>::new();
    let mut taking = Vec::new();
    for &load in loads {
        let region = graph[load].scope;
        let finish = graph.finish(load);
        let guard = circuit.value_at(operands::guard(graph, load), Moment::During(region, finish));
        needing.entry(region).or_default().push(circuit.net.and(circuit.states.valid(region, finish), guard));
        taking.push(circuit.net.and(circuit.states.completes(region, finish), guard));
    }

    let net = &mut circuit.net;
    let is_taken = net.any(&taking);
    let leaves = net.and(is_taken, circuit.tasks.run(task));
    let queued = Ring::new(&name, depth).build(net, arrival, leaves);
    let is_missing = net.and_not(queued.is_empty, arrival.valid);
    let oldest = net.select(queued.is_empty, arrival.word, queued.word);
    net.assign(result, oldest);
    for (region, steps) in needing {
        let is_needed = net.any(&steps);
        let waits = circuit.tasks.wait_while(net, region, is_needed, is_missing);
        circuit.waits.note_answer(waits);
    }
    Inlet { arrival, depth }
}
