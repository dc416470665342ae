// The kernel of the same name, with eight lanes.
#include <stdint.h>

void fir(const int16_t samples[287], const int16_t taps[32], int32_t filtered[256]) {
    for (int n = 0; n < 256; n++) {
        int32_t sum = 0;
        for (int k = 0; k < 32; k++) {
#pragma HLS unroll factor=8
            sum += samples[n + k] * taps[k];
        }
        filtered[n] = sum;
    }
}
