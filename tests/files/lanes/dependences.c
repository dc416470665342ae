// Lanes keep each kind of dependence. With no directive, every kernel here gets some.

// RUN: cargo rhls synth %s --top skewed -o %t | FileCheck %s
// RUN: cargo rhls cosim %s --top skewed
// RUN: cargo rhls synth %s --top scratch -o %t | FileCheck %s
// RUN: cargo rhls cosim %s --top scratch
// RUN: cargo rhls synth %s --top running -o %t | FileCheck %s
// RUN: cargo rhls cosim %s --top running
// CHECK: {{[0-9]+}} of {{[0-9]+}} at line

enum { N = 35 };

// Each element needs the one above it and to its right, so rows can go side by side only once no loop is left in them.
void skewed(short a[N][N]) {
    for (int round = 0; round < 40; round++)
        for (int i = 0; i < N - 1; i++)
            for (int j = 0; j < N - 1; j++) a[i + 1][j] += a[i][j + 1] ^ round;
}

// Every row uses the same scratch array.
void scratch(short a[N][N], const short b[N][N]) {
    short row[N];
    for (int i = 0; i < N; i++) {
        for (int j = 0; j < N; j++) {
            row[j] = 0;
            for (int k = 0; k < N; k++) row[j] += a[i][k] * b[k][j];
        }
        for (int j = 0; j < N; j++) a[i][j] = row[j];
    }
}

// A float sum keeps its order, and the outer loop carries a value past the inner one.
float running(const float x[N][N]) {
    float total = 0;
    for (int i = 0; i < N; i++) {
        float sum = 0;
        for (int j = 0; j < N; j++) sum += x[i][j];
        total = total / 2 + sum;
    }
    return total;
}

int main(void) {
    static short a[N][N], b[N][N];
    static float x[N][N];
    for (int i = 0; i < N * N; i++) a[i / N][i % N] = i * i, b[i % N][i / N] = i % 7 - 3, x[i / N][i % N] = 1.0f / (i + 1);
    skewed(a);
    scratch(a, b);
    running(x);
}
