//! The transfer functions: what is known of a node, given what is known of its inputs.

use super::Ranges;
use crate::base::interval::Interval;
use crate::base::logic::{Kind, Pure, Value};
use crate::ir::operands;
use crate::ir::{Graph, Op};
use crate::operator::Operator;

pub(super) struct Transfer<'a> {
    pub(super) graph: &'a Graph,
    pub(super) ranges: &'a Ranges,
}

impl Transfer<'_> {
    /// How many low bits of `node` are zero because those of its inputs are.
    pub(super) fn trailing_zeros(&self, node: Value) -> u32 {
        let zeros = |value: Value| self.ranges.zeros(self.graph, value);
        match (&self.graph[node].kind, &self.graph[node].inputs[..]) {
            (Kind::Pure(Pure::Add | Pure::Sub) | Kind::Other(Op::Offset), &[left, right]) => {
                zeros(left).min(zeros(right))
            }
            (Kind::Pure(Pure::Select), &[_condition, then, otherwise]) => zeros(then).min(zeros(otherwise)),
            (Kind::Other(Op::Final), &[_site, inner]) => zeros(inner),
            _ => 0,
        }
    }

    pub(super) fn interval(&self, node: Value) -> Interval {
        match (&self.graph[node].kind, &self.graph[node].inputs[..]) {
            (Kind::Pure(op), _) => self.pure(node, op),
            (Kind::Other(Op::Final), &[_site, inner]) => self.modular(inner),
            (Kind::Other(Op::Base(object)), _) => self.ranges.bases[*object],
            (Kind::Other(Op::Offset), &[pointer, distance]) => self.modular(pointer).add(self.signed(distance)),
            (Kind::Other(Op::Block), &[pointer, _strobes]) => self.modular(pointer),
            (Kind::Other(Op::Load(memory, _) | Op::Lookup(memory)), _) => self.ranges.memories[*memory],
            (Kind::Other(_), _) => Interval::ANY,
        }
    }

    /// An interval with a member that `value` is congruent to. That is enough for sums and products.
    fn modular(&self, value: Value) -> Interval {
        self.ranges.get(value)
    }

    fn unsigned(&self, value: Value) -> Interval {
        self.ranges.read(self.graph, false, value)
    }

    fn signed(&self, value: Value) -> Interval {
        self.ranges.read(self.graph, true, value)
    }

    fn pure(&self, node: Value, op: &Pure) -> Interval {
        let width = self.graph.width(node);
        match (op, &self.graph[node].inputs[..]) {
            (Pure::Const(bits), _) => bits.to_i128().map_or(Interval::ANY, Interval::exactly),
            (Pure::Add, &[left, right]) => self.arithmetic(left, right, Interval::add),
            (Pure::Sub, &[left, right]) => self.arithmetic(left, right, |left, right| left.add(right.negate())),
            (Pure::Mul, &[left, right]) => self.arithmetic(left, right, Interval::mul),
            // `!x` is `-x - 1`.
            (Pure::Not, &[value]) => self.modular(value).negate().add(Interval::exactly(-1)),
            (Pure::And | Pure::Or | Pure::Xor, &[left, right]) => self.bitwise(op, left, right),
            (Pure::Shl, &[value, amount]) => self.shift(self.modular(value), amount, width, Interval::shifted_left),
            (Pure::Lshr, &[value, amount]) => self.shift(self.unsigned(value), amount, width, Interval::shifted_right),
            (Pure::Ashr, &[value, amount]) => self.shift(self.signed(value), amount, width, Interval::shifted_right),
            (Pure::Eq, &[left, right]) => self.equal(left, right),
            (Pure::Ult, &[left, right]) => less(self.unsigned(left), self.unsigned(right)),
            (Pure::Slt, &[left, right]) => less(self.signed(left), self.signed(right)),
            (Pure::Select, &[condition, then, otherwise]) => {
                self.given(then, condition, true).union(self.given(otherwise, condition, false), width)
            }
            (Pure::OneHot, _) => {
                let arms = operands::arms(self.graph, node).into_iter().map(|arm| self.modular(arm));
                arms.reduce(|all, arm| all.union(arm, width)).expect("has arms")
            }
            (&Pure::Extract(low), &[whole]) => {
                self.division_result(whole, low, width).unwrap_or_else(|| self.modular(whole).shifted_right(low))
            }
            (Pure::Concat, [lower @ .., top]) => {
                let mut whole = self.modular(*top);
                for &part in lower.iter().rev() {
                    whole = whole.shifted_left(self.graph.width(part)).add(self.unsigned(part));
                }
                whole
            }
            (Pure::Sext, &[narrow]) => self.signed(narrow),
            _ => unreachable!("{op:?} has the wrong number of inputs"),
        }
    }

    /// Any reading of the operands gives a right answer, but small negative ones give a tighter one when signed.
    fn arithmetic(&self, left: Value, right: Value, combine: fn(Interval, Interval) -> Interval) -> Interval {
        let modular = combine(self.modular(left), self.modular(right));
        let signed = combine(self.signed(left), self.signed(right));
        modular.tighter(signed)
    }

    /// The result needs no more bits than the wider operand, whether both are read as unsigned or as signed.
    fn bitwise(&self, op: &Pure, left: Value, right: Value) -> Interval {
        let most_left = self.unsigned(left).high;
        let most_right = self.unsigned(right).high;
        let unsigned = if *op == Pure::And {
            Interval::new(0, most_left.min(most_right))
        } else {
            Interval::full(false, Interval::new(0, most_left.max(most_right)).varying_bits())
        };
        let signed_bits = self.signed(left).signed_bits().max(self.signed(right).signed_bits());
        unsigned.tighter(Interval::full(true, signed_bits))
    }

    /// The extremes come from the least and the greatest amount.
    fn shift(&self, value: Interval, amount: Value, width: u32, shifted: fn(Interval, u32) -> Interval) -> Interval {
        let amounts = self.unsigned(amount);
        let by = |amount: i128| shifted(value, amount.clamp(0, width.into()) as u32);
        by(amounts.low).hull(by(amounts.high))
    }

    fn equal(&self, left: Value, right: Value) -> Interval {
        let are_disjoint = |left: Interval, right: Interval| left.high < right.low || right.high < left.low;
        let always = self.unsigned(left).single().is_some() && self.unsigned(left) == self.unsigned(right);
        let never = are_disjoint(self.unsigned(left), self.unsigned(right))
            || are_disjoint(self.signed(left), self.signed(right));
        truth(always, never)
    }

    /// The interval of `arm` of a select, given that `condition` has the value `holds`.
    ///
    /// In `x < 10 ? x : y`, the first arm is at most 9.
    fn given(&self, arm: Value, condition: Value, holds: bool) -> Interval {
        let (signed, left, right) = match (self.graph.pure(condition), &self.graph[condition].inputs[..]) {
            (Some(Pure::Ult), &[left, right]) => (false, left, right),
            (Some(Pure::Slt), &[left, right]) => (true, left, right),
            _ => return self.modular(arm),
        };
        let (other, arm_is_lesser) = if arm == left {
            (right, holds)
        } else if arm == right {
            (left, !holds)
        } else {
            return self.modular(arm);
        };
        let own = self.ranges.read(self.graph, signed, arm);
        let other = self.ranges.read(self.graph, signed, other);
        // The sides may be equal only if `<` does not hold.
        let gap = i128::from(holds);
        if own == Interval::ANY || other == Interval::ANY {
            own
        } else if arm_is_lesser {
            Interval::new(own.low, own.high.min(other.high - gap).max(own.low))
        } else {
            Interval::new(own.low.max(other.low + gap).min(own.high), own.high)
        }
    }

    /// The interval of `width` bits of `whole` from `low` up, if they are the quotient or the remainder of a divider.
    fn division_result(&self, whole: Value, low: u32, width: u32) -> Option<Interval> {
        let &Op::Operator(Operator::Divide { signed, dividend: quotient_width, divisor: remainder_width }) =
            self.graph.other(whole)?
        else {
            return None;
        };
        let [dividend, divisor] = self.graph[whole].inputs[..] else { unreachable!("a dividend and a divisor") };
        let dividend = self.ranges.read(self.graph, signed, dividend);
        let divisor = self.ranges.read(self.graph, signed, divisor);
        if dividend == Interval::ANY || divisor == Interval::ANY {
            None
        } else if low == 0 && width <= quotient_width {
            Some(quotient(dividend, divisor))
        } else if low == quotient_width && width <= remainder_width {
            Some(remainder(dividend, divisor))
        } else {
            None
        }
    }
}

/// The interval of a condition that may be known to hold `always` or `never`.
fn truth(always: bool, never: bool) -> Interval {
    Interval::new(always.into(), (!never).into())
}

fn less(left: Interval, right: Interval) -> Interval {
    truth(left.high < right.low, left.low >= right.high)
}

/// A quotient lies between zero and what the divisor nearest to zero gives.
fn quotient(dividend: Interval, divisor: Interval) -> Interval {
    let furthest = if divisor.low >= 0 {
        let least = divisor.low.max(1);
        Interval::new(dividend.low / least, dividend.high / least)
    } else {
        dividend.hull(dividend.negate())
    };
    furthest.hull(Interval::exactly(0))
}

/// A remainder lies between zero and the dividend, and is nearer to zero than the divisor.
fn remainder(dividend: Interval, divisor: Interval) -> Interval {
    let most = (divisor.high.max(-divisor.low) - 1).max(0);
    Interval::new(dividend.low.clamp(-most, 0), dividend.high.clamp(0, most))
}
