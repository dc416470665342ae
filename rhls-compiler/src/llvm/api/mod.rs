//! Copyable handles on LLVM's objects, for rewriting IR.
//!
//! `inkwell` splits values into a dozen types and panics on metadata, which suits building code better than changing
//! it. Here every value is a [`Value`].
//!
//! Each `unsafe` block in this folder is one use of LLVM's C API, and all rest on the same two rules. A handle is used
//! only while its object lives, so none is kept across [`ModuleExt::run`]. A method named for a kind of value, such as
//! [`Value::initializer`], is called only on that kind.
#![allow(clippy::undocumented_unsafe_blocks)]

mod atomic;
mod attributes;
mod builder;
pub(crate) mod cfg;
pub(crate) mod constant;
pub(crate) mod debug;
mod global;
mod instruction;
mod machine;
mod metadata;
mod module;
pub(crate) mod target;
mod ty;
mod value;

use std::ffi::{CString, c_char};

pub(crate) use attributes::{Effects, Slot};
pub(crate) use builder::Builder;
pub(crate) use inkwell::llvm_sys::{
    LLVMIntPredicate as IntPredicate, LLVMLinkage as Linkage, LLVMOpcode as Opcode, LLVMRealPredicate as RealPredicate,
    LLVMTypeKind as TyKind, LLVMValueKind as Kind,
};
pub(crate) use machine::{machine, object_code};
pub(crate) use metadata::Node;
pub(crate) use module::{ModuleExt, link_into, parse};
pub(crate) use ty::{Layout, Ty};
pub(crate) use value::{Block, Value};

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).expect("NULs were removed")
}

/// Copies a string that LLVM owns.
fn bytes(start: *const c_char, length: usize) -> Vec<u8> {
    if length == 0 { Vec::new() } else { unsafe { std::slice::from_raw_parts(start.cast(), length) }.to_vec() }
}

fn text(start: *const c_char, length: usize) -> String {
    String::from_utf8_lossy(&bytes(start, length)).into_owned()
}

/// Copies and frees a string that LLVM allocated.
fn message(start: *mut c_char) -> String {
    let text = unsafe { std::ffi::CStr::from_ptr(start) }.to_string_lossy().into_owned();
    unsafe { inkwell::llvm_sys::core::LLVMDisposeMessage(start) };
    text
}

/// The members of one of LLVM's linked lists.
fn list<T>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T) -> impl Iterator<Item = *mut T> {
    let present = |item: *mut T| (!item.is_null()).then_some(item);
    std::iter::successors(present(first), move |item| present(unsafe { next(*item) }))
}
