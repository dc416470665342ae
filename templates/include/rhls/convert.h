// Conversions between formats: rounding, overflow, floating point and text.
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

// The bits of `__x` in a format of `_W` bits with the same fraction.
template <int _W, bool _S, ap_o_mode _O, int _N, class _V> RHLS_OPERATOR Unsigned<_W> limit(_V __x) {
    static_assert(_S || _O != AP_WRAP_SM, "AP_WRAP_SM is for signed numbers");
    using _Bits = Unsigned<_W>;
    _Bits __low = _Bits(__x.raw);
    if constexpr (_O == AP_WRAP && _N == 0) {
        return __low;
    } else {
        Signed<larger(_V::width, _W) + 2> __wide = __x.raw;
        bool __negative = __wide < 0, __fits = __wide == wrap<_W, _S>(__low);
        _Bits __most = ones<_W>(_W - _S), __end = __negative ? ~__most : __most;
        if constexpr (_O == AP_SAT_ZERO) {
            __end = 0;
        } else if constexpr (_O == AP_SAT_SYM && _S) {
            __fits &= __low != ~__most;
            __end = __negative ? -__most : __most;
        } else if constexpr ((_O == AP_WRAP || _O == AP_WRAP_SM) && _N < _W) {
            // Sign-magnitude wrapping counts down again after each end of the range.
            bool __sign = _N == 0 ? bool(Unsigned<1>(__wide >> _W)) : __negative;
            bool __next = bool(Unsigned<1>(__wide >> (_W - larger(_N, 1))));
            bool __mirror = _O == AP_WRAP_SM && (_N < 2 ? __sign != __next : __sign == __next);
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
    if constexpr (sizeof(_T) != 4 && sizeof(_T) != 8) {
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
    if constexpr (Real<_T>) return limit<_W, _S, _O, _N>(quantize<_F, _Q>(from_real<_W, _F>(__x)));
    else return limit<_W, _S, _O, _N>(quantize<_F, _Q>(value(__x)));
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

constexpr unsigned digit_value(char __digit) {
    char __letter = __digit | 0x20;
    return __digit >= '0' && __digit <= '9' ? __digit - '0' : __letter >= 'a' && __letter <= 'f' ? __letter - 'a' + 10 : 99;
}

// Reads a sign, a prefix, digits and a point, with the same guard bits as `from_real`. Without a prefix or a radix,
// the digits are decimal unless there is a letter among them.
template <int _W, int _F> constexpr auto from_text(const char* __text, unsigned __radix) {
    constexpr int __fraction = larger(_F, 0) + 2, __room = _W - _F + __fraction + 3;
    using _Wide = Unsigned<larger(__room, __fraction) + 6>;
    bool __negative = *__text == '-';
    __text += __negative || *__text == '+';
    char __prefix = __text[0] == '0' ? __text[1] | 0x20 : 0;
    unsigned __stated = __prefix == 'x' ? 16 : __prefix == 'o' ? 8 : __prefix == 'b' ? 2 : 0;
    if (__stated != 0 && (__radix == 0 || __radix == __stated)) __radix = __stated, __text += 2;
    const char *__end = __text, *__point = nullptr;
    bool __has_letter = false;
    for (; *__end; __end++) {
        if (*__end == '.' && !__point) __point = __end;
        else __has_letter |= digit_value(*__end) > 9;
    }
    if (__radix == 0) __radix = __has_letter && !__point ? 16 : 10;
    _Wide __whole = 0, __part = 0, __top = _Wide(1) << (larger(__room, __fraction) - __fraction);
    bool __lost = false;
    for (const char* __at = __text; __at != __end; __at++) {
        if (__at != __point && digit_value(*__at) >= __radix) __builtin_abort();  // The text is no number.
        if (__point && __at >= __point) continue;
        __whole = __whole * _Wide(__radix) + _Wide(digit_value(*__at));
        if (__whole >= __top) __whole = (__whole & (__top - _Wide(1))) | __top;
    }
    for (const char* __at = __end; __point && --__at != __point;) {
        __part += _Wide(digit_value(*__at)) << __fraction;
        __lost |= bool(__part % _Wide(__radix));
        __part /= _Wide(__radix);
    }
    Signed<larger(__room, __fraction) + 2> __magnitude = __whole << __fraction | __part | _Wide(__lost);
    return Value<larger(__room, __fraction) + 2, true, __fraction>{__negative ? -__magnitude : __magnitude};
}

}  // namespace __rhls

#endif
