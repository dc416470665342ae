//! The pass `clone-indirect-functions`: hardware has no jump to an address, so every call becomes direct.

use std::collections::HashSet;

use indexmap::IndexSet;
use inkwell::module::Module;

use super::escape::is_live;
use super::ir::{self, Builder, IntPredicate, Layout, Linkage, ModuleExt, Opcode, Value};
use super::{constant, debug, traps};
use crate::{Diagnostic, Diagnostics};

/// The uses of a function other than calling it, or naming it as a personality or in one of LLVM's own tables.
fn address_uses(function: Value) -> Vec<Value> {
    let mut uses = Vec::new();
    let mut pending = vec![function];
    while let Some(value) = pending.pop() {
        for user in value.users().into_iter().filter(|user| is_live(*user) && !user.is_function()) {
            if user.is_variable() {
                uses.extend((!user.name().starts_with("llvm.")).then_some(user));
            } else if user.is_constant() {
                pending.push(user);
            } else if !user.is_call() || user.arguments().contains(&value) {
                uses.push(user);
            }
        }
    }
    uses
}

fn address_taken(module: &Module<'_>) -> Vec<Value> {
    module.functions().into_iter().filter(|function| !address_uses(*function).is_empty()).collect()
}

/// Enforces `direct_calls_only`.
pub(super) fn forbid(module: &Module<'_>) -> Result<(), Diagnostics> {
    let errors = module.functions().into_iter().flat_map(|function| {
        address_uses(function).into_iter().map(move |user| {
            let (span, holder) = match user.is_variable() {
                true => (debug::span(user), user),
                false => (debug::blame(user), user.function()),
            };
            let (name, holder) = (debug::source_name(function), debug::source_name(holder));
            Diagnostic::error(format!("the address of `{name}` is taken in `{holder}`"))
                .at(span, "taken here")
                .help("call it directly, or turn `direct-calls-only` off")
        })
    });
    Diagnostics::check(errors.collect())
}

/// Gives each function that unknown code may call an internal copy, `NAME_direct`, for its known callers.
///
/// The copy's callers are all in sight, so it can be specialised for them. A kernel needs none, because all of its
/// functions are internal and [`number_functions`] leaves no address taken.
pub(super) fn clone_for_direct_callers(module: &Module<'_>) {
    let is_open = |function: &Value| !function.is_local() || !address_uses(*function).is_empty();
    // A weak definition may be replaced at link time, and its callers must follow.
    let is_final =
        |function: &Value| !matches!(function.linkage(), Linkage::LLVMWeakAnyLinkage | Linkage::LLVMLinkOnceAnyLinkage);
    let wanted = |function: &Value| is_open(function) && is_final(function) && !function.calls().is_empty();
    let originals: Vec<Value> = module.definitions().into_iter().filter(wanted).collect();
    if originals.is_empty() {
        return;
    }
    // The C API cannot copy a function, but it can copy a module and link a part of it back. For that time every
    // symbol must be visible and have a name.
    let globals: Vec<Value> =
        module.functions().into_iter().chain(module.variables()).chain(module.aliases()).collect();
    let hidden: Vec<(Value, Linkage, String)> = globals
        .iter()
        .filter(|global| global.is_local())
        .map(|global| (*global, global.linkage(), global.name()))
        .collect();
    for (global, _, name) in &hidden {
        global.set_linkage(Linkage::LLVMExternalLinkage);
        global.set_name(if name.is_empty() { "unnamed" } else { name });
    }
    let copy = module.clone();
    let mut names = Vec::new();
    for original in &originals {
        let name = module.new_function(&format!("{}_direct", original.name()), original.content_type()).name();
        let clone = copy.function(&original.name()).expect("the copy has every function");
        clone.set_name(&name);
        clone.set_linkage(Linkage::LLVMExternalLinkage);
        clone.replace_uses(copy.new_function(&original.name(), original.content_type()));
        names.push(name);
    }
    copy.variables().into_iter().filter(|table| table.name().starts_with("llvm.")).for_each(Value::delete);
    for global in copy.functions().into_iter().chain(copy.variables()).chain(copy.aliases()) {
        if !global.is_declaration() && !names.contains(&global.name()) {
            global.set_linkage(Linkage::LLVMLinkOnceAnyLinkage);
        }
    }
    ir::link_into(module, copy).expect("a module's own parts do not conflict with it");
    for (global, linkage, name) in hidden {
        global.set_linkage(linkage);
        global.set_name(&name);
    }
    for (original, name) in originals.into_iter().zip(names) {
        let clone = module.function(&name).expect("it was linked in");
        clone.set_linkage(Linkage::LLVMInternalLinkage);
        original.calls().into_iter().for_each(|call| call.set_called(clone));
    }
}

pub(super) fn is_indirect_call(instruction: Value) -> bool {
    instruction.is_call() && instruction.callee().is_none() && instruction.called().assembly().is_none()
}

