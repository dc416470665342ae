//! Values that software reads and changes while a kernel runs.

/// Reads an argument as it is now. Software may change it at any time, in its register or on its wires.
///
/// ```
/// #[rhls::kernel]
/// #[interface(s_axilite)]
/// pub fn amplify(input: &mut rhls::Stream<i16>, output: &mut rhls::Stream<i16>, gain: &i16, samples: &mut u32) {
///     for (sample, count) in input.zip(1..) {
///         output.write(sample.wrapping_mul(rhls::read_live(gain)));
///         rhls::write_live(samples, count);
///     }
/// }
/// # fn main() {
/// # let (mut output, mut samples) = (rhls::Stream::new(), 0);
/// # amplify(&mut rhls::Stream::from_iter([3, 4]), &mut output, &2, &mut samples);
/// # assert!(output.eq([6, 8]) && samples == 2);
/// # }
/// ```
#[inline(always)]
pub fn read_live<T: Copy>(argument: &T) -> T {
    // SAFETY: it is a reference.
    unsafe { core::ptr::read_volatile(argument) }
}

/// Writes an argument so that software can read the value at once. [`read_live`] has an example.
#[inline(always)]
pub fn write_live<T: Copy>(argument: &mut T, value: T) {
    // SAFETY: it is a reference, and nothing needs dropping.
    unsafe { core::ptr::write_volatile(argument, value) }
}
