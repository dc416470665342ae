//! What `hls::task` needs beyond being a process: [`locals`] gives each task its own variables.

pub(crate) mod locals;

use inkwell::module::Module;

use crate::llvm::api::{ModuleExt, Opcode, Value};

/// Whether `function` starts a task, as a constructor or a call operator. Only its name tells.
fn is_start(function: Value) -> bool {
    let name = function.name();
    let is_member = ["_ZN3hls4taskC", "_ZN3hls4taskcl"].iter().any(|start| name.starts_with(start));
    function.is_function() && is_member && function.parameters().len() > 1
}

/// Drops the flag by which C++ constructs an `hls_thread_local` task only in the first call. A task has one of its own.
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
                _ if user.is(Opcode::LLVMLoad) => user.replace(user.ty().zero()),
                _ => {}
            }
        }
    }
}
