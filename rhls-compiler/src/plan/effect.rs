//! Finds a kernel that has come to nothing.

use crate::base::Diagnostic;
use crate::base::logic::Scope;
use crate::ir::{Graph, Op};

/// A warning if nothing can tell whether the kernel has run.
pub(crate) fn warn_if_none(graph: &Graph) -> Option<Diagnostic> {
    let top = &graph.regions[Scope::TOP];
    let is_seen = |(_, op): (_, &Op)| match op {
        Op::Store(memory, _) => graph.tables.memories[*memory].is_outside(),
        Op::Push(channel) | Op::Pop(channel) => graph.tables.channels[*channel].port().is_some(),
        Op::Load(memory, _) => graph.tables.memories[*memory].is_volatile,
        op => matches!(op, Op::Print(_) | Op::Abort | Op::Fence),
    };
    (graph.outputs.is_empty() && !graph.operations().any(is_seen)).then(|| {
        Diagnostic::warning(format!("the kernel `{}` has no effect", top.facts.name))
            .at(top.facts.span.clone(), "it returns nothing and writes nothing that its caller can see")
            .help("return the result, or write it through an argument")
    })
}
