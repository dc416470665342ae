//! Comparisons and what is built from them. They are shallow, so they are plain logic and not shared operators.

use super::{Format, unpack};
use crate::base::logic::{Extension, Logic, Value};

/// How two numbers compare. Exactly one holds.
pub(crate) struct Relation {
    pub(crate) equal: Value,
    pub(crate) greater: Value,
    pub(crate) less: Value,
    pub(crate) unordered: Value,
}

/// Whether `left` comes before `right` when negative zero comes before zero. Equal numbers give either answer.
fn precedes<E: Extension>(logic: &mut Logic<E>, format: Format, left: Value, right: Value) -> Value {
    let [left, right] = [left, right].map(|number| unpack(logic, format, number));
    let (smaller, signs_differ) = (logic.ult(left.magnitude, right.magnitude), logic.xor(left.sign, right.sign));
    let same_sign = logic.xor(smaller, left.sign);
    logic.select(signs_differ, left.sign, same_sign)
}

pub(crate) fn compare<E: Extension>(logic: &mut Logic<E>, format: Format, left: Value, right: Value) -> Relation {
    let [first, second] = [left, right].map(|number| unpack(logic, format, number));
    let (unordered, before) = (logic.or(first.nan, second.nan), precedes(logic, format, left, right));
    let (identical, zeros) = (logic.eq(left, right), logic.and(first.zero, second.zero));
    let alike = logic.or(identical, zeros);
    let (settled, after) = (logic.or(alike, unordered), logic.not(before));
    Relation {
        equal: logic.and_not(alike, unordered),
        greater: logic.and_not(after, settled),
        less: logic.and_not(before, settled),
        unordered,
    }
}

/// Which of two numbers [`extreme`] gives.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum End {
    Least,
    Greatest,
}

/// What it does if just one of them is NaN.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Nan {
    Wins,
    Loses,
}

pub(crate) fn extreme<E: Extension>(
    logic: &mut Logic<E>,
    format: Format,
    end: End,
    nan: Nan,
    [left, right]: [Value; 2],
) -> Value {
    let [left_nan, right_nan] = [left, right].map(|number| unpack(logic, format, number).nan);
    let wins =
        if end == End::Greatest { precedes(logic, format, right, left) } else { precedes(logic, format, left, right) };
    let (forced, barred) = if nan == Nan::Wins { (left_nan, right_nan) } else { (right_nan, left_nan) };
    let wins = logic.and_not(wins, barred);
    let wins = logic.or(forced, wins);
    logic.select(wins, left, right)
}

/// Whether `number` is in one of `classes`, a mask as for `llvm.is.fpclass`.
pub(crate) fn classify<E: Extension>(logic: &mut Logic<E>, format: Format, number: Value, classes: u64) -> Value {
    let parts = unpack(logic, format, number);
    let (quiet, hidden) = (logic.bit(number, format.fraction - 1), logic.sign(parts.significand));
    let large = logic.or(hidden, parts.zero);
    let sizes =
        [parts.zero, logic.not(large), logic.and_not(hidden, parts.special), logic.and_not(parts.special, parts.nan)];
    let mut all = vec![logic.and_not(parts.nan, quiet), logic.and(parts.nan, quiet)];
    all.extend(sizes.iter().rev().map(|size| logic.and(*size, parts.sign)));
    all.extend(sizes.iter().map(|size| logic.and_not(*size, parts.sign)));
    let wanted: Vec<Value> = (0..all.len()).filter(|at| classes >> at & 1 == 1).map(|at| all[at]).collect();
    logic.any(&wanted)
}

/// Clamps `converted`, which is `number` as a signed integer of two bits more than the result, as Rust's `as` does.
pub(crate) fn saturate<E: Extension>(
    logic: &mut Logic<E>,
    format: Format,
    number: Value,
    converted: Value,
    signed: bool,
) -> Value {
    let (parts, width) = (unpack(logic, format, number), logic.width(converted) - 2);
    let narrow = logic.resize(converted, width);
    let restored = logic.extend(signed, narrow, width + 2);
    let (fits, positive) = (logic.eq(restored, converted), logic.not(parts.sign));
    let low = logic.extend(true, positive, width - 1);
    let limit = logic.concat(&[low, if signed { parts.sign } else { positive }]);
    let clamped = logic.select(fits, narrow, limit);
    logic.select_int(parts.nan, 0, clamped)
}
