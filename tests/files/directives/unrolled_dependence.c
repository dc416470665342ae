// A promise about iterations is one about those of the source, however the loop is unrolled.
// RUN: cargo rhls cosim %s --top kernel 2>&1 | FileCheck %s

void kernel(float near[64], int next[64], int gap) {
    for (int i = 0; i < 48; i++) {
#pragma HLS unroll factor=2
#pragma HLS dependence variable=near inter distance=8 true
        near[(i + gap) & 63] = near[i] * 1.5f + 1;
    }
    for (int i = 0; i < 48; i++) {
#pragma HLS unroll factor=2
        // CHECK: the `dependence` directive has no effect: its loop is unrolled
        // CHECK-NEXT: unrolled_dependence.c:[[@LINE+1]]
#pragma HLS dependence variable=next intra false
        next[(i + gap / 8) & 63] = next[i] + 3;
    }
}

int main(void) {
    float near[64] = {0};
    int next[64] = {0};
    kernel(near, next, 8);
    return near[16] != 2.5f || next[48] != 144;
}
