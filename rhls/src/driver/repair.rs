//! Makes memory that a kernel has written fit for safe code again.
//!
//! A kernel in C can store any bits in a `bool`, and any kernel can be stopped between two words of a value.

use super::Buffer;
use crate::Value;
use crate::layout::{Layout, Shape};

/// Replaces each `bool`, `char` and enum in `buffer` that is no value of its type. Gives whether there was none.
///
/// # Safety
///
/// The buffer is valid for writes and holds `T`s, which lie as their layout says and have no enum with data.
pub(super) unsafe fn repair_all<T: Value>(buffer: Buffer) -> bool {
    if !const { may_be_invalid(&T::LAYOUT) } {
        return true;
    }
    let whole = Layout::array(&T::LAYOUT, buffer.bytes / size_of::<T>().max(1));
    // SAFETY: the caller's promise.
    unsafe { repair(&whole, buffer.address) }
}

const fn may_be_invalid(layout: &Layout) -> bool {
    match layout.shape {
        Shape::Bool | Shape::Enum { .. } => true,
        Shape::Int { name, .. } => matches!(name.as_bytes(), b"char"),
        Shape::Float => false,
        Shape::Array { element, .. } => may_be_invalid(element),
        Shape::Struct { mut fields, .. } => {
            while let [field, rest @ ..] = fields {
                if may_be_invalid(field.layout) {
                    return true;
                }
                fields = rest;
            }
            false
        }
    }
}

/// # Safety
///
/// `address` is valid for writes, and has a value of `layout` but for what this repairs.
unsafe fn repair(layout: &Layout, address: *mut u8) -> bool {
    let mut is_valid = true;
    // SAFETY: the caller's promise. No padding is touched.
    unsafe {
        match layout.shape {
            Shape::Bool if *address > 1 => (*address, is_valid) = (1, false),
            Shape::Int { name: "char", .. } if char::from_u32(address.cast::<u32>().read_unaligned()).is_none() => {
                address.cast::<char>().write_unaligned(char::REPLACEMENT_CHARACTER);
                is_valid = false;
            }
            Shape::Bool | Shape::Int { .. } | Shape::Float => {}
            Shape::Enum { tag_size, variants, .. } => {
                let tag = core::slice::from_raw_parts_mut(address, tag_size);
                is_valid = (0..variants.len()).any(|index| layout.tag(index).is_in(tag));
                if !is_valid {
                    layout.tag(0).store(tag);
                }
            }
            Shape::Array { element, length } => {
                for index in 0..length {
                    is_valid &= repair(element, address.add(index * element.size));
                }
            }
            Shape::Struct { fields, .. } => {
                for field in fields {
                    is_valid &= repair(field.layout, address.add(field.offset));
                }
            }
        }
    }
    is_valid
}

#[cfg(test)]
mod tests {
    use super::{Buffer, repair_all};

    #[test]
    fn only_bits_that_are_no_value_are_replaced() {
        type Element = (bool, u16, [char; 2]);
        let mut values: [Element; 3] = [(false, 0xffff, ['a', 'é']); 3];
        let first = values.as_mut_ptr();
        let buffer = Buffer { address: first.cast(), bytes: 3 * size_of::<Element>(), writable: true };
        // SAFETY: nothing reads the values until they are repaired.
        unsafe {
            assert!(repair_all::<Element>(buffer));
            (&raw mut (*first.add(1)).0).cast::<u8>().write(2);
            (&raw mut (*first.add(2)).2[1]).cast::<u32>().write(0xd800);
            assert!(!repair_all::<Element>(buffer));
        }
        let replaced = ['a', char::REPLACEMENT_CHARACTER];
        assert_eq!(values, [(false, 0xffff, ['a', 'é']), (true, 0xffff, ['a', 'é']), (false, 0xffff, replaced)]);
    }
}
