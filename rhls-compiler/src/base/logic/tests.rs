//! Whatever is simplified must still compute what was asked for.

use cranelift_entity::SecondaryMap;

use super::{Extension, Kind, Logic, Pure, Value};
use crate::base::bits::Bits;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Leaf(Bits);

impl Extension for Leaf {
    const HOISTS: bool = false;
}

fn random_bits(random: &mut fastrand::Rng, width: u32) -> Bits {
    match random.u8(..5) {
        0 => Bits::signed(width, random.i8(-2..3)),
        1 => Bits::new(width, 1u128 << random.u32(..width.min(128))),
        _ => Bits::signed(width, random.i128(..)),
    }
}

/// Builds random nodes on leaves that hold their own value, beside the plain result of each.
struct Trial {
    random: fastrand::Rng,
    logic: Logic<Leaf>,
    made: Vec<(Value, Bits)>,
}

impl Trial {
    fn apply(&mut self, op: Pure, width: u32, inputs: &[(Value, Bits)]) -> (Value, Bits) {
        let expected = op.evaluate(width, &inputs.iter().map(|input| &input.1).collect::<Vec<_>>());
        let value = self.logic.apply(&op, width, &inputs.iter().map(|input| input.0).collect::<Vec<_>>());
        self.made.push((value, expected.clone()));
        (value, expected)
    }

    fn operand(&mut self, width: u32) -> (Value, Bits) {
        let bits = random_bits(&mut self.random, width);
        if self.made.is_empty() || self.random.u8(..8) == 0 {
            return (self.logic.shared(Leaf(bits.clone()), width, &[]), bits);
        }
        if self.random.u8(..5) == 0 {
            return (self.logic.constant(bits.clone()), bits);
        }
        let recent = self.made[self.random.usize(self.made.len().saturating_sub(8)..self.made.len())].clone();
        match recent.1.width().checked_sub(width) {
            Some(spare) => {
                let low = self.random.u32(..=spare);
                self.apply(Pure::Extract(low), width, &[recent])
            }
            None if self.random.bool() => self.apply(Pure::Sext, width, &[recent]),
            None => {
                let mut parts = [self.operand(width - recent.1.width()), recent];
                self.random.shuffle(&mut parts);
                self.apply(Pure::Concat, width, &parts)
            }
        }
    }

    fn grow(&mut self) {
        use Pure::*;
        let width = [1, 1, 2, 3, 8, 8, 33, 130][self.random.usize(..8)];
        let op = self.random.choice([Add, Sub, Mul, And, Or, Xor, Not, Shl, Lshr, Ashr, Eq, Ult, Slt, Select]).unwrap();
        let (result, widths) = match op {
            Not => (width, vec![width]),
            Shl | Lshr | Ashr => (width, vec![width, 3]),
            Eq | Ult | Slt => (1, vec![width, width]),
            Select => (width, vec![1, width, width]),
            _ => (width, vec![width, width]),
        };
        let inputs: Vec<_> = widths.into_iter().map(|width| self.operand(width)).collect();
        self.apply(op, result, &inputs);
    }
}

#[test]
fn simplified_logic_computes_the_same() {
    for seed in 0..400 {
        let mut trial = Trial { random: fastrand::Rng::with_seed(seed), logic: Logic::default(), made: Vec::new() };
        (0..60).for_each(|_| trial.grow());
        let mut results = SecondaryMap::<Value, Bits>::with_default(Bits::zero(0));
        for value in trial.logic.values() {
            let node = &trial.logic[value];
            results[value] = match &node.kind {
                Kind::Other(Leaf(bits)) => bits.clone(),
                Kind::Pure(op) => {
                    op.evaluate(node.width, &node.inputs.iter().map(|at| &results[*at]).collect::<Vec<_>>())
                }
            };
        }
        for (value, expected) in &trial.made {
            assert_eq!(&results[*value], expected, "seed {seed}, {value}");
        }
    }
}

#[test]
fn counting_circuits_count() {
    let mut logic = Logic::<Leaf>::default();
    for width in 1..=9u32 {
        for number in 0..1u32 << width {
            let value = logic.int(width, number);
            let (ones, zeros) = (logic.count_ones(value), logic.leading_zeros(value));
            assert_eq!(logic.bits(ones).unwrap().saturated(), u64::from(number.count_ones()));
            assert_eq!(logic.bits(zeros).unwrap().saturated(), u64::from(number.leading_zeros() + width - 32));
        }
    }
}
