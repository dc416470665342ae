//! The application, written once: it runs on the function itself, on the simulator and on the driver.

#![no_std]

pub mod kernels;

/// The bindings.
pub mod hw {
    rhls::include_kernels!("hw");
}

/// How many samples [`smooth`] takes.
pub const SAMPLES: usize = 1024;

const LOW_PASS: [i16; kernels::TAPS] =
    [-210, -390, -280, 640, 2580, 5130, 7480, 8870, 8870, 7480, 5130, 2580, 640, -280, -390, -210];

/// A square wave under repeatable noise.
pub fn noise() -> [i16; SAMPLES] {
    let mut state = 1_u32;
    core::array::from_fn(|index| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 16) as i16 / 2 + if index & 64 == 0 { 16_000 } else { -16_000 }
    })
}

/// Takes the high frequencies out of `samples`, and gives how many were clipped.
pub fn smooth<K: hw::FilterKernel>(
    kernel: &mut K,
    samples: &[i16; SAMPLES],
    smoothed: &mut [i16; SAMPLES],
) -> Result<u32, K::Error> {
    kernel.filter(LOW_PASS, samples, smoothed)
}
