// RUN: cargo rhls synth %s -o %t && FileCheck %s < %t/report.json

// An iterator's loop is as plain as C's: it has a known count, and starts an iteration in every cycle.

// CHECK-LABEL: "name": "zipped"
// CHECK: "trip_count": 64,
// CHECK-NEXT: "ii": 1,
#[rhls::kernel]
pub fn zipped(sums: &mut [u32; 64], terms: &[u32; 64]) {
    for (index, (sum, term)) in sums.iter_mut().zip(terms).enumerate() {
        *sum += term ^ index as u32;
    }
}

// CHECK-LABEL: "name": "windowed"
// CHECK: "trip_count": 63,
// CHECK-NEXT: "ii": 1,
#[rhls::kernel]
pub fn windowed(values: &[u8; 64]) -> u8 {
    let mut rises = 0;
    for pair in values.windows(2) {
        rises += u8::from(pair[0] < pair[1]);
    }
    rises
}

// The counter must be affine for the store not to hold up the next load.
// CHECK-LABEL: "name": "inclusive"
// CHECK: "ii": 1,
#[rhls::kernel]
pub fn inclusive(values: &mut [u32; 256], last: u8) {
    for index in 1..=last {
        values[usize::from(index)] += 1;
    }
}

// A loop is reported at its own line, whatever has been moved to its top.
// CHECK-LABEL: "name": "nested"
// CHECK: "loops"
// CHECK: "line": [[@LINE+3]],
#[rhls::kernel]
pub fn nested(cube: &[[[u16; 20]; 20]; 20], sums: &mut [[u16; 20]; 20]) {
    for plane in 0..20 {
        for row in 0..20 {
            let mut sum = 0;
            for column in 0..20 {
                sum += cube[column][row][plane];
            }
            sums[plane][row] = sum;
        }
    }
}
