// Flat arrays whose rows have a run-time length get buffers and line buffers. No byte outside them is touched.

#include <stdlib.h>

// RUN: cargo rhls synth %s --top product -o %t | FileCheck %s --check-prefix PRODUCT
// RUN: cargo rhls cosim %s --top product --stall-seed 1
// PRODUCT: run_time_rows.c:[[@LINE+2]] {{[1-3][0-9] .*}} banks
void product(int m, int n, int k, const short *restrict a, const short *restrict b, int *restrict c) {
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            int sum = 0;
            for (int l = 0; l < k; l++) sum += a[i * k + l] * b[l * n + j];
            c[i * n + j] = sum;
        }
}

// RUN: cargo rhls synth %s --top blur -o %t | FileCheck %s --check-prefix BLUR
// RUN: cargo rhls cosim %s --top blur 2>&1 | FileCheck %s --check-prefix PIXEL_A_CYCLE
// PIXEL_A_CYCLE: passed: 3 calls, 2{{[0-9][0-9][0-9]}} cycles
// BLUR: run_time_rows.c:[[@LINE+2]] 1 `in` in a line buffer
void blur(int width, int height, int pitch, const unsigned char *restrict in, unsigned char *restrict out) {
    for (int y = 1; y < height - 1; y++)
        for (int x = 1; x < width - 1; x++) {
            const int at = y * pitch + x;
            out[at] = (in[at - pitch] + in[at - 1] + 4 * in[at] + in[at + 1] + in[at + pitch]) / 8;
        }
}

static void *noise(int bytes) {
    unsigned char *block = malloc(bytes);
    for (int i = 0; i < bytes; i++) block[i] = i * i / 7;
    return block;
}

int main(void) {
    product(21, 37, 19, noise(2 * 21 * 19), noise(2 * 19 * 37), noise(4 * 21 * 37));
    product(1, 300, 2, noise(2 * 2), noise(2 * 2 * 300), noise(4 * 300));
    blur(70, 30, 72, noise(30 * 72), noise(30 * 72));
    blur(3, 3, 3, noise(9), noise(9));
    // Here one row runs into the next.
    blur(9, 5, 4, noise(40), noise(40));
}
