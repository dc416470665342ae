//! The Rust kernels.

pub mod turtle;

use core::sync::atomic::{AtomicU32, Ordering};

use rhls::{Int, UInt};

/// Arrays become RAM ports.
#[rhls::kernel]
pub fn dot(a: &[i32; 64], b: &[i32; 64]) -> i32 {
    a.iter().zip(b).fold(0, |sum, (x, y)| sum.wrapping_add(x.wrapping_mul(*y)))
}

/// Each way to panic is a trap in hardware.
#[rhls::kernel]
pub fn share(amounts: &mut [u16], index: usize, parts: u16) -> u16 {
    assert!(parts != 13, "an unlucky number of parts");
    amounts[0] = 0;
    amounts[index] /= parts;
    amounts[index]
}

/// The steps of the Collatz sequence, which from 0 never ends.
#[rhls::kernel]
pub fn collatz(mut number: u32) -> u32 {
    let mut steps = 0;
    while number != 1 {
        number = if number.is_multiple_of(2) { number / 2 } else { 3 * number + 1 };
        steps += 1;
    }
    steps
}

/// A static becomes a register that lasts between calls.
#[rhls::kernel]
pub fn ticket() -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(100);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

/// The ports have 12, 5 and 17 bits.
#[rhls::kernel]
pub fn amplify(sample: Int<12>, gain: UInt<5>) -> Int<17> {
    sample.resize() * Int::wrap(gain.get())
}
