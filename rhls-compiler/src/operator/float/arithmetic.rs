//! Sums and products.

use super::{Exact, Format, Outcome, Parts, pack, shift_sticky, unpack};
use crate::base::logic::{Extension, Logic, Value};
use crate::operator::multiply;

/// The sum or difference of two magnitudes, with one more bit on top and three below; and the larger's exponent.
fn align_and_add<E: Extension>(
    logic: &mut Logic<E>,
    [first, second]: [Exact; 2],
    swap: Value,
    subtract: Value,
) -> Exact {
    let (forward, backward) = (logic.sub(first.exponent, second.exponent), logic.sub(second.exponent, first.exponent));
    let distance = logic.select(swap, backward, forward);
    let [large, small] = [(second, first), (first, second)].map(|(swapped, kept)| {
        let chosen = logic.select(swap, swapped.significand, kept.significand);
        logic.scaled(chosen, 3)
    });
    let small = shift_sticky(logic, small, distance);
    let width = logic.width(large) + 1;
    let (large, small, flips) =
        (logic.resize(large, width), logic.resize(small, width), logic.extend(true, subtract, width));
    let small = logic.xor(small, flips);
    // The extra low bit carries the one that completes a subtraction.
    let [large, small] = [large, small].map(|operand| logic.concat(&[subtract, operand]));
    let total = logic.add(large, small);
    Exact { exponent: logic.select(swap, second.exponent, first.exponent), significand: logic.above(total, 1) }
}

/// The special cases of a sum whose terms have the outcomes `first` and `second`.
fn sum_outcome<E: Extension>(
    logic: &mut Logic<E>,
    [first, second]: [Outcome; 2],
    swap: Value,
    total: Value,
) -> Outcome {
    let subtract = logic.xor(first.sign, second.sign);
    let cancels = logic.all(&[first.infinite, second.infinite, subtract]);
    let (zero, both_negative) = (logic.eq_int(total, 0), logic.and(first.sign, second.sign));
    let larger = logic.select(swap, second.sign, first.sign);
    let finite = logic.select(zero, both_negative, larger);
    let sign = logic.select(second.infinite, second.sign, finite);
    Outcome {
        nan: logic.any(&[first.nan, second.nan, cancels]),
        infinite: logic.or(first.infinite, second.infinite),
        zero,
        sign: logic.select(first.infinite, first.sign, sign),
    }
}

impl Parts {
    pub(super) fn outcome(self) -> Outcome {
        Outcome { nan: self.nan, infinite: self.special, zero: self.zero, sign: self.sign }
    }
}

pub(crate) fn add<E: Extension>(logic: &mut Logic<E>, format: Format, left: Value, right: Value) -> Value {
    let terms = [left, right].map(|term| unpack(logic, format, term));
    let (swap, subtract) = (logic.ult(terms[0].magnitude, terms[1].magnitude), logic.xor(terms[0].sign, terms[1].sign));
    let exact = terms.map(|term| Exact { exponent: term.exponent, significand: term.significand });
    let total = align_and_add(logic, exact, swap, subtract);

    // A marker stops the normalising shift where the exponent would run out, so subnormals need no second shift.
    let top = logic.int_like(total.significand, 1i128 << (logic.width(total.significand) - 1));
    let marker = logic.lshr(top, total.exponent);
    let marked = logic.or(total.significand, marker);
    let zeros = logic.leading_zeros(marked);
    let moved = logic.resize(zeros, format.exponent);
    let exact = Exact { exponent: logic.sub(total.exponent, moved), significand: logic.shl(total.significand, zeros) };
    let outcome = sum_outcome(logic, terms.map(Parts::outcome), swap, total.significand);
    pack(logic, format, exact, outcome)
}

fn product<E: Extension>(
    logic: &mut Logic<E>,
    format: Format,
    tile: Option<u32>,
    left: Value,
    right: Value,
) -> (Exact, Outcome) {
    let [left, right] = [left, right].map(|factor| unpack(logic, format, factor));
    let [first, second] = [left, right].map(|factor| factor.normalized(logic, format.wide_exponent()));
    let exponents = logic.add(first.exponent, second.exponent);
    let exact = Exact {
        exponent: logic.add_int(exponents, 2 - format.bias()),
        significand: multiply::whole(logic, tile, false, first.significand, second.significand, 2 * format.precision()),
    };
    let (infinite, zero) = (logic.or(left.special, right.special), logic.or(left.zero, right.zero));
    let invalid = logic.and(infinite, zero);
    let nan = logic.any(&[left.nan, right.nan, invalid]);
    (exact.nudged(logic), Outcome { nan, infinite, zero, sign: logic.xor(left.sign, right.sign) })
}

pub(crate) fn multiply<E: Extension>(
    logic: &mut Logic<E>,
    format: Format,
    tile: Option<u32>,
    left: Value,
    right: Value,
) -> Value {
    let (exact, outcome) = product(logic, format, tile, left, right);
    let exact = exact.denormalized(logic, format);
    pack(logic, format, exact, outcome)
}

/// `left * right + addend`, rounded once.
pub(crate) fn multiply_add<E: Extension>(
    logic: &mut Logic<E>,
    format: Format,
    tile: Option<u32>,
    left: Value,
    right: Value,
    addend: Value,
) -> Value {
    let (first, first_outcome) = product(logic, format, tile, left, right);
    let addend = unpack(logic, format, addend);
    let second = addend.normalized(logic, format.wide_exponent());
    let second = Exact { significand: logic.scaled(second.significand, format.precision()), ..second };

    let [first_key, second_key] = [first, second].map(|term| logic.concat(&[term.significand, term.exponent]));
    let smaller = logic.slt(first_key, second_key);
    let smaller = logic.and_not(smaller, addend.zero);
    let (swap, subtract) = (logic.or(first_outcome.zero, smaller), logic.xor(first_outcome.sign, addend.sign));
    let total = align_and_add(logic, [first, second], swap, subtract);
    let outcome = sum_outcome(logic, [first_outcome, addend.outcome()], swap, total.significand);
    let exact =
        Exact { exponent: logic.add_int(total.exponent, 1), ..total }.normalized(logic).denormalized(logic, format);
    pack(logic, format, exact, outcome)
}
