#include <rhls.h>
#include <stdint.h>

#define TAPS 8
#define SAMPLES 64

// Filters a block of samples, taking those before it for zero. The taps have 15 fraction bits.
// Returns the largest magnitude in the output.
RHLS_KERNEL int32_t fir(const int16_t input[SAMPLES], const int16_t taps[TAPS], int32_t output[SAMPLES]) {
    int16_t window[TAPS] = {0};
    int32_t peak = 0;
    for (int n = 0; n < SAMPLES; n++) {
        int64_t sum = 0;
        for (int k = TAPS - 1; k >= 0; k--) {
            window[k] = k == 0 ? input[n] : window[k - 1];
            sum += window[k] * taps[k];
        }
        int32_t sample = (int32_t)(sum >> 15);
        int32_t magnitude = sample < 0 ? -sample : sample;
        output[n] = sample;
        peak = magnitude > peak ? magnitude : peak;
    }
    return peak;
}
