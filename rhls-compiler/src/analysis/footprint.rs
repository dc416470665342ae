//! Addresses as linear forms, to tell when two accesses cannot meet, or not for some iterations.
//!
//! Footprints are taken while addresses are still wide and plain, and stay with their accesses through later passes.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use super::induction::{self, Counter};
use super::interval::Interval;
use super::range::Ranges;
use crate::graph::{Graph, Op};
use crate::logic::{Kind, Pure, Value};

/// A value that is not a linear form of others. It stands for its representative in `range`.
struct Atom {
    id: Value,
    range: Interval,
    /// How many loops are around it.
    depth: u32,
    /// Its change from one iteration to the next, if that is constant.
    step: Option<i128>,
    /// Exact forms that it is never below, and never above.
    bounds: [Option<Form>; 2],
}

/// A sum of terms, the innermost first, that is congruent to a value modulo two to the power `bits`.
#[derive(Clone)]
struct Form {
    terms: Vec<(Arc<Atom>, i128)>,
    constant: i128,
    bits: u32,
}

/// Forms are kept modulo this many bits at most, so that their coefficients cannot overflow.
const MOST_BITS: u32 = 64;
const MOST_TERMS: usize = 8;

impl Form {
    fn constant(constant: i128, bits: u32) -> Self {
        Self { terms: Vec::new(), constant: wrapped(constant, bits), bits }
    }

    /// `self + factor * other`.
    fn plus(&self, factor: i128, other: &Self) -> Self {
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

    fn interval(&self) -> Interval {
        let term = |(atom, coefficient): &(Arc<Atom>, i128)| atom.range.mul(Interval::exactly(*coefficient));
        self.terms.iter().map(term).fold(Interval::exactly(self.constant), Interval::add)
    }

    /// The least (`end` 0) or greatest (`end` 1) value, found by putting counters' bounds in their place.
    fn extreme(&self, end: usize) -> i128 {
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
    fn stride(&self, depth: u32) -> Option<i128> {
        let varying = self.terms.iter().filter(|term| term.0.depth >= depth);
        varying
            .map(|(atom, coefficient)| Some(atom.step? * coefficient))
            .sum::<Option<i128>>()
            .map(|sum| wrapped(sum, self.bits))
    }
}

fn wrapped(number: i128, bits: u32) -> i128 {
    let spare = 128 - bits.clamp(1, 128);
    number << spare >> spare
}

/// Where an access to one word of a memory goes.
#[derive(Clone)]
pub(crate) struct Footprint {
    address: Form,
    /// Accesses meet if their addresses are less than this apart.
    word: i128,
}

impl Footprint {
    /// The footprint of the access `bytes` further on.
    pub(crate) fn moved(&self, bytes: u64) -> Self {
        Self { address: self.address.plus(1, &Form::constant(bytes.into(), MOST_BITS)), word: self.word }
    }

    /// Whether both may touch one word in the same iteration.
    pub(crate) fn may_meet(&self, other: &Self) -> bool {
        self.first_meeting(&other.address.plus(-1, &self.address), 0, 0).is_some()
    }

    /// The fewest iterations, above zero, after which `later` may touch a word that this did, in the loop at `depth`.
    pub(crate) fn distance(&self, later: &Self, depth: u32) -> Option<u64> {
        let difference = later.address.plus(-1, &self.address);
        let (Some(own), Some(other)) = (self.address.stride(depth), later.address.stride(depth)) else {
            let apart = later.address.interval().add(self.address.interval().negate());
            return (!self.clear_of(apart, difference.bits)).then_some(1);
        };
        // The counters left in the difference may be read as those of either iteration, and both readings must allow it.
        Some(self.first_meeting(&difference, own, 1)?.max(self.first_meeting(&difference, other, 1)?))
    }

    /// Whether no member of `apart` is within a word of a multiple of the modulus.
    fn clear_of(&self, apart: Interval, bits: u32) -> bool {
        let near = apart.add(Interval::new(1 - self.word, self.word - 1));
        near.wrap(false, bits).is_some_and(|shift| near.low + shift > 0)
    }

    /// A lower bound on the `count`, from `least` up, at which `difference + count * stride` is within a word of zero.
    fn first_meeting(&self, difference: &Form, stride: i128, least: u64) -> Option<u64> {
        let modulus = 1i128 << difference.bits;
        let common = difference.terms.iter().fold(gcd(modulus, stride), |all, term| gcd(all, term.1));
        let residue = difference.constant.rem_euclid(common);
        if residue.min(common - residue) >= self.word {
            return None;
        }
        if difference.interval() == Interval::ANY {
            return Some(least);
        }
        let apart = Interval::new(difference.extreme(0), difference.extreme(1));
        let apart = apart.add(Interval::exactly(stride * i128::from(least)));
        if !self.clear_of(apart, difference.bits) {
            return Some(least);
        }
        let apart = apart.read(false, difference.bits);
        let gap = if stride > 0 { modulus - apart.high } else { apart.low } - self.word;
        (stride != 0).then(|| u64::try_from(gap / stride.abs() + 1).unwrap_or(u64::MAX).saturating_add(least))
    }
}

fn gcd(left: i128, right: i128) -> i128 {
    if right == 0 { left.abs() } else { gcd(right, left % right) }
}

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
        Footprint { address: self.form(address, 0), word: word_bytes.into() }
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
        let mut input = |at: usize| self.form(inputs[at], nesting);
        match &graph[value].kind {
            Kind::Pure(Pure::Const(bits)) => Some(Form::constant(bits.low_u128() as i128, zero.bits)),
            Kind::Pure(Pure::Add) | Kind::Other(Op::Offset) => Some(input(0).plus(1, &input(1))),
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
        let (form, width) = (self.form(value, nesting), self.graph.width(value));
        let counts_past_end = |atom: &Atom| {
            atom.step.is_some_and(|step| atom.range.span().saturating_add(step.unsigned_abs()) >> width > 0)
        };
        let shift = form
            .interval()
            .wrap(signed, width)
            .filter(|_| form.bits == width && !form.terms.iter().any(|term| counts_past_end(&term.0)))?;
        Some(Form { constant: form.constant + shift, bits: u128::BITS, ..form })
    }

    /// As [`Self::exact`]; failing that, a wide value's congruence still says much.
    fn widened(&mut self, value: Value, signed: bool, nesting: u32) -> Option<Form> {
        const WIDE: u32 = 24;
        self.exact(value, signed, nesting).or_else(|| Some(self.form(value, nesting)).filter(|form| form.bits >= WIDE))
    }

    fn atom(&mut self, value: Value, nesting: u32) -> Form {
        let (graph, scope) = (self.graph, self.graph[value].scope);
        let is_variable = graph.other(value) == Some(&Op::Variable) && graph.is_loop(scope);
        let counter =
            is_variable.then(|| induction::counters(graph, scope).find(|counter| counter.variable == value)).flatten();
        let range = self.ranges.get(value).tightest(graph.width(value));
        let bounds = counter.map_or([None, None], |counter| self.bounds(counter, range, nesting));
        let atom = Atom { id: value, range, depth: graph.loop_depth(scope), step: counter.map(|it| it.step), bounds };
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
            if graph[test.bound].scope != scope && test.passes_before_loop(graph, self.ranges) {
                let slack = counter.step - test.offset - counter.step.signum() * i128::from(!test.inclusive);
                let bound = self.exact(test.bound, signed, nesting);
                bounds[far] = bound.map(|bound| Form { constant: bound.constant + slack, ..bound });
            }
        }
        bounds
    }
}
