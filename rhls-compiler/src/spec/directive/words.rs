//! The words that options take, as enums. Each is read once, with its directive.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::did_you_mean;

/// An enum whose variants are written as these words, in directives, in messages and in a graph's text.
macro_rules! words {
    ($(#[$comment:meta])* $visibility:vis enum $name:ident { $($variant:ident = $word:literal,)* }) => {
        $(#[$comment])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        $visibility enum $name {
            $(#[doc = concat!("`", $word, "`")] $variant,)*
        }

        impl $name {
            pub(crate) const WORDS: &[&str] = &[$($word),*];

            pub(crate) fn from_word(word: &str) -> Option<Self> {
                match word {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(Self::WORDS[*self as usize])
            }
        }

        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                let word = String::deserialize(deserializer)?;
                Self::from_word(&word).ok_or_else(|| serde::de::Error::unknown_variant(&word, Self::WORDS))
            }
        }
    };
}

words! {
    /// The ports that an `interface` directive asks for.
    pub enum InterfaceMode {
        Auto = "ap_auto",
        Wires = "ap_none",
        Stable = "ap_stable",
        Valid = "ap_vld",
        Acknowledge = "ap_ack",
        Handshake = "ap_hs",
        OutputValid = "ap_ovld",
        Fifo = "ap_fifo",
        Ram = "ap_memory",
        MemoryPort = "ap_bus",
        ByteRam = "bram",
        AxiStream = "axis",
        AxiSlave = "s_axilite",
        AxiMaster = "m_axi",
        WishboneSlave = "s_wishbone",
        WishboneMaster = "m_wishbone",
        ControlHandshake = "ap_ctrl_hs",
        ControlChain = "ap_ctrl_chain",
        ControlNone = "ap_ctrl_none",
    }
}

words! {
    /// The signals of an AXI4-Stream port that pass through registers: forward `TVALID` and the data, in reverse `TREADY`.
    pub enum RegisterMode {
        Forward = "forward",
        Reverse = "reverse",
        Both = "both",
        Off = "off",
    }
}

words! {
    /// What the ports of a memory can do.
    pub enum StorageType {
        SinglePortRam = "ram_1p",
        DualPortRam = "ram_2p",
        SimpleDualPortRam = "ram_s2p",
        TrueDualPortRam = "ram_t2p",
        MultiReadRam = "ram_1wnr",
        SinglePortRom = "rom_1p",
        DualPortRom = "rom_2p",
        MultiPortRom = "rom_np",
    }
}

impl StorageType {
    pub(crate) fn is_rom(self) -> bool {
        matches!(self, Self::SinglePortRom | Self::DualPortRom | Self::MultiPortRom)
    }
}

/// A word that names no [`StorageType`]. It is kept, since it is an error in a RAM of the caller's and else a warning.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnknownStorage(pub(super) String);

impl UnknownStorage {
    pub(crate) fn advice(&self) -> String {
        did_you_mean(&self.0, StorageType::WORDS.iter().copied())
    }
}

impl fmt::Display for UnknownStorage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "there is no memory of type `{}`", self.0)
    }
}

words! {
    /// What each member of a struct on a port is padded to.
    pub enum Packing {
        Bits = "bit",
        Bytes = "byte",
    }
}

words! {
    /// What a memory is made of.
    pub enum MemoryStyle {
        BlockRam = "bram",
        LutRam = "lutram",
    }
}

words! {
    /// What an operator is made of.
    pub enum OperatorStyle {
        Dsp = "dsp",
        Fabric = "fabric",
    }
}

words! {
    /// An operation that `allocation` and `bind_op` can name.
    pub enum Operation {
        Add = "add",
        Subtract = "sub",
        Multiply = "mul",
        Divide = "div",
        Remainder = "rem",
        SignedDivide = "sdiv",
        SignedRemainder = "srem",
        UnsignedDivide = "udiv",
        UnsignedRemainder = "urem",
        FloatAdd = "fadd",
        FloatSubtract = "fsub",
        FloatMultiply = "fmul",
        FloatDivide = "fdiv",
        FloatRoot = "fsqrt",
        DoubleAdd = "dadd",
        DoubleSubtract = "dsub",
        DoubleMultiply = "dmul",
        DoubleDivide = "ddiv",
        DoubleRoot = "dsqrt",
    }
}

impl Operation {
    /// Whether it runs on an adder of integers, which is never shared.
    pub(crate) fn is_sum(self) -> bool {
        matches!(self, Self::Add | Self::Subtract)
    }

    /// Whether it runs on a divider of integers.
    pub(crate) fn is_division(self) -> bool {
        use Operation::*;
        matches!(self, Divide | Remainder | SignedDivide | SignedRemainder | UnsignedDivide | UnsignedRemainder)
    }

    /// Whether it can be built in that way. A product of floats takes the DSP blocks that the device has.
    pub(super) fn can_be(self, style: OperatorStyle) -> bool {
        match self {
            Self::Multiply => true,
            Self::FloatMultiply | Self::DoubleMultiply => false,
            _ => style == OperatorStyle::Fabric,
        }
    }
}

words! {
    /// An option that may have no effect even where its directive has one.
    pub(crate) enum Key {
        Autorestart = "autorestart",
        Bundle = "bundle",
        Depth = "depth",
        Implementation = "impl",
        Latency = "latency",
        Offset = "offset",
        ReadBurst = "max_read_burst_length",
        ReadsOutstanding = "num_read_outstanding",
        Register = "register",
        RegisterMode = "register_mode",
        StorageType = "storage_type",
        Width = "max_widen_bitwidth",
        WriteBurst = "max_write_burst_length",
        WritesOutstanding = "num_write_outstanding",
    }
}

/// The `offset` of an `interface` directive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Offset {
    /// A master's address is a register on the control bus.
    Slave,
    /// A master's address is an input.
    Direct,
    /// A master has a memory to itself.
    Off,
    /// Where an argument is on the control bus.
    Address(u32),
}

impl Offset {
    pub(super) fn from_word(word: &str) -> Option<Self> {
        match word {
            "slave" => Some(Self::Slave),
            "direct" => Some(Self::Direct),
            "off" => Some(Self::Off),
            _ => match word.strip_prefix("0x") {
                Some(digits) => u32::from_str_radix(digits, 16).ok().map(Self::Address),
                None => word.parse().ok().map(Self::Address),
            },
        }
    }
}

impl fmt::Display for Offset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Slave => f.write_str("slave"),
            Self::Direct => f.write_str("direct"),
            Self::Off => f.write_str("off"),
            Self::Address(address) => write!(f, "{address:#x}"),
        }
    }
}

impl Packing {
    /// The bits that a member of `bits` takes.
    pub(crate) fn width(self, bits: u32) -> u32 {
        if self == Self::Bytes { bits.next_multiple_of(8) } else { bits }
    }
}
