// A directive on a statement is about the loop in its chain of iterators, and about no other.
// RUN: cargo rhls synth %s --budget 0 -o %t 2>&1 | FileCheck %s --implicit-check-not warning
// CHECK: warning: the `unroll` directive has no effect: this statement has no loop
// CHECK: module chains
// CHECK-DAG: {{ 32 +1 }}
// CHECK-DAG: {{ 256 +1 }}
// CHECK-DAG: {{ 256 +3 }}

#[rhls::kernel]
pub fn chains(a: &[i8; 256], b: &[i8; 256], out: &mut [i32; 256]) {
    #[unroll(factor = 8)]
    let dot: i32 = a.iter().zip(b.iter().rev()).map(|(&x, &y)| i32::from(x) * i32::from(y)).sum();
    let largest = a.iter().fold(dot, |most, &x| most.max(x.into()));
    #[unroll]
    let scale = largest + 1;
    #[pipeline(ii = 3)]
    out.iter_mut().zip(b).for_each(|(word, &y)| *word = scale ^ i32::from(y));
}
