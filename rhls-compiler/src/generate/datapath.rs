//! Gives each scheduled node the wire of its result. A node on shared hardware only joins the users of that.

use super::Net;
use super::channels::Channels;
use super::circuit::Circuit;
use super::memory::Memories;
use super::scheduled::ScheduledGraph;
use super::scheduled::operand::FIRST_ARGUMENT;
use super::units::Units;
use crate::base::logic::{Kind, Value};
use crate::device::timing::BlockProduct;
use crate::ir::{Op, Piece};
use crate::netlist::Purpose;

pub(crate) fn build(circuit: &mut Circuit, units: &mut Units, memories: &mut Memories, channels: &mut Channels) {
    let graph = circuit.graph;
    let nodes = scheduled_nodes(graph);
    for &node in &nodes {
        circuit.enter_at(node);
        let Some(wire) = build_node(circuit, units, memories, channels, node) else { continue };
        if let Some(name) = &graph[node].name {
            circuit.net.name(wire, name.clone());
        }
        circuit.values.define(node, wire);
    }
    // Whether a print happens may depend on its loop's exit test, which comes later in the order.
    for &node in &nodes {
        if let Some(Op::Print(pieces)) = graph.other(node) {
            build_print(circuit, node, pieces);
        }
    }
}

/// Operands come first in this order, so the search for one never recurses far.
fn scheduled_nodes(graph: &ScheduledGraph) -> Vec<Value> {
    let mut nodes = Vec::new();
    for region in graph.live_regions() {
        nodes.extend(&graph.regions[region].variables);
        nodes.extend(&graph.regions[region].nodes);
    }
    nodes.retain(|node| !graph.is_rematerialized(*node));
    nodes.sort_unstable();
    nodes
}

/// The result of `node`, if it has one.
fn build_node(
    circuit: &mut Circuit,
    units: &mut Units,
    memories: &mut Memories,
    channels: &mut Channels,
    node: Value,
) -> Option<Net> {
    let graph = circuit.graph;
    let width = graph.width(node);
    let op = match &graph[node].kind {
        Kind::Pure(op) => {
            let operands = circuit.operands(node);
            if let Some(block) = BlockProduct::of(graph, node, graph.finish(node) - graph.start(node)) {
                // One enable does for both registers, since a frozen step freezes those before it.
                let enable = circuit.states.may_enter(&mut circuit.net, graph[node].scope, graph.start(node) + 1);
                return Some(circuit.net.block_product(block, enable, [operands[0], operands[1]], width));
            }
            return Some(circuit.net.apply(op, width, &operands));
        }
        Kind::Other(op) => op,
    };
    let wire = match op {
        Op::Variable => circuit.net.register(graph.name_of(node), width),
        Op::Lookup(table) => memories.look_up(circuit, node, *table),
        Op::Load(memory, _) | Op::Store(memory, _) | Op::Fetch(memory, ..) => memories.access(circuit, node, *memory),
        Op::Operator(operator) => units.operate(circuit, node, *operator),
        Op::Module { name, latency } => {
            let operands = circuit.operands(node);
            let enable = if *latency > 0 { Some(circuit.tasks.run(graph[node].scope)) } else { None };
            circuit.net.user_module(name, enable, &operands, width)
        }
        Op::Pop(channel) => channels.head(circuit, *channel),
        Op::Test(..) => circuit.net.wire("answer", width),
        Op::Loop(_) | Op::Call(_) | Op::Push(_) | Op::Clear(_) | Op::Print(_) | Op::Abort | Op::Fence => return None,
        op => unreachable!("{op:?} floats, or was lowered"),
    };
    Some(wire)
}

fn build_print(circuit: &mut Circuit, node: Value, pieces: &[Piece]) {
    let region = circuit.graph[node].scope;
    circuit.enter_at(node);
    let happens = circuit.happens(node);
    let operands = circuit.operands(node);
    let enable = circuit.while_running(region, happens);
    circuit.net.print(Purpose::Text, enable, pieces, &operands[FIRST_ARGUMENT..]);
}
