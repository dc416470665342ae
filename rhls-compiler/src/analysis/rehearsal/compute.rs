//! Logic on values that may be unknown. It uses the host's integers, since a rehearsal may take millions of steps.

use cranelift_entity::SecondaryMap;

use crate::base::logic::{Kind, Pure, Value};
use crate::ir::layout::Layout;
use crate::ir::{Graph, ObjectId, Op};
use crate::operator::Operator;

/// The latest value of each node. One of more than 128 bits is never known.
pub(crate) struct Known {
    values: SecondaryMap<Value, Option<u128>>,
    /// Of the words that are otherwise unknown. That bit marks the end of a channel's values in Rust.
    top_bits: SecondaryMap<Value, Option<bool>>,
    /// None if the objects do not fit the addresses, which is refused later.
    layout: Option<Layout>,
}

fn truncated(value: u128, width: u32) -> u128 {
    value & !u128::MAX.unbounded_shl(width)
}

fn signed(value: u128, width: u32) -> i128 {
    (value.unbounded_shl(128 - width) as i128).unbounded_shr(128 - width)
}

impl Known {
    pub(super) fn new(layout: Option<Layout>) -> Self {
        Self { values: SecondaryMap::new(), top_bits: SecondaryMap::new(), layout }
    }

    pub(crate) fn get(&self, value: Value) -> Option<u128> {
        self.values[value]
    }

    /// How far `address` is from the start of `object`, which is one of the kernel's own.
    pub(crate) fn offset_in(&self, object: ObjectId, address: Value) -> Option<u64> {
        self.get(address)?.checked_sub(self.layout.as_ref()?.base(object))?.try_into().ok()
    }

    pub(crate) fn set_top_bit(&mut self, value: Value, bit: Option<bool>) {
        self.top_bits[value] = bit;
    }

    pub(super) fn set(&mut self, value: Value, known: Option<u128>) {
        self.values[value] = known;
    }

    /// The value of a `node` that is no effect.
    pub(super) fn compute(&self, graph: &Graph, node: Value) -> Option<u128> {
        let width = Some(graph.width(node)).filter(|width| *width <= 128)?;
        let whole = match (&graph[node].kind, &graph[node].inputs[..]) {
            (Kind::Pure(op), inputs) => self.logic(graph, op, width, inputs)?,
            (Kind::Other(Op::Final), &[site, inner]) => self.get(site).and(self.get(inner))?,
            (Kind::Other(Op::Offset), &[pointer, distance]) => self.get(pointer)?.wrapping_add(self.get(distance)?),
            (&Kind::Other(Op::Base(object)), _) if graph.tables.objects[object].owner().is_none() => {
                self.layout.as_ref()?.base(object)
            }
            (&Kind::Other(Op::Operator(operator)), &[left, right]) => self.arithmetic(graph, operator, left, right)?,
            _ => return None,
        };
        Some(truncated(whole, width))
    }

    fn signed(&self, graph: &Graph, value: Value) -> Option<i128> {
        Some(signed(self.get(value)?, graph.width(value)))
    }

