//! What the conditions around an access say about the integers in its address.
//!
//! In `if (i >= k) sum += from[i - k]`, the counters alone let the index be negative. That would take the array before
//! `from` for an overlap. The constraint `k <= i` shows that it is not.

use std::collections::{BTreeMap, HashSet};

use crate::analysis::induction::{self, Bound, Comparison, Test};
use crate::base::logic::{Pure, Scope, Value};
use crate::ir::Graph;

/// A narrower number is often beyond its signed range, in which sums are read.
const NARROWEST: u32 = 32;
const MOST_TERMS: usize = 8;

/// A constant plus multiples of values, each read as signed.
#[derive(Clone, Default)]
pub(super) struct Sum {
    pub(super) factors: BTreeMap<Value, i128>,
    pub(super) constant: i128,
}

impl Sum {
    fn number(constant: i128) -> Self {
        Self { factors: BTreeMap::new(), constant }
    }

    /// A value that is known at the start stays whole, since that is how it is computed.
    pub(super) fn of(graph: &Graph, known_at_start: &HashSet<Value>, value: Value) -> Self {
        let (mut sum, mut pending, mut splits) = (Self::default(), vec![(value, 1)], 0);
        while let Some((value, sign)) = pending.pop() {
            let (base, addend) = induction::split_constant(graph, value);
            sum.constant += sign * addend;
            let may_split = !known_at_start.contains(&base) && splits < MOST_TERMS;
            match (graph.pure(base), &graph[base].inputs[..]) {
                (Some(Pure::Const(bits)), _) if bits.width() <= 64 => {
                    sum.constant += sign * bits.to_i128().expect("it is narrow");
                }
                (Some(Pure::Add), &[left, right]) if may_split => pending.extend([(left, sign), (right, sign)]),
                (Some(Pure::Sub), &[left, right]) if may_split => pending.extend([(left, sign), (right, -sign)]),
                _ => *sum.factors.entry(base).or_default() += sign,
            }
            splits += 1;
        }
        sum.factors.retain(|_, factor| *factor != 0);
        sum
    }

    /// `self + factor * other`
    pub(super) fn plus(&self, factor: i128, other: &Self) -> Self {
        let mut sum = self.clone();
        sum.constant += factor * other.constant;
        for (value, own_factor) in &other.factors {
            *sum.factors.entry(*value).or_default() += factor * own_factor;
        }
        sum.factors.retain(|_, factor| *factor != 0);
        sum
    }
}

/// How two integers of one width compare. It says so of their bits, which are the sums only if those do not wrap.
#[derive(Clone)]
pub(super) struct Constraint {
    pub(super) lesser: Sum,
    pub(super) greater: Sum,
    pub(super) width: u32,
    pub(super) relation: Relation,
}

#[derive(Clone)]
pub(super) enum Relation {
    Differ,
    Ordered {
        signed: bool,
        /// The least that `greater` is ahead.
        gap: i128,
        /// If a loop's test is the source: the two sides in its first iteration, which nothing has tested.
        untested: Option<[Sum; 2]>,
    },
}

/// Finds constraints in a graph.
pub(super) struct Finder<'a> {
    pub(super) graph: &'a Graph,
    pub(super) known_at_start: &'a HashSet<Value>,
}

impl Finder<'_> {
    /// What holds whenever the effect `node` happens, by its guard and by the loops around it.
    pub(super) fn around(&self, mut node: Value) -> Vec<Constraint> {
        let mut found = self.implied(self.graph[node].inputs[0], true);
        while self.graph.is_loop(self.graph[node].scope) {
            let scope = self.graph[node].scope;
            found.extend(self.of_counters(scope));
            node = self.graph.regions[scope].sites[0];
            found.extend(self.implied(self.graph[node].inputs[0], true));
        }
        found
    }

    /// What follows if `condition` has the value `holds`.
    pub(super) fn implied(&self, condition: Value, holds: bool) -> Vec<Constraint> {
        let mut found = Vec::new();
        for Comparison { signed, sides: [left, right], holds } in induction::comparisons(self.graph, condition, holds) {
            let Bound::Value(compared) = left else { continue };
            let width = self.graph.width(compared);
            let mut add = |lesser, greater, relation| found.push(Constraint { lesser, greater, width, relation });
            let Some(signed) = signed else {
                if !holds {
                    add(self.sum(left), self.sum(right), Relation::Differ);
                }
                continue;
            };
            let (lesser, greater) = if holds { (left, right) } else { (right, left) };
            for greater in self.upper_limits(lesser, greater, signed) {
                let relation = Relation::Ordered { signed, gap: holds.into(), untested: None };
                add(self.sum(lesser), self.sum(greater), relation);
            }
        }
        found.retain(|constraint| constraint.width >= NARROWEST);
        found
    }

    /// The tests of a loop, as constraints on its counters. An iteration has passed them with the counter a step back.
    fn of_counters(&self, scope: Scope) -> Vec<Constraint> {
        let mut found = Vec::new();
        for Test { counter, offset, bound, signed, inclusive } in induction::tests(self.graph, scope) {
            let width = self.graph.width(counter.variable);
            let is_comparable = match bound {
                Bound::Value(bound) => self.graph[bound].scope != scope && self.graph.width(bound) == width,
                Bound::Number(_) => true,
            };
            let Some(signed) = signed.filter(|_| is_comparable && width >= NARROWEST) else { continue };
            let tested = |value| self.sum(Bound::Value(value)).plus(offset - counter.step, &Sum::number(1));
            let (now, first, rises) = (tested(counter.variable), tested(counter.first), counter.step > 0);
            let limits =
                if rises { self.upper_limits(Bound::Value(counter.variable), bound, signed) } else { vec![bound] };
            for limit in limits {
                let in_order = |counter: &Sum| match rises {
                    true => [counter.clone(), self.sum(limit)],
                    false => [self.sum(limit), counter.clone()],
                };
                let [lesser, greater] = in_order(&now);
                let relation = Relation::Ordered { signed, gap: (!inclusive).into(), untested: Some(in_order(&first)) };
                found.push(Constraint { lesser, greater, width, relation });
            }
        }
        found
    }

    /// What `lesser` is also below, given that it is below `greater`.
    fn upper_limits(&self, lesser: Bound, greater: Bound, signed: bool) -> Vec<Bound> {
        let Bound::Value(value) = greater else { return vec![greater] };
        match (self.graph.pure(value), &self.graph[value].inputs[..]) {
            // LLVM writes `x >= 0 && y >= 0` as `(x | y) >= 0`.
            (Some(Pure::Or), &[left, right]) if signed && matches!(lesser, Bound::Number(0)) => {
                vec![Bound::Value(left), Bound::Value(right)]
            }
            (Some(Pure::Select), &[condition, then, otherwise])
                if self.is_minimum(condition, then, otherwise, signed) =>
            {
                vec![Bound::Value(then), Bound::Value(otherwise)]
            }
            _ => vec![greater],
        }
    }

    fn is_minimum(&self, condition: Value, then: Value, otherwise: Value, signed: bool) -> bool {
        let less = if signed { Pure::Slt } else { Pure::Ult };
        self.graph.pure(condition) == Some(&less) && self.graph[condition].inputs[..] == [then, otherwise]
    }

    fn sum(&self, side: Bound) -> Sum {
        match side {
            Bound::Value(value) => Sum::of(self.graph, self.known_at_start, value),
            Bound::Number(number) => Sum::number(number),
        }
    }
}
