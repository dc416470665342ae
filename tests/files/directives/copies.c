// What unrolling and inlining on the graph must keep.

// RUN: not cargo rhls synth %s --top nested_factors -o %t 2>&1 | FileCheck %s --check-prefix NESTED
// NESTED: error: unrolling this loop
int nested_factors(int a[64], int n) {
    int s = 0;
    for (int i = 0; i < n; i++) {
#pragma HLS unroll factor=128
        for (int j = 0; j < n; j++) {
#pragma HLS unroll factor=128
            for (int k = 0; k < n; k++) {
#pragma HLS unroll factor=128
                s = s * 3 + a[(i ^ j ^ k) & 63];
            }
        }
    }
    return s;
}

// The loop that does the rest keeps the latency too.
// RUN: cargo rhls synth %s --top slow_rest -o %t | FileCheck %s --check-prefix REST
// REST-COUNT-2: copies.c:[[@LINE+2]] {{.*}} 50
void slow_rest(const int a[64], int b[64], int n) {
    for (int i = 0; i < n; i++) {
#pragma HLS unroll factor=4
#pragma HLS latency min=50
        b[i] = a[i] + 1;
    }
}

#define TWO_STEPS s = s * y + (s >> 3), s = s * x + (s >> 5)
#define EIGHT_STEPS TWO_STEPS, TWO_STEPS, TWO_STEPS, TWO_STEPS

static unsigned frugal(unsigned x, unsigned y) {
#pragma HLS allocation operation instances=mul limit=1
    unsigned s = x;
    return EIGHT_STEPS, EIGHT_STEPS, s;
}

// A function with a limit of its own is not inlined, although the loop would gain.
// RUN: cargo rhls synth %s --top limited -o %t 2>&1 | FileCheck %s --check-prefix LIMITED --implicit-check-not warning
// LIMITED: estimate {{[0-9]+ +[0-9]+ +[34] }}
unsigned limited(const unsigned a[64], unsigned b[64], unsigned y) {
    for (int i = 0; i < 64; i++) b[i] = frugal(a[i], y);
    return frugal(frugal(y, a[0]), a[1]);
}

static unsigned paced(unsigned x, unsigned y) {
#pragma HLS pipeline II=8
    unsigned s = x;
    return EIGHT_STEPS, s;
}

// The interval of a function is met once it is inlined, by the units that it gets.
// RUN: cargo rhls synth %s --top inlined_interval -o %t 2>&1 | not grep warning
void inlined_interval(unsigned a[64], unsigned b[64], unsigned y) {
    for (int i = 0; i < 64; i++) b[i] = paced(a[i], y);
    for (int i = 0; i < 64; i++) a[i] = paced(y, b[i]);
}
