// RUN: cargo rhls cosim %s --top kernel

// A reset uses the module's own line, so hardware that misses it fails, although it is right from power-on.
// RUN: not cargo rhls cosim %s --top kernel --verilog %S/inputs/never_reset.v 2>&1 | FileCheck %s

// CHECK: call 3: `return` is 17 in hardware but 14 natively
void rhls_reset(void);

int kernel(int step) {
    static int total = 10;
    return total += step;
}

int main(void) {
    if (kernel(1) != 11 || kernel(2) != 13) return 1;
    rhls_reset();
    return kernel(4) != 14;
}
