//! Bounds the loop variables that LLVM makes of counters, but that do not grow by a step.

use super::{Bounder, WIDEST_NUMBER, next_value};
use crate::analysis::induction::{self, Bound, Comparison};
use crate::base::interval::Interval;
use crate::base::logic::{Pure, Value};
use crate::transform::overlap::terms::Bounds;

impl Bounder<'_, '_> {
    /// The bounds of `variable` from the second iteration on, if they do not depend on its first value.
    pub(super) fn restarts(&mut self, variable: Value, signed: bool) -> Option<Bounds> {
        // The constraints are those of one iteration.
        self.assuming(Vec::new(), |this| {
            if this.is_reset(variable) {
                this.integer(next_value(this.rebuilder.old, variable), signed)
            } else {
                this.attempt(|this| this.wrapping_counter(variable))
            }
        })
    }

    /// Whether each iteration gives `variable` the same next value. The counter of a loop of two iterations is so.
    pub(super) fn is_reset(&self, variable: Value) -> bool {
        let next = next_value(self.rebuilder.old, variable);
        self.rebuilder.old.bits(next).is_some() || self.known_at_start.contains(&next)
    }

    /// For `i = (unsigned char)(i + 2)` in a wider variable: the range of the narrow type, as far as the exit test allows.
    fn wrapping_counter(&mut self, variable: Value) -> Option<Bounds> {
        let old = self.rebuilder.old;
        let next = next_value(old, variable);
        let (narrow, is_signed) = match (old.pure(next)?, &old[next].inputs[..]) {
            (Pure::Sext, &[narrow]) => (narrow, true),
            (Pure::Concat, &[narrow, high]) if old.is_zero(high) => (narrow, false),
            _ => return None,
        };
        // What is stepped may be `variable` itself, or a narrow twin of it.
        let untruncated = |value: Value| old.operands(value, &Pure::Extract(0)).map_or(value, |[wide]| wide);
        let (base, step) = induction::split_constant(old, untruncated(narrow));
        let is_stepped = step != 0 && old.regions[old[variable].scope].variables.contains(&untruncated(base));
        if !is_stepped || old.width(narrow) >= WIDEST_NUMBER {
            return None;
        }

        let mut bounds = Bounds::of_interval(self.graph(), Interval::full(is_signed, old.width(narrow)));
        let again = old.regions[old[variable].scope].again.expect("a loop");
        for Comparison { signed, sides, holds } in induction::comparisons(old, again, true) {
            let [Bound::Value(left), Bound::Value(right)] = sides else { continue };
            let Some(signed) = signed else { continue };
            // A number that is not negative has the same place in both orders.
            let is_counter =
                |side: Value| side == narrow && signed == is_signed || side == next && (signed || !is_signed);
            let (limit, is_upper) = match (is_counter(left), is_counter(right)) {
                (true, false) => (right, holds),
                (false, true) => (left, !holds),
                _ => continue,
            };
            if old.bits(limit).is_none() && !self.known_at_start.contains(&limit) {
                continue;
            }
            let Some(limit) = self.reading(limit, signed) else { continue };
            let margin = i128::from(holds);
            if is_upper {
                let highest = limit.high.plus_constant(self.graph(), -margin)?;
                bounds.high = bounds.high.min(self.graph(), highest);
            } else {
                let lowest = limit.low.plus_constant(self.graph(), margin)?;
                bounds.low = bounds.low.max(self.graph(), lowest);
            }
        }
        Some(bounds)
    }
}
