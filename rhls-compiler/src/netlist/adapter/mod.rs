//! The adapters for buses and handshakes: modules that are written in Verilog beside this file, and their parameters.

use std::collections::BTreeSet;

macro_rules! sources {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!($name, ".v")))),*] };
}

/// Each defines the module `rhls__NAME`.
const SOURCES: &[(&str, &str)] = sources!(
    "access" "arbiter" "axi_master" "axi_port" "axi_reader" "axi_slave" "axi_volatile_port" "axi_writer" "buffer"
    "buffer_bank" "call" "choice" "control" "fifo" "give" "history" "input_register" "output_register" "sink" "slice"
    "source" "take" "wishbone_master" "wishbone_port" "wishbone_slave"
);
const PREFIX: &str = "rhls__";
/// Yosys fails on this where the device has no such RAM.
const LUT_RAM: &str = "(* ram_style = \"distributed\" *) ";

/// An adapter with its parameters. Its file says what it does.
#[derive(Clone, Copy)]
pub(crate) enum AdapterModule {
    Access { address_bits: u32, steps: u32 },
    AxiMaster(Master),
    AxiPort(Client, Bursts),
    AxiSlave { address_bits: u32 },
    AxiVolatilePort(Client),
    Buffer(Buffer),
    Call,
    Control { id: u32, is_chained: bool },
    Give { width: u32 },
    InputRegister { words: Words, is_live: bool },
    OutputRegister(Words),
    Sink(Sequence),
    Slice { width: u32, forward: bool, reverse: bool },
    Source { sequence: Sequence, is_volatile: bool },
    Take { width: u32, is_eager: bool, is_registered: bool },
    WishboneMaster(Master),
    WishbonePort(Client),
    WishboneSlave { address_bits: u32 },
}

/// A bus that several memory ports share.
#[derive(Clone, Copy)]
pub(crate) struct Master {
    pub(crate) address_bits: u32,
    pub(crate) beat_bytes: u32,
    pub(crate) clients: u32,
    /// How many of them read, and how many write.
    pub(crate) readers: u32,
    pub(crate) writers: u32,
    pub(crate) id_bits: u32,
}

/// One of the memory ports of a master.
#[derive(Clone, Copy)]
pub(crate) struct Client {
    pub(crate) address_bits: u32,
    pub(crate) beat_bytes: u32,
    pub(crate) word_bytes: u32,
}

/// How a client of an AXI master gathers its words into bursts.
#[derive(Clone, Copy)]
pub(crate) struct Bursts {
    pub(crate) reads: bool,
    pub(crate) writes: bool,
    /// Whether a read must wait for a write of its word that is under way, and a write for a read.
    pub(crate) reads_wait: bool,
    pub(crate) writes_wait: bool,
    /// In beats.
    pub(crate) longest_read: u32,
    pub(crate) longest_write: u32,
    /// The cycles that a read waits for others.
    pub(crate) gather: u32,
    pub(crate) reads_outstanding: u32,
    pub(crate) writes_outstanding: u32,
    /// The address bits of the queues of the words that are awaited, and of the beats that have come.
    pub(crate) word_queue_bits: u32,
    pub(crate) beat_queue_bits: u32,
}

/// Words of 32 bits on the control bus.
#[derive(Clone, Copy)]
pub(crate) struct Words {
    pub(crate) first: u32,
    pub(crate) count: u32,
}

/// An array on the control bus.
#[derive(Clone, Copy)]
pub(crate) struct Buffer {
    /// Their count is a power of two.
    pub(crate) words: Words,
    pub(crate) word_bytes: u32,
    pub(crate) banks: u32,
    pub(crate) run: u64,
    pub(crate) bank_depth: u64,
    pub(crate) address_bits: u32,
    pub(crate) has_one_writer: bool,
}

/// An array whose elements pass in order.
#[derive(Clone, Copy)]
pub(crate) struct Sequence {
    pub(crate) address_bits: u32,
    pub(crate) word_bytes: u32,
    /// The words of an element.
    pub(crate) parts: u32,
    /// The address bits of the words that may be out of order.
    pub(crate) window_bits: u32,
}

/// A parameter of a Verilog module.
pub(super) struct Parameter {
    pub(super) name: &'static str,
    pub(super) value: String,
}

fn number(name: &'static str, value: impl Into<u64>) -> Parameter {
    Parameter { name, value: value.into().to_string() }
}

fn flag(name: &'static str, value: bool) -> Parameter {
    Parameter { name, value: format!("1'b{}", u8::from(value)) }
}

