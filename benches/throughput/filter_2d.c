// A 5 x 5 filter over an image.
//
// A product takes one of the 39 DSP blocks, and one pixel leaves in each cycle.
// Operations: 60 * 60 * 25
// Lanes: 39
// Words: 60 * 60
#include "data.h"

enum { SIZE = 64, SIDE = 5, INNER = SIZE - SIDE + 1 };

void kernel(const uint8_t image[SIZE][SIZE], const int8_t weights[SIDE][SIDE], int32_t filtered[INNER][INNER]) {
    for (int y = 0; y < INNER; y++) {
        for (int x = 0; x < INNER; x++) {
            int32_t sum = 0;
            for (int dy = 0; dy < SIDE; dy++) {
                for (int dx = 0; dx < SIDE; dx++) sum += image[y + dy][x + dx] * weights[dy][dx];
            }
            filtered[y][x] = sum;
        }
    }
}

int main(void) {
    static uint8_t image[SIZE][SIZE];
    static int8_t weights[SIDE][SIDE];
    static int32_t filtered[INNER][INNER];
    fill_bytes(image, sizeof image);
    fill_bytes(weights, sizeof weights);
    kernel(image, weights, filtered);
}
