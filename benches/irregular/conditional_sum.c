// Sums the samples above a threshold, which a quarter of them are.
#include "../test_benches/bench.h"

enum { COUNT = 4096 };

float kernel(const float samples[COUNT], float threshold) {
    float sum = 0;
    for (int i = 0; i < COUNT; i++) {
        if (samples[i] > threshold) sum += samples[i];
    }
    return sum;
}

int main(void) {
    static float samples[COUNT];
    for (int i = 0; i < COUNT; i++) samples[i] = noise() % 1000 / 1000.0f;
    kernel(samples, 0.75f);
}
