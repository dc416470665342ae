//! A network of one-bit gates, which folds constants and shares equal gates as they are made.

use std::collections::HashMap;
use std::ops::Not;

use cranelift_entity::{PrimaryMap, entity_impl};

use crate::base::logic::Value;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct GateId(u32);
entity_impl!(GateId, "g");

/// The output of a gate, or its inverse.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Bit {
    pub(super) gate: GateId,
    pub(super) is_inverted: bool,
}

pub(super) const ZERO: Bit = Bit { gate: GateId(0), is_inverted: false };
pub(super) const ONE: Bit = Bit { gate: GateId(0), is_inverted: true };

impl Bit {
    pub(super) fn constant(value: bool) -> Self {
        if value { ONE } else { ZERO }
    }

    pub(super) fn is_constant(self) -> bool {
        self.gate == ZERO.gate
    }

    fn plain(self) -> Self {
        Self { is_inverted: false, ..self }
    }

    pub(super) fn inverted_if(self, inverts: bool) -> Self {
        Self { is_inverted: self.is_inverted != inverts, ..self }
    }
}

impl Not for Bit {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Gate {
    Zero,
    /// A bit of a net that is not made of gates, such as a register or a sum on a carry chain.
    Source {
        net: Value,
        position: u32,
    },
    And([Bit; 2]),
    Xor([Bit; 2]),
    /// Condition, then, else.
    Select([Bit; 3]),
}

impl Gate {
    pub(super) fn inputs(&self) -> &[Bit] {
        match self {
            Self::Zero | Self::Source { .. } => &[],
            Self::And(inputs) | Self::Xor(inputs) => inputs,
            Self::Select(inputs) => inputs,
        }
    }
}

/// The inputs of a gate have smaller ids.
pub(super) struct Gates {
    pub(super) all: PrimaryMap<GateId, Gate>,
    shared: HashMap<Gate, GateId>,
}

impl Gates {
    pub(super) fn new() -> Self {
        Self { all: PrimaryMap::from_iter([Gate::Zero]), shared: HashMap::new() }
    }

    fn share(&mut self, gate: Gate) -> Bit {
        Bit { gate: *self.shared.entry(gate).or_insert_with(|| self.all.push(gate)), is_inverted: false }
    }

    pub(super) fn source(&mut self, net: Value, position: u32) -> Bit {
        Bit { gate: self.all.push(Gate::Source { net, position }), is_inverted: false }
    }

    pub(super) fn and(&mut self, left: Bit, right: Bit) -> Bit {
        let (low, high) = (left.min(right), left.max(right));
        if low == ZERO || low == !high {
            ZERO
        } else if low == ONE || low == high {
            high
        } else {
            self.share(Gate::And([low, high]))
        }
    }

    pub(super) fn or(&mut self, left: Bit, right: Bit) -> Bit {
        !self.and(!left, !right)
    }

    pub(super) fn xor(&mut self, left: Bit, right: Bit) -> Bit {
        let (low, high) = (left.min(right).plain(), left.max(right).plain());
        let plain = if low == high {
            ZERO
        } else if low == ZERO {
            high
        } else {
            self.share(Gate::Xor([low, high]))
        };
        plain.inverted_if(left.is_inverted != right.is_inverted)
    }

    pub(super) fn select(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        if condition.is_inverted {
            return self.select(!condition, otherwise, then);
        }
        match (then, otherwise) {
            _ if condition == ZERO || then == otherwise => otherwise,
            (ZERO, _) => self.and(!condition, otherwise),
            (ONE, _) => self.or(condition, otherwise),
            (_, ZERO) => self.and(condition, then),
            (_, ONE) => self.or(!condition, then),
            _ if then == !otherwise => self.xor(condition, otherwise),
            _ => {
                let inverts = then.is_inverted;
                self.share(Gate::Select([condition, then.plain(), otherwise.inverted_if(inverts)])).inverted_if(inverts)
            }
        }
    }

    /// Whether any of `bits` is set, as a balanced tree.
    pub(super) fn any(&mut self, mut bits: Vec<Bit>) -> Bit {
        bits.retain(|bit| *bit != ZERO);
        while bits.len() > 1 {
            bits = bits.chunks(2).map(|pair| self.or(pair[0], pair[pair.len() - 1])).collect();
        }
        bits.pop().unwrap_or(ZERO)
    }

    /// The sum with a rippling carry, and as its last bit the carry out.
    pub(super) fn add(&mut self, left: &[Bit], right: &[Bit], mut carry: Bit) -> Vec<Bit> {
        let mut sum = Vec::new();
        for (&left, &right) in left.iter().zip(right) {
            let differs = self.xor(left, right);
            sum.push(self.xor(differs, carry));
            carry = self.select(differs, carry, left);
        }
        sum.push(carry);
        sum
    }

    /// `value` shifted towards its low end, with `fill` coming in.
    pub(super) fn shift_down(&mut self, mut value: Vec<Bit>, amount: &[Bit], fill: Bit) -> Vec<Bit> {
        let stages = amount.len().min(value.len().next_power_of_two().ilog2() as usize);
        for (stage, &shifts) in amount[..stages].iter().enumerate() {
            for at in 0..value.len() {
                let shifted = value.get(at + (1 << stage)).copied().unwrap_or(fill);
                value[at] = self.select(shifts, shifted, value[at]);
            }
        }
        let is_too_far = self.any(amount[stages..].to_vec());
        value.into_iter().map(|bit| self.select(is_too_far, fill, bit)).collect()
    }

    /// `choices[index]`; any of them if `index` is too large.
    pub(super) fn choose(&mut self, index: &[Bit], mut choices: Vec<Bit>) -> Bit {
        for &is_odd in index {
            choices = choices.chunks(2).map(|pair| self.select(is_odd, pair[pair.len() - 1], pair[0])).collect();
        }
        choices[0]
    }
}
