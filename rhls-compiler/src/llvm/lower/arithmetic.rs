//! Scalar arithmetic, comparisons and conversions. Where LLVM gives poison, the result is the one that x86 gives.

use super::types::format;
use crate::base::bits::index_width;
use crate::base::logic::Value;
use crate::ir::Graph;
use crate::llvm::api::{self, IntPredicate, Opcode};
use crate::operator::{Operator, float};

/// `width` is that of the result.
pub(super) fn lower(graph: &mut Graph, instruction: api::Value, width: u32, operands: &[Value]) -> Option<Value> {
    use Opcode::*;
    let opcode = instruction.opcode()?;
    let (left, right) = (*operands.first()?, *operands.last()?);
    let from = graph.width(left);
    Some(match opcode {
        LLVMAdd => graph.add(left, right),
        LLVMSub => graph.sub(left, right),
        LLVMMul => graph.mul(left, right),
        LLVMAnd => graph.and(left, right),
        LLVMOr => graph.or(left, right),
        LLVMXor => graph.xor(left, right),
        LLVMShl | LLVMLShr | LLVMAShr => {
            let amount = graph.resize(right, index_width(width.into()));
            match opcode {
                LLVMShl => graph.shl(left, amount),
                LLVMLShr => graph.lshr(left, amount),
                _ => graph.ashr(left, amount),
            }
        }
        LLVMUDiv | LLVMSDiv => divide(graph, opcode == LLVMSDiv, left, right)[0],
        LLVMURem | LLVMSRem => divide(graph, opcode == LLVMSRem, left, right)[1],
        LLVMICmp => compare_integers(graph, instruction.int_predicate(), left, right),
        LLVMSelect => graph.select(left, operands[1], right),
        LLVMTrunc | LLVMZExt | LLVMPtrToInt | LLVMPtrToAddr | LLVMIntToPtr => graph.resize(left, width),
        LLVMSExt => graph.extend(true, left, width),

        LLVMFNeg => negate(graph, left),
        LLVMFAdd => graph.operator(Operator::FloatAdd(format(width)), operands),
        LLVMFSub => {
            let negated = negate(graph, right);
            graph.operator(Operator::FloatAdd(format(width)), &[left, negated])
        }
        LLVMFMul => graph.operator(Operator::FloatMultiply(format(width), Some(crate::device::TILE)), operands),
        LLVMFDiv => graph.operator(Operator::FloatDivide(format(width)), operands),
        LLVMFCmp => compare_floats(graph, instruction.real_predicate() as u32, left, right),
        LLVMFPExt | LLVMFPTrunc => {
            graph.operator(Operator::FloatConvert { from: format(from), to: format(width) }, operands)
        }
        LLVMFPToSI | LLVMFPToUI => {
            let wide = (width + u32::from(opcode == LLVMFPToUI)).max(32);
            let converted = graph.operator(Operator::FloatToInt(format(from), wide), operands);
            graph.resize(converted, width)
        }
        LLVMSIToFP | LLVMUIToFP => {
            let signed = graph.extend(opcode == LLVMSIToFP, left, from + 1);
            let bits = graph.signed_width(signed).max(2);
            let narrow = graph.resize(signed, bits);
            graph.operator(Operator::IntToFloat(format(width), bits), &[narrow])
        }
        _ => return None,
    })
}

/// The quotient and the remainder.
pub(super) fn divide(graph: &mut Graph, signed: bool, dividend: Value, divisor: Value) -> [Value; 2] {
    let width = graph.width(dividend);
    let both = graph.operator(Operator::Divide { signed, dividend: width, divisor: width }, &[dividend, divisor]);
    [0, width].map(|low| graph.extract(both, low, width))
}

fn negate(graph: &mut Graph, number: Value) -> Value {
    let sign = graph.sign(number);
    let opposite = graph.not(sign);
    with_sign(graph, number, opposite)
}

pub(super) fn with_sign(graph: &mut Graph, number: Value, sign: Value) -> Value {
    let top = graph.width(number) - 1;
    graph.insert(number, top, sign)
}

fn compare_integers(graph: &mut Graph, predicate: IntPredicate, left: Value, right: Value) -> Value {
    use IntPredicate::*;
    let signed = matches!(predicate, LLVMIntSLT | LLVMIntSGE | LLVMIntSGT | LLVMIntSLE);
    let plain = match predicate {
        LLVMIntEQ | LLVMIntNE => graph.eq(left, right),
        LLVMIntULT | LLVMIntUGE | LLVMIntSLT | LLVMIntSGE => graph.less(signed, left, right),
        LLVMIntUGT | LLVMIntULE | LLVMIntSGT | LLVMIntSLE => graph.less(signed, right, left),
    };
    let is_inverse = matches!(predicate, LLVMIntNE | LLVMIntUGE | LLVMIntSGE | LLVMIntULE | LLVMIntSLE);
    if is_inverse { graph.not(plain) } else { plain }
}

/// `accepted` has a bit for each relation that makes the predicate true, as in LLVM's own numbering.
fn compare_floats(graph: &mut Graph, accepted: u32, left: Value, right: Value) -> Value {
    let format = format(graph.width(left));
    let float::Relation { equal, greater, less, unordered } = float::compare(graph, format, left, right);
    let is_inverse = accepted.count_ones() > 2;
    let relations = [equal, greater, less, unordered].into_iter().zip(0..);
    let tested: Vec<Value> =
        relations.filter(|(_, at)| (accepted >> at & 1 == 1) != is_inverse).map(|it| it.0).collect();
    let holds = graph.any(&tested);
    if is_inverse { graph.not(holds) } else { holds }
}
