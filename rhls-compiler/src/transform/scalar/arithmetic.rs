//! Replaces products and quotients with what the device does best: adders for sparse constants, reciprocals for
//! constant divisors, and DSP-sized partial products for the rest.

use std::collections::HashMap;

use cranelift_entity::SecondaryMap;
use num_bigint::{BigInt, BigUint};

use super::products::{self, Multipliers, Sharing};
use crate::base::bits::Bits;
use crate::base::logic::{Pure, Value};
use crate::ir::{Graph, Op, Rebuilder, Rewrite, rebuild};
use crate::operator::Operator;
use crate::spec::directive::{OperatorStyle, Request};

/// How products and quotients are to be built.
#[derive(Clone, Copy)]
pub(crate) struct Choice {
    /// Where no directive says.
    pub(crate) sharing: Sharing,
    /// The DSP blocks for all multipliers, the shared ones and those of floats too. With none given, those two kinds
    /// always get blocks.
    pub(crate) blocks_for_all: Option<usize>,
    /// The most multipliers of one kind that the scheduler will use.
    pub(crate) most_units: Option<u32>,
    /// Whether a large product of LUTs takes a cycle for every few bits.
    pub(crate) has_slow_products: bool,
    /// A constant factor with more nonzero digits gets DSP blocks.
    pub(crate) most_digits: usize,
    /// A wider dividend gets a divider even if its divisor is constant.
    pub(crate) widest_reciprocal: u32,
    /// A product of LUTs with a narrower factor is plain logic, and no unit.
    pub(crate) narrowest_fabric_unit: u32,
    /// A dividend of so many bits takes two turns on a divider of half the size.
    pub(crate) narrowest_halved: u32,
}

pub(crate) fn reduce(graph: &Graph, choice: Choice) -> Graph {
    let multipliers = Multipliers::new(graph, choice);
    rebuild(graph, &mut Reduction { choice, multipliers, uses: graph.use_counts(), bindings: graph.bindings() })
}

struct Reduction<'a> {
    choice: Choice,
    multipliers: Multipliers,
    uses: SecondaryMap<Value, u32>,
    bindings: HashMap<Value, &'a Request>,
}

/// Unsigned division in two turns. The first is skipped in the usual case that the high half is below the divisor.
fn divide_by_halves(graph: &mut Graph, dividend: Value, divisor: Value) -> Value {
    let (width, divisor_width) = (graph.width(dividend), graph.width(divisor));
    let half = width.div_ceil(2);
    let (operator, padded) =
        (Operator::DivideFurther { dividend: half, divisor: divisor_width }, graph.resize(dividend, 2 * half));
    let (low, high, zero) = (graph.resize(padded, half), graph.above(padded, half), graph.int(divisor_width, 0));
    let [left, right] = [high, divisor].map(|it| graph.resize(it, half.max(divisor_width)));
    let (is_below, kept) = (graph.ult(left, right), graph.resize(high, divisor_width));
    let (skipped, first) = (graph.scaled(kept, half), graph.operator(operator, &[high, divisor, zero]));
    let first = graph.select(is_below, skipped, first);
    let remainder = graph.above(first, half);
    let second = graph.operator(operator, &[low, divisor, remainder]);
    let parts = [graph.resize(second, half), graph.resize(first, width - half), graph.above(second, half)];
    graph.concat(&parts)
}

/// Whether `value << amount` is zero. A mask is several times smaller than a shifter.
fn shifts_to_zero(graph: &mut Graph, value: Value, amount: Value) -> Value {
    let ones = graph.int_like(value, -1);
    let mask = graph.lshr(ones, amount);
    let kept = graph.and(value, mask);
    graph.eq_int(kept, 0)
}

