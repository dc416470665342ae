//! Follows an address through a module, to see what may be done with it.

use std::collections::HashSet;

use super::directives::{ANCHOR, RIVAL};
use crate::llvm::api::{Opcode, Value};
use crate::llvm::runtime::{heap, streams};

/// Library functions that read their pointer arguments and keep none. (`printf`'s `%n` is not supported.)
const READERS: &[&str] =
    &["printf", "fprintf", "puts", "fputs", "fwrite", "memcmp", "bcmp", "strlen", "strcmp", "strncmp", "__assert_fail"];

/// What may happen to the object at an address.
#[derive(Default)]
pub(crate) struct Uses {
    /// The instructions that may read it, and those that may write it.
    pub(crate) readers: Vec<Value>,
    pub(crate) writers: Vec<Value>,
    /// It is, or holds, a stream.
    pub(crate) is_stream: bool,
    /// The address goes where it cannot be followed, so anything may happen.
    pub(crate) escapes: bool,
    /// The functions that may return the address.
    pub(crate) returned_from: Vec<Value>,
}

impl Uses {
    pub(crate) fn of(address: Value) -> Self {
        let mut walk = Walk { pending: vec![Pointer { value: address, is_passed: false }], ..Walk::default() };
        let mut seen = HashSet::new();
        while let Some(pointer) = walk.pending.pop() {
            if seen.insert(pointer) {
                pointer.value.users().into_iter().for_each(|user| walk.note(pointer, user));
            }
        }
        walk.uses
    }

    pub(crate) fn may_change(&self) -> bool {
        !self.writers.is_empty() || self.is_stream || self.escapes
    }
}

/// A value that may be the address.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Pointer {
    value: Value,
    /// It came into its function as an argument, so it returns only to the calls that passed it.
    is_passed: bool,
}

#[derive(Default)]
struct Walk {
    uses: Uses,
    pending: Vec<Pointer>,
    /// The calls that pass the address to a function.
    passing: Vec<Pointer>,
    /// The functions that return what they are passed, as `operator[]` does.
    returning: HashSet<Value>,
}

impl Walk {
    fn note(&mut self, pointer: Pointer, user: Value) {
        use Opcode::*;
        match user.opcode() {
            Some(LLVMICmp) => {}
            Some(LLVMLoad) => self.uses.readers.push(user),
            Some(LLVMGetElementPtr | LLVMAddrSpaceCast | LLVMBitCast | LLVMPHI | LLVMSelect | LLVMFreeze) => {
                self.pending.push(Pointer { value: user, ..pointer });
            }
            Some(LLVMStore) if user.operand(0) != pointer.value => self.uses.writers.push(user),
            Some(LLVMAtomicRMW | LLVMAtomicCmpXchg) if !user.operands()[1..].contains(&pointer.value) => {
                self.uses.readers.push(user);
                self.uses.writers.push(user);
            }
            Some(LLVMRet) => self.note_return(pointer, user.function()),
            Some(LLVMCall | LLVMInvoke) => {
                let arguments = user.arguments().into_iter().enumerate();
                for (position, _) in arguments.filter(|(_, argument)| *argument == pointer.value) {
                    self.note_argument(Pointer { value: user, ..pointer }, position);
                }
            }
            _ => self.uses.escapes |= is_live(user),
        }
    }

    fn note_return(&mut self, pointer: Pointer, function: Value) {
        self.uses.returned_from.push(function);
        if pointer.is_passed {
            self.returning.insert(function);
            self.pending.extend(self.passing.iter().filter(|call| call.value.callee() == Some(function)));
        } else {
            let is_address_use = |user: Value| user.callee() != Some(function) && is_live(user);
            self.uses.escapes |= function.users().into_iter().any(is_address_use);
            self.pending.extend(function.calls().into_iter().map(|value| Pointer { value, is_passed: false }));
        }
    }

    fn note_argument(&mut self, call: Pointer, position: usize) {
        let Some(callee) = call.value.callee() else {
            self.uses.escapes = true;
            return;
        };
        let stem = &*callee.stem();
        match stem {
            _ if !callee.is_declaration() => {
                let Some(&value) = callee.parameters().get(position) else {
                    self.uses.escapes = true;
                    return;
                };
                self.pending.push(Pointer { value, is_passed: true });
                self.passing.push(call);
                if self.returning.contains(&callee) {
                    self.pending.push(call);
                }
            }
            "memcpy" | "memmove" | "memset" if position == 0 => {
                self.uses.writers.push(call.value);
                self.pending.push(call);
            }
            "memcpy" | "memmove" => self.uses.readers.push(call.value),
            "threadlocal" => self.pending.push(call),
            "lifetime" | "invariant" | "objectsize" | "prefetch" | "assume" | ANCHOR | RIVAL => {}
            // Hardware never exits, so no destructor runs.
            "__cxa_atexit" | "__cxa_thread_atexit" => {}
            _ if heap::is_release(stem) => {}
            _ if READERS.contains(&stem) => self.uses.readers.push(call.value),
            _ if streams::Use::of(call.value).is_some_and(|what| position == 0 || what == streams::Use::Route) => {
                self.uses.is_stream = true
            }
            _ => {
                self.uses.writers.push(call.value);
                self.uses.escapes = true;
            }
        }
    }
}

/// LLVM keeps a constant aggregate, and so its uses, after the variable that it initialised is gone.
pub(super) fn is_live(user: Value) -> bool {
    !user.is_constant()
        || user.is_variable()
        || user.is_function()
        || user.kind() == crate::llvm::api::Kind::LLVMGlobalAliasValueKind
        || user.users().into_iter().any(is_live)
}

/// The objects that a pointer may be derived from, looking through choices and into callers.
pub(crate) fn objects(pointer: Value) -> Vec<Value> {
    let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![pointer]);
    while let Some(base) = pending.pop().map(Value::base) {
        let sources = match base.opcode() {
            _ if !seen.insert(base) => continue,
            Some(Opcode::LLVMPHI) => base.operands(),
            Some(Opcode::LLVMSelect) => base.operands()[1..].to_vec(),
            _ => base.passed_values(),
        };
        found.extend(sources.is_empty().then_some(base));
        pending.extend(sources);
    }
    found
}

/// Whether one of [`objects`] is inside the hardware.
pub(crate) fn is_own(object: Value) -> bool {
    object.is(Opcode::LLVMAlloca) || object.is_variable() && !object.is_declaration()
}
