// The product of two 64 x 64 matrices of floats.
//
// A product takes four of the 39 DSP blocks, and each matrix passes its port once.
// Operations: 64 * 64 * 64
// Lanes: 9
// Words: 64 * 64
#include "data.h"

enum { N = 64 };

void kernel(const float a[N][N], const float b[N][N], float product[N][N]) {
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            float sum = 0;
            for (int k = 0; k < N; k++) sum += a[i][k] * b[k][j];
            product[i][j] = sum;
        }
    }
}

int main(void) {
    static float a[N][N], b[N][N];
    static float product[N][N];
    fill_floats(a, sizeof a);
    fill_floats(b, sizeof b);
    kernel(a, b, product);
}
