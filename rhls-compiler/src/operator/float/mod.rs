//! IEEE 754 binary arithmetic as combinational logic: round to nearest even, with subnormals.
//!
//! Every NaN result is the positive quiet NaN with no payload.

mod arithmetic;
mod compare;
mod convert;
mod recurrence;
#[cfg(test)]
mod tests;

pub(super) use arithmetic::{add, multiply, multiply_add};
pub(crate) use compare::{End, Nan, Relation, classify, compare, extreme, saturate};
pub(super) use convert::{convert, from_int, round_to_integer, to_int};
pub(super) use recurrence::{begin_divide, begin_root, end_recurrence, step_divide, step_root};

use serde::{Deserialize, Serialize};

use crate::base::logic::{Extension, Logic, Value};

/// The widths of the fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Format {
    exponent: u32,
    fraction: u32,
}

impl Format {
    pub(crate) const HALF: Self = Self { exponent: 5, fraction: 10 };
    pub(crate) const SINGLE: Self = Self { exponent: 8, fraction: 23 };
    pub(crate) const DOUBLE: Self = Self { exponent: 11, fraction: 52 };

    pub(crate) fn width(self) -> u32 {
        1 + self.exponent + self.fraction
    }

    pub(super) fn precision(self) -> u32 {
        self.fraction + 1
    }

    fn bias(self) -> i32 {
        (1 << (self.exponent - 1)) - 1
    }

    /// Wide enough for the signed exponent of any exact product or quotient.
    fn wide_exponent(self) -> u32 {
        self.exponent + 3
    }
}

/// Which integer a number between two becomes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Rounding {
    Down,
    Up,
    TowardsZero,
    NearestAway,
    NearestEven,
}

/// A number's fields and class.
#[derive(Clone, Copy)]
struct Parts {
    sign: Value,
    /// Everything but the sign.
    magnitude: Value,
    /// Biased, and 1 for a subnormal.
    exponent: Value,
    /// With the hidden bit.
    significand: Value,
    zero: Value,
    /// Infinite or NaN.
    special: Value,
    nan: Value,
}

fn unpack<E: Extension>(logic: &mut Logic<E>, format: Format, number: Value) -> Parts {
    let (fraction, field) =
        (logic.resize(number, format.fraction), logic.extract(number, format.fraction, format.exponent));
    let (tiny, special, whole) = (logic.eq_int(field, 0), logic.eq_int(field, -1), logic.eq_int(fraction, 0));
    let (hidden, odd) = (logic.not(tiny), logic.bit(field, 0));
    let odd = logic.or(odd, tiny);
    Parts {
        sign: logic.sign(number),
        magnitude: logic.resize(number, format.width() - 1),
        exponent: logic.insert(field, 0, odd),
        significand: logic.concat(&[fraction, hidden]),
        zero: logic.and(tiny, whole),
        special,
        nan: logic.and_not(special, whole),
    }
}

/// A magnitude of any precision. The signed exponent is that of the significand's top bit, plus the bias, minus one.
#[derive(Clone, Copy)]
struct Exact {
    exponent: Value,
    significand: Value,
}

impl Exact {
    /// Moves the leading one to the top.
    fn normalized<E: Extension>(self, logic: &mut Logic<E>) -> Self {
        let zeros = logic.leading_zeros(self.significand);
        let moved = logic.resize(zeros, logic.width(self.exponent));
        Self { exponent: logic.sub(self.exponent, moved), significand: logic.shl(self.significand, zeros) }
    }

    /// As [`Self::normalized`], when there is at most one leading zero.
    fn nudged<E: Extension>(self, logic: &mut Logic<E>) -> Self {
        let top = logic.sign(self.significand);
        let (short, lower) = (logic.not(top), logic.add_int(self.exponent, -1));
        let one = logic.flag(true);
        let doubled = logic.shl(self.significand, one);
        Self {
            exponent: logic.select(short, lower, self.exponent),
            significand: logic.select(short, doubled, self.significand),
        }
    }

