//! Tightens bounds by the constraints that hold where a value is used.
//!
//! A constraint says that its slack, `greater - lesser - gap`, is not negative. So a value is at least itself minus the
//! slack, and at most itself plus the slack. Either is a bound if all the counters cancel: under `t + i < n` the slack is
//! `n - t - i - 1`, and `t + i` is at most `n - 1`.

use super::constraints::{Constraint, Relation, Sum};
use super::{Bounder, Known};
use crate::analysis::induction::split_constant;
use crate::base::interval::Interval;
use crate::base::logic::Value;
use crate::transform::overlap::terms::{Bounds, Term};

/// What `constraint` says of a value, in terms of a `sum` that is known at the start.
struct Refinement {
    constraint: Constraint,
    side: Side,
    sum: Sum,
}

enum Side {
    Lower,
    Upper,
    /// The value is not the sum.
    Excluded,
}

/// A number, and the condition under which it is what it claims to be.
struct Limit {
    term: Term,
    is_valid: Value,
}

impl Bounder<'_, '_> {
    /// Runs `find` with just these constraints.
    pub(super) fn assuming<T>(&mut self, constraints: Vec<Constraint>, find: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (std::mem::replace(&mut self.constraints, constraints), std::mem::take(&mut self.constrained));
        let found = find(self);
        (self.constraints, self.constrained) = outer;
        found
    }

    /// The bounds that are already known under the present constraints.
    pub(super) fn known(&mut self) -> &mut Known {
        if self.constraints.is_empty() { &mut self.unconstrained } else { &mut self.constrained }
    }

    /// As [`Self::compute`], but within the constraints.
    pub(super) fn refined(&mut self, value: Value, signed: bool) -> Option<Bounds> {
        let refinements = self.refinements(value);
        if refinements.is_empty() {
            return self.compute(value, signed);
        }
        let mut bounds = self.compute(value, true)?;
        for Refinement { constraint, side, sum } in refinements {
            let Some(limit) = self.assuming(Vec::new(), |this| this.limit(&constraint, &sum)) else { continue };
            bounds = match side {
                Side::Lower => self.at_least(bounds, &limit),
                Side::Upper => self.at_most(bounds, &limit),
                Side::Excluded => self.without(bounds, &limit)?,
            };
        }
        Some(bounds)
    }

    fn refinements(&self, value: Value) -> Vec<Refinement> {
        let (own, mut found) = (Sum::of(self.rebuilder.old, self.known_at_start, value), Vec::new());
        // A constant is added to its base, which is refined.
        if self.is_known_at_start(&own) || split_constant(self.rebuilder.old, value).1 != 0 {
            return found;
        }
        for constraint in &self.constraints {
            let mut add = |side, sum| {
                if self.is_known_at_start(&sum) {
                    found.push(Refinement { constraint: constraint.clone(), side, sum });
                }
            };
            let mut slack = constraint.greater.plus(-1, &constraint.lesser);
            let Relation::Ordered { signed, gap, untested } = &constraint.relation else {
                add(Side::Excluded, own.plus(-1, &slack));
                add(Side::Excluded, own.plus(1, &slack));
                continue;
            };
            slack.constant -= gap;
            add(Side::Lower, own.plus(-1, &slack));
            add(Side::Upper, own.plus(1, &slack));
            // What is below a positive number as unsigned is not negative.
            if !signed && untested.is_none() {
                add(Side::Lower, own.plus(-1, &constraint.lesser));
            }
        }
        found
    }

    fn is_known_at_start(&self, sum: &Sum) -> bool {
        sum.factors.keys().all(|value| self.known_at_start.contains(value))
    }

    /// The value of `sum`, which is valid if `constraint` holds of its sums as well as of their bits.
    fn limit(&mut self, constraint: &Constraint, sum: &Sum) -> Option<Limit> {
        let count = self.premises.len();
        let term = self.attempt(|this| {
            this.require_exact(constraint)?;
            Some(this.of_sum(sum)?.low)
        })?;
        let premises = self.premises.split_off(count);
        Some(Limit { term, is_valid: self.graph().all(&premises) })
    }

    fn require_exact(&mut self, constraint: &Constraint) -> Option<()> {
        // Sums that are equal have equal bits.
        let Relation::Ordered { signed, gap, untested } = &constraint.relation else { return Some(()) };
        let (lesser, greater) = (self.of_sum(&constraint.lesser)?, self.of_sum(&constraint.greater)?);
        for side in [lesser, greater] {
            self.require_within(side, Interval::full(true, constraint.width));
        }
        if !signed {
            self.require_not_negative(greater);
        }
        if let Some([lesser, greater]) = untested {
            let slack = self.of_sum(&greater.plus(-1, lesser))?.plus_constant(self.graph(), -gap)?;
            self.require_not_negative(slack);
        }
        Some(())
    }

    fn of_sum(&mut self, sum: &Sum) -> Option<Bounds> {
        let mut all = Bounds::of_interval(self.graph(), Interval::exactly(0));
        for (value, factor) in &sum.factors {
            let multiple = self.integer(*value, true)?.times_constant(self.graph(), *factor)?;
            all = all.plus(self.graph(), multiple)?;
        }
        all.plus_constant(self.graph(), sum.constant)
    }

    fn at_most(&mut self, bounds: Bounds, limit: &Limit) -> Bounds {
        let high = bounds.high.min(self.graph(), limit.term);
        Bounds { high: Term::select(self.graph(), limit.is_valid, high, bounds.high), ..bounds }
    }

    fn at_least(&mut self, bounds: Bounds, limit: &Limit) -> Bounds {
        let low = bounds.low.max(self.graph(), limit.term);
        Bounds { low: Term::select(self.graph(), limit.is_valid, low, bounds.low), ..bounds }
    }

    /// Moves an end inwards if it is the number that the value is not.
    fn without(&mut self, bounds: Bounds, excluded: &Limit) -> Option<Bounds> {
        let graph = self.graph();
        let mut moved = |end: Term, step: i128| {
            let is_equal = end.is_equal(graph, excluded.term);
            let is_excluded = graph.and(excluded.is_valid, is_equal);
            let inner = end.plus_constant(graph, step)?;
            Some(Term::select(graph, is_excluded, inner, end))
        };
        Some(Bounds { low: moved(bounds.low, 1)?, high: moved(bounds.high, -1)? })
    }
}
