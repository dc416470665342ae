//! Intervals of mathematical integers.
//!
//! A bit vector is in an interval if it is congruent to one of its members. So sums and products need no signedness,
//! and wrapping is dealt with only when a signed or an unsigned reading is asked for.

use serde::{Deserialize, Serialize};

/// Both ends are included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Interval {
    pub(crate) low: i128,
    pub(crate) high: i128,
}

/// Nothing is known of wider values unless they are small.
const WIDEST: u32 = 120;

impl Default for Interval {
    fn default() -> Self {
        Self::ANY
    }
}

impl Interval {
    pub(crate) const ANY: Self = Self { low: i128::MIN, high: i128::MAX };

    pub(crate) fn new(low: i128, high: i128) -> Self {
        if low < -(1 << WIDEST) || high > 1 << WIDEST { Self::ANY } else { Self { low, high } }
    }

    pub(crate) fn exactly(value: i128) -> Self {
        Self::new(value, value)
    }

    /// The interval between the least and the greatest of `ends`, unless one of them overflowed.
    pub(crate) fn spanning<const N: usize>(ends: [Option<i128>; N]) -> Self {
        let (mut low, mut high) = (i128::MAX, i128::MIN);
        for end in ends {
            let Some(end) = end else { return Self::ANY };
            (low, high) = (low.min(end), high.max(end));
        }
        Self::new(low, high)
    }

    /// All values of `width` bits.
    pub(crate) fn full(signed: bool, width: u32) -> Self {
        if width > WIDEST {
            return Self::ANY;
        }
        let low = if signed { -(1 << width >> 1) } else { 0 };
        Self { low, high: low + (1 << width) - 1 }
    }

    pub(crate) fn single(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    /// One less than the number of members.
    pub(crate) fn span(self) -> u128 {
        self.high.abs_diff(self.low)
    }

    pub(crate) fn within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    /// What to add to every member to get its reading as `width` bits, if that is the same for all.
    pub(crate) fn wrap(self, signed: bool, width: u32) -> Option<i128> {
        if self == Self::ANY || width > WIDEST {
            return (self != Self::ANY && width > WIDEST + 1 && (signed || self.low >= 0)).then_some(0);
        }
        let least = Self::full(signed, width).low;
        let [low, high] = [self.low, self.high].map(|end| (end - least) >> width);
        (low == high).then_some(-(low << width))
    }

    /// The numbers that a value of `width` bits in this interval may stand for.
    pub(crate) fn read(self, signed: bool, width: u32) -> Self {
        match self.wrap(signed, width) {
            Some(shift) => Self::new(self.low + shift, self.high + shift),
            None => Self::full(signed, width),
        }
    }

    /// The tighter reading; the unsigned one if they are alike.
    pub(crate) fn tightest(self, width: u32) -> Self {
        let [unsigned, signed] = [false, true].map(|signed| self.read(signed, width));
        let crosses_zero =
            signed.span() < unsigned.span() || signed.low < 0 && signed.span() == unsigned.span() && self == signed;
        if crosses_zero { signed } else { unsigned }
    }

    /// The shorter of two intervals that both hold.
    pub(crate) fn tighter(self, other: Self) -> Self {
        if other.span() < self.span() { other } else { self }
    }

    pub(crate) fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    /// An interval for a value of `width` bits that is in either.
    pub(crate) fn union(self, other: Self, width: u32) -> Self {
        let [unsigned, signed] = [false, true].map(|signed| self.read(signed, width).hull(other.read(signed, width)));
        unsigned.tighter(signed)
    }

    pub(crate) fn add(self, other: Self) -> Self {
        Self::spanning([self.low.checked_add(other.low), self.high.checked_add(other.high)])
    }

    pub(crate) fn negate(self) -> Self {
        Self::spanning([self.low.checked_neg(), self.high.checked_neg()])
    }

    pub(crate) fn mul(self, other: Self) -> Self {
        let corners = [(self.low, other.low), (self.low, other.high), (self.high, other.low), (self.high, other.high)];
        Self::spanning(corners.map(|(left, right)| left.checked_mul(right)))
    }

    pub(crate) fn shifted_left(self, count: u32) -> Self {
        if self.single() == Some(0) {
            self
        } else if count > WIDEST {
            Self::ANY
        } else {
            self.mul(Self::exactly(1 << count))
        }
    }

    pub(crate) fn shifted_right(self, count: u32) -> Self {
        if self == Self::ANY {
            self
        } else {
            Self { low: self.low >> count.min(127), high: self.high >> count.min(127) }
        }
    }

    /// The bits that hold any member in two's complement.
    pub(crate) fn signed_bits(self) -> u32 {
        if self == Self::ANY {
            u32::MAX
        } else {
            129 - (self.low.max(!self.low) | self.high.max(!self.high)).leading_zeros()
        }
    }

    /// The bits below those that all members share.
    pub(crate) fn varying_bits(self) -> u32 {
        if self.low < 0 { u32::MAX } else { 128 - (self.low ^ self.high).leading_zeros() }
    }
}
