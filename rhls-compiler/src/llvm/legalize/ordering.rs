//! Keeps the accesses that others can watch while the kernel runs: `volatile` ones, atomics, and those around a fence.
//!
//! An atomic becomes a volatile access, with a call of [`FENCE`] on each side that its ordering protects. Nothing but
//! the kernel sees its own variables, so both are dropped once an access turns out to be of one of those.

use std::collections::HashSet;

use inkwell::module::Module;

use super::escape;
use crate::base::Diagnostic;
use crate::llvm::api::cfg::Loops;
use crate::llvm::api::{Block, Builder, ModuleExt, Opcode, Slot, Value, debug};
use crate::llvm::runtime::streams;

/// `void (ptr)`: what comes before is complete before what comes after starts. The address is that of the atomic
/// which it belongs to, or null.
pub(crate) const FENCE: &str = "__rhls_fence";
/// The metadata of an access that is volatile only so that LLVM leaves it where it is.
const PINNED: &str = "rhls.pinned";
/// The metadata of the store of an atomic read-modify-write.
const UPDATE: &str = "rhls.update";

/// The plain accesses of the caller's memory that LLVM must neither move nor remove.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Watched {
    /// The caller looks at its memory only after the call.
    #[default]
    Nothing,
    /// LLVM would put the writes of a loop off until it ends, and this kernel has one that never does.
    Writes,
    /// LLVM moves the accesses of a `noalias` argument past any fence.
    ReadsAndWrites,
}

impl Watched {
    /// What an optimised module turns out to need.
    pub(crate) fn of(module: &Module<'_>) -> Self {
        if module.calls_of(FENCE).next().is_some() {
            Self::ReadsAndWrites
        } else if has_endless_loop(module) {
            Self::Writes
        } else {
            Self::Nothing
        }
    }
}

/// Whether there is a loop from which no way leads to a return.
pub(super) fn has_endless_loop(module: &Module<'_>) -> bool {
    module.definitions().into_iter().any(|function| {
        let (blocks, mut returning) = (function.blocks(), HashSet::<Block>::new());
        loop {
            let known = returning.len();
            for &block in blocks.iter().rev() {
                let leads_there = block.successors().iter().any(|next| returning.contains(next));
                if leads_there || block.terminator().is(Opcode::LLVMRet) {
                    returning.insert(block);
                }
            }
            if returning.len() == known {
                break;
            }
        }
        Loops::of(function).all.iter().any(|candidate| !returning.contains(&candidate.header))
    })
}

/// Adds a fence that belongs to no atomic.
pub(super) fn add_fence(module: &Module<'_>, builder: &Builder) {
    add_fence_of(module, builder, module.pointer().zero());
}

fn add_fence_of(module: &Module<'_>, builder: &Builder, address: Value) -> Value {
    let function = module.declared(FENCE, module.void().function(&[module.pointer()], false));
    streams::keep_in_order(function);
    function.add_attribute(Slot::Parameter(0), "captures", 0);
    builder.call(function, &[builder.pointer_cast(address, module.pointer())])
}

/// Replaces atomics and fences with volatile accesses and calls of [`FENCE`].
pub(super) fn lower_atomics(module: &Module<'_>) {
    let mut updates = Vec::new();
    for instruction in module.instructions() {
        if instruction.is_thread_fence() {
            add_fence(module, &Builder::before(instruction));
        } else if instruction.is(Opcode::LLVMAtomicRMW) || instruction.is(Opcode::LLVMAtomicCmpXchg) {
            let address = instruction.operand(0);
            let opening = add_fence_of(module, &Builder::before(instruction), address);
            let closing = add_fence_of(module, &Builder::after(instruction), address);
            updates.push((opening, closing));
        } else if let Some(address) = instruction.accessed().filter(|_| instruction.is_atomic()) {
            instruction.set_volatile(true);
            if instruction.synchronizes() {
                let is_load = instruction.is(Opcode::LLVMLoad);
                let builder = if is_load { Builder::after(instruction) } else { Builder::before(instruction) };
                add_fence_of(module, &builder, address);
            }
        }
    }
    module.run("function(lower-atomic)");
    for (opening, closing) in updates {
        let from_opening = opening.block().instructions().into_iter().skip_while(|it| *it != opening);
        for access in from_opening.take_while(|it| *it != closing).filter(|it| it.accessed().is_some()) {
            access.set_volatile(true);
            if access.is(Opcode::LLVMStore) {
                access.set_metadata(UPDATE, Some(access.new_tuple(&[])));
            }
        }
    }
}

