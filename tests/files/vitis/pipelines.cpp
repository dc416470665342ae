// Shapes of real designs that must reach the interval they ask for.
// RUN: cargo rhls cosim %s --top kernel -o %t 2>&1 | FileCheck %s --implicit-check-not warning
// CHECK: warning: the `pipeline` directive has no effect: its loop was unrolled
// CHECK: `kernel` passed: 1 call, {{3[0-9][0-9]}} cycles
// RUN: not grep '"ii": [2-9]' %t/report.json
#include <ap_int.h>
#include <hls_stream.h>

#include <iostream>

template <int Length> static void push(int (&taps)[Length], int value) {
    for (int k = 0; k + 1 < Length; k++) {
#pragma HLS pipeline
        taps[k] = taps[k + 1];
    }
    if (Length > 100) {
#pragma HLS inline
    }
    taps[Length - 1] = value;
}

void unused() {
#pragma HLS no_such_directive
}

int kernel(hls::stream<int> &in, hls::stream<int> &out) {
    // An outer pipeline overrides an inner one, and reads in exclusive branches share their port.
    int taps[3] = {}, rows[2][8];
#pragma HLS array_partition variable=rows complete dim=1
    for (int i = 0; i < 100; i++) {
#pragma HLS pipeline II=1
#pragma AP dependence variable=rows inter false
        if (i < 16) {
            rows[i / 8][i % 8] = in.read();
        } else {
            out.write(rows[i & 1][i / 2 % 8] + taps[0]);
            if (i % 4) push(taps, in.read());
        }
    }

    // Each of the sums is in one of four registers, as only the counters show.
    int totals[16] = {}, column = 0, row = 0;
#pragma HLS array_partition variable=totals complete
    for (int step = 0; step < 48; step++) {
#pragma HLS pipeline II=1
        int value = in.read();
        for (int unit = 0; unit < 4; unit++) totals[row + 4 * unit] += value >> unit;
        if (++column == 12) column = 0, row++;
    }

    static char window[1100];
#pragma HLS array_partition variable=window complete
    int sum = 0;
    for (int i = 0; i < 150; i++) {
#pragma HLS pipeline II=1
        for (int at = 0; at < 1089; at++) window[at] = window[at + 11];
        for (int at = 0; at < 11; at++) window[1089 + at] = totals[i & 15] + at;
        sum += window[i & 7];
    }
    std::cout << ap_int<12>(-sum) << ' ' << ap_uint<33>(sum) << std::endl;
    return sum;
}

int main() {
    hls::stream<int> in, out;
    for (int i = 0; i < 127; i++) in.write(i * i);
    kernel(in, out);
}
