// RUN: cargo rhls cosim %s --top kernel 2>&1 | FileCheck %s --implicit-check-not warning
// RUN: cargo rhls cosim %s --top kernel --stall-seed 1
// RUN: cargo rhls cosim %s --top kernel --budget 0 --stall-seed 2

// A branch that goes round a stage with line buffers gets room for a row, and the other queues stay small.
// CHECK: `trunk` held at most {{[0-9]+}} of 4 values
// CHECK: `bypass` held at most {{[0-9]+}} of 64 values
// CHECK: `smoothed` held at most {{[0-9]+}} of 4 values
// CHECK: passed: 1 call, 10{{[0-9][0-9]}} cycles
#include <hls_stream.h>

constexpr int W = 32, H = 32;

static void split(hls::stream<int> &in, hls::stream<int> &a, hls::stream<int> &b) {
    for (int p = 0; p < W * H; p++) {
#pragma HLS pipeline II=1
        int v = in.read();
        a.write(v);
        b.write(v);
    }
}

static void vertical(hls::stream<int> &in, hls::stream<int> &out) {
    int above[W], here[W];
    for (int r = 0; r <= H; r++)
        for (int c = 0; c < W; c++) {
#pragma HLS pipeline II=1
            int below = r < H ? in.read() : 0;
            int up = r > 1 ? above[c] : 0, mid = r > 0 ? here[c] : 0;
            if (r > 0) out.write(up + 2 * mid + below);
            above[c] = mid;
            here[c] = below;
        }
}

static void join(hls::stream<int> &a, hls::stream<int> &b, hls::stream<int> &out) {
    for (int p = 0; p < W * H; p++) {
#pragma HLS pipeline II=1
        out.write(a.read() + b.read());
    }
}

void kernel(hls::stream<int> &in, hls::stream<int> &out) {
#pragma HLS dataflow
    hls::stream<int> trunk, bypass, smoothed;
    split(in, trunk, bypass);
    vertical(trunk, smoothed);
    join(smoothed, bypass, out);
}

static int pixel(int r, int c) { return r < 0 || r >= H ? 0 : (r * 131 + c * 29) % 255; }

int main() {
    hls::stream<int> in, out;
    for (int p = 0; p < W * H; p++) in.write(pixel(p / W, p % W));
    kernel(in, out);
    for (int r = 0; r < H; r++)
        for (int c = 0; c < W; c++)
            if (out.read() != pixel(r - 1, c) + 3 * pixel(r, c) + pixel(r + 1, c)) return 1;
    return 0;
}
