// Heat spreads over a plate for 32 steps, in fixed point.
//
// A point takes four adders of 18 bits, and as much again for its memory: 160 of the 20,910 LUTs.
// Operations: 32 * 32 * 32
// Lanes: 130
// Words: 34 * 34
#include "data.h"

enum { SIZE = 34, STEPS = 32 };

static void spread(const int16_t from[SIZE][SIZE], int16_t to[SIZE][SIZE]) {
    for (int y = 1; y < SIZE - 1; y++) {
        for (int x = 1; x < SIZE - 1; x++) {
            to[y][x] = (4 * from[y][x] + from[y - 1][x] + from[y + 1][x] + from[y][x - 1] + from[y][x + 1]) >> 3;
        }
    }
}

void kernel(int16_t plate[SIZE][SIZE], int16_t spare[SIZE][SIZE]) {
    for (int step = 0; step < STEPS; step += 2) {
        spread(plate, spare);
        spread(spare, plate);
    }
}

int main(void) {
    static int16_t plate[SIZE][SIZE], spare[SIZE][SIZE];
    fill_shorts(plate, sizeof plate);
    fill_shorts(spare, sizeof spare);
    kernel(plate, spare);
}
