//! Functions and global variables.

use inkwell::llvm_sys::comdat::LLVMSetComdat;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMCallConv, LLVMDLLStorageClass, LLVMVisibility};

use super::{Block, Builder, Kind, Linkage, Opcode, Ty, Value, list};

impl Value {
    /// Whether a function has no body, or a variable no initialiser.
    pub(crate) fn is_declaration(self) -> bool {
        unsafe { LLVMIsDeclaration(self.0) != 0 }
    }

    /// The type of a function, or of a variable's contents.
    pub(crate) fn content_type(self) -> Ty {
        Ty(unsafe { LLVMGlobalGetValueType(self.0) })
    }

    /// The type of the contents of a variable or an `alloca`.
    pub(crate) fn object_type(self) -> Ty {
        if self.is_variable() { self.content_type() } else { self.allocated_type() }
    }

    pub(crate) fn linkage(self) -> Linkage {
        unsafe { LLVMGetLinkage(self.0) }
    }

    pub(crate) fn is_local(self) -> bool {
        matches!(self.linkage(), Linkage::LLVMInternalLinkage | Linkage::LLVMPrivateLinkage)
    }

    /// Sets the linkage, and clears the properties that only some linkages allow.
    pub(crate) fn set_linkage(self, linkage: Linkage) {
        unsafe {
            LLVMSetVisibility(self.0, LLVMVisibility::LLVMDefaultVisibility);
            LLVMSetDLLStorageClass(self.0, LLVMDLLStorageClass::LLVMDefaultStorageClass);
            if !LLVMIsAGlobalObject(self.0).is_null() {
                LLVMSetComdat(self.0, std::ptr::null_mut());
            }
            LLVMSetLinkage(self.0, linkage);
        }
    }

    pub(crate) fn initializer(self) -> Option<Value> {
        Value::new(unsafe { LLVMGetInitializer(self.0) })
    }

    pub(crate) fn set_initializer(self, value: Option<Value>) {
        unsafe { LLVMSetInitializer(self.0, value.map_or(std::ptr::null_mut(), |value| value.0)) }
    }

    pub(crate) fn is_read_only(self) -> bool {
        unsafe { LLVMIsGlobalConstant(self.0) != 0 }
    }

    pub(crate) fn set_read_only(self) {
        unsafe { LLVMSetGlobalConstant(self.0, 1) }
    }

    pub(crate) fn set_section(self, name: &str) {
        unsafe { LLVMSetSection(self.0, super::c_string(name).as_ptr()) }
    }

    /// Whether a variable is only for the compiler, as the text of an annotation is, and so has no address.
    pub(crate) fn is_metadata(self) -> bool {
        let section = unsafe { LLVMGetSection(self.0) };
        !section.is_null() && unsafe { std::ffi::CStr::from_ptr(section) } == c"llvm.metadata"
    }

    pub(crate) fn is_thread_local(self) -> bool {
        unsafe { LLVMIsThreadLocal(self.0) != 0 }
    }

    pub(crate) fn set_thread_local(self) {
        unsafe { LLVMSetThreadLocal(self.0, 1) }
    }

    pub(crate) fn clear_thread_local(self) {
        unsafe { LLVMSetThreadLocal(self.0, 0) }
    }

    /// What an alias is another name for; any other value itself.
    pub(crate) fn aliased(self) -> Value {
        if self.kind() == Kind::LLVMGlobalAliasValueKind { self.operand(0).base().aliased() } else { self }
    }

    /// Deletes a function or variable that nothing uses.
    pub(crate) fn delete(self) {
        if self.is_function() { unsafe { LLVMDeleteFunction(self.0) } } else { unsafe { LLVMDeleteGlobal(self.0) } }
    }

    pub(crate) fn parameters(self) -> Vec<Value> {
        list(unsafe { LLVMGetFirstParam(self.0) }, LLVMGetNextParam).map(Value).collect()
    }

    pub(crate) fn blocks(self) -> Vec<Block> {
        list(unsafe { LLVMGetFirstBasicBlock(self.0) }, LLVMGetNextBasicBlock).map(Block).collect()
    }

    pub(crate) fn instructions(self) -> Vec<Value> {
        self.blocks().into_iter().flat_map(Block::instructions).collect()
    }

    /// The `alloca`s of a function's first block.
    pub(crate) fn locals(self) -> Vec<Value> {
        self.blocks()[0].instructions().into_iter().filter(|local| local.is(Opcode::LLVMAlloca)).collect()
    }

    /// Adds an `alloca` at the start of a function.
    pub(crate) fn add_local(self, ty: Ty) -> Value {
        Builder::before(self.blocks()[0].instructions()[0]).alloca(ty)
    }

    pub(crate) fn result_type(self) -> Ty {
        self.content_type().parts()[0]
    }

    /// The word after `llvm.` in the name of an intrinsic, such as `memcpy`; the whole name of any other function.
    pub(crate) fn stem(self) -> String {
        let name = self.name();
        name.strip_prefix("llvm.").and_then(|rest| rest.split('.').next()).unwrap_or(&name).to_owned()
    }

    pub(crate) fn is_intrinsic(self) -> bool {
        self.name().starts_with("llvm.")
    }

    /// The direct calls of a function.
    pub(crate) fn calls(self) -> Vec<Value> {
        self.users().into_iter().filter(|user| user.callee() == Some(self)).collect()
    }

    /// The function of a parameter.
    pub(crate) fn owner(self) -> Value {
        Value(unsafe { LLVMGetParamParent(self.0) })
    }

    /// The position of a parameter among those of its function.
    pub(crate) fn position(self) -> usize {
        self.owner().parameters().iter().position(|other| *other == self).expect("a function has its parameters")
    }

    /// What the direct calls of a parameter's function pass for it; nothing for any other value.
    pub(crate) fn passed_values(self) -> Vec<Value> {
        let calls = if self.is_parameter() { self.owner().calls() } else { Vec::new() };
        calls.into_iter().filter_map(|call| call.arguments().get(self.position()).copied()).collect()
    }

    pub(crate) fn add_block(self) -> Block {
        Block(unsafe { LLVMAppendBasicBlockInContext(self.ty().context(), self.0, c"".as_ptr()) })
    }

    pub(crate) fn clear_personality(self) {
        unsafe { LLVMSetPersonalityFn(self.0, std::ptr::null_mut()) }
    }

    /// The calling convention of a function or a call.
    pub(crate) fn convention(self) -> u32 {
        if self.is_function() {
            unsafe { LLVMGetFunctionCallConv(self.0) }
        } else {
            unsafe { LLVMGetInstructionCallConv(self.0) }
        }
    }

    pub(crate) fn set_convention(self, convention: u32) {
        if self.is_function() {
            unsafe { LLVMSetFunctionCallConv(self.0, convention) }
        } else {
            unsafe { LLVMSetInstructionCallConv(self.0, convention) }
        }
    }

    pub(crate) fn is_spir_kernel(self) -> bool {
        self.convention() == LLVMCallConv::LLVMSPIRKERNELCallConv as u32
    }
}
