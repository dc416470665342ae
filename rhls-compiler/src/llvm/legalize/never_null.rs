//! Decides the tests for null of addresses in known objects, by which Rust tells `Some(&item)` from `None`.
//!
//! LLVM cannot once it has moved a part of the address out of a loop, since that part need not be within the object.

use inkwell::module::Module;

use super::escape;
use crate::llvm::api::{IntPredicate, ModuleExt, Opcode, Slot, Value};

/// Says whether there were any.
pub(super) fn fold_tests(module: &Module<'_>) -> bool {
    let is_known = |object: Value| {
        let is_reference = || {
            object.is_parameter() && object.owner().has_attribute(Slot::Parameter(object.position() as _), "nonnull")
        };
        escape::is_own(object) || is_reference()
    };
    let mut has_changed = false;
    for test in module.instructions().into_iter().filter(|it| it.is(Opcode::LLVMICmp)) {
        let (address, predicate) = (test.operand(0), test.int_predicate());
        let is_equality = matches!(predicate, IntPredicate::LLVMIntEQ | IntPredicate::LLVMIntNE);
        if is_equality && address.is(Opcode::LLVMGetElementPtr) && test.operand(1).is_null() && is_known(address.base())
        {
            test.replace(test.ty().int((predicate == IntPredicate::LLVMIntNE).into()));
            has_changed = true;
        }
    }
    has_changed
}
