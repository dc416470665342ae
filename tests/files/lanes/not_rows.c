// Only a multiple of a run-time length counts as rows of that length, and a buffer is copied row by row.

#include <stdlib.h>

enum { ROWS = 3, SIDE = 64, TAPS = 128 };
typedef int results[ROWS][SIDE][SIDE];

#define CORRELATE(left, right)                                      \
    for (int i = 0; i < ROWS; i++)                                  \
        for (int m = 0; m < SIDE; m++)                              \
            for (int l = 0; l < SIDE; l++) {                        \
                int sum = 0;                                        \
                for (int k = 0; k < TAPS; k++) sum += left * right; \
                out[i][m][l] = sum;                                 \
            }

// RUN: cargo rhls cosim %s --top after_header
void after_header(int n, const unsigned char *restrict a, const signed char taps[TAPS], results out) {
    CORRELATE(a[16384 + (i + m) * n + l + k], taps[k])
}

// RUN: cargo rhls cosim %s --top planes
void planes(int n, const unsigned char *restrict a, const signed char taps[TAPS], results out) {
    CORRELATE(a[i * 32768 + m * n + l + k], taps[k])
}

// RUN: cargo rhls cosim %s --top cube
void cube(int n, const unsigned char *restrict a, const signed char taps[TAPS], results out) {
    CORRELATE(a[(i * n + m) * n + l + k], taps[k])
}

// RUN: cargo rhls cosim %s --top pairs_of_rows
void pairs_of_rows(int n, const unsigned char *restrict a, results out) {
    CORRELATE(a[2 * i * n + k + l], a[(2 * i + 1) * n + k + m])
}

// RUN: cargo rhls cosim %s --top left_of_row
void left_of_row(int n, const unsigned char *restrict a, results out) {
    CORRELATE(a[(i + 1) * n + k + l - 1], a[(i + 1) * n + 2 * k + 3 * m])
}

static void *noise(int bytes) {
    unsigned char *block = malloc(bytes);
    for (int i = 0; i < bytes; i++) block[i] = i * i / 7;
    return block;
}

int main(void) {
    enum { N = 200 };
    static results out;
    after_header(N, noise(16384 + (ROWS + SIDE) * N), noise(TAPS), out);
    planes(N, noise(ROWS * 32768), noise(TAPS), out);
    cube(N, noise(ROWS * N * N), noise(TAPS), out);
    pairs_of_rows(N, noise(2 * ROWS * N), out);
    left_of_row(3 * N, noise((ROWS + 1) * 3 * N), out);
}
