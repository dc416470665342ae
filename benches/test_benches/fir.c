#include "bench.h"

void fir(const int16_t samples[287], const int16_t taps[32], int32_t filtered[256]);

int main(void) {
    int16_t samples[287] = {[31] = 1}, taps[32];
    int32_t filtered[256];
    FILL(taps);
    fir(samples, taps, filtered);
    for (int k = 0; k < 32; k++) assert(filtered[31 - k] == taps[k]);
    FILL(samples);
    fir(samples, taps, filtered);
}
