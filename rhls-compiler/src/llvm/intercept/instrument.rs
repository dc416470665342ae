//! Makes the native kernel announce each store, and each call that ends the program, just before it happens.
//!
//! The announcements tell the co-simulator every byte that the hardware must have written too.

use inkwell::module::Module;

use super::call_runtime;
use crate::llvm::ir::{Builder, ModuleExt, Opcode, Slot, Ty, TyKind, Value};
use crate::llvm::prepare::is_allocation;

/// The `Stored` of `compare.h`.
#[derive(Clone, Copy)]
enum Stored {
    /// May include padding.
    Bytes = 1,
    Scalar = 2,
    Float32 = 4,
    Float64 = 8,
}

/// Functions that do not return, although a declaration need not say so.
const STOPS: [&str; 4] = ["abort", "exit", "_exit", "_Exit"];

pub(super) fn report_effects(module: &Module<'_>, function: Value) {
    for instruction in function.instructions() {
        let (address, value) = match instruction.opcode() {
            Some(Opcode::LLVMStore) => (instruction.operand(1), instruction.operand(0)),
            Some(Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg) => (instruction.operand(0), instruction.operand(1)),
            Some(Opcode::LLVMCall | Opcode::LLVMInvoke) => {
                report_call(module, instruction);
                continue;
            }
            _ => continue,
        };
        let bytes = module.int(64).int(stored_bytes(module, value.ty()) as i64);
        report_store(module, instruction, address, bytes, stored(value.ty()));
    }
}

/// Covers the library functions that a kernel may call and that write or do not return.
fn report_call(module: &Module<'_>, call: Value) {
    let Some(callee) = call.callee().filter(|callee| callee.is_declaration()) else { return };
    let name = &*callee.stem();
    let builder = Builder::before(call);
    match (name, &call.arguments()[..]) {
        ("memcpy" | "memmove" | "memset" | "strncpy", &[to, _, bytes, ..])
            if to.ty().is_pointer() && bytes.ty().int_bits().is_some() =>
        {
            report_store(module, call, to, bytes, Stored::Bytes);
        }
        ("strcpy" | "strcat", &[to, from]) if to.ty() == module.pointer() && from.ty() == module.pointer() => {
            let append = module.int(32).int(i64::from(name == "strcat"));
            call_runtime(module, &builder, "__rhls_cosim_store_text", &[to, from, append]);
        }
        // The hardware has such a block as a local variable, or it would have been refused.
        (_, sizes) if is_allocation(name) && call.is(Opcode::LLVMCall) && call.ty() == module.pointer() => {
            let (builder, word) = (Builder::after(call), module.int(64));
            let times =
                |bytes, size: &Value| builder.binary(Opcode::LLVMMul, bytes, builder.resize(*size, word, false));
            call_runtime(module, &builder, "__rhls_cosim_block", &[call, sizes.iter().fold(word.int(1), times)]);
        }
        _ if STOPS.contains(&name) || callee.has_attribute(Slot::Function, "noreturn") => {
            let name = if name.starts_with("__assert") { "assert" } else { name };
            call_runtime(module, &builder, "__rhls_cosim_stop", &[builder.string(name)]);
        }
        _ => {}
    }
}

fn report_store(module: &Module<'_>, instruction: Value, address: Value, bytes: Value, stored: Stored) {
    // This only saves time: the co-simulator too ignores the kernel's own stack.
    if address.base().is(Opcode::LLVMAlloca) {
        return;
    }
    let builder = Builder::before(instruction);
    let (address, bytes) =
        (builder.pointer_cast(address, module.pointer()), builder.resize(bytes, module.int(64), false));
    call_runtime(module, &builder, "__rhls_cosim_store", &[address, bytes, module.int(32).int(stored as i64)]);
}

/// An `i24` or a `<3 x float>` leaves the end of its storage alone.
fn stored_bytes(module: &Module<'_>, ty: Ty) -> u64 {
    let size = module.layout().size(ty);
    match (ty.int_bits(), ty.sequence()) {
        (Some(bits), _) => bits.div_ceil(8).into(),
        (_, Some((element, length))) => size.min(module.layout().size(element) * length),
        _ => size,
    }
}

fn stored(ty: Ty) -> Stored {
    match (ty.kind(), ty.sequence()) {
        (_, Some((element, _))) => stored(element),
        (TyKind::LLVMFloatTypeKind, _) => Stored::Float32,
        (TyKind::LLVMDoubleTypeKind, _) => Stored::Float64,
        (TyKind::LLVMStructTypeKind, _) => Stored::Bytes,
        _ => Stored::Scalar,
    }
}
