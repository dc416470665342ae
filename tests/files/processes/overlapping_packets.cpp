// In a `dataflow` loop, the first stage takes the next packet while the second still sends the last.
// RUN: cargo rhls cosim %s --top filter 2>&1 | FileCheck %s
// CHECK: `filter` passed: 1 call, 6{{[0-9][0-9]}} cycles
// A loop that would run for centuries ends a simulated call as one without an end does.
// RUN: cargo rhls cosim %s --top filter -D 'ROUNDS=unsigned long long n = 0; n < -1ull; n++' 2>&1 | FileCheck %s
#include <hls_stream.h>

#ifndef ROUNDS
#define ROUNDS ;;
#endif

struct beat {
    unsigned char data;
    bool last;
};

void filter(hls::stream<beat> &in, hls::stream<beat> &out) {
#pragma HLS dataflow
    hls::stream<beat, 64> held;
    hls::stream<bool> verdicts;
    for (ROUNDS) {
        beat next;
        unsigned short at = 0;
        do {
            held.write(next = in.read());
            if (at++ == 37) verdicts.write(next.data != 0);
        } while (!next.last);
        bool keep = verdicts.read();
        do {
            next = held.read();
            if (keep) out.write(next);
        } while (!next.last);
    }
}

int main() {
    hls::stream<beat> in, out;
    for (int at = 0; at < 640; at++) in.write({(unsigned char)(at / 64 % 3), at % 64 == 63});
    filter(in, out);
    return out.size() != 6 * 64;
}
