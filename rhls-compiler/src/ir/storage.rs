//! What holds data: objects as the source has them, and the memories that they become.

use std::sync::Arc;

use cranelift_entity::entity_impl;
use cranelift_entity::packed_option::ReservedValue;
use serde::{Deserialize, Serialize};

use crate::base::Span;
use crate::base::bits::{Bits, index_width};
use crate::ir::layout::Layout;
use crate::spec::directive::{Directive, Request};
use crate::spec::signature::{Passing, Type};

/// The most bytes of one memory inside the module.
pub(crate) const LARGEST_MEMORY: u64 = 16 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ObjectId(u32);
entity_impl!(ObjectId, "o");

/// A variable that has an address.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Object {
    pub(crate) name: String,
    pub(crate) span: Option<Span>,
    /// In bytes, if known.
    pub(crate) size: Option<u64>,
    pub(crate) origin: Origin,
    /// For an array, the bytes from one element to the next in each dimension, the outermost first.
    pub(crate) strides: Vec<u64>,
    pub(crate) directives: Vec<Directive>,
    /// For one of the caller's, once memory is in words.
    pub(crate) exposure: Option<Exposure>,
    /// Whether it is a buffer that the source does not have, so that no directive can name it.
    pub(crate) is_added: bool,
    /// Whether it is a table of what differs between the iterations of a rolled loop, which the report leaves out.
    pub(crate) only_steers: bool,
    /// The ports of its RAM, if the planner has fixed them.
    pub(crate) porting: Option<Porting>,
    /// Why it has that exposure, as the report says it.
    pub(crate) reason: String,
    /// Whether its memory port only stands for a handshake, which takes or gives its elements in order.
    pub(crate) is_sequence: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Origin {
    #[default]
    Local,
    /// A global that only the kernel uses. `pointers` gives the offset, object and distance of each address in it.
    Static {
        bytes: Arc<[u8]>,
        pointers: Vec<(u64, ObjectId, i64)>,
        /// Its symbol, if optimisation cannot have changed what its bytes mean.
        symbol: Option<String>,
    },
    /// Storage of the caller's.
    Outside { owner: Owner, ty: Type, passing: Passing, aliasing: Aliasing },
}

/// What is known of whether one of the caller's objects overlaps another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Aliasing {
    /// The source rules it out: it is a copy, a Rust reference, or `restrict`.
    Never,
    /// LLVM has been told that it does not, which is still to be checked if it gets a memory port.
    AssumedAbsent,
    /// Nothing has been assumed.
    Possible,
    /// It is marked `may_alias`, and shares a memory port with the others that are.
    Declared,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Owner {
    Argument(usize),
    Result,
    /// A shared global, by symbol.
    Global(String),
}

/// How one of the caller's objects meets the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Exposure {
    /// If the wires are live, a [`MemoryKind::RamPort`] of one word stands for them.
    Wires,
    Ram(MemoryId),
    /// An address input, and a bus unless only the address is used.
    Memory(Option<MemoryId>),
    Stream,
}

impl Object {
    /// The contents of a static at power-up.
    pub(crate) fn initial_bytes(&self, layout: &Layout, pointer_width: u32) -> Option<Vec<u8>> {
        let Origin::Static { bytes, pointers, .. } = &self.origin else { return None };
        let mut bytes = bytes.to_vec();
        for &(offset, target, distance) in pointers {
            let address = Bits::signed(pointer_width, layout.base(target) as i128 + i128::from(distance)).to_bytes();
            bytes[offset as usize..][..address.len()].copy_from_slice(&address);
        }
        Some(bytes)
    }

    /// The greatest depth that a `stream` directive gives it; 0 if none does.
    pub(crate) fn stated_depth(&self) -> u64 {
        let depths = self.directives.iter().filter_map(|directive| match directive.request {
            Request::Stream { depth } => depth,
            _ => None,
        });
        depths.max().unwrap_or(0).into()
    }

    pub(crate) fn aliasing(&self) -> Aliasing {
        match self.origin {
            Origin::Outside { aliasing, .. } => aliasing,
            Origin::Local | Origin::Static { .. } => Aliasing::Never,
        }
    }

