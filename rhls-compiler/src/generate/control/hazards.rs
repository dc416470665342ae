//! Stalls an access of a pipeline while an earlier iteration has yet to make one to the same word.

use std::collections::BTreeMap;

use crate::base::logic::{Scope, Value};
use crate::generate::circuit::Circuit;
use crate::generate::values::Moment;
use crate::generate::{Net, flags};
use crate::ir::operands::WordOperands;
use crate::ir::{Graph, MemoryKind};
use crate::schedule::Interlock;

/// The registers that tell whether any iteration is in the way. With the flag of the step they fill one LUT.
const SUMMARIES: usize = 3;

/// Adds the hazards to the reasons for which each pipeline stalls, and drives its sections. No reason may come later.
pub(crate) fn build_stalls(circuit: &mut Circuit) {
    let graph = circuit.graph;
    for region in graph.live_regions() {
        if !circuit.states.can_stall(region) {
            continue;
        }
        circuit.enter(region);
        let pipeline = graph.pipeline(region).expect("only a pipeline has cuts");
        for &cut in &pipeline.cuts {
            let is_at_cut = |interlock: &&Interlock| graph.start(interlock.later) == cut;
            let interlocks: Vec<&Interlock> = pipeline.interlocks.iter().filter(is_at_cut).collect();
            if interlocks.is_empty() {
                continue;
            }
            if pipeline.checks_ahead {
                let has_hazard = detect_hazards_ahead(circuit, region, cut, &interlocks);
                circuit.states.stall_while(region, cut, has_hazard);
            } else {
                for interlock in interlocks {
                    let has_hazard = detect_hazard(circuit, interlock);
                    circuit.states.stall_while(region, cut, has_hazard);
                }
            }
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
    let (is_due, conflicts) = compare(circuit, interlock, 0);
    let has_conflict = circuit.net.any(&conflicts);
    circuit.net.and(is_due, has_conflict)
}

/// As [`detect_hazard`] for all the `interlocks` at `cut`, but from registers.
///
/// An iteration that enters the cut marks those in its way. The marks move on with them, and it waits until none is left.
fn detect_hazards_ahead(circuit: &mut Circuit, region: Scope, cut: u32, interlocks: &[&Interlock]) -> Net {
    let mut found = BTreeMap::<u32, Vec<Net>>::new();
    for interlock in interlocks {
        let (is_due, conflicts) = compare(circuit, interlock, 1);
        for (access, conflict) in interlock.pending.iter().zip(conflicts) {
            found.entry(access.step).or_default().push(circuit.net.and(is_due, conflict));
        }
    }

    let (states, net) = (&circuit.states, &mut circuit.net);
    let enters = states.advances(net, region, cut - 1);
    let last = *found.keys().last().expect("an interlock has a pending access");
    let mut moves_in = net.flag(false);
    let mut next_marks = Vec::new();
    for step in cut + 1..=last {
        let mark = flags::declare(net, "in_the_way");
        let has_conflict = net.any(&found.remove(&step).unwrap_or_default());
        let moves = states.may_enter(net, region, step);
        let is_found = net.and(enters, has_conflict);
        let stays = net.and_not(mark, moves);
        let next = net.any(&[is_found, moves_in, stays]);
        flags::drive_always(net, mark, next);
        next_marks.push(next);
        moves_in = net.and(mark, moves);
    }
    let mut summaries = Vec::new();
    for group in next_marks.chunks(next_marks.len().div_ceil(SUMMARIES)) {
        let any_of_group = net.any(group);
        summaries.push(flags::delayed(net, "hazard", any_of_group));
    }
    let is_any_marked = net.any(&summaries);
    net.and(states.valid(region, cut), is_any_marked)
}

/// Looks at the accesses so many steps `ahead` of their own. Gives whether the later is due, and whether each pending one
/// is to its word.
fn compare(circuit: &mut Circuit, interlock: &Interlock, ahead: u32) -> (Net, Vec<Net>) {
    let width = compared_bits(circuit.graph, interlock.later);
    let start = circuit.graph.start(interlock.later);
    let later = in_flight(circuit, interlock.later, start - ahead, interlock.is_guarded, width);
    let mut conflicts = Vec::new();
    for access in &interlock.pending {
        let earlier = in_flight(circuit, interlock.earlier, access.step - ahead, access.is_guard_known, width);
        let is_same_word = circuit.net.eq(later.index, earlier.index);
        conflicts.push(circuit.net.and(earlier.is_pending, is_same_word));
    }
    (later.is_pending, conflicts)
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
