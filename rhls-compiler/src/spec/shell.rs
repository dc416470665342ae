//! The standard buses and handshakes of a module: all that a driver or a bus model needs.

use serde::{Deserialize, Serialize};

use crate::spec::interface::Direction;
use crate::spec::signature::Type;

/// What a module with adapters has in place of the plain ports.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shell {
    /// Whether the reset is `ap_rst_n`, which is active low.
    pub reset_low: bool,
    /// How a call starts and ends.
    pub protocol: Protocol,
    /// Under `ap_ctrl_none`, the stream argument that must have a value for a call to start.
    #[serde(default)]
    pub awaits: Option<String>,
    /// The slave that holds the registers.
    pub control: Option<ControlBus>,
    /// The buses to memory.
    pub masters: Vec<Master>,
    /// The port that is not 0 with `ap_done` after a failed call: bit 0 for an error response, bit 1 for an array that
    /// is a stream but was not accessed in order.
    pub error: Option<String>,
}

impl Shell {
    /// Whether calls are started on the control bus, and end with the port `interrupt`.
    pub fn is_commanded(&self) -> bool {
        self.protocol != Protocol::Free && self.control.as_ref().is_some_and(|control| control.id.is_some())
    }
}

/// A block-level protocol of Vitis.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Protocol {
    /// Start, done, idle and ready.
    #[serde(rename = "ap_ctrl_hs")]
    Handshake,
    /// Done also stays high until `ap_continue`.
    #[serde(rename = "ap_ctrl_chain")]
    Chain,
    /// Each call starts as soon as the last has ended.
    #[serde(rename = "ap_ctrl_none")]
    Free,
}

/// A kind of bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    /// AXI4, or AXI4-Lite for control.
    Axi,
    /// Classic Wishbone, addressed in words.
    Wishbone,
}

/// A slave of 32 bits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ControlBus {
    /// Its kind.
    pub family: Family,
    /// Its ports are this, an underscore and the signal's name.
    pub prefix: String,
    /// The width of a byte address.
    pub address_bits: u32,
    /// A hash of the interface and the circuit, which is read in bits 31 to 1 of the register at 4. It is absent if
    /// calls are started on ports.
    pub id: Option<u32>,
    /// The return value.
    pub result: Option<Window>,
    /// What the hardware assumes of the processor.
    #[serde(default)]
    pub layout: Option<DataLayout>,
}

/// How the kernel's data lies in memory, which is little-endian. All is in bytes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DataLayout {
    /// The size of an address.
    pub pointer_bytes: u32,
    /// The size of C's `long`.
    pub long_bytes: u32,
    /// The alignment of a 64-bit integer in a struct.
    pub long_long_align: u32,
    /// That of a `double`.
    pub double_align: u32,
    /// The arguments, shared globals and result that are made of structs.
    pub structs: Vec<NamedType>,
}

/// The type of the elements of an argument.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NamedType {
    /// The argument's, or `ap_return`.
    pub name: String,
    /// With its size and offsets.
    pub ty: Type,
}

/// Bytes on the control bus. Both ends lie in whole words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Window {
    /// The first.
    pub offset: u32,
    /// How many the value has. A wide integer has none for the words of its storage that only extend it.
    pub bytes: u32,
}

impl Window {
    /// The address of the next word.
    pub fn end(self) -> u32 {
        self.offset + self.bytes.next_multiple_of(4)
    }
}

/// A bus to memory.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Master {
    /// Its kind.
    pub family: Family,
    /// Its ports are this, an underscore and the signal's name.
    pub prefix: String,
    /// The width of a byte address.
    pub address_bits: u32,
    /// Bytes in a beat.
    pub beat_bytes: u32,
    /// The kernel's memory ports that share it. On AXI each has its index as its ID.
    pub clients: Vec<Client>,
}

/// One of the kernel's memory ports on a [`Master`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Client {
    /// Bytes in a word of the kernel's.
    pub word_bytes: u32,
    /// Whether the kernel follows pointers that it loads, and so may leave its arguments.
    pub follows_pointers: bool,
    /// Whether each access is a transfer of its own.
    #[serde(default)]
    pub volatile: bool,
}

/// How an argument or a shared global is reached through an adapter.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "adapter", rename_all = "snake_case")]
pub enum Adapter {
    /// One element in registers.
    Registers {
        /// The value at the start of the call.
        input: Option<Window>,
        /// What the call has stored, if bit 0 of the next word says so. Reading that word clears it.
        output: Option<Window>,
        /// Whether the kernel reads and writes them while it runs. Its stores then change the input too.
        #[serde(default)]
        live: bool,
    },
    /// An array in a RAM that the control bus reaches too.
    Buffer {
        /// Its bytes.
        window: Window,
        /// Whether the kernel writes it.
        is_written: bool,
        /// Whether the kernel expects software to change it during a call.
        #[serde(default)]
        volatile: bool,
    },
    /// Memory behind a master.
    Pointer {
        /// Where its byte address is given.
        address: Address,
        /// An index into [`Shell::masters`] and one into its clients; none if the kernel uses only the address.
        client: Option<(usize, usize)>,
    },
    /// Elements that pass one at a time.
    Handshake {
        /// The directive's mode.
        mode: String,
        /// Whether they are all those of an array, in order. If not, at most one passes each way in a call.
        is_array: bool,
        /// Towards the kernel.
        input: Option<Lane>,
        /// From the kernel.
        output: Option<Lane>,
    },
    /// A stream argument. An element passes in a cycle when `valid` and `ready` are both high. One that is absent
    /// counts as high.
    Stream {
        /// The directive's mode.
        mode: String,
        /// Which way the elements go.
        direction: Direction,
        /// The parts of an element.
        signals: Vec<Signal>,
        /// From the sender.
        valid: Option<String>,
        /// From the receiver.
        ready: Option<String>,
        /// How many elements can wait in registers between the port and the kernel.
        #[serde(default)]
        holds: u32,
        /// Whether the kernel asks if the stream is empty or full.
        tested: bool,
    },
}

/// Some bits of a stream's element, in the low bits of a port.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Signal {
    /// Its name.
    pub port: String,
    /// The first of them.
    pub offset: u32,
    /// How many.
    pub bits: u32,
    /// Where they start in the port, if that carries several members.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub port_offset: Option<u32>,
}

impl Adapter {
    /// A few words for a table of arguments.
    pub fn describe(&self, shell: Option<&Shell>) -> String {
        match self {
            Self::Registers { input: None, output: None, .. } => "unused".to_owned(),
            Self::Registers { input, output, .. } => {
                let offsets: Vec<String> = input.iter().chain(output).map(|it| format!("{:#x}", it.offset)).collect();
                format!("register at {}", offsets.join(" and "))
            }
            Self::Buffer { window, .. } => format!("buffer at {:#x}", window.offset),
            Self::Pointer { address, client } => {
                let master = client.zip(shell).map_or("address", |((master, _), shell)| &shell.masters[master].prefix);
                match address {
                    Address::Register(window) => format!("{master}, given at {:#x}", window.offset),
                    Address::Port(_) => master.to_owned(),
                }
            }
            Self::Handshake { mode, .. } | Self::Stream { mode, .. } => mode.clone(),
        }
    }
}

/// Where the address of an [`Adapter::Pointer`] is given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Address {
    /// On the control bus.
    Register(Window),
    /// On this input.
    Port(String),
}

/// An element passes in a cycle when `valid` and `ready` are both high. One that is absent counts as high.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lane {
    /// The element.
    pub data: String,
    /// From the sender.
    pub valid: Option<String>,
    /// From the receiver.
    pub ready: Option<String>,
}
