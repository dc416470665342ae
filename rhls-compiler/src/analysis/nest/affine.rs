//! Addresses as sums of the iteration numbers of a nest's loops.

use std::collections::BTreeMap;

use cranelift_entity::PrimaryMap;

use super::{Access, ArrayId, Factors, Loop, LoopId, Nest, PITCH, pitch};
use crate::analysis::linear::{Assumptions, Footprints};
use crate::base::interval::Interval;
use crate::base::logic::Value;
use crate::ir::form::{Atom, AtomId};
use crate::ir::{Graph, ObjectId, Op, operands};

/// No sum of products of such numbers and trip counts overflows.
const LARGEST: i128 = 1 << 30;

/// A constant, plus a multiple of the number of each loop's iteration, which counts from zero.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Affine {
    pub(crate) constant: i128,
    /// No coefficient is zero.
    pub(crate) terms: BTreeMap<LoopId, i128>,
}

impl Affine {
    pub(crate) fn coefficient(&self, of: LoopId) -> i128 {
        self.terms.get(&of).copied().unwrap_or(0)
    }

    /// What it is in each lane while every loop is in its first block.
    pub(crate) fn in_first_block(&self, factors: &Factors) -> Vec<i128> {
        let mut values = vec![self.constant];
        for (&id, &step) in self.terms.iter().filter(|(id, _)| factors.of(**id) > 1) {
            let lanes = |first: i128| (0..i128::from(factors.of(id))).map(move |lane| first + lane * step);
            values = values.into_iter().flat_map(lanes).collect();
        }
        values
    }

    pub(super) fn interval(&self, loops: &Loops) -> Interval {
        let mut sum = Interval::exactly(self.constant);
        for (&id, &coefficient) in &self.terms {
            let iterations = Interval::new(0, i128::from(loops[id].trips) - 1);
            sum = sum.add(iterations.mul(Interval::exactly(coefficient)));
        }
        sum
    }

    /// None unless `divisor` divides each part.
    pub(super) fn divided(&self, divisor: i128) -> Option<Self> {
        let divides = self.terms.values().chain([&self.constant]).all(|part| part % divisor == 0);
        let terms = self.terms.iter().map(|(id, coefficient)| (*id, coefficient / divisor)).collect();
        divides.then_some(Self { constant: self.constant / divisor, terms })
    }

    pub(super) fn add(&mut self, factor: i128, other: &Self) {
        self.constant += factor * other.constant;
        for (&id, &coefficient) in &other.terms {
            *self.terms.entry(id).or_default() += factor * coefficient;
        }
        self.terms.retain(|_, coefficient| *coefficient != 0);
    }

    fn is_small(&self) -> bool {
        self.terms.values().chain([&self.constant]).all(|part| part.abs() < LARGEST)
    }
}

/// A multiple of a value that stays as it is while the nest runs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Invariant {
    pub(crate) value: Value,
    pub(crate) is_signed: bool,
    pub(crate) coefficient: i128,
}

/// The bytes from the start of an object to an address.
pub(super) struct Offset {
    pub(super) invariants: Vec<Invariant>,
    pub(super) varying: Affine,
}

/// A value is congruent to the sum of the address of `base`, `invariants` and `offset`, modulo two to the power `bits`.
struct Congruence {
    base: Option<ObjectId>,
    invariants: Vec<Invariant>,
    offset: Affine,
    bits: u32,
}

type Loops = PrimaryMap<LoopId, Loop>;

pub(super) struct Addresses<'a, 'g> {
    pub(super) graph: &'g Graph,
    pub(super) footprints: &'a mut Footprints<'g>,
}

/// Those of the accesses of one array, in their order.
pub(super) struct Offsets {
    pub(super) all: Vec<Option<Offset>>,
    pub(super) pitch: Option<Value>,
}

impl Addresses<'_, '_> {
    /// They hold if no loop of `nest` has more iterations than its `trips`, and any pitch is as that module says.
    pub(super) fn offsets(&mut self, nest: &Nest, array: ArrayId) -> Offsets {
        let Some(pitch) = pitch::find(self.graph, self.footprints, nest, array) else {
            return Offsets { all: self.offsets_with(nest, array, None), pitch: None };
        };
        // A large constant looks like rows, and so does `n * n`. Neither changes as rows do if the pitch is another.
        let bytes = nest.arrays[array].element_bytes.into();
        let mut all = self.offsets_with(nest, array, Some((pitch, PITCH)));
        for other in [PITCH - 1, PITCH - 3] {
            for (offset, found) in all.iter_mut().zip(self.offsets_with(nest, array, Some((pitch, other)))) {
                let is_as_expected = |offset: &Offset| {
                    let expected = offset.varying.divided(bytes).map(|elements| elements.with_pitch(other));
                    found.is_some_and(|it| it.invariants == offset.invariants && it.varying.divided(bytes) == expected)
                };
                *offset = offset.take().filter(is_as_expected);
            }
        }
        Offsets { all, pitch: Some(pitch) }
    }

