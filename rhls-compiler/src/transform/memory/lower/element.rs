//! Loads and stores a part of a struct, at a port whose words are whole structs.

use std::sync::Arc;

use crate::analysis::linear::Footprints;
use crate::base::bits::Bits;
use crate::base::logic::Value;
use crate::ir::{FootprintId, Graph, MemoryId, Op, Rebuilder, operands};
use crate::transform::memory::accesses::Use;
use crate::transform::memory::element::Address;

pub(super) struct Member {
    port: MemoryId,
    index: Value,
    footprint: FootprintId,
    /// These three are in bytes.
    offset: u32,
    size: u32,
    element: u32,
}

impl Member {
    /// None if `port` has ordinary words.
    pub(super) fn of(
        rebuilder: &mut Rebuilder,
        footprints: &mut Footprints,
        port: MemoryId,
        access: &Use,
    ) -> Option<Self> {
        let memory = &rebuilder.new.tables.memories[port];
        let (element, word_bytes) = (memory.element_bytes?, memory.width / 8);
        let old_address = operands::address(rebuilder.old, access.node);
        let address = Address::of(rebuilder.old, old_address, element.into()).expect("placement has checked it");
        let offset = address.offset(element.into()) as u32;
        let number = address.element(rebuilder, element.into());

        let graph = &mut rebuilder.new;
        let index_bits = graph.tables.pointer_width - word_bytes.ilog2();
        let index = graph.resize(number, index_bits);
        let footprint = footprints.of(old_address, element).moved(-i128::from(offset));
        let footprint = graph.tables.footprints.push(Arc::new(footprint));
        Some(Self { port, index, footprint, offset, size: access.size as u32, element })
    }

    pub(super) fn load(&self, graph: &mut Graph, guard: Value) -> Value {
        let width = graph.tables.memories[self.port].width;
        let strobes = graph.int(width / 8, -1);
        let word = graph.unique(Op::Load(self.port, Some(self.footprint)), width, &[guard, self.index, strobes]);
        graph.extract(word, 8 * self.offset, 8 * self.size)
    }

    pub(super) fn store(&self, graph: &mut Graph, guard: Value, data: Value) {
        let width = graph.tables.memories[self.port].width;
        // A word leaves once all its bytes are written, so the padding counts as that.
        let padding = u128::MAX << self.element;
        let own = ((1 << self.size) - 1) << self.offset;
        let (strobes, zeros) = (graph.constant(Bits::new(width / 8, own | padding)), graph.int(width, 0));
        let word = graph.insert(zeros, 8 * self.offset, data);
        graph.unique(Op::Store(self.port, Some(self.footprint)), 0, &[guard, self.index, strobes, word]);
    }
}
