//! Separates the streams of a local struct from its other members, which C gives to its processes in one piece.
//!
//! LLVM leaves a variable in memory if a call gets its address. So the other members move to a twin of the struct, where
//! it can make a value of each, and see where the pointers among them lead.

use std::ops::Range;

use inkwell::module::Module;

use super::Process;
use super::sharing::is_object;
use crate::llvm::api::{Builder, ModuleExt, Opcode, Value};
use crate::llvm::runtime::streams::{QUEUE_WORDS, Use};

/// Offsets in the struct.
type Bytes = Range<i64>;

#[derive(Default)]
struct Uses {
    streams: Vec<Bytes>,
    accesses: Vec<(Value, Bytes)>,
    /// The `memset`s and `memcpy`s that write it, with their offsets.
    fills: Vec<(Value, i64)>,
}

/// Says whether any member has moved.
pub(crate) fn separate(module: &Module<'_>, entry: Value) -> bool {
    if Process::all_in(entry).is_empty() {
        return false;
    }
    let mut has_moved = false;
    for local in entry.instructions().into_iter().filter(|it| it.is(Opcode::LLVMAlloca)) {
        let mut uses = Uses::default();
        if local.operand(0).unsigned() == Some(1) && uses.collect(module, local, local).is_some() {
            has_moved |= move_data(module, local, uses);
        }
    }
    has_moved
}

impl Uses {
    /// None if it is not known which bytes of `local` are reached through `address`.
    fn collect(&mut self, module: &Module<'_>, local: Value, address: Value) -> Option<()> {
        let (base, offset) = module.layout().split(address);
        (base == local).then_some(())?;
        for user in address.users() {
            let is_first_only = |operands: &[Value]| operands[0] == address && !operands[1..].contains(&address);
            if user.is(Opcode::LLVMGetElementPtr) {
                self.collect(module, local, user)?;
            } else if user.is(Opcode::LLVMLoad) || user.is(Opcode::LLVMStore) && user.operand(0) != address {
                self.accesses.push((user, bytes_of(module, user)?));
            } else if user.is_transfer() && is_first_only(&user.arguments()) {
                self.fills.push((user, offset));
            } else if Use::of(user).is_some_and(|what| what.takes_stream() && what != Use::Route) {
                is_first_only(&user.arguments()).then_some(())?;
                let size = QUEUE_WORDS as i64 * i64::from(module.layout().pointer_bytes());
                self.streams.push(offset..offset + size);
            } else if !user.is_lifetime_marker() {
                return None;
            }
        }
        Some(())
    }
}

/// The bytes of its variable that a load or a store reaches, if those are always the same.
pub(super) fn bytes_of(module: &Module<'_>, access: Value) -> Option<Bytes> {
    let address = access.accessed()?;
    let (base, offset) = module.layout().split(address);
    let value = if access.is(Opcode::LLVMStore) { access.operand(0) } else { access };
    is_object(&base).then(|| offset..offset + module.layout().size(value.ty()) as i64)
}

pub(super) fn overlap(left: &Bytes, right: &Bytes) -> bool {
    left.start < right.end && right.start < left.end
}

fn move_data(module: &Module<'_>, local: Value, Uses { streams, accesses, fills }: Uses) -> bool {
    let touches_stream = |(_, bytes): &(Value, Bytes)| streams.iter().any(|stream| overlap(stream, bytes));
    let is_in_stream = |(_, bytes): &(Value, Bytes)| {
        streams.iter().any(|stream| stream.start <= bytes.start && bytes.end <= stream.end)
    };
    let (kept, moved): (Vec<_>, Vec<_>) = accesses.into_iter().partition(touches_stream);
    if streams.is_empty() || moved.is_empty() || !kept.iter().all(is_in_stream) {
        return false;
    }
    let twin = Builder::before(local).duplicate(local);
    let in_twin = |builder: &Builder, offset: i64| builder.element(module.int(8), twin, module.int(32).int(offset));
    for (access, bytes) in moved {
        let position = usize::from(access.is(Opcode::LLVMStore));
        access.set_operand(position, in_twin(&Builder::before(access), bytes.start));
    }
    for (fill, offset) in fills {
        let builder = Builder::before(fill);
        let address = in_twin(&builder, offset);
        builder.duplicate(fill).set_operand(0, address);
    }
    true
}
