// Hardware and software run the same code, so they agree bit for bit. Here they also agree with known values.
// RUN: cargo rhls cosim %s --top kernel --clock-mhz 25

#include <math.h>

float kernel(int which, float x, float y) {
    int exponent;
    switch (which) {
    case 0: return expf(x);
    case 1: return logf(x);
    case 2: return fmodf(x, y);
    default: return frexpf(x, &exponent) + exponent;
    }
}

static int differs(float value, float exact) { return !(fabsf(value - exact) <= 1.2e-7f * fabsf(exact)); }

int main(void) {
    return differs(kernel(0, 1, 0), 2.71828183f) || kernel(0, -INFINITY, 0) != 0 || !isinf(kernel(0, 100, 0)) ||
           differs(kernel(1, 10, 0), 2.30258509f) || !isnan(kernel(1, -1, 0)) ||
           kernel(2, 7.5f, 2) != 1.5f || kernel(3, 48, 0) != 6.75f;
}
