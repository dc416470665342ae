//! Sorts global variables into constants, the kernel's own state, and state that it shares with software.
//!
//! This must come before optimisation: once `main` is gone, a variable that only `main` writes looks like a constant.

use std::collections::HashSet;

use indexmap::IndexSet;
use inkwell::module::Module;

use super::escape::Uses;
use super::{Shared, types};
use crate::llvm::debug;
use crate::llvm::ir::{Linkage, ModuleExt, Value};
use crate::signature::Kernel;

/// The functions and variables that `roots` refer to, directly or not, without passing through `barriers`.
pub(crate) fn reachable(roots: Vec<Value>, barriers: &[Value]) -> IndexSet<Value> {
    let mut seen: HashSet<Value> = barriers.iter().copied().collect();
    let (mut found, mut pending) = (IndexSet::new(), roots);
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        if value.is_function() {
            let operands = value.instructions().into_iter().flat_map(Value::operands);
            pending.extend(operands.filter(|operand| operand.is_constant()));
        } else {
            pending.extend(value.operands());
        }
        if value.is_function() || value.is_variable() {
            found.insert(value);
        }
    }
    found
}

/// Whether another object file could name it. Inline functions and templates are defined wherever they are used.
fn is_exported(global: Value) -> bool {
    use Linkage::{LLVMCommonLinkage, LLVMExternalLinkage, LLVMWeakAnyLinkage, LLVMWeakODRLinkage};
    matches!(global.linkage(), LLVMExternalLinkage | LLVMCommonLinkage | LLVMWeakAnyLinkage | LLVMWeakODRLinkage)
}

/// Makes the shared variables declarations, and everything else but `entry` internal. `top` is the kernel itself.
pub(super) fn sort(module: &Module<'_>, kernel: &Kernel, entry: Value, top: Value) -> Vec<Shared> {
    let main = module.function("main").filter(|main| !main.is_declaration());
    let globals = || module.definitions().into_iter().chain(module.variables());
    let mut roots = match main {
        Some(main) => vec![main],
        None => globals().chain(module.aliases()).filter(|global| is_exported(*global)).collect(),
    };
    roots.extend(["llvm.global_ctors", "llvm.global_dtors"].into_iter().filter_map(|name| module.variable(name)));
    let software = reachable(roots, &[entry, top]);
    let hardware = reachable(vec![entry], &[]);
    for name in ["llvm.used", "llvm.compiler.used", "llvm.global.annotations"] {
        module.variable(name).into_iter().for_each(Value::delete);
    }

    let (mut shared, mut leaked) = (Vec::new(), Vec::new());
    for variable in module.variables().into_iter().filter(|variable| hardware.contains(variable)) {
        if variable.is_declaration() {
            shared.push(variable);
        } else if !variable.is_read_only() {
            let uses = Uses::of(variable);
            // Software that is not among the sources may also write through an address that a function returns to it.
            let mut givers = uses.returned_from.iter().filter(|function| **function != top);
            if main.is_none() && (is_exported(variable) || givers.any(|function| is_exported(*function))) {
                shared.push(variable);
            } else if !uses.written && !uses.escapes {
                variable.set_read_only();
            } else if variable.name().starts_with("__rhls_") {
                // The front ends' own variables, such as OpenCL's work-item numbers, are set anew in each call.
            } else if software.contains(&variable) {
                shared.push(variable);
            } else if uses.escapes || uses.returned_from.contains(&top) {
                leaked.push(variable);
            }
        }
    }
    // Software can get hold of an address that the kernel returns or stores, if some type between them has room for one.
    let layout = module.layout();
    let writable = kernel.arguments.iter().filter(|argument| !argument.read_only).map(|argument| argument.ty.clone());
    let defined = shared.iter().filter(|variable| !variable.is_declaration());
    let mut outlets = writable.chain(kernel.result.clone()).chain(defined.map(|v| types::of_variable(layout, *v)));
    if main != Some(top) && outlets.any(|ty| ty.may_hold_pointer()) {
        shared.append(&mut leaked);
    }

    ["llvm.global_ctors", "llvm.global_dtors"].iter().filter_map(|name| module.variable(name)).for_each(Value::delete);
    for global in globals().chain(module.aliases()).filter(|global| *global != entry && !global.is_declaration()) {
        global.set_linkage(Linkage::LLVMInternalLinkage);
    }
    let share = |variable: Value| {
        let ty = types::of_variable(layout, variable);
        variable.set_initializer(None);
        variable.set_linkage(Linkage::LLVMExternalLinkage);
        Shared { symbol: variable.name(), name: debug::source_name(variable), ty }
    };
    shared.into_iter().map(share).collect()
}
