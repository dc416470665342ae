// What the exact-width integers and fixed-point numbers share: their storage, and how an operand is read.
#ifndef RHLS_NUMBER_H
#define RHLS_NUMBER_H

#if !defined(__clang__) || __cplusplus < 202002L
#error "the exact-width types of rhls need clang and C++20"
#endif

#include <type_traits>
#include <utility>

// Such a function is no unit of hardware: it dissolves into its caller, and reports show the caller's line.
#define RHLS_OPERATOR [[gnu::always_inline, gnu::nodebug]] constexpr

enum ap_q_mode { AP_RND, AP_RND_ZERO, AP_RND_MIN_INF, AP_RND_INF, AP_RND_CONV, AP_TRN, AP_TRN_ZERO };
enum ap_o_mode { AP_SAT, AP_SAT_ZERO, AP_SAT_SYM, AP_WRAP, AP_WRAP_SM };

template <int _W, bool _S> struct ap_int_base;
template <int _W> struct ap_int;
template <int _W> struct ap_uint;
template <int _W, int _I, bool _S = true, ap_q_mode _Q = AP_TRN, ap_o_mode _O = AP_WRAP, int _N = 0> struct ap_fixed_base;
template <int _W, int _I, ap_q_mode _Q = AP_TRN, ap_o_mode _O = AP_WRAP, int _N = 0> struct ap_fixed;
template <int _W, int _I, ap_q_mode _Q = AP_TRN, ap_o_mode _O = AP_WRAP, int _N = 0> struct ap_ufixed;

