//! Simplifies bitwise operations and choices.

use indexmap::IndexMap;

use super::{Extension, Inputs, Kind, Logic, Pure, Value};

impl<E: Extension> Logic<E> {
    fn are_opposite(&self, left: Value, right: Value) -> bool {
        self.operands(left, &Pure::Not) == Some([right]) || self.operands(right, &Pure::Not) == Some([left])
    }

    /// Whether `condition` is a conjunction with `implied` among its first few terms.
    pub(crate) fn implies(&self, condition: Value, implied: Value) -> bool {
        const DEEPEST: usize = 12;
        let mut rest = condition;
        for _ in 0..DEEPEST {
            match self.operands(rest, &Pure::And) {
                Some([earlier, last]) if rest != implied && last != implied => rest = earlier,
                Some(_) => return true,
                None => break,
            }
        }
        rest == implied || self.is_ones(implied)
    }

    pub(super) fn simplify_bitwise(&mut self, op: &Pure, left: Value, right: Value) -> Option<Value> {
        let width = self.width(left);
        if let Some(constant) = self.bits(right).cloned() {
            return match op {
                Pure::And => self.splice(|at| constant.bit(at), left, right),
                Pure::Or => self.splice(|at| constant.bit(at), right, left),
                _ if constant.is_zero() => Some(left),
                _ => constant.is_ones().then(|| self.not(left)),
            };
        }
        if left == right {
            return Some(if *op == Pure::Xor { self.int(width, 0) } else { left });
        }
        if self.are_opposite(left, right) {
            return Some(self.int(width, if *op == Pure::And { 0 } else { -1 }));
        }
        if *op != Pure::And
            && let Some(union) = self.merge_disjoint(left, right)
        {
            return Some(union);
        }
        if width > 1 || *op == Pure::Xor {
            return None;
        }
        for (stronger, weaker) in [(left, right), (right, left)] {
            if self.implies(stronger, weaker) {
                return Some(if *op == Pure::And { stronger } else { weaker });
            }
        }
        if *op == Pure::Or
            && let (Some([common, first]), Some([also, second])) =
                (self.operands(left, &Pure::And), self.operands(right, &Pure::And))
            && common == also
        {
            let either = self.or(first, second);
            return Some(self.and(common, either));
        }
        self.shared.get(&(Kind::Pure(op.clone()), 1, Inputs::from_slice(&[right, left]))).copied()
    }

    pub(super) fn simplify_select(&mut self, condition: Value, then: Value, otherwise: Value) -> Option<Value> {
        if then == otherwise || self.is_ones(condition) {
            return Some(then);
        }
        if self.is_zero(condition) {
            return Some(otherwise);
        }
        if let Some([opposite]) = self.operands(condition, &Pure::Not) {
            return Some(self.select(opposite, otherwise, then));
        }
        if let Some([inner, chosen, _]) = self.operands(then, &Pure::Select)
            && self.implies(condition, inner)
        {
            return Some(self.select(condition, chosen, otherwise));
        }
        if let Some([inner, _, chosen]) = self.operands(otherwise, &Pure::Select)
            && self.implies(inner, condition)
        {
            return Some(self.select(condition, then, chosen));
        }
        // Flipping constant bits, as a CRC does, needs no multiplexer.
        for (flipped, plain, holds) in [(then, otherwise, true), (otherwise, then, false)] {
            if let Some([_, bits]) =
                self.operands(flipped, &Pure::Xor).filter(|it| it[0] == plain && self.bits(it[1]).is_some())
            {
                let flips = if holds { condition } else { self.not(condition) };
                let everywhere = self.extend(true, flips, self.width(plain));
                let mask = self.and(everywhere, bits);
                return Some(self.xor(plain, mask));
            }
        }
        if self.width(then) > 1 {
            return None;
        }
        let (holds, constant, other) = match (self.bits(then), self.bits(otherwise)) {
            (Some(_), _) => (condition, then, otherwise),
            (_, Some(_)) => (self.not(condition), otherwise, then),
            _ => return None,
        };
        Some(if self.is_ones(constant) {
            self.or(holds, other)
        } else {
            let fails = self.not(holds);
            self.and(fails, other)
        })
    }

    pub(super) fn simplify_one_hot(&mut self, width: u32, arms: &[Value]) -> Option<Value> {
        let mut conditions: IndexMap<Value, Vec<Value>> = IndexMap::new();
        for arm in arms.chunks(2).filter(|arm| !self.is_zero(arm[0])) {
            conditions.entry(arm[1]).or_default().push(arm[0]);
        }
        let mut distinct: Vec<_> = conditions.into_iter().collect();
        match &mut distinct[..] {
            [] => Some(self.int(width, 0)),
            [(only, _)] => Some(*only),
            [first, second] => {
                // Either condition would do; the shorter is cheaper, and the earlier tends to be known sooner.
                if second.1.len() < first.1.len() {
                    std::mem::swap(first, second);
                }
                let condition = self.any(&first.1);
                Some(self.select(condition, first.0, second.0))
            }
            many if many.len() * 2 == arms.len() => None,
            many => {
                let arms: Vec<_> = many.iter().map(|(value, conditions)| (self.any(conditions), *value)).collect();
                Some(self.one_hot(width, &arms))
            }
        }
    }
}
