//! Operators and `printf`, as the host computes them.

use std::ffi::{CString, c_char, c_int};

use num_bigint::BigInt;

use super::garbage;
use crate::base::bits::Bits;
use crate::base::logic::Logic;
use crate::ir::{Conversion, Piece};
use crate::operator::Operator;
use crate::operator::unit::Operand;

fn integer(signed: bool, bits: &Bits) -> BigInt {
    if signed { bits.to_signed() } else { bits.unsigned().clone().into() }
}

fn float(bits: &Bits) -> f64 {
    if bits.width() == 32 { f32::from_bits(bits.saturated() as u32).into() } else { f64::from_bits(bits.saturated()) }
}

pub(super) fn operate(operator: Operator, operands: &[&Bits]) -> Bits {
    let width = operator.width();
    // A double has so many more digits that rounding a single's result twice does no harm.
    let number = match operator {
        Operator::Divide { .. } if operands[1].is_zero() => return garbage(width),
        Operator::Divide { signed, dividend, divisor } => {
            let [left, right] = [0, 1].map(|at| integer(signed, operands[at]));
            return Bits::signed(dividend, &left / &right).concat(&Bits::signed(divisor, left % right));
        }
        Operator::Multiply { signed, .. } | Operator::MultiplyInSteps { signed, .. } => {
            return Bits::signed(width, integer(signed, operands[0]) * integer(signed, operands[1]));
        }
        // The host has no half precision.
        _ if width == 16 || operands[0].width() == 16 => return by_circuit(operator, operands),
        Operator::FloatAdd(_) => float(operands[0]) + float(operands[1]),
        Operator::FloatMultiply(..) => float(operands[0]) * float(operands[1]),
        Operator::FloatDivide(_) => float(operands[0]) / float(operands[1]),
        Operator::FloatRoot(_) => float(operands[0]).sqrt(),
        Operator::FloatConvert { .. } => float(operands[0]),
        _ => return by_circuit(operator, operands),
    };
    let number = if number.is_nan() { f64::NAN } else { number };
    if width == 32 { Bits::new(32, (number as f32).to_bits()) } else { Bits::new(64, number.to_bits()) }
}

fn by_circuit(operator: Operator, operands: &[&Bits]) -> Bits {
    let mut logic = Logic::<Operand>::default();
    let constants: Vec<_> = operands.iter().map(|bits| logic.constant((*bits).clone())).collect();
    let result = operator.build(&mut logic, &constants);
    logic.bits(result).expect("constants fold").clone()
}

pub(super) fn print(pieces: &[Piece], values: &[&Bits]) -> Vec<u8> {
    let mut values = values.iter();
    let text = |piece: &Piece| match piece {
        Piece::Tally(_) => Vec::new(),
        Piece::Text(text) => text.clone(),
        Piece::Value(conversion) => convert(conversion, values.next().expect("a value for each conversion")),
    };
    pieces.iter().flat_map(text).collect()
}

fn convert(Conversion { letter, flags, width, precision }: &Conversion, value: &Bits) -> Vec<u8> {
    unsafe extern "C" {
        fn snprintf(buffer: *mut c_char, size: usize, format: *const c_char, ...) -> c_int;
    }
    let is_integer = "diuxXo".contains(*letter);
    let format = format!("%{flags}*.*{}{letter}", if is_integer { "ll" } else { "" });
    let format = CString::new(format).expect("flags and letters are not NUL");
    let (mut buffer, width, precision) = (vec![0u8; 2048], *width as c_int, precision.map_or(-1, |it| it as c_int));
    let (start, size, format) = (buffer.as_mut_ptr().cast(), buffer.len(), format.as_ptr());
    // SAFETY: the buffer has the stated size, and each argument has the type that its conversion reads.
    let length = unsafe {
        match letter {
            'c' => snprintf(start, size, format, width, precision, value.saturated() as c_int),
            'd' | 'i' => snprintf(start, size, format, width, precision, value.to_i128().unwrap_or(0) as i64),
            _ if is_integer => snprintf(start, size, format, width, precision, value.saturated()),
            _ => snprintf(start, size, format, width, precision, float(value)),
        }
    };
    buffer.truncate(length as usize);
    buffer
}
