//! The parts of instructions and constants that are not among their operands.

use inkwell::llvm_sys::core::*;

use super::{Block, Value};

impl Value {
    /// The label and target of each case of a `switch`, without the default.
    pub(crate) fn cases(self) -> Vec<(Value, Block)> {
        let case = |at| unsafe { (Value(LLVMGetSwitchCaseValue(self.0, at)), Block(LLVMGetSuccessor(self.0, at))) };
        (1..unsafe { LLVMGetNumSuccessors(self.0) }).map(case).collect()
    }

    /// The path of an `extractvalue` or `insertvalue`.
    pub(crate) fn indices(self) -> Vec<u32> {
        unsafe { std::slice::from_raw_parts(LLVMGetIndices(self.0), LLVMGetNumIndices(self.0) as usize) }.to_vec()
    }

    /// The lane that each lane of a `shufflevector` takes; none for poison.
    pub(crate) fn shuffle_mask(self) -> Vec<Option<usize>> {
        let lane = |at| usize::try_from(unsafe { LLVMGetMaskValue(self.0, at) }).ok();
        (0..unsafe { LLVMGetNumMaskElements(self.0) }).map(lane).collect()
    }

    /// A member of a constant struct, array or vector.
    pub(crate) fn element(self, index: usize) -> Option<Value> {
        Value::new(unsafe { LLVMGetAggregateElement(self.0, index as u32) })
    }

    /// Whether it is `undef` or `poison`.
    pub(crate) fn is_undefined(self) -> bool {
        unsafe { LLVMIsUndef(self.0) != 0 }
    }

    /// A float constant as an integer constant of `bits`, its own width.
    pub(crate) fn encoding(self, bits: u32) -> Value {
        Value(unsafe { LLVMConstBitCast(self.0, self.ty().integer(bits).0) })
    }
}
