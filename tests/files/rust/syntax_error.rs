// RUN: not cargo rhls synth %s -o %t 2>&1 | FileCheck %s

#[rhls::kernel]
pub fn broken(x: u32) -> u32 {
    // CHECK: error: expected expression, found `;`
    // CHECK-NEXT: syntax_error.rs:[[@LINE+1]]:16
    let y = x +;
    y
}
