// Fixed-point numbers, with the interface and the values that they have in Vitis HLS.
#ifndef RHLS_AP_FIXED_H
#define RHLS_AP_FIXED_H

#include "ap_int.h"

// The names that the modes and the radices have in SystemC.
#ifndef SYSTEMC_INCLUDED
constexpr ap_q_mode SC_RND = AP_RND, SC_RND_ZERO = AP_RND_ZERO, SC_RND_MIN_INF = AP_RND_MIN_INF, SC_RND_INF = AP_RND_INF,
                    SC_RND_CONV = AP_RND_CONV, SC_TRN = AP_TRN, SC_TRN_ZERO = AP_TRN_ZERO;
constexpr ap_o_mode SC_SAT = AP_SAT, SC_SAT_ZERO = AP_SAT_ZERO, SC_SAT_SYM = AP_SAT_SYM, SC_WRAP = AP_WRAP,
                    SC_WRAP_SM = AP_WRAP_SM;
constexpr int SC_BIN = 2, SC_OCT = 8, SC_DEC = 10, SC_HEX = 16;
#endif

// `_W` bits, `_I` of them above the point. `_Q`, `_O` and `_N` say how a value that is stored rounds and overflows.
template <int _W, int _I, bool _S, ap_q_mode _Q, ap_o_mode _O, int _N> struct ap_fixed_base : __rhls::Number<_W, _S> {
    static constexpr __rhls::Kind __kind = __rhls::Kind::fixed;
    using __Type = __rhls::FixedType<_W, _I, _S, _Q, _O, _N>;
    static constexpr int iwidth = _I;
    static constexpr ap_q_mode qmode = _Q;
    static constexpr ap_o_mode omode = _O;
    template <int _W2, int _I2, bool _S2> struct RType {
        using _Other = ap_fixed_base<_W2, _I2, _S2>;
        RHLS_RESULT_TYPES(ap_fixed_base, _Other)
    };

    ap_fixed_base() = default;
    // A copy keeps its bits, even the lowest number under `AP_SAT_SYM`.
    template <__rhls::Source _T> RHLS_OPERATOR ap_fixed_base(const _T& __x) {
        if constexpr (__is_base_of(ap_fixed_base, _T)) this->V = __x.V;
        else this->__set(__rhls::convert<_W, _S, _W - _I, _Q, _O, _N>(__x));
    }
    RHLS_OPERATOR ap_fixed_base(const char* __text, int __radix = 0) {
        this->__set(__rhls::fit<_W, _S, _W - _I, _Q, _O, _N>(__rhls::from_text<_W, _W - _I, true>(__text, __radix)));
    }
    RHLS_ASSIGNMENTS(ap_fixed_base)

    RHLS_OPERATOR __rhls::Value<_W, _S, _W - _I> __value() const { return {this->__get()}; }
    RHLS_OPERATOR __rhls::Value<_W, _S, _W - _I> __value() const volatile { return {__rhls::wrap<_W, _S>(this->V)}; }
    RHLS_CONVERSIONS
    template <class _T> requires(std::is_arithmetic_v<_T> || __rhls::Real<_T>) RHLS_OPERATOR operator _T() const {
        if constexpr (__is_same(_T, long double)) return to_double();
        else return __rhls::to_c<_T>(__value());
    }
    // Rounds towards zero as C does, or else down.
    RHLS_OPERATOR auto to_ap_int_base(bool __as_in_c = true) const {
        using _Whole = __rhls::IntegerType<__rhls::larger(_I, 1), _S>;
        return __as_in_c ? _Whole(*this) : __rhls::with_bits<_Whole>(__rhls::quantize<0, AP_TRN>(__value()).raw);
    }
    RHLS_OPERATOR auto to_ap_int() const { return ap_int<__rhls::larger(_I, 1)>(*this); }
    RHLS_TEXT(std::string to_string(int __radix = 2, bool __with_sign = _S) const {
        return __rhls::fixed_text(__value(), __radix, __with_sign);
    })

    RHLS_OPERATOR ap_ulong bits_to_uint64() const { return ap_ulong(this->__get()); }
    RHLS_OPERATOR ap_fixed_base& setBits(ap_ulong __bits) {
        this->__set(__bits);
        return *this;
    }
    RHLS_OPERATOR static __Type bitsToFixed(ap_ulong __bits) { return __rhls::with_bits<__Type>(__bits); }

    RHLS_SELECTIONS(ap_fixed_base)
    // Unlike `bit`, these count from the point: bit -1 is worth a half.
    RHLS_OPERATOR bool get_bit(int __at) const { return this->test(__at + _W - _I); }
    template <int _W2> RHLS_OPERATOR auto get_bit(const ap_int_base<_W2, true>& __at) { return bit(__at.to_int() + _W - _I); }

    // These move the point and keep the bits.
    template <int _By> RHLS_OPERATOR auto lshift() const {
        return __rhls::with_bits<__rhls::FixedType<_W, _I + _By, _S>>(this->__bits());
    }
    template <int _By> RHLS_OPERATOR auto rshift() const { return lshift<-_By>(); }
    // Unlike `-x`, this keeps the width.
    RHLS_OPERATOR auto getNeg() const {
        using _Signed = ap_fixed<_W, _I, _Q, _O, _N>;
        return __rhls::with_bits<_Signed>(-_Signed(*this).__bits());
    }

    RHLS_OPERATOR int wl() const { return _W; }
    RHLS_OPERATOR int iwl() const { return _I; }
    RHLS_OPERATOR ap_q_mode q_mode() const { return _Q; }
    RHLS_OPERATOR ap_o_mode o_mode() const { return _O; }
    RHLS_OPERATOR int n_bits() const { return _N; }
};