    /// With a value that is taken to be a `constant`.
    fn offsets_with(&mut self, nest: &Nest, array: ArrayId, constant: Option<(Value, i128)>) -> Vec<Option<Offset>> {
        let graph = self.graph;
        let regions = nest.loops.values().map(|body| body.region).filter(|_| constant.is_some()).collect();
        let mut assumptions = Assumptions { constant, regions, ..Assumptions::default() };
        for body in nest.loops.values().filter(|body| body.exit.is_some()) {
            for counter in &body.counters {
                let Some(first) = graph.bits(counter.first).and_then(|bits| bits.to_i128()) else { continue };
                let values =
                    Interval::exactly(first).hull(Interval::exactly(first + counter.step * i128::from(body.trips - 1)));
                if values.within(Interval::full(true, graph.width(counter.variable))) {
                    assumptions.ranges.insert(counter.variable, values);
                }
            }
        }

        let mut assuming = Addresses { graph, footprints: &mut self.footprints.assuming(assumptions) };
        let offset = |access: &Access| {
            assuming.offset(&nest.loops, operands::address(graph, access.node), nest.arrays[array].object)
        };
        nest.accesses_of(array).map(offset).collect()
    }

    /// Where in `object` an access of `address` goes, whenever it happens.
    fn offset(&mut self, loops: &Loops, address: Value, object: ObjectId) -> Option<Offset> {
        let Congruence { base, mut invariants, offset, bits } = self.congruence(loops, address)?;
        let near = Interval::new(-LARGEST, LARGEST);
        let is_small_object = self.graph.tables.objects[object].size.is_some_and(|size| i128::from(size) < LARGEST);
        // Of the addresses that agree in 32 bits, only one is in a small object.
        let is_certain =
            bits >= self.graph.tables.pointer_width || bits >= 32 && is_small_object && invariants.is_empty();
        invariants.sort();
        let is_regular = base == Some(object) && is_certain && offset.interval(loops).within(near);
        is_regular.then_some(Offset { invariants, varying: offset })
    }

    /// What `value` is congruent to in all its bits, if it follows from the nest's counters alone.
    pub(super) fn number(&mut self, loops: &Loops, value: Value) -> Option<Affine> {
        let Congruence { base, invariants, offset, bits } = self.congruence(loops, value)?;
        (base.is_none() && invariants.is_empty() && bits >= self.graph.width(value)).then_some(offset)
    }

    fn congruence(&mut self, loops: &Loops, value: Value) -> Option<Congruence> {
        let form = self.footprints.form_of(value);
        let offset = Affine { constant: form.constant, ..Affine::default() };
        let mut sum = Congruence { base: None, invariants: Vec::new(), offset, bits: form.bits };
        for (atom, coefficient) in &form.terms {
            let term = self.of_atom(loops, atom)?;
            if term.base.is_some() {
                if sum.base.is_some() || *coefficient != 1 {
                    return None;
                }
                sum.base = term.base;
            }
            for invariant in term.invariants {
                sum.invariants
                    .push(Invariant { coefficient: invariant.coefficient.checked_mul(*coefficient)?, ..invariant });
            }
            sum.offset.add(*coefficient, &term.offset);
            sum.bits = sum.bits.min(term.bits);
        }
        sum.offset.is_small().then_some(sum)
    }

    /// None unless `atom` is the address of an object, a value from outside the nest, or a counter of it.
    fn of_atom(&mut self, loops: &Loops, atom: &Atom) -> Option<Congruence> {
        let AtomId::Value(value) = atom.id else { return None };
        let exactly = |base, invariants| Congruence { base, invariants, offset: Affine::default(), bits: u128::BITS };
        if let Some(&Op::Base(object)) = self.graph.other(value) {
            return Some(exactly(Some(object), Vec::new()));
        }
        if loops.values().all(|inner| inner.region != self.graph[value].scope) {
            let width = self.graph.width(value);
            let is_signed = !atom.range.within(Interval::full(false, width));
            let mut invariant = exactly(None, vec![Invariant { value, is_signed, coefficient: 1 }]);
            if is_signed && !atom.range.within(Interval::full(true, width)) {
                invariant.bits = width;
            }
            return Some(invariant);
        }
        let (id, counter) = loops.iter().find_map(|(id, owner)| Some((id, owner.counter(value)?)))?;
        let mut counted = self.congruence(loops, counter.first)?;
        counted.offset.terms.insert(id, counter.step);
        counted.offset.add(-counter.step, &loops[id].begin);
        if !counted.offset.is_small() {
            return None;
        }

        // The atom stands for a number in its range. If that holds only one of the congruent ones, it is this. A byte that
        // counts down from 200 starts at -56 here, and its range of 0 to 200 shows that 256 is to be added.
        let modulus = 1i128 << counted.bits;
        if counted.base.is_none() && counted.invariants.is_empty() && atom.range.span() < modulus as u128 {
            let interval = counted.offset.interval(loops);
            let shift = (atom.range.high - interval.high).div_euclid(modulus) * modulus;
            if interval.low + shift >= atom.range.low {
                counted.offset.constant += shift;
                counted.bits = u128::BITS;
            }
        }
        counted.offset.is_small().then_some(counted)
    }
}
