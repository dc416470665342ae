//! First-in, first-out queues, as rings in a RAM.

use super::{Net, flags};
use crate::base::bits::{Bits, index_width};
use crate::base::logic::Scope;
use crate::netlist::{Netlist, Ram, RamWrite, Style};

/// Pointers have one bit more than an address, which tells a full ring from an empty one.
pub(crate) struct Ring<'a> {
    name: &'a str,
    address_width: u32,
}

/// A word on its way into a queue.
#[derive(Clone, Copy)]
pub(crate) struct Arrival {
    pub(crate) valid: Net,
    pub(crate) word: Net,
}

/// What comes out of a queue.
pub(crate) struct Front {
    pub(crate) word: Net,
    pub(crate) is_empty: Net,
}

/// How full a queue is, in registers.
pub(crate) struct Level {
    pub(crate) count: Net,
    pub(crate) has_any: Net,
}

impl<'a> Ring<'a> {
    pub(crate) fn new(name: &'a str, depth: u64) -> Self {
        Self { name, address_width: index_width(depth) }
    }

    pub(crate) fn depth(&self) -> u64 {
        1 << self.address_width
    }

    /// A pointer that has yet to be driven.
    pub(crate) fn pointer(&self, net: &mut Netlist, role: &str) -> Net {
        net.reset_register(&format!("{}_{role}", self.name), Bits::zero(self.address_width + 1))
    }

    /// A pointer that advances when `moves` is high.
    pub(crate) fn counter(&self, net: &mut Netlist, role: &str, moves: Net) -> Net {
        let pointer = self.pointer(net, role);
        let next = net.add_int(pointer, 1);
        net.drive(pointer, moves, next);
        pointer
    }

    pub(crate) fn level(&self, net: &mut Netlist, arrives: Net, leaves: Net) -> Level {
        let (count, has_any) = (self.pointer(net, "count"), flags::declare(net, &format!("{}_has_any", self.name)));
        let changes = net.xor(arrives, leaves);
        let (more, fewer) = (net.add_int(count, 1), net.add_int(count, -1));
        let next = net.select(arrives, more, fewer);
        net.drive(count, changes, next);
        let is_last = net.eq_int(count, 1);
        let empties = net.and_not(is_last, arrives);
        let stays = net.not(empties);
        net.drive(has_any, changes, stays);
        Level { count, has_any }
    }

    /// The address of the slot that `pointer` points to.
    pub(crate) fn slot(&self, net: &mut Netlist, pointer: Net) -> Net {
        net.resize(pointer, self.address_width)
    }

    /// Adds the RAM, which takes a word at `write`. Gives the one at `read`: at once, or from a block a cycle later.
    pub(crate) fn storage(&self, net: &mut Netlist, style: Style, arrival: Arrival, write: Net, read: Net) -> Net {
        let write_address = self.slot(net, write);
        let read_address = self.slot(net, read);
        let ram = Ram {
            name: self.name.to_owned(),
            scope: Scope::TOP,
            style,
            width: net.width(arrival.word),
            depth: self.depth(),
            contents: None,
            writes: vec![RamWrite { enables: arrival.valid, address: write_address, data: arrival.word, word: None }],
        };
        let ram = net.rams.push(ram);
        let enable = if matches!(style, Style::Block | Style::RegisteredBlock) { Some(net.flag(true)) } else { None };
        net.read(ram, read_address, enable)
    }

    /// Builds a queue that is never full, and whose oldest word is dropped when it `leaves`.
    pub(crate) fn build(&self, net: &mut Netlist, arrival: Arrival, leaves: Net) -> Front {
        let head = self.counter(net, "head", leaves);
        let tail = self.counter(net, "tail", arrival.valid);
        let word = self.storage(net, Style::Lut, arrival, tail, head);
        let past_head = net.add_int(head, 1);
        let is_last = net.eq(past_head, tail);
        Front { word, is_empty: self.is_empty(net, arrival.valid, leaves, is_last) }
    }

    /// As [`Self::build`], for a reader that knows when there is a word. Gives the oldest, from a register.
    pub(crate) fn build_with_register(&self, net: &mut Netlist, arrival: Arrival, leaves: Net) -> Net {
        let head = self.counter(net, "head", leaves);
        let tail = self.counter(net, "tail", arrival.valid);
        let past_head = net.add_int(head, 1);
        let second = self.storage(net, Style::Lut, arrival, tail, past_head);
        let is_last = net.eq(past_head, tail);
        let is_empty = self.is_empty(net, arrival.valid, leaves, is_last);

        let has_no_second = net.or(is_empty, is_last);
        let next = net.select(has_no_second, arrival.word, second);
        let changes = net.or(is_empty, leaves);
        net.delayed(&format!("{}_oldest", self.name), changes, next)
    }

    /// From a register, since it may stop a task. `is_last` is high while the queue has one word.
    fn is_empty(&self, net: &mut Netlist, arrives: Net, leaves: Net, is_last: Net) -> Net {
        let has_any = flags::declare(net, &format!("{}_has_any", self.name));
        let changes = net.xor(arrives, leaves);
        let empties = net.and_not(is_last, arrives);
        let stays = net.not(empties);
        net.drive(has_any, changes, stays);
        net.not(has_any)
    }
}
