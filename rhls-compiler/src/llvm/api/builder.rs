//! Inserts instructions.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::LLVMInstructionGetDebugLoc;
use inkwell::llvm_sys::prelude::*;

use super::{Block, IntPredicate, Node, Opcode, Ty, Value, c_string};

const UNNAMED: *const std::ffi::c_char = c"".as_ptr();

/// A place to insert instructions at.
pub(crate) struct Builder(LLVMBuilderRef);

impl Drop for Builder {
    fn drop(&mut self) {
        unsafe { LLVMDisposeBuilder(self.0) }
    }
}

impl Builder {
    /// What is built takes the debug location of `instruction`.
    pub(crate) fn before(instruction: Value) -> Self {
        let builder = Self(unsafe { LLVMCreateBuilderInContext(instruction.ty().context()) });
        unsafe { LLVMPositionBuilderBefore(builder.0, instruction.0) };
        unsafe { LLVMSetCurrentDebugLocation2(builder.0, LLVMInstructionGetDebugLoc(instruction.0)) };
        builder
    }

    /// `instruction` must not end its block.
    pub(crate) fn after(instruction: Value) -> Self {
        Self::before(Value(unsafe { LLVMGetNextInstruction(instruction.0) }))
    }

    pub(crate) fn at_end(block: Block) -> Self {
        let builder = Self(unsafe { LLVMCreateBuilderInContext(block.value().ty().context()) });
        unsafe { LLVMPositionBuilderAtEnd(builder.0, block.0) };
        builder
    }

    /// Gives what is built a `DILocation`.
    pub(crate) fn located(self, location: Option<Node>) -> Self {
        unsafe { LLVMSetCurrentDebugLocation2(self.0, location.map_or(std::ptr::null_mut(), Node::raw)) };
        self
    }

    /// Moves an instruction here.
    pub(crate) fn take(&self, instruction: Value) {
        let name = instruction.name();
        unsafe { LLVMInstructionRemoveFromParent(instruction.0) };
        unsafe { LLVMInsertIntoBuilder(self.0, instruction.0) };
        instruction.set_name(&name);
    }

    /// Inserts a copy of `instruction`, with the same flags and operands.
    pub(crate) fn duplicate(&self, instruction: Value) -> Value {
        let copy = unsafe { LLVMInstructionClone(instruction.0) };
        unsafe { LLVMInsertIntoBuilder(self.0, copy) };
        Value(copy)
    }

    pub(crate) fn call(&self, function: Value, arguments: &[Value]) -> Value {
        let mut raw: Vec<_> = arguments.iter().map(|value| value.0).collect();
        let ty = function.content_type().0;
        Value(unsafe { LLVMBuildCall2(self.0, ty, function.0, raw.as_mut_ptr(), raw.len() as u32, UNNAMED) })
    }

    /// Ends the block with a call of `function`, which takes no arguments.
    pub(crate) fn invoke(&self, function: Value, then: Block, on_exception: Block) {
        let (ty, arguments) = (function.content_type().0, std::ptr::null_mut());
        unsafe { LLVMBuildInvoke2(self.0, ty, function.0, arguments, 0, then.0, on_exception.0, UNNAMED) };
    }

