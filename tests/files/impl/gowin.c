// A Gowin's paths are all timed, also those through its narrow LUTs and from its block RAM. Products take LUTs.

// RUN: cargo rhls impl %s --top kernel --device gw2ar-18 --clock-mhz 50 --json | FileCheck %s
// CHECK: "brams":1,{{.*}}"dsps":0,{{.*}}"fmax_mhz":{{([5-9][0-9]|1[0-9][0-9])}}.
#include <stdint.h>

uint16_t kernel(uint16_t at, uint8_t factor) {
    static uint16_t words[1024];
    return words[at % 1024] = words[at / 64] * factor + 1;
}
