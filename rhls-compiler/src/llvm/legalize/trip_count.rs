//! Estimates trip counts, which LLVM's C API does not give.
//!
//! They only guide decisions: LLVM proves a count for itself before it unrolls.

use crate::llvm::api::cfg::Loop;
use crate::llvm::api::{Block, IntPredicate, Layout, Opcode, Value};

/// `base + start + step * iteration`.
#[derive(Clone, Copy)]
struct Linear {
    base: Option<Value>,
    start: i64,
    step: i64,
}

/// An exit that compares a counter with a constant.
struct Test {
    left: Linear,
    right: Linear,
    predicate: IntPredicate,
    bits: u32,
    leaves_if: bool,
}

fn tests(layout: Layout, target: &Loop) -> impl Iterator<Item = Test> {
    let test = move |block: &Block| {
        let compare = block.condition().filter(|condition| condition.is(Opcode::LLVMICmp))?;
        let leaves = target.way_out(*block)?;
        let (left, right) = (linear(layout, target, compare.operand(0))?, linear(layout, target, compare.operand(1))?);
        let bits = compare.operand(0).ty().int_bits().unwrap_or(64).min(64);
        (left.base == right.base && left.step != right.step).then(|| Test {
            left,
            right,
            predicate: compare.int_predicate(),
            bits,
            leaves_if: leaves == 0,
        })
    };
    target.blocks.iter().filter_map(test)
}

/// Whether a counter bounds the loop by a constant.
pub(crate) fn is_constant(layout: Layout, target: &Loop) -> bool {
    tests(layout, target).next().is_some()
}

/// The number of iterations, if it is a constant no greater than `most`.
pub(super) fn up_to(layout: Layout, target: &Loop, most: u64) -> Option<u64> {
    tests(layout, target).filter_map(|test| (1..=most).find(|count| test.leaves_in(*count as i64 - 1))).min()
}

/// Whether `value` depends only on the number of the iteration.
pub(super) fn follows_counter(layout: Layout, target: &Loop, value: Value) -> bool {
    linear(layout, target, value).is_some_and(|linear| linear.base.is_none())
}

impl Test {
    fn leaves_in(&self, iteration: i64) -> bool {
        use IntPredicate::*;
        // At the top of the word, both orders are those of the narrower type.
        let at = |side: Linear| side.start.wrapping_add(side.step.wrapping_mul(iteration)) << (64 - self.bits);
        let (left, right) = (at(self.left), at(self.right));
        let (signed, unsigned) = (left.cmp(&right), (left as u64).cmp(&(right as u64)));
        let holds = match self.predicate {
            LLVMIntEQ => signed.is_eq(),
            LLVMIntNE => signed.is_ne(),
            LLVMIntSLT => signed.is_lt(),
            LLVMIntSLE => signed.is_le(),
            LLVMIntSGT => signed.is_gt(),
            LLVMIntSGE => signed.is_ge(),
            LLVMIntULT => unsigned.is_lt(),
            LLVMIntULE => unsigned.is_le(),
            LLVMIntUGT => unsigned.is_gt(),
            LLVMIntUGE => unsigned.is_ge(),
        };
        holds == self.leaves_if
    }
}

/// Splits a value into another and a constant that is added to it.
fn offset(layout: Layout, value: Value) -> (Value, i64) {
    match value.opcode() {
        Some(Opcode::LLVMAdd) if value.operand(1).signed().is_some() => {
            let (inner, sum) = offset(layout, value.operand(0));
            (inner, sum.wrapping_add(value.operand(1).signed().unwrap_or(0)))
        }
        Some(Opcode::LLVMZExt | Opcode::LLVMSExt | Opcode::LLVMTrunc) => offset(layout, value.operand(0)),
        _ => layout.split(value),
    }
}

fn linear(layout: Layout, target: &Loop, value: Value) -> Option<Linear> {
    let (inner, added) = offset(layout, value);
    if let Some(constant) = inner.signed() {
        return Some(Linear { base: None, start: constant.wrapping_add(added), step: 0 });
    }
    if !inner.is_instruction() || !target.blocks.contains(&inner.block()) {
        return Some(Linear { base: Some(inner), start: added, step: 0 });
    }
    if !inner.is(Opcode::LLVMPHI) || inner.block() != target.header {
        return None;
    }
    let (again, first): (Vec<_>, Vec<_>) =
        inner.incoming().into_iter().partition(|(_, from)| target.blocks.contains(from));
    let ([(next, _)], [(initial, _)]) = (&again[..], &first[..]) else { return None };
    let (counter, step) = offset(layout, *next);
    let initial = linear(layout, target, *initial).filter(|_| counter == inner)?;
    Some(Linear { start: initial.start.wrapping_add(added), step, ..initial })
}
