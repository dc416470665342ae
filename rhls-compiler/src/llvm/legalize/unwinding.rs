//! Tells whether skipping a destructor could be seen from outside the kernel.
//!
//! One that only writes its own object cannot. The library's are taken to do no more than that, and to release memory.

use super::reachable;
use crate::llvm::api::{Kind, Opcode, Value, debug};
use crate::llvm::runtime::heap;

/// A write that `instruction` leads to, of anything but a local or the object that is destroyed.
pub(super) fn visible_write(instruction: Value) -> Option<Value> {
    let called = reachable(Vec::from_iter(instruction.callee()), &[]).into_iter().filter(|it| it.is_function());
    let mut all = std::iter::once(instruction).chain(called.flat_map(Value::instructions));
    all.find(|it| !debug::is_written_in_library(*it) && writes_elsewhere(*it))
}

fn writes_elsewhere(instruction: Value) -> bool {
    if instruction.is(Opcode::LLVMStore) {
        return !is_near(instruction.operand(1));
    }
    if instruction.is(Opcode::LLVMAtomicRMW) || instruction.is(Opcode::LLVMAtomicCmpXchg) {
        return !is_near(instruction.operand(0));
    }
    let is_runtime = |name: &str| heap::is_release(name) || name.starts_with("__cxa_") || name.starts_with("__clang_");
    let is_hint = |callee: Value| callee.is_intrinsic() && !instruction.is_transfer();
    if !instruction.is_call() || instruction.callee().is_some_and(|it| is_runtime(&it.name()) || is_hint(it)) {
        return false;
    }
    instruction.arguments().into_iter().any(|argument| argument.ty().is_pointer() && !is_near(argument))
}

/// Whether `address` is in a local, or in what a parameter such as `this` points to. Nothing has been optimised.
fn is_near(address: Value) -> bool {
    let base = address.base();
    if base.is(Opcode::LLVMLoad) && base.operand(0).is(Opcode::LLVMAlloca) {
        let mut stores = base.operand(0).users().into_iter().filter(|user| user.is(Opcode::LLVMStore));
        return stores.all(|store| is_local_or_parameter(store.operand(0).base()));
    }
    is_local_or_parameter(base)
}

fn is_local_or_parameter(base: Value) -> bool {
    base.is(Opcode::LLVMAlloca) || base.kind() == Kind::LLVMArgumentValueKind
}
