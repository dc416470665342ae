//! Numbers as linear forms.

use std::cmp::Reverse;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::base::interval::Interval;
use crate::base::logic::Value;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum AtomId {
    Value(Value),
    /// What a value of an inner loop was at one of two accesses.
    Sample(Value, bool),
    /// Which of the accesses of a numbered group it is.
    Member(usize),
}

/// A value that is not a linear form of others. It stands for its representative in `range`.
#[derive(Serialize, Deserialize)]
pub(crate) struct Atom {
    pub(crate) id: AtomId,
    pub(crate) range: Interval,
    /// How many loops are around it.
    pub(crate) depth: u32,
    /// Its change from one iteration to the next, if that is constant.
    pub(crate) step: Option<i128>,
    /// Whether a step may take it round the end of its type.
    pub(crate) wraps: bool,
    /// The numbers that it can be, apart from its range.
    pub(crate) grid: Residue,
    pub(crate) bounds: Bounds,
}

/// The numbers that are `remainder` plus a multiple of `modulus`, which may be zero.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Residue {
    pub(crate) remainder: i128,
    pub(crate) modulus: i128,
}

/// Exact forms that a value is never below, and never above.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Bounds {
    pub(crate) low: Option<Form>,
    pub(crate) high: Option<Form>,
}

#[derive(Clone, Copy)]
enum End {
    Low,
    High,
}

impl End {
    fn opposite(self) -> Self {
        match self {
            Self::Low => Self::High,
            Self::High => Self::Low,
        }
    }
}

/// A sum of terms, the innermost first, that is congruent to a value modulo two to the power `bits`.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Form {
    pub(crate) terms: Vec<(Arc<Atom>, i128)>,
    pub(crate) constant: i128,
    pub(crate) bits: u32,
}

/// Forms are kept modulo this many bits at most, so that their coefficients cannot overflow.
pub(crate) const MOST_BITS: u32 = 64;

impl Form {
    pub(crate) fn constant(constant: i128, bits: u32) -> Self {
        Self { terms: Vec::new(), constant: wrapped(constant, bits), bits }
    }

    /// `self + factor * other`.
    pub(crate) fn plus(&self, factor: i128, other: &Self) -> Self {
        let bits = self.bits.min(other.bits.saturating_add(factor.trailing_zeros()));
        let mut terms = self.terms.clone();
        for (atom, coefficient) in &other.terms {
            let added = coefficient.wrapping_mul(factor);
            match terms.iter_mut().find(|(own, _)| own.id == atom.id) {
                Some((_, sum)) => *sum = sum.wrapping_add(added),
                None => terms.push((atom.clone(), added)),
            }
        }
        for (_, coefficient) in &mut terms {
            *coefficient = wrapped(*coefficient, bits);
        }
        terms.retain(|(_, coefficient)| *coefficient != 0);
        terms.sort_by_key(|(atom, _)| Reverse((atom.depth, atom.id)));
        let constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        Self { terms, constant: wrapped(constant, bits), bits }
    }

    pub(crate) fn interval(&self) -> Interval {
        let term = |(atom, coefficient): &(Arc<Atom>, i128)| atom.range.mul(Interval::exactly(*coefficient));
        self.terms.iter().map(term).fold(Interval::exactly(self.constant), Interval::add)
    }

    /// The exact form of the signed or unsigned reading of a value of `width` bits that has this form.
    pub(crate) fn read(self, signed: bool, width: u32) -> Option<Self> {
        let is_whole = self.bits == width && !self.terms.iter().any(|(atom, _)| atom.wraps);
        let shift = self.interval().wrap(signed, width).filter(|_| is_whole)?;
        Some(Self { constant: self.constant + shift, bits: u128::BITS, ..self })
    }

    /// As [`Self::interval`], but with the bounds of counters put in their place.
    ///
    /// If `i` and `j` both lie between 0 and 9, and `j` is at least `i + 1`, then `j - i` is at least 1, not -9.
    pub(super) fn bounded_interval(&self) -> Interval {
        Interval::new(self.extreme(End::Low), self.extreme(End::High))
    }

    fn extreme(&self, end: End) -> i128 {
        let Interval { low, high } = self.interval();
        let substituted = self.with_bound_of_first_counter(end).map(|form| form.extreme(end));
        match end {
            End::Low => low.max(substituted.unwrap_or(low)),
            End::High => high.min(substituted.unwrap_or(high)),
        }
    }

    /// A form that lies no further from `end` than this one, and has one counter fewer.
    fn with_bound_of_first_counter(&self, end: End) -> Option<Self> {
        for (position, (atom, coefficient)) in self.terms.iter().enumerate() {
            let bound = if *coefficient < 0 { atom.bound(end.opposite()) } else { atom.bound(end) };
            if let Some(bound) = bound {
                let mut rest = Self { bits: u128::BITS, ..self.clone() };
                rest.terms.remove(position);
                return Some(rest.plus(*coefficient, bound));
            }
        }
        None
    }

    /// The change from one iteration of the loop at `depth` to the next.
    pub(crate) fn stride(&self, depth: u32) -> Option<i128> {
        let mut stride = 0;
        for (atom, coefficient) in self.terms.iter().filter(|(atom, _)| atom.depth >= depth) {
            stride += atom.step? * coefficient;
        }
        Some(wrapped(stride, self.bits))
    }

    /// The greatest number that divides the modulus and every coefficient.
    pub(super) fn period(&self) -> i128 {
        self.terms.iter().fold(1 << self.bits, |period, (_, coefficient)| gcd(period, *coefficient))
    }
}

impl Residue {
    /// Whether `size` bytes from one of these may overlap `other_size` bytes from one of `other`.
    pub(crate) fn may_overlap(self, size: u64, other: Self, other_size: u64) -> bool {
        let (modulus, distance) = (gcd(self.modulus, other.modulus), other.remainder - self.remainder);
        let (size, other_size) = (i128::from(size), i128::from(other_size));
        if modulus == 0 {
            return -other_size < distance && distance < size;
        }
        let ahead = distance.rem_euclid(modulus);
        ahead < size || modulus - ahead < other_size
    }
}

pub(crate) fn gcd(left: i128, right: i128) -> i128 {
    if right == 0 { left.abs() } else { gcd(right, left % right) }
}

pub(super) fn wrapped(number: i128, bits: u32) -> i128 {
    let spare = 128 - bits.clamp(1, 128);
    number << spare >> spare
}

impl Atom {
    /// One of which only the range is known.
    pub(super) fn free(id: AtomId, range: Interval) -> Self {
        Self {
            id,
            range,
            depth: 0,
            step: None,
            wraps: false,
            grid: Residue { remainder: 0, modulus: 1 },
            bounds: Bounds::default(),
        }
    }

    fn bound(&self, end: End) -> Option<&Form> {
        match end {
            End::Low => self.bounds.low.as_ref(),
            End::High => self.bounds.high.as_ref(),
        }
    }
}
