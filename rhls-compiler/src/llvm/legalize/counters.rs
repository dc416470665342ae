//! Undoes `instcombine`'s disguises of loop counters, from which trip counts and dependence distances are proved.

use inkwell::module::Module;

use crate::llvm::api::cfg::{Loop, Loops};
use crate::llvm::api::{Builder, IntPredicate, ModuleExt, Opcode, Value};

/// How many operations may stand between a counter and an index.
const DEPTH: u32 = 5;

pub(crate) fn restore(module: &Module<'_>) {
    for target in Loops::in_module(module) {
        for flag in target.latches.iter().filter_map(|latch| latch.condition()) {
            count_to_two(module, &target, flag).into_iter().for_each(|test| flag.replace(test));
        }
        // After unrolling by 4, `i + 3` reads `i | 3`.
        let sums = target.instructions().filter(|it| it.is_disjoint_or() && is_affine(*it, DEPTH));
        for sum in sums.collect::<Vec<_>>() {
            sum.replace(Builder::before(sum).binary(Opcode::LLVMAdd, sum.operand(0), sum.operand(1)));
        }
    }
}

/// Whether `value` is made of counters and constants by sums and scaling.
fn is_affine(value: Value, depth: u32) -> bool {
    use Opcode::*;
    match value.opcode() {
        _ if value.is_constant() => true,
        Some(LLVMPHI) => value
            .operands()
            .iter()
            .any(|next| next.is(LLVMAdd) && next.operand(0) == value && next.operand(1).is_constant()),
        Some(LLVMOr) if !value.is_disjoint_or() => false,
        Some(LLVMAdd | LLVMOr | LLVMShl | LLVMMul | LLVMZExt | LLVMSExt | LLVMTrunc) if depth > 0 => {
            value.operands().into_iter().all(|operand| is_affine(operand, depth - 1))
        }
        _ => false,
    }
}

/// A loop of two iterations has a flag for the first in place of its counter.
fn count_to_two(module: &Module<'_>, target: &Loop, flag: Value) -> Option<Value> {
    let incoming = (flag.is(Opcode::LLVMPHI) && flag.block() == target.header).then(|| flag.incoming())?;
    let [(one, from_one), (other, from_other)] = incoming[..] else { return None };
    let (first, before, latch) =
        if target.blocks.contains(&from_one) { (other, from_other, from_one) } else { (one, from_one, from_other) };
    let leaves = target.way_out(latch);
    let ends_second_time = latch.condition() == Some(flag) && leaves == Some(usize::from(!first.is_null()));
    if one.unsigned()? == other.unsigned()? || target.blocks.contains(&before) || !ends_second_time {
        return None;
    }
    let (ty, counter) = (module.int(8), Builder::before(flag).phi(module.int(8)));
    let after_phis = target.header.instructions().into_iter().find(|it| !it.is(Opcode::LLVMPHI))?;
    let builder = Builder::before(after_phis);
    counter.add_incoming(ty.zero(), before);
    counter.add_incoming(builder.binary(Opcode::LLVMAdd, counter, ty.int(1)), latch);
    let predicate = if first.is_null() { IntPredicate::LLVMIntUGE } else { IntPredicate::LLVMIntULT };
    Some(builder.compare(predicate, counter, ty.int(1)))
}
