//! The bytes of one argument, shared global or result.
//!
//! Tests are not optimised, and a short call would spend a third of its time allocating. So a region keeps its storage
//! from call to call, and what every call runs avoids iterators and closures.

use std::string::String;
use std::vec::Vec;
use std::{format, vec};

use super::abi;
use crate::Value;
use crate::layout::Layout;
use crate::value::store_all;

/// C's types may be more aligned than the Rust types that stand for them.
const LEAST_ALIGNMENT: usize = 64;

/// What a kernel's signature says about a region.
#[derive(Debug)]
pub struct Role {
    /// As in the source.
    pub name: &'static str,
    /// How many elements it has.
    pub extent: Extent,
    /// Whether the kernel may change it.
    pub writable: bool,
}

/// How many elements a region has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// A single value.
    One,
    /// An array or a slice.
    Many,
    /// Those that wait in a stream, so that a call changes their number.
    Stream,
}

/// A copy of some values, in the layout that the kernel expects.
#[derive(Debug)]
pub(super) struct Region {
    pub(super) role: &'static Role,
    /// Of one element.
    pub(super) layout: &'static Layout,
    /// In bytes.
    size: usize,
    /// Never more than what `storage` has from `start` on.
    capacity: usize,
    storage: Vec<u8>,
    /// The first aligned index of `storage`.
    start: usize,
}

impl Region {
    pub(super) const RESULT: Role = Role { name: "result", extent: Extent::One, writable: true };

    pub(super) fn new(role: &'static Role) -> Self {
        Self { role, layout: &u8::LAYOUT, size: 0, capacity: 0, storage: Vec::new(), start: 0 }
    }

    pub(super) fn of<T: Value>(role: &'static Role, values: &[T]) -> Self {
        let mut region = Self::new(role);
        region.store(values);
        region
    }

    /// Makes room for `size` bytes of any value, and lends it. A region has the same layout in every call.
    pub(super) fn reserve(&mut self, layout: &'static Layout, size: usize) -> abi::Region {
        if size >= self.capacity {
            let align = layout.align.max(LEAST_ALIGNMENT);
            self.storage = vec![0; size + align];
            self.start = self.storage.as_ptr().addr().wrapping_neg() % align;
            self.capacity = self.storage.len() - self.start;
        }
        (self.layout, self.size) = (layout, size);
        let address = self.storage.as_mut_ptr().wrapping_add(self.start);
        abi::Region { address, bytes: size, writable: self.role.writable as u32 }
    }

    /// Copies `values`, and lends the copy.
    pub(super) fn store<T: Value>(&mut self, values: &[T]) -> abi::Region {
        let lent = self.reserve(&T::LAYOUT, const { T::LAYOUT.size } * values.len());
        // SAFETY: the room has just been made.
        let bytes = unsafe { std::slice::from_raw_parts_mut(lent.address, lent.bytes) };
        if const { !T::LAYOUT.plain } {
            // No padding keeps what an earlier call wrote.
            bytes.fill(0);
        }
        store_all(values, bytes);
        lent
    }

    /// Replaces the values of a stream.
    pub(super) fn replace(&mut self, bytes: &[u8]) {
        self.reserve(self.layout, bytes.len());
        self.bytes_mut().copy_from_slice(bytes);
    }

    pub(super) fn duplicate(&self) -> Self {
        let mut copy = Self { layout: self.layout, ..Self::new(self.role) };
        copy.replace(self.bytes());
        copy
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.storage.as_slice()[self.start..self.start + self.size]
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.storage.as_mut_slice()[self.start..self.start + self.size]
    }

    /// Makes the bits zero that are 1 in `mask`, which may be of any length.
    pub(super) fn clear_bits(&mut self, mask: &[u8]) {
        for (byte, bits) in self.bytes_mut().iter_mut().zip(mask) {
            *byte &= !bits;
        }
    }

    /// The number of elements.
    pub(super) fn len(&self) -> usize {
        self.size.checked_div(self.layout.size).unwrap_or(0)
    }

    /// The source's expression for one element.
    pub(super) fn place(&self, index: usize) -> String {
        let Role { name, extent, .. } = *self.role;
        if extent == Extent::One { name.into() } else { format!("{name}[{index}]") }
    }

    /// The bytes of one element.
    pub(super) fn element(&self, index: usize) -> &[u8] {
        &self.bytes()[index * self.layout.size..][..self.layout.size]
    }

    /// Overwrites `values`, up to the first element that is invalid. The error is its index.
    pub(super) fn load_into<T: Value>(&self, values: &mut [T]) -> Result<(), usize> {
        if const { T::LAYOUT.plain } {
            // SAFETY: a plain type has no padding, and any bytes are a value of it.
            let bytes = unsafe { std::slice::from_raw_parts_mut(values.as_mut_ptr().cast(), size_of_val(values)) };
            bytes.copy_from_slice(self.bytes());
            return Ok(());
        }
        for (index, value) in values.iter_mut().enumerate() {
            *value = T::load(self.element(index)).ok_or(index)?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_of_an_earlier_call_is_lent_again() {
        let mut region = Region::of(&Region::RESULT, &[Some(1_u16); 3]);
        region.bytes_mut().fill(0xff);
        assert_eq!(region.store(&[None::<u16>]).bytes, 4);
        assert_eq!(region.bytes(), [0; 4]);
        let lent = region.store(&[Some(7_u16); 100]);
        assert_eq!((lent.address.addr() % LEAST_ALIGNMENT, region.element(99)), (0, &[1, 0, 7, 0][..]));
    }
}
