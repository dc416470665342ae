//! Restoring integer division, one quotient bit a step.
//!
//! The state is the dividend (which the quotient displaces), the remainder, the divisor, and whether to negate the
//! quotient and the remainder.

use crate::base::logic::{Extension, Logic, Value};

/// `minuend - subtrahend`, and whether that is negative.
pub(super) fn subtract<E: Extension>(logic: &mut Logic<E>, minuend: Value, subtrahend: Value) -> (Value, Value) {
    let width = logic.width(minuend);
    let [left, right] = [minuend, subtrahend].map(|operand| logic.resize(operand, width + 1));
    let difference = logic.sub(left, right);
    let borrow = logic.sign(difference);
    (logic.resize(difference, width), borrow)
}

/// `minuend - subtrahend` if that is not negative, else `minuend`; and whether it was the first.
pub(super) fn subtract_if_possible<E: Extension>(
    logic: &mut Logic<E>,
    minuend: Value,
    subtrahend: Value,
) -> (Value, Value) {
    let (low, borrow) = subtract(logic, minuend, subtrahend);
    (logic.select(borrow, minuend, low), logic.not(borrow))
}

/// `value` moved up by the width of `low`, which enters at the bottom.
pub(super) fn shift_in<E: Extension>(logic: &mut Logic<E>, value: Value, low: Value) -> Value {
    let longer = logic.concat(&[low, value]);
    logic.resize(longer, logic.width(value))
}

pub(super) fn begin<E: Extension>(logic: &mut Logic<E>, signed: bool, dividend: Value, divisor: Value) -> Vec<Value> {
    let [dividend_sign, divisor_sign] =
        [dividend, divisor].map(|it| if signed { logic.sign(it) } else { logic.flag(false) });
    vec![
        logic.negate_if(dividend_sign, dividend),
        logic.int_like(divisor, 0),
        logic.negate_if(divisor_sign, divisor),
        logic.xor(dividend_sign, divisor_sign),
        dividend_sign,
    ]
}

pub(super) fn resume<E: Extension>(
    logic: &mut Logic<E>,
    dividend: Value,
    divisor: Value,
    remainder: Value,
) -> Vec<Value> {
    vec![dividend, remainder, divisor, logic.flag(false), logic.flag(false)]
}

pub(super) fn step<E: Extension>(logic: &mut Logic<E>, state: &mut [Value]) {
    let [dividend, remainder, divisor, ..] = state else { unreachable!("the state that `begin` made") };
    let brought_down = logic.sign(*dividend);
    let partial = logic.concat(&[brought_down, *remainder]);
    let (reduced, fits) = subtract_if_possible(logic, partial, *divisor);
    *remainder = logic.resize(reduced, logic.width(*divisor));
    *dividend = shift_in(logic, *dividend, fits);
}

pub(super) fn end<E: Extension>(logic: &mut Logic<E>, state: &[Value]) -> Value {
    let &[quotient, remainder, _, signs_differ, was_negative] = state else { unreachable!("a whole state") };
    let parts = [logic.negate_if(signs_differ, quotient), logic.negate_if(was_negative, remainder)];
    logic.concat(&parts)
}
