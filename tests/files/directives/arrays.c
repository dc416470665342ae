// What each directive does to memories and ports, and the warning when it cannot.
// RUN: cargo rhls synth %s --top kernel -o %t 2> warnings | FileCheck %s --implicit-check-not 'scattered{{.*}} ram'
// RUN: FileCheck %s --check-prefix WARNING --implicit-check-not warning: < warnings
// RUN: cargo rhls cosim %s --top kernel

// CHECK: rows RAM in 4 banks
// CHECK: sized {{.*}}RAM, 24 x 32
// CHECK: small {{.*}}block ram
int kernel(const int rows[4][32], const int *sized, int at) {
#pragma HLS array_partition variable=rows complete dim=1
#pragma HLS interface port=sized mode=ap_memory depth=24
    // WARNING-DAG: warning: the `array_reshape` directive has no effect: there is no variable `smal`
    // WARNING-DAG: did you mean `small`?
    // WARNING-DAG: warning: the `interface` directive is not met: `at` has plain wires
    // WARNING-DAG: warning: the `stream` directive has no effect: `small` is an array, and the kernel has no `dataflow`
    int small[8], scattered[6];
#pragma HLS bind_storage variable=small type=ram_1p impl=bram
#pragma HLS array_partition variable=scattered complete
#pragma HLS array_reshape variable=smal complete
#pragma HLS interface port=at mode=ap_memory
#pragma HLS stream variable=small depth=4
    // One word from each row in every cycle.
    // CHECK: arrays.c:[[@LINE+1]] 32 1
    for (int i = 0; i < 32; i++) {
        small[i & 7] = rows[0][i] + rows[1][i] + rows[2][i] + rows[3][i];
        scattered[i % 6] = i;
    }
    return small[at & 7] + scattered[at % 6] + sized[at];
}

int main(void) {
    int rows[4][32] = {[1][26] = 100, [3][26] = 1000}, sized[24] = {[10] = 5};
    return kernel(rows, sized, 10) != 1133;
}
