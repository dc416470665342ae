//! Finds the variables through which processes would talk without a stream.
//!
//! LLVM takes a process to run before the code after it, and so would hide such a variable in a register of each. This
//! looks at a copy of the module in which only addresses are followed through memory.

use std::collections::HashSet;

use indexmap::IndexMap;
use inkwell::module::Module;

use super::{Process, expand};
use crate::base::Diagnostic;
use crate::ir::Role;
use crate::llvm::api::cfg::control_flow;
use crate::llvm::api::{Block, ModuleExt, Opcode, Value, debug};
use crate::llvm::legalize::{Copying, inline};
use crate::llvm::runtime::streams::Use;

/// Leaves only the stores that are real, and moves nothing.
const FOLLOW_ADDRESSES: &str = "function(sroa<modify-cfg>,instsimplify,simplifycfg<no-speculate-blocks>)";

/// What only one process may have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Thing {
    Variable(Value),
    /// By its variable and offset, and whether it is the end that is written.
    StreamEnd(Value, i64, bool),
}

#[derive(Clone, Copy)]
struct Access {
    instruction: Value,
    changes: bool,
}

/// Inlines all the processes of `copy`, which is then fit only to be looked at.
pub(crate) fn expand_copy(copy: &Module<'_>, entry: Value) -> Result<(), Diagnostic> {
    loop {
        let has_inlined = inline::run(copy, inline::Extent::Worthwhile, Copying::USUAL)?;
        copy.run(FOLLOW_ADDRESSES);
        if !(expand(copy, entry)? || has_inlined) {
            return Ok(());
        }
    }
}

/// An error for each thing that two processes of `copy` would use at the same time.
pub(super) fn find(copy: &Module<'_>, entry: Value) -> Result<Vec<Diagnostic>, Diagnostic> {
    for access in copy.instructions() {
        let value = if access.is(Opcode::LLVMStore) { access.operand(0) } else { access };
        if access.accessed().is_some_and(|address| !address.base().is(Opcode::LLVMAlloca) || escapes(address.base()))
            && !value.ty().is_pointer()
        {
            access.set_volatile(true);
        }
    }
    expand_copy(copy, entry)?;

    let processes = Process::all_in(entry);
    let order = control_flow(entry).1;
    let mut users = IndexMap::<Thing, Vec<Access>>::new();
    for instruction in order.iter().flat_map(|block| block.instructions()) {
        for (thing, changes) in things_used_by(copy, instruction) {
            users.entry(thing).or_default().push(Access { instruction, changes });
        }
    }

    let (mut errors, mut reported) = (Vec::new(), HashSet::new());
    for process in processes.iter().filter(|process| process.role != Role::Scope) {
        let scope = processes.iter().rfind(|outer| outer.role == Role::Scope && outer.blocks.contains(&process.after));
        let later = forwards_from(process.after, |block| order.get_index_of(&block));
        let runs_beside = |block: Block| later.contains(&block) && scope.is_none_or(|it| it.blocks.contains(&block));
        for (thing, accesses) in &users {
            let mut own = accesses.iter().filter(|access| process.blocks.contains(&access.instruction.block()));
            let Some(own) = own.clone().find(|access| access.changes).or(own.next()) else { continue };
            let is_rival = |other: &&Access| (own.changes || other.changes) && runs_beside(other.instruction.block());
            if let Some(rival) = accesses.iter().find(is_rival)
                && reported.insert(*thing)
            {
                errors.push(refusal(*thing, own.instruction, rival.instruction));
            }
        }
    }
    Ok(errors)
}

/// Refuses the kernel if its processes share a variable that changes, or an end of a stream.
pub(crate) fn check(module: &Module<'_>, entry: Value) -> Result<Vec<Diagnostic>, Diagnostic> {
    let copy = module.clone();
    find(&copy, copy.function(&entry.name()).expect("the entry stays visible"))
}

/// Whether another function may get the address of `local`.
fn escapes(local: Value) -> bool {
    local.users().into_iter().any(|user| match user.opcode() {
        Some(Opcode::LLVMLoad) => false,
        Some(Opcode::LLVMStore) => user.operand(0) == local,
        Some(Opcode::LLVMGetElementPtr) => escapes(user),
        _ => !user.callee().is_some_and(Value::is_intrinsic),
    })
}

/// The blocks that `start` leads to without going round a loop.
fn forwards_from(start: Block, position: impl Fn(Block) -> Option<usize>) -> HashSet<Block> {
    let (mut found, mut pending) = (HashSet::new(), vec![start]);
    while let Some(block) = pending.pop() {
        if found.insert(block) {
            pending.extend(block.successors().into_iter().filter(|next| position(*next) > position(block)));
        }
    }
    found
}

/// Each with whether the instruction changes it.
fn things_used_by(module: &Module<'_>, instruction: Value) -> Vec<(Thing, bool)> {
    let is_object = |base: Value| base.is_variable() || base.is_parameter() || base.is(Opcode::LLVMAlloca);
    let variable =
        |address: Value, changes: bool| is_object(address.base()).then_some((Thing::Variable(address.base()), changes));
    if let Some(what @ (Use::Read | Use::Write)) = Use::of(instruction) {
        let (base, offset) = module.layout().split(instruction.operand(0));
        let end = Thing::StreamEnd(base, offset, what == Use::Write);
        return Vec::from_iter(is_object(base).then_some((end, true)));
    }
    if instruction.is_transfer() {
        let source = Some(instruction.operand(1)).filter(|source| source.ty().is_pointer());
        let read = source.and_then(|source| variable(source, false));
        return variable(instruction.operand(0), true).into_iter().chain(read).collect();
    }
    Vec::from_iter(instruction.accessed().and_then(|address| variable(address, instruction.is(Opcode::LLVMStore))))
}

fn refusal(thing: Thing, own: Value, rival: Value) -> Diagnostic {
    let (cause, help) = match thing {
        Thing::Variable(_) => (
            "two processes share a variable that one of them changes",
            "give it to one process, and send its values to the other through a stream",
        ),
        Thing::StreamEnd(.., true) => {
            ("two processes write one stream", "give each its own, and merge them in a third")
        }
        Thing::StreamEnd(.., false) => {
            ("two processes read one stream", "let one process copy it to a stream for each")
        }
    };
    Diagnostic::error(cause)
        .at(debug::blame(own), "one process uses it here")
        .at(debug::blame(rival), "and this runs at the same time")
        .help(help)
}
