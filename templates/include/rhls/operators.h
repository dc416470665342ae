// The operators of integers and fixed-point numbers. A result is wide enough to be exact.
#ifndef RHLS_OPERATORS_H
#define RHLS_OPERATORS_H

#include <iosfwd>

#include "selection.h"

template <int _W, bool _S> struct ap_int_base;
template <int _W, int _I, bool _S, ap_q_mode _Q = AP_TRN, ap_o_mode _O = AP_WRAP, int _N = 0> struct ap_fixed_base;

namespace __rhls {

template <class _A, class _B> concept Operands = Operand<_A> && Operand<_B> && (Ours<_A> || Ours<_B>);
template <class _A, class _B> concept WithReal = (Ours<_A> && Real<_B>) || (Real<_A> && Ours<_B>);

// The result of an operator: an integer, unless an operand has a binary point.
template <bool _HasPoint, int _W, int _F, bool _S, class _T> RHLS_OPERATOR auto result(_T __raw) {
    std::conditional_t<_HasPoint, ap_fixed_base<_W, _W - _F, _S>, ap_int_base<_W, _S>> __number;
    __number.__set(__raw);
    return __number;
}

// The smallest format that holds both operands, with `_Extra` more integer bits.
template <class _A, class _B, int _Extra = 0> struct Common {
    using _X = ValueOf<_A>;
    using _Y = ValueOf<_B>;
    static constexpr bool has_point = Fixed<_A> || Fixed<_B>, is_signed = _X::is_signed || _Y::is_signed;
    static constexpr int fraction = larger(_X::fraction, _Y::fraction);
    static constexpr int width =
        larger(_X::whole + (is_signed && !_X::is_signed), _Y::whole + (is_signed && !_Y::is_signed)) + fraction + _Extra;

    template <class _T> RHLS_OPERATOR static Exact<width, is_signed> of(const _T& __x) {
        return quantize<fraction, AP_TRN>(value(__x)).raw;
    }
};

#define RHLS_ALIGNED(op, extra, always_signed)                                                         \
    template <class _A, class _B> requires Operands<_A, _B>                                            \
    RHLS_OPERATOR auto operator op(const _A& __a, const _B& __b) {                                     \
        using _C = Common<_A, _B, extra>;                                                              \
        return result<_C::has_point, _C::width, _C::fraction, _C::is_signed || always_signed>(         \
            _C::of(__a) op _C::of(__b));                                                               \
    }
RHLS_ALIGNED(+, 1, false)
RHLS_ALIGNED(-, 1, true)
RHLS_ALIGNED(&, 0, false)
RHLS_ALIGNED(|, 0, false)
RHLS_ALIGNED(^, 0, false)
#undef RHLS_ALIGNED

template <class _A, class _B> requires Operands<_A, _B> RHLS_OPERATOR auto operator*(const _A& __a, const _B& __b) {
    using _C = Common<_A, _B>;
    constexpr int __width = _C::_X::width + _C::_Y::width;
    using _Wide = Exact<__width, _C::is_signed>;
    return result<_C::has_point, __width, _C::_X::fraction + _C::_Y::fraction, _C::is_signed>(
        _Wide(value(__a).raw) * _Wide(value(__b).raw));
}

// The quotient keeps the dividend's fraction, and is rounded towards zero.
template <class _A, class _B> requires Operands<_A, _B> RHLS_OPERATOR auto operator/(const _A& __a, const _B& __b) {
    using _C = Common<_A, _B>;
    constexpr int __scale = larger(_C::_Y::fraction, 0), __width = _C::_X::width + __scale + _C::_Y::is_signed;
    using _Wide = Exact<larger(__width, _C::_Y::width + (_C::is_signed && !_C::_Y::is_signed)), _C::is_signed>;
    return result<_C::has_point, __width, _C::_X::fraction + __scale - _C::_Y::fraction, _C::is_signed>(
        (_Wide(value(__a).raw) << __scale) / _Wide(value(__b).raw));
}

template <Integer _A, Integer _B> requires Operands<_A, _B> RHLS_OPERATOR auto operator%(const _A& __a, const _B& __b) {
    // One more bit, since the lowest number by -1 would overflow.
    using _C = Common<_A, _B, ValueOf<_A>::is_signed && ValueOf<_B>::is_signed>;
    constexpr int __width = smaller(_C::_X::width, _C::_Y::width + (_C::_X::is_signed && !_C::_Y::is_signed));
    return result<false, __width, 0, _C::_X::is_signed>(_C::of(__a) % _C::of(__b));
}

template <Ours _A> RHLS_OPERATOR auto operator-(const _A& __a) {
    using _X = ValueOf<_A>;
    return result<Fixed<_A>, _X::width + 1, _X::fraction, true>(-Signed<_X::width + 1>(value(__a).raw));
}
template <Ours _A> RHLS_OPERATOR auto operator+(const _A& __a) {
    using _X = ValueOf<_A>;
    return result<Fixed<_A>, _X::width, _X::fraction, _X::is_signed>(value(__a).raw);
}
template <Ours _A> RHLS_OPERATOR auto operator~(const _A& __a) {
    using _X = ValueOf<_A>;
    return result<Fixed<_A>, _X::width, _X::fraction, _X::is_signed>(~value(__a).raw);
}

// A shift keeps the format. A negative amount shifts the other way.
template <bool _Left, class _A, class _B> RHLS_OPERATOR auto shift(const _A& __a, const _B& __b) {
    using _X = ValueOf<_A>;
    auto __amount = value(__b).raw;
    Unsigned<ValueOf<_B>::width> __size = __amount;
    if (__amount < 0) __size = -__size;
    unsigned __by = ValueOf<_B>::width > 32 && __size > unsigned(_X::width) ? _X::width : unsigned(__size);
    auto __raw = value(__a).raw;
    return result<Fixed<_A>, _X::width, _X::fraction, _X::is_signed>(
        _Left != (__amount < 0) ? shift_left<_X::width>(__raw, __by) : shift_right<_X::width>(__raw, __by));
}
template <Ours _A, Integer _B> RHLS_OPERATOR auto operator<<(const _A& __a, const _B& __b) { return shift<true>(__a, __b); }
template <Ours _A, Integer _B> RHLS_OPERATOR auto operator>>(const _A& __a, const _B& __b) { return shift<false>(__a, __b); }

// A range has no width of its own to keep, and shifts as the `unsigned long long` that it converts to.
template <int _W, bool _S, Integer _B> RHLS_OPERATOR auto operator<<(const Range<_W, _S>& __a, const _B& __b) {
    return result<false, larger(_W, 64), 0, false>(value(__a).raw) << __b;
}

template <class _T, class _X> RHLS_OPERATOR _T as(const _X& __x) {
    if constexpr (Ours<_X>) return to_real<_T>(value(__x));
    else return __x;
}

#define RHLS_COMPARISON(op)                                                                            \
    template <class _A, class _B> requires Operands<_A, _B> || WithReal<_A, _B>                        \
    RHLS_OPERATOR bool operator op(const _A& __a, const _B& __b) {                                     \
        if constexpr (WithReal<_A, _B>) return as<double>(__a) op as<double>(__b);                     \
        else return Common<_A, _B>::of(__a) op Common<_A, _B>::of(__b);                                \
    }
RHLS_COMPARISON(==)
RHLS_COMPARISON(!=)
RHLS_COMPARISON(<)
RHLS_COMPARISON(<=)
RHLS_COMPARISON(>)
RHLS_COMPARISON(>=)
#undef RHLS_COMPARISON

// Beside a floating-point number, a number becomes one.
#define RHLS_WITH_REAL(op)                                                                             \
    template <class _A, class _B> requires WithReal<_A, _B>                                            \
    RHLS_OPERATOR auto operator op(const _A& __a, const _B& __b) {                                     \
        using _T = std::remove_cv_t<std::conditional_t<Real<_A>, _A, _B>>;                             \
        return as<_T>(__a) op as<_T>(__b);                                                             \
    }
RHLS_WITH_REAL(+)
RHLS_WITH_REAL(-)
RHLS_WITH_REAL(*)
RHLS_WITH_REAL(/)
#undef RHLS_WITH_REAL

template <class _T> concept Assignable = Ours<std::remove_reference_t<_T>>;

#define RHLS_ASSIGNING(op)                                                                             \
    template <Assignable _A, Source _B> RHLS_OPERATOR _A&& operator op##=(_A&& __a, const _B& __b) {   \
        __a = __a op __b;                                                                              \
        return static_cast<_A&&>(__a);                                                                 \
    }
