// Fixed-point numbers, with the interface that Vitis HLS documents.
#ifndef RHLS_AP_FIXED_H
#define RHLS_AP_FIXED_H

#include "ap_int.h"

// `_W` bits, `_I` of them above the point. `_Q`, `_O` and `_N` say how a value that is stored rounds and overflows.
template <int _W, int _I, bool _S, ap_q_mode _Q, ap_o_mode _O, int _N> struct ap_fixed_base : __rhls::Number<_W, _S> {
    static constexpr int iwidth = _I;
    static constexpr ap_q_mode qmode = _Q;
    static constexpr ap_o_mode omode = _O;

    ap_fixed_base() = default;
    template <__rhls::Source _T> RHLS_OPERATOR ap_fixed_base(const _T& __x) {
        this->__set(__rhls::convert<_W, _S, _W - _I, _Q, _O, _N>(__x));
    }
    constexpr ap_fixed_base(const char* __text, int __radix = 0) {
        auto __exact = __rhls::from_text<_W, _W - _I>(__text, __radix);
        this->__set(__rhls::limit<_W, _S, _O, _N>(__rhls::quantize<_W - _I, _Q>(__exact)));
    }
    // As templates, these leave the type trivial to copy.
    template <class _T> requires(__is_convertible(const _T&, ap_fixed_base))
    RHLS_OPERATOR ap_fixed_base& operator=(const _T& __x) {
        this->V = ap_fixed_base(__x).V;
        return *this;
    }
    template <__rhls::Source _T> RHLS_OPERATOR void operator=(const _T& __x) volatile { this->V = ap_fixed_base(__x).V; }

    RHLS_OPERATOR __rhls::Value<_W, _S, _W - _I> __value() const { return {this->__get()}; }
    RHLS_CONVERSIONS
    template <class _T> requires(__is_arithmetic(_T)) RHLS_OPERATOR operator _T() const { return __to<_T>(); }
    RHLS_OPERATOR ap_int_base<__rhls::larger(_I, 1), _S> to_ap_int_base() const { return *this; }
    RHLS_OPERATOR auto to_ap_int() const { return to_ap_int_base(); }
    RHLS_OPERATOR void setBits(unsigned long long __bits) { this->__set(__bits); }
};

template <int _W, int _I, ap_q_mode _Q = AP_TRN, ap_o_mode _O = AP_WRAP, int _N = 0>
using ap_fixed = ap_fixed_base<_W, _I, true, _Q, _O, _N>;
template <int _W, int _I, ap_q_mode _Q = AP_TRN, ap_o_mode _O = AP_WRAP, int _N = 0>
using ap_ufixed = ap_fixed_base<_W, _I, false, _Q, _O, _N>;

#endif
