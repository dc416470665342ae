//! A library with a kernel and no build script of its own.

#![no_std]

use fixed::types::I16F16;

/// The length of the vector (`x`, `y`). All three have 16 fraction bits.
#[rhls::kernel]
pub fn magnitude(x: i32, y: i32) -> i32 {
    let (x, y) = (I16F16::from_bits(x), I16F16::from_bits(y));
    x.saturating_mul(x).saturating_add(y.saturating_mul(y)).sqrt().to_bits()
}
