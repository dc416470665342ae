// Each statement is written twice: for the types of Vitis, and for a plain build that has only `__int128`.
#include <stdint.h>
#include <stdio.h>

#ifdef __RHLS__
#include <ap_fixed.h>
#include <ap_int.h>

#define EITHER(vitis, plain) vitis
#define NUMBER(...) __VA_ARGS__
#else
#define EITHER(vitis, plain) plain
#define NUMBER(...) raw

// A number times two to the power of its fraction bits.
typedef __int128 raw;

enum Rounding { AP_TRN, AP_TRN_ZERO, AP_RND, AP_RND_ZERO, AP_RND_INF, AP_RND_MIN_INF, AP_RND_CONV };
enum Overflow { AP_WRAP, AP_SAT, AP_SAT_ZERO, AP_SAT_SYM };

static raw power(int bits) { return (raw)1 << bits; }

static raw wrap(raw value, int width, bool is_signed) {
    raw low = value & (power(width) - 1);
    return is_signed && low >= power(width - 1) ? low - power(width) : low;
}

static raw shift_left(raw value, int bits) { return (raw)((unsigned __int128)value << bits); }

static raw with_bits(raw value, int lowest, int count, raw bits) {
    raw mask = (power(count) - 1) << lowest;
    return (value & ~mask) | (shift_left(bits, lowest) & mask);
}

// Drops `bits` fraction bits, or adds them if that is negative.
static raw rescale(raw value, int bits, Rounding rounding) {
    if (bits <= 0) return value * power(-bits);
    raw floor = value >> bits, rest = value & (power(bits) - 1), half = power(bits - 1);
    if (rounding == AP_TRN) return floor;
    if (rounding == AP_TRN_ZERO) return floor + (value < 0 && rest != 0);
    if (rest != half) return floor + (rest > half);
    switch (rounding) {
    case AP_RND: return floor + 1;
    case AP_RND_ZERO: return floor + (value < 0);
    case AP_RND_INF: return floor + (value > 0);
    case AP_RND_CONV: return floor + (floor & 1);
    default: return floor;
    }
}

static raw fit(raw value, int width, bool is_signed, Overflow overflow) {
    if (overflow == AP_WRAP) return wrap(value, width, is_signed);
    raw highest = power(width - is_signed) - 1;
    raw lowest = !is_signed ? 0 : overflow == AP_SAT_SYM ? -highest : -highest - 1;
    if (lowest <= value && value <= highest) return value;
    return overflow == AP_SAT_ZERO ? 0 : value < lowest ? lowest : highest;
}
#endif
