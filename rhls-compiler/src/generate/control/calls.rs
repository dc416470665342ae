//! The end of a call, in a kernel whose calls overlap. Its last stage gives that as a push, with the outputs in the word.

use crate::base::bits::{Bits, index_width};
use crate::base::logic::{Scope, Value};
use crate::generate::Net;
use crate::generate::circuit::Circuit;
use crate::generate::interface::Handshake;
use crate::generate::scheduled::operand::PUSHED;
use crate::ir::{Completion, Graph, Op, Output};

fn push_of(graph: &Graph, completion: &Completion) -> Value {
    graph.operations().find(|(_, op)| **op == Op::Push(completion.channel)).expect("the last stage has it").0
}

/// Drives `done` and `idle`. The kernel's own region `is_unasked` while it has no call to start.
pub(super) fn complete(circuit: &mut Circuit, completion: &Completion, handshake: &Handshake, is_unasked: Net) {
    let done = circuit.any_commits(&[push_of(circuit.graph, completion)]);
    let net = &mut circuit.net;
    let under_way = net.reset_register("calls_under_way", Bits::zero(index_width(completion.most_calls + 1)));
    let [more, fewer] = [1, -1].map(|change| net.add_int(under_way, change));
    let next = net.select(done, fewer, more);
    let changes = net.xor(handshake.ready, done);
    net.drive(under_way, changes, next);

    let is_busy = net.nonzero(under_way);
    let idle = net.and_not(is_unasked, is_busy);
    net.assign(handshake.idle, idle);
    net.assign(handshake.done, done);
    // No call needs a later one to end.
    let waits_for_stages = net.and(is_unasked, is_busy);
    circuit.waits.note_blocked(Scope::TOP, waits_for_stages);
}

/// The `wanted` output while `done` is high, if the kernel has it.
pub(crate) fn output(circuit: &mut Circuit, completion: &Completion, wanted: Output) -> Option<Net> {
    let position = completion.outputs.iter().position(|(output, _)| *output == wanted)?;
    let low = completion.outputs[..position].iter().map(|(_, width)| width).sum();
    let word = circuit.operand(push_of(circuit.graph, completion), PUSHED);
    Some(circuit.net.extract(word, low, completion.outputs[position].1))
}
