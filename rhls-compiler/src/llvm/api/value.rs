//! Values, instructions and basic blocks.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;

use super::{IntPredicate, Kind, Opcode, RealPredicate, Ty, bytes, list, message, text};

unsafe extern "C" {
    // `llvm-sys` declares the size as passed by value.
    fn LLVMGetRawDataValues(constant: LLVMValueRef, size: *mut usize) -> *const std::ffi::c_char;
}

/// Any LLVM value: an instruction, argument, constant, global or function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Value(pub(super) LLVMValueRef);

/// A basic block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Block(pub(super) LLVMBasicBlockRef);

impl Value {
    pub(super) fn new(raw: LLVMValueRef) -> Option<Self> {
        (!raw.is_null()).then_some(Self(raw))
    }

    pub(crate) fn kind(self) -> Kind {
        unsafe { LLVMGetValueKind(self.0) }
    }

    pub(crate) fn ty(self) -> Ty {
        Ty(unsafe { LLVMTypeOf(self.0) })
    }

    pub(crate) fn name(self) -> String {
        let mut length = 0;
        text(unsafe { LLVMGetValueName2(self.0, &mut length) }, length)
    }

    pub(crate) fn set_name(self, name: &str) {
        unsafe { LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
    }

    pub(crate) fn print(self) -> String {
        message(unsafe { LLVMPrintValueToString(self.0) })
    }

    pub(crate) fn is_function(self) -> bool {
        self.kind() == Kind::LLVMFunctionValueKind
    }

    pub(crate) fn is_variable(self) -> bool {
        self.kind() == Kind::LLVMGlobalVariableValueKind
    }

    pub(crate) fn is_instruction(self) -> bool {
        self.kind() == Kind::LLVMInstructionValueKind
    }

    pub(crate) fn is_parameter(self) -> bool {
        self.kind() == Kind::LLVMArgumentValueKind
    }

    pub(crate) fn is_constant(self) -> bool {
        unsafe { LLVMIsConstant(self.0) != 0 }
    }

    /// Whether it is a constant whose bits are all zero.
    pub(crate) fn is_null(self) -> bool {
        unsafe { LLVMIsNull(self.0) != 0 }
    }

    /// The operation of an instruction or a constant expression.
    pub(crate) fn opcode(self) -> Option<Opcode> {
        match self.kind() {
            Kind::LLVMInstructionValueKind => Some(unsafe { LLVMGetInstructionOpcode(self.0) }),
            Kind::LLVMConstantExprValueKind => Some(unsafe { LLVMGetConstOpcode(self.0) }),
            _ => None,
        }
    }

    pub(crate) fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    pub(crate) fn operand(self, index: usize) -> Value {
        Value(unsafe { LLVMGetOperand(self.0, index as u32) })
    }

    pub(crate) fn operands(self) -> Vec<Value> {
        let count = if unsafe { LLVMIsAUser(self.0) }.is_null() { 0 } else { unsafe { LLVMGetNumOperands(self.0) } };
        (0..count as u32).filter_map(|index| Value::new(unsafe { LLVMGetOperand(self.0, index) })).collect()
    }

    pub(crate) fn set_operand(self, index: usize, value: Value) {
        unsafe { LLVMSetOperand(self.0, index as u32, value.0) }
    }

    /// Each user once. Constants that are not globals keep no list of users.
    pub(crate) fn users(self) -> Vec<Value> {
        let uses = list(unsafe { LLVMGetFirstUse(self.0) }, LLVMGetNextUse);
        uses.map(|item| Value(unsafe { LLVMGetUser(item) })).collect::<indexmap::IndexSet<_>>().into_iter().collect()
    }

    pub(crate) fn is_used(self) -> bool {
        !unsafe { LLVMGetFirstUse(self.0) }.is_null()
    }

    pub(crate) fn replace_uses(self, with: Value) {
        unsafe { LLVMReplaceAllUsesWith(self.0, with.0) }
    }

    /// The value of an integer constant of up to 64 bits, sign-extended.
    pub(crate) fn signed(self) -> Option<i64> {
        let fits = self.kind() == Kind::LLVMConstantIntValueKind && self.ty().int_bits().is_some_and(|bits| bits <= 64);
        fits.then(|| unsafe { LLVMConstIntGetSExtValue(self.0) })
    }

    /// The value of an integer constant of up to 64 bits, zero-extended.
    pub(crate) fn unsigned(self) -> Option<u64> {
        self.signed().map(|_| unsafe { LLVMConstIntGetZExtValue(self.0) })
    }

    /// The value of a `float` or `double` constant.
    pub(crate) fn real(self) -> Option<f64> {
        let fits = self.kind() == Kind::LLVMConstantFPValueKind && self.ty().float_bits().is_some();
        fits.then(|| unsafe { LLVMConstRealGetDouble(self.0, &mut 0) })
    }

    /// The bytes of a constant array or vector of plain numbers.
    pub(crate) fn raw_data(self) -> Option<Vec<u8>> {
        let data = Value::new(unsafe { LLVMIsAConstantDataSequential(self.0) })?;
        let mut length = 0;
        Some(bytes(unsafe { LLVMGetRawDataValues(data.0, &mut length) }, length))
    }

    pub(crate) fn block(self) -> Block {
        Block(unsafe { LLVMGetInstructionParent(self.0) })
    }

    /// The function that an instruction is in.
    pub(crate) fn function(self) -> Value {
        self.block().function()
    }

    /// Deletes an instruction. Whatever still uses it gets poison.
    pub(crate) fn erase(self) {
        if self.is_used() {
            self.replace_uses(self.ty().poison());
        }
        unsafe { LLVMInstructionEraseFromParent(self.0) }
    }

    /// Deletes an instruction in favour of a value, which takes over its name if it has none.
    pub(crate) fn replace(self, with: Value) {
        let name = self.name();
        if !self.ty().is_void() {
            self.replace_uses(with);
        }
        self.erase();
        if !name.is_empty() && with.is_instruction() && with.name().is_empty() {
            with.set_name(&name);
        }
    }

    pub(crate) fn is_call(self) -> bool {
        matches!(self.opcode(), Some(Opcode::LLVMCall | Opcode::LLVMInvoke))
    }

    /// The called operand of a call.
    pub(crate) fn called(self) -> Value {
        Value(unsafe { LLVMGetCalledValue(self.0) })
    }

    pub(crate) fn set_called(self, callee: Value) {
        self.set_operand(unsafe { LLVMGetNumOperands(self.0) } as usize - 1, callee);
    }

    /// The function that it calls, if it is a direct call.
    pub(crate) fn callee(self) -> Option<Value> {
        self.is_call().then(|| self.called()).filter(|callee| callee.is_function())
    }

    /// The type that a call takes its callee to have.
    pub(crate) fn called_type(self) -> Ty {
        Ty(unsafe { LLVMGetCalledFunctionType(self.0) })
    }

    pub(crate) fn arguments(self) -> Vec<Value> {
        (0..unsafe { LLVMGetNumArgOperands(self.0) } as usize).map(|index| self.operand(index)).collect()
    }

    /// The names of a call's operand bundles.
    pub(crate) fn bundle_tags(self) -> Vec<String> {
        let tag = |index| {
            let (bundle, mut length) = (unsafe { LLVMGetOperandBundleAtIndex(self.0, index) }, 0);
            let tag = text(unsafe { LLVMGetOperandBundleTag(bundle, &mut length) }, length);
            unsafe { LLVMDisposeOperandBundle(bundle) };
            tag
        };
        (0..unsafe { LLVMGetNumOperandBundles(self.0) }).map(tag).collect()
    }

    /// The text of an inline assembly value.
    pub(crate) fn assembly(self) -> Option<String> {
        let mut length = 0;
        (self.kind() == Kind::LLVMInlineAsmValueKind)
            .then(|| text(unsafe { LLVMGetInlineAsmAsmString(self.0, &mut length) }, length))
    }

    pub(crate) fn incoming(self) -> Vec<(Value, Block)> {
        let pair =
            |index| unsafe { (Value(LLVMGetIncomingValue(self.0, index)), Block(LLVMGetIncomingBlock(self.0, index))) };
        (0..unsafe { LLVMCountIncoming(self.0) }).map(pair).collect()
    }

    pub(crate) fn add_incoming(self, mut value: Value, mut from: Block) {
        unsafe { LLVMAddIncoming(self.0, &mut value.0, &mut from.0, 1) }
    }

    /// Whether it is an `or` of operands that share no bit, and so a sum.
    pub(crate) fn is_disjoint_or(self) -> bool {
        self.is(Opcode::LLVMOr) && unsafe { LLVMGetIsDisjoint(self.0) } != 0
    }

    pub(crate) fn int_predicate(self) -> IntPredicate {
        unsafe { LLVMGetICmpPredicate(self.0) }
    }

    pub(crate) fn real_predicate(self) -> RealPredicate {
        unsafe { LLVMGetFCmpPredicate(self.0) }
    }

    /// An instruction's fast-math flags; none for any other value.
    pub(crate) fn fast_math(self) -> u32 {
        let has_flags = self.is_instruction() && unsafe { LLVMCanValueUseFastMathFlags(self.0) } != 0;
        if has_flags { unsafe { LLVMGetFastMathFlags(self.0) } } else { 0 }
    }

    pub(crate) fn set_fast_math(self, flags: u32) {
        if self.is_instruction() && unsafe { LLVMCanValueUseFastMathFlags(self.0) } != 0 {
            unsafe { LLVMSetFastMathFlags(self.0, flags) }
        }
    }

    pub(crate) fn allocated_type(self) -> Ty {
        Ty(unsafe { LLVMGetAllocatedType(self.0) })
    }

    /// The type whose elements the first index of a `getelementptr` counts.
    pub(crate) fn indexed_type(self) -> Ty {
        Ty(unsafe { LLVMGetGEPSourceElementType(self.0) })
    }

    pub(crate) fn alignment(self) -> u32 {
        unsafe { LLVMGetAlignment(self.0) }
    }

    pub(crate) fn set_alignment(self, bytes: u32) {
        unsafe { LLVMSetAlignment(self.0, bytes) }
    }

    /// Withdraws a call's promise to touch none of its caller's locals.
    pub(crate) fn clear_tail(self) {
        unsafe { LLVMSetTailCall(self.0, 0) }
    }

    /// The address of a load or a store.
    pub(crate) fn accessed(self) -> Option<Value> {
        match self.opcode()? {
            Opcode::LLVMLoad => Some(self.operand(0)),
            Opcode::LLVMStore => Some(self.operand(1)),
            _ => None,
        }
    }

    /// The object that a pointer is derived from by offsets and casts.
    pub(crate) fn base(self) -> Value {
        let mut value = self;
        while matches!(
            value.opcode(),
            Some(Opcode::LLVMGetElementPtr | Opcode::LLVMAddrSpaceCast | Opcode::LLVMBitCast)
        ) && value.operand(0) != value
        {
            value = value.operand(0);
        }
        value
    }
}

impl Block {
    pub(crate) fn value(self) -> Value {
        Value(unsafe { LLVMBasicBlockAsValue(self.0) })
    }

    pub(crate) fn function(self) -> Value {
        Value(unsafe { LLVMGetBasicBlockParent(self.0) })
    }

    pub(crate) fn instructions(self) -> Vec<Value> {
        list(unsafe { LLVMGetFirstInstruction(self.0) }, LLVMGetNextInstruction).map(Value).collect()
    }

    pub(crate) fn terminator(self) -> Value {
        Value(unsafe { LLVMGetBasicBlockTerminator(self.0) })
    }

    pub(crate) fn successors(self) -> Vec<Block> {
        let end = self.terminator().0;
        (0..unsafe { LLVMGetNumSuccessors(end) }).map(|index| Block(unsafe { LLVMGetSuccessor(end, index) })).collect()
    }

    /// The condition of the block's branch, if it has one. The first successor is taken when it holds.
    pub(crate) fn condition(self) -> Option<Value> {
        let end = self.terminator();
        (end.is(Opcode::LLVMBr) && unsafe { LLVMIsConditional(end.0) } != 0)
            .then(|| Value(unsafe { LLVMGetCondition(end.0) }))
    }
}
