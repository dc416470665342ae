//! The functions of LLVM's C API that rhls calls, directly or through `inkwell`.
//!
//! `llvm-sys` declares them, and they are defined here as calls into the loaded library. To use another, add its line
//! below: without one, linking fails and names it. The compiler checks each line against `llvm-sys`.

#![allow(non_snake_case)]

use std::ffi::{c_char, c_double, c_int, c_longlong, c_uint, c_ulonglong, c_void};

use libloading::Library;

use self::declared::*;

mod declared {
    pub(super) use llvm_sys::analysis::*;
    pub(super) use llvm_sys::bit_writer::*;
    pub(super) use llvm_sys::comdat::*;
    pub(super) use llvm_sys::core::*;
    pub(super) use llvm_sys::debuginfo::*;
    pub(super) use llvm_sys::error::*;
    pub(super) use llvm_sys::execution_engine::*;
    pub(super) use llvm_sys::ir_reader::*;
    pub(super) use llvm_sys::linker::*;
    pub(super) use llvm_sys::prelude::*;
    pub(super) use llvm_sys::support::*;
    pub(super) use llvm_sys::target::*;
    pub(super) use llvm_sys::target_machine::*;
    pub(super) use llvm_sys::transforms::pass_builder::*;
    pub(super) use llvm_sys::*;
}

type Block = LLVMBasicBlockRef;
type Builder = LLVMBuilderRef;
type Context = LLVMContextRef;
type Metadata = LLVMMetadataRef;
type Module = LLVMModuleRef;
type Text = *const c_char;
type Type = LLVMTypeRef;
type Value = LLVMValueRef;

/// Declares [`Functions`], and defines those that are `forwarded`. `versions` defines those that are `translated`.
macro_rules! api {
    (forwarded { $($forwarded:tt)* } translated { $($translated:tt)* }) => {
        api!(@table $($forwarded)* $($translated)*);
        api!(@definitions $($forwarded)*);
    };
    (@table $($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {
        /// Their addresses in the loaded library.
        pub(crate) struct Functions {
            $(pub(crate) $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl Functions {
            /// The error is the name of one that is missing.
            pub(crate) fn find(library: &Library) -> Result<Self, &'static str> {
                // SAFETY: the types are those of the C API, and the library is never unloaded.
                unsafe { Ok(Self { $($name: address(library, stringify!($name))?,)* }) }
            }
        }
    };
    (@definitions $($name:ident($($parameter:ty),*) $(-> $result:ty)?;)*) => {$(
        const _: unsafe extern "C" fn($($parameter),*) $(-> $result)? = declared::$name;
        api!(@define $name [] [$($parameter,)*] [a b c d e f g h] $($result)?);
    )*};
    // Gives the parameters names, one at a time.
    (@define $name:ident [$($named:tt)*] [$next:ty, $($rest:ty,)*] [$letter:ident $($free:ident)*] $($result:ty)?) => {
        api!(@define $name [$($named)* $letter: $next,] [$($rest,)*] [$($free)*] $($result)?);
    };
    (@define $name:ident [$($argument:ident: $ty:ty,)*] [] [$($free:ident)*] $($result:ty)?) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: $ty),*) $(-> $result)? {
            // SAFETY: the caller's promise.
            unsafe { (crate::loaded().functions.$name)($($argument),*) }
        }
    };
}

