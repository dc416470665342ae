//! The kernels in Rust.

use rhls::Stream;

/// The ends of some values.
#[derive(Clone, Copy, Debug, PartialEq, rhls::Value)]
pub struct Range {
    pub least: i16,
    pub most: i16,
}

/// Adds `offset` to each value, and gives the range of the sums.
#[rhls::kernel]
pub fn shift(values: &mut [i16], offset: i16) -> Range {
    let mut range = Range { least: i16::MAX, most: i16::MIN };
    for value in values {
        *value = value.wrapping_add(offset);
        range = Range { least: range.least.min(*value), most: range.most.max(*value) };
    }
    range
}

/// Swaps two bytes. An index past the end is a trap.
#[rhls::kernel]
pub fn swap(bytes: &mut [u8; 13], first: u8, second: u8) {
    let kept = bytes[usize::from(first)];
    bytes[usize::from(first)] = bytes[usize::from(second)];
    bytes[usize::from(second)] = kept;
}

/// Gathers bytes in threes.
#[rhls::kernel]
pub fn triples(input: &mut Stream<u8>, output: &mut Stream<[u8; 3]>, count: u16) {
    for _ in 0..count {
        output.write([input.read(), input.read(), input.read()]);
    }
}

/// Counts for ever.
#[rhls::kernel]
pub fn count(output: &mut Stream<u8>) {
    let mut next = 0_u8;
    loop {
        output.write(next);
        next = next.wrapping_add(1);
    }
}

/// Gives the difference of each sample from the one before, plus `offset`, for ever.
#[rhls::kernel]
pub fn differences(input: &mut Stream<i16>, output: &mut Stream<i16>, offset: i16) {
    let mut last = 0;
    loop {
        let sample = input.read();
        output.write(sample.wrapping_sub(last).wrapping_add(offset));
        last = sample;
    }
}
