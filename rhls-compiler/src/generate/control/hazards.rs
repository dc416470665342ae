//! Stalls an access of a pipeline while an earlier iteration has yet to make one to the same word.

use crate::base::logic::Value;
use crate::generate::Net;
use crate::generate::circuit::Circuit;
use crate::generate::values::Moment;
use crate::ir::operands::WordOperands;
use crate::ir::{Graph, MemoryKind};
use crate::schedule::Interlock;

/// Adds the hazards to the reasons for which each pipeline stalls, and drives its sections. No reason may come later.
pub(crate) fn build_stalls(circuit: &mut Circuit) {
    let graph = circuit.graph;
    for region in graph.live_regions() {
        if !circuit.states.can_stall(region) {
            continue;
        }
        circuit.enter(region);
        let pipeline = graph.pipeline(region).expect("only a pipeline has cuts");
        for interlock in &pipeline.interlocks {
            let has_hazard = detect_hazard(circuit, interlock);
            circuit.states.stall_while(region, graph.start(interlock.later), has_hazard);
        }
        circuit.states.drive_stalls(&mut circuit.net, region, pipeline.interval);
    }
}

/// An access, as far as it is known in some step of its iteration.
struct InFlight {
    is_pending: Net,
    index: Net,
}

/// High while the later access is due, and an earlier one to its word is pending.
fn detect_hazard(circuit: &mut Circuit, interlock: &Interlock) -> Net {
    let width = compared_bits(circuit.graph, interlock.later);
    let start = circuit.graph.start(interlock.later);
    let later = in_flight(circuit, interlock.later, start, interlock.is_guarded, width);
    let mut earlier = Vec::new();
    for access in &interlock.pending {
        earlier.push(in_flight(circuit, interlock.earlier, access.step, access.is_guard_known, width));
    }

    let net = &mut circuit.net;
    let mut conflicts = Vec::new();
    for access in earlier {
        let is_same_word = net.eq(later.index, access.index);
        conflicts.push(net.and(access.is_pending, is_same_word));
    }
    let has_conflict = net.any(&conflicts);
    net.and(later.is_pending, has_conflict)
}

fn compared_bits(graph: &Graph, access: Value) -> u32 {
    let memory = &graph.tables.memories[graph.memory_of(access).expect("an access")];
    match memory.kind {
        MemoryKind::Bus => Interlock::COMPARED_BITS,
        MemoryKind::Register => 0,
        _ => memory.address_width().min(Interlock::COMPARED_BITS),
    }
}

fn in_flight(circuit: &mut Circuit, access: Value, step: u32, is_guard_known: bool, width: u32) -> InFlight {
    let graph = circuit.graph;
    let node = &graph[access];
    let operands = WordOperands::new(&node.inputs);
    let moment = Moment::During(node.scope, step);
    let valid = circuit.states.valid(node.scope, step);
    let guard = if is_guard_known { circuit.value_at(operands.guard, moment) } else { valid };
    let index = circuit.value_at(operands.index, moment);
    InFlight { is_pending: circuit.net.and(valid, guard), index: circuit.net.resize(index, width) }
}
