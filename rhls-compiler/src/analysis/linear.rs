//! Finds the linear form of an address.
//!
//! For `int a[8][16]`, that of `&a[i][j + 1]` is `a + 64 i + 4 j + 4`. A value that is no such sum of others, as `i`
//! and `j` here, is an atom.

use std::collections::HashMap;
use std::sync::Arc;

use super::induction::{self, Bound, Counter, Test};
use super::range::Ranges;
use crate::base::interval::Interval;
use crate::base::logic::{Kind, Pure, Scope, Value};
use crate::ir::footprint::Footprint;
use crate::ir::form::{Atom, AtomId, Bounds, Form, MOST_BITS, Residue};
use crate::ir::{Graph, Op};

const MOST_TERMS: usize = 8;
/// A value that is this many operations from the address is taken as an atom.
const DEEPEST: u32 = 200;

/// Makes footprints, remembering the forms of the values that it has seen.
pub(crate) struct Footprints<'a> {
    graph: &'a Graph,
    ranges: &'a Ranges,
    forms: HashMap<Value, Form>,
    assumptions: Assumptions,
}

/// What the user of the forms is going to check at run time.
#[derive(Default)]
pub(crate) struct Assumptions {
    pub(crate) ranges: HashMap<Value, Interval>,
    /// A value that is taken to be a constant, and the regions whose products with it then are linear.
    pub(crate) constant: Option<(Value, i128)>,
    pub(crate) regions: Vec<Scope>,
}

impl<'a> Footprints<'a> {
    pub(crate) fn new(graph: &'a Graph, ranges: &'a Ranges) -> Self {
        Self { graph, ranges, forms: HashMap::new(), assumptions: Assumptions::default() }
    }

    pub(crate) fn assuming(&self, assumptions: Assumptions) -> Self {
        Self { assumptions, ..Self::new(self.graph, self.ranges) }
    }

    pub(crate) fn of(&mut self, address: Value, word_bytes: u32) -> Footprint {
        Footprint::new(self.form_of(address), word_bytes)
    }

    pub(crate) fn form_of(&mut self, value: Value) -> Form {
        self.form(value, 0)
    }

    fn form(&mut self, value: Value, nesting: u32) -> Form {
        if let Some(known) = self.forms.get(&value) {
            return known.clone();
        }
        let linear = if nesting < DEEPEST { self.linear(value, nesting + 1) } else { None };
        let form = match linear {
            Some(form) if form.terms.len() <= MOST_TERMS => form,
            _ => self.atom(value, nesting + 1),
        };
        self.forms.insert(value, form.clone());
        form
    }

    /// The form of `value` from those of its inputs, if its operation is linear.
    fn linear(&mut self, value: Value, nesting: u32) -> Option<Form> {
        let graph = self.graph;
        let bits = graph.width(value).min(MOST_BITS);
        let times = |factor: i128, form: Form| Form::constant(0, bits).plus(factor, &form);
        if let Some((_, constant)) = self.assumptions.constant.filter(|(assumed, _)| *assumed == value) {
            return Some(Form::constant(constant, bits));
        }
        let form = match (&graph[value].kind, &graph[value].inputs[..]) {
            (Kind::Pure(Pure::Const(constant)), _) => Form::constant(constant.low_u128() as i128, bits),
            (Kind::Pure(Pure::Add) | Kind::Other(Op::Offset), &[left, right]) => {
                self.form(left, nesting).plus(1, &self.form(right, nesting))
            }
            // With no bit in common, `|` is `+`.
            (Kind::Pure(Pure::Or), &[left, right]) if self.fits_below(left, right) || self.fits_below(right, left) => {
                self.form(left, nesting).plus(1, &self.form(right, nesting))
            }
            (Kind::Other(Op::Block), &[pointer, _strobes]) => self.form(pointer, nesting),
            (Kind::Pure(Pure::Sub), &[left, right]) => self.form(left, nesting).plus(-1, &self.form(right, nesting)),
            (Kind::Pure(Pure::Not), &[inverted]) => Form::constant(-1, bits).plus(-1, &self.form(inverted, nesting)),
            (Kind::Pure(Pure::Mul), &[left, right])
                if graph.bits(right).is_none() && self.assumptions.regions.contains(&graph[value].scope) =>
            {
                let (left, right) = (self.form(left, nesting), self.form(right, nesting));
                let (factor, other) = if left.terms.is_empty() { (left, right) } else { (right, left) };
                (factor.terms.is_empty() && factor.bits >= bits).then(|| times(factor.constant, other))?
            }
            (Kind::Pure(Pure::Mul), &[left, right]) => {
                let factor = graph.bits(right)?.low_u128() as i128;
                times(factor, self.form(left, nesting))
            }
            (Kind::Pure(Pure::Extract(0)), &[wide]) => times(1, self.form(wide, nesting)),
            (Kind::Pure(Pure::Sext), &[narrow]) => times(1, self.extended(narrow, true, nesting)?),
            (Kind::Pure(Pure::Concat), parts) => self.concatenation(parts, bits, nesting)?,
            _ => return None,
        };
        Some(form)
    }

