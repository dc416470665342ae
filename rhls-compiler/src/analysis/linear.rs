//! Finds the linear form of an address.

use std::collections::HashMap;
use std::sync::Arc;

use super::footprint::Footprint;
use super::form::{Atom, AtomId, Form, MOST_BITS};
use super::induction::{self, Bound, Counter};
use super::interval::Interval;
use super::range::Ranges;
use crate::graph::{Graph, Op};
use crate::logic::{Kind, Pure, Value};

const MOST_TERMS: usize = 8;

/// Makes footprints, remembering the forms of the values that it has seen.
pub(crate) struct Footprints<'a> {
    graph: &'a Graph,
    ranges: &'a Ranges,
    forms: HashMap<Value, Form>,
}

impl<'a> Footprints<'a> {
    pub(crate) fn new(graph: &'a Graph, ranges: &'a Ranges) -> Self {
        Self { graph, ranges, forms: HashMap::new() }
    }

    pub(crate) fn of(&mut self, address: Value, word_bytes: u32) -> Footprint {
        Footprint::new(self.form(address, 0), word_bytes)
    }

    fn form(&mut self, value: Value, nesting: u32) -> Form {
        const DEEPEST: u32 = 200;
        if let Some(known) = self.forms.get(&value) {
            return known.clone();
        }
        let linear = if nesting < DEEPEST { self.linear(value, nesting + 1) } else { None };
        let form =
            linear.filter(|form| form.terms.len() <= MOST_TERMS).unwrap_or_else(|| self.atom(value, nesting + 1));
        self.forms.insert(value, form.clone());
        form
    }

    fn linear(&mut self, value: Value, nesting: u32) -> Option<Form> {
        let graph = self.graph;
        let (inputs, zero) = (&graph[value].inputs, Form::constant(0, graph.width(value).min(MOST_BITS)));
        let is_below = |low: usize| {
            let room = Interval::full(false, graph.trailing_zeros(inputs[1 - low]).min(64));
            self.ranges.read(graph, false, inputs[low]).within(room)
        };
        let is_disjoint = graph.pure(value) == Some(&Pure::Or) && (is_below(0) || is_below(1));
        let mut input = |at: usize| self.form(inputs[at], nesting);
        match &graph[value].kind {
            Kind::Pure(Pure::Const(bits)) => Some(Form::constant(bits.low_u128() as i128, zero.bits)),
            Kind::Pure(Pure::Add) | Kind::Other(Op::Offset) => Some(input(0).plus(1, &input(1))),
            Kind::Pure(Pure::Or) if is_disjoint => Some(input(0).plus(1, &input(1))),
            Kind::Pure(Pure::Sub) => Some(input(0).plus(-1, &input(1))),
            Kind::Pure(Pure::Not) => Some(Form::constant(-1, zero.bits).plus(-1, &input(0))),
            Kind::Pure(Pure::Mul) => Some(zero.plus(graph.bits(inputs[1])?.low_u128() as i128, &input(0))),
            Kind::Pure(Pure::Extract(0)) => Some(zero.plus(1, &input(0))),
            Kind::Pure(Pure::Sext) => Some(zero.plus(1, &self.widened(inputs[0], true, nesting)?)),
            Kind::Pure(Pure::Concat) => {
                let (mut sum, mut shift) = (zero, 0);
                for &part in inputs {
                    let is_top = shift + graph.width(part) >= sum.bits;
                    let form = if is_top { self.form(part, nesting) } else { self.widened(part, false, nesting)? };
                    sum = sum.plus(1 << shift, &form);
                    if is_top {
                        break;
                    }
                    shift += graph.width(part);
                }
                Some(sum)
            }
            _ => None,
        }
    }

    /// The form of the signed or unsigned reading of `value`.
    fn exact(&mut self, value: Value, signed: bool, nesting: u32) -> Option<Form> {
        self.form(value, nesting).read(signed, self.graph.width(value))
    }

    /// As [`Self::exact`]; failing that, a wide value's congruence still says much, and a narrow one's range something.
    fn widened(&mut self, value: Value, signed: bool, nesting: u32) -> Option<Form> {
        const WIDE: u32 = 24;
        self.exact(value, signed, nesting)
            .or_else(|| Some(self.form(value, nesting)).filter(|form| form.bits >= WIDE))
            .or_else(|| self.atom(value, nesting).read(signed, self.graph.width(value)))
    }

    fn atom(&mut self, value: Value, nesting: u32) -> Form {
        let (graph, scope) = (self.graph, self.graph[value].scope);
        let is_variable = graph.other(value) == Some(&Op::Variable) && graph.is_loop(scope);
        let counter =
            is_variable.then(|| induction::counters(graph, scope).find(|counter| counter.variable == value)).flatten();
        let range = self.ranges.get(value).tightest(graph.width(value));
        let bounds = counter.map_or([None, None], |counter| self.bounds(counter, range, nesting));
        let (step, zeros) = (counter.map(|it| it.step), self.ranges.trailing_zeros[value].min(32));
        let start = counter.and_then(|it| self.ranges.get(it.first).single());
        let reach = step.map_or(0, |step| range.span().saturating_add(step.unsigned_abs()));
        let wraps = reach >> graph.width(value).min(127) > 0;
        let start = start.filter(|start| Interval::exactly(*start).within(range));
        let grid = step.filter(|_| !wraps).zip(start).unwrap_or((1 << zeros, 0));
        let atom = Atom { id: AtomId::Value(value), range, depth: graph.loop_depth(scope), step, wraps, grid, bounds };
        Form { terms: vec![(Arc::new(atom), 1)], constant: 0, bits: graph.width(value).min(MOST_BITS) }
    }

    /// A counter that cannot wrap lies between its first value and what its test allows.
    fn bounds(&mut self, counter: Counter, range: Interval, nesting: u32) -> [Option<Form>; 2] {
        let (graph, scope) = (self.graph, self.graph[counter.variable].scope);
        let mut bounds = [None, None];
        for test in induction::tests(graph, scope).iter().filter(|test| test.counter.variable == counter.variable) {
            let signed = test.signed.unwrap_or(range.low < 0);
            let reads_alike = |interval: Interval| interval.wrap(signed, graph.width(counter.variable)) == Some(0);
            let tested = range.add(Interval::exactly(test.offset));
            if test.limit(graph, self.ranges).is_none() || !reads_alike(range) || !reads_alike(tested) {
                continue;
            }
            let far = usize::from(counter.step > 0);
            bounds[1 - far] = self.exact(counter.first, signed, nesting);
            if let Bound::Value(bound) = test.bound
                && graph[bound].scope != scope
                && test.passes_before_loop(graph, self.ranges)
            {
                let slack = counter.step - test.offset - counter.step.signum() * i128::from(!test.inclusive);
                let bound = self.exact(bound, signed, nesting);
                bounds[far] = bound.map(|bound| Form { constant: bound.constant + slack, ..bound });
            }
        }
        bounds
    }
}