    /// Keeps the precision of `format`, a rounding bit, and one bit that tells whether any other was set.
    fn shortened<E: Extension>(self, logic: &mut Logic<E>, format: Format) -> Self {
        let (width, kept) = (logic.width(self.significand), format.precision() + 1);
        let significand = if width <= kept {
            logic.scaled(self.significand, kept + 1 - width)
        } else {
            let (dropped, high) =
                (logic.resize(self.significand, width - kept), logic.above(self.significand, width - kept));
            let sticky = logic.nonzero(dropped);
            logic.concat(&[sticky, high])
        };
        Self { significand, ..self }
    }

    /// Shifts a result that is too small for a normal number into subnormal position.
    fn denormalized<E: Extension>(self, logic: &mut Logic<E>, format: Format) -> Self {
        let short = self.shortened(logic, format);
        let (tiny, zero) = (logic.sign(self.exponent), logic.int_like(self.exponent, 0));
        let deficit = logic.sub(zero, self.exponent);
        let amount = logic.select(tiny, deficit, zero);
        Self {
            exponent: logic.select(tiny, zero, self.exponent),
            significand: shift_sticky(logic, short.significand, amount),
        }
    }
}

impl Parts {
    fn normalized<E: Extension>(self, logic: &mut Logic<E>, exponent_width: u32) -> Exact {
        let exponent = logic.resize(self.exponent, exponent_width);
        Exact { exponent: logic.add_int(exponent, -1), significand: self.significand }.normalized(logic)
    }
}

/// Shifts right, and sets the lowest bit if a one was lost.
fn shift_sticky<E: Extension>(logic: &mut Logic<E>, value: Value, amount: Value) -> Value {
    let (shifted, ones) = (logic.lshr(value, amount), logic.int_like(value, -1));
    let surviving = logic.shl(ones, amount);
    let lost = logic.and_not(value, surviving);
    let (lost, lowest) = (logic.nonzero(lost), logic.bit(shifted, 0));
    let sticky = logic.or(lowest, lost);
    logic.insert(shifted, 0, sticky)
}

/// What overrides a computed magnitude, the strongest first, and the sign.
#[derive(Clone, Copy)]
struct Outcome {
    nan: Value,
    infinite: Value,
    zero: Value,
    sign: Value,
}

/// Rounds and encodes. The exponent is not negative, and the significand's top bit is set unless the exponent is zero.
fn pack<E: Extension>(logic: &mut Logic<E>, format: Format, exact: Exact, outcome: Outcome) -> Value {
    let Exact { exponent, significand } = exact.shortened(logic, format);
    let [sticky, half, odd] = [0, 1, 2].map(|at| logic.bit(significand, at));
    let (fraction, hidden) = (logic.extract(significand, 2, format.fraction), logic.sign(significand));
    let breaks_tie = logic.or(sticky, odd);
    let up = logic.and(half, breaks_tie);

    // One adder rounds and adds the hidden bit to the exponent; a carry out of the fraction is right as it falls.
    let field = logic.resize(exponent, format.exponent);
    let (truncated, up) = (logic.concat(&[fraction, field]), logic.resize(up, format.fraction));
    let increment = logic.concat(&[up, hidden]);
    let increment = logic.resize(increment, format.width() - 1);
    let rounded = logic.add(truncated, increment);

    let wide = logic.resize(exponent, logic.width(exponent).max(format.exponent));
    let largest = logic.int_like(wide, (1 << format.exponent) - 3);
    let too_large = logic.ult(largest, wide);
    let overflow = logic.and_not(too_large, outcome.zero);
    let saturated = logic.any(&[outcome.nan, outcome.infinite, overflow]);
    let replaced = logic.or(saturated, outcome.zero);
    let parts = [logic.scaled(outcome.nan, format.fraction - 1), logic.extend(true, saturated, format.exponent)];
    let replacement = logic.concat(&parts);
    let parts = [logic.select(replaced, replacement, rounded), logic.and_not(outcome.sign, outcome.nan)];
    logic.concat(&parts)
}
