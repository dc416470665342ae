//! Takes an address in an array of structs apart, with no division.
//!
//! For elements of three bytes, `dots + 3 * i + 4` is byte 1 of element `i + 1`.

use crate::base::logic::{Pure, Value};
use crate::ir::{Graph, Op, Rebuilder};

/// A constant part of this many bytes or more is not trusted.
const FURTHEST: u128 = 1 << 24;
/// How many operations an address is followed through.
const DEEPEST: u32 = 24;

/// An address as `base + element * stride + offset`, in which the element is a sum.
#[derive(Clone, Default)]
pub(super) struct Address {
    terms: Vec<(Value, i128)>,
    constant: i128,
}

impl Address {
    /// None unless it is built from the start of its object by offsets alone, and is always at one place in an element.
    pub(super) fn of(graph: &Graph, address: Value, stride: u64) -> Option<Self> {
        let mut this = Self::default();
        let mut pointer = address;
        while let (Some(Op::Offset), &[inner, distance]) = (graph.other(pointer), &graph[pointer].inputs[..]) {
            this.add(graph, distance, 1, DEEPEST)?;
            pointer = inner;
        }
        // In `a[i - 0x6000_0000]` the constant may have wrapped, and then says nothing of the member.
        let is_exact = this.constant.unsigned_abs() < FURTHEST;
        (is_exact && this.keeps_to(graph, stride) && matches!(graph.other(pointer), Some(Op::Base(_)))).then_some(this)
    }

    fn add(&mut self, graph: &Graph, value: Value, factor: i128, depth: u32) -> Option<()> {
        let number = |value: Value| i128::try_from(graph.bits(value)?.to_signed()).ok();
        match (graph.pure(value).filter(|_| depth > 0), &graph[value].inputs[..]) {
            _ if let Some(number) = number(value) => {
                self.constant = self.constant.checked_add(number.checked_mul(factor)?)?
            }
            (Some(Pure::Add), &[left, right]) => {
                self.add(graph, left, factor, depth - 1)?;
                self.add(graph, right, factor, depth - 1)?;
            }
            (Some(Pure::Mul), &[left, right]) if let Some(number) = number(right) => {
                self.add(graph, left, factor.checked_mul(number)?, depth - 1)?;
            }
            (Some(Pure::Concat), &[zeros, upper]) if graph.is_zero(zeros) && graph.width(zeros) < 64 => {
                self.add(graph, upper, factor.checked_mul(1 << graph.width(zeros))?, depth - 1)?;
            }
            _ => self.terms.push((value, factor)),
        }
        Some(())
    }

    /// Whether each term moves it by whole elements.
    fn keeps_to(&self, graph: &Graph, stride: u64) -> bool {
        let step = |(value, factor): &(Value, i128)| factor.checked_mul(1 << graph.trailing_zeros(*value).min(32));
        self.terms.iter().all(|term| step(term).is_some_and(|step| step % i128::from(stride) == 0))
    }

    /// Its distance from the start of its element.
    pub(super) fn offset(&self, stride: u64) -> u64 {
        self.constant.rem_euclid(stride.into()) as u64
    }

    /// Builds the number of the element.
    pub(super) fn element(&self, rebuilder: &mut Rebuilder, stride: u64) -> Value {
        let (width, stride) = (rebuilder.old.tables.pointer_width, i128::from(stride));
        let mut sum = rebuilder.new.int(width, self.constant.div_euclid(stride));
        for &(value, factor) in &self.terms {
            // The factors of two that the coefficient lacks are zeros of the value.
            let shift = stride.trailing_zeros().saturating_sub(factor.trailing_zeros());
            let (value, graph) = (rebuilder.value(value), &mut rebuilder.new);
            let upper = graph.above(value, shift);
            let (upper, factor) = (graph.extend(true, upper, width), graph.int(width, (factor << shift) / stride));
            let term = graph.mul(upper, factor);
            sum = graph.add(sum, term);
        }
        sum
    }
}
