// What is Rust's own among the outcomes of directives.
// RUN: cargo rhls synth %s -o %t 2>&1 | awk -f %S/inputs/warnings.awk > warnings
// RUN: FileCheck %s < warnings
// RUN: test $(wc -l < warnings) = $(grep -c '^ *// CHECK' %s)

// rustc drops the first loop before rhls sees it. The last is no part of the program.
#[rhls::kernel]
pub fn dead_code(#[interface(ap_memory, storage_type = rom_1p)] data: &[u32; 64]) -> u32 {
    let mut sum = 0;
    if false {
        // CHECK-DAG: {{^}}[[@LINE+1]]: this directive is in code that can never run
        #[pipeline(ii = 2)]
        for value in data {
            sum ^= value;
        }
    }
    #[pipeline(ii = 2)]
    for value in data {
        sum ^= value;
    }
    #[cfg(any())]
    #[pipeline(ii = 2)]
    for value in data {
        sum ^= value;
    }
    sum
}

#[rhls::kernel]
// CHECK-DAG: {{^}}[[@LINE+1]]: `buffer` cannot be a ping-pong buffer: its nest can trap
#[dataflow]
pub fn checked(input: &[u32; 256], order: &[u8; 64], output: &mut [u32; 256]) {
    for block in 0..4 {
        let mut buffer = [0; 64];
        for i in 0..64 {
            buffer[i] = input[64 * block + i];
        }
        for i in 0..64 {
            output[64 * block + i] = buffer[usize::from(order[i])];
        }
    }
}

// With the index masked, the check cannot fail.
// RUN: FileCheck %s --check-prefix MASKED < %t/masked.v
// MASKED: buffer_claims
#[rhls::kernel]
#[dataflow]
pub fn masked(input: &[u32; 256], order: &[u8; 64], output: &mut [u32; 256]) {
    for block in 0..4 {
        let mut buffer = [0; 64];
        for i in 0..64 {
            buffer[i] = input[64 * block + i];
        }
        for i in 0..64 {
            output[64 * block + i] = buffer[usize::from(order[i] & 63)];
        }
    }
}
