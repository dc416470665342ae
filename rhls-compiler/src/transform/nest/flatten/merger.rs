//! Builds the body of a merged loop.

use std::collections::HashMap;

use super::Nest;
use crate::base::logic::Value;
use crate::ir::{Op, Rebuilder};

/// The most logic of a variable's first value that is built twice.
const MOST_GATES: usize = 3;

pub(super) struct Merger<'a, 'b> {
    nest: Nest<'a>,
    rebuilder: &'a mut Rebuilder<'b>,
    /// Each variable's first and next value.
    variables: Vec<(Value, Value)>,
}

impl<'a, 'b> Merger<'a, 'b> {
    /// Gives the variables and the condition for another iteration. `firsts` are those of the outer loop's variables.
    pub(super) fn run(
        nest: Nest<'a>,
        rebuilder: &'a mut Rebuilder<'b>,
        firsts: &[Value],
    ) -> (Vec<(Value, Value)>, Value) {
        let mut merger = Self { nest, rebuilder, variables: Vec::new() };
        let again = merger.build(firsts);
        (merger.variables, again)
    }

    /// What `value` was in the iteration before, or zero in the first.
    fn delayed(&mut self, value: Value) -> Value {
        let zero = self.rebuilder.new.int_like(value, 0);
        let (variable, at) = self.variable(zero);
        self.variables[at].1 = value;
        variable
    }

    /// Adds a variable that keeps its value until its next one is set, and gives its position too.
    fn variable(&mut self, first: Value) -> (Value, usize) {
        let graph = &mut self.rebuilder.new;
        let variable = graph.variable(graph.width(first));
        self.variables.push((first, variable));
        (variable, self.variables.len() - 1)
    }

    /// Copies `node` so that it has its effect only `when` this holds.
    fn copy(&mut self, node: Value, when: Value) -> Value {
        let (old, rebuilder) = (self.nest.old, &mut *self.rebuilder);
        rebuilder.new.span.clone_from(&old[node].span);
        let is_harmless = |op: &Op| matches!(op, Op::Load(memory, _) if !old.tables.memories[*memory].is_outside());
        match old.other(node) {
            Some(Op::Final) => rebuilder.value(old[node].inputs[1]),
            Some(op) if op.is_effect() && !is_harmless(op) => {
                let mut inputs = rebuilder.inputs(node);
                inputs[0] = rebuilder.new.and(when, inputs[0]);
                rebuilder.new.unique(op.clone(), old.width(node), &inputs)
            }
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
                let nothing = self.rebuilder.new.int_like(new, 0);
                let (held, at) = self.variable(nothing);
                new = self.rebuilder.new.select(is_first, new, held);
                self.variables[at].1 = new;
                if self.nest.pause > 0 {
                    new = (1..self.nest.pause).fold(held, |word, _| self.delayed(word));
                }
            }
            self.rebuilder.define(node, new);
        }
    }

    fn build(&mut self, firsts: &[Value]) -> Value {
        let Nest { old, site, outer: outer_scope, inner, pause } = self.nest;
        let (outer, inner) = (&old.regions[outer_scope], &old.regions[inner]);
        for (&variable, &first) in outer.variables.iter().zip(firsts) {
            let new = self.variable(first).0;
            self.rebuilder.define(variable, new);
        }
        let always = self.rebuilder.new.flag(true);
        let (is_first, flag) = self.variable(always);
        let (before, after) = outer.nodes.split_at(outer.nodes.binary_search(&site).expect("a node of the outer loop"));
        self.copy_before(before, is_first);
        let (mut starts, mut idles) = (is_first, self.rebuilder.new.flag(false));
        for _ in 0..pause {
            (idles, starts) = (self.rebuilder.new.or(idles, starts), self.delayed(starts));
        }

        // A variable whose start follows from the outer variables is set to it as the run before ends.
        let mut at_start: HashMap<Value, Value> = outer.variables.iter().copied().zip(firsts.iter().copied()).collect();
        let mut positions = Vec::new();
        for (&variable, &start) in inner.variables.iter().zip(&old[site].inputs[1..]) {
            let is_preset = old.variables_of(outer_scope, &[start], MOST_GATES).is_some();
            let first = match is_preset {
                true => self.rebuilder.recompute(start, outer_scope, &mut at_start),
                false => self.rebuilder.new.int(old.width(start), 0),
            };
            let ((kept, at), fresh) = (self.variable(first), self.rebuilder.value(start));
            let current = if is_preset { kept } else { self.rebuilder.new.select(starts, fresh, kept) };
            self.rebuilder.define(variable, current);
            positions.push((at, is_preset.then_some(start)));
        }
        let (works, guard) = (self.rebuilder.new.not(idles), self.rebuilder.value(old[site].inputs[0]));
        let runs = self.rebuilder.new.and(works, guard);
        self.copy_all(&inner.nodes, runs);
        let repeats = self.rebuilder.value(inner.again.expect("a loop"));
        let repeats = self.rebuilder.new.and(guard, repeats);
        let goes_on = self.rebuilder.new.or(idles, repeats);
        let is_last = self.rebuilder.new.not(goes_on);
        self.copy_all(&after[1..], is_last);

        let rebuilder = &mut *self.rebuilder;
        self.variables[flag].1 = is_last;
        let mut at_next: HashMap<Value, Value> = HashMap::new();
        for ((&variable, &next), (_, own)) in outer.variables.iter().zip(&outer.next).zip(&mut self.variables) {
            let next = rebuilder.value(next);
            at_next.insert(variable, next);
            *own = rebuilder.new.select(is_last, next, *own);
        }
        for (((at, start), &next), &variable) in positions.into_iter().zip(&inner.next).zip(&inner.variables) {
            let (next, restart) = (rebuilder.value(next), start.filter(|_| !self.nest.comes_round(variable)));
            self.variables[at].1 = match restart {
                Some(start) if pause > 0 => {
                    let start = rebuilder.value(start);
                    rebuilder.new.select(idles, start, next)
                }
                Some(start) => {
                    let start = rebuilder.recompute(start, outer_scope, &mut at_next);
                    rebuilder.new.select(is_last, start, next)
                }
                None => next,
            };
        }
        let again = rebuilder.value(outer.again.expect("a loop"));
        rebuilder.new.or(goes_on, again)
    }
}
