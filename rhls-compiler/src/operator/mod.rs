//! Arithmetic too deep for one cycle, written once as combinational logic and cut into stages to suit the clock.

mod divide;
pub(crate) mod float;
pub(crate) mod multiply;
pub(crate) mod pair;
mod shift_and_add;
pub(crate) mod split;
pub(crate) mod unit;

use std::fmt;

pub(crate) use float::{Format, Rounding};

use serde::{Deserialize, Serialize};

use crate::base::logic::{Extension, Logic, Value};
use crate::spec::directive::Operation;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Operator {
    /// Gives the quotient, as wide as the dividend, below the remainder, as wide as the divisor.
    Divide {
        signed: bool,
        dividend: u32,
        divisor: u32,
    },
    /// Goes on with an unsigned division. A third operand is the remainder so far, which is below the divisor.
    DivideFurther {
        dividend: u32,
        divisor: u32,
    },
    /// Gives the low `width` bits of the product, from DSP blocks of `tile` bits, or else from LUTs.
    Multiply {
        tile: Option<u32>,
        signed: bool,
        left: u32,
        right: u32,
        width: u32,
    },
    /// The same from one adder, which takes a step for each bit of the right factor.
    MultiplyInSteps {
        signed: bool,
        left: u32,
        right: u32,
        width: u32,
    },
    FloatAdd(Format),
    /// The significands are multiplied as by [`Self::Multiply`] with this `tile`.
    FloatMultiply(Format, Option<u32>),
    FloatMultiplyAdd(Format, Option<u32>),
    FloatDivide(Format),
    FloatRoot(Format),
    FloatRound(Format, Rounding),
    FloatConvert {
        from: Format,
        to: Format,
    },
    /// To a signed integer of this width, towards zero. What does not fit gives the most negative integer.
    FloatToInt(Format, u32),
    /// From a signed integer of this width.
    IntToFloat(Format, u32),
}

impl Operator {
    pub(crate) fn operand_widths(self) -> Vec<u32> {
        match self {
            Self::Divide { dividend: left, divisor: right, .. }
            | Self::Multiply { left, right, .. }
            | Self::MultiplyInSteps { left, right, .. } => {
                vec![left, right]
            }
            Self::FloatAdd(format) | Self::FloatMultiply(format, _) | Self::FloatDivide(format) => {
                vec![format.width(); 2]
            }
            Self::DivideFurther { dividend, divisor } => vec![dividend, divisor, divisor],
            Self::FloatMultiplyAdd(format, _) => vec![format.width(); 3],
            Self::FloatRoot(from)
            | Self::FloatRound(from, _)
            | Self::FloatConvert { from, .. }
            | Self::FloatToInt(from, _) => {
                vec![from.width()]
            }
            Self::IntToFloat(_, width) => vec![width],
        }
    }

    pub(crate) fn width(self) -> u32 {
        match self {
            Self::Divide { dividend, divisor, .. } | Self::DivideFurther { dividend, divisor } => dividend + divisor,
            Self::Multiply { width, .. } | Self::MultiplyInSteps { width, .. } | Self::FloatToInt(_, width) => width,
            Self::FloatConvert { to, .. } | Self::IntToFloat(to, _) => to.width(),
            _ => self.operand_widths()[0],
        }
    }

    /// How many DSP blocks it takes.
    pub(crate) fn dsp_blocks(self) -> usize {
        match self {
            Self::Multiply { tile: Some(tile), signed, left, right, width } => {
                multiply::tiles(tile, signed, left, right, width)
            }
            Self::FloatMultiply(format, Some(tile)) | Self::FloatMultiplyAdd(format, Some(tile)) => {
                multiply::tiles(tile, false, format.precision(), format.precision(), 2 * format.precision())
            }
            _ => 0,
        }
    }

    /// Whether a directive that names `operation` is about it.
    pub(crate) fn is_called(self, operation: Operation) -> bool {
        use Operation::*;
        let (format, of_floats, of_doubles): (_, &[_], &[_]) = match self {
            Self::Divide { .. } | Self::DivideFurther { .. } => return operation.is_division(),
            Self::Multiply { .. } | Self::MultiplyInSteps { .. } => return operation == Multiply,
            Self::FloatAdd(format) => (format, &[FloatAdd, FloatSubtract], &[DoubleAdd, DoubleSubtract]),
            Self::FloatMultiply(format, _) => (format, &[FloatMultiply], &[DoubleMultiply]),
            Self::FloatDivide(format) => (format, &[FloatDivide], &[DoubleDivide]),
            Self::FloatRoot(format) => (format, &[FloatRoot], &[DoubleRoot]),
            _ => return false,
        };
        let names = if format.width() == 32 { of_floats } else { of_doubles };
        names.contains(&operation)
    }

