//! The end of the values of an `rhls::channel`, which its sender marks when it is dropped.
//!
//! The mark is one more word, with its top bit set. If no sender is ever dropped, as in a process that runs for ever, the
//! receiver need not look for it.

use std::collections::HashSet;

use inkwell::module::Module;

use super::{Use, calls_of};
use crate::llvm::api::cfg::control_flow;
use crate::llvm::api::{Builder, ModuleExt, Opcode, Ty, Value};

fn word_for(module: &Module<'_>, element: Ty) -> Ty {
    module.int(element.int_bits().expect("an element is an integer") + 1)
}

pub(super) fn send(module: &Module<'_>, builder: &Builder, stream: Value, value: Value) {
    let word = builder.resize(value, word_for(module, value.ty()), false);
    Use::Write.build(module, builder, module.void(), &[stream, word]);
}

pub(super) fn close(module: &Module<'_>, builder: &Builder, stream: Value, element: Ty) {
    let word = word_for(module, element);
    let top = word.int(element.int_bits().expect("an element is an integer").into());
    let mark = builder.binary(Opcode::LLVMShl, word.int(1), top);
    Use::Close.build(module, builder, module.void(), &[stream, mark]);
}

pub(super) struct Received {
    pub(super) value: Value,
    pub(super) is_end: Value,
}

pub(super) fn receive(module: &Module<'_>, builder: &Builder, stream: Value, element: Ty) -> Received {
    let word = Use::Read.build(module, builder, word_for(module, element), &[stream]);
    let top = word.ty().int(element.int_bits().expect("an element is an integer").into());
    let is_mark = builder.resize(builder.binary(Opcode::LLVMLShr, word, top), module.int(1), false);
    let is_end = Use::Receive.build(module, builder, module.int(1), &[stream, is_mark]);
    Received { value: builder.resize(word, element, false), is_end }
}

/// Tells the receivers of the channels that are never closed. Says whether there were any.
pub(crate) fn drop_ends_that_never_come(module: &Module<'_>, entry: Value) -> bool {
    let is_known = |call: &Value| call.function() == entry && Use::of(call.operand(0)) == Some(Use::New);
    let mut tests = calls_of(module, Use::Receive);
    if tests.is_empty() || !calls_of(module, Use::Close).iter().all(is_known) {
        return false;
    }
    let closed = closed_channels(entry);
    tests.retain(|test| is_known(test) && !closed.contains(&test.operand(0)));
    for &test in &tests {
        test.replace(test.ty().zero());
    }
    !tests.is_empty()
}

/// Those that may be closed. In a ring of processes that each end only when the one before has, none is.
fn closed_channels(entry: Value) -> HashSet<Value> {
    let order = control_flow(entry).1;
    let (mut closed, mut reached) = (HashSet::new(), HashSet::from([order[0]]));
    loop {
        let known = closed.len() + reached.len();
        for block in &order {
            if !reached.contains(block) {
                continue;
            }
            let closes = block.instructions().into_iter().filter(|call| Use::of(*call) == Some(Use::Close));
            closed.extend(closes.map(|close| close.operand(0)));
            let successors = block.successors();
            match block.condition().and_then(|condition| evaluate(condition, &closed)) {
                Some(holds) => reached.extend([successors[usize::from(!holds)]]),
                None => reached.extend(successors),
            }
        }
        if closed.len() + reached.len() == known {
            return closed;
        }
    }
}

/// What `condition` is while only the `closed` channels end, if that settles it.
fn evaluate(condition: Value, closed: &HashSet<Value>) -> Option<bool> {
    let operand = |position: usize| evaluate(condition.operand(position), closed);
    if Use::of(condition) == Some(Use::Receive) {
        let channel = condition.operand(0);
        return (Use::of(channel) == Some(Use::New) && !closed.contains(&channel)).then_some(false);
    }
    match condition.opcode() {
        Some(Opcode::LLVMXor) => Some(operand(0)? != operand(1)?),
        Some(Opcode::LLVMOr) => operand(0).zip(operand(1)).map(|(left, right)| left || right),
        Some(Opcode::LLVMAnd) => operand(0).zip(operand(1)).map(|(left, right)| left && right),
        Some(Opcode::LLVMSelect) => operand(if operand(0)? { 1 } else { 2 }),
        _ => condition.unsigned().map(|number| number != 0),
    }
}

/// Leaves plain reads and writes.
pub(crate) fn keep_other_ends(module: &Module<'_>) {
    for test in calls_of(module, Use::Receive) {
        test.replace(test.operand(1));
    }
    for close in calls_of(module, Use::Close) {
        Use::Write.build(module, &Builder::before(close), module.void(), &close.arguments());
        close.erase();
    }
}
