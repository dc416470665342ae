//! Lets a wide pipeline stop some cycles after its output is full, so that its enable can come from a register.
//!
//! The queue gets slots for what is pushed meanwhile, and an output port gets a queue. The task then stops whatever it is
//! doing, but only once the queue holds more than it could have without those slots. So it would have waited anyway.

use super::Users;
use crate::base::logic::Scope;
use crate::generate::circuit::Circuit;
use crate::generate::ring::{Arrival, Ring};
use crate::generate::scheduled::ScheduledGraph;
use crate::generate::{Net, flags};
use crate::ir::{Channel, ChannelKind, Op};
use crate::netlist::Style;

/// The pushes that may still come: one that crowds the queue, and one for each register on the way to the enable.
pub(super) const SLOTS: u64 = 3;
/// A shallower queue would run dry before its task has started again.
pub(super) const LEAST_DEPTH: u64 = 16;

/// Whether the pushes of `channel` may run on.
pub(super) fn suits(graph: &ScheduledGraph, channel: &Channel, users: &Users) -> bool {
    let Some(first) = users.fills.first() else { return false };
    let task = graph.task_of(graph[*first].scope);
    let is_plain =
        |fill: &Net| matches!(graph.other(*fill), Some(Op::Push(_))) && graph.task_of(graph[*fill].scope) == task;
    graph.has_slack()
        && !matches!(channel.kind, ChannelKind::Turns(_))
        && (channel.port().is_none() || ends_with_empty_step(graph))
        && users.fills.iter().all(is_plain)
        && users.tests.iter().all(|test| graph.task_of(graph[*test].scope) != task)
}

/// Whether the kernel's last step does nothing, so that it can wait there for the queues of its ports.
fn ends_with_empty_step(graph: &ScheduledGraph) -> bool {
    let body = graph.body(Scope::TOP);
    body.slots.values().all(|slot| slot.finish + 1 < body.len())
}

/// Whether nothing in the kernel relies on a value having left when its push is over.
pub(crate) fn is_allowed(graph: &ScheduledGraph) -> bool {
    let is_ordered = |(node, op): (Net, &Op)| *op == Op::Abort || graph.is_fence(node) || graph.is_volatile(node);
    let tables = &graph.tables;
    let has_checks = !tables.alignment_checks.is_empty() || !tables.overlap_checks.is_empty();
    let has_port = tables.channels.values().any(|channel| channel.port().is_some());
    graph.pipeline(Scope::TOP).is_none()
        && tables.completion.is_none()
        && !(has_checks && has_port)
        && !graph.operations().any(is_ordered)
}

/// Stops the task of the `users` that fill a queue soon after that is crowded. `taken` counts its slots that are not free.
pub(super) fn stop_when_crowded(circuit: &mut Circuit, users: &Users, depth: u64, taken: Net) {
    let (graph, push, net) = (circuit.graph, users.fills[0], &mut circuit.net);
    let most = net.int_like(taken, depth - SLOTS);
    let is_crowded = net.ult(most, taken);
    let was_crowded = flags::delayed(net, "crowded", is_crowded);
    let is_stopped = circuit.tasks.stop_after(net, graph[push].scope, was_crowded);
    let waits = net.and(is_crowded, is_stopped);
    circuit.waits.note_channel(graph, push, waits, "full");
}

/// Puts a queue behind the pushes of an output port, which `takes` a value whenever it can. Gives what leaves.
pub(super) fn before_port(
    circuit: &mut Circuit,
    channel: &Channel,
    users: &Users,
    pushed: Arrival,
    takes: Net,
) -> Arrival {
    let (net, ring) = (&mut circuit.net, Ring::new(&channel.name, LEAST_DEPTH));
    let leaves = net.wire(&format!("{}_leaves", channel.name), 1);
    let (oldest, end) = (ring.counter(net, "oldest", leaves), ring.counter(net, "end", pushed.valid));
    let word = ring.storage(net, Style::Lut, pushed, end, oldest);
    let level = ring.level(net, pushed.valid, leaves);
    let is_taken = net.and(level.has_any, takes);
    net.assign(leaves, is_taken);

    stop_when_crowded(circuit, users, LEAST_DEPTH, level.count);
    let is_last = circuit.net.eq_int(level.count, 1);
    let empties = circuit.net.and(is_last, takes);
    let keeps_any = circuit.net.and_not(level.has_any, empties);
    circuit.delay_return(keeps_any);
    circuit.waits.note_answer(level.has_any);
    Arrival { valid: leaves, word }
}
