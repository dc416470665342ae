//! The operations of the graph.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ChannelId, FootprintId, MemoryId, ObjectId, Piece};
use crate::base::logic::{Extension, Scope};
use crate::operator::Operator;

/// The operations beyond combinational logic. Each comment lists the inputs.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Op {
    /// An input port, steady for the whole call: the value or the address of an object outside.
    Input(ObjectId),
    /// A loop's variable or a function's parameter.
    Variable,
    /// Guard, then the first value of each variable. Runs the region at least once.
    Loop(Scope),
    /// Guard, then the value of each parameter.
    Call(Scope),
    /// A loop or call, and a value inside it: what that was when the region ended.
    Final,
    /// The operands of arithmetic that may take several cycles.
    Operator(Operator),
    /// The operands of the user's own module, which takes new ones in every cycle.
    Module { name: Arc<str>, latency: u32 },
    /// Guard, then one value for each conversion. Exists only in simulation.
    Print(Arc<[Piece]>),
    /// Guard, value. Waits for room.
    Push(ChannelId),
    /// Guard. Waits for a value.
    Pop(ChannelId),
    /// Guard. Gives the answer.
    Test(ChannelId, Question),
    /// Guard. Drops what the channel holds.
    Clear(ChannelId),
    /// Guard, trap site. Ends the call, whichever tasks are running.
    Abort,
    /// Guard. The earlier accesses of channels and of the caller's memory are complete before any later one starts.
    Fence,

    // Memory as bytes, which `memory::lower` replaces.
    /// The address of an object.
    Base(ObjectId),
    /// A pointer and a distance. The result addresses the same object.
    Offset,
    /// A pointer, and a strobe for each byte of an aligned block. A read or a write at the result is of the block that
    /// the pointer is in, and only of the bytes whose strobes are set. At least one is.
    Block,
    /// Guard, address.
    Read(Access),
    /// Guard, address, value.
    Write(Access),
    /// Guard, destination, source, length. They may overlap if `overlaps`.
    Copy { align: u32, overlaps: bool, volatile: bool },
    /// Guard, destination, byte, length.
    Fill { align: u32, volatile: bool },

    // Memory as words.
    /// Guard, index, byte strobes.
    Load(MemoryId, Option<FootprintId>),
    /// Guard, index, byte strobes, word.
    Store(MemoryId, Option<FootprintId>),
    /// As a load from a bus, but the word goes to a channel, and nothing waits for it.
    Fetch(MemoryId, Option<FootprintId>, ChannelId),
    /// An index into a constant table made of logic.
    Lookup(MemoryId),
}

/// What a test asks of a channel.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Question {
    /// Whether it is empty, once all that comes earlier in the same process has filled it.
    Empty,
    /// Whether a push might have to wait. Only a port or a channel between processes is asked.
    Full,
    /// How many values it holds. Only a channel between processes is asked.
    Size,
}

impl Question {
    /// That of the answer.
    pub(crate) fn width(self) -> u32 {
        if self == Self::Size { 32 } else { 1 }
    }
}

/// What the source promises of a read or a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Access {
    /// The address is a multiple of this.
    pub(crate) align: u32,
    /// The value is, or holds, a pointer.
    pub(crate) pointer: bool,
    /// It must happen, once and in its turn, if the memory is the caller's.
    pub(crate) volatile: bool,
}

impl Extension for Op {
    const HOISTS: bool = true;
}

impl Op {
    /// Whether the first input is a guard, and the node's place in program order matters.
    pub(crate) fn is_effect(&self) -> bool {
        !matches!(
            self,
            Op::Input(_)
                | Op::Variable
                | Op::Final
                | Op::Operator(_)
                | Op::Module { .. }
                | Op::Base(_)
                | Op::Offset
                | Op::Block
                | Op::Lookup(_)
        )
    }

    /// The region that this enters.
    pub(crate) fn region(&self) -> Option<Scope> {
        match self {
            Op::Loop(region) | Op::Call(region) => Some(*region),
            _ => None,
        }
    }

    /// The memory that this loads from or stores to.
    pub(crate) fn memory(&self) -> Option<MemoryId> {
        match self {
            Op::Load(memory, _) | Op::Store(memory, _) | Op::Fetch(memory, ..) => Some(*memory),
            _ => None,
        }
    }

    /// The channel that this puts a value in.
    pub(crate) fn fills(&self) -> Option<ChannelId> {
        match self {
            Op::Push(channel) | Op::Fetch(.., channel) => Some(*channel),
            _ => None,
        }
    }

    /// The channel that this uses in any way.
    pub(crate) fn channel(&self) -> Option<ChannelId> {
        match self {
            Op::Pop(channel) | Op::Test(channel, _) | Op::Clear(channel) => Some(*channel),
            _ => self.fills(),
        }
    }
}
