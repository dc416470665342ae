// The functions of `hls_math.h` for integers and fixed-point numbers, with the result types that Vitis HLS gives them.
#ifndef RHLS_FIXED_MATH_H
#define RHLS_FIXED_MATH_H

#include "../ap_fixed.h"
#include "elementary.h"

namespace __rhls::math {

template <class _T> RHLS_OPERATOR auto plain(const _T& __x) {
    if constexpr (Ours<_T>) return copy_of(__x);
    else if constexpr (__is_enum(_T) || __is_same(_T, bool)) return +__x;
    else return __x;
}
// The type of a result for an operand `_T`.
template <class _T> using Plain = decltype(plain(std::declval<const _T&>()));

// Vitis wants two operands of one type. Others get a type that holds both.
template <class _A, class _B> RHLS_OPERATOR auto common(_A __a, _B __b) {
    if constexpr (__is_same(_A, _B)) return __a;
    else if constexpr (BuiltIn<_A> && BuiltIn<_B>) return __a + __b;
    else return __a | __b;
}
template <class _A, class _B> using Both = decltype(common(std::declval<Plain<_A>>(), std::declval<Plain<_B>>()));

// The bits of `_T` above the point without the sign, and those below it, as `elementary.h` wants them.
template <class _T> constexpr int whole_of = larger(ValueOf<_T>::whole - ValueOf<_T>::is_signed, 1);
template <class _T> constexpr int fraction_of = larger(ValueOf<_T>::fraction, 0);
template <class _T> RHLS_OPERATOR auto exact(const _T& __x) {
    constexpr bool __has_sign = ValueOf<_T>::is_signed;
    return cut<whole_of<_T> + __has_sign, fraction_of<_T>, __has_sign>(value(__x));
}

// The `_T` that is nearest to `__x`.
template <class _T, class _V> RHLS_OPERATOR _T nearest(_V __x) {
    using _To = ValueOf<_T>;
    auto __bits = fit<_To::width, _To::is_signed, _To::fraction, AP_RND, AP_SAT, 0>(__x);
    if constexpr (Ours<_T>) return with_bits<_T>(__bits);
    else return _T(__bits);
}
// `__x` as an assignment would leave it in a `_T`.
template <class _T, class _V> RHLS_OPERATOR _T stored(_V __x) { return _T(number<true, _V>(__x)); }

// The logarithm of what is not positive is the lowest number.
template <class _T, class _X, class _V> RHLS_OPERATOR auto log_or_lowest(_X __operand, _V __logarithm) {
    return either(zero < __operand, __logarithm, zero - scaled<whole_of<_T>>(one));
}

// A fixed-point sine, or an angle of at most a half turn, keeps the operand's fraction bits.
template <class _T, int _I, bool _S = ValueOf<_T>::is_signed>
using WithWhole = std::conditional_t<Fixed<_T>, FixedType<fraction_of<_T> + _I, _I, _S>, _T>;
// An arc tangent keeps the operand's width instead.
template <class _T, int _I, class _V = ValueOf<_T>>
using Narrowed = std::conditional_t<Fixed<_T>, FixedType<_V::width, _I, _V::is_signed>,
                                    std::conditional_t<Ours<_T>, IntegerType<_I - !_V::is_signed, _V::is_signed>, _T>>;

// The rest of `__x / __y` with the quotient rounded towards zero, or 0 if there is no quotient.
template <class _X, class _Y> RHLS_OPERATOR auto modulus(_X __x, _Y __y) {
    using _C = Common<decltype(magnitude(__x)), decltype(magnitude(__y))>;
    auto __rest = __y.raw == 0 ? Unsigned<_C::width>(0) : _C::of(magnitude(__x)) % _C::of(magnitude(__y));
    return negated_if(__x.raw < 0, Value<_C::width, false, _C::fraction>{__rest});
}

// The exponent of the leading bit.
template <class _V> RHLS_OPERATOR auto leading_exponent(_V __x) {
    return make_value<bits_of(_V::width) + 1, true, 0>(_V::whole - 1 - leading_zeros<_V::width>(magnitude(__x).raw));
}

// In each definition, `__x` and `__y` are the operands' exact values, `_T` is their type, and `_R` is that of the result,
// which has `_Whole` and `_F` bits. `store` is `nearest` or `stored`.
namespace functions {

#define RHLS_UNARY(name, result, store, ...)                                                  \
    template <Operand _A> RHLS_OPERATOR auto name(const _A& __a) {                            \
        using _T = Plain<_A>;                                                                 \
        using _R = result;                                                                    \
        [[maybe_unused]] constexpr int _Whole = whole_of<_R>, _F = fraction_of<_R>;           \
        auto __x = exact(__a);                                                                \
        return store<_R>(__VA_ARGS__);                                                        \
    }
#define RHLS_BINARY(name, result, store, ...)                                                 \
    template <Operand _A, Operand _B> RHLS_OPERATOR auto name(const _A& __a, const _B& __b) { \
        using _T [[maybe_unused]] = Both<_A, _B>;                                             \
        using _R = result;                                                                    \
        [[maybe_unused]] constexpr int _Whole = whole_of<_R>, _F = fraction_of<_R>;           \
        auto __x = exact(__a);                                                                \
        auto __y = exact(__b);                                                                \
        return store<_R>(__VA_ARGS__);                                                        \
    }

RHLS_UNARY(floor, _T, stored, quantize<0, AP_TRN>(__x))
RHLS_UNARY(ceil, _T, stored, zero - quantize<0, AP_TRN>(zero - __x))
RHLS_UNARY(trunc, _T, stored, quantize<0, AP_TRN_ZERO>(__x))
RHLS_UNARY(round, _T, stored, quantize<0, AP_RND_INF>(__x))
RHLS_UNARY(rint, _T, stored, quantize<0, AP_RND_CONV>(__x))
RHLS_UNARY(nearbyint, _T, stored, quantize<0, AP_RND_CONV>(__x))
RHLS_UNARY(fract, _T, stored, __x - quantize<0, AP_TRN>(__x))
template <Operand _A> RHLS_OPERATOR long lround(const _A& __a) { return quantize<0, AP_RND_INF>(value(__a)).raw; }
template <Operand _A> RHLS_OPERATOR long long llround(const _A& __a) { return quantize<0, AP_RND_INF>(value(__a)).raw; }
template <Operand _A> RHLS_OPERATOR long lrint(const _A& __a) { return quantize<0, AP_RND_CONV>(value(__a)).raw; }
template <Operand _A> RHLS_OPERATOR long long llrint(const _A& __a) { return quantize<0, AP_RND_CONV>(value(__a)).raw; }
template <Operand _A> RHLS_OPERATOR _A modf(const _A& __a, _A* __whole) {
    _A __fraction = stored<_A>(exact(__a) - quantize<0, AP_TRN_ZERO>(exact(__a)));
    *__whole = functions::trunc(__a);
    return __fraction;
}

template <Operand _A> RHLS_OPERATOR bool signbit(const _A& __a) { return value(__a).raw < 0; }
RHLS_BINARY(copysign, _T, stored, negated_if(__y.raw < 0, magnitude(__x)))
RHLS_BINARY(fmax, _T, stored, either(__x < __y, __y, __x))
RHLS_BINARY(fmin, _T, stored, either(__y < __x, __y, __x))
RHLS_BINARY(maxmag, _T, stored, either(magnitude(__x) < magnitude(__y), __y, __x))
RHLS_BINARY(minmag, _T, stored, either(magnitude(__y) < magnitude(__x), __y, __x))
RHLS_BINARY(fdim, _T, stored, either(__y < __x, __x - __y, zero))
RHLS_BINARY(nextafter, Plain<_A>, nearest,
            __x + scaled<-ValueOf<_A>::fraction>(Value<2, true>{Signed<2>((__x < __y) - (__y < __x))}))
RHLS_BINARY(fmod, _T, stored, modulus(__x, __y))
RHLS_BINARY(divide, _T, nearest, either(__y.raw == 0, zero, quotient<_Whole, _F>(__x, __y)))
template <Operand _A, Operand _B, Operand _C> RHLS_OPERATOR auto fma(const _A& __a, const _B& __b, const _C& __c) {
    return stored<Both<Both<_A, _B>, _C>>(value(__a) * value(__b) + value(__c));
}
template <Operand _A, Operand _B, Operand _C> RHLS_OPERATOR auto mad(const _A& __a, const _B& __b, const _C& __c) {
    return functions::fma(__a, __b, __c);
}
RHLS_BINARY(ldexp, Plain<_A>, stored, shifted<true>(__x, __y))
RHLS_BINARY(scalbn, Plain<_A>, stored, shifted<true>(__x, __y))

RHLS_UNARY(recip, _T, nearest, either(__x.raw == 0, zero, quotient<_Whole, _F>(one, __x)))
RHLS_UNARY(sqrt, _T, nearest, root<_F + 1>(__x))
RHLS_UNARY(rsqrt, _T, nearest, either(zero < __x, root<_F + 1>(quotient<_F + 1, 2 * _F + 2>(one, __x)), zero))
RHLS_UNARY(cbrt, _T, nearest, math::cbrt<_F>(__x))
RHLS_BINARY(hypot, _T, nearest, root<_F + 1>(__x * __x + __y * __y))

RHLS_UNARY(exp2, _T, nearest, math::exp2<_Whole, _F>(__x))
RHLS_UNARY(exp, _T, nearest, math::exp2<_Whole, _F>(natural_exponent<_Whole, _F>(__x)))
RHLS_UNARY(exp10, _T, nearest, math::exp2<_Whole, _F>(decimal_exponent<_Whole, _F>(__x)))
RHLS_UNARY(expm1, _T, nearest, math::exp2<_Whole + 1, _F>(natural_exponent<_Whole + 1, _F>(__x)) - one)
RHLS_UNARY(log2, _T, nearest, log_or_lowest<_T>(__x, math::log2<_F>(__x)))
RHLS_UNARY(log, _T, nearest, log_or_lowest<_T>(__x, math::log<_F>(__x)))
RHLS_UNARY(log10, _T, nearest, log_or_lowest<_T>(__x, math::log10<_F>(__x)))
RHLS_UNARY(log1p, _T, nearest, log_or_lowest<_T>(one + __x, math::log<_F>(one + __x)))
RHLS_UNARY(logb, _T, nearest, log_or_lowest<_T>(magnitude(__x), leading_exponent(__x)))
RHLS_UNARY(ilogb, _T, nearest, log_or_lowest<_T>(magnitude(__x), leading_exponent(__x)))

template <class _A, class _B> using PowerType = std::conditional_t<Fixed<_B>, Both<_A, _B>, Plain<_A>>;
#define RHLS_POWER PowerType<_A, _B>
RHLS_BINARY(pow, RHLS_POWER, nearest, math::pow<_Whole, _F>(__x, __y))
RHLS_BINARY(pown, RHLS_POWER, nearest, math::pow<_Whole, _F>(__x, __y))
RHLS_BINARY(powr, RHLS_POWER, nearest, math::pow<_Whole, _F>(__x, __y))
#undef RHLS_POWER

RHLS_UNARY(sinh, _T, nearest, negated_if(__x.raw < 0, rising_half<_Whole, _F>(__x) - falling_half<_F>(__x)))
RHLS_UNARY(cosh, _T, nearest, rising_half<_Whole, _F>(__x) + falling_half<_F>(__x))
RHLS_UNARY(tanh, _T, nearest, math::tanh<_F>(__x))
RHLS_UNARY(asinh, _T, nearest, negated_if(__x.raw < 0, math::log<_F>(magnitude(__x) + root<_F + 4>(__x * __x + one))))
RHLS_UNARY(acosh, _T, nearest, either(__x < one, zero, math::log<_F>(__x + root<_F + 4>(__x * __x - one))))
RHLS_UNARY(atanh, _T, nearest,
           either(magnitude(__x) < one, scaled<-1>(math::log<_F>(one + __x) - math::log<_F>(one - __x)),
                  negated_if(__x.raw < 0, scaled<_Whole>(one))))

template <class _T> using Sine = WithWhole<_T, 2>;
template <class _T> using SineOfTurns = std::conditional_t<Fixed<_T>, Narrowed<_T, 2>, _T>;
template <class _T> using Arc = WithWhole<_T, 3, true>;
template <class _T> using ArcTangent = Narrowed<_T, 2>;
template <class _T> using Bearing = Narrowed<_T, 3>;
RHLS_UNARY(sin, Sine<_T>, nearest, direction<_F>(__x).sine)
RHLS_UNARY(cos, Sine<_T>, nearest, direction<_F>(__x).cosine)
RHLS_UNARY(tan, _T, nearest, math::tan<_Whole, _F>(__x))
RHLS_UNARY(sinpi, SineOfTurns<_T>, nearest, direction_of_quadrants<_F>(scaled<1>(__x)).sine)
RHLS_UNARY(cospi, SineOfTurns<_T>, nearest, direction_of_quadrants<_F>(scaled<1>(__x)).cosine)
RHLS_UNARY(asin, Arc<_T>, nearest, math::asin<_F>(__x))
RHLS_UNARY(acos, Arc<_T>, nearest, math::acos<_F>(__x))
RHLS_UNARY(atan, ArcTangent<_T>, nearest, math::atan2<_F>(__x, one))
RHLS_BINARY(atan2, Bearing<_T>, nearest, math::atan2<_F>(__x, __y))
template <Operand _A, Operand _R> RHLS_OPERATOR void sincos(const _A& __a, _R* __sine, _R* __cosine) {
    auto __both = direction<fraction_of<_R>>(exact(__a));
    *__sine = nearest<_R>(__both.sine);
    *__cosine = nearest<_R>(__both.cosine);
}

#undef RHLS_UNARY
#undef RHLS_BINARY

}  // namespace functions
}  // namespace __rhls::math

