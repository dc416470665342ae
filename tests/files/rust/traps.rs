// RUN: cargo rhls synth %s --top masked -o %t && FileCheck %s --check-prefix=SAFE < %t/report.json
// RUN: cargo rhls synth %s --top overrun -o %t && FileCheck %s --check-prefix=BOUNDS < %t/report.json
// RUN: cargo rhls synth %s --top sum -o %t && FileCheck %s --check-prefix=SAFE < %t/report.json
// RUN: cargo rhls synth %s --top sum --overflow-checks -o %t && FileCheck %s --check-prefix=OVERFLOW < %t/report.json

// An index proved in range needs no trap.
// SAFE: "can_trap": false
#[rhls::kernel]
pub fn masked(table: &[u8; 16], index: usize) -> u8 {
    table[index & 15]
}

// One more index bit, and the check must stay.
// BOUNDS: index out of bounds
// BOUNDS: "line": [[@LINE+3]]
#[rhls::kernel]
pub fn overrun(table: &[u8; 16], index: usize) -> u8 {
    table[index & 31]
}

// Overflow wraps unless asked to trap.
// OVERFLOW: add with overflow
#[rhls::kernel]
pub fn sum(a: u8, b: u8) -> u8 {
    a + b
}
