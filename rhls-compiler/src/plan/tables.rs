//! Chooses between logic and a block ROM for each constant memory, and how many copies of that ROM there are.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;

use super::thresholds::{MOST_LUTS_OF_TABLE, MOST_LUTS_TO_SAVE_BLOCK, SHARE_OF_LUTS_FOR_TABLES};
use super::trials;
use crate::analysis::effects::Effects;
use crate::base::bits::Bits;
use crate::base::logic::Scope;
use crate::device::{Area, LUT_BITS, Prices, RamShape, Reading};
use crate::ir::{Graph, Memory, MemoryId, MemoryKind, Op, operands};
use crate::schedule::requests::stated_interval;
use crate::spec::Options;
use crate::spec::economy::Store;
use crate::transform::memory::replicas;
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
        let suits_logic = match graph.tables.economy.stores_in {
            None => memory.depth <= LUT_BITS || luts <= MOST_LUTS_OF_TABLE,
            Some(Store::BlockRams) => memory.depth <= LUT_BITS && copies[id] <= 2,
            Some(Store::Luts) => luts <= MOST_LUTS_TO_SAVE_BLOCK,
        };
        kinds[id] = Some(if suits_logic { MemoryKind::Table } else { MemoryKind::BlockRam });
    }
    kinds
}

/// Copies the block ROMs that loops wait for, as far as the budget has room for them.
pub(super) fn copy(graph: &Graph, options: &Options) -> Option<Graph> {
    if let Some(copied) = copy_for_pipelined_kernel(graph) {
        return Some(copied);
    }
    if options.budget == 0.0 {
        return None;
    }
    let share = options.budget / 100.0;
    let (capacity, most) = (options.device.capacity(), options.most_area());
    let prices = LazyCell::new(|| Prices::of(options.device));
    let fits = |changed: &Graph| {
        let written = &Effects::of(changed)[Scope::TOP].writes;
        let mut area = Area::default();
        for id in changed.operations().filter_map(|(_, op)| op.memory()).collect::<BTreeSet<MemoryId>>() {
            let memory = &changed.tables.memories[id];
            if memory.kind == MemoryKind::BlockRam {
                area += area_of(&prices, memory, written.contains(&id));
            }
        }
        let room = |whole: u64, most: u64| (whole as f64 * share).min(most as f64);
        area.brams as f64 <= room(capacity.brams, most.brams)
            && area.luts as f64 <= room(capacity.luts, most.luts) * SHARE_OF_LUTS_FOR_TABLES
    };
    trials::attempt_within(graph, &trials::COPY_TABLES, options, fits)
}

/// With as many copies as the interval needs that a directive states for a kernel with no loop.
fn copy_for_pipelined_kernel(graph: &Graph) -> Option<Graph> {
    let interval = stated_interval(graph, Scope::TOP).filter(|_| graph.entered_from(Scope::TOP).next().is_none())?;
    let copies = replicas::wanted(graph, Scope::TOP).div_ceil(interval as usize);
    let effort = u64::from(copies.next_power_of_two().ilog2());
    (copies > 1).then(|| replicas::apply(graph, &[(Scope::TOP, effort)].into()))
}

/// Synthesis builds a small ROM of LUTs, once for each port.
fn area_of(prices: &Prices, memory: &Memory, is_written: bool) -> Area {
    let shape = RamShape { readers: 2, ..RamShape::simple(memory.depth, memory.width, Reading::NextCycle) };
    let in_blocks = prices.ram(RamShape { writing_readers: 1, ..shape }).brams.max(1);
    if !is_written && prices.ram_of_cells(RamShape { writers: 0, ..shape }).is_none() {
        return prices.table(memory.depth, memory.width) * 2;
    }
    Area { brams: in_blocks, ..Area::default() }
}

/// The bits that hold `word`, as an unsigned number or as a negative one.
fn bits_without_extension(word: &Bits) -> u32 {
    word.significant().min(word.not().significant() + 1)
}
