//! Moves the reads of memory ports in front of the loops of their region, where their latencies overlap.

use cranelift_entity::SecondaryMap;

use crate::analysis::effects::Effects;
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, MemoryKind, Op, Rebuilder, Rewrite, rebuild};

/// The most levels of logic in an address that are moved with it.
const DEEPEST_ADDRESS: u32 = 8;
/// How many nodes after a loop are searched, so that the work stays linear.
const WINDOW: usize = 256;

pub(crate) fn run(graph: &Graph) -> Graph {
    rebuild(graph, &mut Hoisting { effects: Effects::of(graph) })
}

struct Hoisting {
    effects: SecondaryMap<Scope, Effects>,
}

impl Rewrite for Hoisting {
    fn before(&mut self, rebuilder: &mut Rebuilder, site: Value) {
        let (old, scope) = (rebuilder.old, rebuilder.old[site].scope);
        let effects = &self.effects[scope];
        if !matches!(old.other(site), Some(Op::Loop(_))) || !old.is_loop(scope) || effects.aborts || effects.fences {
            return;
        }
        let nodes = &old.regions[scope].nodes;
        for &node in nodes[nodes.partition_point(|node| *node <= site)..].iter().take(WINDOW) {
            let Some(op @ Op::Load(memory, _)) = old.other(node).filter(|_| !rebuilder.is_defined(node)) else {
                continue;
            };
            if old.tables.memories[*memory].kind != MemoryKind::Bus
                || effects.writes.contains(memory)
                || old.is_volatile(node)
            {
                continue;
            }
            rebuilder.new.span.clone_from(&old[node].span);
            let inputs = old[node].inputs.iter().map(|input| rebuilder.hoisted(*input, DEEPEST_ADDRESS));
            if let Some(inputs) = inputs.collect::<Option<Vec<Value>>>() {
                let load = rebuilder.new.unique(op.clone(), old.width(node), &inputs);
                rebuilder.define(node, load);
            }
        }
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        if rebuilder.is_defined(node) { rebuilder.value(node) } else { rebuilder.copy(node) }
    }
}
