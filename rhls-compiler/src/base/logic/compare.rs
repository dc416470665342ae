//! Simplifies comparisons, chiefly by leaving out the bits that cannot differ.

use super::{Extension, Logic, Pure, Value};
use crate::base::bits::Bits;

impl<E: Extension> Logic<E> {
    pub(super) fn simplify_equal(&mut self, left: Value, right: Value) -> Option<Value> {
        let width = self.width(left);
        if left == right {
            return Some(self.flag(true));
        }
        if width == 1 {
            let differ = self.xor(left, right);
            return Some(self.not(differ));
        }
        if self.bits(right).is_some() {
            if let Some([inner, addend]) = self.operands(left, &Pure::Add)
                && self.bits(addend).is_some()
            {
                let wanted = self.sub(right, addend);
                return Some(self.eq(inner, wanted));
            }
            if let Some([condition, then, otherwise]) = self.operands(left, &Pure::Select)
                && self.bits(then).is_some()
                && self.bits(otherwise).is_some()
            {
                let (then, otherwise) = (self.eq(then, right), self.eq(otherwise, right));
                return Some(self.select(condition, then, otherwise));
            }
        }
        if let Some(cut) = self.constant_edge(left, right).or_else(|| self.constant_edge(right, left)) {
            let [low, high] = [(0, cut), (cut, width - cut)].map(|(at, width)| {
                let (left, right) = (self.extract(left, at, width), self.extract(right, at, width));
                self.eq(left, right)
            });
            return Some(self.and(low, high));
        }
        self.compare_narrower(&Pure::Eq, left, right)
    }

    /// Where a constant part at one end of `parts` begins or ends, if `other` is constant there too.
    fn constant_edge(&mut self, parts: Value, other: Value) -> Option<u32> {
        if self.pure(parts) != Some(&Pure::Concat) {
            return None;
        }
        let inputs = &self[parts].inputs;
        let (first, last) = (inputs[0], inputs[inputs.len() - 1]);
        let top = self.width(parts) - self.width(last);
        [(last, top, top), (first, 0, self.width(first))].into_iter().find_map(|(part, at, cut)| {
            self.bits(part)?;
            let facing = self.extract(other, at, self.width(part));
            self.bits(facing).map(|_| cut)
        })
    }

    pub(super) fn simplify_less(&mut self, op: &Pure, left: Value, right: Value) -> Option<Value> {
        let width = self.width(left);
        if left == right {
            return Some(self.flag(false));
        }
        if width == 1 {
            return Some(if *op == Pure::Slt { self.and_not(left, right) } else { self.and_not(right, left) });
        }
        if let Some(simpler) = self.compare_high_parts(op, left, right) {
            return Some(simpler);
        }
        if *op == Pure::Slt {
            if self.is_zero(right) {
                return Some(self.sign(left));
            }
            if self.is_ones(left) {
                let negative = self.sign(right);
                return Some(self.not(negative));
            }
            if self.unsigned_width(left).max(self.unsigned_width(right)) < width {
                return Some(self.ult(left, right));
            }
        } else if let Some(bound) = self.bits(right) {
            if bound.is_zero() || bound.significant() > self.unsigned_width(left) {
                return Some(self.flag(!bound.is_zero()));
            }
            if let Some(exponent) = bound.log2() {
                let high = self.above(left, exponent);
                return Some(self.eq_int(high, 0));
            }
        } else if let Some(bound) = self.bits(left) {
            // `bound < right` is `!(right < bound + 1)`.
            if bound.is_ones() {
                return Some(self.flag(false));
            }
            let next = self.add_int(left, 1);
            let below = self.ult(right, next);
            return Some(self.not(below));
        }
        self.compare_narrower(op, left, right)
    }

    /// Low bits that are constant on both sides only decide whether equal high parts pass.
    fn compare_high_parts(&mut self, op: &Pure, left: Value, right: Value) -> Option<Value> {
        let constant_bits = |value: Value| {
            let lowest = if self.pure(value) == Some(&Pure::Concat) { self[value].inputs[0] } else { value };
            self.bits(lowest).map(Bits::width)
        };
        let cut = constant_bits(left)?.min(constant_bits(right)?);
        let [low, high] = [(0, cut), (cut, self.width(left) - cut)]
            .map(|(at, width)| [left, right].map(|side| self.extract(side, at, width)));
        let tie_passes = self.ult(low[0], low[1]);
        if self.is_zero(tie_passes) {
            return Some(self.apply(op, 1, &high));
        }
        let greater = self.apply(op, 1, &[high[1], high[0]]);
        Some(self.not(greater))
    }

    /// Sign extension keeps both orders, and zero extension the unsigned one.
    fn compare_narrower(&mut self, op: &Pure, left: Value, right: Value) -> Option<Value> {
        let mut needed = self.signed_width(left).max(self.signed_width(right));
        if *op != Pure::Slt {
            needed = needed.min(self.unsigned_width(left).max(self.unsigned_width(right)));
        }
        (needed < self.width(left)).then(|| {
            let narrow = [self.resize(left, needed), self.resize(right, needed)];
            self.apply(op, 1, &narrow)
        })
    }
}
