//! The ports of a compiled kernel and what each carries: all that a test bench or a driver needs.
//!
//! Every module has `ap_clk`, `ap_rst` (synchronous, active high), `ap_start`, `ap_done`, `ap_idle` and `ap_ready`.
//! The caller raises `ap_start` and holds it and all inputs until the cycle in which `ap_ready` is high. `ap_done` is
//! high for that same cycle, which may be the first, or later in a pipelined kernel. Only then are the result and the
//! trap port valid.
//!
//! A port narrower than its type's storage carries the low bits. Ports are named by their entry in
//! [`Interface::ports`].

use serde::{Deserialize, Serialize};

use crate::base::Span;
use crate::spec::signature::Type;

/// How the module meets the outside.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interface {
    /// The Verilog module's name. Like port names it is a plain identifier, with no double underscore, and no keyword
    /// of Verilog, SystemVerilog or C++.
    pub module: String,
    /// Every port, in order.
    pub ports: Vec<Port>,
    /// The kernel's arguments, in source order.
    pub arguments: Vec<Connection>,
    /// The globals that the kernel shares with software.
    pub globals: Vec<SharedGlobal>,
    /// The request/response memory ports.
    pub buses: Vec<Bus>,
    /// The port of the return value.
    pub result: Option<String>,
    /// The port that gives 0 after a normal return, else the number of the trap site.
    pub trap: Option<String>,
    /// Site `n` is entry `n - 1`.
    pub trap_sites: Vec<TrapSite>,
    /// The standard buses, if directives ask for any. It also says which of the control ports the module has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shell: Option<crate::spec::shell::Shell>,
    /// The queues inside the module.
    #[serde(default)]
    pub queues: Vec<Queue>,
    /// Whether the kernel serves its streams for ever, so that `ap_done` rises only for a trap.
    #[serde(default)]
    pub free_running: bool,
    /// Whether its stages can be at work on several calls, so that `ap_ready` comes before `ap_done`.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub calls_overlap: bool,
    /// The kind of its processes, if the source has any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub processes: Option<Processes>,
    /// Whether a simulation leaves out text that the source prints.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub omits_text: bool,
    /// Whether a trap stops stages that run at the same time, so that what the call has written by then is open.
    #[serde(default)]
    pub imprecise_traps: bool,
    /// The cycles that it takes, after a reset that follows a call, to give the statics in RAMs their initial contents.
    /// A call that is started meanwhile waits.
    #[serde(default)]
    pub reset_cycles: u64,
}

/// How the processes of a kernel start and end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Processes {
    /// A call ends only when they all have.
    Scoped,
    /// Some go on after the call that has started them.
    Tasks,
    /// They go on, and each round of them stands for a call of the source.
    Stages,
}

impl Interface {
    /// Whether the kernel has processes or never returns.
    pub fn is_concurrent(&self) -> bool {
        self.free_running || self.processes.is_some()
    }

    /// The hardware of the arguments, then of the shared globals.
    pub fn connections(&self) -> impl Iterator<Item = &Connection> {
        self.arguments.iter().chain(self.globals.iter().map(|global| &global.connection))
    }

    /// As [`Self::connections`].
    pub fn connections_mut(&mut self) -> impl Iterator<Item = &mut Connection> {
        self.arguments.iter_mut().chain(self.globals.iter_mut().map(|global| &mut global.connection))
    }
}

/// The FIFO of a channel.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Queue {
    /// As in the source, or that of the value which it carries.
    pub name: String,
    /// Whether the compiler has added it.
    pub added: bool,
    /// In bits.
    pub width: u32,
    /// How many values it holds: those asked for, and room for the pipelines at its ends.
    pub depth: u64,
}

/// One port of the module.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Port {
    /// Its Verilog name.
    pub name: String,
    /// As seen from the module.
    pub direction: Direction,
    /// In bits.
    pub width: u32,
}

/// Which way a port points.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    /// Into the module.
    Input,
    /// Out of the module.
    Output,
}

/// The hardware of one argument or shared global.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Connection {
    /// Its name in the source.
    pub name: String,
    /// Its ports.
    pub hardware: Hardware,
    /// Why it got this kind of hardware.
    pub reason: String,
    /// Whether the source promises that it overlaps nothing else.
    #[serde(default)]
    pub restrict: bool,
}

/// A global variable that both the kernel and software use.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SharedGlobal {
    /// Its symbol once the modules are linked.
    pub symbol: String,
    /// The type of the whole variable.
    pub ty: Type,
    /// Its ports.
    pub connection: Connection,
}

