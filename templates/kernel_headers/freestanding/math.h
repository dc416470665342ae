/* For a target without a C library: the functions that hardware has, for `double` and `float`. */
#ifndef RHLS_FREESTANDING_MATH_H
#define RHLS_FREESTANDING_MATH_H

#define HUGE_VAL __builtin_huge_val()
#define HUGE_VALF __builtin_huge_valf()
#ifndef INFINITY
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#endif

#define M_E 2.7182818284590452354
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4

#include "math_names.h"

#ifdef __cplusplus
extern "C" {
#endif

#define RHLS_DECLARE(name) double name(double); float name##f(float);
RHLS_UNARY_MATH(RHLS_DECLARE)
#undef RHLS_DECLARE
#define RHLS_DECLARE(name) double name(double, double); float name##f(float, float);
RHLS_BINARY_MATH(RHLS_DECLARE)
#undef RHLS_DECLARE

double fma(double, double, double);
float fmaf(float, float, float);
double frexp(double, int *);
float frexpf(float, int *);
double ldexp(double, int);
float ldexpf(float, int);
long lrint(double);
long lrintf(float);
long lround(double);
long lroundf(float);
double modf(double, double *);
float modff(float, float *);
double scalbn(double, int);
float scalbnf(float, int);

#ifndef __cplusplus

#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf_sign(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)

#else
}

// As in the standard, operands that are all `float` give a `float`, and an integer counts as a `double`.
template <class... _T> concept __rhls_mixed = ((__is_integral(_T) || __is_floating_point(_T)) && ...);

#define RHLS_OVERLOAD(name)                                 \
    inline float name(float __x) { return name##f(__x); }   \
    template <class _T> requires(__is_integral(_T)) double name(_T __x) { return name(double(__x)); }
RHLS_UNARY_MATH(RHLS_OVERLOAD)
#undef RHLS_OVERLOAD
#define RHLS_OVERLOAD(name)                                                   \
    inline float name(float __x, float __y) { return name##f(__x, __y); }     \
    template <class _T, class _U> requires __rhls_mixed<_T, _U> double name(_T __x, _U __y) { return name(double(__x), double(__y)); }
RHLS_BINARY_MATH(RHLS_OVERLOAD)
#undef RHLS_OVERLOAD
#define RHLS_OVERLOAD(name)                                           \
    inline bool name(float __x) { return __builtin_##name(__x); }     \
    inline bool name(double __x) { return __builtin_##name(__x); }
RHLS_MATH_TESTS(RHLS_OVERLOAD)
#undef RHLS_OVERLOAD

inline float fma(float __x, float __y, float __z) { return fmaf(__x, __y, __z); }
inline float frexp(float __x, int *__exponent) { return frexpf(__x, __exponent); }
inline float ldexp(float __x, int __exponent) { return ldexpf(__x, __exponent); }
inline long lrint(float __x) { return lrintf(__x); }
inline long lround(float __x) { return lroundf(__x); }
inline float modf(float __x, float *__whole) { return modff(__x, __whole); }
inline float scalbn(float __x, int __exponent) { return scalbnf(__x, __exponent); }
template <class _T> int fpclassify(_T __x) { return __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, __x); }

#endif

#endif
