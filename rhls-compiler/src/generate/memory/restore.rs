//! Gives the statics that are in RAMs their initial contents again after a reset.
//!
//! A RAM has no reset of its own, so a counter sweeps all such RAMs at once, a word in each cycle, and no call starts
//! meanwhile. They have their contents at power-up, so a reset starts a sweep only if a call has run since the last one.
//! Nothing resets the sweep itself: it goes on through any further reset.

use std::sync::Arc;

use crate::base::bits::{Bits, index_width};
use crate::base::logic::Scope;
use crate::device::LUT_BITS;
use crate::generate::interface::Handshake;
use crate::generate::{Net, flags};
use crate::ir::{Graph, Memory, MemoryKind, Op};
use crate::netlist::{Netlist, Ram, Style};
use crate::plan::thresholds::MOST_LUTS_OF_TABLE;

pub(crate) struct Sweep {
    is_active: Net,
    /// The word that it is at, which is 0 between sweeps.
    count: Net,
    /// That of the next cycle.
    next_count: Net,
    cycles: u64,
}

/// What a sweep writes to one RAM.
pub(super) struct Restoring {
    /// High while the sweep has the port.
    pub(super) is_active: Net,
    pub(super) enable: Net,
    pub(super) address: Net,
    pub(super) word: Net,
}

/// Whether a memory that the kernel writes needs the sweep.
fn needs_sweep(memory: &Memory) -> bool {
    memory.contents.is_some() && matches!(memory.kind, MemoryKind::LutRam | MemoryKind::BlockRam)
}

/// The depth of the deepest RAM that needs the sweep.
fn longest_sweep(graph: &Graph) -> Option<u64> {
    let written = graph.operations().filter_map(|(_, op)| match op {
        Op::Store(memory, _) => Some(&graph.tables.memories[*memory]),
        _ => None,
    });
    written.filter(|memory| needs_sweep(memory)).map(|memory| memory.depth).max()
}

impl Sweep {
    /// Builds the sweep if a RAM needs one, and makes the start of `handshake` wait for it.
    pub(crate) fn build(net: &mut Netlist, graph: &Graph, handshake: &mut Handshake) -> Option<Self> {
        let cycles = longest_sweep(graph)?;
        let is_active = net.lasting_register("restoring", Bits::zero(1));
        let count = net.lasting_register("restored", Bits::zero(index_width(cycles)));
        let is_last = net.eq_int(count, cycles - 1);
        let ends = net.and(is_active, is_last);
        let mut following = net.add_int(count, 1);
        let wraps_by_itself = cycles == 1 << net.width(count);
        if !wraps_by_itself {
            following = net.select_int(is_last, 0, following);
        }
        net.drive(count, is_active, following);

        handshake.start = net.and_not(handshake.start, is_active);
        let is_dirty = flags::declare(net, "dirty");
        let one = net.flag(true);
        net.drive(is_dirty, handshake.start, one);
        let reset = net.reset();
        let begins = net.and(reset, is_dirty);
        let changes = net.or(begins, ends);
        net.drive(is_active, changes, begins);

        let next_count = net.select(is_active, following, count);
        Some(Self { is_active, count, next_count, cycles })
    }

    pub(crate) fn cycles(&self) -> u64 {
        self.cycles
    }

    /// What the sweep writes to `memory`, which the kernel writes too. A RAM that is shorter than the sweep gets its
    /// words several times.
    pub(super) fn write_to(&self, net: &mut Netlist, memory: &Memory) -> Option<Restoring> {
        if !needs_sweep(memory) {
            return None;
        }
        let words = memory.contents.as_ref()?;
        let is_active = self.is_active;
        let address = net.resize(self.count, memory.address_width());
        if let Some(word) = uniform_word(words, memory.depth) {
            return Some(Restoring { is_active, enable: is_active, address, word: net.constant(word.clone()) });
        }
        let word = self.read_rom(net, memory, words, address);
        // Synthesis may let a write past the end land on any word.
        let is_inside = self.is_inside(net, memory, address);
        Some(Restoring { is_active, enable: net.and(is_active, is_inside), address, word })
    }

    /// Adds a ROM with the initial `words` of `memory`, and gives the one for `address`.
    fn read_rom(&self, net: &mut Netlist, memory: &Memory, words: &Arc<[Bits]>, address: Net) -> Net {
        // The ROM leaves out the zeros at the end.
        let used = words.iter().rposition(|word| !word.is_zero()).map_or(0, |last| last as u64 + 1);
        let address_width = index_width(used);
        let word_bits = words.iter().map(Bits::significant).max().unwrap_or(0);
        let style =
            if used * u64::from(word_bits) <= MOST_LUTS_OF_TABLE * LUT_BITS { Style::Logic } else { Style::Block };
        let rom = net.rams.push(Ram {
            name: format!("{}_initial", memory.name),
            scope: Scope::TOP,
            style,
            width: memory.width,
            depth: memory.depth.min(1 << address_width),
            contents: Some(words.clone()),
            writes: Vec::new(),
        });
        let word = if style == Style::Block {
            // A block takes a cycle to read.
            let next = net.resize(self.next_count, address_width);
            let always = net.flag(true);
            net.read(rom, next, Some(always))
        } else {
            let index = net.resize(self.count, address_width);
            net.read(rom, index, None)
        };
        let high_bits = net.above(address, address_width);
        let is_past_rom = net.nonzero(high_bits);
        net.select_int(is_past_rom, 0, word)
    }

    fn is_inside(&self, net: &mut Netlist, memory: &Memory, address: Net) -> Net {
        let width = memory.address_width();
        let address = net.resize(address, width + 1);
        let depth = net.int(width + 1, memory.depth);
        let is_always_inside = memory.depth == self.cycles || memory.depth == 1 << width;
        if is_always_inside { net.flag(true) } else { net.ult(address, depth) }
    }
}

/// The word that fills the whole memory, if there is one. Those past the end of `words` are zero.
fn uniform_word(words: &[Bits], depth: u64) -> Option<&Bits> {
    let first = &words[0];
    let is_complete = words.len() as u64 >= depth;
    let is_uniform = words.iter().all(|word| word == first) && (is_complete || first.is_zero());
    is_uniform.then_some(first)
}
