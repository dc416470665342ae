// Nests that become one pipeline: rows that depend on the row before, rows that are empty, and arguments in banks.
#include <stdint.h>
#include <string.h>

static inline __attribute__((always_inline)) void work(uint32_t grid[6][20], const uint8_t ends[7],
                                                       const uint32_t taps[43], uint32_t sums[6], int width) {
    for (int y = 1; y < 6; y++)
        for (int x = 0; x < 19; x++) grid[y][x] = grid[y - 1][x + 1] * 3 + y;
    for (int y = 0; y < 6; y++) {
        uint32_t sum = y;
        for (int x = ends[y]; x < ends[y + 1]; x++) sum = sum * 2 + grid[y][x];
        sums[y] = sum;
    }
    for (int y = 0; y < 6; y++) {
        uint32_t sum = 0;
        for (int x = 0; x < width; x++) {
#pragma HLS unroll factor=4
            sum += taps[x + y] ^ x;
        }
        grid[y][0] = sum;
    }
}

void kernel(uint32_t grid[6][20], const uint8_t ends[7], const uint32_t taps[43], uint32_t sums[6], int width) {
    work(grid, ends, taps, sums, width);
}

int main(void) {
    static const uint8_t ends[3][7] = {{0, 3, 3, 4, 5, 5, 20}, {9, 9, 2, 1, 2, 3, 3}, {0, 19, 0, 20, 18, 19, 20}};
    static const int widths[3] = {38, 0, 5};
    uint32_t seed = 1, taps[43];
    for (int run = 0; run < 3; run++) {
        struct { uint32_t grid[6][20], sums[6]; } found = {0}, wanted;
        for (int i = 0; i < 120; i++) taps[i % 43] = found.grid[i / 20][i % 20] = seed = seed * 1664525u + 1013904223u;
        wanted = found;
        work(wanted.grid, ends[run], taps, wanted.sums, widths[run]);
        kernel(found.grid, ends[run], taps, found.sums, widths[run]);
        if (memcmp(&found, &wanted, sizeof found)) return run + 1;
    }
    return 0;
}
