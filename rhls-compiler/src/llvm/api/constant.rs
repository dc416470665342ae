//! Reads the data that constant pointers lead to.

use crate::llvm::api::{Layout, Opcode, Value};

/// The initialiser that `pointer` points into, and the offset, if the variable cannot change.
fn target(layout: Layout, pointer: Value) -> Option<(Value, usize)> {
    let (base, offset) = layout.split(pointer);
    let initializer = (base.is_variable() && base.is_read_only()).then(|| base.initializer())??;
    Some((initializer, usize::try_from(offset).ok()?))
}

/// The bytes from `pointer` to the end of its constant. Addresses and floats inside structs read as zeros.
pub(crate) fn bytes(layout: Layout, pointer: Value) -> Option<Vec<u8>> {
    let (initializer, offset) = target(layout, pointer)?;
    Some(flatten(layout, initializer).get(offset..)?.to_vec())
}

/// The bytes from `pointer` to the next NUL.
pub(crate) fn c_string(layout: Layout, pointer: Value) -> Option<Vec<u8>> {
    let mut bytes = bytes(layout, pointer)?;
    bytes.truncate(bytes.iter().position(|byte| *byte == 0)?);
    Some(bytes)
}

/// [`c_string`] as text.
pub(crate) fn text(layout: Layout, pointer: Value) -> Option<String> {
    Some(String::from_utf8_lossy(&c_string(layout, pointer)?).into_owned())
}

/// The addresses within a constant, each with its offset.
pub(crate) fn pointers(layout: Layout, constant: Value) -> Vec<(u64, Value)> {
    if constant.ty().is_pointer() {
        return vec![(0, constant)];
    }
    let inner = |(start, part)| pointers(layout, part).into_iter().map(move |(offset, found)| (start + offset, found));
    parts(layout, constant).into_iter().flat_map(inner).collect()
}

/// The address stored where `pointer` points.
pub(crate) fn pointer_at(layout: Layout, pointer: Value) -> Option<Value> {
    let (initializer, wanted) = target(layout, pointer)?;
    pointers(layout, initializer).into_iter().find(|(offset, _)| *offset == wanted as u64).map(|(_, found)| found)
}

/// The members of an aggregate that is not plain data, each with its offset.
fn parts(layout: Layout, constant: Value) -> Vec<(u64, Value)> {
    let members =
        if constant.opcode().is_some() || constant.ty().is_pointer() { Vec::new() } else { constant.operands() };
    let offset = |index: usize| match constant.ty().sequence() {
        Some((element, _)) => index as u64 * layout.size(element),
        None => layout.field_offset(constant.ty(), index),
    };
    members.into_iter().enumerate().map(|(index, member)| (offset(index), member)).collect()
}

fn flatten(layout: Layout, constant: Value) -> Vec<u8> {
    let mut bytes = constant.raw_data().or(constant.unsigned().map(|n| n.to_le_bytes().to_vec())).unwrap_or_default();
    for (offset, part) in parts(layout, constant) {
        bytes.resize(offset as usize, 0);
        bytes.extend(flatten(layout, part));
    }
    bytes.resize(layout.size(constant.ty()) as usize, 0);
    bytes
}

/// The value of an integer constant, also where it is disguised as a pointer.
pub(crate) fn integer(value: Value) -> Option<u64> {
    if value.is(Opcode::LLVMIntToPtr) { value.operand(0) } else { value }.unsigned()
}