    /// Which of the caller's it is.
    pub(crate) fn owner(&self) -> Option<&Owner> {
        match &self.origin {
            Origin::Outside { owner, .. } => Some(owner),
            Origin::Local | Origin::Static { .. } => None,
        }
    }

    /// Whether it has an address in software.
    pub(crate) fn has_address_outside(&self) -> bool {
        self.passing().is_some_and(|passing| !matches!(passing, Passing::Value | Passing::Stream))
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
#[derive(Clone, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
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
    /// The words after a reset, if its contents last from call to call. If they stop short, the last is zero, as are the rest.
    pub(crate) contents: Option<Arc<[Bits]>>,
    /// Whether it is the caller's, and some access of it is volatile or atomic. All are then treated so.
    pub(crate) is_volatile: bool,
    /// Whether a directive has chosen its kind.
    pub(crate) is_bound: bool,
    pub(crate) porting: Porting,
    /// For a RAM of the caller's, the cycles that a read takes. For a bus, those that the schedule expects it to take.
    pub(crate) latency: u32,
    /// For a bus behind an AXI master, the cycles that a read waits for others to join its burst.
    pub(crate) gather: u32,
    /// For the bus of a sequence of structs, the size of one. A word is then a struct and padding, and an index its number.
    pub(crate) element_bytes: Option<u32>,
    /// Whether it is a RAM of the caller's that is addressed in bytes.
    pub(crate) is_byte_addressed: bool,
    /// Whether it has an access that is not proved to stay within it.
    pub(crate) may_overrun: bool,
    /// How it is to be split, or has been.
    pub(crate) banking: Option<Banking>,
    /// Whether its banks are, or are to be, the lanes of one memory of wider words.
    pub(crate) is_reshaped: bool,
    /// Once it is split, the memories that take its accesses.
    pub(crate) banks: Vec<MemoryId>,
    /// For the reading side of a ping-pong buffer, the writing side, whose words it has.
    pub(crate) writer: Option<MemoryId>,
}

/// What the ports of a RAM may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Porting {
    /// One port reads and writes.
    Single,
    /// Two ports read and write.
    TrueDual,
    /// Port 0 only reads, and port 1 only writes.
    SimpleDual,
    /// Two ports read, and port 0 also writes.
    FirstWrites,
    /// Two ports read, and port 1 also writes.
    SecondWrites,
    /// Each port has just these signals, whether it uses them or not.
    Fixed([PortUse; 2]),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct PortUse {
    pub(crate) reads: bool,
    pub(crate) writes: bool,
}

impl Porting {
    pub(crate) fn uses(self) -> [PortUse; 2] {
        let none = PortUse { reads: false, writes: false };
        let reads = PortUse { reads: true, writes: false };
        let writes = PortUse { reads: false, writes: true };
        let both = PortUse { reads: true, writes: true };
        match self {
            Self::Single => [both, none],
            Self::TrueDual => [both, both],
            Self::SimpleDual => [reads, writes],
            Self::FirstWrites => [both, reads],
            Self::SecondWrites => [reads, both],
            Self::Fixed(uses) => uses,
        }
    }
}

/// Runs of `run` words are dealt out in turn to `count` banks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Banking {
    pub(crate) run: u64,
    pub(crate) count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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

impl Default for Memory {
    fn default() -> Self {
        Self::new(String::new(), ObjectId::reserved_value(), MemoryKind::BlockRam, 0, 0)
    }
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
            is_volatile: false,
            is_bound: false,
            porting: Porting::TrueDual,
            latency: 1,
            gather: 0,
            element_bytes: None,
            is_byte_addressed: false,
            may_overrun: false,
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
        let [_, second] = self.porting.uses();
        if second == PortUse::default() || self.kind == MemoryKind::Bus { 1 } else { 2 }
    }

    pub(crate) fn address_width(&self) -> u32 {
        index_width(self.depth)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ChannelId(u32);
entity_impl!(ChannelId, "c");

/// A queue between two parts of the kernel, or between it and the outside.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Channel {
    pub(crate) name: String,
    pub(crate) kind: ChannelKind,
    pub(crate) width: u32,
    /// The fewest values that it must hold.
    pub(crate) slots: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
    /// The slots of a stream that states none.
    pub(crate) const USUAL_SLOTS: u64 = 2;
    pub(crate) const MOST_SLOTS: u64 = 1 << 16;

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