template <int _W, int _I, ap_q_mode _Q, ap_o_mode _O, int _N> struct ap_fixed : ap_fixed_base<_W, _I, true, _Q, _O, _N> {
    using Base = ap_fixed_base<_W, _I, true, _Q, _O, _N>;
    RHLS_NAMED_NUMBER(ap_fixed)
};

template <int _W, int _I, ap_q_mode _Q, ap_o_mode _O, int _N> struct ap_ufixed : ap_fixed_base<_W, _I, false, _Q, _O, _N> {
    using Base = ap_fixed_base<_W, _I, false, _Q, _O, _N>;
    RHLS_NAMED_NUMBER(ap_ufixed)
};

template <int _W, int _I, bool _S, ap_q_mode _Q, ap_o_mode _O, int _N>
using af_bit_ref = __rhls::Bit<ap_fixed_base<_W, _I, _S, _Q, _O, _N>>;
template <int _W, int _I, bool _S, ap_q_mode _Q, ap_o_mode _O, int _N>
using af_range_ref = __rhls::Range<ap_fixed_base<_W, _I, _S, _Q, _O, _N>>;

// Operations that leave their result in the first argument. Calls find them here through their arguments' types, and
// the short names stay free for the user.
namespace __rhls {

template <Fixed _T> RHLS_OPERATOR void b_not(_T& __result, const _T& __x) { __result.__set(~__x.__bits()); }
template <Fixed _T> RHLS_OPERATOR void b_and(_T& __result, const _T& __x, const _T& __y) { __result.__set(__x.__bits() & __y.__bits()); }
template <Fixed _T> RHLS_OPERATOR void b_or(_T& __result, const _T& __x, const _T& __y) { __result.__set(__x.__bits() | __y.__bits()); }
template <Fixed _T> RHLS_OPERATOR void b_xor(_T& __result, const _T& __x, const _T& __y) { __result.__set(__x.__bits() ^ __y.__bits()); }
template <Fixed _R, Fixed _T> RHLS_OPERATOR void neg(_R& __result, const _T& __x) { __result = -__x; }

// These shift in a format that also has the result's bits on that side.
template <Fixed _R, Fixed _T> RHLS_OPERATOR void lshift(_R& __result, const _T& __x, int __by) {
    constexpr int __more = larger(_R::iwidth - _T::iwidth, 0);
    __result = FixedType<_T::width + __more, _T::iwidth + __more, _T::sign_flag>(__x) << __by;
}
template <Fixed _R, Fixed _T> RHLS_OPERATOR void rshift(_R& __result, const _T& __x, int __by) {
    constexpr int __more = larger(ValueOf<_R>::fraction - ValueOf<_T>::fraction, 0);
    __result = FixedType<_T::width + __more, _T::iwidth, _T::sign_flag>(__x) >> __by;
}

}  // namespace __rhls

#endif
