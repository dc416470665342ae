//! Finds the loops that run beside the code after them, because they fill a channel that it empties.
//!
//! Such a task keeps running until something needs its results or meets it at a memory or at one end of a channel, so
//! the kernel computes what it would in program order.

use cranelift_entity::{EntitySet, SecondaryMap};

use crate::Diagnostic;
use crate::analysis::effects::Effects;
use crate::graph::{Graph, MemoryKind, Op};
use crate::logic::{Scope, Value};

type AllEffects = SecondaryMap<Scope, Effects>;

pub(super) fn find(graph: &Graph, effects: &AllEffects) -> EntitySet<Scope> {
    let mut tasks = EntitySet::new();
    for region in graph.live_regions().filter(|region| !effects[*region].pops.is_empty()) {
        let mut later = Effects::default();
        for &node in graph.regions[region].nodes.iter().rev() {
            let own = Effects::of_node(graph, node, effects);
            if let Some(&Op::Loop(body)) =
                graph.other(node).filter(|_| !own.calls && !own.pushes.is_disjoint(&later.pops))
            {
                tasks.insert(body);
            }
            later.pops.extend(own.pops);
        }
    }
    tasks
}

/// What keeps `other` from happening while `task` runs. Only a memory port can be read by both.
pub(super) fn clash(graph: &Graph, task: &Effects, other: &Effects) -> Option<String> {
    let memories =
        task.reads.union(&task.writes).filter(|memory| other.reads.contains(memory) || other.writes.contains(memory));
    let mut memories = memories.filter(|memory| {
        let can_share = matches!(graph.tables.memories[**memory].kind, MemoryKind::Bus | MemoryKind::Register);
        !can_share || task.writes.contains(memory) || other.writes.contains(memory)
    });
    let channel = task.pushes.intersection(&other.pushes).chain(task.pops.intersection(&other.pops)).next();
    let name = memories.next().map(|memory| &graph.tables.memories[*memory].name);
    let name = name.or(channel.map(|channel| &graph.tables.channels[*channel].name));
    name.map(|name| format!("both use `{name}`")).or((task.prints && other.prints).then(|| "both print".to_owned()))
}

/// The warning for a task that must end before `waiting` starts, although its channel has yet to be emptied.
pub(super) fn ends_too_soon(graph: &Graph, task: Value, waiting: Value, cause: &str) -> Diagnostic {
    Diagnostic::warning(format!("this loop cannot run beside the code that empties its channel: {cause}"))
        .at(graph[task].span.clone(), "it must end first")
        .at(graph[waiting].span.clone(), "before this starts")
        .help("give the channel a slot for every value, or the hardware will deadlock")
}
