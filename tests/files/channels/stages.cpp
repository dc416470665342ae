// RUN: cargo rhls cosim %s --top kernel --json -o %t 2> fills | FileCheck %s
// RUN: FileCheck %s --check-prefix=FILLS < fills
// RUN: FileCheck %s --check-prefix=PORTS < %t/kernel.v
// RUN: lint %t/kernel.v
// RUN: cargo rhls cosim %s --top kernel --stall-seed 3
// RUN: not cargo rhls cosim %s --top kernel -- short 2>&1 | FileCheck %s --check-prefix=SHORT

// Five stages take about as long as the slowest: two calls of 400 cycles each.
// CHECK: "cycles":{{8[0-9][0-9]}},
// FILLS-NOT: warning
// FILLS: `left` held at most {{[0-9]+}} of {{[0-9]+}} values; a depth of {{[0-9]+}} would do
// PORTS-DAG: input wire [15:0] in_dout
// PORTS-DAG: output wire out_write
#include <hls_stream.h>

#include <cstdint>

struct Pair {
    float mean;
    int8_t sign;
};

// A stage of several parts, which must run as one.
static void split(hls::stream<int16_t> &in, hls::stream<int> &left, hls::stream<int> &right, int count) {
    int bias = in.read();
    for (int half = 0; half < 2; half++) {
        for (int i = 0; i < count; i++) {
            // SHORT: the hardware is deadlocked
            // SHORT: stages.cpp:[[#@LINE+1]] waits for `in`, which is empty
            int value = in.read() + bias * half;
            left << value;
            right << -value;
        }
    }
    left << bias;
    left << 0;
}

// Its number of values is whatever the stage before has written.
static void average(hls::stream<int> &in, hls::stream<float> &out) {
    while (!in.empty()) {
        float first = in.read();
        out.write((first + in.read()) * 0.5f);
    }
}

static void decimate(hls::stream<int> &in, hls::stream<int> &out, int count) {
    for (int i = 0; i < 2 * count; i++) {
        int value = in.read();
        if (i % 2) out.write(value);
    }
    out.write(1);
}

void kernel(hls::stream<int16_t> &in, hls::stream<Pair> &out, int count, int *last) {
#pragma HLS dataflow
    hls::stream<int> left, right("right");
    hls::stream<int, 32> few;
    hls::stream<float> means;
#pragma HLS stream variable=left depth=16
    // What a call leaves here must not reach the next.
    hls::stream<int, 4> spare;
    spare << count;
    spare << 7;
    split(in, left, right, count);
    average(left, means);
    decimate(right, few, count);
    for (int i = 0; i <= count; i++) out.write({means.read(), int8_t(few.read() < 0 ? -1 : 1)});
    *last = spare.read();
}

int main(int is_short, char **) {
    hls::stream<int16_t> in;
    hls::stream<Pair> out;
    for (int i = 0; i < (is_short > 1 ? 100 : 800); i++) in.write(int16_t(i * 7919));
    int last = 0;
    kernel(in, out, 190, &last);
    kernel(in, out, 191, &last);
    return out.size() != 383 || in.size() != 36 || last != 191;
}
