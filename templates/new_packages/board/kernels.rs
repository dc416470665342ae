//! Plain functions. `cargo rhls board` gives them their ports.

/// The sum of the products of `a` and `b`.
#[rhls::kernel]
pub fn dot(a: &[i16], b: &[i16]) -> i32 {
    let mut sum = 0_i32;
    for (&x, &y) in a.iter().zip(b) {
        sum = sum.wrapping_add(i32::from(x) * i32::from(y));
    }
    sum
}

/// Replaces each value with the sum of those up to it.
#[rhls::kernel]
pub fn accumulate(values: &mut [u16; 64]) {
    let mut sum = 0_u16;
    for value in values {
        sum = sum.wrapping_add(*value);
        *value = sum;
    }
}
