// A kernel that a directive keeps too large gets a warning for the device's limit, and an error for a stated one.

// RUN: cargo rhls synth %s --top scale --device ecp5-25k -o %t 2>&1 | FileCheck %s --check-prefix DEVICE
// DEVICE: warning: `scale` needs about {{[0-9]+}} LUTs at its smallest, {{[0-9]+}} more than the 21859 that it can have
// DEVICE: out[i] = a[i] * b[i];
// DEVICE-NEXT: this line takes 2{{[0-9]{4}$}}
// DEVICE: help: ask less of `pipeline`

// RUN: not cargo rhls synth %s --top scale --max-luts 5000 -o %t 2>&1 | FileCheck %s --check-prefix STATED
// STATED: error: `scale` needs about {{[0-9]+}} LUTs at its smallest, {{[0-9]+}} more than the limit of 5000
// STATED: raise `max-luts`

// A limit may be above the device, for a larger part.
// RUN: cargo rhls synth %s --top scale --device ecp5-25k --max-dsps 64 --json -o %t 2>&1 | FileCheck %s --check-prefix LARGER --implicit-check-not warning
// LARGER: "dsps": 64,

void scale(const float a[16], const float b[16], float out[16]) {
#pragma HLS pipeline
#pragma HLS array_partition variable=a complete
#pragma HLS array_partition variable=b complete
#pragma HLS array_partition variable=out complete
    for (int i = 0; i < 16; i++) out[i] = a[i] * b[i];
}

// RUN: not cargo rhls synth %s --top delay --max-brams 4 -o %t 2>&1 | FileCheck %s --check-prefix MEMORY
// MEMORY: error: `delay` needs about 16 block RAMs at its smallest, 12 more than the limit of 4
// MEMORY: help: use smaller arrays
int delay(int sample) {
    static int line[8192];
    static unsigned at;
    int oldest = line[at];
    line[at] = sample;
    at = (at + 1) % 8192;
    return oldest;
}
