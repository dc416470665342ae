// References to some bits of numbers: `x[3]`, `x(7, 4)` and `(x, y)`. Each reads as an unsigned integer.
#ifndef RHLS_SELECTION_H
#define RHLS_SELECTION_H

#include <string>

#include "convert.h"

namespace __rhls {

// The conversions of everything that has `__value()`. Integers round towards zero, as in C.
#define RHLS_CONVERSIONS                                                                             \
    template <class _T> RHLS_OPERATOR _T __to() const {                                              \
        if constexpr (__rhls::Real<_T>) return __rhls::to_real<_T>(__value());                       \
        else if constexpr (__is_same(_T, bool)) return bool(__value().raw);                          \
        else return _T(__rhls::quantize<0, AP_TRN_ZERO>(__value()).raw);                             \
    }                                                                                                \
    RHLS_OPERATOR bool to_bool() const { return __to<bool>(); }                                      \
    RHLS_OPERATOR char to_char() const { return __to<char>(); }                                      \
    RHLS_OPERATOR unsigned char to_uchar() const { return __to<unsigned char>(); }                   \
    RHLS_OPERATOR short to_short() const { return __to<short>(); }                                   \
    RHLS_OPERATOR unsigned short to_ushort() const { return __to<unsigned short>(); }                \
    RHLS_OPERATOR int to_int() const { return __to<int>(); }                                         \
    RHLS_OPERATOR unsigned to_uint() const { return __to<unsigned>(); }                              \
    RHLS_OPERATOR long to_long() const { return __to<long>(); }                                      \
    RHLS_OPERATOR unsigned long to_ulong() const { return __to<unsigned long>(); }                   \
    RHLS_OPERATOR long long to_int64() const { return __to<long long>(); }                           \
    RHLS_OPERATOR unsigned long long to_uint64() const { return __to<unsigned long long>(); }        \
    RHLS_OPERATOR float to_float() const { return __to<float>(); }                                   \
    RHLS_OPERATOR double to_double() const { return __to<double>(); }                                \
    std::string to_string(int __radix = 2, bool __with_sign = false) const {                            \
        return __rhls::to_text(__value(), __radix, __with_sign);                                        \
    }

// An integer has one implicit conversion, so that it can index an array or steer a `switch`.
#define RHLS_INTEGER_CONVERSIONS(width, is_signed)                                                   \
    RHLS_CONVERSIONS                                                                                 \
    RHLS_OPERATOR operator __rhls::Native<width, is_signed>() const {                                \
        return __to<__rhls::Native<width, is_signed>>();                                             \
    }                                                                                                \
    template <class _T> requires(width > 64 && (__rhls::Real<_T> || __is_same(_T, bool)))            \
    RHLS_OPERATOR operator _T() const { return __to<_T>(); }

// All digits of `__x`. Unless the radix is 10 or `__with_sign` is set, a negative number shows its two's complement.
template <class _V> std::string to_text(_V __x, int __radix, bool __with_sign) {
    if (__radix != 2 && __radix != 8 && __radix != 10 && __radix != 16) __builtin_abort();
    constexpr int __fraction = larger(_V::fraction, 0), __whole = larger(_V::whole, 1);
    using _Wide = Unsigned<__whole + __fraction + 5>;
    bool __minus = __x.raw < 0 && (__with_sign || __radix == 10);
    _Wide __all = _Wide(quantize<__fraction, AP_TRN>(__x).raw), __base = __radix;
    __all = Unsigned<__whole + __fraction>(__minus ? -__all : __all);
    _Wide __rest = __all >> __fraction, __mask = (_Wide(1) << __fraction) - _Wide(1);
    std::string __text;
    do __text.insert(0, 1, "0123456789abcdef"[int(__rest % __base)]);
    while (__rest /= __base);
    if (__all & __mask) __text += '.';
    while (__all &= __mask) __text += "0123456789abcdef"[int((__all *= __base) >> __fraction)];
    return __minus ? "-" + __text : __text;
}

template <int _W, bool _S> struct Bit {
    Number<_W, _S>* __number;
    int __at;

    RHLS_OPERATOR Bit(Number<_W, _S>* __of, int __index) : __number(__of), __at(__index) {}
    Bit(const Bit&) = default;
    RHLS_OPERATOR Value<1, false> __value() const { return {Unsigned<1>(get())}; }
    RHLS_OPERATOR int length() const { return 1; }
    RHLS_OPERATOR bool get() const { return __number->test(__at); }
    RHLS_OPERATOR operator bool() const { return get(); }
    RHLS_OPERATOR bool operator~() const { return !get(); }
    RHLS_CONVERSIONS

    template <Integer _T> RHLS_OPERATOR Bit& operator=(const _T& __x) {
        __number->set_bit(__at, bool(value(__x).raw));
        return *this;
    }
    RHLS_OPERATOR Bit& operator=(const Bit& __x) { return *this = __x.get(); }
};

// A range whose `__high` is below its `__low` has its bits in reverse order.
template <int _W, bool _S> struct Range {
    Number<_W, _S>* __number;
    int __high, __low;

    RHLS_OPERATOR Range(Number<_W, _S>* __of, int __left, int __right) : __number(__of), __high(__left), __low(__right) {}
    Range(const Range&) = default;
    // The difference is a constant in `x(8 * i + 7, 8 * i)`, where a comparison might not be.
    RHLS_OPERATOR bool __is_reversed() const { return __high - __low < 0; }
    RHLS_OPERATOR int length() const { return (__is_reversed() ? __low - __high : __high - __low) + 1; }
    RHLS_OPERATOR Value<_W, false> __value() const {
        Unsigned<_W> __all = __number->__bits();
        __all = __is_reversed() ? shift_right<_W>(reversed<_W>(__all), _W - 1 - __low) : shift_right<_W>(__all, __low);
        return {Unsigned<_W>(__all & ones<_W>(length()))};
    }
    RHLS_INTEGER_CONVERSIONS(_W, false)
    RHLS_OPERATOR bool and_reduce() const { return __value().raw == ones<_W>(length()); }
    RHLS_OPERATOR bool or_reduce() const { return to_bool(); }
    RHLS_OPERATOR bool xor_reduce() const { return __builtin_popcountg(__value().raw) & 1; }

    template <Source _T> RHLS_OPERATOR Range& operator=(const _T& __x) {
        Unsigned<_W> __new = convert<_W, false, 0, AP_TRN_ZERO, AP_WRAP, 0>(__x), __mask = ones<_W>(length());
        if (__is_reversed()) __new = shift_right<_W>(reversed<_W>(__new), _W - length());
        int __first = __is_reversed() ? __high : __low;
        __number->__set((__number->__bits() & ~shift_left<_W>(__mask, __first)) | shift_left<_W>(__new & __mask, __first));
        return *this;
    }
    RHLS_OPERATOR Range& operator=(const Range& __x) { return operator= <Range>(__x); }
};

// Bits on their way into a part of a concatenation.
template <int _W> struct Plain {
    Unsigned<_W> __raw;
    RHLS_OPERATOR Value<_W, false> __value() const { return {__raw}; }
};

template <class _T> RHLS_OPERATOR int length_of(const _T& __x) {
    if constexpr (Ours<_T>) return __x.length();
    else return ValueOf<_T>::width;
}

// Each part is a reference, or a copy of a temporary.
template <class _High, class _Low> struct Concatenation {
    template <class _T> static constexpr int __width_of = ValueOf<std::remove_reference_t<_T>>::width;
    static constexpr int __width = __width_of<_High> + __width_of<_Low>;
    _High __high;
    _Low __low;

    RHLS_OPERATOR Concatenation(_High __left, _Low __right) : __high(__left), __low(__right) {}
    Concatenation(const Concatenation&) = default;
    RHLS_OPERATOR int length() const { return length_of(__high) + length_of(__low); }
    RHLS_OPERATOR Value<__width, false> __value() const {
        Unsigned<__width> __left = Unsigned<__width_of<_High>>(value(__high).raw);
        return {Unsigned<__width>(__left << length_of(__low) | Unsigned<__width_of<_Low>>(value(__low).raw))};
    }
    RHLS_INTEGER_CONVERSIONS(__width, false)

    template <Integer _T> RHLS_OPERATOR Concatenation& operator=(const _T& __x) {
        Unsigned<__width> __all = Unsigned<__width>(value(__x).raw);
        __low = Plain<__width_of<_Low>>{Unsigned<__width_of<_Low>>(__all)};
        __high = Plain<__width_of<_High>>{Unsigned<__width_of<_High>>(__all >> length_of(__low))};
        return *this;
    }
    RHLS_OPERATOR Concatenation& operator=(const Concatenation& __x) { return operator= <Concatenation>(__x); }
};

template <class _A, class _B>
    requires Integer<std::remove_reference_t<_A>> && Integer<std::remove_reference_t<_B>> &&
             (Ours<std::remove_reference_t<_A>> || Ours<std::remove_reference_t<_B>>)
RHLS_OPERATOR Concatenation<_A, _B> operator,(_A&& __high, _B&& __low) {
    return {__high, __low};
}

}  // namespace __rhls

#endif
