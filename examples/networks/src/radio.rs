//! A receiver's front end: an amplifier, a low-pass filter, and a loop that holds the filtered level steady.
//!
//! ```text
//! samples -> amplify -> low_pass -> regulate -> levelled
//!               ^                      |
//!               +------- gains --------+
//! ```

use rhls::{Receiver, Sender, Stream, channel, scope, sync_channel};

/// The mean magnitude that the loop aims at.
pub const LEVEL: i32 = 4000;
/// A gain of 1.
const UNITY: i16 = 1 << 8;
/// The samples by which the gain lags. With fewer than the cycles round the loop, the stages would wait for it.
const LAG: usize = 16;
const TAPS: [i32; 5] = [1, 4, 6, 4, 1];

fn amplify(samples: &mut Stream<i16>, gains: Receiver<i16>, amplified: Sender<i16>) {
    for (sample, gain) in samples.zip(gains) {
        let product = (i32::from(sample) * i32::from(gain)) >> 8;
        amplified.send(product.clamp(i16::MIN.into(), i16::MAX.into()) as i16);
    }
}

fn low_pass(amplified: Receiver<i16>, filtered: Sender<i16>) {
    let mut window = [0; TAPS.len()];
    for sample in amplified {
        window = [i32::from(sample), window[0], window[1], window[2], window[3]];
        let sum: i32 = window.iter().zip(TAPS).map(|(sample, tap)| sample * tap).sum();
        filtered.send((sum >> 4) as i16);
    }
}

fn regulate(filtered: Receiver<i16>, gains: Sender<i16>, levelled: &mut Stream<i16>) {
    for _ in 0..LAG {
        gains.send(UNITY);
    }
    // It has 10 more bits below the point than a gain.
    let mut integral = i32::from(UNITY) << 10;
    for sample in filtered {
        levelled.write(sample);
        integral = (integral + LEVEL - i32::from(sample).abs()).clamp(0, (1 << 25) - 1);
        gains.send((integral >> 10) as i16);
    }
}

#[rhls::kernel]
pub fn front_end(samples: &mut Stream<i16>, levelled: &mut Stream<i16>) {
    let (to_filter, amplified) = channel();
    let (to_regulate, filtered) = channel();
    let (to_amplify, gains) = sync_channel(LAG);
    scope(|scope| {
        scope.spawn(|| amplify(samples, gains, to_filter));
        scope.spawn(|| low_pass(amplified, to_regulate));
        scope.spawn(|| regulate(filtered, to_amplify, levelled));
    });
}
