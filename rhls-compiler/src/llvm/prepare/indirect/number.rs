//! Gives functions small numbers for addresses, which mean nothing to software.

use std::collections::HashSet;

use inkwell::module::Module;

use super::super::escape;
use super::address_taken;
use crate::llvm::ir::{Layout, ModuleExt, Opcode, Value};
use crate::llvm::{constant, debug};
use crate::{Diagnostic, Diagnostics};

/// Replaces each function's address, now that addresses are only compared. Says whether there was one.
pub(in super::super) fn number_functions(module: &Module<'_>) -> Result<bool, Diagnostics> {
    let taken = address_taken(module);
    if taken.is_empty() {
        return Ok(false);
    }
    Diagnostics::check(module.instructions().into_iter().filter_map(|it| crossing(module.layout(), it)).collect())?;
    let word = module.int(module.layout().pointer_bytes() * 8);
    for (function, number) in taken.iter().zip(1..) {
        let calls = function.calls();
        // Even numbers, because a C++ pointer to a method uses its lowest bit to mean "virtual".
        function.replace_uses(function.ty().address(word.int(2 * number)));
        calls.into_iter().for_each(|call| call.set_called(*function));
    }
    Ok(true)
}

/// The error for an instruction that gives software a function's address, or compares one with what software gave.
fn crossing(layout: Layout, instruction: Value) -> Option<Diagnostic> {
    const GIVEN: &str = "hardware cannot give software the address of a function";
    let is_copy = instruction.callee().is_some_and(|callee| ["memcpy", "memmove"].contains(&&*callee.stem()));
    let holds_function =
        |from: Value| origins(from).into_iter().flat_map(|it| held(layout, it)).any(Value::is_function);
    let cause = match (instruction.opcode()?, &instruction.operands()[..]) {
        (Opcode::LLVMStore, &[value, address]) if is_function(layout, value) && is_outside(address) => GIVEN,
        (Opcode::LLVMCall, &[to, from, ..]) if is_copy && holds_function(from) && is_outside(to) => GIVEN,
        (Opcode::LLVMICmp, &[left, right])
            if is_function(layout, left) && is_outside(right) || is_function(layout, right) && is_outside(left) =>
        {
            "hardware cannot tell which function an address from software stands for"
        }
        _ => return None,
    };
    let help = "pass a number and choose the function from it, or keep the pointer where only the kernel sees it";
    Some(Diagnostic::error(cause).at(debug::blame(instruction), "").help(help))
}

/// The [`escape::objects`] of a pointer, or of an integer that was one.
fn origins(value: Value) -> Vec<Value> {
    escape::objects(if value.is(Opcode::LLVMPtrToInt) { value.operand(0) } else { value })
}

/// The addresses that `object` starts with, if it is a variable.
fn held(layout: Layout, object: Value) -> Vec<Value> {
    let contents = object.is_variable().then(|| object.initializer()).flatten();
    contents.into_iter().flat_map(|contents| constant::pointers(layout, contents)).map(|(_, address)| address).collect()
}

/// Whether `value` may be a function, or an entry of a table of functions.
fn is_function(layout: Layout, value: Value) -> bool {
    let is_table = |table: Value| {
        let entries: Vec<Value> = held(layout, table).into_iter().filter(|entry| !entry.is_null()).collect();
        !entries.is_empty() && entries.into_iter().all(Value::is_function)
    };
    let is_entry = |origin: Value| {
        origin.is(Opcode::LLVMLoad) && origin.ty().is_pointer() && origins(origin.operand(0)).into_iter().any(is_table)
    };
    origins(value).into_iter().any(|origin| origin.is_function() || is_entry(origin))
}

/// Whether `pointer` may lead into software's memory, or have been loaded from there.
fn is_outside(pointer: Value) -> bool {
    let (mut seen, mut pending) = (HashSet::new(), origins(pointer));
    while let Some(origin) = pending.pop() {
        if origin.is_parameter() && !origin.owner().is_local() || origin.is_variable() && origin.is_declaration() {
            return true;
        } else if origin.is(Opcode::LLVMLoad) && seen.insert(origin) {
            pending.extend(origins(origin.operand(0)));
        }
    }
    false
}
