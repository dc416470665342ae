//! Chooses the kind of hardware through which each of the caller's objects meets the module.

use super::{Context, Subject};
use crate::analysis::points_to::Target;
use crate::ir::{Aliasing, Origin, Owner};
use crate::spec::Arrays;
use crate::spec::directive::InterfaceMode::{AxiMaster, ByteRam, MemoryPort, Ram, WishboneMaster};
use crate::spec::directive::interface::{InterfaceRequest, asks_for_wires};
use crate::spec::signature::{Passing, Type};
use crate::transform::memory::accesses::Use;

/// A larger struct behind a reference gets a RAM port.
pub(crate) const LARGEST_ON_WIRES: u64 = 64;

/// What an argument is to become, before memories are made.
#[derive(Clone, Copy)]
pub(super) enum PortKind {
    Wires,
    Ram {
        bytes: u64,
    },
    Memory,
    /// A memory port that an adapter turns into a handshake.
    Sequence,
    Stream,
}

pub(super) struct Choice {
    pub(super) kind: PortKind,
    /// As the report says it.
    pub(super) reason: &'static str,
}

impl PortKind {
    fn because(self, reason: &'static str) -> Choice {
        Choice { kind: self, reason }
    }
}

pub(super) fn choose(context: &Context, subject: Subject) -> Choice {
    if let Some(&reason) = context.real_addresses.get(&subject.id) {
        return PortKind::Memory.because(reason);
    }
    let choice = by_declaration_and_uses(context, subject);
    if matches!(choice.kind, PortKind::Ram { .. }) && may_meet_loaded_pointer(context, subject) {
        return PortKind::Memory.because("a pointer that the kernel loads may lead to it, since it is not `restrict`");
    }
    choice
}

/// The first rule that applies decides.
fn by_declaration_and_uses(context: &Context, subject: Subject) -> Choice {
    let Subject { object, uses, .. } = subject;
    let Origin::Outside { ty, passing, owner, .. } = &object.origin else { unreachable!("only the caller's objects") };
    let arrays = context.options.arrays;
    let largest_ram = context.layout.largest_object();
    let element_bytes = ty.size().max(1);

    let requested = InterfaceRequest::of(&object.directives);
    let wants_memory_port = matches!(requested.mode(), Some(AxiMaster | WishboneMaster | MemoryPort));
    let wants_ram = matches!(requested.mode(), Some(Ram | ByteRam));
    let wants_sequence = requested.other.is_some_and(|mode| mode.is_sequential()) && requested.slave.is_none();
    let stated_bytes = requested.depth.map(|depth| element_bytes.saturating_mul(depth.into()));

    let is_fixed = |it: &Use| it.offsets.single().is_some() && it.within(ty.size());
    let suits_wires = uses.iter().all(is_fixed) && ty.size() <= LARGEST_ON_WIRES;
    let is_one_value = suits_wires && matches!(passing, Passing::Reference | Passing::Pointer) && ty.innermost() == ty;
    let is_one_way = uses.iter().all(|it| it.writes) || uses.iter().all(|it| !it.writes);
    let is_global = matches!(owner, Owner::Global(_));

    match passing {
        Passing::Stream => PortKind::Stream.because("it is a stream"),
        Passing::Value => PortKind::Wires.because("it is passed by value"),

        // What directives ask for.
        _ if wants_memory_port => PortKind::Memory.because("a directive asks for a bus"),
        Passing::Reference if asks_for_wires(&object.directives, ty) => {
            PortKind::Wires.because("directives partition it completely")
        }
        _ if wants_sequence && is_one_value => PortKind::Wires.because("only its first element is used"),
        _ if wants_sequence && is_one_way => PortKind::Sequence.because("a directive asks for its elements in order"),
        Passing::Pointer if stated_bytes.is_some_and(|bytes| bytes > largest_ram) => {
            PortKind::Memory.because("its stated extent is too large for a RAM port")
        }
        Passing::Pointer
            if let Some(bytes) = stated_bytes
                && (arrays == Arrays::Ram || wants_ram) =>
        {
            PortKind::Ram { bytes }.because("a directive states its extent")
        }
        _ if wants_ram && let Some(bytes) = object.size => {
            PortKind::Ram { bytes }.because("a directive asks for a RAM")
        }

        // What the type and the options call for.
        Passing::Slice => PortKind::Memory.because("a slice has no fixed length"),
        _ if arrays == Arrays::Memory && (is_global || *passing != Passing::Reference) => {
            PortKind::Memory.because("arrays were asked to be in memory")
        }
        Passing::Reference if suits_wires && !matches!(ty, Type::Array { .. }) => {
            PortKind::Wires.because("it is one small value")
        }
        Passing::Reference | Passing::Array(_) if let Some(bytes) = object.size => {
            PortKind::Ram { bytes }.because("its extent is declared")
        }

        // What the accesses show.
        _ if suits_wires => PortKind::Wires.because("only its first element is used"),
        _ if uses.iter().all(|it| it.within(largest_ram)) => {
            let end = uses.iter().map(|it| it.offsets.high as u64 + it.size).max().unwrap_or(0);
            let bytes = end.next_multiple_of(element_bytes);
            PortKind::Ram { bytes }.because("its extent was proved from the accesses")
        }
        _ => PortKind::Memory.because("its extent is not known"),
    }
}

/// Whether the accesses through pointers that software stored must be able to see those of `subject`.
fn may_meet_loaded_pointer(context: &Context, subject: Subject) -> bool {
    let Subject { object, uses, .. } = subject;
    let through_loaded_pointers = context.accesses.of(Target::World);
    let is_free_to_move =
        object.aliasing() != Aliasing::Never && InterfaceRequest::of(&object.directives).mode().is_none();
    let both_are_accessed = !uses.is_empty() && !through_loaded_pointers.is_empty();
    let either_is_written = uses.iter().chain(through_loaded_pointers).any(|it| it.writes);
    is_free_to_move && both_are_accessed && either_is_written
}
