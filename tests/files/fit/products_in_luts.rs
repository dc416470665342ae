// Every multiplier counts against the device. Those beyond its 28 DSP blocks are built of LUTs, at the same rate.

// RUN: cargo rhls synth %s --device ecp5-25k --json -o %t 2>&1 | FileCheck %s --implicit-check-not warning
// CHECK: "ii": 1,
// CHECK: "dsps": 2{{[4-8]}},
use rhls::Stream;

#[rhls::kernel]
pub fn horner(coefficients: [i32; 10], input: &mut Stream<i32>, output: &mut Stream<i32>) {
    loop {
        let x = i64::from(input.read());
        output.write(coefficients.iter().fold(x as i32, |sum, &next| ((i64::from(sum) * x) >> 31) as i32 + next));
    }
}
