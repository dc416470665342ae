//! Decides whether a linear equation has a solution in bounded integers.

use std::cmp::Reverse;

use crate::base::interval::Interval;
use crate::ir::form::gcd;

/// After so many guesses a solution is taken to exist.
const MOST_GUESSES: u32 = 2000;

/// `coefficient` times an unknown in `range`.
#[derive(Clone, Copy)]
pub(super) struct Term {
    pub(super) coefficient: i128,
    pub(super) range: Interval,
}

/// False only if no choice of the unknowns makes the sum of `terms` equal to `target`.
pub(super) fn may_equal(terms: &[Term], target: i128) -> bool {
    let mut merged: Vec<Term> = Vec::new();
    for term in terms.iter().filter(|term| term.coefficient != 0) {
        let coefficient = term.coefficient.abs();
        let range = if term.coefficient < 0 { term.range.negate() } else { term.range };
        match merged.iter_mut().find(|other| other.coefficient == coefficient) {
            Some(other) => other.range = other.range.add(range),
            None => merged.push(Term { coefficient, range }),
        }
    }
    // The longest steps leave the fewest choices.
    merged.sort_by_key(|term| Reverse(term.coefficient));
    let mut guesses_left = MOST_GUESSES;
    search(&merged, target, &mut guesses_left)
}

/// The coefficients of `terms` are above zero.
fn search(terms: &[Term], target: i128, guesses_left: &mut u32) -> bool {
    let Some((first, rest)) = terms.split_first() else { return target == 0 };
    if target % terms.iter().map(|term| term.coefficient).fold(0, gcd) != 0 {
        return false;
    }
    let least_of_rest: i128 = rest.iter().map(|term| term.coefficient * term.range.low).sum();
    let most_of_rest: i128 = rest.iter().map(|term| term.coefficient * term.range.high).sum();
    let least = -(most_of_rest - target).div_euclid(first.coefficient);
    let most = (target - least_of_rest).div_euclid(first.coefficient);
    for unknown in least.max(first.range.low)..=most.min(first.range.high) {
        if *guesses_left == 0 {
            return true;
        }
        *guesses_left -= 1;
        if search(rest, target - unknown * first.coefficient, guesses_left) {
            return true;
        }
    }
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_agrees_with_trying_every_choice() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let terms = [(); 3].map(|()| {
                let low = random.i128(-4..4);
                Term { coefficient: random.i128(-12..=12), range: Interval::new(low, low + random.i128(0..5)) }
            });
            let mut sums = vec![0];
            for Term { coefficient, range } in terms {
                let with_term = |sum: i128| (range.low..=range.high).map(move |unknown| sum + coefficient * unknown);
                sums = sums.into_iter().flat_map(with_term).collect();
            }
            let target = random.i128(-40..40);
            assert_eq!(may_equal(&terms, target), sums.contains(&target));
        }
    }
}
