//! Chooses between logic and a block ROM for each constant memory, and how many copies of that ROM there are.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use super::thresholds::MOST_LUTS_OF_TABLE;
use super::trials;
use crate::analysis::effects::Effects;
use crate::base::bits::Bits;
use crate::base::logic::Scope;
use crate::device::{LUT_BITS, Prices, RamShape, Reading};
use crate::ir::{Graph, MemoryId, MemoryKind, Op, operands};
use crate::spec::Options;
use crate::transform::memory::tables::Kinds;

pub(super) fn choose(graph: &Graph) -> Kinds {
    // Each load of a varying index needs a copy of the table.
    let mut copies = SecondaryMap::<MemoryId, u64>::new();
    for (node, op) in graph.operations() {
        if let Op::Load(memory, _) = op
            && graph.bits(operands::word_index(graph, node)).is_none()
        {
            copies[*memory] += 1;
        }
    }
    let written = &Effects::of(graph)[Scope::TOP].writes;
    let mut kinds = SecondaryMap::new();
    for (id, memory) in &graph.tables.memories {
        let Some(words) = &memory.contents else { continue };
        if written.contains(&id) || memory.is_bound {
            continue;
        }
        let width = words.iter().map(bits_without_extension).max().unwrap_or(0);
        let luts = copies[id] * u64::from(width) * memory.depth.div_ceil(LUT_BITS);
        let suits_logic = memory.depth <= LUT_BITS || luts <= MOST_LUTS_OF_TABLE;
        kinds[id] = Some(if suits_logic { MemoryKind::Table } else { MemoryKind::BlockRam });
    }
    kinds
}

/// Copies the block ROMs that loops wait for, as far as the budget has block RAM.
pub(super) fn copy(graph: &Graph, options: &Options) -> Option<Graph> {
    if options.budget == 0.0 {
        return None;
    }
    let budget = options.device.capacity().brams as f64 * options.budget / 100.0;
    let prices = LazyCell::new(|| Prices::of(options.device));
    let fits = |changed: &Graph| {
        let used: BTreeSet<MemoryId> = changed.operations().filter_map(|(_, op)| op.memory()).collect();
        let memories = used.into_iter().map(|id| &changed.tables.memories[id]);
        let blocks = memories.filter(|memory| memory.kind == MemoryKind::BlockRam).map(|memory| {
            let simple = RamShape::simple(memory.depth, memory.width, Reading::NextCycle);
            prices.ram(RamShape { readers: 2, writing_readers: 1, ..simple }).brams.max(1)
        });
        blocks.sum::<u64>() as f64 <= budget
    };
    trials::attempt_within(graph, &trials::COPY_TABLES, options, fits)
}

/// The bits that hold `word`, as an unsigned number or as a negative one.
fn bits_without_extension(word: &Bits) -> u32 {
    word.significant().min(word.not().significant() + 1)
}
