// Each stream of an array or a struct that is an argument has ports of its own, named as in Vitis.
// RUN: cargo rhls cosim %s --top split --stall-seed 1 -o %t && lint %t/split.v
// RUN: FileCheck %s --check-prefix SPLIT < %t/split.v
// RUN: cargo rhls cosim %s --top select --stall-seed 2 -o %t && FileCheck %s --check-prefix SELECT < %t/select.v
// RUN: cargo rhls cosim %s --top bundled --stall-seed 3 -o %t && FileCheck %s --check-prefix BUNDLED < %t/bundled.v
// RUN: not cargo rhls synth %s --top mixed -o %t 2>&1 | FileCheck %s --check-prefix MIXED
// RUN: not cargo rhls synth %s --top unsized -o %t 2>&1 | FileCheck %s --check-prefix UNSIZED
// RUN: not cargo rhls synth %s --top clashing -o %t 2>&1 | FileCheck %s --check-prefix CLASHING
#include <hls_stream.h>

// SPLIT-DAG: output wire [31:0] out_0_din
// SPLIT-DAG: output wire [31:0] out_1_din
void split(hls::stream<int> &in, hls::stream<int> (&out)[2]) {
    int value = in.read();
    out[0].write(value);
    out[1].write(-value);
}

// A directive that names the array is about each of its streams.
// SELECT-DAG: in_0_0_TVALID
// SELECT-DAG: in_1_2_TVALID
int select(int row, hls::stream<short> in[2][3], int column) {
#pragma HLS interface axis port=in
    return in[row][column].read();
}

struct Links {
    hls::stream<char> requests[2];
    hls::stream<long> answers;
};

// BUNDLED-DAG: input wire [7:0] links_requests_1_dout
// BUNDLED-DAG: output wire [63:0] links_answers_din
void bundled(Links &links, int count) {
    for (int i = 0; i < count; i++) links.answers.write(1000L * links.requests[i % 2].read());
}

struct Counted {
    hls::stream<int> values;
    int count;
};

// MIXED: error: software shares a stream with the kernel through `counted`
// MIXED: help: pass it as an argument: alone, or in an array or a struct that has only streams
int mixed(Counted &counted) { return counted.values.read(); }

// UNSIZED: error: this stream lies outside the argument that `in` is, or starts
// UNSIZED-NEXT: arguments.cpp:[[#@LINE+1]]
int unsized(hls::stream<int> *in) { return in[1].read(); }

// CLASHING: error: a stream of `in` and another argument are both called `in_1`
int clashing(hls::stream<int> in[2], int in_1) { return in[1].read() + in_1; }

int main() {
    hls::stream<int> in, out[2];
    in.write(4);
    split(in, out);

    hls::stream<short> grid[2][3];
    for (int i = 0; i < 6; i++) grid[i / 3][i % 3].write(i);

    Links links;
    for (int i = 0; i < 8; i++) links.requests[i / 4].write(i);
    bundled(links, 2);
    return out[1].read() != -4 || select(1, grid, 0) != 3 || select(0, grid, 2) != 2 || links.answers.size() != 2;
}