    /// How often [`Self::step`] is applied between [`Self::begin`] and [`Self::end`].
    pub(crate) fn steps(self) -> u32 {
        match self {
            Self::Divide { dividend, .. } | Self::DivideFurther { dividend, .. } => dividend,
            Self::MultiplyInSteps { right, .. } => right,
            Self::FloatDivide(format) => format.precision() / 2 + 1,
            Self::FloatRoot(format) => format.precision() + 1,
            _ => 0,
        }
    }

    /// The first state of the recurrence; for an operator with no steps, the result.
    fn begin<E: Extension>(self, logic: &mut Logic<E>, operands: &[Value]) -> Vec<Value> {
        let (first, last) = (operands[0], operands[operands.len() - 1]);
        vec![match self {
            Self::Divide { signed, .. } => return divide::begin(logic, signed, first, last),
            Self::DivideFurther { .. } => return divide::resume(logic, first, operands[1], last),
            Self::FloatDivide(format) => return float::begin_divide(logic, format, first, last),
            Self::FloatRoot(format) => return float::begin_root(logic, format, first),
            Self::MultiplyInSteps { signed, .. } => return shift_and_add::begin(logic, signed, first, last),
            Self::Multiply { tile, signed, width, .. } => multiply::whole(logic, tile, signed, first, last, width),
            Self::FloatAdd(format) => float::add(logic, format, first, last),
            Self::FloatMultiply(format, tile) => float::multiply(logic, format, tile, first, last),
            Self::FloatMultiplyAdd(format, tile) => float::multiply_add(logic, format, tile, first, operands[1], last),
            Self::FloatRound(format, rounding) => float::round_to_integer(logic, format, rounding, first),
            Self::FloatConvert { from, to } => float::convert(logic, from, to, first),
            Self::FloatToInt(format, width) => float::to_int(logic, format, width, first),
            Self::IntToFloat(format, _) => float::from_int(logic, format, first),
        }]
    }

    fn step<E: Extension>(self, logic: &mut Logic<E>, state: &mut [Value], count: u32) {
        for _ in 0..count {
            match self {
                Self::FloatDivide(_) => float::step_divide(logic, state),
                Self::FloatRoot(_) => float::step_root(logic, state),
                Self::MultiplyInSteps { signed, .. } => shift_and_add::step(logic, signed, state),
                _ => divide::step(logic, state),
            }
        }
    }

    fn end<E: Extension>(self, logic: &mut Logic<E>, state: &[Value]) -> Value {
        match self {
            Self::Divide { .. } | Self::DivideFurther { .. } => divide::end(logic, state),
            Self::FloatDivide(format) | Self::FloatRoot(format) => float::end_recurrence(logic, format, state),
            Self::MultiplyInSteps { signed, width, .. } => shift_and_add::end(logic, signed, state, width),
            _ => state[0],
        }
    }

    /// The whole operator as combinational logic.
    pub(crate) fn build<E: Extension>(self, logic: &mut Logic<E>, operands: &[Value]) -> Value {
        let mut state = self.begin(logic, operands);
        self.step(logic, &mut state, self.steps());
        self.end(logic, &state)
    }
}

/// A name fit for a Verilog identifier.
impl fmt::Display for Operator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fabric = |tile: &Option<u32>| if tile.is_some() { "" } else { "_luts" };
        let sign = |signed: &bool| if *signed { "s" } else { "u" };
        match self {
            Self::Divide { signed, dividend, divisor } => write!(f, "{}div{dividend}by{divisor}", sign(signed)),
            Self::DivideFurther { dividend, divisor } => write!(f, "div{dividend}more_by{divisor}"),
            Self::Multiply { tile, signed, left, right, .. } => {
                write!(f, "{}mul{left}x{right}{}", sign(signed), fabric(tile))
            }
            Self::MultiplyInSteps { signed, left, right, .. } => write!(f, "{}mul{left}x{right}_steps", sign(signed)),
            Self::FloatAdd(format) => write!(f, "fadd{}", format.width()),
            Self::FloatMultiply(format, tile) => write!(f, "fmul{}{}", format.width(), fabric(tile)),
            Self::FloatMultiplyAdd(format, tile) => write!(f, "fma{}{}", format.width(), fabric(tile)),
            Self::FloatDivide(format) => write!(f, "fdiv{}", format.width()),
            Self::FloatRoot(format) => write!(f, "fsqrt{}", format.width()),
            Self::FloatRound(format, _) => write!(f, "fround{}", format.width()),
            Self::FloatConvert { from, to } => write!(f, "f{}_to_f{}", from.width(), to.width()),
            Self::FloatToInt(format, width) => write!(f, "f{}_to_i{width}", format.width()),
            Self::IntToFloat(format, width) => write!(f, "i{width}_to_f{}", format.width()),
        }
    }
}