impl AdapterModule {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Access { .. } => "access",
            Self::AxiMaster(_) => "axi_master",
            Self::AxiPort(..) => "axi_port",
            Self::AxiSlave { .. } => "axi_slave",
            Self::AxiVolatilePort(_) => "axi_volatile_port",
            Self::Buffer(_) => "buffer",
            Self::Call => "call",
            Self::Control { .. } => "control",
            Self::Give { .. } => "give",
            Self::InputRegister { .. } => "input_register",
            Self::OutputRegister(_) => "output_register",
            Self::Sink(_) => "sink",
            Self::Slice { .. } => "slice",
            Self::Source { .. } => "source",
            Self::Take { .. } => "take",
            Self::WishboneMaster(_) => "wishbone_master",
            Self::WishbonePort(_) => "wishbone_port",
            Self::WishboneSlave { .. } => "wishbone_slave",
        }
    }

    pub(super) fn parameters(self) -> Vec<Parameter> {
        match self {
            Self::Access { address_bits, steps } => vec![number("ADDRESS", address_bits), number("STEPS", steps)],
            Self::AxiMaster(master) | Self::WishboneMaster(master) => master.parameters().into(),
            Self::AxiPort(client, bursts) => client.parameters().into_iter().chain(bursts.parameters()).collect(),
            Self::AxiSlave { address_bits } | Self::WishboneSlave { address_bits } => {
                vec![number("ADDRESS", address_bits)]
            }
            Self::AxiVolatilePort(client) | Self::WishbonePort(client) => client.parameters().into(),
            Self::Buffer(buffer) => buffer.parameters().into(),
            Self::Call => Vec::new(),
            Self::Control { id, is_chained } => {
                vec![Parameter { name: "ID", value: format!("31'h{id:x}") }, flag("CHAINED", is_chained)]
            }
            Self::Give { width } => vec![number("WIDTH", width)],
            Self::InputRegister { words, is_live } => {
                vec![number("FIRST", words.first), number("WORDS", words.count), flag("LIVE", is_live)]
            }
            Self::OutputRegister(words) => vec![number("FIRST", words.first), number("WORDS", words.count)],
            Self::Sink(sequence) => sequence.parameters().into(),
            Self::Slice { width, forward, reverse } => {
                vec![number("WIDTH", width), flag("FORWARD", forward), flag("REVERSE", reverse)]
            }
            Self::Source { sequence, is_volatile } => {
                sequence.parameters().into_iter().chain([flag("VOLATILE", is_volatile)]).collect()
            }
            Self::Take { width, is_eager, is_registered } => {
                vec![number("WIDTH", width), flag("EAGER", is_eager), flag("REGISTERED", is_registered)]
            }
        }
    }
}

impl Master {
    fn parameters(self) -> [Parameter; 4] {
        [
            number("ADDRESS", self.address_bits),
            number("BEAT", self.beat_bytes),
            number("CLIENTS", self.clients),
            number("ID", self.id_bits),
        ]
    }
}

impl Client {
    fn parameters(self) -> [Parameter; 3] {
        [number("ADDRESS", self.address_bits), number("BEAT", self.beat_bytes), number("WORD", self.word_bytes)]
    }
}

impl Bursts {
    fn parameters(self) -> [Parameter; 11] {
        [
            flag("READS", self.reads),
            flag("WRITES", self.writes),
            flag("READS_WAIT", self.reads_wait),
            flag("WRITES_WAIT", self.writes_wait),
            number("READ_BURST", self.longest_read),
            number("WRITE_BURST", self.longest_write),
            number("GATHER", self.gather),
            number("READS_OUTSTANDING", self.reads_outstanding),
            number("WRITES_OUTSTANDING", self.writes_outstanding),
            number("WORD_BITS", self.word_queue_bits),
            number("BEAT_BITS", self.beat_queue_bits),
        ]
    }
}

impl Buffer {
    fn parameters(self) -> [Parameter; 8] {
        [
            number("FIRST", self.words.first),
            number("SPAN", self.words.count.ilog2()),
            number("WORD", self.word_bytes),
            number("BANKS", self.banks),
            number("RUN", self.run),
            number("DEPTH", self.bank_depth),
            number("BITS", self.address_bits),
            flag("ONE_WRITER", self.has_one_writer),
        ]
    }
}

impl Sequence {
    fn parameters(self) -> [Parameter; 4] {
        [
            number("ADDRESS", self.address_bits),
            number("WORD", self.word_bytes),
            number("PARTS", self.parts),
            number("BITS", self.window_bits),
        ]
    }
}

/// The Verilog of the adapters of these `names` and of those that they instantiate, renamed after the module `top`.
pub(super) fn definitions(mut pending: Vec<&str>, top: &str, has_lut_ram: bool) -> String {
    let mut needed = BTreeSet::new();
    while let Some(wanted) = pending.pop() {
        let &(_, source) = SOURCES.iter().find(|(name, _)| *name == wanted).expect("each adapter has a file");
        if needed.insert(wanted) {
            let names = SOURCES.iter().map(|(name, _)| *name);
            pending.extend(names.filter(|name| source.contains(&format!("  {PREFIX}{name} "))));
        }
    }
    let mut text = String::new();
    for (_, source) in SOURCES.iter().filter(|(name, _)| needed.contains(name)) {
        text += &format!("\n{}", source.replace(PREFIX, &format!("{top}__")));
    }
    if has_lut_ram { text } else { text.replace(LUT_RAM, "") }
}
