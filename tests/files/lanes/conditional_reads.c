// A C array may be null, shorter than declared or longer, where a condition allows that. No buffer must then read it whole.

// RUN: cargo rhls cosim %s --top kernel 2>&1 | FileCheck %s --implicit-check-not warning
// RUN: cargo rhls cosim %s --top kernel --arrays memory 2>&1 | FileCheck %s --implicit-check-not warning
// RUN: cargo rhls cosim %s --top kernel --arrays memory -DLONGER 2>&1 | FileCheck %s
// CHECK: passed

#include <stddef.h>

enum { N = 32 };

void kernel(const short a[N][N], const short weights[N], const short image[N][N], int out[N][N], int count, int has_image) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) {
            int sum = 0;
            for (int k = 0; k < N; k++)
                if (k + j < count) sum += a[i][k] * weights[k + j];
            out[i][j] = sum;
        }
    for (int y = 0; y < N - 4; y++)
        for (int x = 0; x < N - 4; x++) {
            int sum = 0;
            for (int dy = 0; dy < 5; dy++)
                for (int dx = 0; dx < 5; dx++)
                    if (has_image) sum += image[y + dy][x + dx];
            out[y][x] += sum;
        }
}

int main(void) {
    static short a[N][N], weights[2 * N];
    static int out[N][N];
    for (int i = 0; i < N * N; i++) a[i / N][i % N] = i % 23, weights[i % (2 * N)] = i % 9 + 1;
    kernel(a, NULL, NULL, out, 0, 0);
    kernel(a, weights, a, out, N, 1);
#ifdef LONGER
    kernel(a, weights, NULL, out, 2 * N, 0);
#endif
}
