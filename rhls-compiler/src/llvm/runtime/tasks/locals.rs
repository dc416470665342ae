//! Gives each task its own copy of the `thread_local` variables that it uses. The rest of the kernel is one more thread.
//!
//! The header calls [`BEGIN`] and [`END`] around a task. Software looks the copy up at run time. In hardware the
//! address stays hidden behind [`LOCAL`] until everything is inlined, when its place tells whose it is.

use std::collections::{HashMap, HashSet};

use inkwell::module::Module;

use crate::base::Diagnostic;
use crate::llvm::api::{Builder, Effects, Linkage, ModuleExt, Opcode, Value, debug};
use crate::llvm::legalize::{indirect, reachable};

/// `i32 (ptr task)`
const BEGIN: &str = "__rhls_task_begin";
/// `void (i32)`, which takes what `BEGIN` gave.
const END: &str = "__rhls_task_end";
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
    if !local.is_used() {
        remove_markers(module);
        return Ok(());
    }
    let markers = [BEGIN, END].into_iter().filter_map(|name| module.function(name));
    for function in markers.map(|marker| module.drop_body(marker)).chain([local]) {
        function.set_effects(Effects::HiddenState);
        function.add_flags(&["nounwind", "willreturn", "nomerge"]);
    }
    Ok(())
}

fn remove_markers(module: &Module<'_>) {
    module.calls_of(END).for_each(Value::erase);
    module.calls_of(BEGIN).for_each(Value::erase);
}

/// An `hls::task` object.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Task {
    variable: Value,
    offset: i64,
}

/// Gives each hidden address the copy of the task that it is in. Says whether there was one.
pub(crate) fn resolve(module: &Module<'_>, entry: Value) -> Result<bool, Diagnostic> {
    if module.calls_of(LOCAL).chain(module.calls_of(BEGIN)).next().is_none() {
        return Ok(false);
    }
    let mut copies = HashMap::<(Task, Value), Value>::new();
    let mut seen = HashSet::new();
    // Each block comes with the calls of `BEGIN` that it is inside, and after those that dominate it.
    let mut pending = vec![(entry.blocks()[0], Vec::<Value>::new())];
    while let Some((block, mut running)) = pending.pop() {
        if !seen.insert(block) {
            continue;
        }
        for call in block.instructions() {
            match call.callee().map(Value::name).as_deref() {
                Some(BEGIN) => running.push(call),
                Some(END) => _ = running.pop(),
                Some(LOCAL) => {
                    let mut variable = call.operand(0);
                    if let Some(begin) = running.last() {
                        let task = task_of(module, *begin).ok_or_else(|| unknown_task(*begin, variable))?;
                        variable = *copies.entry((task, variable)).or_insert_with(|| copy(module, variable));
                    }
                    call.replace(variable);
                }
                _ => {}
            }
        }
        pending.extend(block.successors().into_iter().map(|next| (next, running.clone())));
    }
    if let Some(call) = module.calls_of(LOCAL).find(|call| call.function() != entry) {
        return Err(unknown_task(call, call.operand(0)));
    }
    module.calls_of(LOCAL).for_each(Value::erase);
    remove_markers(module);
    Ok(true)
}

fn task_of(module: &Module<'_>, begin: Value) -> Option<Task> {
    let (variable, offset) = module.layout().split(begin.operand(0));
    variable.is_variable().then_some(Task { variable, offset })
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
        .help(
            "declare each `hls::task` as `hls_thread_local`, name its function directly, and unroll a loop over tasks",
        )
}

/// Makes each `thread_local` variable a plain one.
pub(crate) fn make_plain(module: &Module<'_>) {
    for function in module.functions().into_iter().filter(|it| it.is_intrinsic() && it.stem() == "threadlocal") {
        function.calls().into_iter().for_each(|call| call.replace(call.operand(0)));
    }
    module.variables().into_iter().for_each(Value::clear_thread_local);
}
