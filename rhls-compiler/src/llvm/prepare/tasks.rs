//! Refuses networks of `hls::task` in which values flow backwards.
//!
//! Vitis runs its tasks for ever, side by side. `hls_task.h` makes each a loop in its place in the program, which is
//! the same only if no task waits for what later code writes.

use std::collections::HashSet;

use inkwell::module::Module;

use super::reachable;
use super::streams::Use;
use crate::llvm::debug;
use crate::llvm::ir::{ModuleExt, Value};
use crate::{Diagnostic, Diagnostics};

/// Whether the kernel has any. Only their names tell, so nothing may have been inlined yet.
pub(super) fn are_used(entry: Value) -> bool {
    reachable(vec![entry], &[]).iter().any(|function| function.name().starts_with("_ZN3hls4task"))
}

/// Fails for each stream that is written after its last read. Everything has been inlined into `entry`.
pub(super) fn check(module: &Module<'_>, entry: Value) -> Result<(), Diagnostics> {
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
    Diagnostics::check(errors)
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
