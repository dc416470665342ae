//! How a kernel's entry function gets at its arguments. This code only ever becomes hardware.
//!
//! Each address is that of as many bytes as the type's layout says, aligned, and used by nothing else.

use core::mem::{ManuallyDrop, MaybeUninit};
use core::slice::{from_raw_parts, from_raw_parts_mut};

use crate::Value;

/// Reads an argument.
///
/// # Safety
///
/// The address is as the module describes.
#[inline(always)]
pub unsafe fn read<T: Value>(address: *mut u8) -> T {
    // SAFETY: the caller's promise. A tag that software never sends needs no hardware.
    unsafe {
        if const { T::LAYOUT.in_place } {
            address.cast::<T>().read()
        } else {
            T::load(from_raw_parts(address, const { T::LAYOUT.size })).unwrap_unchecked()
        }
    }
}

/// Writes the result.
///
/// # Safety
///
/// The address is as the module describes.
#[inline(always)]
pub unsafe fn write<T: Value>(address: *mut u8, value: T) {
    // SAFETY: the caller's promise.
    unsafe {
        if const { T::LAYOUT.in_place } {
            address.cast::<T>().write(value);
        } else {
            ManuallyDrop::new(value).store(from_raw_parts_mut(address, const { T::LAYOUT.size }));
        }
    }
}

/// A slice argument, whose elements `#[kernel]` has checked to be in place.
///
/// # Safety
///
/// The addresses are as the module describes.
#[inline(always)]
pub unsafe fn slice<T: Value>(address: *mut u8, length: *mut u8) -> *mut [T] {
    // SAFETY: the caller's promise.
    core::ptr::slice_from_raw_parts_mut(address.cast(), unsafe { read(length) })
}

/// A reference argument: the value itself if it is in place, else a conversion of it in `copy`.
///
/// # Safety
///
/// The address is as the module describes.
#[inline(always)]
pub unsafe fn borrow<T: Value>(address: *mut u8, copy: &mut MaybeUninit<T>) -> *mut T {
    // SAFETY: the caller's promise.
    if const { T::LAYOUT.in_place } { address.cast() } else { copy.write(unsafe { read(address) }) }
}

/// Ends a mutable [`borrow`].
///
/// # Safety
///
/// `value` is what [`borrow`] made of the address.
#[inline(always)]
pub unsafe fn give_back<T: Value>(address: *mut u8, value: *mut T) {
    if const { !T::LAYOUT.in_place } {
        // SAFETY: the caller's promise.
        unsafe { write(address, value.read()) }
    }
}

/// A stream argument, whose elements `#[kernel]` has checked to be in place.
#[cfg(rhls_synthesis)]
#[inline(always)]
pub fn stream<T: Value + Copy>(address: *mut u8, copy: &mut MaybeUninit<crate::Stream<T>>) -> *mut crate::Stream<T> {
    copy.write(crate::Stream::port(address))
}
