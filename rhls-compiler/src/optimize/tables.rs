//! Folds loads of constants, and makes small constant tables of logic, which needs neither a port nor a cycle.

use cranelift_entity::SecondaryMap;

use crate::analysis::effects::Effects;
use crate::graph::{Graph, MemoryId, MemoryKind, Op, Pass, Rebuilder, rebuild};
use crate::logic::{Scope, Value};

/// The LUTs that all the copies of one table may take before a block ROM is the better buy.
const MOST_LUTS: u64 = 160;
/// One LUT holds this many bits.
const LUT_BITS: u64 = 16;

pub(super) fn fold(graph: &Graph) -> Graph {
    let mut reads = SecondaryMap::<MemoryId, u64>::new();
    for (node, op) in graph.operations() {
        if let Op::Load(memory, _) = op {
            reads[*memory] += u64::from(graph.bits(graph[node].inputs[1]).is_none());
        }
    }
    let written = &Effects::of(graph)[Scope::TOP].writes;
    let mut kinds = SecondaryMap::new();
    for (id, memory) in &graph.tables.memories {
        let Some(words) = memory.contents.as_ref().filter(|_| !written.contains(&id) && !memory.is_bound) else {
            continue;
        };
        let bits = words.iter().map(|word| word.significant().min(word.not().significant() + 1)).max().unwrap_or(0);
        let luts = reads[id] * u64::from(bits) * memory.depth.div_ceil(LUT_BITS);
        kinds[id] =
            Some(if memory.depth <= LUT_BITS || luts <= MOST_LUTS { MemoryKind::Table } else { MemoryKind::BlockRam });
    }
    rebuild(graph, &mut Tables { kinds })
}

struct Tables {
    /// What each constant memory becomes.
    kinds: SecondaryMap<MemoryId, Option<MemoryKind>>,
}

impl Pass for Tables {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let Some(&Op::Load(memory, _)) = rebuilder.old.other(node) else { return rebuilder.copy(node) };
        let Some(kind) = self.kinds[memory] else { return rebuilder.copy(node) };
        let (index, graph) = (rebuilder.inputs(node)[1], &mut rebuilder.new);
        graph.tables.memories[memory].kind = kind;
        if kind == MemoryKind::Table || graph.bits(index).is_some() {
            graph.lookup(memory, index)
        } else {
            rebuilder.copy(node)
        }
    }
}
