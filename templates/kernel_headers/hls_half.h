// The 16-bit floating-point type of IEEE 754, under the name that Vitis HLS gives it.
#ifndef RHLS_HLS_HALF_H
#define RHLS_HLS_HALF_H

typedef _Float16 half;

#ifdef __cplusplus
#include "ap_int.h"

#if __has_include(<ostream>)
// As a template, it gives way to the operator that a newer library has.
template <class _Traits, class _T> requires(__is_same(_T, half))
std::basic_ostream<char, _Traits>& operator<<(std::basic_ostream<char, _Traits>& __out, _T __x) {
    return __out << float(__x);
}
#endif
#endif

#endif
