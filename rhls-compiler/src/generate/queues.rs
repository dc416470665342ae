//! First-in, first-out queues, as rings in a RAM.

use super::Net;
use crate::bits::{Bits, index_width};
use crate::logic::Scope;
use crate::netlist::{Netlist, Ram, RamWrite, Style};

/// Positions have one bit more than an address, which tells a full ring from an empty one.
pub(super) struct Ring<'a> {
    pub(super) name: &'a str,
    pub(super) bits: u32,
}

impl<'a> Ring<'a> {
    pub(super) fn new(name: &'a str, depth: u64) -> Self {
        Self { name, bits: index_width(depth) }
    }

    pub(super) fn depth(&self) -> u64 {
        1 << self.bits
    }

    /// A position that has yet to be driven.
    pub(super) fn position(&self, net: &mut Netlist, role: &str) -> Net {
        net.reset_register(&format!("{}_{role}", self.name), Bits::zero(self.bits + 1))
    }

    /// A position that advances when `moves` is high.
    pub(super) fn counter(&self, net: &mut Netlist, role: &str, moves: Net) -> Net {
        let position = self.position(net, role);
        let next = net.add_int(position, 1);
        net.drive(position, moves, next);
        position
    }

    /// Adds the RAM, which takes a word at `end`. Gives the one at `read`: at once, or from a block in the next cycle.
    pub(super) fn storage(
        &self,
        net: &mut Netlist,
        style: Style,
        (takes, word): (Net, Net),
        end: Net,
        read: Net,
    ) -> Net {
        let [address, read] = [end, read].map(|position| net.resize(position, self.bits));
        let (name, width, writes) =
            (self.name.to_owned(), net.width(word), vec![RamWrite { enables: takes, address, data: word }]);
        net.rams.push(Ram { name, scope: Scope::TOP, style, width, depth: self.depth(), contents: None, writes });
        let enable = (style == Style::Block).then(|| net.flag(true));
        net.read(net.rams.len() - 1, read, enable)
    }

    /// Builds a queue that is never full. Gives its oldest word, and whether it is empty.
    pub(super) fn build(&self, net: &mut Netlist, arrival: (Net, Net), leaves: Net) -> (Net, Net) {
        let (head, tail) = (self.counter(net, "head", leaves), self.counter(net, "tail", arrival.0));
        (self.storage(net, Style::Lut, arrival, tail, head), net.eq(head, tail))
    }
}
