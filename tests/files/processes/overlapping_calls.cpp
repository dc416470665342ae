// Successive calls of a `dataflow` kernel overlap, and each gives what it does alone.
// RUN: cargo rhls cosim %s --top kernel -o %t 2> log > expected && lint %t/kernel.v && not grep warning log
// RUN: iverilog -o steady %S/inputs/calls_tb.v %t/kernel.v && vvp steady > printed
// RUN: grep -v cycles printed | diff - expected && FileCheck %s < printed
// RUN: iverilog -o stalled -D STALLS %S/inputs/calls_tb.v %t/kernel.v && vvp stalled | grep -v cycles | diff - expected
// RUN: cargo rhls cosim %s --top kernel --stall-seed 1 -D AXIS
//
// One call takes four times 64 cycles, and the next ends after little more than one of those.
// CHECK: first call: 2{{[6-9][0-9]}} cycles
// CHECK: last interval: {{7[0-9]}} cycles
//
// RUN: cargo rhls synth %s --top kernel -o %t -D AXIS | FileCheck %s --check-prefix OVERLAP
// OVERLAP: MHz, {{.*}}, calls overlap
// OVERLAP: first {{.*}} 128 32
// RUN: cargo rhls synth %s --top kernel -o %t --budget 0 | FileCheck %s --check-prefix SINGLE
// SINGLE: first {{.*}} 64 32
#include <hls_stream.h>
#include <stdio.h>

using Words = hls::stream<unsigned>;

unsigned kernel(const unsigned in[64], unsigned out[64], Words &from, Words &to, unsigned k) {
#pragma HLS dataflow
#pragma HLS interface ap_memory port=in storage_type=rom_1p
#pragma HLS interface ap_memory port=out storage_type=ram_1p
#ifdef AXIS
#pragma HLS interface axis port=from
#pragma HLS interface axis port=to
#endif
    static unsigned state = 1;
    unsigned first[64], second[64], third[64], sum = 0;
    Words between;
    hls::stream<unsigned, 64> unread;
    for (int i = 0; i < 64; i++) sum += first[i] = in[i] + k;
    for (int i = 0; i < 64; i++) between.write(first[63 - i] ^ from.read());
    for (int i = 0; i < 64; i++) second[i] = state += between.read();
    for (int i = 0; i < 64; i++) {
        // What a call leaves here is not for the next.
        unread.write(second[i ^ 5]);
        third[i] = i & k & 1 ? unread.read() : i;
    }
    for (int i = 0; i < 64; i++) to.write(out[i] = third[i ^ 33] + sum);
    return sum * k;
}

int main() {
    Words from, to;
    for (unsigned call = 0; call < 12; call++) {
        unsigned in[64], out[64], stored = 0, sent = 0;
        for (unsigned i = 0; i < 64; i++) in[i] = call * 1000 + i * i, from.write((64 * call + i) * 7);
        unsigned result = kernel(in, out, from, to, call + 3);
        for (unsigned i = 0; i < 64; i++) stored = stored * 3 + out[i];
        while (!to.empty()) sent = sent * 3 + to.read();
        printf("%u %u %u\n", result, stored, sent);
    }
}