    /// Whether all of `low` lies in the trailing zeros of `high`.
    fn fits_below(&self, low: Value, high: Value) -> bool {
        let room = Interval::full(false, self.graph.trailing_zeros(high).min(64));
        self.ranges.read(self.graph, false, low).within(room)
    }

    /// The sum of `parts`, each shifted to its place, modulo two to the power `bits`.
    fn concatenation(&mut self, parts: &[Value], bits: u32, nesting: u32) -> Option<Form> {
        let mut sum = Form::constant(0, bits);
        let mut shift = 0;
        for &part in parts {
            let end = shift + self.graph.width(part);
            // If the top part wraps, so does the sum. Only those below it need to be exact.
            if end >= sum.bits {
                return Some(sum.plus(1 << shift, &self.form(part, nesting)));
            }
            sum = sum.plus(1 << shift, &self.extended(part, false, nesting)?);
            shift = end;
        }
        Some(sum)
    }

    /// The form of the signed or unsigned reading of `value`.
    fn exact(&mut self, value: Value, signed: bool, nesting: u32) -> Option<Form> {
        self.form(value, nesting).read(signed, self.graph.width(value))
    }

    /// A form for `value` once it is extended with its sign or with zeros.
    fn extended(&mut self, value: Value, signed: bool, nesting: u32) -> Option<Form> {
        const WIDE: u32 = 24;
        if let Some(exact) = self.exact(value, signed, nesting) {
            return Some(exact);
        }
        // The form may wrap. A wide value's congruence still says much, and a narrow one's range something.
        let congruent = self.form(value, nesting);
        if congruent.bits >= WIDE {
            return Some(congruent);
        }
        self.atom(value, nesting).read(signed, self.graph.width(value))
    }

    /// The form whose one term is `value` itself.
    fn atom(&mut self, value: Value, nesting: u32) -> Form {
        let width = self.graph.width(value);
        let assumed = self.assumptions.ranges.get(&value).copied();
        let range = assumed.unwrap_or_else(|| self.ranges.get(value).tightest(width));
        let alignment = 1 << self.ranges.trailing_zeros[value].min(32);
        let mut atom = Atom {
            id: AtomId::Value(value),
            range,
            depth: self.graph.loop_depth(self.graph[value].scope),
            step: None,
            wraps: false,
            grid: Residue { remainder: 0, modulus: alignment },
            bounds: Bounds::default(),
        };
        if let Some(counter) = self.counter(value) {
            atom.step = Some(counter.step);
            atom.bounds = self.bounds(counter, range, nesting);
            let span_with_last_step = range.span().saturating_add(counter.step.unsigned_abs());
            atom.wraps = span_with_last_step >> width.min(127) > 0;
            if !atom.wraps
                && let Some(start) = self.ranges.get(counter.first).single()
                && Interval::exactly(start).within(range)
            {
                atom.grid = Residue { remainder: start, modulus: counter.step };
            }
        }
        Form { terms: vec![(Arc::new(atom), 1)], constant: 0, bits: width.min(MOST_BITS) }
    }

    fn counter(&self, value: Value) -> Option<Counter> {
        let scope = self.graph[value].scope;
        if self.graph.other(value) != Some(&Op::Variable) || !self.graph.is_loop(scope) {
            return None;
        }
        induction::counters(self.graph, scope).find(|counter| counter.variable == value)
    }

    /// The lower and the upper bound of a counter, which lies between its first value and what its test allows.
    ///
    /// In `for (j = i + 1; j < n; j++)` they are `i + 1` and `n - 1`, which shows that `a[j]` is never `a[i]`.
    fn bounds(&mut self, counter: Counter, range: Interval, nesting: u32) -> Bounds {
        let graph = self.graph;
        let scope = graph[counter.variable].scope;
        let mut first = None;
        let mut last = None;
        for test in induction::tests(graph, scope) {
            let signed = test.signed.unwrap_or(range.low < 0);
            if test.counter.variable != counter.variable || !self.never_wraps(&test, range, signed) {
                continue;
            }
            first = self.exact(counter.first, signed, nesting);
            if let Bound::Value(bound) = test.bound
                && graph[bound].scope != scope
                && test.passes_before_loop(graph, self.ranges)
            {
                let short_of_bound = if test.inclusive { 0 } else { counter.step.signum() };
                let past_bound = counter.step - test.offset - short_of_bound;
                let bound = self.exact(bound, signed, nesting);
                last = bound.map(|bound| Form { constant: bound.constant + past_bound, ..bound });
            }
        }
        if counter.step > 0 { Bounds { low: first, high: last } } else { Bounds { low: last, high: first } }
    }

    /// Whether the counter of `test`, which lies in `range`, and the value that is tested both stay within their type.
    fn never_wraps(&self, test: &Test, range: Interval, signed: bool) -> bool {
        let width = self.graph.width(test.counter.variable);
        let fits = |interval: Interval| interval.wrap(signed, width) == Some(0);
        let tested = range.add(Interval::exactly(test.offset));
        test.limit(self.graph, self.ranges).is_some() && fits(range) && fits(tested)
    }
}
