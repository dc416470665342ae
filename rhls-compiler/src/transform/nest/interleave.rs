//! Lets several runs of an inner loop take turns in its pipeline, so that a recurrence has as many cycles to come round.
//!
//! ```text
//! for i in 0..n {                      slot 0:  start 0   x = f(x)   x = f(x)   end 0   start 2   ..
//!     x = a[i];                        slot 1:     start 1   x = f(x)   x = f(x)   end 1   start 3   ..
//!     for j in 0..2 { x = f(x); }
//!     b[i] = x;
//! }
//! ```
//!
//! Each iteration of the new loop is the turn of one slot. A free slot takes the next iteration of the outer loop, and
//! does what comes before the inner one. Its next turns are the inner loop's iterations, and its last does what comes
//! after. What a slot must remember goes through a chain of variables, one for each slot.
//!
//! Runs of different lengths end out of order, so no iteration of the outer loop may depend on another.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::merging;
use crate::base::logic::{Pure, Scope, Value};
use crate::ir::operands::{self, LoopVariable};
use crate::ir::{Facts, FootprintId, Graph, MemoryKind, Op, Rebuilder, Rewrite, rebuild};
use crate::transform::Efforts;

/// The most logic that may take the outer loop from one iteration to the next.
const MOST_GATES: usize = 16;
/// The turns of a run that start and end it.
const OTHER_TURNS: u64 = 2;

/// Whether the runs of `inner` are independent of each other, and nothing can see their order.
pub(crate) fn suits(graph: &Graph, inner: Scope) -> bool {
    if !merging::is_allowed(graph, inner) {
        return false;
    }
    let nest = Nest::of(graph, inner);
    let mut nodes = [inner, nest.outer].into_iter().flat_map(|region| &graph.regions[region].nodes);
    let stay_in_one_run = |[earlier, later]: [Value; 2]| graph.outer_distance(nest.outer, earlier, later).is_none();
    nodes.all(|node| is_unordered(graph, *node))
        && nest.only_counts()
        && merging::conflicts(graph, inner).into_iter().all(stay_in_one_run)
}

/// The effort of each inner loop is its number of slots.
pub(crate) fn apply(graph: &Graph, inner_loops: &Efforts) -> Graph {
    rebuild(graph, &mut Interleaving { inner_loops })
}

/// The iterations in which so many `slots` do so many `runs`, each of `trips` iterations. Shorter runs take no longer.
///
/// Three runs of 10 in two slots: the third starts in slot 0 after 2 * 12 iterations, and its last turn is 2 * 11 later.
/// With that one and an idle turn of each slot, they are 49.
pub(crate) fn iterations(slots: u64, runs: u64, trips: u64) -> Option<u64> {
    let last = runs.checked_sub(1)?;
    let rounds = trips.checked_add(OTHER_TURNS)?.checked_mul(last / slots + 1)?;
    rounds.checked_mul(slots)?.checked_add(last % slots + 1)
}

/// A memory port is left in order too, since its bursts need that.
fn is_unordered(graph: &Graph, node: Value) -> bool {
    match graph.other(node) {
        Some(Op::Load(memory, _) | Op::Store(memory, _)) => {
            graph.tables.memories[*memory].kind != MemoryKind::Bus && !graph.is_volatile(node)
        }
        Some(op) => matches!(op, Op::Loop(_) | Op::Final | Op::Operator(_) | Op::Lookup(_)),
        None => true,
    }
}

#[derive(Clone, Copy)]
struct Nest<'a> {
    old: &'a Graph,
    outer: Scope,
    inner: Scope,
    /// The inner loop's node.
    site: Value,
}

impl<'a> Nest<'a> {
    fn of(old: &'a Graph, inner: Scope) -> Self {
        Self { old, outer: old.regions[inner].parent, inner, site: old.regions[inner].sites[0] }
    }

    /// Whether the outer loop needs no result of an iteration, and leaves none to the code after it.
    fn only_counts(&self) -> bool {
        let Self { old, outer, .. } = *self;
        let mut control = old.regions[outer].next.clone();
        control.push(old.regions[outer].again.expect("a loop"));
        let is_result =
            |(node, op): (Value, &Op)| *op == Op::Final && old.entered(operands::site_of_final(old, node)) == outer;
        old.variables_of(outer, &control, MOST_GATES).is_some() && !old.operations().any(is_result)
    }

    fn distances(&self, slots: u64) -> BTreeMap<[FootprintId; 2], Option<u64>> {
        let mut distances = BTreeMap::new();
        for [earlier, later] in merging::conflicts(self.old, self.inner) {
            if let Some(pair) = self.old.pair(earlier, later) {
                let turns = merging::distance_within_run(self.old, self.inner, earlier, later);
                distances.insert(pair, turns.map(|turns| turns.saturating_mul(slots)));
            }
        }
        distances
    }

