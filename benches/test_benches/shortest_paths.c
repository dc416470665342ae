#include "bench.h"

void shortest_paths(uint16_t distance[32][32]);

int main(void) {
    uint16_t distance[32][32];
    // A one-way ring.
    for (int i = 0; i < 32; i++) {
        for (int j = 0; j < 32; j++) distance[i][j] = j == i ? 0 : j == (i + 1) % 32 ? 1 : 1000;
    }
    shortest_paths(distance);
    for (int i = 0; i < 32; i++) {
        for (int j = 0; j < 32; j++) assert(distance[i][j] == (j - i + 32) % 32);
    }
    FILL(distance);
    shortest_paths(distance);
}
