//! Turns one-word memories into plain values, wherever their contents can be followed.
//!
//! Loads take the value last stored, through loop variables where need be. The stores stay, for functions that read
//! the register and for the next call, and die if there is none. A register that no function touches is stored just
//! once, when the call ends.
//!
//! ```text
//! loop {                          loop (sum = before) {
//!   store sum, load(sum) + x  =>    again .. with sum + x
//! }                               }
//! ```

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::SecondaryMap;

use crate::analysis::effects::Effects;
use crate::base::logic::{Scope, Value};
use crate::ir::operands;
use crate::ir::{Graph, MemoryId, MemoryKind, Op, Rebuilder, Rewrite, rebuild};

pub(crate) fn promote(graph: &Graph) -> Graph {
    let effects = Effects::of(graph);
    let mut shared = BTreeSet::new();
    for function in graph.live_regions().filter(|region| *region != Scope::TOP && !graph.is_loop(*region)) {
        shared.extend(&effects[function].reads);
        shared.extend(&effects[function].writes);
    }
    rebuild(graph, &mut Promotion { effects, shared, known: Known::new(), outer: Vec::new(), leaving: Known::new() })
}

impl Graph {
    pub(crate) fn read_register(&mut self, register: MemoryId) -> Value {
        let always = self.flag(true);
        let index = self.int(0, 0);
        let width = self.tables.memories[register].width;
        self.unique(Op::Load(register, None), width, &[always, index, always])
    }

    pub(crate) fn write_register(&mut self, register: MemoryId, guard: Value, value: Value) {
        let strobe = self.flag(true);
        let index = self.int(0, 0);
        self.unique(Op::Store(register, None), 0, &[guard, index, strobe, value]);
    }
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
        if let Some(&known) = self.known.get(&register) {
            return known;
        }
        let memory = &graph.tables.memories[register];
        let is_ever_written = self.effects[Scope::TOP].writes.contains(&register);
        let value = if !is_ever_written && let Some(words) = &memory.contents {
            let initial = words[0].clone();
            graph.constant(initial)
        } else if self.is_undefined(graph, register) {
            let width = memory.width;
            graph.int(width, 0)
        } else {
            graph.read_register(register)
        };
        self.known.insert(register, value);
        value
    }

    fn store(&mut self, rebuilder: &mut Rebuilder, store: Value, register: MemoryId) -> Value {
        let old = rebuilder.old;
        let guard = rebuilder.value(operands::guard(old, store));
        let data = rebuilder.value(operands::data(old, store));
        let graph = &mut rebuilder.new;
        // An undefined value may as well be the new one, which saves the multiplexer.
        let before = if self.is_undefined(old, register) { data } else { self.current(graph, register) };
        let after = graph.select(guard, data, before);
        graph.name(after, old.tables.memories[register].name.as_str());
        self.known.insert(register, after);
        if self.shared.contains(&register) { rebuilder.copy(store) } else { graph.int(0, 0) }
    }

    /// Stores the `last` values of the statics whose own stores were dropped, for the next call.
    fn write_back(&self, rebuilder: &mut Rebuilder, last: &Known) {
        let always = rebuilder.new.flag(true);
        for register in self.carried(rebuilder.old, Scope::TOP) {
            let is_static = rebuilder.old.tables.memories[register].contents.is_some();
            if is_static
                && !self.shared.contains(&register)
                && let Some(&value) = last.get(&register)
            {
                rebuilder.new.write_register(register, always, value);
            }
        }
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

impl Rewrite for Promotion {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let old = rebuilder.old;
        match old.other(node) {
            Some(&Op::Load(register, _)) if is_register(old, register) => self.current(&mut rebuilder.new, register),
            Some(&Op::Store(register, _)) if is_register(old, register) => self.store(rebuilder, node, register),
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
        if old.regions[region].facts.is_block {
            return;
        }
        for register in self.carried(old, region) {
            let memory = &old.tables.memories[register];
            let variable = rebuilder.new.variable(memory.width);
            rebuilder.new.name(variable, memory.name.as_str());
            self.known.insert(register, variable);
        }
    }

    fn end(&mut self, rebuilder: &mut Rebuilder, region: Scope) -> Vec<(Value, Value)> {
        let old = rebuilder.old;
        let inner = std::mem::replace(&mut self.known, self.outer.pop().expect("pushed by `begin`"));
        if region == Scope::TOP {
            self.write_back(rebuilder, &inner);
        }
        if !old.is_loop(region) {
            return Vec::new();
        }
        self.leaving = self.carried(old, region).into_iter().map(|register| (register, inner[&register])).collect();
        if old.regions[region].facts.is_block {
            return Vec::new();
        }
        self.leaving.iter().map(|(register, next)| (self.known[register], *next)).collect()
    }

    fn after_loop(&mut self, rebuilder: &mut Rebuilder, region: Scope, site: Value) {
        let graph = &mut rebuilder.new;
        for (register, inner) in std::mem::take(&mut self.leaving) {
            // It never ends, and keeps the value itself.
            if rebuilder.old.regions[region].facts.is_lasting() {
                self.known.remove(&register);
                continue;
            }
            let is_entered = operands::guard(graph, site);
            let last = graph.final_value(site, inner);
            self.known.insert(register, graph.select(is_entered, last, self.known[&register]));
        }
    }
}
