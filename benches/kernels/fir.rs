// A FIR filter of 32 taps, in iterators.
//
// Each of the 256 outputs takes 32 iterations. One reads a sample and a tap, which the ports allow in one cycle, and
// the only recurrence is an addition.
// Bound: 256 * 32

#[rhls::kernel]
pub fn fir(samples: &[i16; 287], taps: &[i16; 32], filtered: &mut [i32; 256]) {
    for (window, result) in samples.windows(32).zip(filtered) {
        *result = window.iter().zip(taps).map(|(&sample, &tap)| i32::from(sample) * i32::from(tap)).sum();
    }
}
