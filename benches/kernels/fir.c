// A FIR filter of 32 taps.
//
// Each of the 256 outputs takes 32 iterations. One reads a sample and a tap, which the ports allow in one cycle, and
// the only recurrence is an addition.
// Bound: 256 * 32
#include <stdint.h>

void fir(const int16_t samples[287], const int16_t taps[32], int32_t filtered[256]) {
    for (int n = 0; n < 256; n++) {
        int32_t sum = 0;
        for (int k = 0; k < 32; k++) sum += samples[n + k] * taps[k];
        filtered[n] = sum;
    }
}
