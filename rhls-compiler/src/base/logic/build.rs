//! Short names for making nodes, and the small circuits that several stages need.

use super::{Extension, Logic, Pure, Value};
use crate::base::bits::{Bits, index_width};

macro_rules! same_width {
    ($($name:ident => $op:ident),*) => {$(
        pub(crate) fn $name(&mut self, left: Value, right: Value) -> Value {
            self.apply(&Pure::$op, self.width(left), &[left, right])
        }
    )*};
}

macro_rules! comparison {
    ($($name:ident => $op:ident),*) => {$(
        pub(crate) fn $name(&mut self, left: Value, right: Value) -> Value {
            self.apply(&Pure::$op, 1, &[left, right])
        }
    )*};
}

impl<E: Extension> Logic<E> {
    same_width!(add => Add, sub => Sub, mul => Mul, and => And, or => Or, xor => Xor);
    same_width!(shl => Shl, lshr => Lshr, ashr => Ashr);
    comparison!(eq => Eq, ult => Ult, slt => Slt);

    pub(crate) fn constant(&mut self, bits: Bits) -> Value {
        let width = bits.width();
        self.raw(Pure::Const(bits), width, &[])
    }

    pub(crate) fn int(&mut self, width: u32, value: impl Into<i128>) -> Value {
        self.constant(Bits::signed(width, value.into()))
    }

    /// A constant as wide as `like`.
    pub(crate) fn int_like(&mut self, like: Value, value: impl Into<i128>) -> Value {
        self.int(self.width(like), value)
    }

    pub(crate) fn flag(&mut self, holds: bool) -> Value {
        self.int(1, holds)
    }

    pub(crate) fn not(&mut self, value: Value) -> Value {
        self.apply(&Pure::Not, self.width(value), &[value])
    }

    pub(crate) fn and_not(&mut self, value: Value, excluded: Value) -> Value {
        let allowed = self.not(excluded);
        self.and(value, allowed)
    }

    pub(crate) fn add_int(&mut self, value: Value, addend: impl Into<i128>) -> Value {
        let addend = self.int_like(value, addend);
        self.add(value, addend)
    }

    pub(crate) fn eq_int(&mut self, value: Value, other: impl Into<i128>) -> Value {
        let other = self.int_like(value, other);
        self.eq(value, other)
    }

    pub(crate) fn nonzero(&mut self, value: Value) -> Value {
        let zero = self.eq_int(value, 0);
        self.not(zero)
    }

    pub(crate) fn less(&mut self, signed: bool, left: Value, right: Value) -> Value {
        if signed { self.slt(left, right) } else { self.ult(left, right) }
    }

