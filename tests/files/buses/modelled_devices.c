// RUN: cargo rhls synth %s --top monitor -o %t && lint %t/monitor.v
// RUN: %S/../../../scripts/python %S/../../bus_models/simulate.py %t test_monitor

// A kernel that never returns shares registers, a buffer, memory and a device's registers with running software.
#include <stdint.h>

void monitor(volatile uint8_t *restrict device, uint32_t *restrict log, volatile uint32_t *restrict orders,
             uint32_t counts[restrict 16], uint32_t *restrict latest) {
#pragma HLS interface s_axilite
#pragma HLS interface m_axi port=device
#pragma HLS interface m_axi port=log
#pragma HLS interface m_axi port=latest
    for (uint32_t served = 0;; served++) {
        while (*orders == 0) counts[0]++;
        *orders -= 1;
        uint8_t first = device[1], second = device[1];
        device[2] = first;
        device[2] = second;
        device[3] = (uint8_t)served;
        counts[1 + first % 15]++;
        log[served] = first + second;
        *latest = served + 1;
    }
}
