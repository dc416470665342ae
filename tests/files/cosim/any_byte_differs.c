// RUN: not cargo rhls cosim %s %S/inputs/low_byte_only.v --top kernel 2>&1 | FileCheck %s

// No value of a byte hides a mismatch, even in memory of unknown type. The Verilog is wrong on purpose.
// CHECK: is 0x0 in hardware but 0xb7 natively
#include <stdint.h>
#include <string.h>

static uint32_t increment(uint32_t x) {
#pragma HLS blackbox module=low_byte_only latency=0
    return x + 1;
}

void kernel(void *out, uint32_t x, int i) {
    uint32_t y = increment(x);
    memcpy((char *)out + i, &y, 4);
}

int main(void) {
    uint32_t words[2];
    kernel(words, 0xb7b7b700, 4);
    return words[1] != 0xb7b7b701;
}
