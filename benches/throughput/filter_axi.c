// A filter of 32 taps over 2,048 samples, which come and go through AXI masters.
//
// A product takes one of the 39 DSP blocks, and one result leaves in each cycle.
// Operations: 2048 * 32
// Lanes: 39
// Words: 2048
#include "data.h"

enum { LENGTH = 2048, TAPS = 32 };

void kernel(const int16_t samples[LENGTH + TAPS - 1], const int16_t taps[TAPS], int32_t filtered[LENGTH]) {
#pragma HLS interface m_axi port=samples bundle=source
#pragma HLS interface m_axi port=filtered bundle=result
    for (int n = 0; n < LENGTH; n++) {
        int32_t sum = 0;
        for (int k = 0; k < TAPS; k++) sum += taps[k] * samples[n + k];
        filtered[n] = sum;
    }
}

int main(void) {
    static int16_t samples[LENGTH + TAPS - 1], taps[TAPS];
    static int32_t filtered[LENGTH];
    fill_shorts(samples, sizeof samples);
    fill_shorts(taps, sizeof taps);
    kernel(samples, taps, filtered);
}
