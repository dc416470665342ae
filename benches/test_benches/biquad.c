#include "bench.h"

void biquad(const int16_t samples[1024], int16_t filtered[1024], int16_t b0, int16_t b1, int16_t b2, int16_t a1,
            int16_t a2);

int main(void) {
    int16_t samples[1024] = {4096}, filtered[1024];
    // One pole at a half.
    biquad(samples, filtered, 16384, 0, 0, -8192, 0);
    for (int n = 0; n < 16; n++) assert(filtered[n] == 4096 >> n);
    FILL(samples);
    biquad(samples, filtered, 1105, 2210, 1105, -18727, 6763);
}
