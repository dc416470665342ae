//! Makes a process of each stage of a `dataflow` kernel that has no start and no done.
//!
//! ```text
//! kernel() { first(in, s); second(s, out); }    =>    for (;;) first(in, s);  beside  for (;;) second(s, out);
//! ```
//!
//! Calling the kernel again and again calls each stage again and again. If only streams join the stages, nothing but a
//! test of a stream can tell that they no longer take turns.

use std::collections::HashSet;

use inkwell::module::Module;

use super::{Marker, replace_by_process, sharing};
use crate::base::Diagnostic;
use crate::ir::Role;
use crate::llvm::api::cfg::{Dominators, Loop, Loops};
use crate::llvm::api::{ModuleExt, Opcode, Value, debug};
use crate::llvm::legalize::{reachable, unroll};
use crate::llvm::runtime::streams::Use;
use crate::spec::signature::{Kernel, Passing};

/// `top` is the kernel's own function. Gives a warning if it calls stages, but they have to take turns.
pub(crate) fn make_processes(
    module: &Module<'_>,
    kernel: &Kernel,
    entry: Value,
    top: Value,
) -> Result<Option<Diagnostic>, Diagnostic> {
    if stages_of(top).is_none_or(|stages| stages.len() < 2) {
        return Ok(None);
    }
    let in_turns = |cause: &str| {
        Diagnostic::warning(format!(
            "the stages of `{}` cannot each run for ever, so they start together: {cause}",
            kernel.name
        ))
    };
    if let Some(argument) = kernel.arguments.iter().find(|it| !matches!(it.passing, Passing::Stream | Passing::Value)) {
        let warning = in_turns(&format!("`{}` is neither a stream nor a value", argument.name));
        return Ok(Some(warning.at(argument.span.clone(), "").help("pass it through a stream, or remove `dataflow`")));
    }

    let copy = module.clone();
    let in_copy = |function: Value| copy.function(&function.name()).expect("a copy has the same functions");
    convert(&copy, in_copy(top));
    if let Some(Diagnostic { message, labels, help, .. }) = sharing::find(&copy, in_copy(entry))?.into_iter().next() {
        return Ok(Some(Diagnostic { labels, help, ..in_turns(&message) }));
    }
    let uses: Vec<Value> = in_copy(entry).instructions().into_iter().filter(|call| Use::of(*call).is_some()).collect();
    let takes_input = |call: &Value| Use::of(*call) == Some(Use::Read) && call.operand(0).base().is_parameter();
    if !uses.iter().any(takes_input) {
        let warning = in_turns("no stream argument sets their pace").at(kernel.span.clone(), "");
        return Ok(Some(warning.help("give the kernel an input stream, or make each stage an `hls::task`")));
    }
    if let Some(user) = may_leave_values(&copy, in_copy(entry), &uses) {
        let warning = in_turns("each call would drop what is left in a local stream").at(debug::blame(user), "");
        return Ok(Some(warning.help("declare the stream `static`")));
    }
    convert(module, top);
    Ok(None)
}

/// One of `uses` that is of a local stream, unless each of those has just one write and one read in every round.
fn may_leave_values(module: &Module<'_>, entry: Value, uses: &[Value]) -> Option<Value> {
    let (loops, dominators) = (Loops::of(entry), Dominators::of(entry));
    let is_once_a_round = |call: Value| {
        let mut around = loops.around(call.block()).take(1).flat_map(Loop::instructions);
        let Some(round) = around.find(|it| Marker::of(*it) == Some(Marker::Round)) else { return false };
        dominators.dominates(call.block(), round.block())
    };
    let mut local = uses.iter().copied().filter(|call| {
        matches!(Use::of(*call), Some(Use::Read | Use::Write)) && call.operand(0).base().is(Opcode::LLVMAlloca)
    });
    let mut ends = HashSet::new();
    local.find(|call| {
        !is_once_a_round(*call)
            || !ends.insert((module.layout().split(call.operand(0)), Use::of(*call) == Some(Use::Write)))
    })
}

fn convert(module: &Module<'_>, top: Value) {
    for call in stages_of(top).expect("it has been looked at") {
        replace_by_process(module, call, Role::Stage, call.called(), &call.arguments());
    }
}

/// The calls of stages, if `network` does nothing else. A function that only calls stages stands for those.
fn stages_of(network: Value) -> Option<Vec<Value>> {
    let loops = Loops::of(network);
    let is_replicated = loops.all.iter().all(unroll::is_to_be_removed);
    let branches = network.blocks().into_iter().filter(|block| block.successors().len() > 1).count();
    if !network.result_type().is_void() || !is_replicated || branches > loops.all.len() || unroll::is_pipeline(network)
    {
        return None;
    }
    let mut stages = Vec::new();
    for instruction in network.instructions() {
        if !moves_values(instruction) {
            if changes_state(instruction) {
                return None;
            }
            continue;
        }
        let stage = instruction.callee().filter(|callee| !callee.is_declaration() && instruction.ty().is_void())?;
        if debug::span(stage).is_none_or(|span| debug::is_library(&span.file)) || calls(stage).contains(&network) {
            return None;
        }
        match stages_of(stage).filter(|inner| inner.len() > 1 && stage.calls().len() == 1) {
            Some(inner) => stages.extend(inner),
            None => stages.push(instruction),
        }
    }
    Some(stages)
}

/// `function`, and all that it may call.
fn calls(function: Value) -> Vec<Value> {
    reachable(vec![function], &[]).into_iter().filter(|global| global.is_function()).collect()
}

fn instructions_behind(call: Value) -> impl Iterator<Item = Value> {
    let callees = call.callee().map(calls).unwrap_or_default();
    callees.into_iter().flat_map(Value::instructions).chain([call])
}

/// Whether `instruction` may read, write or test a stream.
fn moves_values(instruction: Value) -> bool {
    let is_traffic =
        |it: Value| matches!(Use::of(it), Some(Use::Read | Use::Write | Use::Empty | Use::Full | Use::Length));
    instructions_behind(instruction).any(is_traffic)
}

/// Whether `instruction` may do something that has to happen once for each round of the stages.
fn changes_state(instruction: Value) -> bool {
    instructions_behind(instruction).any(|it| {
        let is_static = |operand: &Value| operand.base().is_variable() && !operand.base().is_read_only();
        let prints = it.callee().is_some_and(|callee| callee.name().contains("printf"));
        prints || it.is(Opcode::LLVMStore) && is_static(&it.operand(1)) || it.is_transfer() && is_static(&it.operand(0))
    })
}
