// Integers of any width, with the interface that Vitis HLS documents.
#ifndef RHLS_AP_INT_H
#define RHLS_AP_INT_H

// Programs written for Vitis count on getting these.
#include <cassert>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>

#include "rhls/operators.h"

typedef long long ap_slong;
typedef unsigned long long ap_ulong;

template <int _W, bool _S> struct ap_int_base : __rhls::Number<_W, _S> {
    ap_int_base() = default;
    template <__rhls::Source _T> RHLS_OPERATOR ap_int_base(const _T& __x) {
        this->__set(__rhls::convert<_W, _S, 0, AP_TRN_ZERO, AP_WRAP, 0>(__x));
    }
    constexpr ap_int_base(const char* __text, int __radix = 0) {
        this->__set(__rhls::quantize<0, AP_TRN_ZERO>(__rhls::from_text<_W, 0>(__text, __radix)).raw);
    }
    // As templates, these leave the type trivial to copy.
    template <class _T> requires(__is_convertible(const _T&, ap_int_base))
    RHLS_OPERATOR ap_int_base& operator=(const _T& __x) {
        this->V = ap_int_base(__x).V;
        return *this;
    }
    template <__rhls::Source _T> RHLS_OPERATOR void operator=(const _T& __x) volatile { this->V = ap_int_base(__x).V; }

    RHLS_OPERATOR __rhls::Value<_W, _S> __value() const { return {this->__get()}; }
    RHLS_INTEGER_CONVERSIONS(_W, _S)

    template <class _T> RHLS_OPERATOR auto concat(_T&& __low) { return (*this, static_cast<_T&&>(__low)); }
    template <class _T> RHLS_OPERATOR auto concat(_T&& __low) const { return (*this, static_cast<_T&&>(__low)); }

    RHLS_OPERATOR ap_int_base& reverse() {
        this->__set(__rhls::reversed<_W>(this->__bits()));
        return *this;
    }
    RHLS_OPERATOR ap_int_base& lrotate(int __by) {
        this->__set(__rhls::shift_left<_W>(this->__bits(), __by) | __rhls::shift_right<_W>(this->__bits(), _W - __by));
        return *this;
    }
    RHLS_OPERATOR ap_int_base& rrotate(int __by) { return lrotate(_W - __by); }
};

template <int _W> using ap_int = ap_int_base<_W, true>;
template <int _W> using ap_uint = ap_int_base<_W, false>;

#include "ap_fixed.h"

#endif
