//! Keeps each `dependence` directive as true of the optimised loop as it is of the source.
//!
//! The source promises something of one name's accesses, in its own iterations. The scheduler takes that for all
//! accesses of an object, in the iterations of the hardware.

use std::cell::LazyCell;
use std::collections::HashSet;

use inkwell::module::Module;

use super::{ANCHOR, Directives, NUMBER, RIVAL, tie};
use crate::llvm::api::cfg::{Loop, Loops};
use crate::llvm::api::{Block, Builder, Effects, ModuleExt, Opcode, Slot, Value, debug};
use crate::llvm::legalize::escape::objects;
use crate::llvm::legalize::pointees::{Pointee, Pointees};
use crate::spec::directive::Request;

/// The loop property of a loop with a `dependence` directive.
pub(super) const PROMISED: &str = "rhls.promised";
/// `void()`: LLVM rotates no loop whose header calls it, and moves no load above it.
const BARRIER: &str = "__rhls_barrier";

impl Directives {
    /// For each promise about a pointer or a member, marks what its loop writes under other names.
    ///
    /// Only the unoptimised code tells the names apart, and only the inlined code which objects they stand for.
    pub(crate) fn mark_rivals(&self, module: &Module<'_>) {
        for anchor in module.calls_of(ANCHOR) {
            let number = anchor.operand(0).signed().expect("an anchor has its number");
            let directive = &self.entries[number as usize].directive;
            let (Request::Dependence { .. }, Some(name)) = (&directive.request, &directive.variable) else { continue };
            // rustc keeps a slice in memory, where `mem2reg` leaves it.
            module.run_on(anchor.function(), "sroa<preserve-cfg>");
            let pointer = anchor.operand(1);
            if (pointer.is_variable() || pointer.is(Opcode::LLVMAlloca)) && !name.contains(['.', '[', '>']) {
                continue;
            }
            let (loops, own) = (Loops::of(anchor.function()).all, objects(pointer));
            // A mark would keep an iterator out of registers.
            let is_other_local = |object: &Value| object.is(Opcode::LLVMAlloca) && !own.contains(object);
            let is_rival = |at: &Value| !is_derived(module, *at, pointer) && !objects(*at).iter().all(is_other_local);
            for write in loops.iter().filter(|it| it.values(NUMBER).contains(&number)).flat_map(Loop::instructions) {
                written(write).filter(is_rival).for_each(|at| tie(module, RIVAL, write, number as usize, at.base()));
            }
        }
    }

    /// Removes the marks, and the anchors of each promise whose object turns out to be written under another name.
    pub(super) fn drop_partial_promises(&mut self, module: &Module<'_>) {
        let pointees = LazyCell::new(|| Pointees::of(module));
        for rival in module.calls_of(RIVAL) {
            let (number, written) = (rival.operand(0), pointees.get(rival.operand(1)));
            let anchors: Vec<Value> = module.calls_of(ANCHOR).filter(|anchor| anchor.operand(0) == number).collect();
            let is_written = |own: Value| written.contains(&Pointee::Object(own));
            if anchors.iter().flat_map(|anchor| objects(anchor.operand(1))).any(is_written) {
                let entry = &mut self.entries[number.unsigned().expect("marks are not merged") as usize];
                let name = entry.directive.variable.as_deref().unwrap_or_default();
                let cause = format!("`{name}` may be part of something else that the loop writes");
                let remedy = "leave out `variable` if the promise holds for every array in the loop";
                entry.unmet = Some(entry.directive.ignored(&cause, remedy).at(debug::blame(rival), "written here"));
                anchors.into_iter().for_each(Value::erase);
            }
            rival.erase();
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
            // A method such as `get_mut` gives a part of what it is given.
            Some(Opcode::LLVMCall) if is_opaque(value) && written(value).next().is_some() => {
                pending.extend(written(value))
            }
            _ => return false,
        }
    }
    true
}

/// Runs `simplify` so that no access that a promise covers changes its iteration.
///
/// Rotating a loop moves what precedes an exit test to the end of the iteration before.
pub(crate) fn keeping_iterations(module: &Module<'_>, simplify: impl FnOnce()) {
    for access in Loops::in_module(module).filter(|target| target.has(PROMISED)).flat_map(|target| at_risk(&target)) {
        let barrier = module.declared(BARRIER, module.void().function(&[], false));
        barrier.set_effects(Effects::HiddenState);
        barrier.add_flags(&["noduplicate", "nounwind"]);
        Builder::before(access).call(barrier, &[]);
    }
    simplify();
    module.calls_of(BARRIER).for_each(Value::erase);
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