/// The addresses that `instruction` reads or writes.
fn addresses(instruction: Value) -> Vec<Value> {
    if instruction.is_transfer() {
        return instruction.arguments().into_iter().filter(|argument| argument.ty().is_pointer()).collect();
    }
    Vec::from_iter(instruction.accessed())
}

fn is_in_own_variable(address: Value) -> bool {
    escape::is_own(address.base())
}

/// As [`is_in_own_variable`], but looks through choices and into callers.
fn leads_to_own_variables(address: Value) -> bool {
    escape::objects(address).into_iter().all(escape::is_own)
}

/// Gives a fence to each loop that does nothing but count in a volatile variable of its own: it is there to take time.
pub(super) fn keep_delays(module: &Module<'_>) {
    for candidate in Loops::in_module(module) {
        let body: Vec<Value> = candidate.blocks.iter().flat_map(|block| block.instructions()).collect();
        let counts = body.iter().any(|it| it.is(Opcode::LLVMStore) && it.is_volatile());
        let does_more = |instruction: &Value| match instruction.accessed() {
            Some(address) => !is_in_own_variable(address) || !instruction.is_volatile(),
            None => instruction.is_call() && !instruction.called().is_intrinsic(),
        };
        if counts && !body.iter().any(does_more) {
            add_fence(module, &Builder::before(candidate.header.terminator()));
        }
    }
}

/// Makes the `watched` accesses volatile, until [`unpin`].
pub(super) fn pin(module: &Module<'_>, watched: Watched) {
    for access in module.instructions() {
        let needed = if access.is(Opcode::LLVMLoad) { Watched::ReadsAndWrites } else { Watched::Writes };
        if watched >= needed && !addresses(access).into_iter().all(leads_to_own_variables) && !access.is_volatile() {
            access.set_volatile(true);
            access.set_metadata(PINNED, Some(access.new_tuple(&[])));
        }
    }
}

/// Leaves volatile only what the source made so.
pub(super) fn unpin(module: &Module<'_>) {
    for access in module.instructions().into_iter().filter(|it| it.metadata(PINNED).is_some()) {
        access.set_volatile(false);
    }
}

/// Frees the accesses of the kernel's own variables, and drops their fences. Says whether there were any.
pub(super) fn free_own_accesses(module: &Module<'_>) -> bool {
    let mut changed = false;
    for access in module.instructions().into_iter().filter(|it| it.is_volatile()) {
        let is_own = if access.metadata(PINNED).is_some() { leads_to_own_variables } else { is_in_own_variable };
        if addresses(access).into_iter().all(is_own) {
            access.set_volatile(false);
            changed = true;
        }
    }
    for fence in module.calls_of(FENCE).filter(|fence| is_in_own_variable(fence.operand(0))).collect::<Vec<_>>() {
        fence.erase();
        changed = true;
    }
    changed
}

/// A warning for each atomic read-modify-write of the caller's memory, which no port can lock.
pub(super) fn unlocked_updates(module: &Module<'_>) -> Vec<Diagnostic> {
    let is_update = |access: &Value| access.is_volatile() && access.metadata(UPDATE).is_some();
    let warn = |access: Value| {
        Diagnostic::warning("a port has no lock, so this atomic update is a read and then a write")
            .at(debug::blame(access), "")
            .help("let only the kernel write this variable during a call; others may read it")
    };
    module.instructions().into_iter().filter(is_update).map(warn).collect()
}
