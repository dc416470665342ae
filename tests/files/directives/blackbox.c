// RUN: cargo rhls cosim %s %S/inputs/scaled_sum.v --top kernel -DLATENCY=2 --stall-seed 1 -o %t
// RUN: FileCheck %s < %t/kernel.v && lint %t/kernel.v
// RUN: not cargo rhls cosim %s %S/inputs/scaled_sum.v --top kernel -DLATENCY=1 2>&1 | FileCheck %s --check-prefix=WRONG
// RUN: not cargo rhls synth %s --top kernel -DLATENCY=2 -o %t 2>&1 | FileCheck %s --check-prefix=MISSING

// CHECK: scaled_sum scaled_sum_{{.*}} (ap_clk,
// CHECK: module scaled_sum
// WRONG: in hardware but {{.*}} natively
static unsigned combine(unsigned short left, unsigned short right) {
    // MISSING: error: no Verilog file defines the module `scaled_sum`
    // MISSING-NEXT: blackbox.c:[[#@LINE+1]]
#pragma HLS blackbox module=scaled_sum latency=LATENCY
    return (left + right) * 3;
}

unsigned kernel(const unsigned short *values, unsigned *sums, int count) {
    for (int i = 0; i < count; i++) sums[i] = combine(values[i], i);
    return combine(combine(count, 1), 2);
}

int main(void) {
    unsigned short values[50];
    unsigned sums[50];
    for (int i = 0; i < 50; i++) values[i] = 60000 + i * 99;
    return kernel(values, sums, 50) != 465;
}
