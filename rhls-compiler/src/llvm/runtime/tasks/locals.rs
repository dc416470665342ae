//! Gives each task its own copy of the `thread_local` variables that it uses. The rest of the kernel is one more thread.
//!
//! Software looks the copy up at run time. In hardware the address stays hidden behind [`LOCAL`] until everything is
//! inlined, when its place tells whose it is.

use std::collections::HashMap;

use inkwell::module::Module;

use crate::base::Diagnostic;
use crate::ir::Role;
use crate::llvm::api::{Builder, Effects, Linkage, ModuleExt, Opcode, Value, debug};
use crate::llvm::legalize::{indirect, reachable};
use crate::llvm::runtime::processes::Process;

/// `ptr (ptr variable, ptr copies, size bytes)` in the header: the copy of the task that is running.
const LOOKUP: &str = "__rhls_task_copy";
/// As in the header.
const MOST_TASKS: usize = 64;
/// `ptr (ptr variable)`
const LOCAL: &str = "__rhls_task_local";

/// The `thread_local` variables that a task may use. Nothing may have been inlined yet.
pub(crate) fn variables(entry: Value) -> Vec<Value> {
    let mut roots: Vec<Value> = reachable(vec![entry], &[]).into_iter().filter(|it| it.is_function()).collect();
    if !roots.iter().any(|function| super::is_start(*function)) {
        return Vec::new();
    }
    roots.retain(|function| super::is_start(*function) || indirect::is_address_taken(*function));
    reachable(roots, &[]).into_iter().filter(|global| global.is_variable() && global.is_thread_local()).collect()
}

/// Replaces each mention of `variable` in an instruction by the address that `build` computes there.
fn redirect(module: &Module<'_>, variable: Value, build: impl Fn(&Builder) -> Value) {
    for instruction in module.instructions() {
        for (index, operand) in instruction.operands().into_iter().enumerate() {
            if !operand.is_constant() || operand.base() != variable {
                continue;
            }
            if instruction.callee().is_some_and(|callee| callee.stem() == "threadlocal") {
                instruction.replace(build(&Builder::before(instruction)));
                break;
            }
            let is_phi = instruction.is(Opcode::LLVMPHI);
            let builder =
                Builder::before(if is_phi { instruction.incoming()[index].1.terminator() } else { instruction });
            let (_, offset) = module.layout().split(operand);
            instruction.set_operand(index, builder.element(module.int(8), build(&builder), module.int(64).int(offset)));
        }
    }
}

pub(crate) fn for_software(module: &Module<'_>, entry: Value) {
    let Some(lookup) = module.function(LOOKUP) else { return };
    for variable in variables(entry) {
        let Some(initial) = variable.initializer() else { continue };
        let copies = module.new_variable("__rhls_task_copies", initial.ty().array(MOST_TASKS as u64));
        copies.set_initializer(Some(initial.ty().array_of(&[initial; MOST_TASKS])));
        copies.set_linkage(Linkage::LLVMInternalLinkage);
        copies.set_alignment(variable.alignment());
        let bytes = lookup.parameters()[2].ty().int(module.layout().size(initial.ty()) as i64);
        redirect(module, variable, |builder| builder.call(lookup, &[variable, copies, bytes]));
    }
}

/// Hides the addresses of `variables` until [`resolve`]. The globals must have been sorted.
pub(crate) fn hide(module: &Module<'_>, variables: &[Value]) -> Result<(), Diagnostic> {
    let local = module.declared(LOCAL, module.pointer().function(&[module.pointer()], false));
    for &variable in variables.iter().filter(|variable| !variable.is_read_only()) {
        if variable.is_declaration() {
            let name = debug::source_name(variable);
            return Err(Diagnostic::error(format!("each task has its own `{name}`, so it cannot be a port"))
                .at(debug::span(variable), "")
                .help("define it `static`, and let only the kernel use it"));
        }
        redirect(module, variable, |builder| builder.call(local, &[variable]));
    }
    local.set_effects(Effects::HiddenState);
    local.add_flags(&["nounwind", "willreturn", "nomerge"]);
    Ok(())
}

/// Gives each hidden address the copy of the task that it is in. Says whether there was one.
pub(crate) fn resolve(module: &Module<'_>, entry: Value) -> Result<bool, Diagnostic> {
    let addresses: Vec<Value> = module.calls_of(LOCAL).collect();
    if addresses.is_empty() {
        return Ok(false);
    }
    let mut tasks = Process::all_in(entry);
    tasks.retain(|process| process.role == Role::Task);
    let mut copies = HashMap::<(Value, Value), Value>::new();
    for address in addresses {
        let mut variable = address.operand(0);
        if address.function() != entry {
            return Err(unknown_task(address, variable));
        }
        if let Some(task) = tasks.iter().find(|task| task.blocks.contains(&address.block())) {
            variable = *copies.entry((task.start, variable)).or_insert_with(|| copy(module, variable));
        }
        address.replace(variable);
    }
    Ok(true)
}

fn copy(module: &Module<'_>, variable: Value) -> Value {
    let copy = module.new_variable(&debug::source_name(variable), variable.content_type());
    copy.set_initializer(variable.initializer());
    copy.set_linkage(Linkage::LLVMInternalLinkage);
    copy.set_alignment(variable.alignment());
    copy
}

fn unknown_task(place: Value, variable: Value) -> Diagnostic {
    Diagnostic::error(format!("cannot tell which task's `{}` this is", debug::source_name(variable)))
        .at(debug::blame(place), "")
        .help("name the task's function directly, and let it call no function through a pointer")
}

/// Makes each `thread_local` variable a plain one.
pub(crate) fn make_plain(module: &Module<'_>) {
    for function in module.functions().into_iter().filter(|it| it.is_intrinsic() && it.stem() == "threadlocal") {
        function.calls().into_iter().for_each(|call| call.replace(call.operand(0)));
    }
    module.variables().into_iter().for_each(Value::clear_thread_local);
}
