// The limits of number types, the fields of floating-point numbers, and other small helpers of Vitis HLS.
#ifndef RHLS_X_HLS_UTILS_H
#define RHLS_X_HLS_UTILS_H

#include "../ap_fixed.h"

namespace hls {

template <class _T> struct numeric_limits : std::numeric_limits<_T> {};

// Unlike that of a `float`, the `min` of a fixed-point number is its lowest value.
template <class _T> requires __rhls::Is<_T, __rhls::Kind::integer, __rhls::Kind::fixed> struct numeric_limits<_T> {
    RHLS_OPERATOR static _T max() { return __rhls::with_bits<_T>(__rhls::ones<_T::width>(_T::width - _T::sign_flag)); }
    RHLS_OPERATOR static _T min() { return __rhls::with_bits<_T>(~max().__bits()); }
    RHLS_OPERATOR static _T lowest() { return min(); }
    RHLS_OPERATOR static _T epsilon() { return __rhls::with_bits<_T>(1); }
};

using std::enable_if, std::false_type, std::integral_constant, std::is_same, std::true_type;

}  // namespace hls

// In Vitis this forces a register. rhls places the registers that the clock needs by itself.
template <class _T> RHLS_OPERATOR _T reg(_T __x) { return __x; }

template <class _T> struct is_fptype : std::bool_constant<__rhls::Real<_T>> {};
template <class _T> struct is_integraltype : std::bool_constant<__is_integral(_T) || __rhls::Is<_T, __rhls::Kind::integer>> {};
template <class _T> struct is_fixedtype : std::bool_constant<__rhls::Fixed<_T>> {};

template <unsigned _Base, unsigned _Exponent> struct Power {
    static constexpr unsigned Value = _Base * Power<_Base, _Exponent - 1>::Value;
};
template <unsigned _Base> struct Power<_Base, 0> {
    static constexpr unsigned Value = 1;
};

// The bits that hold the number, without a sign and with one.
template <unsigned _Number> struct UnsignedBitWidth {
    static constexpr unsigned Value = 32 - __builtin_clz(_Number | 1);
};
template <unsigned _Number> struct BitWidth {
    static constexpr unsigned Value = UnsignedBitWidth<_Number>::Value + 1;
};

template <class _T> struct Type_BitWidth {
    static constexpr unsigned Value = 8 * sizeof(_T);
};
template <__rhls::Ours _T> struct Type_BitWidth<_T> {
    static constexpr unsigned Value = _T::width;
};

// Users have macros of this name, which a member needs.
#pragma push_macro("BITS")
#undef BITS

// The sign, the exponent and the significand of a floating-point number, as its format stores them.
template <class _T> struct fp_struct {
    static_assert(__rhls::Real<_T> && sizeof(_T) <= 8, "`fp_struct` is for floating-point numbers of up to 64 bits");
    static constexpr int BITS = 8 * sizeof(_T), EXP_BITS = BITS == 64 ? 11 : BITS == 32 ? 8 : 5, SIG_BITS = BITS - EXP_BITS - 1;
    static constexpr int EXP_INFNAN = (1 << EXP_BITS) - 1, EXP_BIAS = EXP_INFNAN / 2;
    using inttype = std::conditional_t<BITS == 64, uint64_t, std::conditional_t<BITS == 32, uint32_t, uint16_t>>;
    using data_type = ap_uint<BITS>;

    ap_uint<1> sign;
    ap_uint<EXP_BITS> exp;
    ap_uint<SIG_BITS> sig;

    fp_struct() = default;
    RHLS_OPERATOR fp_struct(inttype __bits) : sign(__bits >> (BITS - 1)), exp(__bits >> SIG_BITS), sig(__bits) {}
    RHLS_OPERATOR fp_struct(data_type __bits) : fp_struct(inttype(__bits)) {}
    RHLS_OPERATOR fp_struct(_T __x) : fp_struct(__builtin_bit_cast(inttype, __x)) {}

    RHLS_OPERATOR data_type data() const { return (sign, exp, sig); }
    RHLS_OPERATOR std::make_signed_t<inttype> to_int() const { return data(); }
    RHLS_OPERATOR _T to_ieee() const { return __builtin_bit_cast(_T, inttype(data())); }
    RHLS_OPERATOR float to_float() const { return to_ieee(); }
    RHLS_OPERATOR double to_double() const { return to_ieee(); }
    RHLS_OPERATOR int __signbit() const { return sign; }
    RHLS_OPERATOR int expv() const { return exp - EXP_BIAS; }

    // With the leading one, even if the number is zero or subnormal.
    RHLS_OPERATOR ap_ufixed<SIG_BITS + 1, 1> mantissa() const {
        return __rhls::with_bits<ap_ufixed<SIG_BITS + 1, 1>>(inttype(1) << SIG_BITS | inttype(sig));
    }
    RHLS_OPERATOR void set_mantissa(ap_ufixed<SIG_BITS + 1, 1> __mantissa) { sig = __mantissa.range(); }

    RHLS_OPERATOR static _T infinity() { return _T(__builtin_inff()); }
    RHLS_OPERATOR static _T minus_infinity() { return -infinity(); }
};

#pragma pop_macro("BITS")

#endif
