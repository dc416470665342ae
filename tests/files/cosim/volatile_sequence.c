// Each volatile access is compared, and not only what is left at the end.
// RUN: cargo rhls cosim %s --top kernel

// RUN: cargo rhls synth %s --top kernel -DFIRST=3 -o %t
// RUN: not cargo rhls cosim %s --top kernel --verilog %t/kernel.v 2>&1 | FileCheck %s --check-prefix=LAST
// LAST: volatile write 1 of `tx[0]` is 0x4 in hardware but 0x1 natively

// RUN: cargo rhls synth %s --top kernel -DREADS=3 -o %t
// RUN: not cargo rhls cosim %s --top kernel --verilog %t/kernel.v 2>&1 | FileCheck %s --check-prefix=READS
// READS: the volatile `status[0]` is read 3 times in hardware but 2 natively
#ifndef FIRST
#define FIRST 0
#endif
#ifndef READS
#define READS 2
#endif

void kernel(volatile int *tx, const int a[4], volatile int *status, int start) {
    for (int i = start + FIRST; i < 4; i++) *tx = a[i];
    for (int i = 0; i < READS; i++) (void)*status;
}

int main(void) {
    volatile int tx = 0, status = 0;
    int a[4] = {1, 2, 3, 4};
    kernel(&tx, a, &status, 0);
    return tx != 4;
}
