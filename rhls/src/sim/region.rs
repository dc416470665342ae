//! The bytes of one argument, shared global or result.

use std::string::String;
use std::vec::Vec;
use std::{format, vec};

use crate::layout::Layout;
use crate::value::store_all;
use crate::{Stream, Value};

/// A copy of some values, in the layout that the kernel expects.
#[derive(Debug)]
pub struct Region {
    name: &'static str,
    pub(super) layout: Layout,
    /// The number of elements; none for a single value.
    pub(super) length: Option<usize>,
    pub(super) writable: bool,
    /// Whether the elements are those that wait in a stream, so that a call changes their number.
    pub(super) is_stream: bool,
    storage: Vec<u8>,
    /// The first aligned index of `storage`.
    start: usize,
}

impl Region {
    /// A copy of one value.
    pub fn one<T: Value>(name: &'static str, value: &T, writable: bool) -> Self {
        Self { length: None, ..Self::many(name, std::slice::from_ref(value), writable) }
    }

    /// A copy of a slice.
    pub fn many<T: Value>(name: &'static str, values: &[T], writable: bool) -> Self {
        let mut region = Self::zeroed(name, T::LAYOUT, Some(values.len()), writable);
        store_all(values, region.bytes_mut());
        region
    }

    /// A copy of the values that wait in a stream.
    pub fn stream<T: Value + Copy>(name: &'static str, stream: &Stream<T>) -> Self {
        Self { is_stream: true, ..Self::many(name, &stream.to_vec(), true) }
    }

    /// Replaces the values of a stream.
    pub(super) fn replace(&mut self, bytes: &[u8]) {
        *self = Self {
            is_stream: true,
            ..Self::zeroed(self.name, self.layout, Some(bytes.len() / self.layout.size), true)
        };
        self.bytes_mut().copy_from_slice(bytes);
    }

    /// Room for what a kernel returns.
    pub(super) fn result<T: Value>() -> Self {
        Self::zeroed("result", T::LAYOUT, None, true)
    }

    fn zeroed(name: &'static str, layout: Layout, length: Option<usize>, writable: bool) -> Self {
        // C's types may be more aligned than the Rust types that stand for them.
        let align = layout.align.max(64);
        let storage = vec![0; layout.size * length.unwrap_or(1) + align];
        let start = storage.as_ptr().addr().wrapping_neg() % align;
        Self { name, layout, length, writable, is_stream: false, storage, start }
    }

    pub(super) fn duplicate(&self) -> Self {
        let mut copy = Self::zeroed(self.name, self.layout, self.length, self.writable);
        copy.bytes_mut().copy_from_slice(self.bytes());
        Self { is_stream: self.is_stream, ..copy }
    }

    pub(super) fn name(&self) -> &'static str {
        self.name
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.storage[self.start..][..self.layout.size * self.length.unwrap_or(1)]
    }

    pub(super) fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.storage[self.start..][..self.layout.size * self.length.unwrap_or(1)]
    }

    /// The source's expression for one element.
    pub(super) fn place(&self, index: usize) -> String {
        if self.length.is_some() { format!("{}[{index}]", self.name) } else { self.name.into() }
    }

    /// The bytes of one element.
    pub(super) fn element(&self, index: usize) -> &[u8] {
        &self.bytes()[index * self.layout.size..][..self.layout.size]
    }

    /// Overwrites `values`, up to the first element that is invalid. The error is its index.
    pub(super) fn load_into<T: Value>(&self, values: &mut [T]) -> Result<(), usize> {
        if T::LAYOUT.plain {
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
