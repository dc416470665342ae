//! Conversions between formats and integers.

use super::{Exact, Format, Outcome, Rounding, pack, unpack};
use crate::base::logic::{Extension, Logic, Value};

pub(crate) fn convert<E: Extension>(logic: &mut Logic<E>, from: Format, to: Format, number: Value) -> Value {
    let (parts, width) = (unpack(logic, from, number), from.wide_exponent().max(to.wide_exponent()));
    let exponent = logic.resize(parts.exponent, width);
    let exact =
        Exact { exponent: logic.add_int(exponent, to.bias() - from.bias() - 1), significand: parts.significand };
    // A subnormal of the wider format is far below the least of the narrower, so needs no normalising.
    let exact = if to.width() > from.width() { exact.normalized(logic) } else { exact.denormalized(logic, to) };
    pack(logic, to, exact, parts.outcome())
}

pub(crate) fn from_int<E: Extension>(logic: &mut Logic<E>, format: Format, integer: Value) -> Value {
    let (sign, no) = (logic.sign(integer), logic.flag(false));
    let top = format.bias() as u32 + logic.width(integer) - 2;
    let exponent = logic.int(format.wide_exponent().max(top.ilog2() + 2), top);
    let exact = Exact { exponent, significand: logic.negate_if(sign, integer) }.normalized(logic);
    let zero = logic.eq_int(integer, 0);
    pack(logic, format, exact, Outcome { nan: no, infinite: no, zero, sign })
}

pub(crate) fn to_int<E: Extension>(logic: &mut Logic<E>, format: Format, width: u32, number: Value) -> Value {
    let parts = unpack(logic, format, number);
    // The significand starts at the highest place that fits, and moves down from there.
    let (bits, top) = (width - 1, format.bias() as u32 + width - 2);
    let padded = logic.scaled(parts.significand, bits);
    let (highest, exponent_width) =
        (logic.above(padded, format.precision()), format.wide_exponent().max(top.ilog2() + 2));
    let (top, exponent) = (logic.int(exponent_width, top), logic.resize(parts.exponent, exponent_width));
    let distance = logic.sub(top, exponent);
    let magnitude = logic.lshr(highest, distance);
    let magnitude = logic.resize(magnitude, width);
    let (integer, too_large, one) = (logic.negate_if(parts.sign, magnitude), logic.sign(distance), logic.flag(true));
    let (invalid, most_negative) = (logic.or(too_large, parts.special), logic.scaled(one, bits));
    logic.select(invalid, most_negative, integer)
}

pub(crate) fn round_to_integer<E: Extension>(
    logic: &mut Logic<E>,
    format: Format,
    rounding: Rounding,
    number: Value,
) -> Value {
    let parts = unpack(logic, format, number);
    let place = logic.add_int(parts.exponent, -format.bias());
    let all_fraction = logic.int_like(parts.magnitude, (1i128 << format.fraction) - 1);
    let fractional = logic.lshr(all_fraction, place);
    let (below_half, none) = (logic.above(fractional, 1), logic.int_like(fractional, 0));
    let below_half = logic.resize(below_half, format.width() - 1);
    let half = logic.xor(fractional, below_half);

    let [one, one_half] =
        [0, 1].map(|less| logic.int_like(parts.magnitude, i128::from(format.bias() - less) << format.fraction));
    // What to add before the fraction is cleared, and whether a magnitude below one becomes one.
    let (increment, small_goes_up) = match rounding {
        Rounding::TowardsZero => (none, logic.flag(false)),
        Rounding::Down | Rounding::Up => {
            let away = if rounding == Rounding::Down { parts.sign } else { logic.not(parts.sign) };
            (logic.select(away, fractional, none), logic.and_not(away, parts.zero))
        }
        Rounding::NearestAway => {
            let below = logic.ult(parts.magnitude, one_half);
            (half, logic.not(below))
        }
        Rounding::NearestEven => {
            let (unit, significand) = (logic.resize(half, format.fraction), parts.significand);
            let unit = logic.scaled(unit, 1);
            let odd = logic.and(significand, unit);
            let odd = logic.nonzero(odd);
            (logic.select(odd, half, below_half), logic.ult(one_half, parts.magnitude))
        }
    };
    let raised = logic.add(parts.magnitude, increment);
    let (large, small) = (logic.and_not(raised, fractional), logic.select(small_goes_up, one, none));
    let below_one = logic.ult(parts.magnitude, one);
    let magnitude = logic.select(below_one, small, large);
    logic.concat(&[magnitude, parts.sign])
}
