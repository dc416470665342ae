// Numbers as text, in the forms that Vitis gives them, and the operators of streams.
#ifndef RHLS_PRINT_H
#define RHLS_PRINT_H

#include "convert.h"

// A target without a C++ library has no strings, and no test bench that would need them.
#if !__has_include(<string>)
#define RHLS_TEXT(...)
#else
#define RHLS_TEXT(...) __VA_ARGS__

#include <iomanip>
#include <sstream>
#include <string>

namespace __rhls {

inline int bits_per_digit(int __radix) { return __radix == 16 ? 4 : __radix == 8 ? 3 : 1; }

// The prefix and the digits of a number without a sign. With `__mark_positive`, a zero goes before a top bit that could
// be taken for a sign. Beyond 64 bits Vitis has another style: capitals, that zero before any digit, and a bare "0".
template <int _W> std::string whole_text(Unsigned<_W> __x, int __radix, bool __mark_positive) {
    if (__radix != 2 && __radix != 8 && __radix != 10 && __radix != 16) __builtin_abort();
    Unsigned<_W + 5> __rest = __x, __base = __radix;
    std::string __digits;
    int __top;
    do {
        __top = int(__rest % __base);
        __digits.insert(0, 1, (_W > 64 ? "0123456789ABCDEF" : "0123456789abcdef")[__top]);
    } while (__rest /= __base);
    if (__radix == 10 || (_W > 64 && !__x)) return __digits;

    bool __has_room = int(__digits.size()) * bits_per_digit(__radix) < _W;
    if (__mark_positive && __has_room && (_W > 64 || 2 * __top >= __radix)) __digits.insert(0, 1, '0');
    return (__radix == 16 ? "0x" : __radix == 8 ? "0o" : "0b") + __digits;
}

// A negative integer has a sign in radix 10, none in radix 2, and otherwise one if `__with_sign` is set.
template <class _V> std::string integer_text(_V __x, int __radix, bool __with_sign) {
    using _Bits = Unsigned<_V::width>;
    bool __minus = __x.raw < 0 && (__radix == 10 || (__radix != 2 && __with_sign));
    if (__minus) return "-" + whole_text<_V::width>(-_Bits(__x.raw), __radix, false);
    return whole_text<_V::width>(_Bits(__x.raw), __radix, true);
}

// Every digit. Without `__with_sign`, a negative number shows its two's complement, which has one more integer bit.
template <class _V> std::string fixed_text(_V __x, int __radix, bool __with_sign) {
    constexpr int __fraction = larger(_V::fraction, 0), __whole = larger(_V::whole, 0) + 1;
    using _Wide = Unsigned<__whole + __fraction + 5>;
    bool __minus = __x.raw < 0 && __with_sign;
    _Wide __all = _Wide(quantize<__fraction, AP_TRN>(__x).raw);
    if (__minus) __all = -__all;

    std::string __text = __minus ? "-" : "";
    __text += whole_text<__whole>(_V::whole > 0 ? Unsigned<__whole>(__all >> __fraction) : Unsigned<__whole>(0), __radix, true);
    _Wide __mask = (_Wide(1) << __fraction) - _Wide(1), __rest = __all & __mask;
    if (!__rest) return __text;

    __text += '.';
    // Decimal digits end with the last that is not zero, and the others with the last bit.
    for (int __done = 0; __radix == 10 ? bool(__rest) : __done < __fraction; __done += bits_per_digit(__radix)) {
        __rest *= _Wide(__radix);
        __text += "0123456789abcdef"[int(__rest >> __fraction)];
        __rest &= __mask;
    }
    return __radix == 16 ? __text + "p0" : __text;
}

// A positive number as 0.`digits` times 10 to the power `point`. Neither end of `digits` is a zero.
struct Decimal {
    std::string digits;
    int point;

    explicit Decimal(const std::string& __text) : digits(__text), point(__text.size()) {
        if (auto __at = digits.find('.'); __at != digits.npos) {
            digits.erase(__at, 1);
            point = __at;
        }
        trim();
    }

    int size() const { return digits.size(); }

