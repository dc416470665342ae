//! What a board says about each of its kernels. `board/directory.rs` of `cargo-rhls` writes it.

use super::frames::words;

/// "rhl", and the version of the format.
const MAGIC: u32 = 0x7268_6c01;
pub(super) const ENTRY_BYTES: usize = 6 * 4;
pub(super) const PLACE_BYTES: usize = 4 * 4;

const DIRECTORY: u32 = 1 << 28;
const MOST_ENTRIES: u32 = 1 << 18;
const ENTRY_WORDS: u32 = 1024;
const FIRST_TRAP: u32 = 256;
const WATCH: u32 = 1 << 21;

/// The kinds of place, and their flags.
const WINDOW: u8 = 1;
const MEMORY: u8 = 2;
const INPUT_STREAM: u8 = 3;
const OUTPUT_STREAM: u8 = 4;
const HAS_FLAG: u32 = 0x100;
const IS_SIGNED: u32 = 0x200;
const IS_KEPT: u32 = 0x400;

/// Where the entry of the kernel `id` is, if the board has one.
pub(super) fn entry_address(id: u64) -> u32 {
    DIRECTORY + id as u32 % MOST_ENTRIES * ENTRY_WORDS
}

/// The word that says which of the program's traps the board's `site` is, counted from 1. None if it has no word.
pub(super) fn trap_address(id: u64, site: u32) -> Option<u32> {
    (FIRST_TRAP + site < ENTRY_WORDS).then(|| entry_address(id) + FIRST_TRAP + site)
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    /// The address of the kernel's control bus.
    pub(super) control: u32,
    pub(super) never_returns: bool,
    /// Whether it goes on serving its streams between calls.
    pub(super) is_lasting: bool,
    pub(super) memory_bytes: u32,
}

impl Entry {
    /// None unless it is that of the kernel `id`.
    pub(super) fn read(bytes: &[u8], id: u64) -> Option<Self> {
        let [magic, low, high, control, flags, memory_bytes] = words(bytes);
        let entry = Self { control, never_returns: flags & 1 != 0, is_lasting: flags & 2 != 0, memory_bytes };
        (magic == MAGIC && u64::from(high) << 32 | u64::from(low) == id).then_some(entry)
    }

    /// The address of the circuit that counts the kernel's cycles, and resets it.
    pub(super) fn watch(self) -> u32 {
        self.control + WATCH
    }
}

/// Where an argument goes.
#[derive(Clone, Copy, Debug)]
pub(super) enum Place {
    Nowhere,
    /// Registers or a buffer. The word after the output may say whether the call has stored it.
    Window {
        input: Option<u32>,
        output: Option<u32>,
        bytes: usize,
        has_flag: bool,
        is_signed: bool,
        /// Whether the kernel counts on the input to stay as it was at its start.
        is_kept: bool,
    },
    /// The board's memory, at the address that is written to a register of so many `words`.
    Memory {
        register: u32,
        words: usize,
    },
    /// A queue, of elements of so many bytes.
    InputStream {
        address: u32,
        size: usize,
    },
    OutputStream {
        address: u32,
        size: usize,
    },
}

impl Place {
    pub(super) fn read(bytes: &[u8]) -> Self {
        let [kind, input, output, bytes] = words(bytes);
        let (bytes, stated) = (bytes as usize, |address: u32| (address != 0).then_some(address));
        let [has_flag, is_signed, is_kept] = [HAS_FLAG, IS_SIGNED, IS_KEPT].map(|flag| kind & flag != 0);
        match kind as u8 {
            WINDOW => {
                Self::Window { input: stated(input), output: stated(output), bytes, has_flag, is_signed, is_kept }
            }
            MEMORY => Self::Memory { register: input, words: bytes / 4 },
            INPUT_STREAM => Self::InputStream { address: input, size: bytes },
            OUTPUT_STREAM => Self::OutputStream { address: output, size: bytes },
            _ => Self::Nowhere,
        }
    }
}
