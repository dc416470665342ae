// A search reads ahead, but never the spare word at the end of a bank.
// RUN: cargo rhls cosim %s --top kernel 2>&1 | FileCheck %s --implicit-check-not warning
// CHECK: passed: 2 calls

int kernel(const int keys[7], int wanted) {
    int i;
    for (i = 0; i < 7; i++) {
#pragma HLS unroll factor=3
        if (keys[i] == wanted) break;
    }
    return i;
}

int main(void) {
    int keys[7] = {1, 2, 3, 4, 5, 6, 7};
    return kernel(keys, 99) != 7 || kernel(keys, 7) != 6;
}
