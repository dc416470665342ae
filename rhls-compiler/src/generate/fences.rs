//! Makes a fence or a volatile access wait until what came before it has been answered, or has left the module.

use super::Net;
use super::circuit::Circuit;
use crate::base::logic::Value;
use crate::ir::{ChannelId, Graph, MemoryId, ObjectId};
use crate::spec::directive::InterfaceMode;
use crate::spec::directive::interface::InterfaceRequest;

/// The nodes that may start only once `bus` has answered all requests. The port itself keeps its own in order.
pub(crate) fn waiting_for_bus(graph: &Graph, bus: MemoryId) -> Vec<Value> {
    let is_volatile = graph.tables.memories[bus].is_volatile;
    let mut waiting = Vec::new();
    for (node, op) in graph.operations() {
        let is_volatile_elsewhere = graph.is_volatile(node) && op.memory() != Some(bus);
        if graph.is_fence(node) || (is_volatile && is_volatile_elsewhere) {
            waiting.push(node);
        }
    }
    waiting
}

/// The nodes that may start only once all that was written to `channel` has left its adapter.
fn waiting_for_stream(graph: &Graph, channel: ChannelId, is_volatile: bool) -> Vec<Value> {
    let mut waiting = Vec::new();
    for (node, op) in graph.operations() {
        let is_watched_fence = graph.is_fence(node) && (graph.tables.has_fence || graph.tables.completion.is_some());
        let is_volatile_elsewhere = graph.is_volatile(node) && op.channel() != Some(channel);
        if is_watched_fence || (is_volatile && is_volatile_elsewhere) {
            waiting.push(node);
        }
    }
    waiting
}

/// Waits for the `writes` of a stream whose adapter has registers. Gives the name of the input that tells of those.
pub(crate) fn wait_for_adapter(
    circuit: &mut Circuit,
    channel: ChannelId,
    object: ObjectId,
    writes: &[Value],
) -> Option<String> {
    let graph = circuit.graph;
    let mode = InterfaceRequest::of(&graph.tables.objects[object].directives).other?;
    let is_volatile = graph.is_volatile(*writes.first()?);
    let waiting = waiting_for_stream(graph, channel, is_volatile);
    // The core's own ports are those of `ap_fifo`.
    if waiting.is_empty() || !mode.is_handshake() || mode.kind == InterfaceMode::Fifo {
        return None;
    }
    let (is_pending, port) = circuit.net.input(&format!("{}_pending", graph.tables.channels[channel].name), 1);
    wait_for_answers(circuit, &waiting, writes, is_pending);
    Some(port)
}

/// Holds `waiting` back while `is_unanswered`. A task that runs beside them, and has `requests`, has its own order.
pub(crate) fn wait_for_answers(circuit: &mut Circuit, waiting: &[Value], requests: &[Value], is_unanswered: Net) {
    for &node in waiting {
        let happens = circuit.happens(node);
        let is_of_another_task = circuit.tasks.runs_beside(&mut circuit.net, requests, node);
        let is_pending = circuit.net.and_not(is_unanswered, is_of_another_task);
        let waits = circuit.tasks.wait_while(&mut circuit.net, circuit.graph[node].scope, happens, is_pending);
        circuit.waits.note_answer(waits);
    }
}
