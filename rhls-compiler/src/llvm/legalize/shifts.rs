//! Gives a shift by the width or more the result that it has on most processors.
//!
//! LLVM would call the result poison, and may then drop the code that uses it. Real programs do shift too far.

use inkwell::module::Module;

use crate::llvm::api::{Builder, ModuleExt, Opcode};

/// Takes each amount modulo the width, which costs hardware nothing. Narrower types are widened before C shifts them.
pub(crate) fn wrap_amounts(module: &Module<'_>) {
    for shift in module.instructions() {
        let is_shift = matches!(shift.opcode(), Some(Opcode::LLVMShl | Opcode::LLVMLShr | Opcode::LLVMAShr));
        if let Some(bits) = shift.ty().int_bits().filter(|bits| is_shift && *bits >= 32 && bits.is_power_of_two()) {
            let mask = shift.ty().int(i64::from(bits) - 1);
            shift.set_operand(1, Builder::before(shift).binary(Opcode::LLVMAnd, shift.operand(1), mask));
        }
    }
}
