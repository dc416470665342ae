//! Builds an operation that is too slow for one cycle of smaller ones, between which registers can go.

use crate::base::bits::index_width;
use crate::base::logic::{Extension, Logic, Pure, Value};
use crate::device::timing::Timing;

/// Halving a narrower sum saves next to nothing.
const NARROWEST_HALVED: u32 = 16;
/// A choice among no more is as shallow as it can be.
const FEWEST_HALVED_ARMS: usize = 4;

/// `op` of `inputs`, in parts that each fit a cycle if there are such.
pub(crate) fn apply<E: Extension>(
    logic: &mut Logic<E>,
    timing: &Timing,
    op: &Pure,
    width: u32,
    inputs: &[Value],
) -> Value {
    let whole = logic.apply(op, width, inputs);
    let Some(op) = logic.pure(whole).filter(|_| timing.is_too_slow(logic, whole)).cloned() else { return whole };
    let mut splitter = Splitter { logic, timing };
    match (&op, &splitter.logic[whole].inputs.clone()[..]) {
        (Pure::Shl | Pure::Lshr | Pure::Ashr, &[value, amount]) => splitter.shift(&op, value, amount),
        (Pure::Add | Pure::Sub, &[left, right]) if width >= NARROWEST_HALVED => splitter.sum(&op, left, right),
        (Pure::Eq | Pure::Ult | Pure::Slt, &[left, right]) if splitter.logic.width(left) >= NARROWEST_HALVED => {
            splitter.comparison(&op, left, right)
        }
        (Pure::OneHot, arms) if arms.len() > 2 * FEWEST_HALVED_ARMS => splitter.choice(width, arms),
        _ => whole,
    }
}

struct Splitter<'a, E> {
    logic: &'a mut Logic<E>,
    timing: &'a Timing,
}

impl<E: Extension> Splitter<'_, E> {
    fn apply(&mut self, op: &Pure, width: u32, inputs: &[Value]) -> Value {
        apply(self.logic, self.timing, op, width, inputs)
    }

    /// A choice for each bit of the amount.
    fn shift(&mut self, op: &Pure, value: Value, amount: Value) -> Value {
        let logic = &mut *self.logic;
        let width = logic.width(value);
        let levels = index_width(width.into()).min(logic.width(amount));
        let mut shifted = value;
        for level in 0..levels {
            let (distance, is_moved) = (logic.int(levels, 1i128 << level), logic.bit(amount, level));
            let moved = logic.apply(op, width, &[shifted, distance]);
            shifted = logic.select(is_moved, moved, shifted);
        }
        let fill = if *op == Pure::Ashr { logic.sign(value) } else { logic.flag(false) };
        let (fill, excess) = (logic.extend(true, fill, width), logic.above(amount, levels));
        let is_too_far = logic.nonzero(excess);
        logic.select(is_too_far, fill, shifted)
    }

    /// The low half, and the high half with its carry or borrow.
    fn sum(&mut self, op: &Pure, left: Value, right: Value) -> Value {
        let width = self.logic.width(left);
        let half = width / 2;
        let lows = [left, right].map(|term| {
            let low = self.logic.resize(term, half);
            self.logic.resize(low, half + 1)
        });
        let low = self.apply(op, half + 1, &lows);
        // An extra low bit passes it on: `c + c` carries, and `0 - c` borrows, if `c` is set.
        let carry = self.logic.sign(low);
        let first = if *op == Pure::Add { carry } else { self.logic.flag(false) };
        let highs = [(left, first), (right, carry)].map(|(term, extra)| {
            let high = self.logic.above(term, half);
            self.logic.concat(&[extra, high])
        });
        let high = self.apply(op, width - half + 1, &highs);
        let parts = [self.logic.resize(low, half), self.logic.above(high, 1)];
        self.logic.concat(&parts)
    }

    fn comparison(&mut self, op: &Pure, left: Value, right: Value) -> Value {
        let half = self.logic.width(left) / 2;
        let lows = [left, right].map(|side| self.logic.resize(side, half));
        let highs = [left, right].map(|side| self.logic.above(side, half));
        let are_level = self.apply(&Pure::Eq, 1, &highs);
        let by_lows = self.apply(if *op == Pure::Eq { op } else { &Pure::Ult }, 1, &lows);
        let by_highs = self.apply(op, 1, &highs);
        self.logic.select(are_level, by_lows, by_highs)
    }

    fn choice(&mut self, width: u32, arms: &[Value]) -> Value {
        let (first, second) = arms.split_at(arms.len() / 4 * 2);
        let conditions: Vec<Value> = first.iter().step_by(2).copied().collect();
        let is_in_first = self.logic.any(&conditions);
        let [first, second] = [first, second].map(|half| self.apply(&Pure::OneHot, width, half));
        self.logic.select(is_in_first, first, second)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::bits::Bits;
    use crate::base::logic::Kind;
    use crate::operator::unit::Operand;
    use crate::spec::Options;

    fn evaluate(logic: &Logic<Operand>, value: Value, operands: &[Bits]) -> Bits {
        let mut known: Vec<Bits> = Vec::new();
        for node in logic.values().map(|node| &logic[node]) {
            let inputs: Vec<&Bits> = node.inputs.iter().map(|input| &known[input.as_u32() as usize]).collect();
            known.push(match &node.kind {
                Kind::Pure(op) => op.evaluate(node.width, &inputs),
                Kind::Other(Operand(position)) => operands[*position].clone(),
            });
        }
        known.swap_remove(value.as_u32() as usize)
    }

    #[test]
    fn the_parts_fit_a_cycle_and_give_the_whole() {
        let timing = Timing::new(&Options { clock_mhz: 200.0, ..Options::default() });
        let mut random = fastrand::Rng::with_seed(1);
        for op in [Pure::Add, Pure::Sub, Pure::Ult, Pure::Slt, Pure::Shl, Pure::Lshr, Pure::Ashr] {
            let is_shift = matches!(op, Pure::Shl | Pure::Lshr | Pure::Ashr);
            let (widths, width) =
                ([125, if is_shift { 8 } else { 125 }], if matches!(op, Pure::Ult | Pure::Slt) { 1 } else { 125 });
            let mut logic = Logic::default();
            let inputs = [0, 1].map(|at| logic.shared(Operand(at), widths[at], &[]));
            let result = apply(&mut logic, &timing, &op, width, &inputs);
            assert_ne!(logic.pure(result), Some(&op));
            for _ in 0..200 {
                // Equal high halves leave a comparison to the low ones.
                let (common, differing) = (random.u128(..), u128::MAX >> random.u32(0..128));
                let operands = widths.map(|width| Bits::new(width, common ^ (random.u128(..) & differing)));
                let expected = op.evaluate(width, &[&operands[0], &operands[1]]);
                assert_eq!(evaluate(&logic, result, &operands), expected, "{op:?} of {operands:?}");
            }
        }
    }
}
