//! Finds the instructions that read or write an array, directly or by passing it to a function.

use indexmap::IndexSet;

use super::steps::Step;
use crate::llvm::api::{Opcode, Value};
use crate::llvm::legalize::directives::ANCHOR;
use crate::llvm::legalize::escape::{Uses, is_live};

#[derive(Default)]
pub(super) struct Mentions {
    pub(super) reads: IndexSet<Value>,
    pub(super) writes: IndexSet<Value>,
    /// The markers after which its contents mean nothing.
    lifetimes: Vec<Value>,
}

impl Mentions {
    /// None if the address goes where it cannot be followed, or others may watch the accesses.
    pub(super) fn of(array: Value) -> Option<Self> {
        let is_plain = if array.is_variable() { array.is_local() } else { array.operand(0).unsigned() == Some(1) };
        if !is_plain {
            return None;
        }
        let (mut this, mut pointers) = (Self::default(), IndexSet::from([array]));
        for next in 0.. {
            let Some(&pointer) = pointers.get_index(next) else { break };
            for user in pointer.users().into_iter().filter(|user| is_live(*user)) {
                if this.add(pointer, user)? {
                    pointers.insert(user);
                }
            }
        }
        this.reads.iter().chain(&this.writes).all(|access| !access.is_volatile()).then_some(this)
    }

    /// Says whether `user` may be an address in the array too.
    fn add(&mut self, pointer: Value, user: Value) -> Option<bool> {
        use Opcode::*;
        match user.opcode()? {
            LLVMGetElementPtr | LLVMPHI | LLVMSelect => return Some(true),
            LLVMICmp => {}
            LLVMLoad => _ = self.reads.insert(user),
            LLVMStore if user.operand(0) != pointer => _ = self.writes.insert(user),
            LLVMCall if user.is_lifetime_marker() => self.lifetimes.push(user),
            LLVMCall if user.is_transfer() => {
                self.note(user, user.operand(1) == pointer, user.operand(0) == pointer);
            }
            LLVMCall if user.callee()?.name() == ANCHOR => {}
            LLVMCall => {
                let callee =
                    user.callee().filter(|it| !it.is_declaration() && it.content_type() == user.called_type())?;
                let parameters = callee.parameters();
                for (position, _) in user.arguments().iter().enumerate().filter(|(_, it)| **it == pointer) {
                    let uses = Uses::of(*parameters.get(position)?);
                    let is_watched = uses.readers.iter().chain(&uses.writers).any(|access| access.is_volatile());
                    if uses.escapes || uses.is_stream || is_watched {
                        return None;
                    }
                    self.note(user, !uses.readers.is_empty(), !uses.writers.is_empty());
                }
                return Some(user.ty().is_pointer());
            }
            _ => return None,
        }
        Some(false)
    }

    fn note(&mut self, call: Value, reads: bool, writes: bool) {
        if reads {
            self.reads.insert(call);
        }
        if writes {
            self.writes.insert(call);
        }
    }

    /// Whether it is a temporary that starts anew inside one of `steps`.
    pub(super) fn is_renewed_in(&self, steps: &[Step]) -> bool {
        !self.lifetimes.is_empty() && steps.iter().any(|step| self.lifetimes.iter().all(|marker| step.has(*marker)))
    }
}
