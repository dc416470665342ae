// Every floating-point operator, on all pairs of edge values and on random inputs. Co-simulation compares each result
// with the host's, bit for bit. See docs/floating-point.md for the long run.
// RUN: cargo rhls cosim %s --top kernel -DDOUBLE=0 -DRANDOM=4000
// RUN: cargo rhls cosim %s --top kernel -DDOUBLE=1 -DRANDOM=1000 --clock-mhz 40

#include <float.h>
#include <stdint.h>
#include <string.h>
#include <tgmath.h>

#if DOUBLE
typedef double real;
typedef float other;
typedef uint64_t bits;
#define LIMIT(name) DBL_##name
#else
typedef float real;
typedef double other;
typedef uint32_t bits;
#define LIMIT(name) FLT_##name
#endif

enum { BATCH = 500, REALS = 20, INTEGERS = 5, FRACTION = LIMIT(MANT_DIG) - 1 };

void kernel(const real operands[BATCH][3], const other others[BATCH], const int64_t wholes[BATCH],
            real reals[BATCH][REALS], other converted[BATCH], int64_t integers[BATCH][INTEGERS]) {
    for (int i = 0; i < BATCH; i++) {
#pragma HLS pipeline off
        real a = operands[i][0], b = operands[i][1], c = operands[i][2], *r = reals[i];
        r[0] = a + b, r[1] = a - b, r[2] = a * b, r[3] = a / b, r[4] = fma(a, b, c), r[5] = sqrt(a);
        r[6] = floor(a), r[7] = ceil(a), r[8] = trunc(a), r[9] = round(a), r[10] = rint(a);
        r[11] = fmin(a, b), r[12] = fmax(a, b), r[13] = copysign(a, -b), r[14] = fmin(fmax(a, (real)0), (real)1);
        r[15] = others[i], r[16] = wholes[i], r[17] = (uint64_t)wholes[i];
        r[18] = (int32_t)wholes[i], r[19] = (uint32_t)wholes[i];
        converted[i] = a;

        // C leaves a conversion undefined when the value does not fit.
        int64_t *n = integers[i];
        n[0] = fabs(a) < 0x1p31f ? (int32_t)a : 0, n[1] = a > -1 && a < 0x1p32f ? (uint32_t)a : 0;
        n[2] = fabs(a) < 0x1p63f ? (int64_t)a : 0, n[3] = a > -1 && a < 0x1p64f ? (uint64_t)a : 0;
        n[4] = (a < b) | (a <= b) << 1 | (a == b) << 2 | (a != b) << 3 | (a >= b) << 4 | (a > b) << 5 |
               isunordered(a, b) << 6 | fpclassify(a) << 7;
    }
}

static uint64_t next(void) {
    static uint64_t state = 1;
    return state ^= state << 13, state ^= state >> 7, state ^= state << 17;
}

// Often with long runs of zeros or ones, which make ties and carries.
static uint64_t pattern(void) {
    uint64_t run = ~0ull << next() % 64;
    switch (next() % 4) {
    case 0: return next() & run;
    case 1: return next() | ~run;
    default: return next();
    }
}

static real from_bits(bits pattern) {
    real value;
    return memcpy(&value, &pattern, sizeof value), value;
}

// Any number, or one whose size is close enough to that of `near` for their digits to meet.
static real random_real(real near) {
    real any = from_bits(pattern() >> (64 - 8 * sizeof(bits)));
    if (next() % 4 == 0 || !isfinite(near) || !isnormal(any)) return any;
    int exponent, apart = next() % 2 ? next() % 3 : next() % (2 * FRACTION + 9) - FRACTION - 3;
    frexp(near, &exponent);
    return ldexp(frexp(any, &(int){0}), exponent + apart);
}

static void check(real a, real b, real c) {
    static real operands[BATCH][3], reals[BATCH][REALS];
    static other others[BATCH], converted[BATCH];
    static int64_t wholes[BATCH], integers[BATCH][INTEGERS];
    static int count;
    operands[count][0] = a, operands[count][1] = b, operands[count][2] = c;
    others[count] = (other)a * (other)b;
    wholes[count] = (int64_t)pattern() >> next() % 64;
    if (++count == BATCH) kernel(operands, others, wholes, reals, converted, integers), count = 0;
}

int main(void) {
    const real edges[] = {0, LIMIT(TRUE_MIN), LIMIT(MIN) - LIMIT(TRUE_MIN), LIMIT(MIN), LIMIT(EPSILON) / 2, 0.5,
                          1 - LIMIT(EPSILON) / 2, 1, 1 + LIMIT(EPSILON), 1.5, 2.5, 3, 1 / LIMIT(EPSILON) - 0.5,
                          0x1p31, 0x1p63, LIMIT(MAX) / 2, LIMIT(MAX), INFINITY, NAN};
    enum { EDGES = 2 * sizeof edges / sizeof *edges };
#define EDGE(index) ((index) % 2 ? -edges[(index) / 2] : edges[(index) / 2])
    for (int pair = 0; pair < EDGES * EDGES; pair++) {
        int third = next() % EDGES;
        check(EDGE(pair / EDGES), EDGE(pair % EDGES), EDGE(third));
    }
    for (int count = 0; count < RANDOM + BATCH; count++) {
        real a = random_real(next() % 8 ? ldexp((real)1, next() % 40) : LIMIT(MIN));
        real b = random_real(next() % 2 ? a : next() % 2 ? LIMIT(MIN) / a : LIMIT(MAX) / a);
        check(a, b, next() % 4 ? random_real(a * b) : -a * b);
    }
    return 0;
}
