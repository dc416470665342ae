// The kernel of the same name, with eight lanes. A directive needs a loop to stand on.

#[rhls::kernel]
pub fn fir(samples: &[i16; 287], taps: &[i16; 32], filtered: &mut [i32; 256]) {
    for (window, result) in samples.windows(32).zip(filtered) {
        let mut sum = 0;
        #[unroll(factor = 8)]
        for (&sample, &tap) in window.iter().zip(taps) {
            sum += i32::from(sample) * i32::from(tap);
        }
        *result = sum;
    }
}
