// The mathematical functions under the names that Vitis HLS gives them, for `float` and `double`.
#ifndef RHLS_HLS_MATH_H
#define RHLS_HLS_MATH_H

#include "ap_fixed.h"

namespace hls {

// Vitis computes on integers and fixed point in their own types, so `hls::sqrt(10)` is 3 there. Going by way of
// `double` would give other values.
#define RHLS_FUNCTION(name)                                                                              \
    template <class... _T> requires(__rhls::Real<_T> || ...) RHLS_OPERATOR auto name(_T... __operands) { \
        return std::name(__operands...);                                                                 \
    }                                                                                                    \
    template <class... _T> requires(!(__rhls::Real<_T> || ...)) void name(_T...) __attribute__((         \
        unavailable("rhls has this function only for `float` and `double`: convert the argument")));     \
    using ::name##f;
RHLS_FUNCTION(acos) RHLS_FUNCTION(asin) RHLS_FUNCTION(atan) RHLS_FUNCTION(atan2) RHLS_FUNCTION(cbrt)
RHLS_FUNCTION(ceil) RHLS_FUNCTION(copysign) RHLS_FUNCTION(cos) RHLS_FUNCTION(cosh) RHLS_FUNCTION(erf)
RHLS_FUNCTION(exp) RHLS_FUNCTION(exp2) RHLS_FUNCTION(expm1) RHLS_FUNCTION(fabs) RHLS_FUNCTION(floor)
RHLS_FUNCTION(fma) RHLS_FUNCTION(fmax) RHLS_FUNCTION(fmin) RHLS_FUNCTION(fmod) RHLS_FUNCTION(hypot)
RHLS_FUNCTION(ldexp) RHLS_FUNCTION(log) RHLS_FUNCTION(log10) RHLS_FUNCTION(log1p) RHLS_FUNCTION(log2)
RHLS_FUNCTION(pow) RHLS_FUNCTION(rint) RHLS_FUNCTION(round) RHLS_FUNCTION(sin) RHLS_FUNCTION(sinh)
RHLS_FUNCTION(sqrt) RHLS_FUNCTION(tan) RHLS_FUNCTION(tanh) RHLS_FUNCTION(trunc)
#undef RHLS_FUNCTION
using std::isfinite, std::isinf, std::isnan, std::signbit;

template <__rhls::Real _T> RHLS_OPERATOR _T recip(_T __x) { return 1 / __x; }
template <__rhls::Real _T> RHLS_OPERATOR _T rsqrt(_T __x) { return 1 / sqrt(__x); }
template <__rhls::Real _T> RHLS_OPERATOR _T abs(_T __x) { return std::abs(__x); }
template <class _T> requires(__is_integral(_T)) RHLS_OPERATOR _T abs(_T __x) { return __x < 0 ? _T(-__x) : __x; }
// Vitis clears the sign bit of the negation, which makes 0 of the most negative number.
template <__rhls::Ours _T> RHLS_OPERATOR _T abs(const _T& __x) {
    _T __size = __x < 0 ? _T(-__x) : __x;
    return __size < 0 ? _T(0) : __size;
}

}  // namespace hls

#endif
