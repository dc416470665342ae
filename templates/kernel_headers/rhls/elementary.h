// The elementary functions of fixed-point values, made of shifts and additions in loops that are unrolled.
//
// A function's `_F` is the number of fraction bits that must be right. The result has more, and is off by well under
// half of 2^-_F, so that rounding it gives the exact value wherever there is one. A function that can grow beyond all
// bounds stops at 2^_Whole. Operands have at least one integer bit, and no negative number of fraction bits.
#ifndef RHLS_ELEMENTARY_H
#define RHLS_ELEMENTARY_H

#include "arithmetic.h"
#include "constants.h"

#define RHLS_UNROLLED _Pragma("clang loop unroll(full)")

namespace __rhls::math {

// Exact arithmetic, without the exceptions that the operators of `ap_fixed` have.
#define RHLS_EXACT(op, ...)                                                                   \
    template <int _W, bool _S, int _F, int _W2, bool _S2, int _F2>                            \
    RHLS_OPERATOR auto operator op(Value<_W, _S, _F> __x, Value<_W2, _S2, _F2> __y) {         \
        return __VA_ARGS__;                                                                   \
    }
RHLS_EXACT(+, exact_sum(__x, __y))
RHLS_EXACT(-, exact_difference(__x, __y))
RHLS_EXACT(*, exact_product(__x, __y))
RHLS_EXACT(<, exact_difference(__x, __y).raw < 0)
#undef RHLS_EXACT

constexpr Value<1, false> zero = {0}, one = {1};

constexpr int bits_of(unsigned long long __n) { return __n == 0 ? 0 : 1 + bits_of(__n / 2); }
// The bits that hide one rounding error for each of `__bits` steps.
constexpr int with_guard(int __bits) { return __bits + bits_of(__bits + 4) + 3; }

// `__x` in another format, rounded down. The first wraps and the second saturates.
template <int _Whole, int _F, bool _S, class _V> RHLS_OPERATOR auto cut(_V __x) {
    return make_value<_Whole + _F, _S, _F>(quantize<_F, AP_TRN>(__x).raw);
}
template <int _Whole, int _F, bool _S, class _V> RHLS_OPERATOR auto clamped(_V __x) {
    return make_value<_Whole + _F, _S, _F>(fit<_Whole + _F, _S, _F, AP_TRN, AP_SAT, 0>(__x));
}
// Keeps the bits down to 2^-_F, and saturates at 2^_Whole.
template <int _Whole, int _F, class _V> RHLS_OPERATOR auto at_most(_V __x) {
    return clamped<smaller(_V::whole, _Whole + _V::is_signed), smaller(_V::fraction, _F), _V::is_signed>(__x);
}
// `__x` times 2^_By.
template <int _By, class _V> RHLS_OPERATOR auto scaled(_V __x) {
    return Value<_V::width, _V::is_signed, _V::fraction - _By>{__x.raw};
}
template <class _X, class _Y> RHLS_OPERATOR auto either(bool __first, _X __x, _Y __y) {
    using _C = Common<_X, _Y>;
    return make_value<_C::width, _C::is_signed, _C::fraction>(__first ? _C::of(__x) : _C::of(__y));
}
template <class _V> RHLS_OPERATOR auto negated_if(bool __negate, _V __x) { return either(__negate, zero - __x, __x); }
template <class _V> RHLS_OPERATOR auto magnitude(_V __x) {
    return cut<_V::whole, _V::fraction, false>(negated_if(__x.raw < 0, __x));
}

// `__x / __y`, rounded towards zero, with one subtraction for each bit.
template <int _Whole, int _F, class _X, class _Y> RHLS_OPERATOR auto quotient(_X __x, _Y __y) {
    constexpr int __bits = _Whole + _F;
    auto __dividend = cut<larger(_X::whole, _Y::whole + _Whole), _F + _Y::fraction, false>(magnitude(__x)).raw;
    Unsigned<_Y::width> __divisor = magnitude(__y).raw;
    bool __overflows = __dividend >> __bits >= __divisor;
    Unsigned<_Y::width + 1> __rest = __dividend >> __bits;
    Unsigned<__bits + 1> __result = 0;
    RHLS_UNROLLED for (int __at = __bits - 1; __at >= 0; __at--) {
        __rest = __rest << 1 | Unsigned<1>(__dividend >> __at);
        Signed<_Y::width + 2> __less = Signed<_Y::width + 2>(__rest) - __divisor;
        if (__less >= 0) __rest = Unsigned<_Y::width>(__less);
        __result = __result << 1 | Unsigned<1>(__less >= 0);
    }
    Value<__bits + 1, false, _F> __size = {__overflows ? Unsigned<__bits + 1>(1) << __bits : __result};
    return negated_if((__x.raw < 0) != (__y.raw < 0), __size);
}

// The square root, rounded down, with one subtraction for each bit. That of a negative number is 0.
template <int _F, class _V> RHLS_OPERATOR auto root(_V __x) {
    constexpr int __whole = larger((_V::whole - _V::is_signed + 1) / 2, 1), __bits = __whole + _F;
    using _Bits = Signed<__bits + 4>;
    auto __radicand = clamped<2 * __whole, 2 * _F, false>(__x).raw;
    _Bits __rest = 0, __root = 0;
    RHLS_UNROLLED for (int __done = 1; __done <= __bits; __done++) {
        __rest = __rest << 2 | _Bits(Unsigned<2>(__radicand >> 2 * (__bits - __done)));
        _Bits __less = __rest - (__root << 2 | _Bits(1));
        // The rest is at most twice the root, so the mask only tells the compiler how narrow the early steps are.
        __rest = (__less >= 0 ? __less : __rest) & _Bits(ones<__bits + 4>(__done + 1));
        __root = __root << 1 | _Bits(__less >= 0);
    }
    return make_value<__bits, false, _F>(__root);
}

// 2^x. The fraction of x is taken apart into logarithms of factors 1 + 2^-i, each of which is a shift and an addition.
// After half the bits, what is left is so small that 2^rest is 1 + rest * ln 2.
template <int _Whole, int _F, class _V> RHLS_OPERATOR auto exp2(_V __x) {
    constexpr int __bits = with_guard(_Whole + _F), __last = __bits / 2;
    using _Bits = Unsigned<__bits + 2>;
    auto __exponent = at_most<bits_of(__bits), __bits>(__x);
    _Bits __rest = cut<0, __bits, false>(__exponent).raw, __power = _Bits(1) << __bits;
    RHLS_UNROLLED for (int __i = 1; __i <= __last; __i++) {
        Signed<__bits + 2> __less = __rest - log2_steps<__bits, __last>.at[__i];
        if (__less >= 0) __rest = __less, __power += __power >> __i;
        __rest &= ones<__bits + 2>(__bits - __i + 1);
    }
    auto __small = make_value<__bits - __last + 1, false, __bits>(__rest);
    auto __excess = cut<1 - __last, __bits, false>(__small * ln_2<__last + 2>);
    auto __leading = cut<2, __last + 2, false>(make_value<__bits + 2, false, __bits>(__power));
    __power += cut<2, __bits, false>(__leading * __excess).raw;

    int __down = _Whole - int(quantize<0, AP_TRN>(__exponent).raw);
    return Value<__bits + 2, false, __bits - _Whole>{__down <= 0 ? _Bits(1) << __bits : shift_right<__bits + 2>(__power, __down)};
}

// The exponent `__x * __factor<F>`, as precise as `exp2<_Whole, _F>` needs it.
#define RHLS_EXPONENT(name, factor)                                                     \
    template <int _Whole, int _F, class _V> RHLS_OPERATOR auto name(_V __x) {           \
        constexpr int __bits = _Whole + _F + 6, __range = bits_of(__bits);              \
        return at_most<__range, __bits>(__x) * factor<__bits + __range>;                \
    }
RHLS_EXPONENT(natural_exponent, log2_e)
RHLS_EXPONENT(decimal_exponent, log2_10)
#undef RHLS_EXPONENT

// The logarithm to base 2 of a positive number. Factors 1 + 2^-i take its leading bits from at least a half up towards
// 1. After half the bits, the gap is so small that its logarithm is -gap * log2(e).
template <int _F, class _V> RHLS_OPERATOR auto log2(_V __x) {
    constexpr int __bits = with_guard(_F), __last = __bits / 2;
    using _Bits = Unsigned<__bits + 2>;
    Unsigned<_V::width> __all = __x.raw;
    int __zeros = leading_zeros<_V::width>(__all);
    _Bits __leading = cut<0, __bits, false>(Value<_V::width, false, _V::width>{shift_left<_V::width>(__all, __zeros)}).raw;
    _Bits __sum = 0;
    RHLS_UNROLLED for (int __i = 1; __i <= __last; __i++) {
        _Bits __more = __leading + (__leading >> __i);
        bool __fits = !Unsigned<1>(__more >> __bits);
        if (__fits) __leading = Unsigned<__bits>(__more);
        __sum += __fits ? log2_steps<__bits, __last>.at[__i] : _Bits(0);
    }
    auto __gap = make_value<__bits - __last + 1, false, __bits>(~__leading);
    __sum += cut<2, __bits, false>(__gap * log2_e<__last + 2>).raw;
    auto __exponent = make_value<bits_of(_V::width) + 1, true, 0>(_V::whole - __zeros);
    return __exponent - Value<__bits + 2, false, __bits>{__sum};
}

// The precision of a factor of the logarithm of a `_V`.
template <int _F, class _V> constexpr int log_factor_bits = _F + bits_of(_V::width) + 4;
template <int _F, class _V> RHLS_OPERATOR auto log(_V __x) {
    return quantize<_F + 4, AP_TRN>(log2<_F>(__x)) * ln_2<log_factor_bits<_F, _V>>;
}
template <int _F, class _V> RHLS_OPERATOR auto log10(_V __x) {
    return quantize<_F + 4, AP_TRN>(log2<_F>(__x)) * log10_2<log_factor_bits<_F, _V>>;
}

// A negative number has only whole powers, and gives 0 for the others.
template <int _Whole, int _F, class _X, class _Y> RHLS_OPERATOR auto pow(_X __x, _Y __y) {
    // With a greater exponent, even the neighbours of 1 give 0 or overflow.
    constexpr int __range = smaller(_Y::whole, _X::fraction + bits_of(_Whole + _F + 4));
    auto __logarithm = log2<_Whole + _F + __range + 1>(magnitude(__x));
    auto __size = exp2<_Whole, _F>(__logarithm * at_most<__range, _Y::fraction>(__y));
    auto __whole = quantize<0, AP_TRN>(__y);
    bool __is_zero = (__x.raw == 0 && zero < __y) || (__x.raw < 0 && __whole < __y);
    bool __is_infinite = __x.raw == 0 && __y.raw < 0;
    auto __power = negated_if(__x.raw < 0 && bool(Unsigned<1>(__whole.raw)), __size);
    return either(__is_zero, zero, either(__is_infinite, scaled<_Whole>(one), __power));
}

template <int _F, class _V> RHLS_OPERATOR auto cbrt(_V __x) {
    constexpr int __whole = _V::whole / 3 + 1, __bits = __whole + _F + 1;
    auto __size = exp2<__whole, _F>(log2<__bits>(magnitude(__x)) * third<log_factor_bits<__bits, _V>>);
    return either(__x.raw == 0, zero, negated_if(__x.raw < 0, __size));
}

template <int _F, class _V> RHLS_OPERATOR auto tanh(_V __x) {
    auto __fading = exp2<1, _F + 1>(zero - natural_exponent<1, _F + 1>(scaled<1>(magnitude(__x))));
    auto __kept = cut<1, _F + 5, false>(__fading);
    return negated_if(__x.raw < 0, quotient<1, _F + 3>(one - __kept, one + __kept));
}

// Half of e^|x|, and half of e^-|x|.
template <int _Whole, int _F, class _V> RHLS_OPERATOR auto rising_half(_V __x) {
    return exp2<_Whole + 1, _F>(natural_exponent<_Whole + 1, _F>(magnitude(__x)) - one);
}
template <int _F, class _V> RHLS_OPERATOR auto falling_half(_V __x) {
    return scaled<-1>(exp2<1, _F>(zero - natural_exponent<1, _F>(magnitude(__x))));
}

// `__a - __b` or `__a + __b` in one adder. The difference is too small by one in the last place.
template <class _Bits> RHLS_OPERATOR _Bits subtract_if(bool __subtract, _Bits __a, _Bits __b) {
    return __a + (__b ^ -_Bits(__subtract));
}

template <class _V> struct Direction {
    _V cosine, sine;
};

// The direction of an angle that is given in right angles. The nearest axis is exact, and CORDIC turns by the rest.
template <int _F, class _V> RHLS_OPERATOR auto direction_of_quadrants(_V __angle) {
    constexpr int __bits = with_guard(_F), __last = _F + 3;
    using _Bits = Signed<__bits + 2>;
    unsigned __axis = Unsigned<2>(quantize<0, AP_RND>(__angle).raw);
    _Bits __rest = cut<0, __bits, true>(__angle).raw, __x = shrinkage<__bits>.raw, __y = 0;
    RHLS_UNROLLED for (int __i = 1; __i <= __last; __i++) {
        bool __left = __rest >= 0;
        _Bits __step = quadrant_steps<__bits, __last>.at[__i], __old_x = __x;
        __x = subtract_if(__left, __x, __y >> __i);
        __y = subtract_if(!__left, __y, __old_x >> __i);
        __rest += __left ? -__step : __step;
    }
    _Bits __cosine = __axis & 1 ? __y : __x, __sine = __axis & 1 ? __x : __y;
    return Direction<Value<__bits + 2, true, __bits>>{{__axis == 1 || __axis == 2 ? ~__cosine : __cosine}, {__axis >= 2 ? ~__sine : __sine}};
}

template <int _F, class _V> RHLS_OPERATOR auto direction(_V __radians) {
    return direction_of_quadrants<_F>(scaled<1>(__radians * inverse_pi<_V::whole + _F + 5>));
}

// The slope of the tangent is its square, so a result near 2^_Whole needs twice as many more bits.
template <int _Whole, int _F, class _V> RHLS_OPERATOR auto tan(_V __x) {
    auto __both = direction<_F + 2 * _Whole + 1>(__x);
    return quotient<_Whole, _F + 3>(__both.sine, __both.cosine);
}

// CORDIC turns the vector on to the axis. It is scaled up first, or a short one would have too few bits.
template <int _F, class _Y, class _X> RHLS_OPERATOR auto atan2(_Y __rise, _X __run) {
    constexpr int __bits = with_guard(_F), __last = _F + 3;
    using _Bits = Signed<__bits + 3>;
    using _C = Common<decltype(magnitude(__rise)), decltype(magnitude(__run))>;
    using _Leading = Value<_C::width, false, _C::width>;
    auto __height = _C::of(magnitude(__rise)), __length = _C::of(magnitude(__run));
    int __zeros = leading_zeros<_C::width>(__height | __length);
    _Bits __x = cut<0, __bits, false>(_Leading{shift_left<_C::width>(__length, __zeros)}).raw;
    _Bits __y = cut<0, __bits, false>(_Leading{shift_left<_C::width>(__height, __zeros)}).raw;
    _Bits __angle = 0;
    RHLS_UNROLLED for (int __i = 0; __i <= __last; __i++) {
        bool __below = __y < 0;
        _Bits __step = radian_steps<__bits, __last>.at[__i], __old_x = __x;
        // Later steps hardly change the length.
        if (2 * __i <= __bits) __x = subtract_if(__below, __x, __y >> __i);
        __y = subtract_if(!__below, __y, __old_x >> __i);
        __angle += __below ? -__step : __step;
    }
    if (__rise.raw == 0) __angle = 0;
    if (__run.raw < 0) __angle = _Bits(pi<__bits>.raw) - __angle;
    return Value<__bits + 3, true, __bits>{__rise.raw < 0 ? -__angle : __angle};
}

// The other side of a right triangle whose longest is 1.
template <int _F, class _V> RHLS_OPERATOR auto other_side(_V __x) { return root<_F + 4>(at_most<1, 2 * _F + 8>(one - __x * __x)); }
template <int _F, class _V> RHLS_OPERATOR auto asin(_V __x) {
    auto __near = at_most<1, _V::fraction>(__x);
    return atan2<_F>(__near, other_side<_F>(__near));
}
template <int _F, class _V> RHLS_OPERATOR auto acos(_V __x) {
    auto __near = at_most<1, _V::fraction>(__x);
    return atan2<_F>(other_side<_F>(__near), __near);
}

}  // namespace __rhls::math

#undef RHLS_UNROLLED

#endif
