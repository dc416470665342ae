//! Makes the iterator of a stream argument wait for its next value, and refuses a kernel that loses code by that.
//!
//! In software the values run out. A port has only gaps, so `for x in input { .. }` never ends in hardware:
//!
//! ```text
//! for x in input { output.write(x) }                     a free-running kernel
//! for x in input { sum += x }  output.write(sum)         refused: the write would never happen
//! for x in input.take(8) { sum += x }  output.write(sum) waits for eight values
//! ```
//!
//! Iterator adapters hide which case it is, so LLVM is asked. In a copy of the module each effect gets a mark. The copy
//! is simplified twice, first with ports that may end and then with ports that do not, and the marks are counted.

use std::collections::{BTreeSet, HashSet};

use inkwell::module::Module;

use super::{Use, keep_in_order};
use crate::base::{Diagnostic, Span};
use crate::llvm::api::{Block, Builder, ModuleExt, Opcode, Slot, Value, debug};
use crate::llvm::legalize::{Copying, inline, pipeline, unroll};
use crate::llvm::runtime::processes::{self, Marker};

/// `void (i64 number)`
const MARK: &str = "__rhls_mark";
/// Inlining and unrolling each uncover more for the other.
const ROUNDS: u32 = 3;

/// What a mark stands in front of.
struct Marked {
    span: Option<Span>,
    /// Whether it asks for the next value of a port. Otherwise it is an effect.
    is_iteration: bool,
}

/// This must come before loops are optimised, which would put work off until an exit that is never taken.
pub(crate) fn wait_for_ports(module: &Module<'_>, entry: Value) -> Result<(), Diagnostic> {
    if end_tests(module).is_empty() {
        return Ok(());
    }
    check(&module.clone(), &entry.name())?;
    remove_ends(module);
    Ok(())
}

fn end_tests(module: &Module<'_>) -> Vec<Value> {
    module.instructions().into_iter().filter(|call| Use::of(*call) == Some(Use::Ended)).collect()
}

fn remove_ends(module: &Module<'_>) {
    for test in end_tests(module) {
        test.replace(test.ty().zero());
    }
}

fn check(copy: &Module<'_>, entry: &str) -> Result<(), Diagnostic> {
    let entry = copy.function(entry).expect("the entry stays visible");
    if processes::are_pending(copy) {
        processes::sharing::expand_copy(copy, entry)?;
    }
    inline::run(copy, inline::Extent::Worthwhile, Copying::USUAL)?;
    // Leaves only the stores that are real, and moves nothing.
    copy.run("function(sroa<modify-cfg>,early-cse,instsimplify,sroa<modify-cfg>,simplifycfg<no-speculate-blocks>)");
    if end_tests(copy).is_empty() {
        return Ok(());
    }
    let marked = add_marks(copy, entry);

    simplify(copy)?;
    let before: BTreeSet<usize> = marks(copy).map(number).collect();
    remove_ends(copy);
    simplify(copy)?;
    while super::drop_ends_that_never_come(copy, entry) {
        simplify(copy)?;
    }
    let after: BTreeSet<usize> = marks(copy).map(number).collect();

    let is_endless = |mark: &Value| marked[number(*mark)].is_iteration && !can_return(mark.block());
    let (Some(endless), Some(lost)) = (marks(copy).find(is_endless), before.difference(&after).next()) else {
        return Ok(());
    };
    Err(Diagnostic::error(
        "this iteration over a stream argument never ends in hardware, so what follows it would be lost",
    )
    .at(marked[number(endless)].span.clone(), "a port has no last value, so this waits for the next one")
    .at(marked[*lost].span.clone(), "this happens only once the values have ended")
    .help("bound the iteration with `take(n)`, or use `try_read` to stop at the first gap"))
}

fn simplify(module: &Module<'_>) -> Result<(), Diagnostic> {
    for _ in 0..ROUNDS {
        pipeline::join_iterators(module);
        pipeline::simplify(module, true);
        if !(unroll::completely(module, Some(Copying::USUAL))?
            | inline::run(module, inline::Extent::Worthwhile, Copying::USUAL)?)
        {
            break;
        }
    }
    Ok(())
}

/// Mark `n` stands for entry `n` of the result.
fn add_marks(module: &Module<'_>, entry: Value) -> Vec<Marked> {
    let function = module.declared(MARK, module.void().function(&[module.int(64)], false));
    keep_in_order(function);
    let mut marked = Vec::new();
    for instruction in entry.instructions() {
        let is_iteration = Use::of(instruction) == Some(Use::Ended);
        if is_iteration || is_effect(instruction) {
            Builder::before(instruction).call(function, &[module.int(64).int(marked.len() as i64)]);
            marked.push(Marked { span: debug::blame(instruction), is_iteration });
        }
    }
    marked
}

fn marks(module: &Module<'_>) -> impl Iterator<Item = Value> {
    module.instructions().into_iter().filter(|call| call.callee().is_some_and(|callee| callee.name() == MARK))
}

fn number(mark: Value) -> usize {
    mark.operand(0).unsigned().expect("marks are not merged") as usize
}

fn is_effect(instruction: Value) -> bool {
    let is_outside = |address: Value| !address.base().is(Opcode::LLVMAlloca);
    match instruction.opcode() {
        Some(Opcode::LLVMStore) => is_outside(instruction.operand(1)),
        // The test of an assertion counts, and not its trap: `next().unwrap()` loses nothing.
        Some(Opcode::LLVMBr) => {
            let block = instruction.block();
            block.condition().is_some() && block.successors().into_iter().any(is_trap)
        }
        Some(Opcode::LLVMCall) => match (Use::of(instruction), instruction.callee()) {
            (Some(what), _) => matches!(what, Use::Read | Use::Write),
            (None, Some(callee)) if callee.is_intrinsic() => {
                instruction.is_transfer() && is_outside(instruction.operand(0))
            }
            _ => !is_stop(instruction) && Marker::of(instruction).is_none(),
        },
        _ => false,
    }
}

fn is_stop(instruction: Value) -> bool {
    instruction.callee().is_some_and(|callee| callee.has_attribute(Slot::Function, "noreturn"))
}

fn is_trap(block: Block) -> bool {
    block.instructions().into_iter().any(is_stop)
}

fn can_return(start: Block) -> bool {
    let (mut pending, mut seen) = (vec![start], HashSet::new());
    while let Some(block) = pending.pop() {
        if block.terminator().is(Opcode::LLVMRet) {
            return true;
        }
        if seen.insert(block) {
            pending.extend(block.successors());
        }
    }
    false
}
