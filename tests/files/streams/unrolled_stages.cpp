// RUN: cargo rhls cosim %s --top kernel 2>&1 | FileCheck %s --implicit-check-not warning
// RUN: cargo rhls cosim %s --top kernel -DBY_HAND 2>&1 | FileCheck %s --implicit-check-not warning

// Stages that unrolling has copied each have their own locals, as those that are written out do.
// CHECK: passed: 1 call, {{1[23][0-9][0-9]}} cycles
#include <hls_stream.h>

static void reverse_blocks(hls::stream<int> &in, hls::stream<int> &out) {
    for (int b = 0; b < 16; b++) {
        int block[64];
        for (int i = 0; i < 64; i++) block[i] = in.read();
        for (int i = 0; i < 64; i++) out.write(block[63 - i] + 1);
    }
}

void kernel(hls::stream<int> &in, hls::stream<int> &out) {
#pragma HLS dataflow
    hls::stream<int> link[4];
    for (int i = 0; i < 1024; i++) link[0].write(in.read());
#ifdef BY_HAND
    reverse_blocks(link[0], link[1]);
    reverse_blocks(link[1], link[2]);
    reverse_blocks(link[2], link[3]);
#else
    for (int stage = 0; stage < 3; stage++) {
#pragma HLS unroll
        reverse_blocks(link[stage], link[stage + 1]);
    }
#endif
    for (int i = 0; i < 1024; i++) out.write(link[3].read());
}

int main() {
    hls::stream<int> in, out;
    for (int i = 0; i < 1024; i++) in.write(i);
    kernel(in, out);
    return out.read() != 66;
}