    fn facts(&self, slots: u64) -> Facts {
        let [outer, inner] = [self.outer, self.inner].map(|region| &self.old.regions[region].facts);
        let always_runs = self.old.is_ones(operands::guard(self.old, self.site));
        let is_regular = false;
        let expected = iterations(slots, outer.typical_trips() as u64, inner.typical_trips() as u64);
        Facts {
            trip_count: outer.trip_count.zip(inner.trip_count).and_then(|(runs, trips)| iterations(slots, runs, trips)),
            is_counted: outer.is_counted && inner.is_counted && always_runs,
            expected_trips: if outer.expected_trips == Some(0) { Some(0) } else { expected },
            interleaved_runs: Some(slots),
            distances: Arc::new(self.distances(slots)),
            ..merging::facts(outer, inner, is_regular)
        }
    }
}

struct Interleaving<'a> {
    inner_loops: &'a Efforts,
}

impl Rewrite for Interleaving<'_> {
    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, outer_site: Value) -> Option<Value> {
        let (inner, slots) = merging::inner_loop(rebuilder.old, outer_site, self.inner_loops)?;
        let nest = Nest::of(rebuilder.old, inner);
        let guard = rebuilder.guard(outer_site);
        merging::open(rebuilder, inner, nest.facts(slots));

        let mut turn = Turn { nest, slots, rebuilder, variables: Vec::new() };
        let again = turn.build();
        let variables: Vec<_> = turn.variables.iter().map(|variable| (variable.first, variable.next)).collect();
        Some(rebuilder.new.close_loop(guard, &variables, again))
    }
}

/// Builds the body of the new loop, which is the turn of one slot.
struct Turn<'a, 'b> {
    nest: Nest<'a>,
    slots: u64,
    rebuilder: &'a mut Rebuilder<'b>,
    variables: Vec<LoopVariable>,
}

impl Turn<'_, '_> {
    /// Gives the condition for another iteration.
    fn build(&mut self) -> Value {
        let Nest { old, outer, inner, site } = self.nest;
        let nodes = &old.regions[outer].nodes;
        let place = nodes.binary_search(&site).expect("a node of the outer loop");
        let (before, after) = (&nodes[..place], &nodes[place + 1..]);

        let (is_busy, is_done) = (self.zeroed(1), self.zeroed(1));
        let has_more = self.count_runs(is_busy);
        let graph = &mut self.rebuilder.new;
        let starts = graph.and_not(has_more, is_busy);
        let iterates = graph.and_not(is_busy, is_done);
        let ends = graph.and(is_busy, is_done);

        self.copy_all(before, starts);
        let enters = self.rebuilder.guard(site);
        let inner_variables = self.add_inner_variables();
        self.remember(before, is_busy);

        self.copy_all(&old.regions[inner].nodes, iterates);
        let repeats = self.rebuilder.value(old.regions[inner].again.expect("a loop"));
        self.advance(inner_variables, is_busy, after);
        self.copy_all(after, ends);

        let graph = &mut self.rebuilder.new;
        let stays_busy = graph.or(starts, iterates);
        let goes_on = graph.select(is_busy, repeats, enters);
        let stops = graph.not(goes_on);
        let has_work = graph.or(is_busy, has_more);
        self.carry(is_busy, stays_busy);
        self.carry(is_done, stops);
        self.in_any_slot(has_work)
    }

    /// Adds a variable that keeps its value until its next one is set.
    fn add_variable(&mut self, first: Value) -> Value {
        let graph = &mut self.rebuilder.new;
        let variable = graph.variable(graph.width(first));
        self.variables.push(LoopVariable { variable, first, next: variable });
        variable
    }

    fn zeroed(&mut self, width: u32) -> Value {
        let zero = self.rebuilder.new.int(width, 0);
        self.add_variable(zero)
    }

    fn set_next(&mut self, variable: Value, next: Value) {
        self.variables.iter_mut().rfind(|it| it.variable == variable).expect("it has been added").next = next;
    }

    /// What `value` was in the iteration before, or zero in the first.
    fn delayed(&mut self, value: Value) -> Value {
        let variable = self.zeroed(self.rebuilder.new.width(value));
        self.set_next(variable, value);
        variable
    }

    /// Gives `variable` this `value` in the next turn of the same slot.
    fn carry(&mut self, variable: Value, mut value: Value) {
        for _ in 1..self.slots {
            value = self.delayed(value);
        }
        self.set_next(variable, value);
    }

    /// Whether `condition` has held in the latest turn of any slot.
    fn in_any_slot(&mut self, condition: Value) -> Value {
        let mut lately = condition;
        for _ in 1..self.slots {
            let earlier = self.delayed(lately);
            lately = self.rebuilder.new.or(condition, earlier);
        }
        lately
    }

