// An array of streams may be too long for its constructor's loop to count as small.
// RUN: cargo rhls cosim %s --top chain -DLENGTH=10 2>&1 | FileCheck %s --implicit-check-not warning
// RUN: cargo rhls cosim %s --top chain -DLENGTH=40 2>&1 | FileCheck %s --implicit-check-not warning
// CHECK: `links[1][9]` held
// CHECK: passed: 1 call, {{[12]?[0-9][0-9]}} cycles
#include <hls_stream.h>

void chain(hls::stream<int> &in, hls::stream<int> &out) {
    hls::stream<int> links[2][LENGTH];
    for (int i = 0; i < 64; i++) links[1][0].write(in.read());
    for (int stage = 1; stage < LENGTH; stage++) {
#pragma HLS unroll
        for (int i = 0; i < 64; i++) links[1][stage].write(links[1][stage - 1].read() ^ stage);
    }
    for (int i = 0; i < 64; i++) out.write(links[1][LENGTH - 1].read());
}

int main() {
    hls::stream<int> in, out;
    for (int i = 0; i < 64; i++) in.write(i);
    chain(in, out);
}
