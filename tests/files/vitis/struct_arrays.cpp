// The members of an array of structs move in one cycle: in a RAM, in a line buffer, and as a stream between stages.
// RUN: cargo rhls cosim %s --top kernel -o %t 2>&1 | FileCheck %s && lint %t/kernel.v
// CHECK-NOT: warning
// CHECK: `kernel` passed: 2 calls, {{1[0-1][0-9][0-9]}} cycles
// RUN: cargo rhls cosim %s --top walked 2>&1 | FileCheck %s --check-prefix WALKED
// WALKED-NOT: warning
// WALKED: `walked` passed: 1 call, {{6[0-2][0-9]}} cycles
#include <hls_video.h>

struct Slope {
    ap_fixed<32, 13> across, down;
    char unused;
};

void kernel(const int in[16][32], int out[16][32]) {
#pragma HLS dataflow
    Slope slopes[16][32];
#pragma HLS stream variable=slopes
    hls::LineBuffer<3, 32, Slope> lines;
    for (int row = 0; row < 16; row++) {
        for (int column = 0; column < 32; column++) {
#pragma HLS pipeline II=1
            lines.shift_pixels_up(column);
            lines.insert_bottom_row({in[row][column], row, char(column)}, column);
            Slope slope = lines(2, column);
            // The sum has 65 bits, which clang passes through memory.
            if (row >= 2) slope.across += lines(0, column).across * lines(1, column).down;
            slopes[row][column] = slope;
        }
    }
    for (int row = 0; row < 16; row++) {
        for (int column = 0; column < 32; column++) {
#pragma HLS pipeline II=1
            Slope slope = slopes[row][column];
            out[row][column] = column > 3 ? int(slope.across + slope.down) : 0;
        }
    }
}

struct Dot {
    unsigned char x, y, shade;
};

int walked(const int in[300]) {
    Dot dots[300];
    for (Dot *dot = dots; dot != dots + 300; dot++) {
#pragma HLS pipeline II=1
        int word = *in++;
        *dot = {(unsigned char)word, (unsigned char)(word >> 3), (unsigned char)(word >> 7)};
    }
    int sum = 0;
    for (int i = 299; i >= 0; i--) {
#pragma HLS pipeline II=1
        sum += dots[i].x * dots[i].y + dots[i].shade * i;
    }
    return sum;
}

int main() {
    static int in[16][32], out[16][32];
    for (int i = 0; i < 512; i++) in[i / 32][i % 32] = i * 91 % 200 - 100;
    kernel(in, out);
    kernel(out, in);
    walked(&in[0][0]);
}
