// A pipeline reaches its interval although it calls a function with `inline off`.
// RUN: cargo rhls cosim %s --top once 2>&1 | FileCheck %s --check-prefix FAST --implicit-check-not warning
// RUN: cargo rhls cosim %s --top twice -DTWICE 2>&1 | FileCheck %s --check-prefixes COPIED,FAST
// RUN: cargo rhls synth %s --top limited -DLIMITED -o %t 2>&1 | FileCheck %s --check-prefix LIMITED
// COPIED: warning: each call of this function in a pipeline has hardware of its own
// FAST: passed: 1 call, 2{{[0-9][0-9]}} cycles

static unsigned scramble(unsigned x) {
#pragma HLS inline off
    for (unsigned round = 0; round < 12; round++) x = (x ^ (x >> 7)) + 0x9e3779b9u * round + (x << 3);
    return x;
}

static unsigned indirectly(unsigned x) { return scramble(x) + 1; }

void once(const unsigned in[256], unsigned out[256]) {
    for (int i = 0; i < 256; i++) {
#pragma HLS pipeline II=1
        out[i] = indirectly(in[i]);
    }
}

#ifdef TWICE
void twice(const unsigned in[256], unsigned out[256]) {
    for (int i = 0; i < 256; i++) {
#pragma HLS pipeline II=1
        out[i] = scramble(scramble(in[i]));
    }
}
#define once twice
#endif

// An `allocation` is a limit, and so comes first.
// LIMITED: warning: cannot pipeline this
#ifdef LIMITED
void limited(const unsigned in[256], unsigned out[256]) {
#pragma HLS allocation function instances=scramble limit=1
    for (int i = 0; i < 256; i++) {
#pragma HLS pipeline II=1
        out[i] = scramble(scramble(in[i]));
    }
}
#endif

int main(void) {
    static unsigned in[256], out[256];
    for (int i = 0; i < 256; i++) in[i] = i;
    once(in, out);
}
