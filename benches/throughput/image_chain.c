// Blurs an image, takes its gradient, and marks the edges.
//
// A pixel takes about 400 of the 20,910 LUTs in all three stages, and one pixel leaves in each cycle.
// Operations: 62 * 62
// Lanes: 52
// Words: 60 * 60
#include <stdlib.h>

#include "data.h"

enum { SIZE = 64 };

void kernel(const uint8_t image[SIZE][SIZE], uint8_t edges[SIZE - 4][SIZE - 4]) {
    uint8_t blurred[SIZE - 2][SIZE - 2];
    uint16_t gradient[SIZE - 4][SIZE - 4];
    for (int y = 0; y < SIZE - 2; y++) {
        for (int x = 0; x < SIZE - 2; x++) {
            int sum = 0;
            for (int dy = 0; dy < 3; dy++) {
                for (int dx = 0; dx < 3; dx++) sum += image[y + dy][x + dx] << (dy == 1) << (dx == 1);
            }
            blurred[y][x] = sum / 16;
        }
    }
    for (int y = 0; y < SIZE - 4; y++) {
        for (int x = 0; x < SIZE - 4; x++) {
            gradient[y][x] = abs(blurred[y + 1][x + 2] - blurred[y + 1][x]) + abs(blurred[y + 2][x + 1] - blurred[y][x + 1]);
        }
    }
    for (int y = 0; y < SIZE - 4; y++) {
        for (int x = 0; x < SIZE - 4; x++) edges[y][x] = gradient[y][x] > 40 ? 255 : 0;
    }
}

int main(void) {
    static uint8_t image[SIZE][SIZE], edges[SIZE - 4][SIZE - 4];
    fill_bytes(image, sizeof image);
    kernel(image, edges);
}
