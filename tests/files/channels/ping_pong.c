// RUN: cargo rhls cosim %s --top kernel --json -o %t 2>&1 | FileCheck %s --implicit-check-not warning
// RUN: lint %t/kernel.v
// RUN: RHLS_COMPARE_PASSES=1 cargo rhls synth %s --top kernel -o %t 2>&1 | not grep "not compared"
// RUN: cargo rhls cosim %s --top kernel --memory-latency 7 --stall-seed 4
// RUN: cargo rhls cosim %s --top kernel --json -DKEPT=static | FileCheck %s
// RUN: cargo rhls cosim %s --top kernel --json -DKEPT=static -DCARRIED=1 | FileCheck %s --check-prefix=CARRIED

// Three stages of 100 cycles work on 20 blocks at the same time.
// CHECK: "cycles":{{2[2-6][0-9][0-9]}},
// An array with an element that outlasts an iteration keeps the two stages at its ends in step.
// CARRIED: "cycles":{{4[0-9][0-9][0-9]}},
#ifndef KEPT
#define KEPT
#endif
#ifndef CARRIED
#define CARRIED 0
#endif

enum { SIZE = 100 };

static void load(const int *from, int block[SIZE]) {
    for (int i = 0; i < SIZE; i++) block[i] = from[i];
}

static void reverse(const int block[SIZE], int reversed[SIZE], int number) {
    for (int i = 0; i < SIZE - CARRIED * (number & 1); i++) reversed[SIZE - 1 - i] = block[i] + number;
}

static void store(const int block[SIZE], int *to) {
    for (int i = 0; i < SIZE; i++) to[i] = block[i] ^ i;
}

void kernel(const int *from, int *to, int blocks) {
    for (int number = 0; number < blocks; number++) {
#pragma HLS dataflow
        int block[SIZE];
        KEPT int reversed[SIZE];
        load(from + number * SIZE, block);
        reverse(block, reversed, number);
        store(reversed, to + number * SIZE);
    }
}

int main(void) {
    static int from[20 * SIZE], to[20 * SIZE];
    for (int i = 0; i < 20 * SIZE; i++) from[i] = i * i;
    kernel(from, to, 19);
    kernel(from, to, 1);
}
