//! The pass `clone-indirect-functions`: hardware has no jump to an address, so every call becomes direct.

mod boundary;
mod clone;
mod number;

use std::collections::HashSet;

use indexmap::IndexSet;
use inkwell::module::Module;

pub(crate) use self::clone::clone_for_direct_callers;
pub(crate) use self::number::number_functions;
use super::escape::{self, Uses, is_live};
use super::traps;
use crate::base::{Diagnostic, Diagnostics};
use crate::llvm::api::{Builder, IntPredicate, Layout, Linkage, ModuleExt, Opcode, Value, constant, debug};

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

pub(crate) fn is_address_taken(function: Value) -> bool {
    !address_uses(function).is_empty()
}

pub(super) fn address_taken(module: &Module<'_>) -> Vec<Value> {
    module.functions().into_iter().filter(|function| is_address_taken(*function)).collect()
}

/// Enforces `direct_calls_only`.
pub(crate) fn forbid(module: &Module<'_>) -> Result<(), Diagnostics> {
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

pub(super) fn is_indirect_call(instruction: Value) -> bool {
    instruction.is_call() && instruction.callee().is_none() && instruction.called().assembly().is_none()
}

/// Replaces each indirect call that has possible targets by a choice among them. Says whether there was one.
///
/// An address that is none of them traps.
pub(crate) fn choose_targets(module: &Module<'_>) -> bool {
    let taken = address_taken(module);
    let calls = module.instructions().into_iter().filter(|call| call.is(Opcode::LLVMCall) && is_indirect_call(*call));
    let choices: Vec<(Value, Vec<Value>)> = calls.map(|call| (call, targets(module.layout(), call, &taken))).collect();
    let mut changed = false;
    for (call, targets) in choices.into_iter().filter(|(call, targets)| !targets.is_empty() || is_null(call.called())) {
        let arguments = [vec![call.called()], call.arguments()].concat();
        let chooser = chooser(module, &arguments, call, &targets);
        let direct = Builder::before(call).call(chooser, &arguments);
        direct.add_flags(&["alwaysinline"]);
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

/// Whether `pointer` is loaded from the kernel's own memory, where no address is ever put.
fn is_null(pointer: Value) -> bool {
    let holds_none = |object: Value| {
        let uses = Uses::of(object);
        let stores_none = |writer: &Value| match writer.opcode() {
            Some(Opcode::LLVMStore) => {
                let value = writer.operand(0);
                value.is_null() || value.ty().int_bits().is_some_and(|bits| bits <= 32)
            }
            _ => writer.is_transfer() && writer.operand(1).is_null(),
        };
        let starts_empty = !object.is_variable() || object.initializer().is_some_and(Value::is_null);
        escape::is_own(object) && starts_empty && !uses.escapes && uses.writers.iter().all(stores_none)
    };
    pointer.is(Opcode::LLVMLoad) && escape::objects(pointer.operand(0)).into_iter().all(holds_none)
}

/// The name of a [`chooser`], and of its comparisons.
const CHOOSER: &str = "__rhls_choose";

/// A function that compares its first argument with each target, and calls the match with the others.
///
/// Inlining it splits the caller's block and gives every instruction the call's debug location.
fn chooser(module: &Module<'_>, arguments: &[Value], call: Value, targets: &[Value]) -> Value {
    let types: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
    let function = module.new_function(CHOOSER, call.ty().function(&types, false));
    function.set_linkage(Linkage::LLVMInternalLinkage);
    function.copy_processor(call.function());
    let parameters = function.parameters();
    let mut builder = Builder::at_end(function.add_block());
    for target in targets {
        let (matched, next) = (function.add_block(), function.add_block());
        let address = builder.pointer_cast(*target, parameters[0].ty());
        let is_target = builder.compare(IntPredicate::LLVMIntEQ, parameters[0], address);
        is_target.set_name(CHOOSER);
        builder.branch(is_target, matched, next);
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
