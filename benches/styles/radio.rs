//! A radio's receiver: a mixer, a low-pass filter that keeps every fourth sample, and the energy of each symbol.

const CARRIER: [i16; 8] = [0, 23170, 32767, 23170, 0, -23170, -32767, -23170];
const TAPS: [i16; 16] = [-42, -177, -406, -352, 669, 2961, 5846, 7885, 7885, 5846, 2961, 669, -352, -406, -177, -42];

fn product(left: i16, right: i16) -> i32 {
    left as i32 * right as i32
}

#[rhls::kernel]
pub fn indexed(samples: &[i16; 1036], energies: &mut [i32; 32]) {
    let mut mixed = [0i16; 1036];
    for at in 0..1036 {
        mixed[at] = (product(samples[at], CARRIER[at % 8]) >> 15) as i16;
    }

    let mut filtered = [0i16; 256];
    for at in 0..256 {
        let mut sum = 0;
        for tap in 0..16 {
            sum += product(mixed[4 * at + tap], TAPS[tap]);
        }
        filtered[at] = (sum >> 16) as i16;
    }

    for symbol in 0..32 {
        let mut energy = 0;
        for at in 0..8 {
            energy += product(filtered[8 * symbol + at], filtered[8 * symbol + at]) >> 3;
        }
        energies[symbol] = energy;
    }
}

#[rhls::kernel]
pub fn iterators(samples: &[i16; 1036], energies: &mut [i32; 32]) {
    let mut mixed = [0i16; 1036];
    for ((mixed, &sample), &carrier) in mixed.iter_mut().zip(samples).zip(CARRIER.iter().cycle()) {
        *mixed = (product(sample, carrier) >> 15) as i16;
    }

    let mut filtered = [0i16; 256];
    for (filtered, window) in filtered.iter_mut().zip(mixed.windows(16).step_by(4)) {
        let sum: i32 = window.iter().zip(&TAPS).map(|(&sample, &tap)| product(sample, tap)).sum();
        *filtered = (sum >> 16) as i16;
    }

    for (energy, symbol) in energies.iter_mut().zip(filtered.chunks_exact(8)) {
        *energy = symbol.iter().map(|&sample| product(sample, sample) >> 3).sum();
    }
}
