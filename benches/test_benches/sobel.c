#include "bench.h"

void sobel(const uint8_t image[64][64], uint8_t edges[62][62]);

int main(void) {
    uint8_t image[64][64], edges[62][62];
    for (int y = 0; y < 64; y++) {
        for (int x = 0; x < 64; x++) image[y][x] = x + 2 * y;
    }
    sobel(image, edges);
    for (int y = 0; y < 62; y++) {
        for (int x = 0; x < 62; x++) assert(edges[y][x] == 8 + 16);
    }
    FILL(image);
    sobel(image, edges);
}
