// The product of two 64 x 64 matrices of 16-bit numbers, each behind an AXI master.
//
// A product takes one of the 39 DSP blocks, and the result takes a beat for each element.
// Operations: 64 * 64 * 64
// Lanes: 39
// Words: 64 * 64
#include "data.h"

enum { N = 64 };

void kernel(const int16_t a[N][N], const int16_t b[N][N], int32_t product[N][N]) {
#pragma HLS interface m_axi port=a bundle=left
#pragma HLS interface m_axi port=b bundle=right
#pragma HLS interface m_axi port=product bundle=result
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            int32_t sum = 0;
            for (int k = 0; k < N; k++) sum += a[i][k] * b[k][j];
            product[i][j] = sum;
        }
    }
}

int main(void) {
    static int16_t a[N][N], b[N][N];
    static int32_t product[N][N];
    fill_shorts(a, sizeof a);
    fill_shorts(b, sizeof b);
    kernel(a, b, product);
}
