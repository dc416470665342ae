//! Builds the body of a merged loop.

use std::collections::HashMap;

use super::Nest;
use crate::base::logic::Value;
use crate::ir::operands::{self, LoopVariable};
use crate::ir::{Op, Rebuilder};
use crate::transform::nest::merging;

/// The most logic of a variable's first value that is built twice.
const MOST_GATES: usize = 3;

pub(super) struct Merger<'a, 'b> {
    nest: Nest<'a>,
    rebuilder: &'a mut Rebuilder<'b>,
    /// Of the merged loop. Those of the outer loop come first.
    variables: Vec<LoopVariable>,
}

/// A variable of the inner loop.
struct Inner {
    old: LoopVariable,
    /// Among the merged loop's variables.
    position: usize,
    /// Its first value follows from the outer variables, so it is set to that as the run before ends.
    is_preset: bool,
}

/// Where an iteration of the merged loop stands in its run of the inner one.
#[derive(Clone, Copy)]
struct Progress {
    /// It is the first that does the inner loop's work.
    starts: Value,
    /// It is one of the idle ones before that.
    idles: Value,
}

impl<'a, 'b> Merger<'a, 'b> {
    /// Builds the body in the current region, and closes the loop.
    pub(super) fn run(nest: Nest<'a>, rebuilder: &'a mut Rebuilder<'b>, guard: Value) -> Value {
        let mut merger = Self { nest, rebuilder, variables: Vec::new() };
        let again = merger.build();
        let variables: Vec<_> = merger.variables.iter().map(|variable| (variable.first, variable.next)).collect();
        merger.rebuilder.new.close_loop(guard, &variables, again)
    }

    /// Adds a variable that keeps its value until its next one is set, and gives its position.
    fn add_variable(&mut self, first: Value) -> usize {
        let graph = &mut self.rebuilder.new;
        let variable = graph.variable(graph.width(first));
        self.variables.push(LoopVariable { variable, first, next: variable });
        self.variables.len() - 1
    }

    /// What `value` was in the iteration before, or zero in the first.
    fn delayed(&mut self, value: Value) -> Value {
        let zero = self.rebuilder.new.int_like(value, 0);
        let position = self.add_variable(zero);
        self.variables[position].next = value;
        self.variables[position].variable
    }

    /// Copies `node` so that it has its effect only `when` this holds.
    fn copy(&mut self, node: Value, when: Value) -> Value {
        let (old, rebuilder) = (self.nest.old, &mut *self.rebuilder);
        rebuilder.new.span.clone_from(&old[node].span);
        let is_harmless = |op: &Op| matches!(op, Op::Load(memory, _) if !old.tables.memories[*memory].is_outside());
        match old.other(node) {
            Some(Op::Final) => rebuilder.value(operands::inner_of_final(old, node)),
            Some(op) if op.is_effect() && !is_harmless(op) => merging::copy_guarded(rebuilder, node, when),
            _ => rebuilder.copy(node),
        }
    }

    fn copy_all(&mut self, nodes: &[Value], when: Value) {
        for &node in nodes {
            let new = self.copy(node, when);
            self.rebuilder.define(node, new);
        }
    }

    /// What comes before the inner loop. Its logic is computed again in each iteration, and its loads are held.
    fn copy_before(&mut self, nodes: &[Value], is_first: Value) {
        let always = self.rebuilder.new.flag(true);
        for &node in nodes {
            let is_load = matches!(self.nest.old.other(node), Some(Op::Load(..) | Op::Pop(_)));
            let repeats = is_load && self.nest.pause == 0 && self.nest.can_repeat(node);
            let mut new = self.copy(node, if repeats { always } else { is_first });
            if is_load && !repeats {
                new = self.held(new, is_first);
            }
            self.rebuilder.define(node, new);
        }
    }

    /// `word` as it was in the first iteration of the run, once the pause is over.
    fn held(&mut self, word: Value, is_first: Value) -> Value {
        let nothing = self.rebuilder.new.int_like(word, 0);
        let position = self.add_variable(nothing);
        let mut held = self.variables[position].variable;
        let current = self.rebuilder.new.select(is_first, word, held);
        self.variables[position].next = current;
        if self.nest.pause == 0 {
            return current;
        }
        for _ in 1..self.nest.pause {
            held = self.delayed(held);
        }
        held
    }

