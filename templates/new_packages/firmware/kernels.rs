//! A kernel that a processor calls through its registers.

/// The sum of the products of `a` and `b`. It reads the slices from the processor's memory by itself.
#[rhls::kernel]
#[interface(s_axilite)]
pub fn dot(a: &[i16], b: &[i16]) -> i64 {
    let mut sum = 0;
    for (&x, &y) in a.iter().zip(b) {
        sum += i64::from(x) * i64::from(y);
    }
    sum
}
