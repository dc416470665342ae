//! Folds loads of constants, and makes small constant tables of logic, which needs neither a port nor a cycle.

use cranelift_entity::SecondaryMap;

use crate::base::logic::Value;
use crate::ir::operands;
use crate::ir::{Graph, MemoryId, MemoryKind, Op, Rebuilder, Rewrite, rebuild};

/// What each constant memory becomes.
pub(crate) type Kinds = SecondaryMap<MemoryId, Option<MemoryKind>>;

pub(crate) fn fold(graph: &Graph, kinds: Kinds) -> Graph {
    rebuild(graph, &mut Folding { kinds })
}

struct Folding {
    kinds: Kinds,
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
