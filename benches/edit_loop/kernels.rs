//! Two kernels with the same ports. One call takes under a hundred cycles, and the other several thousand.

#[rhls::kernel]
pub fn brief(a: &[i16; 64], b: &[i16; 64]) -> i64 {
    a.iter().zip(b).map(|(&x, &y)| i64::from(x) * i64::from(y)).sum()
}

#[rhls::kernel]
pub fn lengthy(a: &[i16; 64], b: &[i16; 64]) -> i64 {
    (0..4096).map(|at| i64::from(a[at % 64]) * i64::from(b[(at + at / 64) % 64])).sum()
}
