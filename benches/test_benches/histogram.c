#include "bench.h"

void histogram(const uint8_t pixels[4096], uint16_t bins[256]);

int main(void) {
    uint8_t pixels[4096];
    uint16_t bins[256];
    // A gradient, in which neighbours are mostly alike.
    for (int i = 0; i < 4096; i++) pixels[i] = i / 16;
    histogram(pixels, bins);
    for (int bin = 0; bin < 256; bin++) assert(bins[bin] == 16);
    FILL(pixels);
    histogram(pixels, bins);
}
