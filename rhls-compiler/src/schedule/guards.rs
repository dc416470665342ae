//! What the scheduler asks about one effect: its memory, and whether it may run without its guard.

use crate::base::logic::Value;
use crate::ir::operands::{guard, word_index};
use crate::ir::{Graph, MemoryKind, Op};

pub(super) fn is_unconditional(graph: &Graph, effect: Value) -> bool {
    graph.is_ones(guard(graph, effect))
}

pub(super) fn is_on_bus(graph: &Graph, node: Value) -> bool {
    graph.memory_of(node).is_some_and(|memory| graph.tables.memories[memory].kind == MemoryKind::Bus)
}

/// Whether an effect must not happen unless its guard holds. Reading the module's own memory in vain does no harm.
pub(super) fn needs_guard(graph: &Graph, node: Value) -> bool {
    match graph.other(node) {
        Some(Op::Load(memory, _)) => graph.tables.memories[*memory].is_outside(),
        Some(op) => op.is_effect(),
        None => false,
    }
}

/// Whether a load may run for an iteration that is then cancelled. Any word of a declared array can be read.
pub(super) fn may_speculate(graph: &Graph, node: Value) -> bool {
    let Some(Op::Load(memory, _)) = graph.other(node) else { return false };
    let memory = &graph.tables.memories[*memory];
    let is_declared_array = memory.kind == MemoryKind::RamPort && graph.tables.objects[memory.object].size.is_some();
    if !is_declared_array || memory.is_volatile {
        return false;
    }
    // An index that may be out of range has a bit more.
    let addressable = 1u64.checked_shl(graph.width(word_index(graph, node)));
    addressable.is_some_and(|words| words <= memory.depth.next_power_of_two())
}
