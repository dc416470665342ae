// A matrix that is too large for a buffer is loaded a tile at a time, beside the computing of the tile before.

// RUN: cargo rhls synth %s --top kernel --device ecp5-25k -o %t | FileCheck %s
// RUN: cargo rhls cosim %s --top kernel --device ecp5-25k 2>&1 | FileCheck %s --check-prefix COSIM
// RUN: cargo rhls cosim %s --top kernel --device ecp5-25k --stall-seed 2
// CHECK: tiles.c:{{.*}} tiles of
// CHECK: stage 1 of

// It has 440,000 products.
// COSIM: passed: 1 call, {{1?[0-9][0-9][0-9][0-9][0-9]}} cycles
enum { M = 40, K = 100, N = 110 };
void kernel(const short a[M][K], const short b[K][N], int c[M][N]) {
#pragma HLS interface m_axi port=a bundle=left
#pragma HLS interface m_axi port=b bundle=right
#pragma HLS interface m_axi port=c bundle=result
    for (int i = 0; i < M; i++)
        for (int j = 0; j < N; j++) {
            int sum = 0;
            for (int k = 0; k < K; k++) sum += a[i][k] * b[k][j];
            c[i][j] = sum;
        }
}

int main(void) {
    static short a[M][K], b[K][N];
    static int c[M][N];
    for (int i = 0; i < M * K; i++) a[i / K][i % K] = i * 7 % 31 - 9;
    for (int i = 0; i < K * N; i++) b[i / N][i % N] = i * 5 % 101;
    kernel(a, b, c);
}
