//! The hot function. The two attributes are all that moves it into the FPGA.

/// How many taps the filter has.
pub const TAPS: usize = 16;

/// A FIR filter with taps in Q15. Gives how many outputs it had to clip.
#[rhls::kernel]
#[interface(s_wishbone)]
pub fn filter(taps: [i16; TAPS], samples: &[i16], filtered: &mut [i16]) -> u32 {
    assert!(samples.len() == filtered.len(), "there must be one output for each sample");
    let (mut window, mut clipped) = ([0_i16; TAPS], 0);
    for (sample, output) in samples.iter().zip(filtered) {
        window = core::array::from_fn(|age| if age == 0 { *sample } else { window[age - 1] });
        let mut sum = 0_i32;
        #[unroll]
        for age in 0..TAPS {
            sum = sum.wrapping_add(i32::from(taps[age]) * i32::from(window[age]));
        }
        *output = (sum >> 15).clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        clipped += u32::from(i32::from(*output) != sum >> 15);
    }
    clipped
}
