//! What makes an access visible to others: `volatile`, and the ordering of atomics.

use inkwell::llvm_sys::LLVMAtomicOrdering::*;
use inkwell::llvm_sys::core::*;

use super::{Opcode, Value};

/// The argument of `memcpy`, `memmove` and `memset` that says whether they are volatile.
const VOLATILE_ARGUMENT: usize = 3;

impl Value {
    /// Whether it is a call of the intrinsic `memcpy`, `memmove` or `memset`.
    pub(crate) fn is_transfer(self) -> bool {
        let is_transfer = |callee: Value| ["memcpy", "memmove", "memset"].contains(&callee.stem().as_str());
        self.callee().is_some_and(|callee| callee.is_intrinsic() && is_transfer(callee))
    }

    /// Whether it is a call that marks where the contents of a local start or cease to matter.
    pub(crate) fn is_lifetime_marker(self) -> bool {
        self.callee().is_some_and(|callee| callee.name().starts_with("llvm.lifetime."))
    }

    pub(crate) fn is_volatile(self) -> bool {
        if self.is_transfer() {
            return !self.operand(VOLATILE_ARGUMENT).is_null();
        }
        self.accessed().is_some() && unsafe { LLVMGetVolatile(self.0) } != 0
    }

    /// For a load, a store or a transfer.
    pub(crate) fn set_volatile(self, is_volatile: bool) {
        if self.is_transfer() {
            let flag = self.operand(VOLATILE_ARGUMENT).ty();
            self.set_operand(VOLATILE_ARGUMENT, flag.int(is_volatile.into()));
        } else {
            unsafe { LLVMSetVolatile(self.0, is_volatile.into()) }
        }
    }

    /// Whether it is an atomic load or store.
    pub(crate) fn is_atomic(self) -> bool {
        self.accessed().is_some() && unsafe { LLVMGetOrdering(self.0) } != LLVMAtomicOrderingNotAtomic
    }

    /// Whether an atomic load or store also orders the accesses of other places.
    pub(crate) fn synchronizes(self) -> bool {
        !matches!(unsafe { LLVMGetOrdering(self.0) }, LLVMAtomicOrderingUnordered | LLVMAtomicOrderingMonotonic)
    }

    /// Whether it is a fence that other threads can tell from none.
    pub(crate) fn is_thread_fence(self) -> bool {
        self.is(Opcode::LLVMFence) && unsafe { LLVMIsAtomicSingleThread(self.0) } == 0
    }
}
