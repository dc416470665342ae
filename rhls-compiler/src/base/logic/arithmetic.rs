//! Simplifies sums, products and shifts.

use super::{Extension, Logic, Pure, Value};

impl<E: Extension> Logic<E> {
    pub(super) fn simplify_arithmetic(&mut self, op: &Pure, left: Value, right: Value) -> Option<Value> {
        let width = self.width(left);
        let constant = self.bits(right).cloned();
        if width == 1 {
            return Some(if *op == Pure::Mul { self.and(left, right) } else { self.xor(left, right) });
        }
        if *op == Pure::Mul {
            // Factors of two move outside, which leaves a narrower product.
            let [left_zeros, right_zeros] = [left, right].map(|factor| self.trailing_zeros(factor));
            let Some(rest) = width.checked_sub(left_zeros + right_zeros) else { return Some(self.int(width, 0)) };
            if rest == width {
                return (constant?.log2() == Some(0)).then_some(left);
            }
            let (left, right) = (self.extract(left, left_zeros, rest), self.extract(right, right_zeros, rest));
            let product = self.mul(left, right);
            return Some(self.scaled(product, width - rest));
        }
        if *op == Pure::Sub {
            if left == right {
                return Some(self.int(width, 0));
            }
            if let Some(constant) = constant {
                let negated = self.constant(constant.negate());
                return Some(self.add(left, negated));
            }
            if let Some([first, second]) = self.operands(left, &Pure::Add).filter(|terms| terms.contains(&right)) {
                return Some(if first == right { second } else { first });
            }
        } else if self.is_zero(right) {
            return Some(left);
        } else if let Some(union) = self.merge_disjoint(left, right) {
            return Some(union);
        } else if left == right {
            let low = self.extract(left, 0, width - 1);
            return Some(self.scaled(low, 1));
        } else if let Some([inner, first]) = self.operands(left, &Pure::Add)
            && constant.is_some()
            && self.bits(first).is_some()
        {
            let sum = self.add(first, right);
            return Some(self.add(inner, sum));
        }
        let zeros = self.trailing_zeros(left).min(self.trailing_zeros(right));
        (zeros > 0).then(|| {
            let high = [self.above(left, zeros), self.above(right, zeros)];
            let sum = self.apply(op, width - zeros, &high);
            self.scaled(sum, zeros)
        })
    }

    pub(super) fn simplify_shift(&mut self, op: &Pure, value: Value, amount: Value) -> Option<Value> {
        let width = self.width(value);
        if self.is_zero(value) {
            return Some(value);
        }
        let Some(constant) = self.bits(amount) else {
            let needed = self.unsigned_width(amount);
            return (needed < self.width(amount)).then(|| {
                let amount = self.resize(amount, needed);
                self.apply(op, width, &[value, amount])
            });
        };
        let count = constant.saturated().min(width.into()) as u32;
        Some(if *op == Pure::Shl {
            let kept = self.extract(value, 0, width - count);
            self.scaled(kept, count)
        } else {
            let signed = *op == Pure::Ashr;
            let kept = self.above(value, count.min(width - u32::from(signed)));
            self.extend(signed, kept, width)
        })
    }
}
