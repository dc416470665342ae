//! Tells when two accesses cannot meet, or not for some iterations.
//!
//! Footprints are taken while addresses are still wide and plain, and stay with their accesses through later passes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::form::{Atom, AtomId, Form, MOST_BITS, Residue, gcd, wrapped};
use crate::base::interval::Interval;

/// Where an access to one word of a memory goes.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Footprint {
    address: Form,
    /// Accesses meet if their addresses are less than this apart.
    word: i128,
}

impl Footprint {
    pub(crate) fn new(address: Form, word_bytes: u32) -> Self {
        Self { address, word: word_bytes.into() }
    }

    /// The footprint of the access `bytes` further on.
    pub(crate) fn moved(&self, bytes: i128) -> Self {
        Self { address: self.address.plus(1, &Form::constant(bytes, MOST_BITS)), word: self.word }
    }

    /// The footprint of the access `words` further on.
    pub(crate) fn words_on(&self, words: i128) -> Self {
        self.moved(words * self.word)
    }

    /// The footprint of an access to any of the words this far from it. No two such may have one `number`.
    pub(crate) fn spread(&self, words: Interval, number: usize) -> Self {
        let member = Arc::new(Atom::free(AtomId::Member(number), words));
        let member = Form { terms: vec![(member, 1)], ..Form::constant(0, MOST_BITS) };
        Self { address: self.address.plus(self.word, &member), word: self.word }
    }

    /// What its address is in every iteration: a remainder, plus any multiple of a modulus.
    pub(crate) fn residue(&self) -> Residue {
        let mut residue = Residue { remainder: self.address.constant, modulus: 0 };
        for (atom, coefficient) in &self.address.terms {
            let grid = atom.range.single().map_or(atom.grid, |only| Residue { remainder: only, modulus: 0 });
            residue.remainder = residue.remainder.wrapping_add(grid.remainder.wrapping_mul(*coefficient));
            residue.modulus = gcd(residue.modulus, grid.modulus.wrapping_mul(*coefficient));
        }
        residue
    }

    /// How many low bits of its address it tells.
    pub(crate) fn bits(&self) -> u32 {
        self.address.bits
    }

    /// `bytes` as whole words, if the form is wide enough that no RAM reaches round it.
    fn whole_words(&self, bytes: i128, form: &Form) -> Option<i128> {
        (form.bits >= 32 && bytes % self.word == 0).then(|| bytes / self.word)
    }

    /// How many words further on `other` is, if that is always the same.
    pub(crate) fn words_to(&self, other: &Self) -> Option<i128> {
        let difference = other.address.plus(-1, &self.address);
        self.whole_words(difference.constant, &difference).filter(|_| difference.terms.is_empty())
    }

    /// Whether both always have the same address.
    pub(crate) fn is_like(&self, other: &Self) -> bool {
        let difference = other.address.plus(-1, &self.address);
        difference.terms.is_empty() && difference.constant == 0 && self.bits() <= other.bits()
    }

    /// How many words it moves in each iteration of the innermost loop, which is at `depth`.
    pub(crate) fn stride(&self, depth: u32) -> Option<i128> {
        self.whole_words(self.address.stride(depth)?, &self.address)
    }

    /// Its bank, if that is always the same, when runs of `run` words are dealt out to `count` banks.
    pub(crate) fn bank(&self, run: u64, count: u32) -> Option<u32> {
        let (address, run) = (&self.address, i128::from(run) * self.word);
        let period = run * i128::from(count);
        let divides_modulus = (1i128 << address.bits) % period == 0;
        let shift = if divides_modulus { 0 } else { address.interval().wrap(true, address.bits)? };
        let term = |(atom, coefficient): &(Arc<Atom>, i128)| {
            let repeats = coefficient.checked_mul(atom.grid.modulus).is_some_and(|step| step % period == 0);
            if repeats { Interval::exactly(atom.grid.remainder) } else { atom.range }
                .mul(Interval::exactly(*coefficient))
        };
        let rest = address.terms.iter().map(term).fold(Interval::exactly(address.constant + shift), Interval::add);
        let [low, high] = [rest.low, rest.high].map(|end| end.div_euclid(run));
        (low == high).then(|| low.rem_euclid(count.into()) as u32)
    }

