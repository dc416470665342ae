//! Marks the bytes that the native kernel gives no value.
//!
//! No type says which member of a union is in use, or where the padding is behind a followed pointer. Such bytes may
//! hold anything, and are copied along, so the co-simulator could not tell them from a wrong result.

use inkwell::module::Module;

use crate::interface::Interface;
use crate::llvm::ir::{Builder, ModuleExt, Opcode, Ty, TyKind, Value};
use crate::signature::{Kernel, Type};

/// As in `compare.h`. Unlike 0xaa or 0xff, it is no favourite of test benches.
const UNSET: i64 = 0xb7;

/// Whether co-simulation may compare a union, or memory of unknown type.
pub(super) fn is_needed(kernel: &Kernel, interface: &Interface) -> bool {
    let arguments = kernel.arguments.iter().map(|argument| &argument.ty);
    arguments.chain(&kernel.result).chain(interface.globals.iter().map(|global| &global.ty)).any(Type::may_hold_pointer)
}

pub(super) fn mark_records(module: &Module<'_>, function: Value) {
    for instruction in function.instructions() {
        let starts_life = instruction.is(Opcode::LLVMCall)
            && instruction.callee().is_some_and(|callee| callee.name().starts_with("llvm.lifetime.start"));
        let local = if starts_life { instruction.operand(0) } else { instruction };
        if local.is(Opcode::LLVMAlloca) && is_record(local.allocated_type()) {
            mark(module, &Builder::after(instruction), local, module.layout().size(local.allocated_type()));
        }
    }
}

/// A large result is built in place, in the caller's memory.
pub(super) fn mark_result(module: &Module<'_>, kernel: &Kernel, entry: Value) {
    if let Some(result) = &kernel.result {
        let builder = Builder::before(entry.instructions()[0]);
        mark(module, &builder, entry.parameters()[kernel.arguments.len()], result.size());
    }
}

fn is_record(ty: Ty) -> bool {
    ty.sequence().map_or(ty.kind() == TyKind::LLVMStructTypeKind, |(element, _)| is_record(element))
}

fn mark(module: &Module<'_>, builder: &Builder, address: Value, bytes: u64) {
    builder.memset(address, module.int(8).int(UNSET), module.int(64).int(bytes as i64));
}
