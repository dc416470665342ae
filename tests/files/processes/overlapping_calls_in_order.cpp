// Kernels whose stages would go wrong if each were simply left to take the next call.
// RUN: for shape in NEST LATE_VALUE SHORT_STAGES; do \
// RUN:   cargo rhls cosim %s --top kernel -o %t -D $shape > expected && \
// RUN:   iverilog -o steady %S/inputs/calls_tb.v %t/kernel.v && vvp steady | grep -v cycles | diff - expected && \
// RUN:   grep -q '"calls_overlap": true' %t/report.json || exit 1; done
//
// With no `ap_ready`, nothing would show that a waiting call has an old `k`.
// RUN: cargo rhls synth %s --top kernel -o %t -D NEST -D FREE && not grep calls_overlap %t/report.json
#include <hls_stream.h>
#include <stdio.h>

using Words = hls::stream<unsigned>;

unsigned kernel(const unsigned in[64], unsigned out[64], Words &from, Words &to, unsigned k) {
#pragma HLS dataflow
#pragma HLS interface ap_memory port=in storage_type=rom_1p
#pragma HLS interface ap_memory port=out storage_type=ram_1p
#ifdef FREE
#pragma HLS interface ap_ctrl_none port=return
#endif
    unsigned sum = in[k & 63];
#if defined NEST
    // An odd number of blocks ends in the half that the next call begins with.
    unsigned copy[64];
    for (int i = 0; i < 64; i++) copy[i] = from.read();
    for (unsigned block = 0; block < 3; block++) {
        unsigned buffer[64];
        for (int i = 0; i < 64; i++) buffer[i] = copy[i ^ 1] * 3 + block + k;
        for (int i = 0; i < 192; i++) to.write(out[i & 63] = buffer[~i & 63]);
    }
#elif defined LATE_VALUE
    // The last loop needs `factor` before the second can end.
    Words left, right;
    for (int i = 0; i < 64; i++) left.write(in[i]), right.write(in[i]);
    unsigned factor = 0;
    for (int i = 0; i < 64; i++) factor += from.read();
    factor += from.read();
    for (int i = 0; i < 64; i++) sum += left.read();
    for (int i = 0; i < 64; i++) to.write(out[i] = right.read() * factor);
#elif defined SHORT_STAGES
#define IDLE_LOOP(count) { static unsigned state = count; for (unsigned i = 0; i < k / 64; i++) state = state * 3 + i; sum += state; }
#define IDLE_LOOPS(count) IDLE_LOOP(count) IDLE_LOOP(count + 1) IDLE_LOOP(count + 2) IDLE_LOOP(count + 3) IDLE_LOOP(count + 4)
    IDLE_LOOPS(0) IDLE_LOOPS(5) IDLE_LOOPS(10) IDLE_LOOPS(15)
    to.write(from.read());
    for (unsigned i = 0; i < (k == 3 ? 64 : 1); i++) out[i] = i;
#endif
    return sum;
}

int main() {
    Words from, to;
    unsigned in[64], out[64], next = 0;
    for (unsigned call = 0; call < 12; call++) {
        unsigned stored = 0, sent = 0;
        for (unsigned i = 0; i < 64; i++) in[i] = call * 1000 + i * i;
        while (from.size() < 65) from.write(7 * next++);
        unsigned result = kernel(in, out, from, to, call + 3);
        for (unsigned i = 0; i < 64; i++) stored = stored * 3 + out[i];
        while (!to.empty()) sent = sent * 3 + to.read();
        printf("%u %u %u\n", result, stored, sent);
    }
}
