/* The functions of <math.h> that hardware has. */
#pragma once

/* Each list applies `each` to the names of one type of function. */
#define RHLS_UNARY_MATH(each)                                                                                       \
    each(acos) each(acosh) each(asin) each(asinh) each(atan) each(atanh) each(cbrt) each(ceil) each(cos) each(cosh) \
    each(erf) each(erfc) each(exp) each(exp10) each(exp2) each(expm1) each(fabs) each(floor) each(lgamma) each(log) \
    each(log10) each(log1p) each(log2) each(nearbyint) each(rint) each(round) each(roundeven) each(sin) each(sinh)  \
    each(sqrt) each(tan) each(tanh) each(tgamma) each(trunc)
#define RHLS_BINARY_MATH(each)                                                                                      \
    each(atan2) each(copysign) each(fdim) each(fmax) each(fmin) each(fmod) each(hypot) each(nextafter) each(pow)    \
    each(remainder)
#define RHLS_OTHER_MATH(each) each(fma) each(frexp) each(ldexp) each(lrint) each(lround) each(modf) each(scalbn)
#define RHLS_MATH_TESTS(each) each(isfinite) each(isinf) each(isnan) each(isnormal) each(signbit)
