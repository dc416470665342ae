//! Moves the loads that get the same word in every iteration in front of their loop.
//!
//! ```text
//! for (i..) y[i] = x[i] ^ key[3];    =>    k = key[3]; for (i..) y[i] = x[i] ^ k;
//! ```
//!
//! A loop that is entered has a first iteration, so no load is made that the source does not make.

use std::collections::{BTreeSet, HashMap};

use crate::base::logic::{Scope, Value};
use crate::ir::operands;
use crate::ir::{Graph, Op, Rebuilder, Rewrite, rebuild};

/// `loops` must be innermost.
pub(crate) fn hoist(graph: &Graph, loops: &BTreeSet<Scope>) -> Graph {
    rebuild(graph, &mut Hoisting { loops, words: HashMap::new() })
}

fn invariant_loads(graph: &Graph, region: Scope) -> Vec<Value> {
    // No guard shows that an access must wait for an abort.
    if graph.regions[region].nodes.iter().any(|node| graph.other(*node) == Some(&Op::Abort)) {
        return Vec::new();
    }
    let is_invariant = |load: &Value| graph[*load].inputs.iter().all(|input| graph[*input].scope != region);
    let mut loads = Vec::new();
    for (memory, accesses) in graph.accesses(region) {
        let only_loads = accesses.iter().all(|access| matches!(graph.other(*access), Some(Op::Load(..))));
        if only_loads && !graph.pins_accesses(region, memory) {
            loads.extend(accesses.into_iter().filter(is_invariant));
        }
    }
    loads
}

struct Hoisting<'a> {
    loops: &'a BTreeSet<Scope>,
    /// The new value of each load that has been moved.
    words: HashMap<Value, Value>,
}

impl Rewrite for Hoisting<'_> {
    fn before_loop(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        if !self.loops.contains(&region) {
            return;
        }
        let old = rebuilder.old;
        let is_entered = rebuilder.value(operands::loop_guard(old, region));
        for load in invariant_loads(old, region) {
            let mut inputs = rebuilder.inputs(load);
            inputs[0] = rebuilder.conjoin(is_entered, inputs[0]);
            rebuilder.new.span.clone_from(&old[load].span);
            self.words.insert(load, rebuilder.copy_with(load, inputs));
        }
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        self.words.get(&node).copied().unwrap_or_else(|| rebuilder.copy(node))
    }
}