/// Replaces each indirect call that has possible targets by a choice among them. Says whether there was one.
///
/// An address that is none of them traps.
pub(super) fn choose_targets(module: &Module<'_>) -> bool {
    let taken = address_taken(module);
    let instructions = module.definitions().into_iter().flat_map(Value::instructions);
    let calls: Vec<Value> = instructions.filter(|call| call.is(Opcode::LLVMCall) && is_indirect_call(*call)).collect();
    let choices: Vec<(Value, Vec<Value>)> =
        calls.into_iter().map(|call| (call, targets(module.layout(), call, &taken))).collect();
    let mut changed = false;
    for (call, targets) in choices.into_iter().filter(|(_, targets)| !targets.is_empty()) {
        let arguments = [vec![call.called()], call.arguments()].concat();
        let chooser = chooser(module, &arguments, call, &targets);
        let direct = Builder::before(call).call(chooser, &arguments);
        direct.add_attribute(ir::Slot::Function, "alwaysinline", 0);
        call.replace(direct);
        changed = true;
    }
    if changed {
        module.run("always-inline");
        module
            .definitions()
            .into_iter()
            .filter(|f| f.name().starts_with(CHOOSER) && !f.is_used())
            .for_each(Value::delete);
    }
    changed
}

const CHOOSER: &str = "__rhls_choose";

/// A function that compares its first argument with each target, and calls the match with the others.
///
/// Inlining it splits the caller's block and gives every instruction the call's debug location.
fn chooser(module: &Module<'_>, arguments: &[Value], call: Value, targets: &[Value]) -> Value {
    let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
    let function = module.new_function(CHOOSER, call.ty().function(&types, false));
    function.set_linkage(Linkage::LLVMInternalLinkage);
    let parameters = function.parameters();
    let mut builder = Builder::at_end(function.add_block());
    for target in targets {
        let (matched, next) = (function.add_block(), function.add_block());
        let address = builder.pointer_cast(*target, parameters[0].ty());
        builder.branch(builder.compare(IntPredicate::LLVMIntEQ, parameters[0], address), matched, next);
        builder = Builder::at_end(matched);
        let result = builder.call(*target, &parameters[1..]);
        result.copy_abi(*target);
        builder.ret(Some(result));
        builder = Builder::at_end(next);
    }
    traps::build_stop(module, &builder, "call through a pointer to no function of the kernel", [None; 3]);
    builder.unreachable();
    function
}

/// The functions of the call's type that its pointer may hold.
fn targets(layout: Layout, call: Value, taken: &[Value]) -> Vec<Value> {
    let mut found = IndexSet::new();
    let (mut seen, mut pending) = (HashSet::new(), vec![call.called()]);
    while let Some(pointer) = pending.pop() {
        match pointer.opcode() {
            _ if !seen.insert(pointer) => {}
            _ if pointer.is_function() => _ = found.insert(pointer),
            None if pointer.is_null() => {}
            Some(Opcode::LLVMPHI) => pending.extend(pointer.operands()),
            Some(Opcode::LLVMSelect) => pending.extend(&pointer.operands()[1..]),
            Some(Opcode::LLVMLoad) => {
                let table = Some(pointer.operand(0).base()).filter(|table| table.is_variable() && table.is_read_only());
                match table.and_then(Value::initializer) {
                    Some(table) => pending.extend(constant::pointers(layout, table).iter().map(|(_, entry)| entry)),
                    None => found.extend(taken.iter().filter(|f| may_be_loaded(layout, **f, pointer.operand(0)))),
                }
            }
            _ if pointer.is_constant() && pointer.base().is_variable() => {}
            _ => found.extend(taken),
        }
    }
    taken.iter().copied().filter(|f| found.contains(f) && f.content_type() == call.called_type()).collect()
}

/// A method whose address is only in vtables can be loaded only from its own slot.
///
/// Without this, a method that calls another of the same type would seem to call itself.
fn may_be_loaded(layout: Layout, function: Value, address: Value) -> bool {
    let (table, slot) = layout.split(address);
    address_uses(function).into_iter().any(|holder| {
        let (name, entries) = (holder.name(), holder.is_variable().then(|| holder.initializer()).flatten());
        // A C++ object points past two words of header, and a class with several bases has several tables in one.
        let header = match entries {
            _ if table.is(Opcode::LLVMGetElementPtr) => return true,
            Some(entries) if name.starts_with("_ZTV") && entries.ty().parts().len() == 1 => 2 * layout.pointer_bytes(),
            Some(_) if name.starts_with("vtable.") => 0,
            _ => return true,
        };
        let entries = entries.into_iter().flat_map(|entries| constant::pointers(layout, entries));
        entries.into_iter().any(|(offset, entry)| entry == function && offset as i64 == slot + i64::from(header))
    })
}

/// Replaces each function's address by a small number, now that addresses are only compared.
pub(super) fn number_functions(module: &Module<'_>) -> bool {
    let taken = address_taken(module);
    let word = module.int(module.layout().pointer_bytes() * 8);
    for (function, number) in taken.iter().zip(1..) {
        let calls = function.calls();
        // Even numbers, because a C++ pointer to a method uses its lowest bit to mean "virtual".
        function.replace_uses(function.ty().address(word.int(2 * number)));
        calls.into_iter().for_each(|call| call.set_called(*function));
    }
    !taken.is_empty()
}
