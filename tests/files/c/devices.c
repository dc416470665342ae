// Products are built of adders once the device has no DSP block left.
// RUN: cargo rhls cosim %s --top kernel --device ice40-hx8k --clock-mhz 50 -o %t
// RUN: not grep ' \* ' %t/kernel.v
// RUN: cargo rhls synth %s --top kernel --device ice40-up5k --clock-mhz 20 --emit graph -o %t
// RUN: test $(grep -c "= mul" %t/kernel.graph.txt) = 8

// The iCE40 has no LUT RAM, and Yosys refuses a memory that asks for it.
// RUN: not grep distributed %t/kernel.v
// RUN: cargo rhls synth %s --top kernel --device ecp5-25k -o %t
// RUN: grep -q ' \* ' %t/kernel.v && not grep -q _luts %t/kernel.v && grep -q distributed %t/kernel.v

int kernel(const short a[10], const short b[10], unsigned char at) {
    static short seen[16];
    int sum = 0;
    for (int i = 0; i < 10; i++) {
#pragma HLS unroll
        sum += a[i] * b[i];
    }
    seen[at & 15] = sum;
    seen[at >> 4] += 1;
    return sum + seen[at & 15] * -12345;
}

int main(void) {
    const short a[10] = {-300, 32767, 1, 2, 3, 4, 5, 6, -7, -32768}, b[10] = {200, -32768, 9, 8, 7, 6, 5, 4, 3, -32768};
    return kernel(a, b, 0x33) != -27134 + -27133 * -12345;
}
