#include <math.h>

void measure(const float *point, int exponent, float *out);

int main(void) {
    _Alignas(8) float large[2] = {0x3p100f, 0x4p100f}, small[2] = {0x3p-100f, -0x4p-100f}, far[2] = {1, INFINITY};
    float out[4];
    measure(large, 16777217, out);
    if (out[0] != 0x5p100f || out[1] != 0.8f || out[2] != -1 || out[3] != 1) return 1;
    measure(small, 2, out);
    if (out[0] != 0x5p-100f || out[1] != -0.8f || out[2] != 1 || !isnan(out[3])) return 2;
    measure(far, 0, out);
    return out[0] != INFINITY || out[1] != 1 || !isnan(out[3]);
}
