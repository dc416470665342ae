// The kernel of the same name, with eight lanes.
#include <stdint.h>

void matmul(const int16_t a[32][32], const int16_t b[32][32], int32_t product[32][32]) {
    for (int i = 0; i < 32; i++) {
        for (int j = 0; j < 32; j++) {
            int32_t sum = 0;
            for (int k = 0; k < 32; k++) {
#pragma HLS unroll factor=8
                sum += a[i][k] * b[k][j];
            }
            product[i][j] = sum;
        }
    }
}
