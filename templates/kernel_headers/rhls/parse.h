// Numbers from text, such as "-12", "0x1f", "2.5e-3" and "0x1.8p4".
#ifndef RHLS_PARSE_H
#define RHLS_PARSE_H

#include "number.h"

namespace __rhls {

constexpr char lower_case(char __letter) { return __letter | 0x20; }

// More than any radix if this is no digit.
constexpr unsigned digit_value(char __digit) {
    if (__digit >= '0' && __digit <= '9') return __digit - '0';
    char __letter = lower_case(__digit);
    return __letter >= 'a' && __letter <= 'f' ? __letter - 'a' + 10 : 99;
}

// The parts of a number's text.
struct Numeral {
    bool negative = false;
    unsigned radix = 10;
    const char* digits = nullptr;
    int whole_digits = 0, fraction_digits = 0;
    // Of 10 in a decimal numeral, and otherwise of 2.
    int exponent = 0;
    // Whether nothing else follows.
    bool is_complete = false;

    // Counts from the left and skips the point. There are zeros on both sides.
    RHLS_OPERATOR unsigned digit(int __at) const {
        if (__at < 0 || __at >= whole_digits + fraction_digits) return 0;
        return digit_value(digits[__at + (__at >= whole_digits)]);
    }
};

// Each of these moves `__text` past what it reads.
RHLS_OPERATOR bool read_sign(const char*& __text) {
    bool __negative = *__text == '-';
    __text += __negative || *__text == '+';
    return __negative;
}
RHLS_OPERATOR int count_digits(const char*& __text, unsigned __radix) {
    int __count = 0;
    while (digit_value(__text[__count]) < __radix) __count++;
    __text += __count;
    return __count;
}
RHLS_OPERATOR int read_exponent(const char*& __text) {
    bool __negative = read_sign(__text);
    int __size = 0;
    // The limit is beyond every format.
    for (; digit_value(*__text) < 10; __text++) __size = smaller(10 * __size + digit_value(*__text), 1 << 16);
    return __negative ? -__size : __size;
}
// The radix that a prefix states, or 0. In radix 16, "0b" and "0d" are digits.
RHLS_OPERATOR unsigned read_prefix(const char*& __text, unsigned __radix) {
    if (__text[0] != '0' || digit_value(__text[1]) < __radix) return 0;
    char __letter = lower_case(__text[1]);
    unsigned __stated = __letter == 'x' ? 16 : __letter == 'd' ? 10 : __letter == 'o' ? 8 : __letter == 'b' ? 2 : 0;
    if (__stated != 0) __text += 2;
    return __stated;
}

// Without a prefix or a radix, the digits are decimal. Only a fixed-point number can have an exponent.
template <bool _IsFixed> RHLS_OPERATOR Numeral read_numeral(const char* __text, unsigned __radix) {
    Numeral __numeral;
    while (*__text == ' ') __text++;
    __numeral.negative = read_sign(__text);
    unsigned __stated = read_prefix(__text, __radix);
    // Where the two disagree, Vitis believes the prefix of a fixed-point number and the radix of an integer.
    if (__stated != 0 && (_IsFixed || __radix == 0)) __numeral.radix = __stated;
    else if (__radix != 0) __numeral.radix = __radix;

    __numeral.digits = __text;
    __numeral.whole_digits = count_digits(__text, __numeral.radix);
    if (*__text == '.') __numeral.fraction_digits = count_digits(++__text, __numeral.radix);
    if (_IsFixed && lower_case(*__text) == (__numeral.radix == 10 ? 'e' : 'p')) __numeral.exponent = read_exponent(++__text);
    while (*__text == ' ') __text++;
    __numeral.is_complete = *__text == 0;
    return __numeral;
}

// A number that rounds and overflows in a format of `_W` bits as the text does. It has the guard bits of `from_real`.
template <int _W, int _F, bool _IsFixed> constexpr auto from_text(const char* __text, unsigned __radix) {
    Numeral __numeral = read_numeral<_IsFixed>(__text, __radix);
    if (!__numeral.is_complete && __radix == 0) {
        Numeral __hexadecimal = read_numeral<_IsFixed>(__text, 16);
        if (__hexadecimal.is_complete) __numeral = __hexadecimal;
    }
    // An integer ends with its digits, so a stream can read "12," into one.
    bool __is_number = __numeral.is_complete || (!_IsFixed && __numeral.whole_digits > 0);
    if (!__is_number) __builtin_abort();

    // An exponent moves the point by whole digits. What is left of a binary one, at most 3, is a shift at the end.
    int __step = __numeral.radix == 16 ? 4 : __numeral.radix == 8 ? 3 : 1;
    int __shift = (__numeral.exponent % __step + __step) % __step;
    int __point = __numeral.whole_digits + (__numeral.exponent - __shift) / __step;

    constexpr int __fraction = larger(_F, 0) + 5, __whole_bits = larger(_W - _F, 0) + 3;
    constexpr int __width = __whole_bits + __fraction + 6;
    using _Wide = Unsigned<__width>;
    _Wide __base = __numeral.radix, __top = _Wide(1) << __whole_bits, __whole = 0, __part = 0;
    for (int __at = 0; __at < __point; __at++) {
        __whole = __whole * __base + _Wide(__numeral.digit(__at));
        if (__whole >= __top) __whole = (__whole & (__top - _Wide(1))) | __top;
    }
    bool __lost = false;
    for (int __at = __numeral.whole_digits + __numeral.fraction_digits - 1; __at >= __point; __at--) {
        __part += _Wide(__numeral.digit(__at)) << __fraction;
        __lost |= bool(__part % __base);
        __part /= __base;
    }
    Signed<__width> __magnitude = (__whole << __fraction | __part) << __shift | _Wide(__lost);
    return Value<__width, true, __fraction>{__numeral.negative ? -__magnitude : __magnitude};
}

}  // namespace __rhls

#endif
