//! Evaluates logic on values of which only some bits are known.

use std::collections::HashMap;

use crate::base::bits::Bits;
use crate::base::logic::{Pure, Value};
use crate::ir::Graph;

/// Nothing is known of a wider value.
const WIDEST: u32 = u128::BITS;

/// The bits of a value that are set in `mask` are those of `bits`. The others of `bits` are zero.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Known {
    bits: u128,
    mask: u128,
}

fn ones(width: u32) -> u128 {
    u128::MAX.checked_shr(WIDEST.saturating_sub(width)).unwrap_or(0)
}

impl Known {
    fn new(bits: u128, mask: u128) -> Self {
        Self { bits: bits & mask, mask }
    }

    /// A value whose `width` lowest bits are those of `number`.
    pub(super) fn low(number: u128, width: u32) -> Self {
        Self::new(number, ones(width))
    }

    /// With so many unknown bits below it.
    pub(super) fn shifted_up(self, count: u32) -> Self {
        Self::new(self.bits.unbounded_shl(count), self.mask.unbounded_shl(count))
    }

    /// The whole of a value of `width` bits, if that is known.
    pub(super) fn number(self, width: u32) -> Option<u128> {
        (width <= WIDEST && self.mask == ones(width)).then_some(self.bits)
    }

    pub(crate) fn may_equal(self, other: Self) -> bool {
        (self.bits ^ other.bits) & self.mask & other.mask == 0
    }

    fn zeros(self) -> u128 {
        self.mask & !self.bits
    }
}

/// What is known of the values of a loop in some of its iterations.
#[derive(Default)]
pub(crate) struct Phase {
    known: HashMap<Value, Known>,
}

impl Phase {
    /// Follows what is `given` through `nodes`, which are in order.
    pub(super) fn new(graph: &Graph, given: HashMap<Value, Known>, nodes: &[Value]) -> Self {
        let mut phase = Self { known: given };
        for &node in nodes {
            if let Some(op) = graph.pure(node).filter(|_| graph.width(node) <= WIDEST) {
                let known = phase.evaluate(graph, op, node);
                phase.known.insert(node, known);
            }
        }
        phase
    }

    pub(crate) fn get(&self, graph: &Graph, value: Value) -> Known {
        match graph.bits(value) {
            Some(bits) if bits.width() <= WIDEST => Known::low(bits.low_u128(), bits.width()),
            _ => self.known.get(&value).copied().unwrap_or_default(),
        }
    }

    /// The arm that `node` takes, if it is a select whose condition is known.
    pub(crate) fn arm(&self, graph: &Graph, node: Value) -> Option<Value> {
        let [condition, then, otherwise] = graph.operands(node, &Pure::Select)?;
        Some(if self.get(graph, condition).number(1)? == 1 { then } else { otherwise })
    }

    fn evaluate(&self, graph: &Graph, op: &Pure, node: Value) -> Known {
        if let Some(arm) = self.arm(graph, node) {
            return self.get(graph, arm);
        }
        let width = graph.width(node);
        let inputs = &graph[node].inputs;
        let known: Vec<Known> = inputs.iter().map(|input| self.get(graph, *input)).collect();
        // A carry only goes up, so the low bits of the result follow from those of the operands.
        let low_bits = |result: u128| Known::low(result, (known[0].mask & known[1].mask).trailing_ones());
        match (op, &known[..]) {
            (Pure::Add, [left, right]) => low_bits(left.bits.wrapping_add(right.bits)),
            (Pure::Sub, [left, right]) => low_bits(left.bits.wrapping_sub(right.bits)),
            (Pure::Mul, [left, right]) => low_bits(left.bits.wrapping_mul(right.bits)),
            (Pure::And, [left, right]) => {
                Known::new(left.bits & right.bits, left.bits & right.bits | left.zeros() | right.zeros())
            }
            (Pure::Or, [left, right]) => {
                Known::new(left.bits | right.bits, left.bits | right.bits | left.zeros() & right.zeros())
            }
            (Pure::Xor, [left, right]) => Known::new(left.bits ^ right.bits, left.mask & right.mask),
            (Pure::Not, [inverted]) => Known::new(!inverted.bits, inverted.mask),
            (Pure::Eq, [left, right]) if !left.may_equal(*right) => Known::low(0, 1),
            (&Pure::Extract(low), [whole]) => {
                Known::new(whole.bits.unbounded_shr(low), whole.mask.unbounded_shr(low) & ones(width))
            }
            (Pure::Concat, parts) => {
                let mut whole = Known::default();
                for (part, input) in parts.iter().zip(inputs).rev() {
                    let above = whole.shifted_up(graph.width(*input));
                    whole = Known::new(above.bits | part.bits, above.mask | part.mask);
                }
                whole
            }
            _ => {
                let whole = |(known, input): (&Known, &Value)| {
                    let width = graph.width(*input);
                    Some(Bits::new(width, known.number(width)?))
                };
                match known.iter().zip(inputs).map(whole).collect::<Option<Vec<Bits>>>() {
                    Some(all) => Known::low(op.evaluate(width, &all.iter().collect::<Vec<_>>()).low_u128(), width),
                    None => Known::default(),
                }
            }
        }
    }
}
