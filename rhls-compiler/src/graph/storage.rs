//! What holds data: objects as the source has them, and the memories that they become.

use std::sync::Arc;

use cranelift_entity::entity_impl;

use crate::Span;
use crate::bits::{Bits, index_width};
use crate::directive::Directive;
use crate::memory::Layout;
use crate::signature::{Passing, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ObjectId(u32);
entity_impl!(ObjectId, "o");

/// A variable that has an address.
#[derive(Clone)]
pub(crate) struct Object {
    pub(crate) name: String,
    pub(crate) span: Option<Span>,
    /// In bytes, if known.
    pub(crate) size: Option<u64>,
    pub(crate) origin: Origin,
    /// For an array, the bytes from one element to the next in each dimension, the outermost first.
    pub(crate) strides: Vec<u64>,
    pub(crate) directives: Vec<Directive>,
}

#[derive(Clone)]
pub(crate) enum Origin {
    Local,
    /// A global that only the kernel uses. `pointers` gives the offset, object and distance of each address in it.
    Static {
        bytes: Arc<[u8]>,
        pointers: Vec<(u64, ObjectId, i64)>,
    },
    /// Storage of the caller's.
    Outside {
        owner: Owner,
        ty: Type,
        passing: Passing,
        may_alias: bool,
    },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Argument(usize),
    Result,
    /// A shared global, by symbol.
    Global(String),
}

/// How one of the caller's objects meets the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exposure {
    Wires,
    Ram(MemoryId),
    /// An address input, and a bus unless only the address is used.
    Memory(Option<MemoryId>),
    Stream,
}

impl Object {
    /// The contents of a static at power-up.
    pub(crate) fn initial_bytes(&self, layout: &Layout, pointer_width: u32) -> Option<Vec<u8>> {
        let Origin::Static { bytes, pointers } = &self.origin else { return None };
        let mut bytes = bytes.to_vec();
        for &(offset, target, distance) in pointers {
            let address = Bits::signed(pointer_width, layout.base(target) as i128 + i128::from(distance)).to_bytes();
            bytes[offset as usize..][..address.len()].copy_from_slice(&address);
        }
        Some(bytes)
    }

    /// How the caller passes it, if it is the caller's.
    pub(crate) fn passing(&self) -> Option<Passing> {
        match self.origin {
            Origin::Outside { passing, .. } => Some(passing),
            Origin::Local | Origin::Static { .. } => None,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct MemoryId(u32);
entity_impl!(MemoryId, "m");

/// An array of words.
#[derive(Clone)]
pub(crate) struct Memory {
    pub(crate) name: String,
    /// The object that it holds all or part of; for a bus, the first of them.
    pub(crate) object: ObjectId,
    pub(crate) kind: MemoryKind,
    pub(crate) width: u32,
    /// Zero for a bus.
    pub(crate) depth: u64,
    /// The width of an access's strobes: one for each equal part of a word that can be written alone.
    pub(crate) strobes: u32,
    /// The words at power-up, if its contents last from call to call. If they stop short, the last is zero, as are the rest.
    pub(crate) contents: Option<Arc<[Bits]>>,
    /// Whether a directive has chosen its kind.
    pub(crate) is_bound: bool,
    /// Whether a directive allows it only one port.
    pub(crate) has_one_port: bool,
    /// How it is to be split, or has been.
    pub(crate) banking: Option<Banking>,
    /// Whether its banks are, or are to be, the lanes of one memory of wider words.
    pub(crate) is_reshaped: bool,
    /// Once it is split, the memories that take its accesses.
    pub(crate) banks: Vec<MemoryId>,
    /// For the reading side of a ping-pong buffer, the writing side, whose words it has.
    pub(crate) writer: Option<MemoryId>,
}

/// Runs of `run` words are dealt out in turn to `count` banks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Banking {
    pub(crate) run: u64,
    pub(crate) count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum MemoryKind {
    /// One word, in flip-flops.
    Register,
    /// Read within the cycle; one write port.
    LutRam,
    /// Read in the next cycle; two ports.
    BlockRam,
    /// Constant, and built again for each [`super::Op::Lookup`].
    Table,
    /// As a block RAM, but outside the module.
    RamPort,
    /// Behind a request/response port. The index is the byte address without its low bits.
    Bus,
}

impl Memory {
    pub(crate) fn new(name: String, object: ObjectId, kind: MemoryKind, width: u32, depth: u64) -> Self {
        let (contents, banking, banks) = (None, None, Vec::new());
        Self {
            name,
            object,
            kind,
            width,
            depth,
            strobes: 1,
            contents,
            is_bound: false,
            has_one_port: false,
            banking,
            is_reshaped: false,
            banks,
            writer: None,
        }
    }

    /// Whether others can see its accesses, so that none may be added or left out.
    pub(crate) fn is_outside(&self) -> bool {
        matches!(self.kind, MemoryKind::RamPort | MemoryKind::Bus)
    }

    /// How many accesses it takes in a cycle, whatever their mix.
    pub(crate) fn ports(&self) -> usize {
        if self.has_one_port || self.kind == MemoryKind::Bus { 1 } else { 2 }
    }

    pub(crate) fn address_width(&self) -> u32 {
        index_width(self.depth)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ChannelId(u32);
entity_impl!(ChannelId, "c");

/// A queue between two parts of the kernel, or between it and the outside.
#[derive(Clone)]
pub(crate) struct Channel {
    pub(crate) name: String,
    pub(crate) kind: ChannelKind,
    pub(crate) width: u32,
    /// The fewest values that it must hold.
    pub(crate) slots: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ChannelKind {
    /// What it holds when the call ends is dropped.
    Local,
    /// It keeps its values from call to call.
    Static,
    /// The compiler's own, between the stages of a nest.
    Added,
    /// Tokens for the halves of the ping-pong buffer of this reading side. It holds just its slots.
    Turns(MemoryId),
    /// A stream argument that the kernel reads.
    Input(ObjectId),
    /// One that it writes.
    Output(ObjectId),
}

impl Channel {
    /// The argument that it is.
    pub(crate) fn port(&self) -> Option<ObjectId> {
        match self.kind {
            ChannelKind::Input(object) | ChannelKind::Output(object) => Some(object),
            ChannelKind::Local | ChannelKind::Static | ChannelKind::Added | ChannelKind::Turns(_) => None,
        }
    }

    /// Whether the source has it between two parts of the kernel.
    pub(crate) fn is_own(&self) -> bool {
        matches!(self.kind, ChannelKind::Local | ChannelKind::Static)
    }

    /// Whether the compiler has put it between the stages of a nest.
    pub(crate) fn is_added(&self) -> bool {
        matches!(self.kind, ChannelKind::Added | ChannelKind::Turns(_))
    }

    /// Whether it holds too much for a RAM made of LUTs.
    pub(crate) fn is_deep(&self) -> bool {
        self.slots > 32
    }
}
