//! Folds loads of constants, and makes small constant tables of logic, which needs neither a port nor a cycle.

use cranelift_entity::SecondaryMap;

use crate::analysis::effects::Effects;
use crate::base::bits::Bits;
use crate::base::logic::{Scope, Value};
use crate::ir::operands;
use crate::ir::{Graph, MemoryId, MemoryKind, Op, Rebuilder, Rewrite, rebuild};

/// The LUTs that all the copies of one table may take before a block ROM is the better buy.
const MOST_LUTS: u64 = 160;
/// One LUT holds this many bits.
const LUT_BITS: u64 = 16;

pub(crate) fn fold(graph: &Graph) -> Graph {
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
        let suits_logic = memory.depth <= LUT_BITS || luts <= MOST_LUTS;
        kinds[id] = Some(if suits_logic { MemoryKind::Table } else { MemoryKind::BlockRam });
    }
    rebuild(graph, &mut Folding { kinds })
}

/// The bits that hold `word`, as an unsigned number or as a negative one.
fn bits_without_extension(word: &Bits) -> u32 {
    word.significant().min(word.not().significant() + 1)
}

struct Folding {
    /// What each constant memory becomes.
    kinds: SecondaryMap<MemoryId, Option<MemoryKind>>,
}

impl Rewrite for Folding {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let Some(&Op::Load(memory, _)) = rebuilder.old.other(node) else { return rebuilder.copy(node) };
        let Some(kind) = self.kinds[memory] else { return rebuilder.copy(node) };
        let index = rebuilder.value(operands::word_index(rebuilder.old, node));
        let graph = &mut rebuilder.new;
        graph.tables.memories[memory].kind = kind;
        if kind == MemoryKind::Table || graph.bits(index).is_some() {
            graph.lookup(memory, index)
        } else {
            rebuilder.copy(node)
        }
    }
}
