// A second-order IIR filter whose coefficients have 14 fraction bits.
//
// An iteration reads one sample and writes one. The recurrence, from y1 to y1, is a multiplication and a subtraction
// with no memory access.
// Bound: 1024
#include <stdint.h>

void biquad(const int16_t samples[1024], int16_t filtered[1024], int16_t b0, int16_t b1, int16_t b2, int16_t a1,
            int16_t a2) {
    int16_t x1 = 0, x2 = 0, y1 = 0, y2 = 0;
    for (int n = 0; n < 1024; n++) {
        int16_t x = samples[n];
        int16_t y = (b0 * x + b1 * x1 + b2 * x2 - a2 * y2 - a1 * y1) >> 14;
        filtered[n] = y;
        x2 = x1, x1 = x, y2 = y1, y1 = y;
    }
}
