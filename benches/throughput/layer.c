// A convolution layer with 8 channels in and 16 out, and a rectifier.
//
// A product takes one of the 39 DSP blocks, and each result passes its port once.
// Operations: 16 * 16 * 16 * 8 * 9
// Lanes: 39
// Words: 16 * 16 * 16
#include "data.h"

enum { INPUTS = 8, OUTPUTS = 16, SIZE = 16, SIDE = 3, PADDED = SIZE + SIDE - 1 };

void kernel(const int8_t input[INPUTS][PADDED][PADDED], const int8_t weights[OUTPUTS][INPUTS][SIDE][SIDE],
            int16_t output[OUTPUTS][SIZE][SIZE]) {
    for (int to = 0; to < OUTPUTS; to++) {
        for (int y = 0; y < SIZE; y++) {
            for (int x = 0; x < SIZE; x++) {
                int32_t sum = 0;
                for (int from = 0; from < INPUTS; from++) {
                    for (int dy = 0; dy < SIDE; dy++) {
                        for (int dx = 0; dx < SIDE; dx++) sum += input[from][y + dy][x + dx] * weights[to][from][dy][dx];
                    }
                }
                output[to][y][x] = sum > 0 ? sum >> 6 : 0;
            }
        }
    }
}

int main(void) {
    static int8_t input[INPUTS][PADDED][PADDED], weights[OUTPUTS][INPUTS][SIDE][SIDE];
    static int16_t output[OUTPUTS][SIZE][SIZE];
    fill_bytes(input, sizeof input);
    fill_bytes(weights, sizeof weights);
    kernel(input, weights, output);
}
