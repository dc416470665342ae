// The product of two 64 x 64 matrices of bytes.
//
// A product takes one of the 39 DSP blocks, and each matrix passes its port once.
// Operations: 64 * 64 * 64
// Lanes: 39
// Words: 64 * 64
#include "data.h"

enum { N = 64 };

void kernel(const int8_t a[N][N], const int8_t b[N][N], int32_t product[N][N]) {
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            int32_t sum = 0;
            for (int k = 0; k < N; k++) sum += a[i][k] * b[k][j];
            product[i][j] = sum;
        }
    }
}

int main(void) {
    static int8_t a[N][N], b[N][N];
    static int32_t product[N][N];
    fill_bytes(a, sizeof a);
    fill_bytes(b, sizeof b);
    kernel(a, b, product);
}
