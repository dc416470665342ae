//! Keeps a variable that only some iterations change in a register with a store of its own.
//!
//! The scheduler can then let an iteration wait for the new value only if one is on its way.

use std::collections::HashMap;

use crate::base::logic::{Pure, Scope, Value};
use crate::ir::operands::arms;
use crate::ir::{Graph, Memory, MemoryId, MemoryKind, Object, Rebuilder, Rewrite, rebuild};
use crate::transform::Efforts;

/// The choices that are looked through for the variable's old value.
const MOST_CHOICES: u32 = 4;

/// The positions of the variables that may keep their value, in a loop that has something slow.
fn candidates(graph: &Graph, scope: Scope) -> Vec<usize> {
    let region = &graph.regions[scope];
    let is_rarely_updated = |at: &usize| {
        let (variable, next) = (region.variables[*at], region.next[*at]);
        may_keep(graph, next, variable, MOST_CHOICES) && has_slow_update(graph, scope, variable, next)
    };
    (0..region.variables.len()).filter(is_rarely_updated).collect()
}

fn may_keep(graph: &Graph, next: Value, variable: Value, depth: u32) -> bool {
    next == variable || depth > 0 && arms(graph, next).into_iter().any(|arm| may_keep(graph, arm, variable, depth - 1))
}

/// Whether something slow lies between `variable` and `next`.
pub(super) fn has_slow_update(graph: &Graph, scope: Scope, variable: Value, next: Value) -> bool {
    let mut slow = HashMap::from([(variable, false)]);
    for &node in &graph.regions[scope].nodes {
        if let Some(before) = graph[node].inputs.iter().filter_map(|input| slow.get(input).copied()).max() {
            slow.insert(node, before || graph.is_slow(node));
        }
    }
    slow.get(&next) == Some(&true)
}

pub(crate) fn suits(graph: &Graph, region: Scope, _effort: u64) -> bool {
    !candidates(graph, region).is_empty()
}

pub(crate) fn apply(graph: &Graph, regions: &Efforts) -> Graph {
    rebuild(graph, &mut Demotion { regions, registers: Vec::new() })
}

struct Demotion<'a> {
    regions: &'a Efforts,
    /// Of the loop that is being built, by the position of the variable.
    registers: Vec<(usize, MemoryId)>,
}

/// Declares a register that can hold the old `variable`.
pub(super) fn register_for(rebuilder: &mut Rebuilder, variable: Value) -> MemoryId {
    let (old, tables) = (rebuilder.old, &mut rebuilder.new.tables);
    let name = old[variable].name.as_deref().unwrap_or("variable").to_owned();
    let span = old[variable].span.clone();
    let object = tables.objects.push(Object { name: name.clone(), span, size: Some(0), ..Object::default() });
    tables.memories.push(Memory::new(name, object, MemoryKind::Register, old.width(variable), 1))
}

/// Whether `next` differs from `variable`, as far as the choices that lead to it tell.
fn changes(rebuilder: &mut Rebuilder, next: Value, variable: Value, depth: u32) -> Value {
    let old = rebuilder.old;
    if next == variable || !may_keep(old, next, variable, depth) {
        return rebuilder.new.flag(next != variable);
    }
    let mut inputs = rebuilder.inputs(next);
    let step = if old.pure(next) == Some(&Pure::Select) { 1 } else { 2 };
    for at in (1..inputs.len()).step_by(step) {
        inputs[at] = changes(rebuilder, old[next].inputs[at], variable, depth - 1);
    }
    rebuilder.new.apply(old.pure(next).expect("a choice"), 1, &inputs)
}

impl Rewrite for Demotion<'_> {
    fn before_loop(&mut self, rebuilder: &mut Rebuilder, scope: Scope) {
        let (old, region) = (rebuilder.old, &rebuilder.old.regions[scope]);
        self.registers.clear();
        for at in self.regions.get(&scope).into_iter().flat_map(|_| candidates(old, scope)) {
            let register = register_for(rebuilder, region.variables[at]);
            let inputs = rebuilder.inputs(region.sites[0]);
            rebuilder.new.write_register(register, inputs[0], inputs[at + 1]);
            self.registers.push((at, register));
        }
    }

    fn begin(&mut self, rebuilder: &mut Rebuilder, scope: Scope) {
        for &(at, register) in self.registers.iter().filter(|_| self.regions.contains_key(&scope)) {
            let value = rebuilder.new.read_register(register);
            rebuilder.define(rebuilder.old.regions[scope].variables[at], value);
        }
    }

    fn end(&mut self, rebuilder: &mut Rebuilder, scope: Scope) -> Vec<(Value, Value)> {
        let region = &rebuilder.old.regions[scope];
        for (at, register) in self.registers.drain(..) {
            let guard = changes(rebuilder, region.next[at], region.variables[at], MOST_CHOICES);
            let next = rebuilder.value(region.next[at]);
            rebuilder.new.write_register(register, guard, next);
        }
        Vec::new()
    }
}
