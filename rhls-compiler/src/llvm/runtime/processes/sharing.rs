//! Finds the variables through which processes would talk without a stream.
//!
//! LLVM takes a process to run before the code after it, and so would hide such a variable in a register of each. This
//! looks at a copy of the module in which only addresses are followed through memory.

use std::collections::HashSet;

use indexmap::IndexMap;
use inkwell::module::Module;

use super::{Process, expand, members};
use crate::base::Diagnostic;
use crate::ir::Role;
use crate::llvm::api::cfg::control_flow;
use crate::llvm::api::{Block, ModuleExt, Opcode, Value, debug};
use crate::llvm::legalize::{Copying, escape, inline};
use crate::llvm::runtime::streams::Use;

/// Leaves only the stores that are real, and moves nothing.
const FOLLOW_ADDRESSES: &str = "function(sroa<modify-cfg>,instsimplify,simplifycfg<no-speculate-blocks>)";

/// What only one process may have.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Resource {
    Variable(Value),
    /// By its variable and offset, and whether it is the end that is written.
    StreamEnd(Value, i64, bool),
}

#[derive(Clone, Copy)]
struct Access {
    resource: Resource,
    instruction: Value,
    changes: bool,
}

/// Inlines all the processes of `copy`, which is then fit only to be looked at.
pub(crate) fn expand_copy(copy: &Module<'_>, entry: Value) -> Result<(), Diagnostic> {
    loop {
        let has_inlined = inline::run(copy, inline::Extent::Worthwhile, Copying::USUAL)?;
        copy.run(FOLLOW_ADDRESSES);
        if !(expand(copy, entry)? || has_inlined || members::separate(copy, entry)) {
            return Ok(());
        }
    }
}

/// An error for each resource that two processes of `copy` would use at the same time.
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
    let mut users = IndexMap::<Resource, Vec<Access>>::new();
    for instruction in order.iter().flat_map(|block| block.instructions()) {
        for access in accesses_of(copy, instruction) {
            users.entry(access.resource).or_default().push(access);
        }
    }

    for call in entry.instructions().into_iter().filter(|call| Use::of(*call) == Some(Use::Balance)) {
        let (base, offset) = copy.layout().split(call.operand(0));
        for is_written in [false, true] {
            users.shift_remove(&Resource::StreamEnd(base, offset, is_written));
        }
    }

    let (mut errors, mut reported) = (Vec::new(), HashSet::new());
    for process in processes.iter().filter(|process| process.role != Role::Scope) {
        let scope = process.scope_among(&processes);
        let later = forwards_from(process.after, |block| order.get_index_of(&block));
        let runs_later = |block: Block| later.contains(&block) && scope.is_none_or(|it| it.blocks.contains(&block));
        for (resource, accesses) in &users {
            let is_own = |access: &&Access| process.blocks.contains(&access.instruction.block());
            let Some(changes) = accesses.iter().filter(is_own).map(|access| access.changes).max() else { continue };
            // A lasting process also runs beside the next call's earlier code. It gets a local that it only reads by value.
            let is_local = matches!(resource, Resource::Variable(variable) if variable.is(Opcode::LLVMAlloca));
            let meets_earlier_code = process.role.is_lasting() && (changes || !is_local);
            let runs_beside =
                |other: &&Access| runs_later(other.instruction.block()) || meets_earlier_code && !is_own(other);
            let with_own = |rival: &Access| {
                let own = accesses.iter().filter(is_own).find(|own| conflict(copy, own, rival))?;
                Some((*own, *rival))
            };
            let mut rivals = accesses.iter().filter(runs_beside).filter(|other| changes || other.changes);
            if let Some((own, rival)) = rivals.find_map(with_own)
                && reported.insert(*resource)
            {
                errors.push(refusal(*resource, own.instruction, rival.instruction));
            }
        }
    }
    Ok(errors)
}

/// Whether the order of two accesses to one resource may matter.
fn conflict(module: &Module<'_>, first: &Access, second: &Access) -> bool {
    let bytes = |access: &Access| members::bytes_of(module, access.instruction);
    let are_apart = bytes(first).zip(bytes(second)).is_some_and(|(first, second)| !members::overlap(&first, &second));
    (first.changes || second.changes) && !are_apart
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

pub(super) fn is_object(base: &Value) -> bool {
    base.is_variable() || base.is_parameter() || base.is(Opcode::LLVMAlloca)
}

fn accesses_of(module: &Module<'_>, instruction: Value) -> Vec<Access> {
    let variables = |address: Value, changes: bool| {
        let objects = escape::objects(address).into_iter().filter(is_object);
        objects.map(move |object| Access { resource: Resource::Variable(object), instruction, changes })
    };
    if let Some(what @ (Use::Read | Use::Write)) = Use::of(instruction) {
        let (base, offset) = module.layout().split(instruction.operand(0));
        let resource = Resource::StreamEnd(base, offset, what == Use::Write);
        return Vec::from_iter(is_object(&base).then_some(Access { resource, instruction, changes: true }));
    }
    if instruction.is_transfer() {
        let source = Some(instruction.operand(1)).filter(|source| source.ty().is_pointer());
        let reads = source.into_iter().flat_map(|source| variables(source, false));
        return variables(instruction.operand(0), true).chain(reads).collect();
    }
    instruction
        .accessed()
        .into_iter()
        .flat_map(|address| variables(address, instruction.is(Opcode::LLVMStore)))
        .collect()
}

/// For a message.
fn describe(variable: Value) -> String {
    let name = if variable.is_variable() {
        Some(debug::source_name(variable))
    } else if variable.is_instruction() {
        debug::source_names(variable.function()).remove(&variable)
    } else {
        None
    };
    name.map_or("a variable".to_owned(), |name| format!("`{name}`"))
}

fn refusal(resource: Resource, own: Value, rival: Value) -> Diagnostic {
    let error = match resource {
        Resource::Variable(variable) => {
            Diagnostic::error(format!("two processes share {}, and one of them changes it", describe(variable)))
                .help("give it to one process, and send its values to the other through a stream")
        }
        Resource::StreamEnd(.., true) => {
            Diagnostic::error("two processes write one stream").help("give each its own, and merge them in a third")
        }
        Resource::StreamEnd(.., false) => {
            Diagnostic::error("two processes read one stream").help("let one process copy it to a stream for each")
        }
    };
    error.at(debug::blame(own), "one process uses it here").at(debug::blame(rival), "and this runs at the same time")
}
