// The product of two 32 x 32 matrices.
//
// Each of the 32 * 32 results takes 32 iterations. One reads a word of `a` and of `b`, which the ports allow in one
// cycle, and the only recurrence is an addition.
// Bound: 32 * 32 * 32
#include <stdint.h>

void matmul(const int16_t a[32][32], const int16_t b[32][32], int32_t product[32][32]) {
    for (int i = 0; i < 32; i++) {
        for (int j = 0; j < 32; j++) {
            int32_t sum = 0;
            for (int k = 0; k < 32; k++) sum += a[i][k] * b[k][j];
            product[i][j] = sum;
        }
    }
}
