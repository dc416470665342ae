// Levenshtein's distance between two texts of 64 letters, one row of the table at a time.
//
// The first loop has 64 iterations, and the inner one 64 * 64. One of those reads and writes `row` once, which the
// ports allow in one cycle. The recurrence, from `left` to `left`, has no memory access.
// Bound: 64 + 64 * 64
#include <stdint.h>

static uint8_t least(uint8_t a, uint8_t b) { return a < b ? a : b; }

uint8_t edit_distance(const char a[64], const char b[64]) {
    uint8_t row[64], left = 0;
    for (int j = 0; j < 64; j++) row[j] = j + 1;
    for (int i = 0; i < 64; i++) {
        uint8_t diagonal = i;
        left = i + 1;
        for (int j = 0; j < 64; j++) {
            uint8_t above = row[j];
            left = least(left + 1, least(above + 1, diagonal + (a[i] != b[j])));
            row[j] = left;
            diagonal = above;
        }
    }
    return left;
}
