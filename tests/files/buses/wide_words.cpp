// A loop over 512-bit words on masters of that width moves one word a cycle, wherever in a beat its arrays start.

// RUN: cargo rhls synth %s --top kernel --clock-mhz 75 -o %t 2>&1 | FileCheck %s --implicit-check-not warning
// CHECK: wide_words.cpp:{{[0-9]+}} - 1
// RUN: cargo rhls cosim %s --top kernel --max-cycles 340
// RUN: cargo rhls cosim %s --top kernel --memory-latency 4 --stall-seed 1

// RUN: cargo rhls synth %s --top kernel --budget 0 -o %t 2>&1 | FileCheck %s --check-prefix NO-BUDGET
// NO-BUDGET: warning: cannot reach II=1, only II=4

// So do stages that pass the words on in a stream.
// RUN: cargo rhls cosim %s --top stages --max-cycles 340
// RUN: cargo rhls cosim %s --top stages --memory-latency 4 --stall-seed 2
#include <ap_int.h>
#include <hls_stream.h>

typedef ap_uint<512> line_t;

void kernel(const line_t *from, line_t *to, int lines) {
#pragma HLS interface m_axi port=from bundle=g0 max_widen_bitwidth=512
#pragma HLS interface m_axi port=to bundle=g1 max_widen_bitwidth=512
#pragma HLS interface s_axilite port=lines
#pragma HLS interface s_axilite port=return
    for (int k = 0; k < lines; k++) {
#pragma HLS pipeline II=1
        line_t x = from[k], y;
        for (int lane = 0; lane < 16; lane++) {
            y.range(32 * lane + 31, 32 * lane) = x.range(32 * lane + 31, 32 * lane).to_uint() + lane;
        }
        to[k] = y;
    }
}

void stages(const line_t *__restrict from, line_t *__restrict to, int lines) {
#pragma HLS interface m_axi port=from max_widen_bitwidth=512
#pragma HLS interface m_axi port=to
#pragma HLS dataflow
    hls::stream<line_t> between;
    for (int k = 0; k < lines; k++) between.write(from[k]);
    for (int k = 0; k < lines; k++) to[k] = ~between.read();
}

// A line is aligned to 16 bytes only.
static line_t *line_at(unsigned char *bytes, int quarter) { return reinterpret_cast<line_t *>(bytes + 16 * quarter); }

int main() {
    alignas(64) static unsigned char from[64 * 258], to[64 * 258];
    for (unsigned at = 0; at < sizeof from; at++) from[at] = at * 2654435761u >> 13;
    for (int quarter = 0; quarter < 4; quarter++) kernel(line_at(from, quarter), line_at(to, quarter * 3 % 4), 256);
    kernel(line_at(from, 1), line_at(to, 2), 1);
    for (int lines : {256, 1, 0, 2}) stages(line_at(from, lines % 3), line_at(to, lines % 4), lines);
    // These overlap, and take the slow copy of the kernel.
    kernel(line_at(to, 0), line_at(to, 5), 3);
    return 0;
}
