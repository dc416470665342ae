// Integers of any width, with the interface and the values that they have in Vitis HLS.
#ifndef RHLS_AP_INT_H
#define RHLS_AP_INT_H

// Programs written for Vitis count on getting these. Without `math.h` and `stdlib.h`, `abs(x)` would take an `int`.
#include <math.h>
#include <stdlib.h>

#include <algorithm>
#include <cassert>
#include <climits>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <limits>

#include "rhls/complex.h"
#include "rhls/operators.h"
#include "rhls/parse.h"

typedef long long ap_slong;
typedef unsigned long long ap_ulong;

enum BaseMode { AP_BIN = 2, AP_OCT = 8, AP_DEC = 10, AP_HEX = 16 };

// The assignments of `type`. As templates, they leave it trivial to copy.
#define RHLS_ASSIGNMENTS(type)                                                                        \
    template <class _T> requires std::is_convertible_v<const _T&, type>                               \
    RHLS_OPERATOR type& operator=(const _T& __x) {                                                    \
        this->V = type(__x).V;                                                                        \
        return *this;                                                                                 \
    }                                                                                                 \
    template <__rhls::Source _T> RHLS_OPERATOR void operator=(const _T& __x) volatile { this->V = type(__x).V; }

// The members of `type`, which only gives its `Base` a name. Inherited constructors would show up in reports.
#define RHLS_NAMED_NUMBER(type)                                                                       \
    type() = default;                                                                                 \
    RHLS_OPERATOR type(const Base& __x) : Base(__x) {}                                                \
    template <__rhls::Source _T> RHLS_OPERATOR type(const _T& __x) : Base(__x) {}                     \
    template <__rhls::Wrapper _T> RHLS_OPERATOR explicit type(const _T& __x) : Base(+__x) {}          \
    RHLS_OPERATOR type(const char* __text, int __radix = 0) : Base(__text, __radix) {}                \
    RHLS_ASSIGNMENTS(type)

// The types of the operators' results, for the operands `left` and `right`.
#define RHLS_RESULT_TYPES(left, right)                                                                \
    using plus = decltype(std::declval<left>() + std::declval<right>());                              \
    using minus = decltype(std::declval<left>() - std::declval<right>());                             \
    using mult = decltype(std::declval<left>() * std::declval<right>());                              \
    using div = decltype(std::declval<left>() / std::declval<right>());                               \
    using logic = decltype(std::declval<left>() & std::declval<right>());                             \
    using arg1 = decltype(+std::declval<left>());

template <int _W, bool _S> struct ap_int_base : __rhls::Number<_W, _S> {
    static constexpr __rhls::Kind __kind = __rhls::Kind::integer;
    using RetType = __rhls::Native<_S>;
    template <int _W2, bool _S2> struct RType {
        using _Other = ap_int_base<_W2, _S2>;
        RHLS_RESULT_TYPES(ap_int_base, _Other)
        using mod = decltype(std::declval<ap_int_base>() % std::declval<_Other>());
    };

    ap_int_base() = default;
    template <__rhls::Source _T> RHLS_OPERATOR ap_int_base(const _T& __x) { this->__set(__rhls::whole_bits<_W>(__x)); }
    RHLS_OPERATOR ap_int_base(const char* __text, int __radix = 0) {
        this->__set(__rhls::quantize<0, AP_TRN_ZERO>(__rhls::from_text<_W, 0, false>(__text, __radix)).raw);
    }
    RHLS_ASSIGNMENTS(ap_int_base)

    RHLS_OPERATOR __rhls::Value<_W, _S> __value() const { return {this->__get()}; }
    RHLS_OPERATOR __rhls::Value<_W, _S> __value() const volatile { return {__rhls::wrap<_W, _S>(this->V)}; }
    RHLS_INTEGER_CONVERSIONS(_W, _S)
    RHLS_TEXT(std::string to_string(int __radix = 2, bool __with_sign = _S) const {
        return __rhls::integer_text(__value(), __radix, __with_sign);
    })

    RHLS_OPERATOR __rhls::IntegerType<_W, _S> read() const volatile { return *this; }
    RHLS_OPERATOR void write(const ap_int_base& __x) volatile { *this = __x; }
    RHLS_OPERATOR ap_int_base& get() { return *this; }
    // With an `ap_uint`, `set` assigns the whole number; with a C integer, it sets a bit.
    using __rhls::Number<_W, _S>::set;
    template <int _W2> RHLS_OPERATOR void set(const ap_int_base<_W2, false>& __x) { *this = __x; }

    RHLS_SELECTIONS(ap_int_base)
    RHLS_OPERATOR bool get_bit(int __at) const { return this->test(__at); }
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

template <int _W> struct ap_int : ap_int_base<_W, true> {
    using Base = ap_int_base<_W, true>;
    RHLS_NAMED_NUMBER(ap_int)
};

template <int _W> struct ap_uint : ap_int_base<_W, false> {
    using Base = ap_int_base<_W, false>;
    RHLS_NAMED_NUMBER(ap_uint)
};

template <int _W> using ap_bigint = ap_int<_W>;
template <int _W> using ap_biguint = ap_uint<_W>;
template <int _W, bool _S> using ap_bit_ref = __rhls::Bit<ap_int_base<_W, _S>>;
template <int _W, bool _S> using ap_range_ref = __rhls::Range<ap_int_base<_W, _S>>;

#include "ap_fixed.h"

#endif
