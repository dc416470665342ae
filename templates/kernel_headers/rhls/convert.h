// Conversions between formats: rounding, overflow and floating point.
#ifndef RHLS_CONVERT_H
#define RHLS_CONVERT_H

#include "number.h"

namespace __rhls {

// `__x` with `_F` fraction bits, and as many others as that needs.
template <int _F, ap_q_mode _Q, class _V> RHLS_OPERATOR auto quantize(_V __x) {
    constexpr int __drop = _V::fraction - _F;
    if constexpr (__drop <= 0) {
        using _Wide = Exact<_V::width - __drop, _V::is_signed>;
        return Value<_V::width - __drop, _V::is_signed, _F>{_Wide(_Wide(__x.raw) << -__drop)};
    } else {
        constexpr int __kept = larger(_V::width - __drop, 1) + (_Q != AP_TRN);
        using _Kept = Exact<__kept, _V::is_signed>;
        Exact<__kept + __drop, _V::is_signed> __wide = __x.raw;
        _Kept __floor = _Kept(__wide >> __drop);
        bool __half = bool(Unsigned<1>(__wide >> (__drop - 1))), __negative = __wide < 0;
        bool __more = bool(Unsigned<__drop>(__wide) & ones<__drop>(__drop - 1));
        bool __up = _Q == AP_RND           ? __half
                    : _Q == AP_RND_ZERO    ? __half & (__more | __negative)
                    : _Q == AP_RND_MIN_INF ? __half & __more
                    : _Q == AP_RND_INF     ? __half & (__more | !__negative)
                    : _Q == AP_RND_CONV    ? __half & (__more | bool(Unsigned<1>(__floor)))
                    : _Q == AP_TRN_ZERO    ? __negative & (__half | __more)
                                           : false;
        return Value<__kept, _V::is_signed, _F>{_Kept(__floor + _Kept(__up))};
    }
}

// The bits of `__x` in a format of `_W` bits, `_F` of them below the point.
template <int _W, bool _S, int _F, ap_q_mode _Q, ap_o_mode _O, int _N, class _V> RHLS_OPERATOR Unsigned<_W> fit(_V __x) {
    static_assert(_S || _O != AP_WRAP_SM, "AP_WRAP_SM is for signed numbers");
    using _Bits = Unsigned<_W>;
    auto __rounded = quantize<_F, _Q>(__x);
    _Bits __low = _Bits(__rounded.raw);
    if constexpr (_O == AP_WRAP && _N == 0) {
        return __low;
    } else {
        using _Wide = Signed<larger(decltype(__rounded)::width, _W) + 2>;
        _Wide __wide = __rounded.raw;
        bool __negative = __wide < 0, __fits = __wide == wrap<_W, _S>(__low);
        _Bits __most = ones<_W>(_W - _S), __end = __negative ? ~__most : __most;
        if constexpr (_O == AP_SAT_ZERO) {
            __end = 0;
        } else if constexpr (_O == AP_SAT_SYM && _S && _W > 1) {
            __fits &= __low != ~__most;
            __end = __negative ? -__most : __most;
        } else if constexpr (_O == AP_WRAP) {
            // The top `_N` bits saturate. Without a sign they do so upwards, whichever end was passed.
            _Bits __free = ones<_W>(larger(_W - _N, 0));
            __end = ((_S ? __end : __most) & ~__free) | (__low & __free);
        } else if constexpr (_O == AP_WRAP_SM && _N < _W) {
            // Sign-magnitude wrapping counts down again after each end of the range. Vitis takes the direction from
            // the lowest lost bit as it was before rounding.
            bool __lowest_lost = bool(Unsigned<1>(_Wide(quantize<_F, AP_TRN>(__x).raw) >> _W));
            bool __sign = _N == 0 ? __lowest_lost : __negative;
            bool __next = bool(Unsigned<1>(__wide >> (_W - larger(_N, 1))));
            bool __mirror = _N < 2 ? __sign != __next : __sign == __next;
            _Bits __free = ones<_W>(_W - _N);
            __end = (__end & ~__free) | ((__mirror ? ~__low : __low) & __free);
        }
        return __fits ? __low : __end;
    }
}

template <Real _T> using BitsOf = std::conditional_t<sizeof(_T) == 4, unsigned, unsigned long long>;

// A number that rounds and overflows in a format of `_W` bits as the real number `__x` does: two more fraction bits,
// the lower set if anything was lost, and a top bit set if anything was lost there.
template <int _W, int _F, Real _T> RHLS_OPERATOR auto from_real(_T __x) {
    if constexpr (sizeof(_T) == 2) {
        return from_real<_W, _F>(float(__x));
    } else if constexpr (sizeof(_T) != 4 && sizeof(_T) != 8) {
        return from_real<_W, _F>(double(__x));
    } else {
        constexpr int __size = 8 * sizeof(_T), __digits = __size == 32 ? 23 : 52, __bias = __size == 32 ? 127 : 1023;
        constexpr int __room = larger(_W + 5, __digits + 2);
        using _Magnitude = Unsigned<__room>;
        auto __bits = __builtin_bit_cast(BitsOf<_T>, __x);
        int __exponent = int(Unsigned<__size - __digits - 1>(__bits >> __digits));
        _Magnitude __whole = _Magnitude(Unsigned<__digits>(__bits)) | _Magnitude(__exponent != 0) << __digits;
        int __by = __exponent + (__exponent == 0) - __bias - __digits + _F + 2;
        _Magnitude __up = shift_left<__room>(__whole, __by), __down = shift_right<__room>(__whole, -__by);
        __up |= _Magnitude(__exponent != 0 && __by + __digits >= __room) << (__room - 1);
        __down |= _Magnitude(bool(__whole & ones<__room>(-__by)));
        Signed<__room + 1> __magnitude = __by >= 0 ? __up : __down;
        return Value<__room + 1, true, _F + 2>{__bits >> (__size - 1) ? -__magnitude : __magnitude};
    }
}

template <int _W, bool _S, int _F, ap_q_mode _Q, ap_o_mode _O, int _N, Source _T>
RHLS_OPERATOR Unsigned<_W> convert(const _T& __x) {
    if constexpr (Real<_T>) return fit<_W, _S, _F, _Q, _O, _N>(from_real<_W, _F>(__x));
    else return fit<_W, _S, _F, _Q, _O, _N>(value(__x));
}

// The low `_W` bits of the whole part of `__x`.
template <int _W, Source _T> RHLS_OPERATOR Unsigned<_W> whole_bits(const _T& __x) {
    return convert<_W, false, 0, AP_TRN_ZERO, AP_WRAP, 0>(__x);
}

template <class _T> constexpr _T power_of_two(int __exponent) {
    if (__exponent == 0) return 1;
    _T __root = power_of_two<_T>(__exponent / 2);
    return __root * __root * (__exponent % 2 == 0 ? 1 : __exponent > 0 ? 2 : _T(0.5));
}

// The nearest `_T`.
template <Real _T, class _V> RHLS_OPERATOR _T to_real(_V __x) {
    constexpr int __size = 8 * sizeof(_T), __range = __size == 32 ? 126 : 1022;
    _T __whole = _T(__x.raw);
    if constexpr (_V::fraction == 0) {
        return __whole;
    } else if constexpr (__size == 16) {
        return _T(to_real<std::conditional_t<(_V::width > 24), double, float>>(__x));
    } else if constexpr (__size <= 64 && _V::width <= __range && _V::fraction <= __range && _V::whole <= __range) {
        // The result is a normal number, so an adder on the exponent does for a multiplier.
        constexpr auto __step = BitsOf<_T>(_V::fraction) << (__size == 32 ? 23 : 52);
        return __x.raw ? __builtin_bit_cast(_T, __builtin_bit_cast(BitsOf<_T>, __whole) - __step) : _T(0);
    } else if constexpr (__size == 32) {
        return _T(to_real<double>(__x));
    } else {
        constexpr _T __scale = power_of_two<_T>(-_V::fraction);
        return __whole * __scale;
    }
}

// `__x` as a C number. An integer is rounded towards zero, as in C.
template <class _T, class _V> RHLS_OPERATOR _T to_c(_V __x) {
    if constexpr (Real<_T>) return to_real<_T>(__x);
    else if constexpr (__is_same(_T, bool)) return bool(__x.raw);
    else return _T(quantize<0, AP_TRN_ZERO>(__x).raw);
}

// The conversions of everything that has `__value()`.
#define RHLS_CONVERSION(name, type) \
    RHLS_OPERATOR type name() const { return __rhls::to_c<type>(__value()); }
#define RHLS_CONVERSIONS                           \
    RHLS_CONVERSION(to_bool, bool)                 \
    RHLS_CONVERSION(to_char, char)                 \
    RHLS_CONVERSION(to_schar, signed char)         \
    RHLS_CONVERSION(to_uchar, unsigned char)       \
    RHLS_CONVERSION(to_short, short)               \
    RHLS_CONVERSION(to_ushort, unsigned short)     \
    RHLS_CONVERSION(to_int, int)                   \
    RHLS_CONVERSION(to_uint, unsigned)             \
    RHLS_CONVERSION(to_long, long)                 \
    RHLS_CONVERSION(to_ulong, unsigned long)       \
    RHLS_CONVERSION(to_int64, long long)           \
    RHLS_CONVERSION(to_uint64, unsigned long long) \
    RHLS_CONVERSION(to_float, float)               \
    RHLS_CONVERSION(to_double, double)

// An integer has one implicit conversion to a number, so that it can index an array, steer a `switch` or choose among
// the overloads of `abs`. A test for zero and a cast to floating point see the bits beyond 64 too.
#define RHLS_INTEGER_CONVERSIONS(width, is_signed)                                                        \
    RHLS_CONVERSIONS                                                                                      \
    RHLS_OPERATOR operator __rhls::Native<is_signed>() const {                                            \
        return __rhls::Native<is_signed>(__value().raw);                                                  \
    }                                                                                                     \
    template <class _T> requires(width > 64 && __is_same(_T, bool)) RHLS_OPERATOR operator _T() const {   \
        return to_bool();                                                                                 \
    }                                                                                                     \
    template <__rhls::Real _T> requires(width > 64) RHLS_OPERATOR explicit operator _T() const {          \
        return __rhls::to_real<_T>(__value());                                                            \
    }

}  // namespace __rhls

#endif
