//! Attributes of functions and calls.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex};

use super::{Ty, Value, text};

/// What an attribute describes.
#[derive(Clone, Copy)]
pub(crate) enum Slot {
    Function,
    Result,
    Parameter(usize),
}

impl Slot {
    fn index(self) -> u32 {
        match self {
            Slot::Function => LLVMAttributeFunctionIndex,
            Slot::Result => LLVMAttributeReturnIndex,
            Slot::Parameter(index) => index as u32 + 1,
        }
    }
}

/// The memory that a function may touch, in LLVM's encoding: from the lowest, two bits for the arguments' memory and
/// two for state that the module cannot name.
#[derive(Clone, Copy)]
pub(crate) enum Effects {
    None = 0,
    HiddenState = 0b11_00,
    /// It also reads what its arguments point at.
    Output = 0b11_01,
}

fn kind(name: &str) -> u32 {
    let kind = unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) };
    assert_ne!(kind, 0, "LLVM has no attribute `{name}`");
    kind
}

/// The tags that say which processor a function is for. Since 23, LLVM inlines only where they agree.
const PROCESSOR_TAGS: [&str; 2] = ["target-cpu", "target-features"];

/// These take a function or a call.
impl Value {
    fn attribute(self, slot: Slot, name: &str) -> Option<LLVMAttributeRef> {
        let get = if self.is_function() { LLVMGetEnumAttributeAtIndex } else { LLVMGetCallSiteEnumAttribute };
        Some(unsafe { get(self.0, slot.index(), kind(name)) }).filter(|attribute| !attribute.is_null())
    }

    fn attach(self, slot: Slot, attribute: LLVMAttributeRef) {
        let add = if self.is_function() { LLVMAddAttributeAtIndex } else { LLVMAddCallSiteAttribute };
        unsafe { add(self.0, slot.index(), attribute) }
    }

    pub(crate) fn has_attribute(self, slot: Slot, name: &str) -> bool {
        self.attribute(slot, name).is_some()
    }

    /// The type in an attribute such as `byval`.
    pub(crate) fn type_attribute(self, slot: Slot, name: &str) -> Option<Ty> {
        self.attribute(slot, name).map(|attribute| Ty(unsafe { LLVMGetTypeAttributeValue(attribute) }))
    }

    /// The number in an attribute such as `align`.
    pub(crate) fn number_attribute(self, slot: Slot, name: &str) -> Option<u64> {
        self.attribute(slot, name).map(|attribute| unsafe { LLVMGetEnumAttributeValue(attribute) })
    }

    /// Adds one of LLVM's own attributes. `value` is 0 for those that take none.
    pub(crate) fn add_attribute(self, slot: Slot, name: &str, value: u64) {
        self.attach(slot, unsafe { LLVMCreateEnumAttribute(self.ty().context(), kind(name), value) });
    }

    /// Adds attributes of the function that take no value.
    pub(crate) fn add_flags(self, names: &[&str]) {
        names.iter().for_each(|name| self.add_attribute(Slot::Function, name, 0));
    }

    pub(crate) fn set_effects(self, effects: Effects) {
        self.add_attribute(Slot::Function, "memory", effects as u64);
    }

    pub(crate) fn remove_attribute(self, slot: Slot, name: &str) {
        let remove = if self.is_function() { LLVMRemoveEnumAttributeAtIndex } else { LLVMRemoveCallSiteEnumAttribute };
        unsafe { remove(self.0, slot.index(), kind(name)) }
    }

    /// The value of a free-form attribute of a function.
    pub(crate) fn tag(self, slot: Slot, key: &str) -> Option<String> {
        let found =
            unsafe { LLVMGetStringAttributeAtIndex(self.0, slot.index(), key.as_ptr().cast(), key.len() as u32) };
        let mut length = 0;
        (!found.is_null()).then(|| text(unsafe { LLVMGetStringAttributeValue(found, &mut length) }, length as usize))
    }

    pub(crate) fn set_tag(self, key: &str, value: &str) {
        let (context, key_length, length) = (self.ty().context(), key.len() as u32, value.len() as u32);
        let tag = unsafe {
            LLVMCreateStringAttribute(context, key.as_ptr().cast(), key_length, value.as_ptr().cast(), length)
        };
        self.attach(Slot::Function, tag);
    }

    pub(crate) fn remove_tag(self, key: &str) {
        let index = Slot::Function.index();
        unsafe { LLVMRemoveStringAttributeAtIndex(self.0, index, key.as_ptr().cast(), key.len() as u32) }
    }

    /// Makes a function one for any processor.
    pub(crate) fn forget_processor(self) {
        PROCESSOR_TAGS.into_iter().for_each(|key| self.remove_tag(key));
    }

    /// Makes a new function one for the processor of `other`.
    pub(crate) fn copy_processor(self, other: Value) {
        for key in PROCESSOR_TAGS {
            if let Some(value) = other.tag(Slot::Function, key) {
                self.set_tag(key, &value);
            }
        }
    }

    /// Gives a call the convention and the attributes by which its callee takes values.
    pub(crate) fn copy_abi(self, callee: Value) {
        self.set_convention(callee.convention());
        for slot in (0..callee.parameters().len()).map(Slot::Parameter).chain([Slot::Result]) {
            for name in ["byval", "sret", "align", "signext", "zeroext", "inreg"] {
                callee.attribute(slot, name).into_iter().for_each(|attribute| self.attach(slot, attribute));
            }
        }
    }
}
