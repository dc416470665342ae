// RUN: cargo rhls synth %s -o %t && iverilog %S/inputs/slow_source.v %t/energy.v && vvp a.out | FileCheck %s

// The iterator of a stream argument waits through the gaps between values.
// CHECK: sum = 256
use rhls::Stream;

#[rhls::kernel]
pub fn energy(samples: &mut Stream<i16>) -> i64 {
    samples.take(256).map(|x| i64::from(x) * i64::from(x)).sum()
}
