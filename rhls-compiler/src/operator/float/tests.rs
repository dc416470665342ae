//! The logic of each operator against the host's arithmetic. Constant operands make it fold to its result.

use super::{End, Format, Nan, Rounding, classify, compare, extreme, saturate};
use crate::base::bits::Bits;
use crate::base::logic::{Logic, Value};
use crate::operator::Operator;
use crate::operator::unit::Operand;

/// Biased towards what is rare among random bits: extreme exponents, near neighbours, and few or many ones.
fn operands(random: &mut fastrand::Rng, format: Format) -> [u64; 3] {
    let top = (1u64 << format.exponent) - 1;
    let near = random.u64(..=top);
    [(); 3].map(|()| {
        let exponent = match random.u8(..8) {
            0 => random.u64(..2),
            1 => top - random.u64(..2),
            2 | 3 => top / 2 - 2 + random.u64(..8),
            4 => random.u64(..=top),
            _ => (near + random.u64(..3)).min(top),
        };
        let run = u64::MAX << random.u32(..64) >> random.u32(..64);
        let fraction = random.choice([0, run, !run, random.clone().u64(..)]).unwrap() & ((1 << format.fraction) - 1);
        (u64::from(random.bool()) << format.exponent | exponent) << format.fraction | fraction
    })
}

fn fold(widths: &[u32], operands: &[u64], build: impl FnOnce(&mut Logic<Operand>, &[Value]) -> Value) -> u64 {
    let mut logic = Logic::default();
    let values: Vec<Value> =
        widths.iter().zip(operands).map(|(width, bits)| logic.constant(Bits::new(*width, *bits))).collect();
    let result = build(&mut logic, &values);
    logic.bits(result).expect("constants fold").low_u128() as u64
}

fn run(operator: Operator, operands: &[u64]) -> u64 {
    fold(&operator.operand_widths(), operands, |logic, values| operator.build(logic, values))
}

macro_rules! matches_host {
    ($name:ident, $float:ty, $format:expr, $other:ty, $other_format:expr) => {
        #[test]
        fn $name() {
            let (format, mut random) = ($format, fastrand::Rng::with_seed(754));
            let widths = [format.width(); 2];
            for _ in 0..400 {
                let bits = operands(&mut random, format);
                let [a, b, c] = bits.map(|bits| <$float>::from_bits(bits as _));
                let same = |what: &str, found: u64, wanted: $float| {
                    let found = <$float>::from_bits(found as _);
                    let alike = found.to_bits() == wanted.to_bits() || found.is_nan() && wanted.is_nan();
                    assert!(alike, "{what} of {a:e}, {b:e}, {c:e} gave {found:e}, not {wanted:e}");
                };
                for (operator, wanted) in [
                    (Operator::FloatAdd(format), a + b),
                    (Operator::FloatMultiply(format, Some(16)), a * b),
                    (Operator::FloatMultiply(format, None), a * b),
                    (Operator::FloatMultiplyAdd(format, Some(18)), a.mul_add(b, c)),
                    (Operator::FloatDivide(format), a / b),
                    (Operator::FloatRoot(format), a.sqrt()),
                    (Operator::FloatRound(format, Rounding::Down), a.floor()),
                    (Operator::FloatRound(format, Rounding::Up), a.ceil()),
                    (Operator::FloatRound(format, Rounding::TowardsZero), a.trunc()),
                    (Operator::FloatRound(format, Rounding::NearestAway), a.round()),
                    (Operator::FloatRound(format, Rounding::NearestEven), a.round_ties_even()),
                    (Operator::IntToFloat(format, 64), bits[0] as i64 as $float),
                    (Operator::IntToFloat(format, 9), ((bits[0] as i16) << 7 >> 7) as $float),
                ] {
                    same(&format!("{operator:?}"), run(operator, &bits), wanted);
                }
                let other = operands(&mut random, $other_format);
                let converted = run(Operator::FloatConvert { from: $other_format, to: format }, &other);
                same("conversion", converted, <$other>::from_bits(other[0] as _) as $float);
                if a != 0.0 || b != 0.0 {
                    let least = fold(&widths, &bits, |logic, it| {
                        extreme(logic, format, End::Least, Nan::Loses, [it[0], it[1]])
                    });
                    same("minimum", least, if a.is_nan() || b < a { b } else { a });
                }

                let clamped = |signed| {
                    fold(&widths, &bits, |logic, it| {
                        let converted = Operator::FloatToInt(format, 10).build(logic, &it[..1]);
                        saturate(logic, format, it[0], converted, signed)
                    })
                };
                assert_eq!((clamped(true) as i8, clamped(false) as u8), (a as i8, a as u8), "{a:e}");
                let flags = fold(&widths, &bits, |logic, it| {
                    let relation = compare(logic, format, it[0], it[1]);
                    let subnormal = classify(logic, format, it[0], 0x90);
                    logic.concat(&[relation.equal, relation.greater, relation.less, subnormal])
                });
                assert_eq!([0, 1, 2, 3].map(|at| flags >> at & 1 == 1), [a == b, a > b, a < b, a.is_subnormal()]);
            }
        }
    };
}

matches_host!(single_precision_matches_the_host, f32, Format::SINGLE, f64, Format::DOUBLE);
matches_host!(double_precision_matches_the_host, f64, Format::DOUBLE, f32, Format::SINGLE);

#[test]
fn integer_operators_match_the_host() {
    let mut random = fastrand::Rng::with_seed(18);
    for _ in 0..500 {
        let (signed, left, right) = (random.bool(), random.u32(2..=40), random.u32(2..=24));
        let bits = [random.u64(..), random.u64(..) >> random.u32(..64) | 1];
        let [a, b] = [(left, bits[0]), (right, bits[1])].map(|(width, bits)| {
            let bits = Bits::new(width, bits);
            if signed { bits.to_i128().unwrap() } else { bits.low_u128() as i128 }
        });
        let width = random.u32(1..=64);
        for tile in [Some(random.u32(16..=18)), None] {
            let product = run(Operator::Multiply { tile, signed, left, right, width }, &bits);
            assert_eq!(product, Bits::signed(width, a * b).saturated());
        }
        let in_steps = run(Operator::MultiplyInSteps { signed, left, right, width }, &bits);
        assert_eq!(in_steps, Bits::signed(width, a * b).saturated());
        let wanted = Bits::signed(left, a / b).concat(&Bits::signed(right, a % b));
        assert_eq!(run(Operator::Divide { signed, dividend: left, divisor: right }, &bits), wanted.saturated());
    }
}
