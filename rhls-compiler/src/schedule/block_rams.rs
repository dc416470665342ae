//! What synthesis makes of the memories whose reads take a cycle, which decides where in that cycle the time goes.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::device::tiling::DEEPEST_TILED;
use crate::device::timing::Timing;
use crate::device::{Prices, RamShape, Reading};
use crate::ir::{Graph, MemoryId, MemoryKind};
use crate::spec::Options;

#[derive(Default)]
pub(super) struct BlockRams {
    /// Those that become blocks, and at this clock need the output register of those.
    pub(super) registered: EntitySet<MemoryId>,
    /// Those that become LUT RAM with a register behind it, unless the schedule turns out to use more of their ports.
    pub(super) of_luts: EntitySet<MemoryId>,
}

impl BlockRams {
    pub(super) fn of(graph: &Graph, timing: &Timing, options: &Options) -> Self {
        let (prices, memories) = (Prices::of(options.device), &graph.tables.memories);
        let mut ports = SecondaryMap::<MemoryId, [u32; 2]>::new();
        for (node, op) in graph.operations() {
            if let Some(id) = op.memory() {
                ports[memories[id].writer.unwrap_or(id)][usize::from(graph.is_store(node))] += 1;
            }
        }
        let mut rams = Self::default();
        for (id, memory) in memories.iter().filter(|(_, memory)| memory.kind == MemoryKind::BlockRam) {
            let [readers, writers] = ports[memory.writer.unwrap_or(id)].map(|accesses| accesses.min(2));
            let simplest = RamShape::simple(memory.depth, memory.width, Reading::NextCycle);
            let busiest =
                RamShape { writers, readers, writing_readers: (readers + writers).saturating_sub(2), ..simplest };
            let blocks = |shape: RamShape| prices.ram_of_cells(shape).map(|area| area.brams);
            let needs_register = timing.registered_read().is_some() && memory.depth <= DEEPEST_TILED;
            if needs_register && blocks(busiest).is_some_and(|count| count > 0) {
                rams.registered.insert(id);
            } else if writers > 0 && blocks(simplest) == Some(0) {
                rams.of_luts.insert(id);
            }
        }
        rams
    }
}
