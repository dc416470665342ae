// Loops of run-time length get lanes for the sizes that their arrays allow. Any other call runs the nest as it is.

// RUN: cargo rhls synth %s --top product -o %t | FileCheck %s --check-prefix PRODUCT
// RUN: cargo rhls cosim %s --top product 2>&1 | FileCheck %s --check-prefix FEW
// RUN: cargo rhls cosim %s --top product --arrays memory --memory-latency 4 --stall-seed 1
// The first call alone has 24,192 products.
// FEW: passed: 5 calls, {{[1-4][0-9][0-9][0-9]}} cycles
enum { M = 24, K = 36, N = 28 };
// PRODUCT: run_time_sizes.c:[[@LINE+2]] {{[1-3][0-9] .*}} for up to 24 at line [[@LINE+2]], for up to 28 at line [[@LINE+3]]
void product(int m, int n, int k, const short a[M][K], const short b[K][N], int c[M][N]) {
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            int sum = 0;
            for (int l = 0; l < k; l++) sum += a[i][l] * b[l][j];
            c[i][j] = sum;
        }
}

// RUN: cargo rhls synth %s --top triangle -o %t | FileCheck %s --check-prefix TRIANGLE
// RUN: cargo rhls cosim %s --top triangle
// TRIANGLE: run_time_sizes.c:[[@LINE+2]] {{[1-3][0-9] }}
void triangle(int m, const short a[M][K], int c[M][N]) {
    for (int i = 0; i < m; i++)
        for (int j = i; j < m; j++) {
            int sum = 0;
            for (int l = 0; l < K; l++) sum += a[i][l] * a[j][l];
            c[i][j] = sum;
        }
}

// RUN: cargo rhls synth %s --top pointers -o %t | FileCheck %s --check-prefix POINTERS
// RUN: cargo rhls cosim %s --top pointers
// POINTERS: run_time_sizes.c:[[@LINE+2]] {{[1-3][0-9] }}
void pointers(const short a[M][K], int c[M][N]) {
    for (int i = 0; i < M; i++)
        for (int j = 0; j < M; j++) {
            int sum = 0;
            for (const short *p = a[i], *q = a[j]; p < a[i] + K; p++) sum += *p * *q++;
            c[i][j] = sum;
        }
}

int main(void) {
    static short a[M][K], b[K][N];
    static int c[M][N];
    for (int i = 0; i < M * K; i++) a[i / K][i % K] = i * 7 % 31 - 9;
    for (int i = 0; i < K * N; i++) b[i / N][i % N] = i * i % 101;
    product(M, N, K, a, b, c);
    product(3, 5, 7, a, b, c);
    product(4, 9, 0, a, b, c);
    product(-1, 9, 2, a, b, c);
    // This one runs over the ends of its rows.
    product(2, N + 3, 2, a, b, c);
    triangle(M, a, c);
    triangle(5, a, c);
    pointers(a, c);
}
