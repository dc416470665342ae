//! Builds the ports of stream arguments, under the names that Vitis gives to those of `ap_fifo`.

use super::{Channels, Users, slack};
use crate::base::logic::Value;
use crate::generate::circuit::Circuit;
use crate::generate::probes::{PROBE, text};
use crate::generate::ring::Arrival;
use crate::generate::scheduled::operand::PUSHED;
use crate::generate::{Net, fences, flags};
use crate::ir::{Channel, ChannelId, ChannelKind, ObjectId, Origin};
use crate::netlist::Purpose;
use crate::spec::interface::{Direction, StreamPort};
use crate::spec::signature::Type;

/// Ports that have been added.
struct Added {
    port: StreamPort,
    /// High while a value can be read, or written.
    is_possible: Net,
}

pub(super) fn build(
    circuit: &mut Circuit,
    channels: &mut Channels,
    id: ChannelId,
    object: ObjectId,
    users: &Users,
) -> StreamPort {
    let graph = circuit.graph;
    let channel = &graph.tables.channels[id];
    let Origin::Outside { ty, .. } = &graph.tables.objects[object].origin else { unreachable!("an argument") };
    let added = match channel.kind {
        ChannelKind::Input(_) => add_input(circuit, channels, id, ty, &users.pops),
        _ => add_output(circuit, channel, ty, users),
    };

    let is_blocked = circuit.net.not(added.is_possible);
    for &pop in &users.pops {
        let waits = circuit.stall_at(pop, is_blocked);
        circuit.waits.note_channel(graph, pop, waits, "empty");
        circuit.waits.note_input(waits);
    }
    for &push in users.fills.iter().filter(|_| !slack::suits(graph, channel, users)) {
        circuit.stop_task_at(push, is_blocked);
    }
    for &test in &users.tests {
        answer_test(circuit, test, is_blocked);
        report_gap(circuit, test, &channel.name);
    }
    let pending = fences::wait_for_adapter(circuit, id, object, &users.fills);
    StreamPort { tested: !users.tests.is_empty(), pending, ..added.port }
}

fn add_input(circuit: &mut Circuit, channels: &mut Channels, id: ChannelId, ty: &Type, pops: &[Value]) -> Added {
    let channel = &circuit.graph.tables.channels[id];
    let name = |suffix: &str| format!("{}_{suffix}", channel.name);
    let (value, data) = circuit.net.input(&name("dout"), ty.port_width() as u32);
    let (is_possible, possible) = circuit.net.input(&name("empty_n"), 1);
    let head = channels.head(circuit, id);
    let reads = circuit.any_commits(pops);
    let strobe = circuit.net.output(&name("read"), reads);
    let is_signed = matches!(ty, Type::Int { signed: true, .. });
    let value = circuit.net.extend(is_signed, value, channel.width);
    circuit.net.assign(head, value);
    let port = StreamPort { direction: Direction::Input, data, possible, strobe, tested: false, pending: None };
    Added { port, is_possible }
}

fn add_output(circuit: &mut Circuit, channel: &Channel, ty: &Type, users: &Users) -> Added {
    let name = |suffix: &str| format!("{}_{suffix}", channel.name);
    let word = circuit.multiplex(&users.fills, PUSHED, ty.port_width() as u32);
    let mut leaving = Arrival { word, valid: circuit.any_commits(&users.fills) };
    let value = circuit.net.wire(&channel.name, ty.port_width() as u32);
    let data = circuit.net.output(&name("din"), value);
    let (is_possible, possible) = circuit.net.input(&name("full_n"), 1);
    if slack::suits(circuit.graph, channel, users) {
        leaving = slack::before_port(circuit, channel, users, leaving, is_possible);
    }
    circuit.net.assign(value, leaving.word);
    let strobe = circuit.net.output(&name("write"), leaving.valid);
    let port = StreamPort { direction: Direction::Output, data, possible, strobe, tested: false, pending: None };
    Added { port, is_possible }
}

/// The answer must not change while the task waits, because a request that depends on it may have been made.
pub(super) fn answer_test(circuit: &mut Circuit, test: Value, now: Net) {
    let region = circuit.graph[test].scope;
    let wire = circuit.values.wire(test);
    let is_testing = circuit.states.completes(region, circuit.graph.start(test));

    let net = &mut circuit.net;
    let has_waited = flags::declare(net, "has_waited");
    let waits = net.and_not(is_testing, circuit.tasks.run(region));
    let always = net.flag(true);
    let previous_answer = net.delayed("last_answer", always, wire);
    net.drive(has_waited, always, waits);
    let answer = net.select(has_waited, previous_answer, now);
    net.assign(wire, answer);
}

/// Tells the simulator when `test` finds the port of `stream` blocked. It costs no logic.
fn report_gap(circuit: &mut Circuit, test: Value, stream: &str) {
    let place = circuit.graph.place_of(test).unwrap_or("an unknown line".to_owned());
    let is_asked = circuit.any_commits(&[test]);
    let finds_gap = circuit.net.and(is_asked, circuit.values.wire(test));
    circuit.net.print(Purpose::Probe, finds_gap, &[text(format!("{PROBE}gap {stream} {place}\n"))], &[]);
}