// Not a `using namespace`, whose names the functions of floating point in `hls` would hide.
namespace hls {
#define RHLS_EXPORT(name) using __rhls::math::functions::name;
RHLS_EXPORT(acos) RHLS_EXPORT(acosh) RHLS_EXPORT(asin) RHLS_EXPORT(asinh) RHLS_EXPORT(atan) RHLS_EXPORT(atan2)
RHLS_EXPORT(atanh) RHLS_EXPORT(cbrt) RHLS_EXPORT(ceil) RHLS_EXPORT(copysign) RHLS_EXPORT(cos) RHLS_EXPORT(cosh)
RHLS_EXPORT(cospi) RHLS_EXPORT(divide) RHLS_EXPORT(exp) RHLS_EXPORT(exp10) RHLS_EXPORT(exp2) RHLS_EXPORT(expm1)
RHLS_EXPORT(fdim) RHLS_EXPORT(floor) RHLS_EXPORT(fma) RHLS_EXPORT(fmax) RHLS_EXPORT(fmin) RHLS_EXPORT(fmod)
RHLS_EXPORT(fract) RHLS_EXPORT(hypot) RHLS_EXPORT(ilogb) RHLS_EXPORT(ldexp) RHLS_EXPORT(llrint) RHLS_EXPORT(llround)
RHLS_EXPORT(log) RHLS_EXPORT(log10) RHLS_EXPORT(log1p) RHLS_EXPORT(log2) RHLS_EXPORT(logb) RHLS_EXPORT(lrint)
RHLS_EXPORT(lround) RHLS_EXPORT(mad) RHLS_EXPORT(maxmag) RHLS_EXPORT(minmag) RHLS_EXPORT(modf) RHLS_EXPORT(nearbyint)
RHLS_EXPORT(nextafter) RHLS_EXPORT(pow) RHLS_EXPORT(pown) RHLS_EXPORT(powr) RHLS_EXPORT(recip) RHLS_EXPORT(rint)
RHLS_EXPORT(round) RHLS_EXPORT(rsqrt) RHLS_EXPORT(scalbn) RHLS_EXPORT(signbit) RHLS_EXPORT(sin) RHLS_EXPORT(sincos)
RHLS_EXPORT(sinh) RHLS_EXPORT(sinpi) RHLS_EXPORT(sqrt) RHLS_EXPORT(tan) RHLS_EXPORT(tanh) RHLS_EXPORT(trunc)
#undef RHLS_EXPORT
}  // namespace hls

#endif
