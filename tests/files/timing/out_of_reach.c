// `synth` says what rules a clock out, and says nothing of one that may be met.

// RUN: cargo rhls synth %s --top stored --clock-mhz 230 -o %t 2>&1 | FileCheck %s --check-prefix BLOCK
// RUN: cargo rhls synth %s --top stored --clock-mhz 215 -o %t 2>&1 | FileCheck %s --check-prefix BLOCK
// BLOCK: warning: `stored` cannot meet {{215|230}} MHz, but at most about 212; the limit is the inside of a block RAM

// RUN: cargo rhls synth %s --top total --clock-mhz 600 -o %t 2>&1 | FileCheck %s --check-prefix LOGIC
// LOGIC: warning: `total` cannot meet 600 MHz, but at most about {{[0-9]+}}; the limit is the {{recurrence through|way from}}
// LOGIC-NEXT: out_of_reach.c:
// LOGIC: help: lower the clock

// RUN: cargo rhls synth %s --top stored --clock-mhz 200 -o %t 2>&1 | not grep warning
// RUN: cargo rhls synth %s --top total --clock-mhz 200 -o %t 2>&1 | not grep warning
#include <stdint.h>

uint16_t stored(uint16_t at, uint16_t value) {
    static uint16_t words[1024];
    words[value % 1024] = value;
    return words[at % 1024];
}

uint32_t total(const uint32_t values[64]) {
    uint32_t sum = 0;
    for (int at = 0; at < 64; at++) sum += values[at];
    return sum;
}
