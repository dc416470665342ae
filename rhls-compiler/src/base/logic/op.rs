//! The combinational operations, and what each computes.

use serde::{Deserialize, Serialize};

use crate::base::bits::Bits;

/// An operation whose result depends only on its inputs. All are total, so any may be computed speculatively.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Pure {
    Const(Bits),
    Add,
    Sub,
    Mul,
    /// On single bits, the second input matters only when the first is true: put the older condition first.
    And,
    /// On single bits, the second input matters only when the first is false.
    Or,
    Xor,
    Not,
    /// Shifts take an amount of any width, and shift everything out when it is too large.
    Shl,
    Lshr,
    Ashr,
    Eq,
    Ult,
    Slt,
    /// Condition, then, else.
    Select,
    /// Pairs of condition and value. The result matters only when exactly one condition holds.
    OneHot,
    /// The bits from this one up.
    Extract(u32),
    /// The lowest part first.
    Concat,
    Sext,
}

impl Pure {
    /// Whether it costs no logic.
    pub(crate) fn is_wiring(&self) -> bool {
        matches!(self, Pure::Const(_) | Pure::Extract(_) | Pure::Concat | Pure::Sext)
    }

    pub(crate) fn is_commutative(&self) -> bool {
        matches!(self, Pure::Add | Pure::Mul | Pure::And | Pure::Or | Pure::Xor | Pure::Eq)
    }

    pub(crate) fn evaluate(&self, width: u32, inputs: &[&Bits]) -> Bits {
        let value = |at: usize| inputs[at].unsigned();
        let amount = || inputs[1].saturated().min(width.into());
        let flag = |holds: bool| Bits::new(1, u8::from(holds));
        match self {
            Pure::Const(bits) => bits.clone(),
            Pure::Add => Bits::new(width, value(0) + value(1)),
            Pure::Sub => Bits::new(width, value(0) + inputs[1].negate().unsigned()),
            Pure::Mul => Bits::new(width, value(0) * value(1)),
            Pure::And => Bits::new(width, value(0) & value(1)),
            Pure::Or => Bits::new(width, value(0) | value(1)),
            Pure::Xor => Bits::new(width, value(0) ^ value(1)),
            Pure::Not => inputs[0].not(),
            Pure::Shl => Bits::new(width, value(0) << amount()),
            Pure::Lshr => Bits::new(width, value(0) >> amount()),
            Pure::Ashr => Bits::signed(width, inputs[0].to_signed() >> amount()),
            Pure::Eq => flag(inputs[0] == inputs[1]),
            Pure::Ult => flag(value(0) < value(1)),
            Pure::Slt => flag(inputs[0].to_signed() < inputs[1].to_signed()),
            Pure::Select => inputs[if inputs[0].is_zero() { 2 } else { 1 }].clone(),
            Pure::OneHot => {
                let chosen = inputs.chunks(2).filter(|arm| !arm[0].is_zero());
                chosen.fold(Bits::zero(width), |all, arm| Bits::new(width, all.unsigned() | arm[1].unsigned()))
            }
            Pure::Extract(low) => inputs[0].extract(*low, width),
            Pure::Concat => inputs.iter().fold(Bits::zero(0), |low, part| low.concat(part)),
            Pure::Sext => Bits::signed(width, inputs[0].to_signed()),
        }
    }

    /// Whether inputs of these widths can give a result of `width`.
    pub(crate) fn accepts(&self, width: u32, inputs: &[u32]) -> bool {
        match self {
            Pure::Const(bits) => inputs.is_empty() && bits.width() == width,
            Pure::Add | Pure::Sub | Pure::Mul | Pure::And | Pure::Or | Pure::Xor => inputs == [width, width],
            Pure::Not => inputs == [width],
            Pure::Shl | Pure::Lshr | Pure::Ashr => matches!(inputs, [value, _] if *value == width),
            Pure::Eq | Pure::Ult | Pure::Slt => width == 1 && matches!(inputs, [left, right] if left == right),
            Pure::Select => inputs == [1, width, width],
            Pure::OneHot => inputs.chunks(2).all(|arm| arm == [1, width]),
            Pure::Extract(low) => matches!(inputs, [whole] if low.saturating_add(width) <= *whole),
            Pure::Concat => inputs.iter().sum::<u32>() == width,
            Pure::Sext => matches!(inputs, [narrow] if (1..=width).contains(narrow)),
        }
    }
}
