// SHA-256 as its standard has it takes one round a cycle: its two loops are fused, and its sums regrouped.

// RUN: cargo rhls synth %s --top sha256 -o %t | FileCheck %s
// RUN: cargo rhls cosim %s --top sha256 2>&1 | FileCheck %s --check-prefix COSIM
// CHECK: fused with line
// CHECK: estimate {{[1-3][0-9][0-9][0-9] }}

// That is under 80 for each of its 8 blocks, and 9 for the state.
// COSIM: passed: 1 call, {{(5[0-9]|6[0-4])[0-9]}} cycles
#include "../../../benches/kernels/sha256.c"

int main(void) {
    static uint32_t state[8], blocks[8][16];
    for (uint32_t i = 0; i < 8 * 16; i++) blocks[i / 16][i % 16] = state[i % 8] = i * 2654435761u;
    sha256(state, blocks);
}
