// A `catch_unwind` is refused if a panic can reach it, and only then.
// RUN: not cargo rhls synth %s --top divide -o %t 2>&1 | FileCheck %s
// RUN: cargo rhls synth %s --top look_up -o %t 2>&1 | not grep warning

#[rhls::kernel]
pub fn divide(a: u32, b: u32) -> u32 {
    // CHECK: error: hardware cannot catch a panic
    // CHECK-NEXT: catch_unwind.rs:[[@LINE+2]]:
    // CHECK: help: return the error as a value
    std::panic::catch_unwind(|| a / b).unwrap_or(7)
}

#[rhls::kernel]
pub fn look_up(table: &[u32; 8], index: usize, divisor: u32) -> u32 {
    std::panic::catch_unwind(|| table[index & 7]).unwrap_or(7) / divisor
}
