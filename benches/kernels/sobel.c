// Sobel's edge detector on a 64 x 64 image.
//
// There are 62 * 62 iterations, and nothing recurs. Two of the three columns under the window were read by earlier
// iterations, which leaves three reads of `image`: two cycles.
// Bound: 62 * 62 * 2
#include <stdint.h>
#include <stdlib.h>

void sobel(const uint8_t image[64][64], uint8_t edges[62][62]) {
    for (int y = 0; y < 62; y++) {
        for (int x = 0; x < 62; x++) {
            int left = image[y][x] + 2 * image[y + 1][x] + image[y + 2][x];
            int right = image[y][x + 2] + 2 * image[y + 1][x + 2] + image[y + 2][x + 2];
            int top = image[y][x] + 2 * image[y][x + 1] + image[y][x + 2];
            int bottom = image[y + 2][x] + 2 * image[y + 2][x + 1] + image[y + 2][x + 2];
            int strength = abs(right - left) + abs(bottom - top);
            edges[y][x] = strength > 255 ? 255 : strength;
        }
    }
}
