// Two narrow products with a common factor share a DSP block if the device's multiplier holds both, and blocks are scarce.

// RUN: cargo rhls synth %s --top kernel -D X=int8_t -D W=int8_t --device xc7 --budget 2 -o %t --json | FileCheck %s
// RUN: cargo rhls synth %s --top kernel -D X=uint8_t -D W=uint8_t --device xc7 --budget 2 -o %t --json | FileCheck %s
// RUN: cargo rhls synth %s --top kernel -D X=uint8_t -D W=uint8_t -D DROPPED=2 --budget 3 -o %t --json | FileCheck %s
// CHECK: "dsps": 4
// RUN: cargo rhls cosim %s --top kernel -D X=int8_t -D W=int8_t --device xc7 --budget 2
// RUN: cargo rhls cosim %s --top kernel -D X=uint8_t -D W=int8_t --device xc7 --budget 2
// RUN: cargo rhls cosim %s --top kernel -D X=int8_t -D W=uint8_t --device xc7 --budget 2
// RUN: cargo rhls cosim %s --top kernel -D X=uint8_t -D W=uint8_t -D DROPPED=2 --budget 3

// The default budget has a block for each, and that of an ECP5 is too narrow for two products of bytes.
// RUN: cargo rhls synth %s --top kernel -D X=int8_t -D W=int8_t --device xc7 -o %t --json | FileCheck %s --check-prefix=ALONE
// RUN: cargo rhls synth %s --top kernel -D X=int8_t -D W=int8_t --budget 3 -o %t --json | FileCheck %s --check-prefix=ALONE
// ALONE: "dsps": 8
#include <stdint.h>

#ifndef DROPPED
#define DROPPED 0
#endif

void kernel(const X x[256], const W weights[8][256], int y[8]) {
    int sums[8] = {0};
    for (int i = 0; i < 256; i++) {
#pragma HLS pipeline
        for (int j = 0; j < 8; j++) sums[j] += (x[i] >> DROPPED) * (weights[j][i] >> DROPPED);
    }
    for (int j = 0; j < 8; j++) y[j] = sums[j];
}

int main(void) {
    X x[256];
    W weights[8][256];
    int y[8];
    for (int i = 0; i < 256; i++) {
        x[i] = i;
        for (int j = 0; j < 8; j++) weights[j][i] = i * (2 * j + 1) + 128 * (j / 4);
    }
    kernel(x, weights, y);
}
