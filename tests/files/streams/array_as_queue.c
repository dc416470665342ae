// An array with a `stream` directive becomes a queue, if it is proved to be written and read in order.
// RUN: cargo rhls cosim %s --top chain -o %t 2>&1 | FileCheck %s --check-prefix CHAIN --implicit-check-not warning
// RUN: lint %t/chain.v
// RUN: cargo rhls cosim %s --top frames 2>&1 | FileCheck %s --check-prefix FRAMES --implicit-check-not warning
// RUN: cargo rhls cosim %s --top frames --stall-seed 1 --memory-latency 5
// RUN: RHLS_COMPARE_PASSES=1 cargo rhls synth %s --top chain -o %t 2>&1 | not grep "not compared"
// RUN: cargo rhls cosim %s --top disordered 2>&1 | FileCheck %s --check-prefix DISORDERED
enum { COUNT = 4096, SIDE = 20 };

// CHAIN: `first` held at most {{[0-9]+}} of 8 values
// CHAIN: `second` held at most {{[0-9]+}} of 8 values
// CHAIN: passed: 1 call, 41{{[0-9][0-9]}} cycles
void chain(const int in[COUNT], int out[COUNT]) {
#pragma HLS dataflow
    static int first[COUNT], second[COUNT];
#pragma HLS stream variable=first depth=4
#pragma HLS stream variable=second depth=4
    for (int i = 0; i < COUNT; i++) first[i] = in[i] + 1;
    for (int i = 0; i < COUNT; i++) second[i] = first[i] * 3;
    for (int i = 0; i < COUNT; i++) out[i] = second[i] ^ 5;
}

// Any order will do that both loops follow, however they spell it, and for any number of frames.
// FRAMES: `image` held
// FRAMES: passed: 1 call, 1{{[2-4][0-9][0-9]}} cycles
void frames(const int *in, int *out, int count) {
#pragma HLS dataflow
    short image[SIDE][SIDE];
#pragma HLS stream variable=image
    for (int frame = 0; frame < count; frame++) {
        for (int column = 0; column < SIDE; column++)
            for (int row = 0; row < SIDE; row++) image[row][column] = in[(frame * SIDE + column) * SIDE + row];
        for (int i = 0; i < SIDE * SIDE; i++) out[frame * SIDE * SIDE + i] = image[i % SIDE][i / SIDE];
    }
}

// Each of these stays an array.
void disordered(const int in[COUNT], int out[COUNT], int count) {
#pragma HLS dataflow
    int reversed[64], twice[64], half[64], varying[64], replaced[64], cleared[64] = {0};
// DISORDERED-DAG: no effect: `reversed` is not read in the order in which it is written
#pragma HLS stream variable=reversed
// DISORDERED-DAG: no effect: `twice` is not read in the order in which it is written
#pragma HLS stream variable=twice
// DISORDERED-DAG: no effect: `half` has an element that is written but never read
#pragma HLS stream variable=half
// DISORDERED-DAG: no effect: `varying` is used in an order that is not known at compile time
#pragma HLS stream variable=varying
// DISORDERED-DAG: no effect: `replaced` has an element that is written again before it is read
#pragma HLS stream variable=replaced
// DISORDERED-DAG: no effect: `cleared` is not written and read one element at a time
#pragma HLS stream variable=cleared
    for (int i = 0; i < 64; i++) reversed[i] = twice[i] = half[i] = varying[i] = in[i];
    for (int i = 0; i < 128; i++) replaced[i % 64] = in[i];
    for (int i = 0; i < 40; i++) cleared[i] = in[i];
    for (int i = 0; i < 64; i++) out[i] = reversed[63 - i] + replaced[i] + cleared[i];
    for (int i = 0; i < 128; i++) out[64 + i] = twice[i % 64];
    for (int i = 0; i < 40; i++) out[192 + i] = half[i];
    for (int i = 0; i < count; i++) out[256 + i] = varying[i];
}

int main(void) {
    static int in[COUNT], out[COUNT];
    for (int i = 0; i < COUNT; i++) in[i] = i * i;
    chain(in, out);
    frames(in, out, 3);
    disordered(in, out, 50);
}