/// # Safety
///
/// `Function` must be the type of the function `name`.
unsafe fn address<Function: Copy>(library: &Library, name: &'static str) -> Result<Function, &'static str> {
    // SAFETY: the caller's promise.
    unsafe { library.get::<Function>(name.as_bytes()) }.map(|symbol| *symbol).map_err(|_| name)
}

api! {
    forwarded {
        LLVMABIAlignmentOfType(LLVMTargetDataRef, Type) -> c_uint;
        LLVMABISizeOfType(LLVMTargetDataRef, Type) -> c_ulonglong;
        LLVMAddAttributeAtIndex(Value, LLVMAttributeIndex, LLVMAttributeRef);
        LLVMAddCallSiteAttribute(Value, LLVMAttributeIndex, LLVMAttributeRef);
        LLVMAddCase(Value, Value, Block);
        LLVMAddFunction(Module, Text, Type) -> Value;
        LLVMAddGlobal(Module, Type, Text) -> Value;
        LLVMAddIncoming(Value, *mut Value, *mut Block, c_uint);
        LLVMAppendBasicBlockInContext(Context, Value, Text) -> Block;
        LLVMArrayType2(Type, u64) -> Type;
        LLVMBasicBlockAsValue(Block) -> Value;
        LLVMBuildAlloca(Builder, Type, Text) -> Value;
        LLVMBuildBinOp(Builder, LLVMOpcode, Value, Value, Text) -> Value;
        LLVMBuildBr(Builder, Block) -> Value;
        LLVMBuildCall2(Builder, Type, Value, *mut Value, c_uint, Text) -> Value;
        LLVMBuildCast(Builder, LLVMOpcode, Value, Type, Text) -> Value;
        LLVMBuildCondBr(Builder, Value, Block, Block) -> Value;
        LLVMBuildExtractValue(Builder, Value, c_uint, Text) -> Value;
        LLVMBuildGEP2(Builder, Type, Value, *mut Value, c_uint, Text) -> Value;
        LLVMBuildGlobalString(Builder, Text, Text) -> Value;
        LLVMBuildICmp(Builder, LLVMIntPredicate, Value, Value, Text) -> Value;
        LLVMBuildInsertValue(Builder, Value, Value, c_uint, Text) -> Value;
        LLVMBuildIntCast2(Builder, Value, Type, LLVMBool, Text) -> Value;
        LLVMBuildInvoke2(Builder, Type, Value, *mut Value, c_uint, Block, Block, Text) -> Value;
        LLVMBuildLoad2(Builder, Type, Value, Text) -> Value;
        LLVMBuildMemCpy(Builder, Value, c_uint, Value, c_uint, Value) -> Value;
        LLVMBuildMemMove(Builder, Value, c_uint, Value, c_uint, Value) -> Value;
        LLVMBuildMemSet(Builder, Value, Value, Value, c_uint) -> Value;
        LLVMBuildPhi(Builder, Type, Text) -> Value;
        LLVMBuildPointerCast(Builder, Value, Type, Text) -> Value;
        LLVMBuildRet(Builder, Value) -> Value;
        LLVMBuildRetVoid(Builder) -> Value;
        LLVMBuildSelect(Builder, Value, Value, Value, Text) -> Value;
        LLVMBuildStore(Builder, Value, Value) -> Value;
        LLVMBuildSwitch(Builder, Value, Block, c_uint) -> Value;
        LLVMBuildUnreachable(Builder) -> Value;
        LLVMByteOrder(LLVMTargetDataRef) -> LLVMByteOrdering;
        LLVMCanValueUseFastMathFlags(Value) -> LLVMBool;
        LLVMCloneModule(Module) -> Module;
        LLVMConstArray2(Type, *mut Value, u64) -> Value;
        LLVMConstBitCast(Value, Type) -> Value;
        LLVMConstInt(Type, c_ulonglong, LLVMBool) -> Value;
        LLVMConstIntGetSExtValue(Value) -> c_longlong;
        LLVMConstIntGetZExtValue(Value) -> c_ulonglong;
        LLVMConstIntOfArbitraryPrecision(Type, c_uint, *const u64) -> Value;
        LLVMConstIntToPtr(Value, Type) -> Value;
        LLVMConstNamedStruct(Type, *mut Value, c_uint) -> Value;
        LLVMConstNull(Type) -> Value;
        LLVMConstReal(Type, c_double) -> Value;
        LLVMConstRealGetDouble(Value, *mut LLVMBool) -> c_double;
        LLVMConstVector(*mut Value, c_uint) -> Value;
        LLVMContextCreate() -> Context;
        LLVMContextDispose(Context);
        LLVMContextSetDiagnosticHandler(Context, LLVMDiagnosticHandler, *mut c_void);
        LLVMCopyStringRepOfTargetData(LLVMTargetDataRef) -> *mut c_char;
        LLVMCountIncoming(Value) -> c_uint;
        LLVMCreateBuilderInContext(Context) -> Builder;
        LLVMCreateEnumAttribute(Context, c_uint, u64) -> LLVMAttributeRef;
        LLVMCreateMemoryBufferWithMemoryRangeCopy(Text, usize, Text) -> LLVMMemoryBufferRef;
        LLVMCreateMessage(Text) -> *mut c_char;
        LLVMCreatePassBuilderOptions() -> LLVMPassBuilderOptionsRef;
        LLVMCreateStringAttribute(Context, Text, c_uint, Text, c_uint) -> LLVMAttributeRef;
        LLVMCreateTargetData(Text) -> LLVMTargetDataRef;
        LLVMCreateTargetDataLayout(LLVMTargetMachineRef) -> LLVMTargetDataRef;
        LLVMCreateTargetMachine(
            LLVMTargetRef, Text, Text, Text, LLVMCodeGenOptLevel, LLVMRelocMode, LLVMCodeModel
        ) -> LLVMTargetMachineRef;
        LLVMDIGlobalVariableExpressionGetVariable(Metadata) -> Metadata;
        LLVMDILocationGetColumn(Metadata) -> c_uint;
        LLVMDILocationGetLine(Metadata) -> c_uint;
        LLVMDIScopeGetFile(Metadata) -> Metadata;
        LLVMDISubprogramGetLine(Metadata) -> c_uint;
        LLVMDITypeGetFlags(Metadata) -> LLVMDIFlags;
        LLVMDITypeGetOffsetInBits(Metadata) -> u64;
        LLVMDITypeGetSizeInBits(Metadata) -> u64;
        LLVMDIVariableGetLine(Metadata) -> c_uint;
        LLVMDbgRecordGetKind(LLVMDbgRecordRef) -> LLVMDbgRecordKind;
        LLVMDbgVariableRecordGetValue(LLVMDbgRecordRef, c_uint) -> Value;
        LLVMDbgVariableRecordGetVariable(LLVMDbgRecordRef) -> Metadata;
        LLVMDebugMetadataVersion() -> c_uint;
        LLVMDeleteFunction(Value);
        LLVMDeleteGlobal(Value);
        LLVMDisposeBuilder(Builder);
        LLVMDisposeErrorMessage(*mut c_char);
        LLVMDisposeExecutionEngine(LLVMExecutionEngineRef);
        LLVMDisposeMemoryBuffer(LLVMMemoryBufferRef);
        LLVMDisposeMessage(*mut c_char);
        LLVMDisposeModule(Module);
        LLVMDisposeOperandBundle(LLVMOperandBundleRef);
        LLVMDisposePassBuilderOptions(LLVMPassBuilderOptionsRef);
        LLVMDisposeTargetData(LLVMTargetDataRef);
        LLVMDisposeTargetMachine(LLVMTargetMachineRef);
        LLVMDisposeValueMetadataEntries(*mut LLVMValueMetadataEntry);
        LLVMDoubleTypeInContext(Context) -> Type;
        LLVMFunctionType(Type, *mut Type, c_uint, LLVMBool) -> Type;
        LLVMGetAggregateElement(Value, c_uint) -> Value;
        LLVMGetAlignment(Value) -> c_uint;
        LLVMGetAllocatedType(Value) -> Type;
        LLVMGetArrayLength2(Type) -> u64;
        LLVMGetBasicBlockParent(Block) -> Value;
        LLVMGetBasicBlockTerminator(Block) -> Value;
        LLVMGetBufferSize(LLVMMemoryBufferRef) -> usize;
        LLVMGetBufferStart(LLVMMemoryBufferRef) -> Text;
        LLVMGetCallSiteEnumAttribute(Value, LLVMAttributeIndex, c_uint) -> LLVMAttributeRef;
        LLVMGetCalledFunctionType(Value) -> Type;
        LLVMGetCalledValue(Value) -> Value;
        LLVMGetCondition(Value) -> Value;
        LLVMGetDINodeTag(Metadata) -> u16;
        LLVMGetDataLayoutStr(Module) -> Text;
        LLVMGetDefaultTargetTriple() -> *mut c_char;
        LLVMGetDiagInfoDescription(LLVMDiagnosticInfoRef) -> *mut c_char;
        LLVMGetDiagInfoSeverity(LLVMDiagnosticInfoRef) -> LLVMDiagnosticSeverity;
        LLVMGetElementType(Type) -> Type;
        LLVMGetEnumAttributeAtIndex(Value, LLVMAttributeIndex, c_uint) -> LLVMAttributeRef;
        LLVMGetEnumAttributeKindForName(Text, usize) -> c_uint;
        LLVMGetEnumAttributeValue(LLVMAttributeRef) -> u64;
        LLVMGetErrorMessage(LLVMErrorRef) -> *mut c_char;
        LLVMGetFCmpPredicate(Value) -> LLVMRealPredicate;
        LLVMGetFastMathFlags(Value) -> LLVMFastMathFlags;
        LLVMGetFirstBasicBlock(Value) -> Block;
        LLVMGetFirstDbgRecord(Value) -> LLVMDbgRecordRef;
        LLVMGetFirstFunction(Module) -> Value;
        LLVMGetFirstGlobal(Module) -> Value;
        LLVMGetFirstGlobalAlias(Module) -> Value;
        LLVMGetFirstInstruction(Block) -> Value;
        LLVMGetFirstParam(Value) -> Value;
        LLVMGetFirstUse(Value) -> LLVMUseRef;
        LLVMGetFunctionCallConv(Value) -> c_uint;
        LLVMGetGEPSourceElementType(Value) -> Type;
        LLVMGetGlobalParent(Value) -> Module;
        LLVMGetICmpPredicate(Value) -> LLVMIntPredicate;
        LLVMGetIncomingBlock(Value, c_uint) -> Block;
        LLVMGetIncomingValue(Value, c_uint) -> Value;
        LLVMGetIndices(Value) -> *const c_uint;
        LLVMGetInitializer(Value) -> Value;
        LLVMGetInlineAsmAsmString(Value, *mut usize) -> Text;
        LLVMGetInsertBlock(Builder) -> Block;
        LLVMGetInstructionCallConv(Value) -> c_uint;
        LLVMGetInstructionParent(Value) -> Block;
        LLVMGetIntTypeWidth(Type) -> c_uint;
        LLVMGetIntrinsicDeclaration(Module, c_uint, *mut Type, usize) -> Value;
        LLVMGetIsDisjoint(Value) -> LLVMBool;
        LLVMGetLinkage(Value) -> LLVMLinkage;
        LLVMGetMDKindIDInContext(Context, Text, c_uint) -> c_uint;
        LLVMGetMDNodeNumOperands(Value) -> c_uint;
        LLVMGetMDNodeOperands(Value, *mut Value);
        LLVMGetMDString(Value, *mut c_uint) -> Text;
        LLVMGetMaskValue(Value, c_uint) -> c_int;
        LLVMGetMetadata(Value, c_uint) -> Value;
        LLVMGetModuleContext(Module) -> Context;
        LLVMGetModuleDataLayout(Module) -> LLVMTargetDataRef;
        LLVMGetModuleDebugMetadataVersion(Module) -> c_uint;
        LLVMGetNamedFunctionWithLength(Module, Text, usize) -> Value;
        LLVMGetNamedGlobal(Module, Text) -> Value;
        LLVMGetNamedGlobalWithLength(Module, Text, usize) -> Value;
        LLVMGetNextBasicBlock(Block) -> Block;
        LLVMGetNextDbgRecord(LLVMDbgRecordRef) -> LLVMDbgRecordRef;
        LLVMGetNextFunction(Value) -> Value;
        LLVMGetNextGlobal(Value) -> Value;
        LLVMGetNextGlobalAlias(Value) -> Value;
        LLVMGetNextInstruction(Value) -> Value;
        LLVMGetNextParam(Value) -> Value;
        LLVMGetNextUse(LLVMUseRef) -> LLVMUseRef;
        LLVMGetNumArgOperands(Value) -> c_uint;
        LLVMGetNumContainedTypes(Type) -> c_uint;
        LLVMGetNumIndices(Value) -> c_uint;
        LLVMGetNumMaskElements(Value) -> c_uint;
        LLVMGetNumOperandBundles(Value) -> c_uint;
        LLVMGetNumOperands(Value) -> c_int;
        LLVMGetNumSuccessors(Value) -> c_uint;
        LLVMGetOperand(Value, c_uint) -> Value;
        LLVMGetOperandBundleAtIndex(Value, c_uint) -> LLVMOperandBundleRef;
        LLVMGetOperandBundleTag(LLVMOperandBundleRef, *mut usize) -> Text;
        LLVMGetOrdering(Value) -> LLVMAtomicOrdering;
        LLVMGetParamParent(Value) -> Value;
        LLVMGetPoison(Type) -> Value;
        LLVMGetRawDataValues(Value, usize) -> Text;
        LLVMGetSection(Value) -> Text;
        LLVMGetStringAttributeAtIndex(Value, LLVMAttributeIndex, Text, c_uint) -> LLVMAttributeRef;
        LLVMGetStringAttributeValue(LLVMAttributeRef, *mut c_uint) -> Text;
        LLVMGetSubprogram(Value) -> Metadata;
        LLVMGetSubtypes(Type, *mut Type);
        LLVMGetSuccessor(Value, c_uint) -> Block;
        LLVMGetSwitchCaseValue(Value, c_uint) -> Value;
        LLVMGetTarget(Module) -> Text;
        LLVMGetTargetFromTriple(Text, *mut LLVMTargetRef, *mut *mut c_char) -> LLVMBool;
        LLVMGetTypeAttributeValue(LLVMAttributeRef) -> Type;
        LLVMGetTypeContext(Type) -> Context;
        LLVMGetUser(LLVMUseRef) -> Value;
        LLVMGetValueName2(Value, *mut usize) -> Text;
        LLVMGetVectorSize(Type) -> c_uint;
        LLVMGetVersion(*mut c_uint, *mut c_uint, *mut c_uint);
        LLVMGetVolatile(Value) -> LLVMBool;
        LLVMGlobalCopyAllMetadata(Value, *mut usize) -> *mut LLVMValueMetadataEntry;
        LLVMGlobalEraseMetadata(Value, c_uint);
        LLVMGlobalGetValueType(Value) -> Type;
        LLVMInsertIntoBuilder(Builder, Value);
        LLVMInstructionClone(Value) -> Value;
        LLVMInstructionEraseFromParent(Value);
        LLVMInstructionGetDebugLoc(Value) -> Metadata;
        LLVMInstructionRemoveFromParent(Value);
        LLVMIntTypeInContext(Context, c_uint) -> Type;
        LLVMIsAConstantDataSequential(Value) -> Value;
        LLVMIsAGlobalObject(Value) -> Value;
        LLVMIsAMDNode(Value) -> Value;
        LLVMIsAUser(Value) -> Value;
        LLVMIsAtomicSingleThread(Value) -> LLVMBool;
        LLVMIsConditional(Value) -> LLVMBool;
        LLVMIsConstant(Value) -> LLVMBool;
        LLVMIsDeclaration(Value) -> LLVMBool;
        LLVMIsGlobalConstant(Value) -> LLVMBool;
        LLVMIsNull(Value) -> LLVMBool;
        LLVMIsThreadLocal(Value) -> LLVMBool;
        LLVMIsUndef(Value) -> LLVMBool;
        LLVMLinkModules2(Module, Module) -> LLVMBool;
        LLVMLookupIntrinsicID(Text, usize) -> c_uint;
        LLVMMDNodeInContext2(Context, *mut Metadata, usize) -> Metadata;
        LLVMMDStringInContext2(Context, Text, usize) -> Metadata;
        LLVMMetadataAsValue(Context, Metadata) -> Value;
        LLVMMetadataReplaceAllUsesWith(Metadata, Metadata);
        LLVMModuleCreateWithNameInContext(Text, Context) -> Module;
        LLVMNormalizeTargetTriple(Text) -> *mut c_char;
        LLVMOffsetOfElement(LLVMTargetDataRef, Type, c_uint) -> c_ulonglong;
        LLVMParseCommandLineOptions(c_int, *const Text, Text);
        LLVMParseIRInContext2(Context, LLVMMemoryBufferRef, *mut Module, *mut *mut c_char) -> LLVMBool;
        LLVMPointerSize(LLVMTargetDataRef) -> c_uint;
        LLVMPointerTypeInContext(Context, c_uint) -> Type;
        LLVMPositionBuilderAtEnd(Builder, Block);
        LLVMPositionBuilderBefore(Builder, Value);
        LLVMPrintModuleToString(Module) -> *mut c_char;
        LLVMPrintTypeToString(Type) -> *mut c_char;
        LLVMPrintValueToString(Value) -> *mut c_char;
        LLVMRemoveCallSiteEnumAttribute(Value, LLVMAttributeIndex, c_uint);
        LLVMRemoveEnumAttributeAtIndex(Value, LLVMAttributeIndex, c_uint);
        LLVMRemoveStringAttributeAtIndex(Value, LLVMAttributeIndex, Text, c_uint);
        LLVMReplaceAllUsesWith(Value, Value);
        LLVMRunPasses(Module, Text, LLVMTargetMachineRef, LLVMPassBuilderOptionsRef) -> LLVMErrorRef;
        LLVMRunPassesOnFunction(Value, Text, LLVMTargetMachineRef, LLVMPassBuilderOptionsRef) -> LLVMErrorRef;
        LLVMSetAlignment(Value, c_uint);
        LLVMSetComdat(Value, LLVMComdatRef);
        LLVMSetCurrentDebugLocation2(Builder, Metadata);
        LLVMSetDLLStorageClass(Value, LLVMDLLStorageClass);
        LLVMSetDataLayout(Module, Text);
        LLVMSetFastMathFlags(Value, LLVMFastMathFlags);
        LLVMSetFunctionCallConv(Value, c_uint);
        LLVMSetGlobalConstant(Value, LLVMBool);
        LLVMSetInitializer(Value, Value);
        LLVMSetInstructionCallConv(Value, c_uint);
        LLVMSetLinkage(Value, LLVMLinkage);
        LLVMSetMetadata(Value, c_uint, Value);
        LLVMSetOperand(Value, c_uint, Value);
        LLVMSetPersonalityFn(Value, Value);
        LLVMSetSection(Value, Text);
        LLVMSetTailCall(Value, LLVMBool);
        LLVMSetTarget(Module, Text);
        LLVMSetThreadLocal(Value, LLVMBool);
        LLVMSetValueName2(Value, Text, usize);
        LLVMSetVisibility(Value, LLVMVisibility);
        LLVMSetVolatile(Value, LLVMBool);
        LLVMStripModuleDebugInfo(Module) -> LLVMBool;
        LLVMStructTypeInContext(Context, *mut Type, c_uint, LLVMBool) -> Type;
        LLVMTargetMachineEmitToMemoryBuffer(
            LLVMTargetMachineRef, Module, LLVMCodeGenFileType, *mut *mut c_char, *mut LLVMMemoryBufferRef
        ) -> LLVMBool;
        LLVMTemporaryMDNode(Context, *mut Metadata, usize) -> Metadata;
        LLVMTypeIsSized(Type) -> LLVMBool;
        LLVMTypeOf(Value) -> Type;
        LLVMValueAsMetadata(Value) -> Metadata;
        LLVMValueMetadataEntriesGetKind(*mut LLVMValueMetadataEntry, c_uint) -> c_uint;
        LLVMValueMetadataEntriesGetMetadata(*mut LLVMValueMetadataEntry, c_uint) -> Metadata;
        LLVMVerifyModule(Module, LLVMVerifierFailureAction, *mut *mut c_char) -> LLVMBool;
        LLVMVoidTypeInContext(Context) -> Type;
        LLVMWriteBitcodeToMemoryBuffer(Module) -> LLVMMemoryBufferRef;
    }
    translated {
        LLVMGetConstOpcode(Value) -> c_uint;
        LLVMGetInstructionOpcode(Value) -> c_uint;
        LLVMGetMetadataKind(Metadata) -> c_uint;
        LLVMGetTypeKind(Type) -> c_uint;
        LLVMGetValueKind(Value) -> c_uint;
    }
}
