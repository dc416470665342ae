// A reshaped array is one memory of wide words. A partitioned one is several.
// RUN: cargo rhls synth %s --top kernel -o %t 2> warnings | FileCheck %s
// RUN: FileCheck %s --check-prefix WARNING --implicit-check-not warning: < warnings
// RUN: FileCheck %s --check-prefix PORTS < %t/kernel.v
// RUN: RHLS_COMPARE_PASSES=1 cargo rhls cosim %s --top kernel

// CHECK: in 1-port RAM, 16 x 128
// CHECK: out 1-port RAM, 16 x 128
// CHECK: halves 1-port RAM, 6 x 32
// CHECK: banked RAM in 2 banks
// CHECK: kept block ram 64 24
// PORTS: input {{.*}}[127:0] in_q0
// PORTS: output {{.*}}[15:0] out_we0
int kernel(const int in[64], int out[64], short halves[11], const int banked[8], const int wide[256], int at) {
#pragma HLS array_reshape variable=in cyclic factor=4
#pragma HLS array_reshape variable=out cyclic factor=4
#pragma HLS array_reshape variable=halves block factor=2
#pragma HLS bind_storage variable=halves type=ram_1p
#pragma HLS array_partition variable=banked cyclic factor=2
    // WARNING: warning: the `array_reshape` directive has no effect: a word of `wide` would have more than 4096 bits
#pragma HLS array_reshape variable=wide complete
    static unsigned char kept[190] = {1, 2, 3, 4, 5};
#pragma HLS array_reshape variable=kept cyclic factor=3
    // Four elements in each cycle, through one port.
    // CHECK: reshape.c:[[@LINE+1]] 16 1
    for (int i = 0; i < 64; i++) {
#pragma HLS unroll factor=4
        if (in[i] != 7) out[i] = in[i] + at;
    }
    // Neighbours share a word, so the promise must not let them meet at the RAM's ports.
    for (int i = 0; i < 190; i++) {
#pragma HLS dependence variable=kept inter false
        kept[i] += i ^ at;
    }
    // Its elements are narrowed to five bits first.
    int narrow[40] = {0};
#pragma HLS array_reshape variable=narrow block factor=3
    narrow[at] = in[at] & 31;
    at = narrow[in[at]] + narrow[at + 14];
    halves[at % 11] += halves[5];
    return kept[at] + banked[at & 7] + wide[at];
}

int main(void) {
    int in[64], out[64] = {0}, banked[8] = {[3] = 9}, wide[256] = {[3] = 100};
    short halves[11] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
    for (int i = 0; i < 64; i++) in[i] = i;
    int first = kernel(in, out, halves, banked, wide, 3);
    kernel(in, out, halves, banked, wide, 10);
    return first != 113 || out[7] != 0 || out[63] != 73 || halves[10] != 15;
}
