//! Metadata, including debug information.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::*;
use inkwell::llvm_sys::prelude::*;

use super::{Kind, Value, list, text};

/// A metadata node or string, or a constant inside a node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Node(Value);

impl Value {
    fn metadata_kind(self, name: &str) -> u32 {
        unsafe { LLVMGetMDKindIDInContext(self.ty().context(), name.as_ptr().cast(), name.len() as u32) }
    }

    fn node(self, raw: LLVMMetadataRef) -> Option<Node> {
        (!raw.is_null()).then(|| Node(Value(unsafe { LLVMMetadataAsValue(self.ty().context(), raw) })))
    }

    pub(crate) fn metadata(self, name: &str) -> Option<Node> {
        Value::new(unsafe { LLVMGetMetadata(self.0, self.metadata_kind(name)) }).map(Node)
    }

    pub(crate) fn set_metadata(self, name: &str, node: Option<Node>) {
        let raw = node.map_or(std::ptr::null_mut(), |node| node.0.0);
        unsafe { LLVMSetMetadata(self.0, self.metadata_kind(name), raw) }
    }

    /// An instruction's `DILocation`, a function's `DISubprogram` or a variable's `DIGlobalVariable`.
    pub(crate) fn debug_node(self) -> Option<Node> {
        match self.kind() {
            Kind::LLVMInstructionValueKind => self.node(unsafe { LLVMInstructionGetDebugLoc(self.0) }),
            Kind::LLVMFunctionValueKind => self.node(unsafe { LLVMGetSubprogram(self.0) }),
            Kind::LLVMGlobalVariableValueKind => {
                let mut count = 0;
                let entries = unsafe { LLVMGlobalCopyAllMetadata(self.0, &mut count) };
                let expression = (0..count as u32)
                    .find(|index| unsafe { LLVMValueMetadataEntriesGetKind(entries, *index) } == self.metadata_kind("dbg"))
                    .map(|index| unsafe { LLVMValueMetadataEntriesGetMetadata(entries, index) });
                unsafe { LLVMDisposeValueMetadataEntries(entries) };
                self.node(unsafe { LLVMDIGlobalVariableExpressionGetVariable(expression?) })
            }
            _ => None,
        }
    }

    /// Removes a function's `DISubprogram`. That of a declaration does not suit a definition.
    pub(crate) fn clear_debug_node(self) {
        unsafe { LLVMGlobalEraseMetadata(self.0, self.metadata_kind("dbg")) }
    }

    /// The values that the debug records in front of an instruction describe, each with its `DILocalVariable`.
    pub(crate) fn debug_records(self) -> Vec<(Value, Node)> {
        let described = |record| unsafe {
            if matches!(LLVMDbgRecordGetKind(record), inkwell::llvm_sys::LLVMDbgRecordKind::LLVMDbgRecordLabel) {
                return None;
            }
            let value = Value::new(LLVMDbgVariableRecordGetValue(record, 0))?;
            Some((value, self.node(LLVMDbgVariableRecordGetVariable(record))?))
        };
        list(unsafe { LLVMGetFirstDbgRecord(self.0) }, LLVMGetNextDbgRecord).filter_map(described).collect()
    }

    /// A metadata string in the context of this value.
    pub(crate) fn new_string(self, text: &str) -> Node {
        let raw = unsafe { LLVMMDStringInContext2(self.ty().context(), text.as_ptr().cast(), text.len()) };
        self.node(raw).expect("LLVM makes a string")
    }

    /// A metadata tuple in the context of this value.
    pub(crate) fn new_tuple(self, items: &[Node]) -> Node {
        let mut raw: Vec<_> = items.iter().map(|item| item.raw()).collect();
        let tuple = unsafe { LLVMMDNodeInContext2(self.ty().context(), raw.as_mut_ptr(), raw.len()) };
        self.node(tuple).expect("LLVM makes a tuple")
    }

    /// A tuple whose first item is itself, as `llvm.loop` requires.
    pub(crate) fn new_loop_id(self, items: &[Node]) -> Node {
        let placeholder = unsafe { LLVMTemporaryMDNode(self.ty().context(), std::ptr::null_mut(), 0) };
        let mut raw: Vec<_> = [placeholder].into_iter().chain(items.iter().map(|item| item.raw())).collect();
        let tuple = unsafe { LLVMMDNodeInContext2(self.ty().context(), raw.as_mut_ptr(), raw.len()) };
        unsafe { LLVMMetadataReplaceAllUsesWith(placeholder, tuple) };
        self.node(tuple).expect("LLVM makes a tuple")
    }
}

impl Node {
    pub(crate) fn constant(value: Value) -> Self {
        Self(value)
    }

    pub(super) fn raw(self) -> LLVMMetadataRef {
        unsafe { LLVMValueAsMetadata(self.0.0) }
    }

    pub(crate) fn print(self) -> String {
        self.0.print()
    }

    /// Empty for a string or a constant.
    pub(crate) fn operands(self) -> Vec<Option<Node>> {
        if unsafe { LLVMIsAMDNode(self.0.0) }.is_null() {
            return Vec::new();
        }
        let mut raw = vec![std::ptr::null_mut(); unsafe { LLVMGetMDNodeNumOperands(self.0.0) } as usize];
        unsafe { LLVMGetMDNodeOperands(self.0.0, raw.as_mut_ptr()) };
        raw.into_iter().map(|operand| Value::new(operand).map(Node)).collect()
    }

    pub(crate) fn operand(self, index: usize) -> Option<Node> {
        self.operands().get(index).copied().flatten()
    }

    pub(crate) fn string(self) -> Option<String> {
        let mut length = 0;
        let start = unsafe { LLVMGetMDString(self.0.0, &mut length) };
        (!start.is_null()).then(|| text(start, length as usize))
    }

    pub(crate) fn integer(self) -> Option<i64> {
        self.0.signed()
    }

    /// The line and column of a `DILocation`.
    pub(crate) fn line_and_column(self) -> Option<(u32, u32)> {
        matches!(unsafe { LLVMGetMetadataKind(self.raw()) }, LLVMMetadataKind::LLVMDILocationMetadataKind)
            .then(|| unsafe { (LLVMDILocationGetLine(self.raw()), LLVMDILocationGetColumn(self.raw())) })
    }

    /// The `DIFile` of a scope.
    pub(crate) fn file(self) -> Option<Node> {
        self.0.node(unsafe { LLVMDIScopeGetFile(self.raw()) })
    }

    pub(crate) fn subprogram_line(self) -> u32 {
        unsafe { LLVMDISubprogramGetLine(self.raw()) }
    }

    pub(crate) fn variable_line(self) -> u32 {
        unsafe { LLVMDIVariableGetLine(self.raw()) }
    }

    /// The DWARF tag of a debug node.
    pub(crate) fn tag(self) -> u16 {
        unsafe { LLVMGetDINodeTag(self.raw()) }
    }

    /// The size and offset of a debug type or member, in bits.
    pub(crate) fn size_and_offset(self) -> (u64, u64) {
        unsafe { (LLVMDITypeGetSizeInBits(self.raw()), LLVMDITypeGetOffsetInBits(self.raw())) }
    }

    /// The flags of a debug type or member.
    pub(crate) fn flags(self) -> LLVMDIFlags {
        unsafe { LLVMDITypeGetFlags(self.raw()) }
    }
}
