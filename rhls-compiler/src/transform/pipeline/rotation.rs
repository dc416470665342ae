//! Tells the scheduler how far apart the iterations are that use one element of an array which a loop goes round.
//!
//! ```text
//! for (i..) part[i % 16] += x[i];
//! ```
//!
//! If `part` is a RAM, its accesses only get a distance of 16. If it is in registers, each element is a variable, and
//! the multiplexers hide that only one iteration in 16 uses it. Such a variable goes back to a register with a load and
//! a guarded store, which can have a distance too. The load may then get a stale word, but only in the iterations whose
//! multiplexers pass it by.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::rare_updates::{has_slow_update, register_for};
use crate::analysis::range::Ranges;
use crate::analysis::rotation::{self, Phase, Rotation};
use crate::base::logic::{Pure, Scope, Value};
use crate::ir::footprint::Footprint;
use crate::ir::form::{Form, MOST_BITS};
use crate::ir::operands::{self, LoopVariable};
use crate::ir::rebuild::Finals;
use crate::ir::{FootprintId, Graph, MemoryId, Op, Rebuilder, Rewrite, rebuild};

/// All pairs of a memory's accesses are compared in all phases, so one with more is left alone.
const MOST_ACCESSES: usize = 32;
/// The selects that are looked through for a variable's old value. Each store of the source is one.
const MOST_SELECTS: u32 = 16;

/// None if no loop goes round an array.
pub(crate) fn run(graph: &Graph) -> Option<Graph> {
    let ranges = LazyCell::new(|| Ranges::of(graph));
    let finals = Finals::of(graph);
    let mut loops = BTreeMap::new();
    for region in graph.usual_regions().filter(|region| graph.is_innermost(*region)) {
        let pairs = pairs_in_doubt(graph, region);
        let variables: Vec<LoopVariable> = operands::loop_variables(graph, region)
            .filter(|it| may_keep(graph, it.next, it.variable, MOST_SELECTS))
            .filter(|it| has_slow_update(graph, region, it.variable, it.next))
            .collect();
        if pairs.is_empty() && variables.is_empty() {
            continue;
        }
        let mut spacing = Spacing::default();
        for rotation in rotation::find(graph, &ranges, region) {
            spacing.add_accesses(graph, &rotation, &pairs);
            spacing.add_variables(graph, &rotation, &variables, &finals);
        }
        if !(spacing.distances.is_empty() && spacing.apart.is_empty() && spacing.variables.is_empty()) {
            loops.insert(region, spacing);
        }
    }
    (!loops.is_empty()).then(|| rebuild(graph, &mut Spacer { loops, finals, registers: Vec::new() }))
}

/// The pairs of accesses that may meet, and whose footprints do not tell when.
fn pairs_in_doubt(graph: &Graph, region: Scope) -> Vec<[Value; 2]> {
    let depth = graph.loop_depth(region);
    let jumps = |access: Value| graph.footprint(access).is_some_and(|it| it.stride(depth).is_none());
    let mut pairs = Vec::new();
    for mut accesses in graph.accesses(region).into_values().filter(|accesses| accesses.len() <= MOST_ACCESSES) {
        accesses.retain(|access| jumps(*access));
        for &earlier in &accesses {
            let others = accesses.iter().filter(|later| graph.is_store(earlier) || graph.is_store(**later));
            pairs.extend(others.map(|later| [earlier, *later]));
        }
    }
    pairs
}

fn may_keep(graph: &Graph, next: Value, variable: Value, depth: u32) -> bool {
    let Some([_, then, otherwise]) = graph.operands(next, &Pure::Select) else { return next == variable };
    depth > 0 && [otherwise, then].iter().any(|arm| may_keep(graph, *arm, variable, depth - 1))
}

/// What the rotations of one loop show.
#[derive(Default)]
struct Spacing {
    /// The pairs of accesses that are further apart than was known.
    distances: BTreeMap<[FootprintId; 2], u64>,
    /// Those that turn out not to meet within an iteration.
    apart: Vec<[FootprintId; 2]>,
    /// The fewest iterations from a change of each variable to a use.
    variables: BTreeMap<Value, u64>,
}

impl Spacing {
    fn add_accesses(&mut self, graph: &Graph, rotation: &Rotation, pairs: &[[Value; 2]]) {
        for &[earlier, later] in pairs {
            let [first, second] = [earlier, later].map(|access| {
                let index = operands::word_index(graph, access);
                rotation.phases.iter().map(|phase| phase.get(graph, index)).collect::<Vec<_>>()
            });
            let pair = graph.pair(earlier, later).expect("both have a footprint");
            let distance = rotation.distance(|from, to| first[from].may_equal(second[to]));
            if graph.distance(earlier, later).is_some_and(|known| known < distance) {
                let longest = self.distances.entry(pair).or_default();
                *longest = distance.max(*longest);
            }
            let may_collide = first.iter().zip(&second).any(|(first, second)| first.may_equal(*second));
            if earlier < later && !may_collide && graph.collide(earlier, later) {
                self.apart.push(pair);
            }
        }
    }

    fn add_variables(&mut self, graph: &Graph, rotation: &Rotation, variables: &[LoopVariable], finals: &Finals) {
        let Some(region) = variables.first().map(|first| graph[first.variable].scope) else { return };
        let uses: Vec<HashSet<Value>> =
            rotation.phases.iter().map(|phase| used(graph, region, phase, finals)).collect();
        for &LoopVariable { variable, next, .. } in variables {
            let changes: Vec<bool> = rotation.phases.iter().map(|phase| !keeps(graph, phase, next, variable)).collect();
            let distance = rotation.distance(|from, to| changes[from] && uses[to].contains(&variable));
            if distance > 1 {
                let longest = self.variables.entry(variable).or_default();
                *longest = distance.max(*longest);
            }
        }
    }
}