impl Reduction<'_> {
    /// `dividend / divisor`, for unsigned numbers or for a signed dividend and a positive divisor.
    fn quotient(
        &mut self,
        graph: &mut Graph,
        sharing: Sharing,
        signed: bool,
        dividend: Value,
        divisor: &BigUint,
    ) -> Value {
        let (width, negative) = (graph.width(dividend), if signed { graph.sign(dividend) } else { graph.flag(false) });
        if divisor.count_ones() == 1 {
            let exponent = (divisor.bits() as u32 - 1).min(width);
            let (bias, wide) = (graph.extend(true, negative, exponent), graph.extend(signed, dividend, width + 1));
            let bias = graph.resize(bias, width + 1);
            let biased = graph.add(wide, bias);
            let high = graph.above(biased, exponent);
            return graph.extend(signed, high, width);
        }
        // Granlund and Montgomery: the least shift at which the rounded-up reciprocal is close enough.
        let magnitude = width - u32::from(signed);
        let reciprocal = |shift: u32| (BigUint::from(1u8) << shift) / divisor + 1u8;
        let is_exact = |shift: &u32| {
            (reciprocal(*shift) * divisor - (BigUint::from(1u8) << *shift)) << magnitude <= BigUint::from(1u8) << *shift
        };
        let shift = (magnitude..).find(is_exact).expect("the error shrinks as the shift grows");
        let product_width = (width + reciprocal(shift).bits() as u32).max(shift + 1);
        let (wide, factor) = (
            graph.extend(signed, dividend, product_width),
            graph.constant(Bits::new(product_width, reciprocal(shift))),
        );
        let product = self.multipliers.multiply(graph, sharing, wide, factor);
        let high = graph.above(product, shift);
        let (floor, correction) = (graph.extend(signed, high, width), graph.resize(negative, width));
        graph.add(floor, correction)
    }

    fn divide(&mut self, graph: &mut Graph, sharing: Sharing, signed: bool, dividend: Value, divisor: &Bits) -> Value {
        let number: BigInt = if signed { divisor.to_signed() } else { divisor.unsigned().clone().into() };
        let quotient = self.quotient(graph, sharing, signed, dividend, number.magnitude());
        let (low_quotient, low_dividend) =
            (graph.extend(signed, quotient, divisor.width()), graph.extend(signed, dividend, divisor.width()));
        let magnitude = graph.constant(Bits::new(divisor.width(), number.magnitude().clone()));
        let (multiple, negative) = (
            self.multipliers.multiply(graph, sharing, low_quotient, magnitude),
            graph.flag(signed && divisor.is_negative()),
        );
        let parts = [graph.negate_if(negative, quotient), graph.sub(low_dividend, multiple)];
        graph.concat(&parts)
    }
}

impl Rewrite for Reduction<'_> {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let (old, inputs) = (rebuilder.old, rebuilder.inputs(node));
        let graph = &mut rebuilder.new;
        if old.pure(node) == Some(&Pure::Mul) {
            return match self.bindings.get(&node) {
                Some(Request::BindOp { implementation: Some(OperatorStyle::Fabric), .. }) => {
                    products::in_fabric(graph, inputs[0], inputs[1])
                }
                Some(_) => products::on_unit(graph, inputs[0], inputs[1]),
                None => self.multipliers.multiply(graph, self.multipliers.sharing(old, node), inputs[0], inputs[1]),
            };
        }
        if let Some(&Op::Operator(operator)) = old.other(node)
            && let Some(operator) = self.multipliers.float_unit(graph, operator, self.bindings.contains_key(&node))
        {
            return graph.operator(operator, &inputs);
        }
        if let Some(&Op::Operator(Operator::Divide { signed, dividend, .. })) = old.other(node)
            && let Some(divisor) = graph.bits(inputs[1]).filter(|divisor| !divisor.is_zero()).cloned()
            && (dividend <= self.choice.widest_reciprocal || divisor.log2().is_some())
        {
            return self.divide(graph, self.multipliers.sharing(old, node), signed, inputs[0], &divisor);
        }
        if let Some(Op::Operator(Operator::Divide { signed: false, dividend, .. })) = old.other(node)
            && *dividend >= self.choice.narrowest_halved
        {
            return divide_by_halves(graph, inputs[0], inputs[1]);
        }
        if let Some([tested, _]) = old.operands(node, &Pure::Eq).filter(|it| old.is_zero(it[1]))
            && let Some([value, amount]) = graph.operands(inputs[0], &Pure::Shl).filter(|_| self.uses[tested] == 1)
        {
            return shifts_to_zero(graph, value, amount);
        }
        rebuilder.copy(node)
    }
}
