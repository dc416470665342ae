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
    /// It is the second of these plus a multiple of the first.
    pub(crate) grid: (i128, i128),
    /// Exact forms that it is never below, and never above.
    pub(crate) bounds: [Option<Form>; 2],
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
            match terms.iter_mut().find(|term| term.0.id == atom.id) {
                Some(term) => term.1 = term.1.wrapping_add(added),
                None => terms.push((atom.clone(), added)),
            }
        }
        terms.iter_mut().for_each(|term| term.1 = wrapped(term.1, bits));
        terms.retain(|term| term.1 != 0);
        terms.sort_by_key(|term| Reverse((term.0.depth, term.0.id)));
        Self { terms, constant: wrapped(self.constant.wrapping_add(other.constant.wrapping_mul(factor)), bits), bits }
    }

    pub(crate) fn interval(&self) -> Interval {
        let term = |(atom, coefficient): &(Arc<Atom>, i128)| atom.range.mul(Interval::exactly(*coefficient));
        self.terms.iter().map(term).fold(Interval::exactly(self.constant), Interval::add)
    }

    /// The exact form of the signed or unsigned reading of a value of `width` bits that has this form.
    pub(crate) fn read(self, signed: bool, width: u32) -> Option<Self> {
        let is_whole = self.bits == width && !self.terms.iter().any(|term| term.0.wraps);
        let shift = self.interval().wrap(signed, width).filter(|_| is_whole)?;
        Some(Self { constant: self.constant + shift, bits: u128::BITS, ..self })
    }

    /// The least (`end` 0) or greatest (`end` 1) value, found by putting counters' bounds in their place.
    pub(super) fn extreme(&self, end: usize) -> i128 {
        let plain = [self.interval().low, self.interval().high][end];
        let Some((at, bound)) = self.terms.iter().enumerate().find_map(|(at, (atom, coefficient))| {
            Some((at, atom.bounds[end ^ usize::from(*coefficient < 0)].as_ref()?))
        }) else {
            return plain;
        };
        let mut rest = Self { bits: u128::BITS, ..self.clone() };
        let (_, coefficient) = rest.terms.remove(at);
        let substituted = rest.plus(coefficient, bound).extreme(end);
        if end == 0 { plain.max(substituted) } else { plain.min(substituted) }
    }

    /// The change from one iteration of the loop at `depth` to the next.
    pub(crate) fn stride(&self, depth: u32) -> Option<i128> {
        let varying = self.terms.iter().filter(|term| term.0.depth >= depth);
        varying
            .map(|(atom, coefficient)| Some(atom.step? * coefficient))
            .sum::<Option<i128>>()
            .map(|sum| wrapped(sum, self.bits))
    }
}

pub(super) fn wrapped(number: i128, bits: u32) -> i128 {
    let spare = 128 - bits.clamp(1, 128);
    number << spare >> spare
}

impl Atom {
    /// One of which only the range is known.
    pub(super) fn free(id: AtomId, range: Interval) -> Self {
        Self { id, range, depth: 0, step: None, wraps: false, grid: (1, 0), bounds: [None, None] }
    }
}