/// Whether the selects that lead to `next` are sure to give `variable` in `phase`.
fn keeps(graph: &Graph, phase: &Phase, next: Value, variable: Value) -> bool {
    let chosen = std::iter::successors(Some(next), |value| phase.arm(graph, *value));
    chosen.take(MOST_SELECTS as usize + 1).any(|value| value == variable)
}

/// The values of the loop that matter in `phase`. It does not count that a variable keeps its value.
fn used(graph: &Graph, region: Scope, phase: &Phase, finals: &Finals) -> HashSet<Value> {
    let body = &graph.regions[region];
    let mut pending = finals.inside(graph, operands::loop_node(graph, region));
    pending.retain(|leaving| !body.next.contains(leaving));
    pending.extend(body.again);
    pending.extend(body.nodes.iter().filter(|node| graph.other(**node).is_some_and(Op::is_effect)));
    for LoopVariable { variable, next, .. } in operands::loop_variables(graph, region) {
        if !keeps(graph, phase, next, variable) {
            pending.push(next);
        }
    }

    let mut used = HashSet::new();
    while let Some(value) = pending.pop() {
        if graph[value].scope == region && used.insert(value) {
            match phase.arm(graph, value) {
                Some(arm) => pending.push(arm),
                None => pending.extend(&graph[value].inputs),
            }
        }
    }
    used
}

struct Spacer {
    loops: BTreeMap<Scope, Spacing>,
    finals: Finals,
    /// Of the loop that is being built.
    registers: Vec<Register>,
}

/// What takes the place of a variable.
struct Register {
    memory: MemoryId,
    variable: LoopVariable,
    load: FootprintId,
    store: FootprintId,
}

/// The store that gives a register its next value.
#[derive(Clone, Copy)]
struct Update {
    guard: Value,
    /// None if the guard is false.
    word: Option<Value>,
}

impl Update {
    /// The word leaves out the old value, which the pipeline would otherwise have to carry as far as the store.
    fn of(rebuilder: &mut Rebuilder, next: Value, variable: Value, depth: u32) -> Self {
        let old = rebuilder.old;
        let select = old.operands(next, &Pure::Select).filter(|_| may_keep(old, next, variable, depth));
        let Some([condition, then, otherwise]) = select else {
            let changes = next != variable;
            return Self { guard: rebuilder.new.flag(changes), word: changes.then(|| rebuilder.value(next)) };
        };
        let condition = rebuilder.value(condition);
        let [then, otherwise] = [then, otherwise].map(|arm| Self::of(rebuilder, arm, variable, depth - 1));
        let graph = &mut rebuilder.new;
        let word = match (then.word, otherwise.word) {
            (Some(then), Some(otherwise)) => Some(graph.select(condition, then, otherwise)),
            (then, otherwise) => then.or(otherwise),
        };
        Self { guard: graph.select(condition, then.guard, otherwise.guard), word }
    }
}

impl Rewrite for Spacer {
    fn before_loop(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        let Some(spacing) = self.loops.get(&region) else { return };
        let old = rebuilder.old;
        let guard = rebuilder.value(operands::loop_guard(old, region));
        for variable in operands::loop_variables(old, region).filter(|it| spacing.variables.contains_key(&it.variable))
        {
            let memory = register_for(rebuilder, variable.variable);
            let first = rebuilder.value(variable.first);
            rebuilder.new.write_register(memory, guard, first);
            let only_word = Arc::new(Footprint::new(Form::constant(0, MOST_BITS), 1));
            let [load, store] = [(); 2].map(|()| rebuilder.new.tables.footprints.push(only_word.clone()));
            self.registers.push(Register { memory, variable, load, store });
        }
    }

    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        let Some(spacing) = self.loops.get(&region) else { return };
        let scope = rebuilder.new.scope;
        let facts = &mut rebuilder.new.regions[scope].facts;
        Arc::make_mut(&mut facts.overtaken).extend(&spacing.apart);
        let distances = Arc::make_mut(&mut facts.distances);
        distances.extend(spacing.distances.iter().map(|(pair, distance)| (*pair, Some(*distance))));
        for register in &self.registers {
            distances.insert([register.store, register.load], Some(spacing.variables[&register.variable.variable]));
        }

        for &Register { memory, variable: LoopVariable { variable, .. }, load, .. } in &self.registers {
            let graph = &mut rebuilder.new;
            let (always, index) = (graph.flag(true), graph.int(0, 0));
            let word =
                graph.unique(Op::Load(memory, Some(load)), rebuilder.old.width(variable), &[always, index, always]);
            rebuilder.define(variable, word);
        }
    }

    fn end(&mut self, rebuilder: &mut Rebuilder, _region: Scope) -> Vec<(Value, Value)> {
        for &Register { memory, variable, store, .. } in &self.registers {
            let update = Update::of(rebuilder, variable.next, variable.variable, MOST_SELECTS);
            let graph = &mut rebuilder.new;
            let (strobe, index) = (graph.flag(true), graph.int(0, 0));
            if let Some(word) = update.word {
                graph.unique(Op::Store(memory, Some(store)), 0, &[update.guard, index, strobe, word]);
            }
        }
        Vec::new()
    }

    /// What the last iteration has loaded may be stale, so each last value comes from its register.
    fn after_loop(&mut self, rebuilder: &mut Rebuilder, region: Scope, _site: Value) {
        let old = rebuilder.old;
        for register in self.registers.drain(..) {
            for &node in self.finals.after(operands::loop_node(old, region)) {
                if operands::inner_of_final(old, node) == register.variable.next {
                    let last = rebuilder.new.read_register(register.memory);
                    rebuilder.replace_finals(&[node], &[last]);
                }
            }
        }
    }
}
