// References to some bits of numbers: `x[3]`, `x(7, 4)` and `(x, y)`. The value of each is an unsigned integer.
#ifndef RHLS_SELECTION_H
#define RHLS_SELECTION_H

#include "print.h"

namespace __rhls {

// The members that select bits of `owner`. A bit of a constant is a plain `bool`, so C's comma would drop it unasked.
#define RHLS_SELECTIONS(owner)                                                                                       \
    RHLS_OPERATOR __rhls::Range<owner> range(int __high, int __low) const {                                          \
        return {const_cast<owner*>(this), __high, __low};                                                            \
    }                                                                                                                \
    RHLS_OPERATOR __rhls::Range<owner> range() const { return range(_W - 1, 0); }                                    \
    RHLS_OPERATOR __rhls::Range<owner> operator()(int __high, int __low) const { return range(__high, __low); }      \
    RHLS_OPERATOR __rhls::Bit<owner> bit(int __at) { return {this, __at}; }                                          \
    [[nodiscard]] RHLS_OPERATOR bool bit(int __at) const { return this->test(__at); }                                \
    /* Templates, or the built-in `integer[pointer]` could compete. */                                               \
    template <class _T> RHLS_OPERATOR __rhls::Bit<owner> operator[](const _T& __at) { return bit(int(__at)); }       \
    template <class _T> [[nodiscard]] RHLS_OPERATOR bool operator[](const _T& __at) const { return bit(int(__at)); }

template <class _Owner> struct Bit {
    static constexpr Kind __kind = _Owner::__kind == Kind::fixed ? Kind::fixed_bit : Kind::bit;
    _Owner* __number;
    int __at;

    RHLS_OPERATOR Bit(_Owner* __of, int __index = 0) : __number(__of), __at(__index) {}
    Bit(const Bit&) = default;
    RHLS_OPERATOR Value<1, false> __value() const { return {Unsigned<1>(get())}; }
    RHLS_OPERATOR int length() const { return 1; }
    RHLS_OPERATOR bool get() const { return __number->test(__at); }
    RHLS_OPERATOR operator bool() const { return get(); }
    RHLS_OPERATOR bool operator~() const { return !get(); }
    RHLS_CONVERSIONS
    RHLS_TEXT(std::string to_string() const { return get() ? "1" : "0"; })

    template <Source _T> RHLS_OPERATOR Bit& operator=(const _T& __x) {
        __number->set_bit(__at, bool(__x));
        return *this;
    }
    RHLS_OPERATOR Bit& operator=(const Bit& __x) { return *this = __x.get(); }
    template <Integer _T> RHLS_OPERATOR void set(const _T& __x) { *this = __x; }
};

// A range whose `__high` is below its `__low` has its bits in reverse order.
template <class _Owner> struct Range {
    static constexpr Kind __kind = _Owner::__kind == Kind::fixed ? Kind::fixed_range : Kind::range;
    static constexpr int _W = _Owner::width;
    static constexpr bool __owner_is_signed = _Owner::sign_flag;
    _Owner* __number;
    int __high, __low;

    RHLS_OPERATOR Range(_Owner* __of, int __left, int __right) : __number(__of), __high(__left), __low(__right) {}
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
    RHLS_OPERATOR ap_uint<_W> get() const { return *this; }
    RHLS_OPERATOR ap_uint<_W> to_ap_int_base() const { return *this; }
    RHLS_TEXT(std::string to_string(int __radix = 2) const { return integer_text(__value(), __radix, false); })

    // These keep the width of the whole number, so `-x(3, 0)` is never negative.
    RHLS_OPERATOR ap_uint<_W> operator+() const { return get(); }
    RHLS_OPERATOR ap_uint<_W> operator-() const { return with_bits<ap_uint<_W>>(-__value().raw); }
    RHLS_OPERATOR ap_uint<_W> operator~() const { return with_bits<ap_uint<_W>>(~__value().raw); }
    RHLS_OPERATOR ap_uint<_W> operator!() const { return !to_bool(); }

    RHLS_OPERATOR bool and_reduce() const { return __value().raw == ones<_W>(length()); }
    RHLS_OPERATOR bool or_reduce() const { return to_bool(); }
    RHLS_OPERATOR bool xor_reduce() const { return parity<_W>(__value().raw); }

    RHLS_OPERATOR void __set(Unsigned<_W> __new) {
        Unsigned<_W> __mask = ones<_W>(length());
        if (__is_reversed()) __new = shift_right<_W>(reversed<_W>(__new), _W - length());
        int __first = __is_reversed() ? __high : __low;
        __number->__set((__number->__bits() & ~shift_left<_W>(__mask, __first)) | shift_left<_W>(__new & __mask, __first));
    }
    // Of a fixed-point number, a range of another takes the bits, and a range of an integer takes the whole part.
    template <Source _T> RHLS_OPERATOR Range& operator=(const _T& __x) {
        if constexpr (Fixed<_T> && __kind == Kind::fixed_range) __set(Unsigned<_W>(value(__x).raw));
        else __set(whole_bits<_W>(__x));
        return *this;
    }
    RHLS_OPERATOR Range& operator=(const Range& __x) { return operator= <Range>(__x); }
    constexpr Range& operator=(const char* __text) { return *this = ap_uint<_W>(__text); }
    template <Integer _T> RHLS_OPERATOR void set(const _T& __x) { *this = __x; }
};

template <class _T> constexpr int width_of = ValueOf<std::remove_reference_t<_T>>::width;

template <class _T> RHLS_OPERATOR int length_of(const _T& __x) {
    if constexpr (Ours<_T>) return __x.length();
    else return width_of<_T>;
}

// Each part is a reference, or a copy of a temporary.
template <class _High, class _Low> struct Concatenation {
    static constexpr Kind __kind = Kind::concatenation;
    static constexpr int _W = width_of<_High> + width_of<_Low>;
    _High __high;
    _Low __low;

    RHLS_OPERATOR Concatenation(_High __left, _Low __right) : __high(__left), __low(__right) {}
    Concatenation(const Concatenation&) = default;
    RHLS_OPERATOR int length() const { return __high.length() + __low.length(); }
    RHLS_OPERATOR Value<_W, false> __value() const {
        Unsigned<_W> __left = Unsigned<width_of<_High>>(value(__high).raw);
        Unsigned<_W> __right = Unsigned<width_of<_Low>>(value(__low).raw);
        return {Unsigned<_W>(__left << __low.length() | __right)};
    }
    RHLS_INTEGER_CONVERSIONS(_W, false)
    RHLS_OPERATOR ap_uint<_W> get() const { return *this; }
    RHLS_TEXT(std::string to_string(int __radix = 2) const { return integer_text(__value(), __radix, false); })

    template <Source _T> RHLS_OPERATOR Concatenation& operator=(const _T& __x) {
        Unsigned<_W> __all = whole_bits<_W>(__x);
        __high = with_bits<ap_uint<width_of<_High>>>(__all >> __low.length());
        __low = with_bits<ap_uint<width_of<_Low>>>(__all);
        return *this;
    }
    RHLS_OPERATOR Concatenation& operator=(const Concatenation& __x) { return operator= <Concatenation>(__x); }
    template <Integer _T> RHLS_OPERATOR void set(const _T& __x) { *this = __x; }
};

template <class _T> concept Part = Ours<std::remove_reference_t<_T>> && !Fixed<std::remove_reference_t<_T>>;

template <Part _A, Part _B> RHLS_OPERATOR Concatenation<_A, _B> operator,(_A&& __high, _B&& __low) { return {__high, __low}; }

// With a C integer the result is a number. A range counts with its whole number's width, which a sign on the left fills.
template <class _A, class _B> requires(BuiltIn<_A> && Part<_B>) || (Part<_A> && BuiltIn<_B>)
RHLS_OPERATOR auto operator,(const _A& __high, const _B& __low) {
    constexpr int __width = width_of<_A> + width_of<_B>;
    Unsigned<__width> __left = Unsigned<__width>(value(__high).raw);
    Unsigned<__width> __right = Unsigned<width_of<_B>>(value(__low).raw);
    return with_bits<ap_uint<__width>>(__left << length_of(__low) | __right);
}

}  // namespace __rhls

#endif
