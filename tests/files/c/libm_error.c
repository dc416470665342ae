// Measures the error of each math function in units in the last place, against the host's `long double` version, and
// checks it against the bound in docs/floating-point.md. A program whose kernel uses the library runs it natively too.
// RUN: cargo rhls cosim %s --top kernel -DSAMPLES=20000

#define _GNU_SOURCE
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

float kernel(float x) { return ldexpf(x, 1); }

// Evenly in a range around 0, or with any exponent.
static double sample(int digits) {
    int widest = digits == FLT_MANT_DIG ? FLT_MAX_EXP : DBL_MAX_EXP;
    return ldexp(2 * drand48() - 1, lrand48() % 4 ? lrand48() % 9 : lrand48() % (2 * widest) - widest);
}

static double error(long double value, long double rounded, long double exact, int digits, int least_exponent) {
    if (value == exact || (isinf(value) && value == rounded) || (isnan(value) && isnan(exact))) return 0;
    if (!isfinite(value) || !isfinite(exact)) return INFINITY;
    int exponent;
    frexpl(exact, &exponent);
    return ldexpl(fabsl(value - exact), digits - (exponent > least_exponent ? exponent : least_exponent));
}

#define WORST(type, LIMITS, call, exact_call)                                                                          \
    ({                                                                                                                 \
        double worst = 0;                                                                                              \
        for (int count = 0; count < SAMPLES; count++) {                                                                \
            type x = sample(LIMITS##_MANT_DIG), y = sample(LIMITS##_MANT_DIG);                                         \
            long double exact = exact_call;                                                                            \
            worst = fmax(worst, error(call, (type)exact, exact, LIMITS##_MANT_DIG, LIMITS##_MIN_EXP));                 \
        }                                                                                                              \
        worst;                                                                                                         \
    })

#define CHECK(bound, name, ...)                                                                                        \
    {                                                                                                                  \
        double single = WORST(float, FLT, name##f(__VA_ARGS__), name##l(__VA_ARGS__));                                 \
        double twice = WORST(double, DBL, name(__VA_ARGS__), name##l(__VA_ARGS__));                                    \
        printf("%-10s %6.2f %6.2f\n", #name, single, twice);                                                           \
        failed |= single > bound || twice > bound;                                                                     \
    }

int main(void) {
    int failed = kernel(3) != 6;
    CHECK(0, fmod, x, y) CHECK(0, remainder, x, y)
    CHECK(1, exp, x) CHECK(1, exp2, x) CHECK(1, expm1, x) CHECK(1, pow, fabs(x), y) CHECK(1, cbrt, x)
    CHECK(1, log, x) CHECK(1, log2, x) CHECK(1, log10, x) CHECK(1, log1p, x)
    CHECK(1, sin, x) CHECK(1, cos, x) CHECK(1, tan, x) CHECK(1, asin, x) CHECK(1, acos, x) CHECK(1, atan, x)
    CHECK(2, atan2, y, x) CHECK(1, hypot, x, y) CHECK(1, erf, x)
    CHECK(3, sinh, x) CHECK(3, cosh, x) CHECK(3, tanh, x) CHECK(3, asinh, x) CHECK(3, acosh, fabs(x)) CHECK(3, atanh, x)
    CHECK(3, erfc, x) CHECK(3, lgamma, fabs(x)) CHECK(4, exp10, x) CHECK(9, tgamma, x)
    return failed;
}
