// At a fast clock the indices of accesses that may meet are compared a step ahead, and the stall comes from registers.

// RUN: cargo rhls cosim %s --top kernel --clock-mhz 200 --schedule dynamic -o %t/fast
// RUN: grep -q in_the_way %t/fast/kernel.v
// RUN: lint %t/fast/kernel.v
// RUN: cargo rhls cosim %s --top kernel --clock-mhz 150 --schedule dynamic --arrays memory --stall-seed 1

// Indices that never meet cost no wait.
// RUN: cargo rhls cosim %s --top scaled --clock-mhz 200 --max-cycles 300

// RUN: cargo rhls synth %s --top kernel --clock-mhz 50 --schedule dynamic -o %t/slow
// RUN: not grep -q in_the_way %t/slow/kernel.v
#include <stdint.h>

enum { COUNT = 256 };

int kernel(const uint8_t keys[COUNT], uint32_t bins[256], uint32_t pairs[256], uint32_t limit) {
    // Two accesses wait in different steps, and one is guarded.
    for (int i = 0; i < COUNT; i++) {
        uint32_t bin = bins[keys[i]] * 0x9e3779b1 + i;
        bins[keys[i]] = bin;
        if (bin & 64) pairs[bin >> 29] = pairs[bin >> 29] * bin + 1;
    }
    // The end of the loop cancels iterations that may be waiting.
    int at = 0;
    for (; at < COUNT; at++) {
        uint32_t bin = bins[keys[at]] * 0x85ebca6b + 1;
        bins[keys[at]] = bin;
        if (bin < limit) break;
    }
    return at;
}

void scaled(const uint8_t keys[COUNT], uint32_t bins[256]) {
    for (int i = 0; i < COUNT; i++) bins[keys[i]] = bins[keys[i]] * 0x9e3779b1 + i;
}

int main(void) {
    static uint8_t keys[COUNT];
    static uint32_t bins[256], pairs[256];
    uint32_t random = 1;
    // The keys repeat at every distance that a pipeline can have.
    for (int spread = 1; spread <= 64; spread *= 2) {
        for (int i = 0; i < COUNT; i++) keys[i] = ((random = random * 1103515245 + 12345) >> 16) % spread;
        kernel(keys, bins, pairs, 1u << 26);
    }
    for (int i = 0; i < COUNT; i++) keys[i] = 7 * i;
    scaled(keys, bins);
}