    fn progress(&mut self, is_first: Value) -> Progress {
        let mut progress = Progress { starts: is_first, idles: self.rebuilder.new.flag(false) };
        for _ in 0..self.nest.pause {
            progress.idles = self.rebuilder.new.or(progress.idles, progress.starts);
            progress.starts = self.delayed(progress.starts);
        }
        progress
    }

    fn add_inner_variables(&mut self, progress: Progress) -> Vec<Inner> {
        let Nest { old: graph, outer, inner, .. } = self.nest;
        let mut in_first_run: HashMap<Value, Value> =
            operands::loop_variables(graph, outer).map(|it| (it.variable, self.rebuilder.value(it.first))).collect();
        let mut added = Vec::new();
        for old in operands::loop_variables(graph, inner) {
            let is_preset = graph.variables_of(outer, &[old.first], MOST_GATES).is_some();
            let first = if is_preset {
                self.rebuilder.recompute(old.first, outer, &mut in_first_run)
            } else {
                self.rebuilder.new.int(graph.width(old.first), 0)
            };
            let position = self.add_variable(first);
            let mut current = self.variables[position].variable;
            if !is_preset {
                let fresh = self.rebuilder.value(old.first);
                current = self.rebuilder.new.select(progress.starts, fresh, current);
            }
            self.rebuilder.define(old.variable, current);
            added.push(Inner { old, position, is_preset });
        }
        added
    }

    /// Gives the variables of both loops their next values.
    fn advance(&mut self, inner_variables: Vec<Inner>, progress: Progress, is_last: Value) {
        let Nest { old: graph, outer, pause, .. } = self.nest;
        let rebuilder = &mut *self.rebuilder;
        let mut in_next_run = HashMap::new();
        for (old, new) in operands::loop_variables(graph, outer).zip(&mut self.variables) {
            let next = rebuilder.value(old.next);
            in_next_run.insert(old.variable, next);
            new.next = rebuilder.new.select(is_last, next, new.variable);
        }
        for Inner { old, position, is_preset } in inner_variables {
            let next = rebuilder.value(old.next);
            self.variables[position].next = if !is_preset || self.nest.comes_round(old) {
                next
            } else if pause > 0 {
                let first = rebuilder.value(old.first);
                rebuilder.new.select(progress.idles, first, next)
            } else {
                let first = rebuilder.recompute(old.first, outer, &mut in_next_run);
                rebuilder.new.select(is_last, first, next)
            };
        }
    }

    /// Gives the condition for another iteration.
    fn build(&mut self) -> Value {
        let Nest { old, site, .. } = self.nest;
        let (outer, inner) = (&old.regions[self.nest.outer], &old.regions[self.nest.inner]);
        for LoopVariable { variable, first, .. } in operands::loop_variables(old, self.nest.outer) {
            let position = self.add_variable(self.rebuilder.value(first));
            self.rebuilder.define(variable, self.variables[position].variable);
        }
        let always = self.rebuilder.new.flag(true);
        let first_flag = self.add_variable(always);
        let is_first = self.variables[first_flag].variable;

        let place = outer.nodes.binary_search(&site).expect("a node of the outer loop");
        self.copy_before(&outer.nodes[..place], is_first);
        let progress = self.progress(is_first);
        let inner_variables = self.add_inner_variables(progress);

        let works = self.rebuilder.new.not(progress.idles);
        let guard = self.rebuilder.guard(site);
        let runs = self.rebuilder.new.and(works, guard);
        self.copy_all(&inner.nodes, runs);

        let inner_again = self.rebuilder.value(inner.again.expect("a loop"));
        let repeats = self.rebuilder.new.and(guard, inner_again);
        let goes_on = self.rebuilder.new.or(progress.idles, repeats);
        let is_last = self.rebuilder.new.not(goes_on);
        self.copy_all(&outer.nodes[place + 1..], is_last);

        self.variables[first_flag].next = is_last;
        self.advance(inner_variables, progress, is_last);
        let outer_again = self.rebuilder.value(outer.again.expect("a loop"));
        self.rebuilder.new.or(goes_on, outer_again)
    }
}