    /// As [`Self::distance`], for a loop with others inside it, whose counters may be anywhere at either access.
    pub(crate) fn outer_distance(&self, later: &Self, depth: u32) -> Option<u64> {
        let is_inner = |atom: &Atom| atom.depth > depth;
        self.sampled(false, is_inner).distance(&later.sampled(true, is_inner), depth)
    }

    /// With each value that `varies` unrelated to what it is at the other of two accesses.
    fn sampled(&self, is_later: bool, varies: impl Fn(&Atom) -> bool) -> Self {
        let mut sampled = self.clone();
        for (atom, _) in sampled.address.terms.iter_mut().filter(|(atom, _)| varies(atom)) {
            let AtomId::Value(value) = atom.id else { unreachable!("only values are inside loops") };
            *atom = Arc::new(Atom::free(AtomId::Sample(value, is_later), atom.range));
        }
        sampled
    }

    /// As [`Self::outer_distance`], but in iterations of the innermost loop, and at most `horizon`. None if unknown.
    ///
    /// The nest starts at `depth`, and `trips` are the exact trip counts of the loops inside that, the outermost first.
    pub(crate) fn nested_distance(&self, later: &Self, depth: u32, trips: &[u64], horizon: u64) -> Option<u64> {
        let difference = later.address.plus(-1, &self.address);
        let mut strides = vec![0i128; trips.len() + 1];
        for (atom, coefficient) in later.address.terms.iter().filter(|(atom, _)| atom.depth >= depth) {
            let (level, step) = ((atom.depth - depth) as usize, atom.step?);
            // Only a counter that starts at the same value in each run of its loop tells the iteration.
            if level > 0 && atom.range.span() != u128::from(trips.get(level - 1)? - 1) * step.unsigned_abs() {
                return None;
            }
            strides[level] = wrapped(strides[level].wrapping_add(step.wrapping_mul(*coefficient)), difference.bits);
        }
        let (outermost_stride, inner_strides) = (strides[0], &strides[1..]);
        let period = difference.period();
        let meets = |iterations: &u64| {
            let mut ways = vec![Way { carried: i128::from(*iterations), apart: difference.constant }];
            for (&trips, &stride) in trips.iter().zip(inner_strides).rev() {
                ways = ways.into_iter().flat_map(|way| way.through(trips.into(), stride)).collect();
            }
            let mut in_other_runs = ways.into_iter().filter(|way| way.carried > 0);
            in_other_runs.any(|way| self.is_near_multiple(way.apart + way.carried * outermost_stride, period))
        };
        Some((1..horizon).find(meets).unwrap_or(horizon))
    }

    /// Whether both may touch one word in the same iteration.
    pub(crate) fn may_meet(&self, other: &Self) -> bool {
        self.first_meeting(&other.address.plus(-1, &self.address), 0, 0).is_some()
    }

    /// The fewest iterations, above zero, after which `later` may touch a word that this did, in the loop at `depth`.
    pub(crate) fn distance(&self, later: &Self, depth: u32) -> Option<u64> {
        let jumps = |atom: &Atom| atom.depth >= depth.max(1) && atom.step.is_none();
        let [earlier, later] = [self.sampled(false, jumps).address, later.sampled(true, jumps).address];
        let difference = later.plus(-1, &earlier);
        if self.clear_of(later.interval().add(earlier.interval().negate()), difference.bits) {
            return None;
        }
        let (Some(own), Some(other)) = (earlier.stride(depth), later.stride(depth)) else { return Some(1) };
        // The counters left in the difference may be read as those of either iteration, and both readings must allow it.
        Some(self.first_meeting(&difference, own, 1)?.max(self.first_meeting(&difference, other, 1)?))
    }

    /// Whether `bytes` is within a word of a multiple of `period`.
    fn is_near_multiple(&self, bytes: i128, period: i128) -> bool {
        let above = bytes.rem_euclid(period);
        above.min(period - above) < self.word
    }

    /// Whether no member of `apart` is within a word of a multiple of the modulus.
    fn clear_of(&self, apart: Interval, bits: u32) -> bool {
        let near = apart.add(Interval::new(1 - self.word, self.word - 1));
        near.wrap(false, bits).is_some_and(|shift| near.low + shift > 0)
    }