/// A way to reach a value that lives outside the module.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Hardware {
    /// One whole element on wires. A value argument always has its input; otherwise unneeded ports are absent.
    Wires {
        /// The value at the start of the call, or if `live` the value now.
        input: Option<String>,
        /// The value to store, in a cycle when `output_valid` is high.
        output: Option<String>,
        /// The write strobe.
        output_valid: Option<String>,
        /// Whether the kernel samples the input and writes the output while it runs. What it has written must then be
        /// at the input from the next cycle on.
        #[serde(default)]
        live: bool,
        /// If `live`, an output that is high in each cycle in which the input is sampled.
        #[serde(default)]
        input_read: Option<String>,
    },
    /// A synchronous RAM outside the module. Word `n` is the bytes from `n * word_bytes`.
    Ram {
        /// Bytes in a word.
        word_bytes: u32,
        /// Words.
        depth: u64,
        /// How many memories it is split into. Word `n` is in bank `n / run % banks`, at index
        /// `n / (run * banks) * run + n % run`.
        banks: u32,
        /// How many words in a row are in the same bank.
        run: u64,
        /// Whether the banks lie side by side in one memory, bank 0 in the lowest bits. Its ports count as bank 0's.
        reshaped: bool,
        /// Whether the source has a volatile or atomic access of it, so that others may change it during a call.
        #[serde(default)]
        volatile: bool,
        /// None, if the kernel never touches the array. Two ports never meet at one word in one cycle unless both read.
        ports: Vec<RamPort>,
    },
    /// Memory behind a request/response port.
    Memory {
        /// The input that gives its byte address.
        address: String,
        /// An index into [`Interface::buses`]; none if the kernel uses only the address.
        bus: Option<usize>,
    },
    /// A standard bus or handshake.
    Adapter(crate::spec::shell::Adapter),
    /// One end of a FIFO outside the module.
    Stream {
        /// None, if the kernel never uses the stream.
        port: Option<StreamPort>,
    },
}

/// A value moves in each cycle when `strobe` is high, which it is only together with `possible`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct StreamPort {
    /// Which way the values go.
    pub direction: Direction,
    /// The oldest value of an input, or the value to write.
    pub data: String,
    /// Input: there is a value, or room for one. It may fall only after a `strobe`, and must not depend on it within
    /// the cycle.
    pub possible: String,
    /// Output.
    pub strobe: String,
    /// Whether the kernel asks if the stream is empty or full, so that its results may depend on timing.
    pub tested: bool,
    /// Only between a core and its adapter: an input that is high while a written value has yet to leave the module.
    #[serde(skip)]
    pub pending: Option<String>,
}

/// One port of a RAM.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RamPort {
    /// The bank that it is a port of.
    pub bank: u32,
    /// The word's index there, above `address_shift` zeros.
    pub address: String,
    /// It is 0, unless the port is addressed in bytes.
    #[serde(default)]
    pub address_shift: u32,
    /// High for a read or a write, and for `latency - 1` cycles after each.
    pub enable: String,
    /// One bit for the word, or one for each byte.
    pub write_enable: Option<String>,
    /// The word to write.
    pub write_data: Option<String>,
    /// The word read.
    pub read_data: Option<String>,
    /// The cycles from a read to its word. If that is 1, the word must stay until the next `enable`.
    #[serde(default = "one_cycle")]
    pub latency: u32,
    /// An output that repeats the module's clock.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clock: Option<String>,
    /// An output that is high while the module is reset.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reset: Option<String>,
}

fn one_cycle() -> u32 {
    1
}

impl RamPort {
    /// The module's ports that make it up.
    pub(crate) fn names(&self) -> impl Iterator<Item = &String> {
        let optional = [&self.write_enable, &self.write_data, &self.read_data, &self.clock, &self.reset];
        [&self.address, &self.enable].into_iter().chain(optional.into_iter().flatten())
    }
}

/// A request/response memory port, shared by the arguments whose pointers the kernel mixes.
///
/// A request is taken in a cycle when `request_valid` and `request_ready` are both high, and holds still until then.
/// Requests take effect in order. Each is answered by one cycle of `read_valid` or `write_done`, in order, one or more
/// cycles later. The module always has room for answers, and waits for them all before `ap_done`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bus {
    /// Bytes in a word: a power of two.
    pub word_bytes: u32,
    /// Whether the kernel follows pointers that it loads, and so may leave its arguments.
    pub follows_pointers: bool,
    /// Whether the source has a volatile or atomic access on it. Each request must then be a transfer of its own.
    #[serde(default)]
    pub volatile: bool,
    /// Output.
    pub request_valid: String,
    /// Input.
    pub request_ready: String,
    /// Output: a byte address, a multiple of `word_bytes`.
    pub address: String,
    /// Output: one bit for each byte of the word that is read or written.
    pub strobe: String,
    /// Absent if the kernel never reads.
    pub read: Option<BusRead>,
    /// Absent if the kernel never writes.
    pub write: Option<BusWrite>,
}

/// The inputs that answer a read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BusRead {
    /// High for one cycle.
    pub read_valid: String,
    /// The word.
    pub read_data: String,
}

/// The ports that only writes need.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BusWrite {
    /// Output: high if the request is a write.
    pub write: String,
    /// Output: the word.
    pub write_data: String,
    /// Input: high for one cycle.
    pub write_done: String,
}

/// A place where the kernel can stop early.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TrapSite {
    /// What went wrong, such as a panic's message.
    pub message: String,
    /// Where.
    pub span: Option<Span>,
}

/// The words in each bank, when `depth` words are dealt out to `banks` banks in runs of `run`.
pub fn bank_depth(depth: u64, banks: u32, run: u64) -> u64 {
    depth.div_ceil(run * u64::from(banks)) * run
}
