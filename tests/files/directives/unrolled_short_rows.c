// An unrolled inner loop of unknown length stays one loop, and is merged with the one around it. So it gains on short
// rows too: the 32 rows of 7 take two cycles each, where they take seven without the directive.

// RUN: cargo rhls cosim %s --top kernel -- 7 2>&1 | FileCheck %s
// CHECK: passed: 1 call, {{[67][0-9]}} cycles
// RUN: cargo rhls cosim %s --top kernel -- 0 1 2 3 4 5 31 32
#include <stdlib.h>

void kernel(const int rows[32][32], int length, int sums[32]) {
    for (int i = 0; i < 32; i++) {
        int sum = 0;
        for (int j = 0; j < length; j++) {
#pragma HLS unroll factor=4
            sum += rows[i][j];
        }
        sums[i] = sum;
    }
}

int main(int count, char **lengths) {
    static int rows[32][32], sums[32];
    for (int i = 0; i < 32 * 32; i++) rows[i / 32][i % 32] = i * i % 251;
    for (int i = 1; i < count; i++) kernel(rows, atoi(lengths[i]), sums);
}
