//! Turns one-word memories into plain values, wherever their contents can be followed.
//!
//! Loads take the value last stored, through loop variables where need be. The stores stay, for functions that read
//! the register and for the next call, and die if there is none. A register that no function touches is stored just
//! once, when the call ends.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::SecondaryMap;

use crate::analysis::effects::Effects;
use crate::graph::{Graph, MemoryId, MemoryKind, Op, Pass, Rebuilder, rebuild};
use crate::logic::{Scope, Value};

pub(super) fn promote(graph: &Graph) -> Graph {
    let effects = Effects::of(graph);
    let functions = graph.live_regions().filter(|region| *region != Scope::TOP && !graph.is_loop(*region));
    let shared =
        functions.flat_map(|function| effects[function].reads.union(&effects[function].writes)).copied().collect();
    rebuild(
        graph,
        &mut Promotion { effects, shared, known: BTreeMap::new(), outer: Vec::new(), leaving: BTreeMap::new() },
    )
}

type Known = BTreeMap<MemoryId, Value>;

struct Promotion {
    effects: SecondaryMap<Scope, Effects>,
    /// The registers that some function touches.
    shared: BTreeSet<MemoryId>,
    known: Known,
    /// What was known outside each region that is being built.
    outer: Vec<Known>,
    /// The last values of the variables of the loop that has just ended.
    leaving: Known,
}

fn is_register(graph: &Graph, memory: MemoryId) -> bool {
    graph.tables.memories[memory].kind == MemoryKind::Register
}

impl Promotion {
    /// Whether it is a local that cannot have been written yet.
    fn is_undefined(&self, graph: &Graph, register: MemoryId) -> bool {
        !self.known.contains_key(&register)
            && !self.shared.contains(&register)
            && graph.tables.memories[register].contents.is_none()
    }

    fn current(&mut self, graph: &mut Graph, register: MemoryId) -> Value {
        let memory = &graph.tables.memories[register];
        let constant = memory.contents.as_ref().filter(|_| !self.effects[Scope::TOP].writes.contains(&register));
        let value = match (self.known.get(&register), constant.map(|words| words[0].clone()), memory.width) {
            (Some(known), ..) => *known,
            (None, Some(bits), _) => graph.constant(bits),
            (None, None, width) if self.is_undefined(graph, register) => graph.int(width, 0),
            (None, None, _) => graph.read_register(register),
        };
        self.known.insert(register, value);
        value
    }

    /// The registers that a loop writes and whose value can be followed through it.
    fn carried(&self, graph: &Graph, region: Scope) -> Vec<MemoryId> {
        let effects = &self.effects[region];
        effects
            .writes
            .difference(&effects.callee_writes)
            .copied()
            .filter(|memory| is_register(graph, *memory))
            .collect()
    }
}

impl Pass for Promotion {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        match old.other(node) {
            Some(&Op::Load(register, _)) if is_register(old, register) => self.current(&mut rebuilder.new, register),
            Some(&Op::Store(register, _)) if is_register(old, register) => {
                let (inputs, graph) = (rebuilder.inputs(node), &mut rebuilder.new);
                let before = if self.is_undefined(old, register) { inputs[3] } else { self.current(graph, register) };
                let after = graph.select(inputs[0], inputs[3], before);
                graph.name(after, old.tables.memories[register].name.as_str());
                self.known.insert(register, after);
                if self.shared.contains(&register) { rebuilder.copy(node) } else { graph.int(0, 0) }
            }
            Some(&Op::Call(function)) => {
                self.known.retain(|register, _| !self.effects[function].writes.contains(register));
                rebuilder.copy(node)
            }
            _ => rebuilder.copy(node),
        }
    }

    fn before_loop(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        let effects = self.effects[region].clone();
        for register in effects.reads.union(&effects.writes).filter(|memory| is_register(rebuilder.old, **memory)) {
            self.current(&mut rebuilder.new, *register);
        }
        self.known.retain(|register, _| !effects.callee_writes.contains(register));
    }

    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        let old = rebuilder.old;
        if !old.is_loop(region) {
            self.outer.push(std::mem::take(&mut self.known));
            return;
        }
        self.outer.push(self.known.clone());
        for register in self.carried(old, region) {
            let memory = &old.tables.memories[register];
            let variable = rebuilder.new.variable(memory.width);
            rebuilder.new.name(variable, memory.name.as_str());
            self.known.insert(register, variable);
        }
    }

    fn end(&mut self, rebuilder: &mut Rebuilder, region: Scope) -> Vec<(Value, Value)> {
        let (old, graph) = (rebuilder.old, &mut rebuilder.new);
        let inner = std::mem::replace(&mut self.known, self.outer.pop().expect("pushed by `begin`"));
        if region == Scope::TOP {
            let always = graph.flag(true);
            let lasts = |register: &MemoryId| {
                old.tables.memories[*register].contents.is_some() && !self.shared.contains(register)
            };
            for register in self.carried(old, region).into_iter().filter(lasts) {
                inner.get(&register).iter().for_each(|value| graph.write_register(register, always, **value));
            }
        }
        if !old.is_loop(region) {
            return Vec::new();
        }
        self.leaving = self.carried(old, region).into_iter().map(|register| (register, inner[&register])).collect();
        self.leaving.iter().map(|(register, next)| (self.known[register], *next)).collect()
    }

    fn after_loop(&mut self, rebuilder: &mut Rebuilder, _region: Scope, site: Value) {
        let graph = &mut rebuilder.new;
        for (register, inner) in std::mem::take(&mut self.leaving) {
            let (guard, last) = (graph[site].inputs[0], graph.final_value(site, inner));
            self.known.insert(register, graph.select(guard, last, self.known[&register]));
        }
    }
}