    pub(crate) fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.apply(&Pure::Select, self.width(then), &[condition, then, otherwise])
    }

    pub(crate) fn select_int(&mut self, condition: Value, then: impl Into<i128>, otherwise: Value) -> Value {
        let then = self.int_like(otherwise, then);
        self.select(condition, then, otherwise)
    }

    /// The value of the one arm whose condition holds.
    pub(crate) fn one_hot(&mut self, width: u32, arms: &[(Value, Value)]) -> Value {
        let inputs: Vec<Value> = arms.iter().flat_map(|&(condition, value)| [condition, value]).collect();
        self.apply(&Pure::OneHot, width, &inputs)
    }

    /// `choices[index]`; any of them if `index` is too large.
    pub(crate) fn choose(&mut self, index: Value, choices: &[Value]) -> Value {
        let mut level = choices.to_vec();
        for at in 0..self.width(index).min(index_width(choices.len() as u64)) {
            let odd = self.bit(index, at);
            level = level.chunks(2).map(|pair| self.select(odd, pair[pair.len() - 1], pair[0])).collect();
        }
        level[0]
    }

    /// `op` over all of `values`, as a balanced tree.
    pub(crate) fn reduce(&mut self, op: &Pure, values: &[Value]) -> Value {
        if let [only] = values {
            return *only;
        }
        let (left, right) = values.split_at(values.len() / 2);
        let halves = [self.reduce(op, left), self.reduce(op, right)];
        self.apply(op, self.width(halves[0]), &halves)
    }

    pub(crate) fn any(&mut self, conditions: &[Value]) -> Value {
        if conditions.is_empty() { self.flag(false) } else { self.reduce(&Pure::Or, conditions) }
    }

    pub(crate) fn all(&mut self, conditions: &[Value]) -> Value {
        if conditions.is_empty() { self.flag(true) } else { self.reduce(&Pure::And, conditions) }
    }

    pub(crate) fn extract(&mut self, value: Value, low: u32, width: u32) -> Value {
        self.apply(&Pure::Extract(low), width, &[value])
    }

    /// The bits from `low` to the top.
    pub(crate) fn above(&mut self, value: Value, low: u32) -> Value {
        self.extract(value, low, self.width(value) - low)
    }

    pub(crate) fn bit(&mut self, value: Value, index: u32) -> Value {
        self.extract(value, index, 1)
    }

    pub(crate) fn sign(&mut self, value: Value) -> Value {
        self.bit(value, self.width(value) - 1)
    }

    /// The lowest part comes first.
    pub(crate) fn concat(&mut self, parts: &[Value]) -> Value {
        self.apply(&Pure::Concat, parts.iter().map(|part| self.width(*part)).sum(), parts)
    }

    /// `value` cut into equal parts, the lowest first.
    pub(crate) fn split(&mut self, value: Value, part: u32) -> Vec<Value> {
        (0..self.width(value) / part).map(|at| self.extract(value, at * part, part)).collect()
    }

    /// `whole` with `part` in place of its bits from `low` up.
    pub(crate) fn insert(&mut self, whole: Value, low: u32, part: Value) -> Value {
        let parts = [self.extract(whole, 0, low), part, self.above(whole, low + self.width(part))];
        self.concat(&parts)
    }

    /// Truncates, or extends with zeros.
    pub(crate) fn resize(&mut self, value: Value, width: u32) -> Value {
        self.extend(false, value, width)
    }

    /// Truncates or extends.
    pub(crate) fn extend(&mut self, signed: bool, value: Value, width: u32) -> Value {
        match width.checked_sub(self.width(value)) {
            None | Some(0) => self.extract(value, 0, width),
            Some(_) if signed => self.apply(&Pure::Sext, width, &[value]),
            Some(added) => {
                let zeros = self.int(added, 0);
                self.concat(&[value, zeros])
            }
        }
    }

    /// `value` above `count` zeros.
    pub(crate) fn scaled(&mut self, value: Value, count: u32) -> Value {
        let zeros = self.int(count, 0);
        self.concat(&[zeros, value])
    }

    /// `-value` if `negative`, with one adder.
    pub(crate) fn negate_if(&mut self, negative: Value, value: Value) -> Value {
        let width = self.width(value);
        let flips = self.extend(true, negative, width);
        let (flipped, carry) = (self.xor(value, flips), self.resize(negative, width));
        self.add(flipped, carry)
    }

    pub(crate) fn reverse(&mut self, value: Value, part: u32) -> Value {
        let mut parts = self.split(value, part);
        parts.reverse();
        self.concat(&parts)
    }

    pub(crate) fn count_ones(&mut self, value: Value) -> Value {
        let width = self.width(value);
        if width == 1 {
            return value;
        }
        let counts = [self.extract(value, 0, width / 2), self.above(value, width / 2)].map(|half| {
            let count = self.count_ones(half);
            self.resize(count, index_width(u64::from(width) + 1))
        });
        self.add(counts[0], counts[1])
    }

    /// The count of leading zeros, which is the width for zero.
    pub(crate) fn leading_zeros(&mut self, value: Value) -> Value {
        let width = self.width(value);
        let padding = self.int(width.next_power_of_two() - width, -1);
        let padded = self.concat(&[padding, value]);
        let (count, zero) = self.leading_zeros_unless_zero(padded);
        if !width.is_power_of_two() {
            return count;
        }
        let low = self.select_int(zero, 0, count);
        self.concat(&[low, zero])
    }

    /// For a width that is a power of two: the count, and whether it is meaningless because `value` is zero.
    fn leading_zeros_unless_zero(&mut self, value: Value) -> (Value, Value) {
        let half = self.width(value) / 2;
        if half == 0 {
            return (self.int(0, 0), self.not(value));
        }
        let [(low, low_zero), (high, high_zero)] =
            [0, half].map(|at| self.extract(value, at, half)).map(|part| self.leading_zeros_unless_zero(part));
        let within = self.select(high_zero, low, high);
        (self.concat(&[within, high_zero]), self.and(high_zero, low_zero))
    }
}