RHLS_ASSIGNING(+)
RHLS_ASSIGNING(-)
RHLS_ASSIGNING(*)
RHLS_ASSIGNING(/)
RHLS_ASSIGNING(%)
RHLS_ASSIGNING(&)
RHLS_ASSIGNING(|)
RHLS_ASSIGNING(^)
RHLS_ASSIGNING(<<)
RHLS_ASSIGNING(>>)
#undef RHLS_ASSIGNING

// A C variable takes the exact result, converted.
#define RHLS_ASSIGNING(op)                                                                             \
    template <class _A, Fixed _B> requires(__is_arithmetic(_A))                                        \
    RHLS_OPERATOR _A& operator op##=(_A& __a, const _B& __b) { return __a = __a op __b; }
RHLS_ASSIGNING(+)
RHLS_ASSIGNING(-)
RHLS_ASSIGNING(*)
RHLS_ASSIGNING(/)
#undef RHLS_ASSIGNING

#define RHLS_STEPPING(op, assigning)                                                                   \
    template <Assignable _A> RHLS_OPERATOR _A&& operator op(_A&& __a) {                                \
        return static_cast<_A&&>(__a assigning true);                                                  \
    }                                                                                                  \
    template <Assignable _A> RHLS_OPERATOR auto operator op(_A&& __a, int) {                           \
        auto __before = +__a;                                                                          \
        __a assigning true;                                                                            \
        return __before;                                                                               \
    }
RHLS_STEPPING(++, +=)
RHLS_STEPPING(--, -=)
#undef RHLS_STEPPING

template <class _Traits, Ours _T>
std::basic_ostream<char, _Traits>& operator<<(std::basic_ostream<char, _Traits>& __out, const _T& __x) {
    if constexpr (Fixed<_T>) {
        // The precision always counts significant digits.
        auto __flags = __out.setf({}, __out.floatfield);
        __out << to_real<long double>(value(__x));
        __out.flags(__flags);
        return __out;
    } else {
        auto __base = __out.flags() & __out.basefield;
        int __radix = __base == __out.hex ? 16 : __base == __out.oct ? 8 : 10;
        const char* __prefix = !(__out.flags() & __out.showbase) || __radix == 10 ? "" : __radix == 16 ? "0x" : "0";
        return __out << __prefix + to_text(value(__x), __radix, false);
    }
}

template <class _Traits, Ours _T>
std::basic_istream<char, _Traits>& operator>>(std::basic_istream<char, _Traits>& __in, _T& __x) {
    if constexpr (Fixed<_T>) {
        if (double __number; __in >> __number) __x = __number;
    } else if (std::string __word; __in >> __word) {
        auto __base = __in.flags() & __in.basefield;
        __x = _T(__word.c_str(), __base == __in.hex ? 16 : __base == __in.oct ? 8 : 0);
    }
    return __in;
}

}  // namespace __rhls

#endif
