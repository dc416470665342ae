//! Simplifies slices, concatenations and extensions, so that wiring is never more than two levels deep.

use super::{Extension, Inputs, Logic, Pure, Value};

impl<E: Extension> Logic<E> {
    pub(super) fn simplify_extract(&mut self, whole: Value, low: u32, width: u32) -> Option<Value> {
        if width == self.width(whole) {
            return Some(whole);
        }
        if width <= 128 && self[whole].zeros.checked_shr(low).unwrap_or(0).trailing_ones() >= width {
            return Some(self.int(width, 0));
        }
        let inputs = self[whole].inputs.clone();
        match *self.pure(whole)? {
            Pure::Extract(inner) => Some(self.extract(inputs[0], inner + low, width)),
            Pure::Concat => {
                let (mut parts, mut start) = (Inputs::new(), 0);
                for part in inputs {
                    let end = start + self.width(part);
                    let (from, to) = (low.max(start), (low + width).min(end));
                    if from < to {
                        parts.push(self.extract(part, from - start, to - from));
                    }
                    start = end;
                }
                Some(self.concat(&parts))
            }
            Pure::Sext => {
                let rest = self.above(inputs[0], low.min(self.width(inputs[0]) - 1));
                Some(self.extend(true, rest, width))
            }
            _ => None,
        }
    }

    pub(super) fn simplify_concat(&mut self, width: u32, parts: &[Value]) -> Value {
        let mut merged = Inputs::new();
        for part in parts {
            let nested = self.pure(*part) == Some(&Pure::Concat);
            for piece in if nested { self[*part].inputs.clone() } else { Inputs::from_slice(&[*part]) } {
                if self.width(piece) == 0 {
                    continue;
                }
                match merged.last().and_then(|low| self.join(*low, piece)) {
                    Some(joined) => *merged.last_mut().expect("joined with it") = joined,
                    None => merged.push(piece),
                }
            }
        }
        if let [only] = merged[..] { only } else { self.raw(Pure::Concat, width, &merged) }
    }

    /// One node for two neighbouring parts, if they are constants or neighbouring slices.
    fn join(&mut self, low: Value, high: Value) -> Option<Value> {
        match (self.pure(low)?, self.pure(high)?) {
            (Pure::Const(low), Pure::Const(high)) => Some(self.constant(low.concat(high))),
            (&Pure::Extract(first), &Pure::Extract(second))
                if self[low].inputs == self[high].inputs && first + self.width(low) == second =>
            {
                Some(self.extract(self[low].inputs[0], first, self.width(low) + self.width(high)))
            }
            _ => None,
        }
    }

    pub(super) fn simplify_sext(&mut self, narrow: Value, width: u32) -> Option<Value> {
        if width == self.width(narrow) {
            Some(narrow)
        } else if let Some([inner]) = self.operands(narrow, &Pure::Sext) {
            Some(self.extend(true, inner, width))
        } else {
            (self.unsigned_width(narrow) < self.width(narrow)).then(|| self.resize(narrow, width))
        }
    }

    /// The width of `value` without the high bits that are sure to be zero.
    pub(crate) fn unsigned_width(&self, value: Value) -> u32 {
        let node = &self[value];
        match self.pure(value) {
            Some(Pure::Const(bits)) => bits.significant(),
            Some(Pure::Concat) if node.width > 128 => {
                let top = *node.inputs.last().expect("a concatenation has parts");
                node.width - self.width(top) + self.unsigned_width(top)
            }
            _ if (1..=128).contains(&node.width) => node.width - (node.zeros << (128 - node.width)).leading_ones(),
            _ => node.width,
        }
    }

    /// The width of `value` without the high bits that are sure to repeat its sign.
    pub(crate) fn signed_width(&self, value: Value) -> u32 {
        let width = self.width(value);
        match self.pure(value) {
            Some(Pure::Const(bits)) if bits.is_negative() => bits.not().significant() + 1,
            Some(Pure::Sext) => self.width(self[value].inputs[0]),
            Some(Pure::Concat) => {
                let top = *self[value].inputs.last().expect("a concatenation has parts");
                (width - self.width(top) + self.signed_width(top)).min(self.unsigned_width(value) + 1)
            }
            _ => width.min(self.unsigned_width(value) + 1),
        }
    }

    /// Takes each run of bits from `set` where `choice` has a one, else from `clear`, unless the runs are many.
    pub(super) fn splice(&mut self, choice: impl Fn(u32) -> bool, set: Value, clear: Value) -> Option<Value> {
        const MOST_RUNS: usize = 8;
        let width = self.width(set);
        let starts: Vec<u32> = (0..width).filter(|&at| at == 0 || choice(at) != choice(at - 1)).collect();
        if starts.len() > MOST_RUNS {
            return None;
        }
        let ends = starts.iter().skip(1).chain([&width]);
        let run = |(&start, &end)| self.extract(if choice(start) { set } else { clear }, start, end - start);
        let parts: Inputs = starts.iter().zip(ends).map(run).collect();
        Some(self.concat(&parts))
    }

    /// The union of two values that have no bit in common, as wiring.
    pub(super) fn merge_disjoint(&mut self, left: Value, right: Value) -> Option<Value> {
        let (width, left_zeros) = (self.width(left), self[left].zeros);
        if width > 128 || left_zeros | self[right].zeros != super::mask(width) {
            return None;
        }
        self.splice(|at| left_zeros >> at & 1 == 1, right, left)
    }
}
