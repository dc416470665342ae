//! Refuses the networks of `hls::task` that a sequence of loops cannot stand for.
//!
//! Each loop runs for as long as its task's first stream has values. That is the same as a thread only if the task
//! does nothing without such a value, ends each round, and waits for nothing that later code writes.

use std::collections::HashSet;

use indexmap::IndexSet;
use inkwell::module::Module;

use crate::base::{Diagnostic, Diagnostics, Span};
use crate::llvm::api::cfg::{Loop, Loops};
use crate::llvm::api::{Block, ModuleExt, Opcode, Value, debug};
use crate::llvm::runtime::streams::Use;

/// `sites` are where the tasks start. Everything has been inlined into `entry`.
pub(crate) fn check(module: &Module<'_>, entry: Value, sites: &IndexSet<Span>) -> Result<(), Diagnostics> {
    let loops = Loops::of(entry);
    let endless = loops.all.iter().filter(|candidate| is_endless(candidate)).map(|endless| {
        Diagnostic::error("this loop never ends, so the other tasks and the rest of the kernel would never run")
            .at(debug::loop_span(endless), "")
            .help(
                "remove the loop and keep its state in `static` variables: a task's function is called again and again",
            )
    });
    Diagnostics::check(endless.collect())?;

    let mut errors = Vec::new();
    for test in entry.instructions().into_iter().filter(|call| Use::of(*call) == Some(Use::Empty)) {
        let is_of_task = debug::span(test).is_some_and(|span| sites.contains(&span));
        let round = loops.around(test.block()).next().filter(|around| around.way_out(test.block()).is_some());
        if is_of_task && let Some(work) = round.and_then(|round| work_without_input(module, round, test)) {
            errors.push(
                Diagnostic::error(
                    "this task can work without reading its first stream, but runs only while that has values",
                )
                .at(debug::span(test), "")
                .at(debug::blame(work), "this would have to wait for it")
                .help("make the first stream an input that the task's function reads in every call"),
            );
        }
    }
    Diagnostics::check(errors)?;
    Diagnostics::check(backward_flows(module, entry))
}

/// Whether nothing but a trap leads out of a loop.
fn is_endless(candidate: &Loop) -> bool {
    let mut targets = candidate.blocks.iter().flat_map(|block| block.successors());
    targets.all(|target| candidate.blocks.contains(&target) || target.terminator().is(Opcode::LLVMUnreachable))
}

/// A read or write on a way through `round` that does not read the stream of `test`.
fn work_without_input(module: &Module<'_>, round: &Loop, test: Value) -> Option<Value> {
    let stream = |call: Value| module.layout().split(call.operand(0));
    let takes_input = |call: &Value| Use::of(*call) == Some(Use::Read) && stream(*call) == stream(test);
    let mut idle = round.blocks.clone();
    idle.retain(|block| !block.instructions().iter().any(takes_input));

    let after = |start: Block| {
        let (mut found, mut pending) = (IndexSet::new(), vec![start]);
        while let Some(block) = pending.pop() {
            if idle.contains(&block) && found.insert(block) {
                pending.extend(block.successors().into_iter().filter(|next| *next != round.header));
            }
        }
        found
    };
    let is_work = |call: &Value| matches!(Use::of(*call), Some(Use::Read | Use::Write));
    let mut work = after(round.header).into_iter().flat_map(Block::instructions).filter(is_work);
    work.find(|call| after(call.block()).iter().any(|block| round.latches.contains(block)))
}

/// An error for each stream that is written after its last read.
fn backward_flows(module: &Module<'_>, entry: Value) -> Vec<Diagnostic> {
    let stream = |call: Value| module.layout().split(call.operand(0));
    let calls = |what: Use| entry.instructions().into_iter().filter(move |call| Use::of(*call) == Some(what));
    let reads: Vec<Value> = calls(Use::Read).collect();
    let (mut refused, mut errors) = (HashSet::new(), Vec::new());
    for write in calls(Use::Write) {
        let own: Vec<Value> = reads.iter().copied().filter(|read| stream(*read) == stream(write)).collect();
        if !own.is_empty() && !leads_to_any(write, &own) && refused.insert(stream(write)) {
            errors.push(
                Diagnostic::error(
                    "values flow backwards between tasks, and rhls runs tasks in the order of the source",
                )
                .at(debug::blame(write), "this fills the stream")
                .at(debug::blame(own[0]), "which this earlier code empties")
                .help(
                    "declare each `hls::task` after the code that feeds it; \
                         make the tasks of a feedback loop one, with the value in a `static` variable",
                ),
            );
        }
    }
    errors
}

/// Whether one of `targets` can run after `start`.
fn leads_to_any(start: Value, targets: &[Value]) -> bool {
    let rest = start.block().instructions().into_iter().skip_while(|instruction| *instruction != start);
    let (mut pending, mut later) = (start.block().successors(), HashSet::new());
    while let Some(block) = pending.pop() {
        if later.insert(block) {
            pending.extend(block.successors());
        }
    }
    targets.iter().any(|target| later.contains(&target.block()) || rest.clone().any(|next| next == *target))
}
