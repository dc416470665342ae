// A regular nest gets lanes inside a loop of unknown length, and for the part of an array that an argument picks.

// RUN: cargo rhls synth %s --top kernel -o %t | FileCheck %s
// RUN: cargo rhls cosim %s --top kernel --stall-seed 1
// RUN: cargo rhls cosim %s --top kernel --arrays memory --memory-latency 4
// CHECK: batches.c:{{[0-9]+ [23][0-9] }}
enum { BATCHES = 4, N = 24 };
void kernel(const short a[BATCHES][N][N], const short b[BATCHES][N][N], int c[BATCHES][N][N], int count, signed char back) {
    for (int batch = 0; batch < count; batch++)
        for (int i = 0; i < N; i++)
            for (int j = 0; j < N; j++) {
                int sum = 0;
                for (int k = 0; k < N; k++) sum += a[batch][i][k] * (b + BATCHES)[back][k][j];
                c[batch][i][j] = sum;
            }
}

int main(void) {
    static short a[BATCHES][N][N], b[BATCHES][N][N];
    static int c[BATCHES][N][N];
    for (int i = 0; i < BATCHES * N * N; i++) ((short *)a)[i] = i % 31 - 9, ((short *)b)[i] = i * i % 101;
    kernel(a, b, c, 3, -1);
    kernel(a, b, c, 0, -9);
    kernel(a, b, c, 4, -4);
}
