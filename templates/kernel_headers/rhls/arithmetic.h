// Arithmetic on values. Each result has a format that is wide enough to be exact.
#ifndef RHLS_ARITHMETIC_H
#define RHLS_ARITHMETIC_H

#include "convert.h"

namespace __rhls {

// The smallest format that holds both `_X` and `_Y`, with `_Extra` more integer bits.
template <class _X, class _Y, int _Extra = 0> struct Common {
    static constexpr bool is_signed = _X::is_signed || _Y::is_signed;
    static constexpr int fraction = larger(_X::fraction, _Y::fraction);
    static constexpr int width =
        larger(_X::whole + (is_signed && !_X::is_signed), _Y::whole + (is_signed && !_Y::is_signed)) + fraction + _Extra;

    template <class _V> RHLS_OPERATOR static Exact<width, is_signed> of(_V __x) { return quantize<fraction, AP_TRN>(__x).raw; }
};

template <int _W, bool _S, int _F, class _Bits> RHLS_OPERATOR Value<_W, _S, _F> make_value(_Bits __bits) {
    return {wrap<_W, _S>(__bits)};
}

#define RHLS_ALIGNED(name, op, extra, always_signed)                                                              \
    template <class _X, class _Y> RHLS_OPERATOR auto name(_X __x, _Y __y) {                                       \
        using _C = Common<_X, _Y, extra>;                                                                         \
        return make_value<_C::width, _C::is_signed || always_signed, _C::fraction>(_C::of(__x) op _C::of(__y));   \
    }
RHLS_ALIGNED(exact_sum, +, 1, false)
RHLS_ALIGNED(exact_difference, -, 1, true)
RHLS_ALIGNED(exact_and, &, 0, false)
RHLS_ALIGNED(exact_or, |, 0, false)
RHLS_ALIGNED(exact_xor, ^, 0, false)
#undef RHLS_ALIGNED

template <class _X, class _Y> RHLS_OPERATOR auto exact_product(_X __x, _Y __y) {
    constexpr int __width = _X::width + _Y::width;
    constexpr bool __has_sign = _X::is_signed || _Y::is_signed;
    using _Wide = Exact<__width, __has_sign>;
    return make_value<__width, __has_sign, _X::fraction + _Y::fraction>(_Wide(__x.raw) * _Wide(__y.raw));
}

// The quotient keeps the dividend's fraction, and is rounded towards zero.
template <class _X, class _Y> RHLS_OPERATOR auto exact_quotient(_X __x, _Y __y) {
    constexpr int __scale = larger(_Y::fraction, 0), __width = _X::width + __scale + _Y::is_signed;
    constexpr bool __has_sign = _X::is_signed || _Y::is_signed;
    using _Wide = Exact<larger(__width, _Y::width + (__has_sign && !_Y::is_signed)), __has_sign>;
    return make_value<__width, __has_sign, _X::fraction + __scale - _Y::fraction>((_Wide(__x.raw) << __scale) / _Wide(__y.raw));
}

template <class _X, class _Y> RHLS_OPERATOR auto exact_remainder(_X __x, _Y __y) {
    // One more bit, since the lowest number by -1 would overflow.
    using _C = Common<_X, _Y, _X::is_signed && _Y::is_signed>;
    constexpr int __width = smaller(_X::width, _Y::width + (_X::is_signed && !_Y::is_signed));
    return make_value<__width, _X::is_signed, 0>(_C::of(__x) % _C::of(__y));
}

// A shift keeps the format. The amount counts with its whole part, and a negative one shifts the other way.
template <bool _Left, class _X, class _Y> RHLS_OPERATOR _X shifted(_X __x, _Y __y) {
    auto __whole = quantize<0, AP_TRN_ZERO>(__y);
    constexpr int __amount_width = decltype(__whole)::width;
    bool __negative = __whole.raw < 0;
    Unsigned<__amount_width> __size = __whole.raw;
    if (__negative) __size = -__size;
    unsigned __by = __amount_width > 32 && __size > unsigned(_X::width) ? _X::width : unsigned(__size);
    auto __raw = _Left != __negative ? shift_left<_X::width>(__x.raw, __by) : shift_right<_X::width>(__x.raw, __by);
    return {wrap<_X::width, _X::is_signed>(__raw)};
}

// Two values, ready for C's comparisons.
template <class _T> struct Compared {
    _T left, right;
};

// Vitis aligns the points, and then imitates C where an unsigned operand has 32 bits or more. If that operand is no
// narrower than the other, a negative value is greater than it. If it is wider, or has 64 bits or more, a negative value
// also equals the same bits.
template <bool _ForEquality, class _X, class _Y> RHLS_OPERATOR auto comparable(_X __x, _Y __y) {
    using _C = Common<_X, _Y>;
    // The left side gains one more bit if it is the one that moves.
    constexpr int __left = _X::whole + _C::fraction + (_X::fraction < _Y::fraction), __right = _Y::whole + _C::fraction;
    constexpr int __unsigned_width = _X::is_signed ? __right : __left, __signed_width = _X::is_signed ? __left : __right;
    constexpr bool __imitates_c = _X::is_signed != _Y::is_signed && __unsigned_width >= larger(__signed_width, 32);
    constexpr bool __loses_sign = __imitates_c && (!_ForEquality || __unsigned_width > smaller(__signed_width, 63));
    using _T = std::conditional_t<__loses_sign, Unsigned<__unsigned_width + !_ForEquality>, Exact<_C::width, _C::is_signed>>;
    return Compared<_T>{_T(_C::of(__x)), _T(_C::of(__y))};
}

}  // namespace __rhls

#endif
