//! Two stages that run at the same time, joined by a stream.

use rhls::Stream;

/// The samples in one call.
pub const FRAME: usize = 256;

/// Follows the loudness of a signal, at one sample a cycle. Each argument becomes a port with a handshake.
#[rhls::kernel]
#[dataflow]
pub fn envelope(samples: &mut Stream<i16>, levels: &mut Stream<u16>) {
    let mut magnitudes = Stream::new();
    rectify(samples, &mut magnitudes);
    decay(&mut magnitudes, levels);
}

fn rectify(samples: &mut Stream<i16>, magnitudes: &mut Stream<u16>) {
    for _ in 0..FRAME {
        magnitudes.write(samples.read().unsigned_abs());
    }
}

fn decay(magnitudes: &mut Stream<u16>, levels: &mut Stream<u16>) {
    let mut level = 0;
    for _ in 0..FRAME {
        level = magnitudes.read().max(level / 2);
        levels.write(level);
    }
}