    /// A lower bound on the `count`, from `least` up, at which `difference + count * stride` is within a word of zero.
    fn first_meeting(&self, difference: &Form, stride: i128, least: u64) -> Option<u64> {
        let modulus = 1i128 << difference.bits;
        let period = difference.period();
        if !self.is_near_multiple(difference.constant, gcd(period, stride)) {
            return None;
        }
        // The terms add only multiples of `period`, so the stride alone must make up the rest.
        let least = least + self.steps_to_multiple(difference.constant + stride * i128::from(least), stride, period);
        if difference.interval() == Interval::ANY {
            return Some(least);
        }
        let apart = difference.bounded_interval().add(Interval::exactly(stride * i128::from(least)));
        if !self.clear_of(apart, difference.bits) {
            return Some(least);
        }
        let apart = apart.read(false, difference.bits);
        let gap = if stride > 0 { modulus - apart.high } else { apart.low } - self.word;
        (stride != 0).then(|| u64::try_from(gap / stride.abs() + 1).unwrap_or(u64::MAX).saturating_add(least))
    }

    /// A lower bound on the strides that take `start` to within a word of a multiple of `period`.
    fn steps_to_multiple(&self, start: i128, stride: i128, period: i128) -> u64 {
        let [above, below] = [start, -start].map(|it| it.rem_euclid(period));
        if stride == 0 || above.min(below) < self.word {
            return 0;
        }
        let gap = if stride > 0 { below } else { above } - self.word;
        // A small bound keeps its product with the stride from overflowing.
        (gap / stride.abs() + 1).min(u32::MAX.into()) as u64
    }
}

/// How far one iteration of a nest is from another, counted from the innermost loop out to some level.
#[derive(Clone, Copy)]
struct Way {
    /// The iterations of the next loop out that lie between the two.
    carried: i128,
    /// The bytes that the counters inside that put between the addresses.
    apart: i128,
}

impl Way {
    /// Each way to spend what is carried on a loop of `trips` iterations, each of which moves the address by `stride`.
    ///
    /// Five iterations on in a loop of four, its counter is one higher and one run has ended; or it is three lower, and
    /// two have.
    fn through(self, trips: i128, stride: i128) -> impl Iterator<Item = Self> {
        let (runs, advance) = (self.carried / trips, self.carried % trips);
        let advanced = Self { carried: runs, apart: self.apart + advance * stride };
        let restarted = Self { carried: runs + 1, apart: self.apart + (advance - trips) * stride };
        [advanced].into_iter().chain((advance != 0).then_some(restarted))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::logic::Value;

    const TRIPS: i128 = 24;

    /// The word `constant + stride * counter + scale * jumping`, where `jumping` is any of 0 to 2 in each iteration.
    fn footprint([constant, stride, scale]: [i128; 3]) -> Footprint {
        let atom = |number, high, step| {
            let free = Atom::free(AtomId::Value(Value::from_u32(number)), Interval::new(0, high));
            Form { terms: vec![(Arc::new(Atom { depth: 1, step, ..free }), 1)], ..Form::constant(0, MOST_BITS) }
        };
        let counted = Form::constant(4 * constant, MOST_BITS).plus(4 * stride, &atom(0, TRIPS - 1, Some(1)));
        Footprint::new(counted.plus(4 * scale, &atom(1, 2, None)), 4)
    }

    #[test]
    fn no_two_accesses_meet_sooner_than_their_distance() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let [first, second] =
                [(); 2].map(|()| [random.i128(-9..9), random.i128(-2..4), random.choice([0, 1, 6, 12, -8]).unwrap()]);
            let words =
                |[constant, stride, scale]: [i128; 3], at| [0, 1, 2].map(|it| constant + stride * at + scale * it);
            let meets = |apart: &i128| {
                (0..TRIPS - apart).any(|at| words(first, at).iter().any(|it| words(second, at + apart).contains(it)))
            };
            let claimed = footprint(first).distance(&footprint(second), 1).map_or(TRIPS, i128::from);
            assert_eq!((1..claimed.min(TRIPS)).find(meets), None, "{first:?} {second:?}");
        }
    }

    #[test]
    fn a_counter_keeps_accesses_apart_until_it_reaches_the_next_row() {
        let any_row = footprint([1, 1, 16]);
        assert_eq!(any_row.distance(&any_row, 1), Some(16));
    }
}
