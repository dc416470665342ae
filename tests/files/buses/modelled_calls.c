// RUN: cargo rhls synth %s --top weigh -o axi
// RUN: %S/../../../scripts/python %S/../../bus_models/simulate.py axi test_weigh
// RUN: cargo rhls synth %s --top weigh -o wishbone -D WISHBONE
// RUN: %S/../../../scripts/python %S/../../bus_models/simulate.py wishbone test_weigh
// RUN: cargo rhls synth %s --top copy -o copy
// RUN: %S/../../../scripts/python %S/../../bus_models/simulate.py copy test_copy

// The buses against models that others wrote.
#include <stdint.h>

int64_t weigh(const uint8_t *keys, uint32_t *counts, int n, int16_t weights[8]) {
#ifdef WISHBONE
#pragma HLS interface s_wishbone
#pragma HLS interface m_wishbone port=counts
#else
#pragma HLS interface s_axilite
#pragma HLS interface m_axi port=counts
#endif
    int64_t sum = 0;
    for (int i = 0; i < n; i++) {
        uint8_t key = keys[i];
        sum += (int64_t)counts[key % 16]++ * weights[key % 8];
    }
    weights[3] = (int16_t)n;
    return sum;
}

void copy(const uint32_t *restrict source, uint32_t *restrict target, int words) {
#pragma HLS interface s_axilite
#pragma HLS interface m_axi port=source latency=30
#pragma HLS interface m_axi port=target
    for (int i = 0; i < words; i++) target[i] = source[i];
}