    /// Right in the low `width` bits.
    fn logic(&self, graph: &Graph, op: &Pure, width: u32, inputs: &[Value]) -> Option<u128> {
        let input = |at: usize| self.get(inputs[at]);
        let amount = || Some(input(1)?.min(128) as u32);
        let is_decided_by = |value: u128| input(0) == Some(value) || input(1) == Some(value);
        Some(match op {
            Pure::Const(bits) => bits.low_u128(),
            Pure::Add => input(0)?.wrapping_add(input(1)?),
            Pure::Sub => input(0)?.wrapping_sub(input(1)?),
            Pure::Mul => input(0)?.wrapping_mul(input(1)?),
            Pure::And if is_decided_by(0) => 0,
            Pure::And => input(0)? & input(1)?,
            Pure::Or if is_decided_by(truncated(u128::MAX, width)) => u128::MAX,
            Pure::Or => input(0)? | input(1)?,
            Pure::Xor => input(0)? ^ input(1)?,
            Pure::Not => !input(0)?,
            Pure::Shl => input(0)?.unbounded_shl(amount()?),
            Pure::Lshr => input(0)?.unbounded_shr(amount()?),
            Pure::Ashr => self.signed(graph, inputs[0])?.unbounded_shr(amount()?) as u128,
            Pure::Eq => (input(0)? == input(1)?).into(),
            Pure::Ult => (input(0)? < input(1)?).into(),
            Pure::Slt => (self.signed(graph, inputs[0])? < self.signed(graph, inputs[1])?).into(),
            Pure::Select => input(if input(0)? != 0 { 1 } else { 2 })?,
            Pure::OneHot => {
                let mut all = 0;
                for &[condition, arm] in inputs.as_chunks().0 {
                    if self.get(condition)? != 0 {
                        all |= self.get(arm)?;
                    }
                }
                all
            }
            Pure::Extract(low) if low + 1 == graph.width(inputs[0]) && input(0).is_none() => {
                self.top_bits[inputs[0]]?.into()
            }
            Pure::Extract(low) => input(0)?.unbounded_shr(*low),
            Pure::Concat => {
                let mut all: u128 = 0;
                for &part in inputs.iter().rev() {
                    all = all.unbounded_shl(graph.width(part)) | self.get(part)?;
                }
                all
            }
            Pure::Sext => self.signed(graph, inputs[0])? as u128,
        })
    }

    /// Products and quotients, which are in indices often enough.
    fn arithmetic(&self, graph: &Graph, operator: Operator, left: Value, right: Value) -> Option<u128> {
        let read = |value: Value, is_signed: bool| {
            if is_signed { self.signed(graph, value) } else { self.get(value)?.try_into().ok() }
        };
        match operator {
            Operator::Multiply { signed, .. } | Operator::MultiplyInSteps { signed, .. } => {
                Some(read(left, signed)?.wrapping_mul(read(right, signed)?) as u128)
            }
            Operator::Divide { signed, dividend, .. } => {
                let (left, right) = (read(left, signed)?, read(right, signed)?);
                let (quotient, remainder) = (left.checked_div(right)? as u128, left.checked_rem(right)? as u128);
                Some(truncated(quotient, dividend) | remainder.unbounded_shl(dividend))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::bits::Bits;
    use crate::ir::{Facts, Tables};

    #[test]
    fn agrees_with_the_logic_on_any_bits() {
        use Pure::*;
        let numbers = [0, 1, 5, 127, 128, 0xdead_beef_0123_4567_89ab, u128::MAX / 2 + 1, u128::MAX];
        for width in [1, 7, 64, 128] {
            let mut graph = Graph::new(Facts::default(), Tables::default());
            let inputs = [graph.variable(width), graph.variable(width)];
            let same_width = [Add, Sub, Mul, And, Or, Xor, Shl, Lshr, Ashr].map(|op| (op, width, 2));
            let others = [(Eq, 1, 2), (Ult, 1, 2), (Slt, 1, 2), (Not, width, 1), (Sext, 128, 1)];
            let wiring = [(Extract(width / 2), width - width / 2, 1), (Concat, 2 * width, 2)];
            for (op, result, count) in same_width.into_iter().chain(others).chain(wiring) {
                let node = graph.raw(op.clone(), result, &inputs[..count]);
                for pair in numbers.into_iter().flat_map(|left| numbers.map(|right| [left, right])) {
                    let bits = pair.map(|number| Bits::new(width, number));
                    let mut known = Known::new(None);
                    known.set(inputs[0], Some(bits[0].low_u128()));
                    known.set(inputs[1], Some(bits[1].low_u128()));
                    let expected = op.evaluate(result, &[&bits[0], &bits[1]][..count]);
                    let expected = (result <= 128).then(|| expected.low_u128());
                    assert_eq!(known.compute(&graph, node), expected, "{op:?} of {pair:x?} at {width} bits");
                }
            }
        }
    }
}
