//! Ordinary Rust, which `build.rs` also turns into Verilog.

/// The sum of the products of `a` and `b`. Each array becomes a RAM port.
#[rhls::kernel]
pub fn dot(a: &[i16; 64], b: &[i16; 64]) -> i64 {
    let mut sum = 0;
    for (&x, &y) in a.iter().zip(b) {
        sum += i64::from(x) * i64::from(y);
    }
    sum
}
