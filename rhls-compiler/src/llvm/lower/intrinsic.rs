//! The intrinsics that compute a scalar.

use super::arithmetic::{divide, with_sign};
use super::types::format;
use crate::base::logic::Value;
use crate::ir::Graph;
use crate::operator::{Operator, Rounding, float};

/// `name` follows `llvm.`, and `width` is that of the result.
pub(super) fn lower(graph: &mut Graph, name: &str, width: u32, operands: &[Value]) -> Option<Value> {
    let stem = name.split('.').next()?;
    integer(graph, stem, width, operands).or_else(|| floating(graph, stem, width, operands))
}

fn integer(graph: &mut Graph, stem: &str, width: u32, operands: &[Value]) -> Option<Value> {
    let signed = stem.starts_with('s');
    let result = match (stem, operands) {
        ("smin" | "umin" | "smax" | "umax", &[left, right]) => {
            let less = graph.less(signed, left, right);
            if stem.ends_with("min") { graph.select(less, left, right) } else { graph.select(less, right, left) }
        }
        ("scmp" | "ucmp", &[left, right]) => {
            let (less, greater) = (graph.less(signed, left, right), graph.less(signed, right, left));
            let differ = graph.or(less, greater);
            let order = graph.concat(&[differ, less]);
            graph.extend(true, order, width)
        }
        ("abs", &[value, _]) => {
            let negative = graph.sign(value);
            graph.negate_if(negative, value)
        }
        ("ctpop", &[value]) => graph.count_ones(value),
        ("ctlz", &[value, _]) => graph.leading_zeros(value),
        ("cttz", &[value, _]) => {
            let reversed = graph.reverse(value, 1);
            graph.leading_zeros(reversed)
        }
        ("bswap", &[value]) => graph.reverse(value, 8),
        ("bitreverse", &[value]) => graph.reverse(value, 1),
        ("fshl" | "fshr", &[high, low, amount]) => funnel(graph, stem == "fshl", high, low, amount),
        ("sadd" | "uadd" | "ssub" | "usub" | "sshl" | "ushl", &[left, right]) => {
            let (result, overflowed) = checked(graph, stem, left, right)?;
            // A signed result can only overflow on the side of its first operand.
            let negative = if signed { graph.sign(left) } else { graph.flag(stem == "usub") };
            let positive = graph.not(negative);
            let limit = graph.extend(true, positive, width);
            let limit = if signed { with_sign(graph, limit, negative) } else { limit };
            graph.select(overflowed, limit, result)
        }
        _ => return None,
    };
    Some(graph.resize(result, width))
}

fn funnel(graph: &mut Graph, leftwards: bool, high: Value, low: Value, amount: Value) -> Value {
    let width = graph.width(amount);
    let amount = if width.is_power_of_two() {
        graph.resize(amount, width.ilog2())
    } else {
        let modulus = graph.int(width, width);
        divide(graph, false, amount, modulus)[1]
    };
    let both = graph.concat(&[low, high]);
    let shifted = if leftwards { graph.shl(both, amount) } else { graph.lshr(both, amount) };
    graph.extract(shifted, if leftwards { width } else { 0 }, width)
}

/// The wrapped result of an operation such as `sadd` or `umul`, and whether that differs from the exact one.
pub(super) fn checked(graph: &mut Graph, stem: &str, left: Value, right: Value) -> Option<(Value, Value)> {
    let (signed, operation, width) = (stem.starts_with('s'), stem.get(1..)?, graph.width(left));
    let wide = if matches!(operation, "add" | "sub") { width + 1 } else { 2 * width };
    let [first, second] = [left, right].map(|operand| graph.extend(signed, operand, wide));
    let exact = match operation {
        "add" => graph.add(first, second),
        "sub" => graph.sub(first, second),
        "mul" => graph.mul(first, second),
        "shl" => graph.shl(first, right),
        _ => return None,
    };
    let result = graph.resize(exact, width);
    let restored = graph.extend(signed, result, wide);
    let [high, expected] = [exact, restored].map(|value| graph.above(value, width));
    let fits = graph.eq(high, expected);
    Some((result, graph.not(fits)))
}

fn floating(graph: &mut Graph, stem: &str, width: u32, operands: &[Value]) -> Option<Value> {
    let format = format(graph.width(*operands.first()?));
    let round = |graph: &mut Graph, rounding| graph.operator(Operator::FloatRound(format, rounding), operands);
    Some(match (stem, operands) {
        ("sqrt", _) => graph.operator(Operator::FloatRoot(format), operands),
        ("fma", _) => graph.operator(Operator::FloatMultiplyAdd(format, Some(crate::device::TILE)), operands),
        ("fabs", &[number]) => {
            let positive = graph.flag(false);
            with_sign(graph, number, positive)
        }
        ("copysign", &[number, model]) => {
            let sign = graph.sign(model);
            with_sign(graph, number, sign)
        }
        ("floor", _) => round(graph, Rounding::Down),
        ("ceil", _) => round(graph, Rounding::Up),
        ("trunc", _) => round(graph, Rounding::TowardsZero),
        ("round", _) => round(graph, Rounding::NearestAway),
        ("roundeven" | "rint" | "nearbyint", _) => round(graph, Rounding::NearestEven),
        ("minnum" | "maxnum" | "minimum" | "maximum" | "minimumnum" | "maximumnum", &[left, right]) => {
            let end = if stem.starts_with("max") { float::End::Greatest } else { float::End::Least };
            let nan = if stem.ends_with("num") { float::Nan::Loses } else { float::Nan::Wins };
            float::extreme(graph, format, end, nan, [left, right])
        }
        ("is", &[number, classes]) => {
            let classes = graph.bits(classes)?.saturated();
            float::classify(graph, format, number, classes)
        }
        ("fptosi" | "fptoui", &[number]) => {
            let converted = graph.operator(Operator::FloatToInt(format, width + 2), operands);
            float::saturate(graph, format, number, converted, stem == "fptosi")
        }
        _ => return None,
    })
}
