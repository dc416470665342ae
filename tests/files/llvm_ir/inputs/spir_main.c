#include <stdint.h>

void shade(const int *levels, float *out, float gain, uint64_t global_size_0, uint64_t global_size_1);

int main(void) {
    int levels[6] = {1, 10, 300, -500, 20, 100};
    float out[7] = {[6] = -1}, expected[7] = {0, 7, 240, 0, 220, 240, -1};
    shade(levels, out, -240, 3, 2);
    for (int i = 0; i < 7; i++)
        if (out[i] != expected[i]) return 1;
    return 0;
}
