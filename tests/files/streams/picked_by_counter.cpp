// RUN: cargo rhls cosim %s --top kernel -o %t 2>&1 | FileCheck %s --implicit-check-not warning
// RUN: lint %t/kernel.v
// RUN: cargo rhls cosim %s --top kernel --stall-seed 1

// Words that one counter deals to an array of streams, and another collects, pass at one a cycle.
// CHECK: `lanes[3]` held
// CHECK: passed: 1 call, {{2[0-9][0-9]}} cycles
#include <hls_stream.h>

constexpr int LANES = 4, RUN = 8, BLOCKS = 8;

static void deal(const int from[BLOCKS * LANES * RUN], hls::stream<int> lanes[LANES]) {
    for (int b = 0; b < BLOCKS; b++)
        for (int lane = 0; lane < LANES; lane++)
            for (int k = 0; k < RUN; k++) {
#pragma HLS pipeline II=1
                lanes[lane].write(from[(b * LANES + lane) * RUN + k]);
            }
}

static void collect(hls::stream<int> lanes[LANES], int to[BLOCKS * LANES * RUN]) {
    for (int n = 0; n < BLOCKS * LANES * RUN; n++) {
#pragma HLS pipeline II=1
        to[n] = lanes[n % LANES].read();
    }
}

void kernel(const int from[BLOCKS * LANES * RUN], int to[BLOCKS * LANES * RUN]) {
#pragma HLS dataflow
    hls::stream<int, 2 * RUN> lanes[LANES];
    deal(from, lanes);
    collect(lanes, to);
}

int main() {
    int from[BLOCKS * LANES * RUN], to[BLOCKS * LANES * RUN];
    for (int n = 0; n < BLOCKS * LANES * RUN; n++) from[n] = n * n - 900;
    kernel(from, to);
    for (int b = 0; b < BLOCKS; b++)
        for (int lane = 0; lane < LANES; lane++)
            for (int k = 0; k < RUN; k++)
                if (to[b * 32 + k * LANES + lane] != from[b * 32 + lane * RUN + k]) return 1;
    return 0;
}
