//! Keeps each `dependence` directive as true of the optimised loop as it is of the source.
//!
//! The source promises something of one name's accesses, in its own iterations. The scheduler takes that for all
//! accesses of an object, in the iterations of the hardware.

use std::collections::HashSet;

use inkwell::module::Module;

use super::super::escape::objects;
use super::{ANCHOR, Ledger, NUMBER};
use crate::Diagnostic;
use crate::directive::Request;
use crate::llvm::cfg::{Loop, Loops};
use crate::llvm::ir::{Block, Builder, Effects, ModuleExt, Opcode, Slot, Value};

/// The loop property of a loop with a `dependence` directive.
pub(super) const PROMISED: &str = "rhls.promised";
/// `void()`: LLVM rotates no loop whose header calls it, and moves no load above it.
const FENCE: &str = "__rhls_fence";

impl Ledger {
    /// Drops each promise about a pointer or a member whose loop writes the same object under another name.
    ///
    /// It needs SSA form, before addresses are simplified.
    pub(in super::super) fn drop_partial_promises(&self, module: &Module<'_>, warnings: &mut Vec<Diagnostic>) {
        for anchor in module.calls_of(ANCHOR) {
            let number = anchor.operand(0).signed().expect("an anchor has its number");
            let (directive, pointer) = (&self.entries[number as usize].directive, anchor.operand(1));
            let (Request::Dependence { .. }, Some(name)) = (&directive.request, &directive.variable) else { continue };
            let is_whole = pointer.is_variable() || pointer.is(Opcode::LLVMAlloca);
            if is_whole && !name.contains(['.', '[', '>']) {
                continue;
            }
            let (loops, own) = (Loops::of(anchor.function()).all, objects(pointer));
            let promised = loops.iter().filter(|target| target.values(NUMBER).contains(&number));
            let is_rival = |address: Value| {
                !is_derived(module, address, pointer) && objects(address).iter().any(|object| own.contains(object))
            };
            if let Some(write) = promised.flat_map(Loop::instructions).find(|it| written(*it).any(is_rival)) {
                let warning =
                    directive.ignored(&format!("`{name}` may be part of something else that the loop writes"));
                let warning = warning.at(crate::llvm::debug::span(write), "written here");
                warnings.push(warning.help("leave out `variable` if the promise holds for every array in the loop"));
                anchor.erase();
            }
        }
    }
}

/// Whether `instruction` is a call that may read or write the program's variables.
fn is_opaque(instruction: Value) -> bool {
    let is_inert = |callee: Value| callee.is_declaration() && !callee.name().starts_with("llvm.mem");
    instruction.is_call() && !instruction.callee().is_some_and(is_inert)
}

/// The addresses that `instruction` may write at.
fn written(instruction: Value) -> impl Iterator<Item = Value> {
    let passed = if is_opaque(instruction) { instruction.arguments() } else { Vec::new() };
    let stored = instruction.accessed().filter(|_| instruction.is(Opcode::LLVMStore));
    passed.into_iter().chain(stored).filter(|address| address.ty().is_pointer())
}

/// Whether `address` is always `pointer` and some offsets. Each use of a member computes the member's address anew.
fn is_derived(module: &Module<'_>, address: Value, pointer: Value) -> bool {
    let member = |value: Value| {
        let is_step = value.is_instruction() && value.is(Opcode::LLVMGetElementPtr);
        is_step.then(|| (value.indexed_type(), module.layout().split(value)))
    };
    let (mut seen, mut pending) = (HashSet::new(), vec![address]);
    while let Some(value) = pending.pop() {
        match value.opcode() {
            _ if value == pointer || member(value).is_some_and(|it| member(pointer) == Some(it)) => {}
            _ if !seen.insert(value) => {}
            // A constant offset from a global may lead to another member.
            Some(Opcode::LLVMGetElementPtr) if value.is_instruction() => pending.push(value.operand(0)),
            Some(Opcode::LLVMPHI) => pending.extend(value.operands()),
            Some(Opcode::LLVMSelect) => pending.extend(&value.operands()[1..]),
            _ => return false,
        }
    }
    true
}

/// Runs `simplify` so that no access that a promise covers changes its iteration.
///
/// Rotating a loop moves what precedes an exit test to the end of the iteration before.
pub(in super::super) fn keeping_iterations(module: &Module<'_>, simplify: impl FnOnce()) {
    for access in Loops::in_module(module).filter(|target| target.has(PROMISED)).flat_map(|target| at_risk(&target)) {
        let fence = module.declared(FENCE, module.void().function(&[], false));
        fence.set_effects(Effects::HiddenState);
        fence.add_flags(&["noduplicate", "nounwind"]);
        Builder::before(access).call(fence, &[]);
    }
    simplify();
    module.calls_of(FENCE).for_each(Value::erase);
}

/// The accesses of memory that `target` may write, which come before an exit test other than the closing one.
fn at_risk(target: &Loop) -> Vec<Value> {
    let leaves = |block: &Block| target.way_out(*block).is_some();
    let mut early: HashSet<Block> = HashSet::new();
    let mut pending: Vec<Block> =
        target.blocks.iter().copied().filter(|block| leaves(block) && target.latches != [*block]).collect();
    while let Some(block) = pending.pop() {
        if early.insert(block) && block != target.header {
            pending.extend(target.blocks.iter().filter(|earlier| earlier.successors().contains(&block)));
        }
    }

    let changed: Vec<Value> = target.instructions().flat_map(written).flat_map(objects).collect();
    let is_any_changed = target.instructions().any(is_opaque) || !changed.iter().all(is_distinct);
    let may_change = |object: &Value| is_any_changed || !is_distinct(object) || changed.contains(object);
    let is_covered = |it: &Value| is_opaque(*it) || it.accessed().is_some_and(|at| objects(at).iter().any(may_change));
    target.instructions().filter(|it| early.contains(&it.block()) && is_covered(it)).collect()
}

/// Whether one of [`objects`] overlaps no other of which this holds.
fn is_distinct(object: &Value) -> bool {
    object.is(Opcode::LLVMAlloca)
        || object.is_variable()
        || object.is_parameter() && object.owner().has_attribute(Slot::Parameter(object.position()), "noalias")
}
