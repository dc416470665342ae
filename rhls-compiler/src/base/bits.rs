//! Integers of any width, with wrapping arithmetic.

use std::fmt;
use std::str::FromStr;

use num_bigint::{BigInt, BigUint};
use serde::{Deserialize, Serialize};

/// A bit vector. Bits past the width are always zero.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub(crate) struct Bits {
    width: u32,
    value: BigUint,
}

impl Bits {
    /// The low `width` bits of `value`.
    pub(crate) fn new(width: u32, value: impl Into<BigUint>) -> Self {
        let mut value = value.into();
        if value.bits() > u64::from(width) {
            value &= (BigUint::from(1u8) << width) - 1u8;
        }
        Self { width, value }
    }

    /// `value` in two's complement.
    pub(crate) fn signed(width: u32, value: impl Into<BigInt>) -> Self {
        let (sign, magnitude) = value.into().into_parts();
        let bits = Self::new(width, magnitude);
        if sign == num_bigint::Sign::Minus { bits.negate() } else { bits }
    }

    pub(crate) fn zero(width: u32) -> Self {
        Self::new(width, 0u8)
    }

    pub(crate) fn ones(width: u32) -> Self {
        Self { width, value: (BigUint::from(1u8) << width) - 1u8 }
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Self {
        Self::new(bytes.len() as u32 * 8, BigUint::from_bytes_le(bytes))
    }

    pub(crate) fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = self.value.to_bytes_le();
        bytes.resize(self.width.div_ceil(8) as usize, 0);
        bytes
    }

    pub(crate) fn width(&self) -> u32 {
        self.width
    }

    pub(crate) fn unsigned(&self) -> &BigUint {
        &self.value
    }

    pub(crate) fn to_signed(&self) -> BigInt {
        if self.is_negative() { -BigInt::from(self.negate().value) } else { self.value.clone().into() }
    }

    /// The unsigned value, or `u64::MAX` if it is larger.
    pub(crate) fn saturated(&self) -> u64 {
        u64::try_from(&self.value).unwrap_or(u64::MAX)
    }

    /// The signed value, if it fits.
    pub(crate) fn to_i128(&self) -> Option<i128> {
        i128::try_from(self.to_signed()).ok()
    }

    pub(crate) fn low_u128(&self) -> u128 {
        self.value.iter_u64_digits().take(2).enumerate().map(|(at, digit)| u128::from(digit) << (64 * at)).sum()
    }

    pub(crate) fn bit(&self, index: u32) -> bool {
        self.value.bit(index.into())
    }

    pub(crate) fn is_zero(&self) -> bool {
        self.value.bits() == 0
    }

    pub(crate) fn is_ones(&self) -> bool {
        self.value.count_ones() == u64::from(self.width)
    }

    pub(crate) fn is_negative(&self) -> bool {
        self.width > 0 && self.bit(self.width - 1)
    }

    /// The position of the highest one, plus one.
    pub(crate) fn significant(&self) -> u32 {
        self.value.bits() as u32
    }

    /// The fewest powers of two that make it up modulo its width: each one's exponent, and whether it is subtracted.
    pub(crate) fn signed_digits(&self) -> Vec<(u32, bool)> {
        let (mut found, mut carry) = (Vec::new(), false);
        for at in 0..self.width() {
            if self.bit(at) != carry {
                carry = self.bit(at + 1);
                found.push((at, carry));
            }
        }
        found
    }

    /// The exponent, if this is a power of two.
    pub(crate) fn log2(&self) -> Option<u32> {
        (self.value.count_ones() == 1).then(|| self.significant() - 1)
    }

    pub(crate) fn not(&self) -> Self {
        Self { width: self.width, value: &self.value ^ Self::ones(self.width).value }
    }

    pub(crate) fn negate(&self) -> Self {
        Self::new(self.width, self.not().value + 1u8)
    }

    /// `width` bits from bit `low` up, with zeros past the end.
    pub(crate) fn extract(&self, low: u32, width: u32) -> Self {
        Self::new(width, &self.value >> low)
    }

    /// This below `high`.
    pub(crate) fn concat(&self, high: &Self) -> Self {
        Self { width: self.width + high.width, value: &self.value | (&high.value << self.width) }
    }
}

/// As a Verilog literal.
impl fmt::Display for Bits {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.significant() {
            0..=10 => write!(f, "{}'d{}", self.width, self.value),
            _ => write!(f, "{}'h{:x}", self.width, self.value),
        }
    }
}

impl FromStr for Bits {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let (width, digits) = text.split_once('\'')?;
            let value = match digits.split_at_checked(1)? {
                ("d", digits) => BigUint::parse_bytes(digits.as_bytes(), 10)?,
                ("h", digits) => BigUint::parse_bytes(digits.as_bytes(), 16)?,
                _ => return None,
            };
            let width: u32 = width.parse().ok()?;
            (value.bits() <= width.into()).then_some(Self { width, value })
        };
        parse().ok_or_else(|| format!("`{text}` is not a constant such as `8'd200` or `16'hbeef`"))
    }
}

impl From<Bits> for String {
    fn from(bits: Bits) -> Self {
        bits.to_string()
    }
}

impl TryFrom<String> for Bits {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

/// The bits needed to tell `count` things apart; at least one.
pub(crate) fn index_width(count: u64) -> u32 {
    (64 - count.saturating_sub(1).leading_zeros()).max(1)
}
