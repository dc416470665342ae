//! Simplifies what a loop carries, given that it goes round again.
//!
//! Rust's `0..=n` steps by `i < n ? 1 : 0`, which is no affine counter, although the loop ends whenever the step is 0.
//! A value on the back edge is used only if the branch took that edge, so its condition may be assumed there.

use std::collections::HashMap;

use inkwell::module::Module;

use crate::llvm::api::cfg::Loops;
use crate::llvm::api::{Builder, Opcode, Value};

/// How many operations may stand between a carried value and the condition.
const DEPTH: u32 = 4;

/// Conditions, and whether they hold.
type Known = HashMap<Value, bool>;

/// Says whether any loop changed.
pub(super) fn assume_taken(module: &Module<'_>) -> bool {
    let mut changed = false;
    for target in Loops::in_module(module) {
        let [latch] = target.latches[..] else { continue };
        let (Some(condition), [then, otherwise]) = (latch.condition(), &latch.successors()[..]) else { continue };
        if then == otherwise {
            continue;
        }
        let mut known = Known::new();
        changed |= learn(condition, *then == target.header, &mut known);
        let builder = Builder::before(latch.terminator());
        for phi in target.header.instructions().into_iter().filter(|it| it.is(Opcode::LLVMPHI)) {
            for (index, (value, _)) in phi.incoming().into_iter().enumerate().filter(|(_, (_, from))| *from == latch) {
                if let Some(simpler) = rewrite(value, &known, &builder, DEPTH) {
                    phi.set_operand(index, simpler);
                    changed = true;
                }
            }
        }
    }
    changed
}

/// Records what follows from `condition`. The second test of an `&&` or `||` is itself simplified, given the first,
/// and the result says whether one was.
fn learn(condition: Value, holds: bool, known: &mut Known) -> bool {
    // As a select, `a && b` is `a ? b : false`, and `a || b` is `a ? true : b`.
    let (second, constant) = if holds { (1, 2) } else { (2, 1) };
    let mut changed = false;
    if condition.is(Opcode::LLVMSelect) && condition.operand(constant).unsigned() == Some((!holds).into()) {
        let mut first = Known::new();
        changed |= learn(condition.operand(0), holds, &mut first);
        if let Some(simpler) = rewrite(condition.operand(second), &first, &Builder::before(condition), DEPTH) {
            condition.set_operand(second, simpler);
            changed = true;
        }
        known.extend(first);
    }
    known.insert(condition, holds);
    changed
}

/// A copy of `value` with constants for the known conditions, if it depends on any.
fn rewrite(value: Value, known: &Known, builder: &Builder, depth: u32) -> Option<Value> {
    use Opcode::{LLVMAdd, LLVMICmp, LLVMSExt, LLVMSelect, LLVMSub, LLVMXor, LLVMZExt};
    if let Some(&holds) = known.get(&value) {
        return Some(value.ty().int(holds.into()));
    }
    let is_step = matches!(value.opcode()?, LLVMAdd | LLVMSub | LLVMXor | LLVMZExt | LLVMSExt | LLVMSelect | LLVMICmp);
    if depth == 0 || !is_step || !value.is_instruction() {
        return None;
    }
    let operands: Vec<_> = value.operands().into_iter().map(|it| rewrite(it, known, builder, depth - 1)).collect();
    operands.iter().any(Option::is_some).then(|| {
        let copy = builder.duplicate(value);
        let replaced = operands.iter().enumerate().filter_map(|(index, operand)| Some((index, (*operand)?)));
        replaced.for_each(|(index, operand)| copy.set_operand(index, operand));
        copy
    })
}
