// RUN: cargo rhls cosim %s --top kernel
// RUN: cargo rhls synth %s --top kernel --budget 0 -o %t 2> warnings | FileCheck %s --implicit-check-not unroll.c
// RUN: FileCheck %s --check-prefix WARNING --implicit-check-not warning: < warnings
// RUN: not cargo rhls synth %s --top huge -o %t 2>&1 | FileCheck %s --check-prefix HUGE

int kernel(int data[64], int count) {
    int sum = 0;
    // A factor need not divide the trip count, nor need that be known. What is left over runs in a second loop.
    // CHECK-COUNT-2: unroll.c:[[@LINE+1]]
    for (int i = 0; i < count; i++) {
#pragma HLS unroll factor=3
        data[i] += i;
    }
    // A small loop is unrolled unasked, unless it is told not to be.
    for (int i = 0; i < 4; i++) sum += data[i];
    // CHECK: unroll.c:[[@LINE+1]] 4
    for (int i = 0; i < 4; i++) {
#pragma HLS unroll off
        sum ^= data[i];
    }
    // What is inside a pipelined loop is unrolled.
    // CHECK: unroll.c:[[@LINE+1]] 2
    for (int row = 0; row < 2; row++) {
#pragma HLS pipeline II=16
        for (int i = 0; i < 32; i++) sum += data[32 * row + i] >> row;
    }
    // CHECK: unroll.c:[[@LINE+1]]
    for (int i = 0; i < count; i++) {
        // WARNING: warning: this loop cannot be unrolled
        // WARNING-NEXT: unroll.c:[[@LINE+1]]
#pragma HLS unroll
        sum -= data[i];
    }
    return sum;
}

void huge(int *data) {
    for (int i = 0; i < 1000000; i++) {
        // HUGE: passes the limit of 100000 instructions
        // HUGE-NEXT: unroll.c:[[@LINE+1]]
#pragma HLS unroll
        data[i] *= 3;
    }
}

int main(void) {
    int data[64] = {5, 6, 7};
    for (int count = 0; count < 8; count++) kernel(data, count);
    return data[1] != 12 || data[6] != 6 || data[7] != 0;
}