    /// Steps the outer loop's variables in the turn of each free slot. Gives whether a run has yet to start.
    fn count_runs(&mut self, is_busy: Value) -> Value {
        let Nest { old, outer, .. } = self.nest;
        let mut known = HashMap::new();
        for LoopVariable { variable, first, .. } in operands::loop_variables(old, outer) {
            let counter = self.add_variable(self.rebuilder.value(first));
            self.rebuilder.define(variable, counter);
            known.insert(variable, counter);
        }
        for LoopVariable { variable, next, .. } in operands::loop_variables(old, outer) {
            let counter = known[&variable];
            let next = match old.operands(next, &Pure::Add) {
                // A step of zero needs no multiplexer behind the adder.
                Some([from, step]) if from == variable => {
                    let step = self.rebuilder.recompute(step, outer, &mut known);
                    let graph = &mut self.rebuilder.new;
                    let step = graph.select_int(is_busy, 0, step);
                    graph.add(counter, step)
                }
                _ => {
                    let stepped = self.rebuilder.recompute(next, outer, &mut known);
                    self.rebuilder.new.select(is_busy, counter, stepped)
                }
            };
            self.set_next(counter, next);
        }

        let always = self.rebuilder.new.flag(true);
        let has_more = self.add_variable(always);
        let outer_repeats = self.rebuilder.recompute(old.regions[outer].again.expect("a loop"), outer, &mut known);
        let leaves_more = self.rebuilder.new.or(is_busy, outer_repeats);
        let next = self.rebuilder.new.and(has_more, leaves_more);
        self.set_next(has_more, next);
        has_more
    }

    /// Copies `nodes` so that they have their effects only `when` this holds.
    fn copy_all(&mut self, nodes: &[Value], when: Value) {
        let (old, rebuilder) = (self.nest.old, &mut *self.rebuilder);
        for &node in nodes.iter().filter(|node| old.other(**node) != Some(&Op::Final)) {
            rebuilder.new.span.clone_from(&old[node].span);
            let new = match old.other(node) {
                Some(op) if op.is_effect() => merging::copy_guarded(rebuilder, node, when),
                _ => rebuilder.copy(node),
            };
            rebuilder.define(node, new);
        }
    }

    /// Each has the first value that a starting run gives it, and the old graph's next one.
    fn add_inner_variables(&mut self) -> Vec<LoopVariable> {
        let Nest { old, inner, .. } = self.nest;
        let mut added = Vec::new();
        for LoopVariable { variable, first, next } in operands::loop_variables(old, inner) {
            let own = self.zeroed(old.width(variable));
            self.rebuilder.define(variable, own);
            added.push(LoopVariable { variable: own, first: self.rebuilder.value(first), next });
        }
        added
    }

    /// From here on, the outer loop's variables and the nodes `before` the inner one are what the slot started with.
    ///
    /// Those that nothing uses any more are dead, and cost nothing.
    fn remember(&mut self, before: &[Value], is_busy: Value) {
        let Nest { old, outer, .. } = self.nest;
        for &value in old.regions[outer].variables.iter().chain(before).filter(|value| old.width(**value) > 0) {
            self.rebuilder.new.span.clone_from(&old[value].span);
            let remembered = if old.pure(value).is_some_and(Pure::is_wiring) {
                self.rebuilder.copy(value)
            } else {
                let (held, fresh) = (self.zeroed(old.width(value)), self.rebuilder.value(value));
                let next = self.rebuilder.new.select(is_busy, held, fresh);
                self.carry(held, next);
                held
            };
            self.rebuilder.define(value, remembered);
        }
    }

    /// Carries the `inner_variables`, and the results that the nodes `after` the inner loop take, to the slot's next turn.
    fn advance(&mut self, inner_variables: Vec<LoopVariable>, is_busy: Value, after: &[Value]) {
        let old = self.nest.old;
        for &LoopVariable { variable, first, next } in &inner_variables {
            let next = self.rebuilder.value(next);
            let next = self.rebuilder.new.select(is_busy, next, first);
            self.carry(variable, next);
        }
        for &node in after.iter().filter(|node| old.other(**node) == Some(&Op::Final)) {
            let result = operands::inner_of_final(old, node);
            let carried = match inner_variables.iter().find(|it| it.next == result) {
                Some(carrier) => carrier.variable,
                None => {
                    let variable = self.zeroed(old.width(result));
                    self.carry(variable, self.rebuilder.value(result));
                    variable
                }
            };
            self.rebuilder.define(node, carried);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_run_and_an_idle_turn_of_each_slot_end_the_loop() {
        assert_eq!(iterations(2, 3, 10), Some(49));
        assert_eq!(iterations(4, 8, 1), Some(28));
        assert_eq!(iterations(2, u64::MAX, 10), None);
    }
}
