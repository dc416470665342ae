//! Tells a simulator when a process that polls has nothing left to do. It costs no logic.
//!
//! Such a process never waits. It counts as waiting once it has polled in vain for long, while no value has moved anywhere.

use indexmap::IndexMap;

use crate::base::bits::{Bits, index_width};
use crate::base::logic::{Scope, Value};
use crate::generate::Net;
use crate::generate::circuit::Circuit;
use crate::ir::{IDLE_POLLS, Op, Question};

pub(crate) fn note_idle_processes(circuit: &mut Circuit) {
    let graph = circuit.graph;
    if graph.tables.processes.is_none() {
        return;
    }
    let mut transfers = Vec::new();
    let mut polls = IndexMap::<Scope, Vec<Value>>::new();
    for (node, op) in graph.operations() {
        if matches!(op, Op::Push(_) | Op::Pop(_) | Op::Fetch(..)) {
            transfers.push(node);
        } else if graph.is_poll(node) {
            polls.entry(graph.task_of(graph[node].scope)).or_default().push(node);
        }
    }
    if polls.is_empty() {
        return;
    }
    circuit.enter(Scope::TOP);
    let moves = circuit.any_commits(&transfers);
    for polls in polls.values() {
        let is_idle = count_polls_in_vain(circuit, polls, moves);
        circuit.waits.note_channel(graph, polls[0], is_idle, "polled in vain");
        circuit.waits.note_input(is_idle);
    }
}

/// High once `polls` have failed often enough since a value last `moves`.
fn count_polls_in_vain(circuit: &mut Circuit, polls: &[Value], moves: Net) -> Net {
    let graph = circuit.graph;
    let mut each = Vec::new();
    for &poll in polls {
        let is_asked = circuit.any_commits(&[poll]);
        // Any size may be the one that the process cannot use.
        let is_size = matches!(graph.other(poll), Some(Op::Test(_, Question::Size)));
        each.push(if is_size { is_asked } else { circuit.net.and(is_asked, circuit.values.wire(poll)) });
    }
    // A pipeline polls on while the last value passes through it.
    let deepest = polls.iter().map(|poll| graph.body(graph[*poll].scope).len()).max().unwrap_or(0);
    let limit = u64::from(IDLE_POLLS + deepest);

    let net = &mut circuit.net;
    let count = net.reset_register("polls_in_vain", Bits::zero(index_width(limit + 1)));
    let is_idle = net.eq_int(count, limit);
    let fails = net.any(&each);
    let counts = net.and_not(fails, is_idle);
    let changes = net.or(counts, moves);
    let incremented = net.add_int(count, 1);
    let next = net.select_int(moves, 0, incremented);
    net.drive(count, changes, next);
    is_idle
}
