// The mathematical functions under the names that Vitis HLS gives them. Those of integers and fixed point are
// in `rhls/fixed_math.h`.
#ifndef RHLS_HLS_MATH_H
#define RHLS_HLS_MATH_H

#include "ap_fixed.h"
#include "hls_half.h"
#include "rhls/fixed_math.h"
#include "utils/x_hls_utils.h"

// A function of `half` is that of `float`, rounded.
namespace __rhls {
template <class _T> RHLS_OPERATOR auto widened(_T __x) {
    if constexpr (__is_same(_T, half)) return float(__x);
    else return __x;
}
template <class... _Operands, class _T> RHLS_OPERATOR auto narrowed(_T __x) {
    if constexpr ((__is_same(_Operands, half) || ...) && __is_same(_T, float) && !(__is_same(_Operands, float) || ...)) return half(__x);
    else return __x;
}
}  // namespace __rhls

namespace hls {

#define RHLS_FUNCTION(name)                                                                              \
    template <class... _T> requires(__rhls::Real<_T> || ...) RHLS_OPERATOR auto name(_T... __operands) { \
        return __rhls::narrowed<_T...>(std::name(__rhls::widened(__operands)...));                       \
    }                                                                                                    \
    using ::name##f;
RHLS_FUNCTION(acos) RHLS_FUNCTION(asin) RHLS_FUNCTION(atan) RHLS_FUNCTION(atan2) RHLS_FUNCTION(cbrt)
RHLS_FUNCTION(ceil) RHLS_FUNCTION(copysign) RHLS_FUNCTION(cos) RHLS_FUNCTION(cosh) RHLS_FUNCTION(erf)
RHLS_FUNCTION(exp) RHLS_FUNCTION(exp2) RHLS_FUNCTION(expm1) RHLS_FUNCTION(fabs) RHLS_FUNCTION(floor)
RHLS_FUNCTION(fma) RHLS_FUNCTION(fmax) RHLS_FUNCTION(fmin) RHLS_FUNCTION(fmod) RHLS_FUNCTION(hypot)
RHLS_FUNCTION(ldexp) RHLS_FUNCTION(log) RHLS_FUNCTION(log10) RHLS_FUNCTION(log1p) RHLS_FUNCTION(log2)
RHLS_FUNCTION(pow) RHLS_FUNCTION(rint) RHLS_FUNCTION(round) RHLS_FUNCTION(sin) RHLS_FUNCTION(sinh)
RHLS_FUNCTION(sqrt) RHLS_FUNCTION(tan) RHLS_FUNCTION(tanh) RHLS_FUNCTION(trunc)
RHLS_FUNCTION(acosh) RHLS_FUNCTION(asinh) RHLS_FUNCTION(atanh) RHLS_FUNCTION(erfc) RHLS_FUNCTION(fdim)
RHLS_FUNCTION(frexp) RHLS_FUNCTION(lgamma) RHLS_FUNCTION(lrint) RHLS_FUNCTION(lround) RHLS_FUNCTION(modf)
RHLS_FUNCTION(nearbyint) RHLS_FUNCTION(nextafter) RHLS_FUNCTION(remainder) RHLS_FUNCTION(scalbn) RHLS_FUNCTION(tgamma)
#undef RHLS_FUNCTION
using std::isfinite, std::isinf, std::isnan;
RHLS_OPERATOR bool isfinite(half __x) { return __builtin_isfinite(__x); }
RHLS_OPERATOR bool isinf(half __x) { return __builtin_isinf(__x); }
RHLS_OPERATOR bool isnan(half __x) { return __builtin_isnan(__x); }

// Vitis computes on integers and fixed point in their own types, so going by way of `double` would give other values.
#define RHLS_REFUSED(name)                                                                               \
    template <__rhls::Operand _T, class... _U> requires(!(__rhls::Real<_U> || ...)) void name(_T, _U...) \
        __attribute__((unavailable("rhls has this function only for `float` and `double`: convert the argument")));
RHLS_REFUSED(erf) RHLS_REFUSED(erfc) RHLS_REFUSED(frexp) RHLS_REFUSED(lgamma) RHLS_REFUSED(remainder) RHLS_REFUSED(tgamma)
#undef RHLS_REFUSED

template <class _T> RHLS_OPERATOR _T max(_T __a, _T __b) { return __a > __b ? __a : __b; }
template <class _T> RHLS_OPERATOR _T min(_T __a, _T __b) { return __a < __b ? __a : __b; }

template <__rhls::Real _T> RHLS_OPERATOR bool signbit(_T __x) { return std::signbit(__rhls::widened(__x)); }
template <__rhls::Real _T> RHLS_OPERATOR void sincos(_T __x, _T* __sine, _T* __cosine) {
    *__sine = hls::sin(__x);
    *__cosine = hls::cos(__x);
}
RHLS_OPERATOR float recipf(float __x) { return 1 / __x; }
[[gnu::always_inline, gnu::nodebug]] inline float rsqrtf(float __x) { return 1 / sqrtf(__x); }
[[gnu::always_inline, gnu::nodebug]] inline void sincosf(float __x, float* __sine, float* __cosine) { sincos(__x, __sine, __cosine); }
template <__rhls::Real _T> RHLS_OPERATOR _T recip(_T __x) { return 1 / __x; }
template <__rhls::Real _T> RHLS_OPERATOR _T rsqrt(_T __x) { return 1 / sqrt(__x); }
template <__rhls::Real _T> RHLS_OPERATOR _T abs(_T __x) { return std::abs(__rhls::widened(__x)); }
template <class _T> requires(__is_integral(_T)) RHLS_OPERATOR _T abs(_T __x) { return __x < 0 ? _T(-__x) : __x; }
// Vitis clears the sign bit of the negation, which makes 0 of the most negative number.
template <__rhls::Ours _T> RHLS_OPERATOR _T abs(const _T& __x) {
    _T __size = __x < 0 ? _T(-__x) : __x;
    return __size < 0 ? _T(0) : __size;
}
template <__rhls::Operand _T> RHLS_OPERATOR auto fabs(const _T& __x) { return hls::abs(__rhls::math::plain(__x)); }

}  // namespace hls

#endif
