//! Follows an address through a module, to see what may be done with it.

use std::collections::HashSet;

use super::directives::{ANCHOR, RIVAL};
use super::heap;
use crate::llvm::ir::{Opcode, Value};

/// Library functions that read their pointer arguments and keep none. (`printf`'s `%n` is not supported.)
const READERS: &[&str] = &[
    "printf",
    "fprintf",
    "puts",
    "fputs",
    "fwrite",
    "memcmp",
    "bcmp",
    "strlen",
    "strcmp",
    "strncmp",
    "__assert_fail",
    ANCHOR,
    RIVAL,
];

/// What may happen to the object at an address.
#[derive(Default)]
pub(super) struct Uses {
    pub(super) written: bool,
    /// The address goes where it cannot be followed, so anything may happen.
    pub(super) escapes: bool,
    /// The functions that may return the address.
    pub(super) returned_from: Vec<Value>,
}

impl Uses {
    pub(super) fn of(address: Value) -> Self {
        let mut uses = Self::default();
        let (mut seen, mut pending) = (HashSet::new(), vec![address]);
        while let Some(pointer) = pending.pop() {
            if seen.insert(pointer) {
                pointer.users().into_iter().for_each(|user| uses.note(pointer, user, &mut pending));
            }
        }
        uses
    }

    fn note(&mut self, pointer: Value, user: Value, derived: &mut Vec<Value>) {
        use Opcode::*;
        match user.opcode() {
            Some(LLVMLoad | LLVMICmp) => {}
            Some(LLVMGetElementPtr | LLVMAddrSpaceCast | LLVMBitCast | LLVMPHI | LLVMSelect | LLVMFreeze) => {
                derived.push(user);
            }
            Some(LLVMStore) if user.operand(0) != pointer => self.written = true,
            Some(LLVMAtomicRMW) if user.operand(1) != pointer => self.written = true,
            Some(LLVMRet) => {
                let function = user.function();
                self.returned_from.push(function);
                self.escapes |=
                    function.users().into_iter().any(|other| other.callee() != Some(function) && is_live(other));
                derived.extend(function.calls());
            }
            Some(LLVMCall | LLVMInvoke) => {
                let arguments = user.arguments().into_iter().enumerate();
                for (position, _) in arguments.filter(|(_, argument)| *argument == pointer) {
                    self.note_argument(user, position, derived);
                }
            }
            _ => self.escapes |= is_live(user),
        }
    }

    fn note_argument(&mut self, call: Value, position: usize, derived: &mut Vec<Value>) {
        let Some(callee) = call.callee() else {
            self.escapes = true;
            return;
        };
        let stem = &*callee.stem();
        match stem {
            _ if !callee.is_declaration() => match callee.parameters().get(position) {
                Some(parameter) => derived.push(*parameter),
                None => self.escapes = true,
            },
            "memcpy" | "memmove" | "memset" => {
                self.written |= position == 0;
                derived.extend((position == 0).then_some(call));
            }
            "threadlocal" => derived.push(call),
            "lifetime" | "invariant" | "objectsize" | "prefetch" | "assume" => {}
            _ if READERS.contains(&stem) || heap::is_release(stem) => {}
            _ => self.escapes = true,
        }
    }
}

/// LLVM keeps a constant aggregate, and so its uses, after the variable that it initialised is gone.
pub(super) fn is_live(user: Value) -> bool {
    !user.is_constant()
        || user.is_variable()
        || user.is_function()
        || user.kind() == crate::llvm::ir::Kind::LLVMGlobalAliasValueKind
        || user.users().into_iter().any(is_live)
}

/// The objects that a pointer may be derived from, looking through choices and into callers.
pub(super) fn objects(pointer: Value) -> Vec<Value> {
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
pub(super) fn is_own(object: Value) -> bool {
    object.is(Opcode::LLVMAlloca) || object.is_variable() && !object.is_declaration()
}
