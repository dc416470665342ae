//! Puts a small queue of LUTs behind a deep queue's block RAM, and moves the oldest words there as soon as they fit.
//!
//! The reader then has no slow RAM in front of it, and a queue of 1,024 words and a few more needs no RAM of 2,048.

use crate::device::tiling::DEEPEST_TILED;
use crate::generate::ring::{Arrival, Ring};
use crate::generate::{Net, flags};
use crate::netlist::{Netlist, Style};

const LEAST_FRONT: u64 = 16;
/// The front is refilled a little after each pop, so these of its slots cannot be counted on.
const REFILLING: u64 = 4;
/// To spare a RAM of twice the size, the front may have one slot for so many of the block's.
const BLOCK_SLOTS_PER_SLOT: u64 = 16;

#[derive(Clone, Copy)]
pub(super) struct Split {
    block: u64,
    front: u64,
    is_registered: bool,
}

/// The pointers of the whole queue.
pub(super) struct Ends {
    pub(super) written: Net,
    pub(super) oldest: Net,
    /// High when the queue is emptied, and where its pointers then go.
    pub(super) cleared: Net,
    pub(super) after_clear: Net,
}

/// What the front gives.
pub(super) struct Head {
    pub(super) word: Net,
    pub(super) readable: Net,
    /// High when `readable` advances.
    pub(super) arrives: Net,
    /// High while a word is on its way to the reader.
    pub(super) is_moving: Net,
}

impl Split {
    /// None if a queue of so many `slots` gains nothing. `is_registered` if the clock needs the block's output register.
    pub(super) fn of(slots: u64, is_registered: bool) -> Option<Self> {
        let (whole, half) = (slots.next_power_of_two(), slots.next_power_of_two() / 2);
        let front = (slots - half + REFILLING).next_power_of_two().max(LEAST_FRONT);
        let split = if front * BLOCK_SLOTS_PER_SLOT <= half {
            Self { block: half, front, is_registered }
        } else {
            is_registered.then_some(Self { block: whole, front: LEAST_FRONT, is_registered })?
        };
        Some(Self { is_registered: is_registered && split.block <= DEEPEST_TILED, ..split })
    }

    pub(super) fn depth(self) -> u64 {
        self.block + self.front - REFILLING
    }

    /// `ring` has the pointers of the whole queue.
    pub(super) fn build(self, net: &mut Netlist, name: &str, ring: &Ring, arrival: Arrival, ends: &Ends) -> Head {
        let (moved, readable) = (ring.pointer(net, "moved"), ring.pointer(net, "seen"));
        let is_block_empty = net.eq(moved, ends.written);
        let in_front = net.sub(moved, ends.oldest);
        let is_front_full = net.bit(in_front, self.front.ilog2());
        let stays = net.or(is_block_empty, is_front_full);
        let moves = net.not(stays);

        let style = if self.is_registered { Style::RegisteredBlock } else { Style::Block };
        let word = Ring::new(name, self.block).storage(net, style, arrival, ends.written, moved);
        let (mut arrives, mut is_moving) = (moves, moves);
        for _ in 0..=u32::from(self.is_registered) {
            let goes_on = net.and_not(arrives, ends.cleared);
            arrives = flags::delayed(net, &format!("{name}_moving"), goes_on);
            is_moving = net.or(is_moving, arrives);
        }
        for (pointer, advances) in [(moved, moves), (readable, arrives)] {
            let (following, changes) = (net.add_int(pointer, 1), net.or(advances, ends.cleared));
            let next = net.select(ends.cleared, ends.after_clear, following);
            net.drive(pointer, changes, next);
        }
        let word = Ring::new(name, self.front).storage(
            net,
            Style::Lut,
            Arrival { valid: arrives, word },
            readable,
            ends.oldest,
        );
        Head { word, readable, arrives, is_moving }
    }
}
