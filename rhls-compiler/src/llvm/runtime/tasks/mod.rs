//! The tasks of `hls_task.h`.
//!
//! Vitis runs its tasks for ever, side by side, each as a thread. The header makes each a loop in its place in the
//! program. [`order`] refuses the networks for which that differs, and [`locals`] gives each task its own variables.

pub(crate) mod locals;
pub(crate) mod order;

use indexmap::IndexSet;
use inkwell::module::Module;

use crate::base::Span;
use crate::llvm::api::{ModuleExt, Opcode, Value, debug};
use crate::llvm::legalize::reachable;

/// Whether `function` starts a task, as a constructor or a call operator. Only its name tells.
fn is_start(function: Value) -> bool {
    let name = function.name();
    let is_member = ["_ZN3hls4taskC", "_ZN3hls4taskcl"].iter().any(|start| name.starts_with(start));
    function.is_function() && is_member && function.parameters().len() > 1
}

/// Where the kernel starts its tasks, if it has any. Nothing may have been inlined yet.
pub(crate) fn sites(entry: Value) -> Option<IndexSet<Span>> {
    let starts: Vec<Value> = reachable(vec![entry], &[]).into_iter().filter(|global| is_start(*global)).collect();
    if starts.is_empty() {
        return None;
    }
    Some(starts.into_iter().flat_map(Value::calls).filter_map(debug::span).collect())
}

/// Lets a task that is `hls_thread_local` or `static` run in every call. C++ would construct it only in the first.
pub(crate) fn restart_in_each_call(module: &Module<'_>) {
    let starts = module.functions().into_iter().filter(|function| is_start(*function));
    for start in starts.flat_map(Value::calls) {
        let mut task = start.operand(0).base();
        if task.callee().is_some_and(|callee| callee.stem() == "threadlocal") {
            task = task.operand(0);
        }
        let symbol = task.name();
        let guard = symbol.strip_prefix("_Z").and_then(|rest| module.variable(&format!("_ZGV{rest}")));
        for user in guard.into_iter().flat_map(Value::users) {
            match user.callee().map(Value::name).as_deref() {
                Some("__cxa_guard_acquire") => user.replace(user.ty().int(1)),
                Some("__cxa_guard_release" | "__cxa_guard_abort") => user.erase(),
                _ if user.is(Opcode::LLVMStore) => user.erase(),
                _ => {}
            }
        }
    }
}
