#include "bench.h"

void matmul(const int16_t a[32][32], const int16_t b[32][32], int32_t product[32][32]);

int main(void) {
    int16_t a[32][32], b[32][32] = {0};
    int32_t product[32][32];
    FILL(a);
    // This moves each column one to the right.
    for (int k = 0; k < 32; k++) b[k][(k + 1) % 32] = 1;
    matmul(a, b, product);
    for (int i = 0; i < 32; i++) {
        for (int j = 0; j < 32; j++) assert(product[i][(j + 1) % 32] == a[i][j]);
    }
    FILL(b);
    matmul(a, b, product);
}
