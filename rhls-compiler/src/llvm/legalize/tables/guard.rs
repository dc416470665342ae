//! Recognises `if (!ready) { ...; ready = true; }`, whose body runs just once and before all that follows the test.

use super::steps::{Code, Step, is_trap};
use crate::llvm::api::{Block, IntPredicate, Opcode, Value};
use crate::llvm::legalize::escape::is_live;
use crate::llvm::legalize::is_mutable;

pub(super) struct Guard {
    /// The block that ends with the test.
    test: Block,
    /// The first block of the body.
    body: Block,
}

impl Guard {
    /// One whose body cannot be left before all of `steps` have run.
    pub(super) fn around(code: &Code, steps: &[Step]) -> Option<Self> {
        let first = steps.first()?.start().block();
        let mut outwards = std::iter::successors(Some(first), |block| code.dominators.immediate(*block));
        outwards.find_map(|body| {
            let guard = Self { test: code.dominators.immediate(body)?, body };
            let set = guard.setting_of_flag()?;
            let is_inside = |block: Block| code.dominators.dominates(body, block);
            let blocks = body.function().blocks();
            let mut entries = blocks.iter().filter(|it| !is_inside(**it) && it.successors().contains(&body));
            let leaves = |it: &&Block| {
                let goes_out = it.successors().into_iter().any(|next| !is_inside(next) && !is_trap(next));
                is_inside(**it) && (goes_out || it.terminator().is(Opcode::LLVMRet))
            };
            let last = steps.last()?;
            let is_complete = |exit: &Block| {
                let has_filled = code.has_run_before(last, exit.terminator()) || last.has(exit.terminator());
                has_filled && code.dominators.dominates(set.block(), *exit)
            };
            let is_once =
                set.function() == body.function() && is_inside(set.block()) && entries.all(|it| *it == guard.test);
            (is_once && blocks.iter().filter(leaves).all(is_complete)).then_some(guard)
        })
    }

    pub(super) fn has(&self, code: &Code, block: Block) -> bool {
        code.dominators.dominates(self.body, block)
    }

    /// Whether the body has run by the time of `instruction`.
    pub(super) fn precedes(&self, code: &Code, instruction: Value) -> bool {
        let block = instruction.block();
        block != self.test && code.dominators.dominates(self.test, block) && !self.has(code, block)
    }

    /// The only store to the flag, if the test leads to the body just when that is still clear.
    fn setting_of_flag(&self) -> Option<Value> {
        let Test { load, is_negated } = tested_load(self.test.condition()?)?;
        let (flag, ways) = (load.operand(0), self.test.successors());
        let is_flag = is_mutable(flag) && flag.is_local() && flag.initializer()?.is_null();
        let is_fresh = load.block() == self.test && ways[0] != ways[1];
        let if_clear = if is_negated { ways[0] } else { ways[1] };
        if !is_flag || !is_fresh || if_clear != self.body {
            return None;
        }
        let mut others = flag.users().into_iter().filter(|user| is_live(*user) && !user.is(Opcode::LLVMLoad));
        let store = others.next().filter(|store| store.is(Opcode::LLVMStore) && others.next().is_none())?;
        (store.operand(0).unsigned() == Some(1)).then_some(store)
    }
}

/// A condition that holds if `load` gives 1 and fails if it gives 0; or the reverse.
struct Test {
    load: Value,
    is_negated: bool,
}

fn tested_load(condition: Value) -> Option<Test> {
    use Opcode::*;
    match condition.opcode()? {
        LLVMLoad => Some(Test { load: condition, is_negated: false }),
        LLVMTrunc | LLVMZExt => tested_load(condition.operand(0)),
        LLVMAnd if condition.operand(1).unsigned() == Some(1) => tested_load(condition.operand(0)),
        LLVMICmp if condition.operand(1).is_null() => {
            let test = tested_load(condition.operand(0))?;
            match condition.int_predicate() {
                IntPredicate::LLVMIntEQ => Some(Test { is_negated: !test.is_negated, ..test }),
                IntPredicate::LLVMIntNE => Some(test),
                _ => None,
            }
        }
        _ => None,
    }
}
