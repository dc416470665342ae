// RUN: cargo rhls cosim %s --top kernel -o %t 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=REPORT < %t/report.json

// CHECK-NOT: warning
// CHECK: `kernel` passed
// REPORT: "ii": 1,
#include <ap_shift_reg.h>
#include <hls_video.h>

constexpr int side = 20, pixels = side * side;

// Three ways to get the pixel that lies two rows up and two columns to the left.
void kernel(const short in[pixels], short windowed[pixels], short near[pixels], short far[pixels]) {
    static hls::LineBuffer<3, side, short> lines;
    static hls::Window<3, 3, short> window;
    static ap_shift_reg<short, side> rows[2];
    static ap_shift_reg<short, 4> taps;
    static ap_shift_reg<short, 300> delay;
    for (int i = 0, x = 0; i < pixels; i++, x = x == side - 1 ? 0 : x + 1) {
#pragma HLS pipeline II = 1
        short pixel = in[i], column[3];
        lines.shift_pixels_up(x);
        lines.insert_bottom_row(pixel, x);
        lines.get_col(column, x);
        window.shift_pixels_left();
        window.insert_right_col(column);
        windowed[i] = window(0, 0);

        taps.shift(rows[1].shift(rows[0].shift(pixel)));
        near[i] = taps.read(2);
        far[i] = delay.shift(pixel, 2 * side + 1);
    }
}

int main() {
    short in[pixels], windowed[pixels], near[pixels], far[pixels];
    for (int i = 0; i < pixels; i++) in[i] = i + 1;
    kernel(in, windowed, near, far);
    for (int i = 0; i < pixels; i++) {
        int expected = std::max(i + 1 - 2 * side - 2, 0);
        assert(windowed[i] == expected && near[i] == expected && far[i] == expected);
    }

    // The older names of `insert` count from the other corner, and those of `shift` do not.
    hls::Window<2, 2, int> old = {};
    int edge[] = {1, 2};
    old.insert_left(edge);
    old.shift_up();
    assert(old(0, 0) == 0 && old(0, 1) == 2 && old(1, 1) == 2);

    ap_shift_reg<int, 2> held;
    held.shift(7);
    assert(held.shift(8, 0, false) == 7 && held.shift(9) == 0 && held.read() == 7);
}
