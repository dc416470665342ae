// RUN: cargo rhls cosim %s --top kernel --memory-latency 5 2>&1 | FileCheck %s --implicit-check-not warning

// The first nest is cut into stages. The store after it must wait for the first of them, and joins them all in one task.
// CHECK: passed
#include <rhls.h>

int kernel(int *counts, const int *weights, int rows) {
    RHLS_STREAM(int) products;
    rhls_open(&products, 2);
    for (int row = 0; row < rows; row++) {
        int count = counts[row];
        counts[row + 1] += count & 1;
        for (int i = 0; i < count; i++) rhls_write(&products, weights[i] * row);
    }
    counts[0] = 0;
    int sum = 0;
    while (!rhls_empty(&products)) sum += rhls_read(&products);
    return sum;
}

int main(void) {
    int counts[101], weights[8] = {1, 2, 3, 4, 5, 6, 7, 8};
    for (int row = 0; row <= 100; row++) counts[row] = row % 7;
    kernel(counts, weights, 100);
}
