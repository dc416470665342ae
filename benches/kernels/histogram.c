// Counts the pixels of each brightness in a 64 x 64 image.
//
// The first loop has 256 iterations, and the second 4096. One of those reads and writes `bins` once, which the ports
// allow in one cycle. When two pixels are alike the count recurs, through an addition.
// Bound: 256 + 4096
#include <stdint.h>

void histogram(const uint8_t pixels[4096], uint16_t bins[256]) {
    for (int bin = 0; bin < 256; bin++) bins[bin] = 0;
    for (int i = 0; i < 4096; i++) bins[pixels[i]]++;
}
