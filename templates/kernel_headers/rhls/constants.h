// Constants and tables of any precision for `elementary.h`. The compiler sums their series, so none is hardware.
#ifndef RHLS_CONSTANTS_H
#define RHLS_CONSTANTS_H

#include "number.h"

namespace __rhls::math {

// Numbers below 16 with `_F` fraction bits, and with spare bits below those for the errors of a series.
template <int _F> struct Series {
    static constexpr int spare = 10, fraction = _F + spare;
    using Bits = Unsigned<fraction + 4>;
    static constexpr Bits one = Bits(1) << fraction;

    // atan(1 / n) = 1 / n - 1 / 3n^3 + 1 / 5n^5 - ..., and atanh has the same terms, all added.
    static constexpr Bits inverse_tangent(Bits __n, bool __hyperbolic) {
        Bits __sum = 0, __power = one / __n;
        for (int __k = 0; __power; __k++) {
            Bits __term = __power / Bits(2 * __k + 1);
            __sum = __hyperbolic || __k % 2 == 0 ? __sum + __term : __sum - __term;
            __power = __power / __n / __n;
        }
        return __sum;
    }
    static constexpr Bits pi() { return (inverse_tangent(2, false) + inverse_tangent(3, false)) << 2; }
    // atan(2^-i)
    static constexpr Bits angle(int __i) { return __i == 0 ? pi() >> 2 : inverse_tangent(Bits(1) << __i, false); }
    // ln(1 + 2^-i)
    static constexpr Bits growth(int __i) { return inverse_tangent((Bits(2) << __i) + Bits(1), true) << 1; }
    static constexpr Bits ln2() { return growth(0); }
    static constexpr Bits ln10() { return Bits(3) * ln2() + growth(2); }

    static constexpr Bits quotient(Bits __a, Bits __b) {
        using _Wide = Unsigned<2 * fraction + 4>;
        return Bits((_Wide(__a) << fraction) / _Wide(__b));
    }

    // The inverse of what rotations by atan(1/2), atan(1/4) and so on do to a vector's length.
    static constexpr Bits shrinkage() {
        Bits __square = one;
        for (int __i = 1; 2 * __i <= fraction; __i++) __square += __square >> 2 * __i;
        Bits __root = one;
        for (int __right = 1; __right < 2 * fraction; __right *= 2) __root = (__root + quotient(__square, __root)) >> 1;
        return quotient(one, __root);
    }

    static constexpr Value<_F + 2, false, _F> rounded(Bits __x) { return {Unsigned<_F + 2>((__x + Bits(1 << (spare - 1))) >> spare)}; }
};

#define RHLS_CONSTANT(name, ...)                   \
    template <int _F> constexpr auto name = [] {   \
        using _S = Series<_F>;                     \
        return _S::rounded(__VA_ARGS__);           \
    }();
RHLS_CONSTANT(pi, _S::pi())
RHLS_CONSTANT(inverse_pi, _S::quotient(_S::one, _S::pi()))
RHLS_CONSTANT(ln_2, _S::ln2())
RHLS_CONSTANT(log2_e, _S::quotient(_S::one, _S::ln2()))
RHLS_CONSTANT(log2_10, _S::quotient(_S::ln10(), _S::ln2()))
RHLS_CONSTANT(log10_2, _S::quotient(_S::ln2(), _S::ln10()))
RHLS_CONSTANT(third, _S::one / 3u)
RHLS_CONSTANT(shrinkage, _S::shrinkage())
#undef RHLS_CONSTANT

// The entries from 0 to `_Last`, each with `_F` fraction bits.
template <int _F, int _Last> struct Steps {
    Unsigned<_F + 2> at[_Last + 1];
};

#define RHLS_STEPS(name, ...)                                                                       \
    template <int _F, int _Last> constexpr auto name = [] {                                         \
        using _S = Series<_F>;                                                                      \
        [[maybe_unused]] auto __ln2 = _S::ln2(), __right_angle = _S::pi() >> 1;                     \
        Steps<_F, _Last> __table = {};                                                              \
        for (int __i = 0; __i <= _Last; __i++) __table.at[__i] = _S::rounded(__VA_ARGS__).raw;      \
        return __table;                                                                             \
    }();
RHLS_STEPS(log2_steps, _S::quotient(_S::growth(__i), __ln2))
RHLS_STEPS(radian_steps, _S::angle(__i))
RHLS_STEPS(quadrant_steps, _S::quotient(_S::angle(__i), __right_angle))
#undef RHLS_STEPS

}  // namespace __rhls::math

#endif
