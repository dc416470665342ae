//! Makes the native kernel announce each load and store, and each call that ends the program, just before it happens.
//!
//! The announcements tell the co-simulator every byte that the hardware must have written too.

use inkwell::module::Module;

use super::{block_bytes, call_runtime};
use crate::llvm::api::{Builder, ModuleExt, Opcode, Slot, Ty, TyKind, Value};
use crate::llvm::legalize::is_allocation;

/// The `Stored` of `compare.h`.
#[derive(Clone, Copy)]
enum Stored {
    /// May include padding.
    Bytes = 1,
    Float16 = 2,
    Scalar = 3,
    Float32 = 4,
    Float64 = 8,
}

/// Functions that do not return, although a declaration need not say so.
const STOPS: [&str; 5] = ["abort", "exit", "_exit", "_Exit", "__cxa_allocate_exception"];

pub(super) fn report_effects(module: &Module<'_>, function: Value) {
    for instruction in function.instructions() {
        let (address, value) = match instruction.opcode() {
            Some(Opcode::LLVMLoad | Opcode::LLVMStore) if is_volatile(instruction) => {
                report_volatile(module, instruction);
                continue;
            }
            Some(Opcode::LLVMStore) => (instruction.operand(1), instruction.operand(0)),
            Some(Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg) => (instruction.operand(0), instruction.operand(1)),
            Some(Opcode::LLVMLoad) => {
                let bytes = module.int(64).int(stored_bytes(module, instruction.ty()) as i64);
                report_load(module, instruction, instruction.operand(0), bytes);
                continue;
            }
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

/// Whether others can watch or change what `instruction` loads or stores.
pub(super) fn is_volatile(instruction: Value) -> bool {
    let is_outside = instruction.accessed().is_some_and(|address| !address.base().is(Opcode::LLVMAlloca));
    is_outside && (instruction.is_volatile() || instruction.is_atomic())
}

/// A load gets what the hardware has read, and a store shows its value.
fn report_volatile(module: &Module<'_>, access: Value) {
    let is_load = access.is(Opcode::LLVMLoad);
    let (builder, ty) = (Builder::before(access), if is_load { access.ty() } else { access.operand(0).ty() });
    let address = builder.pointer_cast(access.accessed().expect("a load or a store"), module.pointer());
    let bytes = module.int(64).int(stored_bytes(module, ty) as i64);
    if is_load {
        let hook = module.pointer().function(&[module.pointer(), module.int(64)], false);
        let place = builder.call(module.declared("__rhls_cosim_volatile_load", hook), &[address, bytes]);
        access.set_operand(0, builder.pointer_cast(place, access.operand(0).ty()));
    } else {
        let copy = access.function().add_local(ty);
        builder.store(access.operand(0), copy);
        let stored = module.int(32).int(stored(ty) as i64);
        call_runtime(module, &builder, "__rhls_cosim_volatile_store", &[address, bytes, stored, copy]);
    }
}

/// Covers the library functions that a kernel may call and that write or do not return.
fn report_call(module: &Module<'_>, call: Value) {
    let Some(callee) = call.callee().filter(|callee| callee.is_declaration()) else { return };
    let name = &*callee.stem();
    let builder = Builder::before(call);
    match (name, &call.arguments()[..]) {
        ("memcpy" | "memmove" | "memset" | "strncpy", &[to, from, bytes, ..])
            if to.ty().is_pointer() && bytes.ty().int_bits().is_some() =>
        {
            if matches!(name, "memcpy" | "memmove") && from.ty().is_pointer() {
                report_load(module, call, from, bytes);
            }
            report_store(module, call, to, bytes, Stored::Bytes);
        }
        ("strcpy" | "strcat", &[to, from]) if to.ty() == module.pointer() && from.ty() == module.pointer() => {
            let append = module.int(32).int(i64::from(name == "strcat"));
            call_runtime(module, &builder, "__rhls_cosim_store_text", &[to, from, append]);
        }
        // The hardware has such a block as a local variable, or it would have been refused.
        _ if is_allocation(name) && call.is(Opcode::LLVMCall) => {
            let builder = Builder::after(call);
            if let Some(bytes) = block_bytes(module, &builder, call) {
                call_runtime(module, &builder, "__rhls_cosim_block", &[call, bytes]);
            }
        }
        _ if STOPS.contains(&name) || callee.has_attribute(Slot::Function, "noreturn") => {
            let name = if name.starts_with("__assert") { "assert" } else { name };
            call_runtime(module, &builder, "__rhls_cosim_stop", &[builder.string(name)]);
        }
        _ => {}
    }
}

fn report_load(module: &Module<'_>, instruction: Value, address: Value, bytes: Value) {
    let base = address.base();
    // This only saves time.
    if base.is(Opcode::LLVMAlloca) || base.is_variable() && base.is_read_only() {
        return;
    }
    let builder = Builder::before(instruction);
    let (address, bytes) =
        (builder.pointer_cast(address, module.pointer()), builder.resize(bytes, module.int(64), false));
    call_runtime(module, &builder, "__rhls_cosim_load", &[address, bytes]);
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
        (TyKind::LLVMHalfTypeKind, _) => Stored::Float16,
        (TyKind::LLVMFloatTypeKind, _) => Stored::Float32,
        (TyKind::LLVMDoubleTypeKind, _) => Stored::Float64,
        (TyKind::LLVMStructTypeKind, _) => Stored::Bytes,
        _ => Stored::Scalar,
    }
}
