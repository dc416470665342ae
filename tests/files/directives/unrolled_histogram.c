// Unrolling a histogram costs no cycle: its RAM still takes one load and one store in each.

// RUN: cargo rhls cosim %s --top kernel -D FACTOR=1 2>&1 | FileCheck %s
// RUN: cargo rhls cosim %s --top kernel -D FACTOR=2 2>&1 | FileCheck %s
// RUN: cargo rhls cosim %s --top kernel -D FACTOR=4 2>&1 | FileCheck %s
// RUN: cargo rhls cosim %s --top kernel -D FACTOR=8 2>&1 | FileCheck %s
// CHECK: passed: 1 call, 60{{[0-5]}} cycles
void kernel(const unsigned char grade[600], unsigned short pupils[256]) {
    for (int i = 0; i < 600; i++) {
#pragma HLS unroll factor=FACTOR
        pupils[grade[i]]++;
    }
}

int main(void) {
    static unsigned char grade[600];
    static unsigned short pupils[256];
    // Few grades, so that equal ones come at every short distance.
    unsigned seed = 1;
    for (int i = 0; i < 600; i++) grade[i] = (seed = seed * 1664525 + 1013904223) >> 29;
    kernel(grade, pupils);
}
