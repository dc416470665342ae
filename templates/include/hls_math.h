// The mathematical functions under the names that Vitis HLS gives them, for `float` and `double`.
#ifndef RHLS_HLS_MATH_H
#define RHLS_HLS_MATH_H

#include "ap_fixed.h"

namespace hls {

#define RHLS_FUNCTION(name) \
    using std::name;        \
    using ::name##f;
RHLS_FUNCTION(acos) RHLS_FUNCTION(asin) RHLS_FUNCTION(atan) RHLS_FUNCTION(atan2) RHLS_FUNCTION(cbrt)
RHLS_FUNCTION(ceil) RHLS_FUNCTION(copysign) RHLS_FUNCTION(cos) RHLS_FUNCTION(cosh) RHLS_FUNCTION(erf)
RHLS_FUNCTION(exp) RHLS_FUNCTION(exp2) RHLS_FUNCTION(expm1) RHLS_FUNCTION(fabs) RHLS_FUNCTION(floor)
RHLS_FUNCTION(fma) RHLS_FUNCTION(fmax) RHLS_FUNCTION(fmin) RHLS_FUNCTION(fmod) RHLS_FUNCTION(hypot)
RHLS_FUNCTION(ldexp) RHLS_FUNCTION(log) RHLS_FUNCTION(log10) RHLS_FUNCTION(log1p) RHLS_FUNCTION(log2)
RHLS_FUNCTION(pow) RHLS_FUNCTION(rint) RHLS_FUNCTION(round) RHLS_FUNCTION(sin) RHLS_FUNCTION(sinh)
RHLS_FUNCTION(sqrt) RHLS_FUNCTION(tan) RHLS_FUNCTION(tanh) RHLS_FUNCTION(trunc)
#undef RHLS_FUNCTION
using std::abs, std::isfinite, std::isinf, std::isnan, std::signbit;

template <__rhls::Real _T> RHLS_OPERATOR _T recip(_T __x) { return 1 / __x; }
template <__rhls::Real _T> RHLS_OPERATOR _T rsqrt(_T __x) { return 1 / sqrt(__x); }
template <__rhls::Ours _T> RHLS_OPERATOR _T abs(const _T& __x) { return __x < 0 ? _T(-__x) : __x; }

}  // namespace hls

#endif
