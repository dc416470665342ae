// The operators: which pairs of operands have them, how each operand is read, and what type the result has.
//
// Vitis has exact operators for numbers and for ranges of integers. Everything else reaches them as the C type that it
// converts to: a bit as `bool`, and a concatenation or a range of a fixed-point number as `unsigned long long`. Where no
// operator here applies, C's own does, after the same conversions.
#ifndef RHLS_OPERATORS_H
#define RHLS_OPERATORS_H

#include "arithmetic.h"
#include "selection.h"

namespace __rhls {

template <class _T> concept WholeNumber = Is<_T, Kind::integer>;
template <class _T> concept IntegerRange = Is<_T, Kind::range>;
template <class _T> concept Joined = Is<_T, Kind::concatenation>;
template <class _T> concept HasOperators = Is<_T, Kind::integer, Kind::fixed, Kind::range>;

template <class _A, class _B> concept Operands = Operand<_A> && Operand<_B> && (Ours<_A> || Ours<_B>);
template <class _A, class _B>
concept ExactOperands = Operands<_A, _B> && (HasOperators<_A> || HasOperators<_B> || (Joined<_A> && Joined<_B>));
template <class _A, class _B> concept WithReal = (Ours<_A> && Real<_B>) || (Real<_A> && Ours<_B>);

// The value of `__x` beside an `_Other`.
template <class _Other, class _T> RHLS_OPERATOR auto operand(const _T& __x) {
    constexpr bool __is_word = Is<_T, Kind::fixed_range> || (Joined<_T> && !Joined<_Other>);
    if constexpr (__is_word) return value(__x.to_uint64());
    else return value(__x);
}

// The format in which `_T` counts for the type of a result. Beside an integer, a range has its number's sign.
template <class _T, class _Other> RHLS_OPERATOR auto declared() {
    if constexpr (IntegerRange<_T> && WholeNumber<_Other>) return Value<width_of<_T>, _T::__owner_is_signed>{};
    else return decltype(operand<_Other>(std::declval<const _T&>())){};
}

// `__x` as a number of the format `_V`.
template <bool _HasPoint, class _V, class _X> RHLS_OPERATOR auto number(_X __x) {
    using _T = std::conditional_t<_HasPoint, FixedType<_V::width, _V::whole, _V::is_signed>, IntegerType<_V::width, _V::is_signed>>;
    return with_bits<_T>(quantize<_V::fraction, AP_TRN>(__x).raw);
}

// With a C integer on the left of a number, the result has the type that it would have with the operands exchanged.
template <class _A, class _B>
concept Exchanged = Is<_B, Kind::integer, Kind::fixed> && !HasOperators<_A> && (Fixed<_B> || !Is<_A, Kind::bit>);

#define RHLS_ARITHMETIC(op, function, operand_concept)                                                  \
    template <operand_concept _A, operand_concept _B> requires ExactOperands<_A, _B>                    \
    RHLS_OPERATOR auto operator op(const _A& __a, const _B& __b) {                                      \
        using _X = decltype(declared<_A, _B>());                                                        \
        using _Y = decltype(declared<_B, _A>());                                                        \
        auto __exact = function(operand<_B>(__a), operand<_A>(__b));                                    \
        if constexpr (Exchanged<_A, _B>) return number<Fixed<_B>, decltype(function(_Y(), _X()))>(__exact); \
        else return number<Fixed<_A> || Fixed<_B>, decltype(function(_X(), _Y()))>(__exact);            \
    }
RHLS_ARITHMETIC(+, exact_sum, Operand)
RHLS_ARITHMETIC(-, exact_difference, Operand)
RHLS_ARITHMETIC(*, exact_product, Operand)
RHLS_ARITHMETIC(/, exact_quotient, Operand)
RHLS_ARITHMETIC(%, exact_remainder, Integer)
RHLS_ARITHMETIC(&, exact_and, Operand)
RHLS_ARITHMETIC(|, exact_or, Operand)
RHLS_ARITHMETIC(^, exact_xor, Operand)
#undef RHLS_ARITHMETIC

// A concatenation keeps all its bits in logic with an integer, unless that is a constant on its left.
template <class _Number, class _Joined> using LogicFormat = Value<larger(width_of<_Number>, width_of<_Joined>), _Number::sign_flag>;

#define RHLS_LOGIC(op, function)                                                                        \
    template <class _A, Joined _B, class _Number = std::remove_reference_t<_A>>                         \
        requires WholeNumber<_Number> && (!std::is_const_v<_Number>)                                    \
    RHLS_OPERATOR auto operator op(_A&& __a, const _B& __b) {                                           \
        return number<false, LogicFormat<_Number, _B>>(function(value(__a), value(__b)));               \
    }                                                                                                   \
    template <class _High, class _Low, WholeNumber _B>                                                  \
    RHLS_OPERATOR auto operator op(const Concatenation<_High, _Low>& __a, const _B& __b) {              \
        return number<false, LogicFormat<_B, Concatenation<_High, _Low>>>(function(value(__a), value(__b))); \
    }
RHLS_LOGIC(&, exact_and)
RHLS_LOGIC(|, exact_or)
RHLS_LOGIC(^, exact_xor)
#undef RHLS_LOGIC

template <class _A> requires Is<_A, Kind::integer, Kind::fixed> RHLS_OPERATOR auto operator-(const _A& __a) {
    using _X = ValueOf<_A>;
    // An integer is subtracted from an unsigned zero of one bit.
    constexpr int __width = (Fixed<_A> ? _X::width : larger(_X::width, 1 + _X::is_signed)) + 1;
    auto __negated = make_value<__width, true, _X::fraction>(-Signed<__width>(value(__a).raw));
    return number<Fixed<_A>, decltype(__negated)>(__negated);
}
template <class _A> requires Is<_A, Kind::integer, Kind::fixed> RHLS_OPERATOR auto operator+(const _A& __a) {
    return number<Fixed<_A>, ValueOf<_A>>(value(__a));
}
template <class _A> requires Is<_A, Kind::integer, Kind::fixed> RHLS_OPERATOR auto operator~(const _A& __a) {
    using _X = ValueOf<_A>;
    return number<Fixed<_A>, _X>(_X{decltype(_X::raw)(~value(__a).raw)});
}

// What is on the left of any other shift is a C integer, or converts to one.
template <class _A, class _B>
concept ExactShift = Operands<_A, _B> && (Fixed<_A> || Integer<_B>) &&
                     (HasOperators<_A> || Joined<_A> || IntegerRange<_B> || (Is<_A, Kind::bit> && WholeNumber<_B>));

template <bool _Left, class _A, class _B> RHLS_OPERATOR auto shift(const _A& __a, const _B& __b) {
    if constexpr (Fixed<_A>) {
        auto __result = shifted<_Left>(value(__a), value(__b));
        // The modes are lost unless the amount is a number, an `int` or an `unsigned`.
        using _Amount = std::remove_cv_t<_B>;
        constexpr bool __keeps_modes = Is<_B, Kind::integer, Kind::fixed, Kind::range> || __is_enum(_Amount) ||
                                       __is_same(_Amount, int) || __is_same(_Amount, unsigned);
        if constexpr (__keeps_modes) return with_bits<typename _A::__Type>(__result.raw);
        else return number<true, ValueOf<_A>>(__result);
    } else if constexpr (Joined<_A> && !IntegerRange<_B>) {
        return number<false, ValueOf<_A>>(shifted<_Left>(value(__a), value(__b)));
    } else {
        return number<false, decltype(declared<_A, _B>())>(shifted<_Left>(operand<_B>(__a), value(__b)));
    }
}
template <class _A, class _B> requires ExactShift<_A, _B> RHLS_OPERATOR auto operator<<(const _A& __a, const _B& __b) {
    return shift<true>(__a, __b);
}
template <class _A, class _B> requires ExactShift<_A, _B> RHLS_OPERATOR auto operator>>(const _A& __a, const _B& __b) {
    return shift<false>(__a, __b);
}

template <class _T, class _X> RHLS_OPERATOR _T as(const _X& __x) {
    if constexpr (Ours<_X>) return to_real<_T>(value(__x));
    else return __x;
}

// A range or a concatenation counts as `unsigned long long` on the right of a C integer and beside a fixed-point number.
// Where that would cut it short, it keeps its other bits.
template <class _Other, class _T> RHLS_OPERATOR auto compared_value(const _T& __x) {
    constexpr bool __is_word = Fixed<_Other> && Is<_T, Kind::range, Kind::fixed_range, Kind::concatenation>;
    if constexpr (__is_word) return make_value<larger(width_of<_T>, 64), false, 0>(value(__x).raw);
    else return value(__x);
}
template <bool _ForEquality, class _A, class _B> RHLS_OPERATOR auto compared(const _A& __a, const _B& __b) {
    if constexpr (WithReal<_A, _B>) {
        return Compared<double>{as<double>(__a), as<double>(__b)};
    } else if constexpr (BuiltIn<_A> && (IntegerRange<_B> || Joined<_B>)) {
        return comparable<_ForEquality>(value((unsigned long long)__a), value(__b));
    } else {
        return comparable<_ForEquality>(compared_value<_B>(__a), compared_value<_A>(__b));
    }
}

#define RHLS_COMPARISON(op, for_equality)                                                               \
    template <class _A, class _B> requires Operands<_A, _B> || WithReal<_A, _B>                         \
    RHLS_OPERATOR bool operator op(const _A& __a, const _B& __b) {                                      \
        auto __both = compared<for_equality>(__a, __b);                                                 \
        return __both.left op __both.right;                                                             \
    }
RHLS_COMPARISON(==, true)
RHLS_COMPARISON(!=, true)
RHLS_COMPARISON(<, false)
RHLS_COMPARISON(<=, false)
RHLS_COMPARISON(>, false)
RHLS_COMPARISON(>=, false)
#undef RHLS_COMPARISON

// Beside a floating-point number, a number becomes one.
#define RHLS_WITH_REAL(op)                                                                              \
    template <class _A, class _B> requires WithReal<_A, _B>                                             \
    RHLS_OPERATOR auto operator op(const _A& __a, const _B& __b) {                                      \
        using _T = std::remove_cv_t<std::conditional_t<Real<_A>, _A, _B>>;                              \
        return as<_T>(__a) op as<_T>(__b);                                                              \
    }
RHLS_WITH_REAL(+)
RHLS_WITH_REAL(-)
RHLS_WITH_REAL(*)
RHLS_WITH_REAL(/)
#undef RHLS_WITH_REAL

template <class _T> concept Assignable = Ours<std::remove_reference_t<_T>> && !std::is_const_v<std::remove_reference_t<_T>>;

// The value of `__x`, in a number of its own. A selection becomes an unsigned integer.
template <class _T> RHLS_OPERATOR auto copy_of(const _T& __x) {
    if constexpr (Fixed<_T>) return with_bits<typename _T::__Type>(value(__x).raw);
    else return number<false, ValueOf<_T>>(value(__x));
}

// The right side of a compound assignment to an `_A`. For an integer, a fixed-point number first loses its fraction.
template <class _A, class _B> RHLS_OPERATOR auto assigned_operand(const _B& __b) {
    if constexpr (Fixed<_B> && !Fixed<_A>) return copy_of(__b).to_ap_int_base();
    else if constexpr (IntegerRange<_B>) return __b.get();
    else if constexpr (Is<_B, Kind::fixed_range, Kind::concatenation>) return __b.to_uint64();
    else if constexpr (Is<_B, Kind::integer, Kind::fixed>) return copy_of(__b);
    else return __b;
}

// The result wraps at the width of the left side, so `bit += 1` inverts the bit.
#define RHLS_ASSIGNING(op, allowed)                                                                     \
    template <Assignable _A, allowed _B> RHLS_OPERATOR _A&& operator op##=(_A&& __a, const _B& __b) {   \
        auto __result = copy_of(__a);                                                                   \
        __result = __result op assigned_operand<decltype(__result)>(__b);                               \
        __a = __result;                                                                                 \
        return static_cast<_A&&>(__a);                                                                  \
    }
