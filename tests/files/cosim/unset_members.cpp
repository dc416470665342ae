// RUN: cargo rhls cosim %s --top kernel

// What the source never sets raises no mismatch, wherever it goes. The rest still counts, to the bit.
// RUN: cargo rhls synth %s --top kernel -DLOW=4 -o %t
// RUN: not cargo rhls cosim %s --top kernel --verilog %t/kernel.v 2>&1 | FileCheck %s
// CHECK: call 1: `last.low` is 4 in hardware but 5 natively
#include <ap_axi_sdata.h>
#include <hls_stream.h>

#ifndef LOW
#define LOW 5
#endif

typedef ap_axiu<512, 0, 0, 0> beat;

struct record {
    unsigned low : 3, high : 5;
    int values[6];
};

void kernel(hls::stream<ap_uint<512>> &in, hls::stream<beat> &out, record &last, record &before, int i) {
    // `strb` is never set, as is usual.
    beat b;
    b.data = in.read();
    b.keep = -1;
    b.last = 1;
    out.write(b);

    // These bits stay in a static until the next call.
    static record kept;
    record made;
    made.low = LOW;
    made.values[i % 6] = i;
    before = kept;
    last = kept = made;
}

int main() {
    hls::stream<ap_uint<512>> in;
    hls::stream<beat> out;
    record last, before;
    for (int i = 0; i < 20; i++) {
        in.write(i);
        kernel(in, out, last, before, i);
        if (out.read().data != i) return 1;
    }
}
