// Complex products and quotients are those of the compiler's run-time library, which the native side calls.
// RUN: cargo rhls cosim %s --top kernel --clock-mhz 20 -DREAL=float -DRANDOM=300
// RUN: cargo rhls cosim %s --top kernel --clock-mhz 20 -DREAL=double -DRANDOM=300
#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef REAL _Complex number;
#define LIMIT(name) (sizeof(REAL) == 4 ? FLT_##name : DBL_##name)

void kernel(const number *a, const number *b, number *product, number *quotient) {
    *product = *a * *b;
    *quotient = *a / *b;
}

static number divide(REAL a, REAL b, REAL c, REAL d) {
    number left = __builtin_complex(a, b), right = __builtin_complex(c, d), product, quotient;
    kernel(&left, &right, &product, &quotient);
    return quotient;
}

static REAL any(void) {
    int exponents = LIMIT(MAX_EXP) - LIMIT(MIN_EXP) + LIMIT(MANT_DIG);
    return ldexp(2 * drand48() - 1, LIMIT(MAX_EXP) - rand() % exponents);
}

int main(void) {
    const REAL edges[] = {-0.0, 3, -LIMIT(MAX), LIMIT(TRUE_MIN), INFINITY, NAN};
    for (int i = 0; i < 6 * 6 * 6 * 6; i++) divide(edges[i % 6], edges[i / 6 % 6], edges[i / 36 % 6], edges[i / 216]);
    for (int i = 0; i < RANDOM; i++) divide(any(), any(), any(), any());
    for (int i = 1; i < 20; i++) {
        number quotient = divide(i, 7, 3, i + 1);
        // In `float` the quotient is rounded only once.
        float rounded = (3 * i + 7 * (i + 1)) / (9.0 + (i + 1) * (i + 1));
        if (sizeof(REAL) == 4 && creal(quotient) != rounded) return 1;
    }
    return !isinf(creal(divide(1, 1, 0, 0))) || divide(1, 1, INFINITY, NAN) != 0;
}