RHLS_ASSIGNING(+, Source)
RHLS_ASSIGNING(-, Source)
RHLS_ASSIGNING(*, Source)
RHLS_ASSIGNING(/, Source)
RHLS_ASSIGNING(%, Integer)
RHLS_ASSIGNING(&, Operand)
RHLS_ASSIGNING(|, Operand)
RHLS_ASSIGNING(^, Operand)
RHLS_ASSIGNING(<<, Operand)
RHLS_ASSIGNING(>>, Operand)
#undef RHLS_ASSIGNING

// A C variable takes the exact result with a fixed-point number, converted. A floating-point one also sees all the bits
// of a wide integer.
template <class _A, class _B>
concept UpdatesC = (std::is_arithmetic_v<_A> && Fixed<_B>) || (Real<_A> && WholeNumber<_B> && width_of<_B> > 64);

#define RHLS_ASSIGNING(op)                                                                              \
    template <class _A, class _B> requires UpdatesC<_A, _B>                                             \
    RHLS_OPERATOR _A& operator op##=(_A& __a, const _B& __b) {                                          \
        if constexpr (Real<_A>) return __a = __a op __b;                                                \
        else return __a = IntegerType<width_of<_A>, ValueOf<_A>::is_signed>(__a) op __b;                \
    }
RHLS_ASSIGNING(+)
RHLS_ASSIGNING(-)
RHLS_ASSIGNING(*)
RHLS_ASSIGNING(/)
#undef RHLS_ASSIGNING

#define RHLS_STEPPING(op, assigning)                                                                    \
    template <Assignable _A> RHLS_OPERATOR _A&& operator op(_A&& __a) {                                 \
        return static_cast<_A&&>(__a assigning true);                                                   \
    }                                                                                                   \
    template <Assignable _A> RHLS_OPERATOR auto operator op(_A&& __a, int) {                            \
        auto __before = copy_of(__a), __after = __before;                                               \
        __a = __after assigning true;                                                                   \
        return __before;                                                                                \
    }
RHLS_STEPPING(++, +=)
RHLS_STEPPING(--, -=)
#undef RHLS_STEPPING

}  // namespace __rhls

#endif