    /// Calls an intrinsic that is overloaded on the type of its first argument.
    pub(crate) fn intrinsic(&self, name: &str, arguments: &[Value]) -> Value {
        let module = unsafe { LLVMGetGlobalParent(Block(LLVMGetInsertBlock(self.0)).function().0) };
        let id = unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) };
        assert_ne!(id, 0, "LLVM has no intrinsic `{name}`");
        self.call(Value(unsafe { LLVMGetIntrinsicDeclaration(module, id, &mut arguments[0].ty().0, 1) }), arguments)
    }

    pub(crate) fn binary(&self, opcode: Opcode, left: Value, right: Value) -> Value {
        Value(unsafe { LLVMBuildBinOp(self.0, opcode, left.0, right.0, UNNAMED) })
    }

    pub(crate) fn compare(&self, predicate: IntPredicate, left: Value, right: Value) -> Value {
        Value(unsafe { LLVMBuildICmp(self.0, predicate, left.0, right.0, UNNAMED) })
    }

    pub(crate) fn phi(&self, ty: Ty) -> Value {
        Value(unsafe { LLVMBuildPhi(self.0, ty.0, UNNAMED) })
    }

    pub(crate) fn select(&self, condition: Value, then: Value, otherwise: Value) -> Value {
        Value(unsafe { LLVMBuildSelect(self.0, condition.0, then.0, otherwise.0, UNNAMED) })
    }

    pub(crate) fn cast(&self, opcode: Opcode, value: Value, ty: Ty) -> Value {
        Value(unsafe { LLVMBuildCast(self.0, opcode, value.0, ty.0, UNNAMED) })
    }

    pub(crate) fn resize(&self, value: Value, ty: Ty, signed: bool) -> Value {
        Value(unsafe { LLVMBuildIntCast2(self.0, value.0, ty.0, signed.into(), UNNAMED) })
    }

    /// Moves a pointer to the address space of `ty`.
    pub(crate) fn pointer_cast(&self, value: Value, ty: Ty) -> Value {
        Value(unsafe { LLVMBuildPointerCast(self.0, value.0, ty.0, UNNAMED) })
    }

    pub(crate) fn aggregate(&self, ty: Ty, members: &[Value]) -> Value {
        members.iter().zip(0..).fold(ty.poison(), |whole, (member, index)| {
            Value(unsafe { LLVMBuildInsertValue(self.0, whole.0, member.0, index, UNNAMED) })
        })
    }

    pub(crate) fn member(&self, aggregate: Value, index: usize) -> Value {
        Value(unsafe { LLVMBuildExtractValue(self.0, aggregate.0, index as u32, UNNAMED) })
    }

    /// The address of an element of an array of `ty`.
    pub(crate) fn element(&self, ty: Ty, array: Value, mut index: Value) -> Value {
        Value(unsafe { LLVMBuildGEP2(self.0, ty.0, array.0, &mut index.0, 1, UNNAMED) })
    }

    pub(crate) fn alloca(&self, ty: Ty) -> Value {
        Value(unsafe { LLVMBuildAlloca(self.0, ty.0, UNNAMED) })
    }

    pub(crate) fn load(&self, ty: Ty, address: Value) -> Value {
        Value(unsafe { LLVMBuildLoad2(self.0, ty.0, address.0, UNNAMED) })
    }

    /// Loads from whole bytes, which is how memory holds an integer of any width.
    pub(crate) fn load_padded(&self, ty: Ty, address: Value) -> Value {
        match ty.int_bits() {
            Some(bits) => self.resize(self.load(ty.integer(bits.next_multiple_of(8)), address), ty, false),
            None => self.load(ty, address),
        }
    }

    pub(crate) fn store(&self, value: Value, address: Value) {
        unsafe { LLVMBuildStore(self.0, value.0, address.0) };
    }

    pub(crate) fn memset(&self, address: Value, byte: Value, length: Value) {
        unsafe { LLVMBuildMemSet(self.0, address.0, byte.0, length.0, 1) };
    }

    /// `memmove` if the two may overlap, else `memcpy`.
    pub(crate) fn copy(&self, to: Value, from: Value, length: Value, may_overlap: bool) {
        let build = if may_overlap { LLVMBuildMemMove } else { LLVMBuildMemCpy };
        unsafe { build(self.0, to.0, 1, from.0, 1, length.0) };
    }

    /// A constant with `text` and a NUL.
    pub(crate) fn string(&self, text: &str) -> Value {
        let text = c_string(text);
        Value(unsafe { LLVMBuildGlobalString(self.0, text.as_ptr(), c"text".as_ptr()) })
    }

    pub(crate) fn jump(&self, to: Block) {
        unsafe { LLVMBuildBr(self.0, to.0) };
    }

    /// Jumps to the target that `index` counts to.
    pub(crate) fn choose(&self, index: Value, targets: &[Block]) {
        let switch = unsafe { LLVMBuildSwitch(self.0, index.0, targets[0].0, targets.len() as u32) };
        for (target, number) in targets.iter().zip(0..).skip(1) {
            unsafe { LLVMAddCase(switch, index.ty().int(number).0, target.0) };
        }
    }

    pub(crate) fn branch(&self, condition: Value, then: Block, otherwise: Block) {
        unsafe { LLVMBuildCondBr(self.0, condition.0, then.0, otherwise.0) };
    }

    /// Returns `value`, or nothing if there is none or it is void.
    pub(crate) fn ret(&self, value: Option<Value>) {
        match value.filter(|value| !value.ty().is_void()) {
            Some(value) => unsafe { LLVMBuildRet(self.0, value.0) },
            None => unsafe { LLVMBuildRetVoid(self.0) },
        };
    }

    pub(crate) fn unreachable(&self) {
        unsafe { LLVMBuildUnreachable(self.0) };
    }
}