    void trim() {
        int __zeros = digits.find_first_not_of('0');
        digits.erase(0, __zeros);
        point -= __zeros;
        digits.erase(digits.find_last_not_of('0') + 1);
    }

    void truncate(int __precision) {
        digits = digits.substr(0, __precision);
        trim();
    }

    // A tie goes up.
    void round(int __precision) {
        bool __carry = digits[__precision] >= '5';
        digits = "0" + digits.substr(0, __precision);
        point++;
        for (int __at = __precision; __carry; __at--) {
            __carry = digits[__at] == '9';
            digits[__at] = __carry ? '0' : digits[__at] + 1;
        }
        trim();
    }

    std::string plain() const {
        if (point <= 0) return "0." + std::string(-point, '0') + digits;
        if (point >= size()) return digits + std::string(point - size(), '0');
        return digits.substr(0, point) + "." + digits.substr(point);
    }

    std::string scientific() const {
        std::string __text = digits;
        if (size() > 1) __text.insert(1, ".");
        int __exponent = point - 1;
        if (__exponent == 0) return __text;
        std::string __power = std::to_string(__exponent < 0 ? -__exponent : __exponent);
        return __text + (__exponent < 0 ? "e-" : "e+") + (__power.size() < 2 ? "0" : "") + __power;
    }
};

// Shortens the decimal text of a number to `__precision` significant digits.
inline std::string shortened(const std::string& __text, int __precision) {
    if (__text == "0") return __text;
    if (__text[0] == '-') return "-" + shortened(__text.substr(1), __precision);
    Decimal __number(__text);
    if (__number.size() <= __precision) return __number.point > -4 ? __number.plain() : __number.scientific();

    // Files of expected output have Vitis's last digit, which is not rounded if a fraction lies further to the right.
    bool __has_far_fraction = __number.point > __precision && __number.size() > __number.point;
    if (!__has_far_fraction) __number.round(__precision);
    else if (__number.point > __precision + 1) __number.round(__precision + 1);
    __number.truncate(__precision);

    std::string __plain = __number.plain();
    bool __is_whole = __number.point >= __number.size();
    bool __is_long = __is_whole ? __number.point > __precision : __plain.find(".0000") != __plain.npos;
    return __is_long ? __number.scientific() : __plain;
}

template <class _Traits, Ours _T>
std::basic_ostream<char, _Traits>& operator<<(std::basic_ostream<char, _Traits>& __out, const _T& __x) {
    if constexpr (Fixed<_T>) {
        std::string __text = shortened(fixed_text(value(__x), 10, true), larger(__out.precision(), 1));
        // Vitis pads twice, so that a short number takes `2 * width - 1` columns.
        if (int __width = __out.width(); __width > int(__text.size())) {
            __text.insert(0, 2 * __width - 1 - __text.size(), __out.fill());
        }
        return __out << __text;
    } else if constexpr (Is<_T, Kind::bit>) {
        return __out << bool(__x);
    } else if constexpr (Is<_T, Kind::fixed_bit, Kind::fixed_range>) {
        return __out << __x.to_string();
    } else {
        // A concatenation prints as a C integer does, if it fits in one.
        if constexpr (Is<_T, Kind::concatenation>) {
            if (__x.length() <= 64) return __out << __x.to_uint64();
        }
        auto __base = __out.flags() & __out.basefield;
        return __out << integer_text(value(__x), __base == __out.hex ? 16 : __base == __out.oct ? 8 : 10, true);
    }
}

template <class _Traits, Ours _T>
std::basic_istream<char, _Traits>& operator>>(std::basic_istream<char, _Traits>& __in, _T& __x) {
    if constexpr (Fixed<_T>) {
        if (double __number; __in >> __number) __x = __number;
    } else if (std::string __word; __in >> __word) {
        auto __base = __in.flags() & __in.basefield;
        __x = ap_uint<ValueOf<_T>::width>(__word.c_str(), __base == __in.hex ? 16 : __base == __in.oct ? 8 : 0);
    }
    return __in;
}

}  // namespace __rhls

#endif
#endif
