//! Lets the rows of a flat array have a length that is known only at run time, as in `a[i * n + j]`.
//!
//! The analysis takes `n` to be [`PITCH`], so the index is `16384 * i + j`. Each number in it then splits into rows and a
//! small rest, from which the real index is built again. Two indices are equal in one form only if they are in the
//! other, as long as `j` stays below `n`. That is checked before the nest runs.

use std::collections::HashMap;

use super::{Access, Affine, ArrayId, Count, LoopId, Nest};
use crate::analysis::linear::Footprints;
use crate::base::logic::{Pure, Value};
use crate::ir::form::{AtomId, gcd};
use crate::ir::{Graph, Op, operands};

/// A real row must be shorter.
pub(crate) const PITCH: i128 = 16384;
/// The most columns that a nest may use.
pub(super) const MOST_COLUMNS: i128 = PITCH * 3 / 8;
/// In fewer bits an index may be meant to wrap.
const NARROWEST: u32 = 24;

#[derive(Clone)]
pub(crate) struct Pitch {
    /// The elements from one row to the next.
    pub(crate) value: Value,
    /// Any two accesses are a multiple of so many rows apart. That is 3 for the pixels of `a[3 * (i * n + j) + colour]`.
    pub(crate) rows_apart: i128,
    /// For each access, the end of its columns, from the first of any. It has a term for the last iteration of each
    /// uniform loop.
    pub(crate) ends: Vec<Affine>,
}

/// A number of elements, as whole rows and the rest.
#[derive(Clone, Copy)]
pub(crate) struct Split {
    pub(crate) rows: i128,
    pub(crate) rest: i128,
}

impl Split {
    pub(crate) fn of(elements: i128) -> Self {
        let rows = (elements + PITCH / 2).div_euclid(PITCH);
        Self { rows, rest: elements - rows * PITCH }
    }
}

/// The value from outside the nest by which an address of `array` multiplies one from inside.
pub(super) fn find(graph: &Graph, footprints: &mut Footprints, nest: &Nest, array: ArrayId) -> Option<Value> {
    let form = footprints.form_of(operands::address(graph, nest.accesses_of(array).next()?.node));
    let mut products = form.terms.iter().filter_map(|(atom, _)| match atom.id {
        AtomId::Value(value) if nest.holds(graph, value) => graph.operands::<2>(value, &Pure::Mul),
        _ => None,
    });
    let mut pitch = products.next()?.into_iter().find(|factor| !nest.holds(graph, *factor))?;
    while let Some(inner) = resized(graph, pitch).filter(|inner| graph.width(*inner) >= NARROWEST) {
        pitch = inner;
    }
    let mut multiples = HashMap::from([(pitch, Some(1.0))]);
    let never_wraps =
        |access: &Access| multiple(graph, operands::address(graph, access.node), &mut multiples).is_some();
    (graph.width(pitch) >= NARROWEST && nest.accesses_of(array).all(never_wraps)).then_some(pitch)
}

/// What `value` is an extension or the low bits of.
fn resized(graph: &Graph, value: Value) -> Option<Value> {
    match (graph.pure(value)?, &graph[value].inputs[..]) {
        (Pure::Sext | Pure::Extract(0), &[inner]) => Some(inner),
        (Pure::Concat, &[inner, high]) if graph.is_zero(high) => Some(inner),
        _ => None,
    }
}

/// The most times that `value` holds the pitch, apart from products with counters. None if that may wrap.
///
/// `(uint8_t)n` would be taken for zero, as would `n << 18` in 32 bits.
fn multiple(graph: &Graph, value: Value, known: &mut HashMap<Value, Option<f64>>) -> Option<f64> {
    if let Some(multiple) = known.get(&value) {
        return *multiple;
    }
    let mut sum = 0.0;
    if graph.other(value) == Some(&Op::Variable) {
        let mut variables = operands::loop_variables(graph, graph[value].scope);
        let first = graph.is_loop(graph[value].scope).then(|| variables.find(|it| it.variable == value)).flatten();
        sum = first.map_or(Some(0.0), |it| multiple(graph, it.first, known))?;
    } else if graph.pure(value).is_some() || graph.other(value) == Some(&Op::Offset) {
        let constant = graph.operands(value, &Pure::Mul).and_then(|[_, factor]| graph.bits(factor)?.to_i128());
        let mut weight = constant.map_or(1.0, |factor| factor.abs() as f64);
        for &input in &graph[value].inputs {
            sum += weight * multiple(graph, input, known)?;
            if graph.pure(value) == Some(&Pure::Concat) {
                weight *= f64::from(graph.width(input)).exp2();
            }
        }
    }
    let fits = sum == 0.0
        || graph.width(value) >= NARROWEST && sum * (PITCH as f64) < f64::from(graph.width(value) - 1).exp2();
    known.insert(value, fits.then_some(sum));
    fits.then_some(sum)
}

impl Pitch {
    /// None unless each of `elements` goes forward, and keeps to a few columns that are known when the nest starts.
    pub(super) fn of(nest: &Nest, value: Value, elements: &[Affine]) -> Option<Self> {
        let first = elements.iter().map(|element| Split::of(element.constant).rest).min()?;
        let mut ends = Vec::new();
        for element in elements {
            let mut end = Affine { constant: Split::of(element.constant).rest - first + 1, ..Affine::default() };
            for (&id, &step) in &element.terms {
                end.add_columns(nest, id, Split::of(step))?;
            }
            if first.abs() + end.interval(&nest.loops).high >= PITCH / 2 {
                return None;
            }
            ends.push(end);
        }
        let steps = elements.iter().flat_map(|element| element.terms.values().copied());
        let distances = elements.iter().map(|element| element.constant - elements[0].constant);
        let rows_apart = steps.chain(distances).map(|elements| Split::of(elements).rows).fold(0, gcd);
        (rows_apart > 0).then_some(Self { value, rows_apart, ends })
    }
}

impl Affine {
    /// What these elements are if a row has `length` of them.
    pub(super) fn with_pitch(&self, length: i128) -> Self {
        let real = |elements: i128| Split::of(elements).rows * length + Split::of(elements).rest;
        Self { constant: real(self.constant), terms: self.terms.iter().map(|(id, step)| (*id, real(*step))).collect() }
    }

    fn add_columns(&mut self, nest: &Nest, id: LoopId, step: Split) -> Option<()> {
        let body = &nest.loops[id];
        match (step, body.count) {
            (Split { rows: 1.., rest: 0 }, _) => {}
            (Split { rows: 0, rest: 1.. }, Count::Uniform) => self.terms.extend([(id, step.rest)]),
            (Split { rows: 0, rest: 1.. }, _) if body.exit.is_none() => {
                self.constant += step.rest * i128::from(body.trips - 1)
            }
            _ => return None,
        }
        Some(())
    }
}
