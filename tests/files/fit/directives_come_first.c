// No limit makes a kernel miss a directive. Without the directive, the same limit is met.

// RUN: not cargo rhls synth %s --top rotate --max-luts 2800 -o %t 2>&1 | FileCheck %s --check-prefix LATENCY
// LATENCY: help: ask less of `latency`
// RUN: cargo rhls synth %s --top rotate --max-luts 2800 -DFREE -o %t
void rotate(float cosine, float sine, const float x[64], const float y[64], float u[64], float v[64]) {
#ifndef FREE
#pragma HLS latency max=100
#endif
    for (int i = 0; i < 64; i++) {
        u[i] = x[i] * cosine - y[i] * sine;
        v[i] = x[i] * sine + y[i] * cosine;
    }
}

// RUN: not cargo rhls synth %s --top window --max-luts 100 -o %t 2>&1 | FileCheck %s --check-prefix INTERVAL
// INTERVAL: help: ask less of `pipeline`
void window(const int x[66], int sums[64]) {
    for (int i = 0; i < 62; i++) {
#pragma HLS pipeline
        sums[i] = x[i] + x[i + 1] + x[i + 2] + x[i + 3];
    }
}

// A stated limit is met even if the device's own cannot be.
// RUN: cargo rhls synth %s --top large --device ecp5-25k --max-dsps 3 -o %t 2>&1 | FileCheck %s --check-prefix STATED
// STATED: warning: `large` needs about {{[0-9]+}} LUTs
void large(const unsigned long long x[3], const unsigned long long y[3], unsigned long long quotients[3], float *p) {
#pragma HLS pipeline
#pragma HLS array_partition variable=x complete
#pragma HLS array_partition variable=y complete
#pragma HLS array_partition variable=quotients complete
    for (int i = 0; i < 3; i++) quotients[i] = x[i] / y[i];
    *p *= *p;
}

// A function's `allocation` does not reach the other callers of its helper.
// RUN: cargo rhls synth %s --top other_caller --budget 0 --json -o %t | FileCheck %s --check-prefix HELPER
// HELPER: "ii": 1,
static int times(short a, short b) { return a * b; }

static int on_one(short a, short b, short c) {
#pragma HLS allocation operation instances=mul limit=1
    return times(a, b) + times(b, c);
}

int other_caller(const short x[64], const short y[64], short a, short b, short c) {
    int sum = on_one(a, b, c);
    for (int i = 0; i < 64; i++) sum += times(x[i], y[i]) ^ times(x[i] + 1, y[i] + 3);
    return sum;
}
