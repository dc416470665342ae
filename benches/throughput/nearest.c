// For each of 128 points, the nearest of 64 centres in 16 dimensions.
//
// A square takes one of the 39 DSP blocks, and the points pass their port once.
// Operations: 128 * 64 * 16
// Lanes: 39
// Words: 128 * 16
#include "data.h"

enum { POINTS = 128, CENTRES = 64, DIMENSIONS = 16 };

void kernel(const int16_t points[POINTS][DIMENSIONS], const int16_t centres[CENTRES][DIMENSIONS], uint8_t nearest[POINTS]) {
    for (int point = 0; point < POINTS; point++) {
        int32_t least = INT32_MAX;
        int best = 0;
        for (int centre = 0; centre < CENTRES; centre++) {
            int32_t distance = 0;
            for (int d = 0; d < DIMENSIONS; d++) {
                int32_t apart = points[point][d] - centres[centre][d];
                distance += apart * apart;
            }
            if (distance < least) least = distance, best = centre;
        }
        nearest[point] = best;
    }
}

int main(void) {
    static int16_t points[POINTS][DIMENSIONS], centres[CENTRES][DIMENSIONS];
    static uint8_t nearest[POINTS];
    fill_shorts(points, sizeof points);
    fill_shorts(centres, sizeof centres);
    kernel(points, centres, nearest);
}
