//! Quotients, two bits a step, and square roots, one bit a step.
//!
//! The state is the result so far, the remainder, the divisor or what is left of the radicand, the exponent, and the
//! fields of the [`Outcome`]. A quotient's ends with three times the divisor.

use super::{Exact, Format, Outcome, pack, unpack};
use crate::base::logic::{Extension, Logic, Value};
use crate::operator::divide::{shift_in, subtract, subtract_if_possible};

pub(crate) fn begin_divide<E: Extension>(
    logic: &mut Logic<E>,
    format: Format,
    left: Value,
    right: Value,
) -> Vec<Value> {
    let [left, right] = [left, right].map(|operand| unpack(logic, format, operand));
    let [dividend, divisor] = [left, right].map(|operand| operand.normalized(logic, format.wide_exponent()));
    let exponent = logic.sub(dividend.exponent, divisor.exponent);
    let invalid = [logic.and(left.zero, right.zero), logic.and(left.special, right.special), left.nan, right.nan];
    let (mut quotient, mut remainder) =
        (logic.int(format.precision() + 2, 0), logic.resize(dividend.significand, format.precision() + 1));
    // The steps give an even number of bits.
    if format.precision() % 2 == 1 {
        let ((reduced, fits), zero) = (subtract_if_possible(logic, remainder, divisor.significand), logic.flag(false));
        (quotient, remainder) = (shift_in(logic, quotient, fits), shift_in(logic, reduced, zero));
    }
    let single = logic.resize(divisor.significand, format.precision() + 2);
    let double = logic.scaled(divisor.significand, 1);
    let double = logic.resize(double, format.precision() + 2);
    vec![
        quotient,
        remainder,
        divisor.significand,
        logic.add_int(exponent, format.bias() - 1),
        logic.any(&invalid),
        logic.or(left.special, right.zero),
        logic.or(left.zero, right.special),
        logic.xor(left.sign, right.sign),
        logic.add(single, double),
    ]
}

/// Three subtractions side by side take little longer than one, and much less than two in a row.
pub(crate) fn step_divide<E: Extension>(logic: &mut Logic<E>, state: &mut [Value]) {
    let [quotient, remainder, divisor, .., triple] = state else { unreachable!("the state that `begin_divide` made") };
    let [partial, double] = [*remainder, *divisor].map(|it| logic.scaled(it, 1));
    let (less_one, has_one) = subtract_if_possible(logic, partial, *divisor);
    let [(less_two, two_borrow), (less_three, three_borrow)] = [double, *triple].map(|it| subtract(logic, partial, it));
    let upper = logic.select(three_borrow, less_two, less_three);
    let (has_two, has_three) = (logic.not(two_borrow), logic.not(three_borrow));
    let (reduced, is_odd) = (logic.select(has_two, upper, less_one), logic.select(has_two, has_three, has_one));
    let (digit, kept) = (logic.concat(&[is_odd, has_two]), logic.resize(reduced, logic.width(*divisor)));
    *remainder = logic.scaled(kept, 1);
    *quotient = shift_in(logic, *quotient, digit);
}

pub(crate) fn begin_root<E: Extension>(logic: &mut Logic<E>, format: Format, operand: Value) -> Vec<Value> {
    let parts = unpack(logic, format, operand);
    let exact = parts.normalized(logic, format.wide_exponent());
    // This is twice the result's exponent, plus one if the true exponent is odd and the radicand must be doubled.
    let twice = logic.add_int(exact.exponent, format.bias() - 1);
    let (odd, half) = (logic.bit(twice, 0), logic.above(twice, 1));
    let (doubled, plain) =
        (logic.scaled(exact.significand, 1), logic.resize(exact.significand, format.precision() + 1));
    let negative = logic.and_not(parts.sign, parts.zero);
    vec![
        logic.int(format.precision() + 1, 0),
        logic.int(format.precision() + 3, 0),
        logic.select(odd, doubled, plain),
        logic.extend(true, half, format.wide_exponent()),
        logic.or(parts.nan, negative),
        parts.special,
        parts.zero,
        parts.sign,
    ]
}

pub(crate) fn step_root<E: Extension>(logic: &mut Logic<E>, state: &mut [Value]) {
    let [root, remainder, radicand, ..] = state else { unreachable!("the state that `begin_root` made") };
    let (brought_down, zeros, one) =
        (logic.above(*radicand, logic.width(*radicand) - 2), logic.int(2, 0), logic.int(2, 1));
    let (partial, trial) = (shift_in(logic, *remainder, brought_down), logic.concat(&[one, *root]));
    let (reduced, fits) = subtract_if_possible(logic, partial, trial);
    *remainder = reduced;
    *radicand = shift_in(logic, *radicand, zeros);
    *root = shift_in(logic, *root, fits);
}

pub(crate) fn end_recurrence<E: Extension>(logic: &mut Logic<E>, format: Format, state: &[Value]) -> Value {
    let &[result, remainder, _, exponent, nan, infinite, zero, sign, ..] = state else { unreachable!("a whole state") };
    let inexact = logic.nonzero(remainder);
    let mut exact = Exact { exponent, significand: logic.concat(&[inexact, result]) };
    // Only a quotient has the spare bit: it may be below one, and may be subnormal.
    if logic.width(result) > format.precision() + 1 {
        exact = exact.nudged(logic).denormalized(logic, format);
    }
    pack(logic, format, exact, Outcome { nan, infinite, zero, sign })
}
