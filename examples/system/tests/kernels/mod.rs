//! More kernels, for the tests of drivers.

#[rhls::kernel]
#[interface(s_axilite)]
pub fn copy(from: &[u32], to: &mut [u32]) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = *from;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, rhls::Value)]
pub struct Range {
    pub low: i8,
    pub high: i8,
}

/// Has no master: the arrays are buffers on the control bus.
#[rhls::kernel]
#[interface(s_axilite)]
#[interface(ap_ctrl_chain)]
pub fn limit(range: Range, values: &mut [i8; 7], first: &mut rhls::Int<70>) -> Option<u64> {
    let mut changes = 0;
    for value in values {
        let limited = (*value).clamp(range.low, range.high);
        if limited != *value && changes == 0 {
            *first = rhls::Int::new((*value).into())?;
        }
        changes += u64::from(limited != *value);
        *value = limited;
    }
    (changes > 0).then_some(changes << 40)
}

/// Starts by itself, for each pair of samples.
#[rhls::kernel]
#[interface(s_axilite)]
#[interface(ap_ctrl_none)]
pub fn amplify(samples: &mut rhls::Stream<i32>, louder: &mut rhls::Stream<i32>, gain: i32, last: &mut i32) {
    for sample in samples.take(2) {
        *last = sample.wrapping_mul(gain);
        louder.write(*last);
    }
}
