// Adds each weight to the bin of its key. An addition must wait only for one to the same bin.
#include "../test_benches/bench.h"

enum { COUNT = 4096, BINS = 1024 };

void kernel(const uint16_t keys[COUNT], const float weights[COUNT], float bins[BINS]) {
    for (int i = 0; i < COUNT; i++) bins[keys[i] % BINS] += weights[i];
}

int main(void) {
    static uint16_t keys[COUNT];
    static float weights[COUNT], bins[BINS];
    FILL(keys);
    for (int i = 0; i < COUNT; i++) weights[i] = noise() % 1000 / 8.0f;
    kernel(keys, weights, bins);
}