// Names are unusual on purpose: users' macros such as `N` and `W` are often defined before these headers.
namespace __rhls {

constexpr int larger(int __a, int __b) { return __a > __b ? __a : __b; }
constexpr int smaller(int __a, int __b) { return __a < __b ? __a : __b; }

template <int _W> using Unsigned = unsigned _BitInt(_W);
// C has no signed integer of one bit.
template <int _W> using Signed = _BitInt(_W < 2 ? 2 : _W);
template <int _W, bool _S> using Exact = std::conditional_t<_S, Signed<_W>, Unsigned<_W>>;

// The low bits of `__x`, as a number.
template <int _W, bool _S, class _T> RHLS_OPERATOR Exact<_W, _S> wrap(_T __x) {
    if constexpr (_W == 1 && _S) return -Signed<2>(Unsigned<1>(__x));
    else return Exact<_W, _S>(__x);
}

// Shifts that are defined for any amount.
template <int _W, class _T> RHLS_OPERATOR _T shift_left(_T __x, unsigned __by) { return __by < _W ? __x << __by : _T(0); }
template <int _W, class _T> RHLS_OPERATOR _T shift_right(_T __x, unsigned __by) {
    return __by < _W ? __x >> __by : _T(__x < _T(0) ? -1 : 0);
}
template <int _W> RHLS_OPERATOR Unsigned<_W> ones(unsigned __count) {
    return ~shift_left<_W>(~Unsigned<_W>(0), __count);
}

#if __has_constexpr_builtin(__builtin_elementwise_bitreverse) && __has_constexpr_builtin(__builtin_clzg)
template <int _W> RHLS_OPERATOR Unsigned<_W> reversed(Unsigned<_W> __x) {
    if constexpr (_W == 1) return __x;
    else return __builtin_elementwise_bitreverse(__x);
}
template <int _W> RHLS_OPERATOR int leading_zeros(Unsigned<_W> __x) { return __builtin_clzg(__x, _W); }
template <int _W> RHLS_OPERATOR bool parity(Unsigned<_W> __x) { return __builtin_popcountg(__x) & 1; }
#else
// In an older clang the built-in functions that are constant end at 64 bits, so a wider number is taken in halves.
template <int _W> RHLS_OPERATOR Unsigned<_W> reversed(Unsigned<_W> __x) {
    if constexpr (_W <= 64) {
        return Unsigned<_W>(__builtin_bitreverse64(__x) >> (64 - _W));
    } else {
        constexpr int __low = _W / 2, __high = _W - __low;
        return Unsigned<_W>(reversed<__low>(__x)) << __high | Unsigned<_W>(reversed<__high>(__x >> __low));
    }
}
template <int _W> RHLS_OPERATOR int leading_zeros(Unsigned<_W> __x) {
    if constexpr (_W <= 64) {
        return __x ? __builtin_clzll(__x) - (64 - _W) : _W;
    } else {
        constexpr int __low = _W / 2, __high = _W - __low;
        return __x >> __low ? leading_zeros<__high>(__x >> __low) : __high + leading_zeros<__low>(__x);
    }
}
template <int _W> RHLS_OPERATOR bool parity(Unsigned<_W> __x) {
    if constexpr (_W <= 64) return __builtin_popcountll(__x) & 1;
    else return parity<_W / 2>(__x) != parity<_W - _W / 2>(__x >> _W / 2);
}
#endif

constexpr int storage_bytes(int __bits) { return __bits <= 8 ? 1 : 2 * storage_bytes((__bits + 1) / 2); }

// The front end knows the names of the types that derive from it, and gives them a port of `_W` bits.
template <int _W, bool _S> struct alignas(smaller(storage_bytes(_W), 16)) Number {
    static_assert(_W >= 1 && _W <= 32768, "the width must be from 1 to 32768 bits");
    static constexpr int width = _W;
    static constexpr bool sign_flag = _S;

    Exact<8 * storage_bytes(_W), _S> V;

    RHLS_OPERATOR Exact<_W, _S> __get() const { return wrap<_W, _S>(V); }
    RHLS_OPERATOR Unsigned<_W> __bits() const { return Unsigned<_W>(V); }
    template <class _T> RHLS_OPERATOR void __set(_T __x) { V = wrap<_W, _S>(__x); }

    RHLS_OPERATOR int length() const { return _W; }
    RHLS_OPERATOR int length() const volatile { return _W; }

    RHLS_OPERATOR bool test(int __at) const { return bool(Unsigned<1>(shift_right<_W>(__bits(), __at))); }
    RHLS_OPERATOR void set_bit(int __at, bool __value) {
        __set((__bits() & ~shift_left<_W>(Unsigned<_W>(1), __at)) | shift_left<_W>(Unsigned<_W>(__value), __at));
    }
    RHLS_OPERATOR void set(int __at, bool __value = true) { set_bit(__at, __value); }
    RHLS_OPERATOR void clear(int __at) { set_bit(__at, false); }
    RHLS_OPERATOR void invert(int __at) { set_bit(__at, !test(__at)); }
    RHLS_OPERATOR void b_not() { __set(~__bits()); }

    RHLS_OPERATOR bool sign() const { return _S && test(_W - 1); }
    RHLS_OPERATOR bool is_neg() const { return sign(); }
    RHLS_OPERATOR bool iszero() const { return !__bits(); }
    RHLS_OPERATOR bool is_zero() const { return !__bits(); }
    RHLS_OPERATOR bool operator!() const { return !__bits(); }
    RHLS_OPERATOR int countLeadingZeros() const { return leading_zeros<_W>(__bits()); }
    RHLS_OPERATOR bool and_reduce() const { return !~__bits(); }
    RHLS_OPERATOR bool or_reduce() const { return bool(__bits()); }
    RHLS_OPERATOR bool xor_reduce() const { return parity<_W>(__bits()); }
    RHLS_OPERATOR bool nand_reduce() const { return !and_reduce(); }
    RHLS_OPERATOR bool nor_reduce() const { return !or_reduce(); }
    RHLS_OPERATOR bool xnor_reduce() const { return !xor_reduce(); }
};

// An operand's value is `raw` divided by 2 to the power `_F`.
template <int _W, bool _S, int _F = 0> struct Value {
    static constexpr int width = _W, fraction = _F, whole = _W - _F;
    static constexpr bool is_signed = _S;
    Exact<_W, _S> raw;
};

template <int _W, bool _S> using IntegerType = std::conditional_t<_S, ap_int<_W>, ap_uint<_W>>;
template <int _W, int _I, bool _S, ap_q_mode _Q = AP_TRN, ap_o_mode _O = AP_WRAP, int _N = 0>
using FixedType = std::conditional_t<_S, ap_fixed<_W, _I, _Q, _O, _N>, ap_ufixed<_W, _I, _Q, _O, _N>>;

// Each type here states its value with `__value()`, and with `__kind` which rules of the operators apply to it.
enum class Kind { integer, fixed, bit, fixed_bit, range, fixed_range, concatenation };

template <class _T> concept Ours = requires(const std::remove_cv_t<_T>& __x) { __x.__value(); };
template <class _T, Kind... _Kinds> concept Is = Ours<_T> && ((_T::__kind == _Kinds) || ...);
template <class _T> concept BuiltIn = __is_integral(_T) || (__is_enum(_T) && std::is_convertible_v<_T, int>);
template <class _T> concept Real = __is_floating_point(_T);
template <class _T> concept Fixed = Is<_T, Kind::fixed>;
template <class _T> concept Operand = BuiltIn<_T> || Ours<_T>;
template <class _T> concept Integer = Operand<_T> && !Fixed<_T>;
template <class _T> concept Source = Operand<_T> || Real<_T>;
// A class of the user's that converts to a C number.
template <class _T> concept Wrapper = __is_class(_T) && !Ours<_T> && std::is_arithmetic_v<decltype(+std::declval<const _T&>())>;

template <Ours _T> RHLS_OPERATOR auto value(const _T& __x) { return __x.__value(); }
template <BuiltIn _T> RHLS_OPERATOR auto value(_T __x) {
    if constexpr (__is_enum(_T)) return value(+__x);
    else if constexpr (__is_same(_T, bool)) return Value<1, false>{Unsigned<1>(__x)};
    else return Value<8 * sizeof(_T), std::is_signed_v<_T>>{Exact<8 * sizeof(_T), std::is_signed_v<_T>>(__x)};
}
template <class _T> using ValueOf = decltype(value(std::declval<const _T&>()));

// A `_T` with these bits.
template <class _T, class _Bits> RHLS_OPERATOR _T with_bits(_Bits __bits) {
    _T __number;
    __number.__set(__bits);
    return __number;
}

// The C type that an integer of any width turns into unasked.
template <bool _S> using Native = std::conditional_t<_S, long long, unsigned long long>;

}  // namespace __rhls

#endif
