// `impl` names the critical path in the source's terms, and `--close` keeps what it has learnt for later builds.

// RUN: cargo rhls impl %s --top kernel --device ecp5-25k | FileCheck %s
// CHECK: critical path at ns so far ns of wires
// CHECK: `hash` {{.*}}close.c:{{[0-9]+}}
// RUN: cargo rhls report %s --top kernel --device ecp5-25k --impl -o %t/report.html
// RUN: FileCheck %s --check-prefix PAGE < %t/report.html
// PAGE: Critical path
// PAGE: <code>hash</code><td>{{.*}}close.c:

// RUN: cd %t && cargo rhls impl %s --top kernel --device ecp5-25k --clock-mhz 150 --close --json > closed 2> rounds
// RUN: FileCheck %s --check-prefix ROUNDS < %t/rounds
// ROUNDS: Round 1: {{[0-9.]+}} MHz of 150, with seed
// ROUNDS: Wrote rhls-timing.toml
// RUN: cd %t && cargo rhls impl %s --top kernel --device ecp5-25k --clock-mhz 150 --json | diff - closed

// No round can make a block RAM faster, and no clock above its own is reported.
// RUN: cd %t && not cargo rhls impl %s --top stored --device ecp5-25k --clock-mhz 400 --close > out 2>&1
// RUN: FileCheck %s --check-prefix BLOCK --implicit-check-not 'Round 2' --implicit-check-not Wrote < %t/out
// BLOCK: warning: `stored` reaches 211.95 MHz, not the 400 asked for
// BLOCK: help: a block RAM allows no more
#include <stdint.h>

uint32_t kernel(const uint16_t words[64]) {
    uint32_t hash = 0;
    for (int at = 0; at < 64; at++) hash = (hash + words[at]) ^ (hash >> 3 | hash << 29) + 77;
    return hash;
}

uint8_t stored(uint16_t at, uint8_t value) {
    static uint8_t bytes[2048];
    uint8_t old = bytes[at % 2048];
    bytes[at % 2048] = value;
    return old;
}

int main(void) {
    static const uint16_t words[64] = {1, 2, 3};
    kernel(words);
}
