//! Builds the loops that fill a buffer from its array, and that write it back.
//!
//! There is a loop for each dimension, so the array is passed through in order. Beside its index, each counts the bank
//! and the row.

use std::ops::Range;

use super::buffer::Buffer;
use super::held::Location;
use super::{CountedLoop, add_multiple};
use crate::analysis::nest::{Cut, Window};
use crate::base::logic::Value;
use crate::ir::{Facts, Graph};

pub(super) fn load(graph: &mut Graph, buffer: &Buffer, facts: &Facts, guard: Value, may_pair: bool) {
    if let Some(window) = buffer.banks.grid.loaded.as_ref().filter(|_| !buffer.is_constant) {
        Copier { buffer, facts, window, direction: Direction::In, may_pair }.run(graph, guard);
    }
}

pub(super) fn store(graph: &mut Graph, buffer: &Buffer, facts: &Facts, guard: Value, may_pair: bool) {
    if let Some(window) = &buffer.banks.grid.stored {
        Copier { buffer, facts, window, direction: Direction::Out, may_pair }.run(graph, guard);
    }
}

#[derive(Clone, Copy)]
enum Direction {
    In,
    Out,
}

struct Copier<'a> {
    buffer: &'a Buffer<'a>,
    facts: &'a Facts,
    window: &'a Window,
    direction: Direction,
    may_pair: bool,
}

/// What the dimensions so far tell of an element.
#[derive(Clone)]
struct Position {
    guard: Value,
    element: Value,
    word: Value,
    /// The banks that it may be in, each with the condition that it is.
    banks: Vec<(usize, Value)>,
}

/// The index in one dimension.
struct Index {
    index: Value,
    row: Value,
    banks: Vec<(i128, Value)>,
}

impl Copier<'_> {
    fn run(&self, graph: &mut Graph, guard: Value) {
        let width = graph.tables.pointer_width;
        let element = graph.int(width, self.buffer.banks.grid.origin);
        let start = Position { guard, element, word: graph.int(width, 0), banks: vec![(0, graph.flag(true))] };
        self.dimension(graph, 0, &start);
    }

    fn dimension(&self, graph: &mut Graph, dimension: usize, outer: &Position) {
        let Some(range) = self.window.get(dimension) else { return self.element(graph, outer) };
        let is_last = dimension + 1 == self.window.len();
        let group = if is_last && self.may_pair && self.buffer.banks.suits_pairs(self.window) { 2 } else { 1 };
        if range.end - range.start > group {
            return self.repeat(graph, dimension, outer, group);
        }
        let Cut { banks, .. } = self.buffer.banks.cuts[dimension];
        for fixed in range.clone() {
            let [index, row] = [fixed, fixed / banks].map(|number| graph.int_like(outer.word, number));
            let index = Index { index, row, banks: vec![(fixed % banks, graph.flag(true))] };
            self.descend(graph, dimension, outer, &index);
        }
    }

    /// Builds the loop of a dimension, which takes `group` indices in each iteration.
    fn repeat(&self, graph: &mut Graph, dimension: usize, outer: &Position, group: i128) {
        let Range { start, end } = self.window[dimension];
        let Cut { banks, rows } = self.buffer.banks.cuts[dimension];
        let repeated = CountedLoop::open(graph, self.facts, ((end - start) / group) as u64);
        let first_index = graph.int_like(repeated.counter, start);
        let first_row = graph.int_like(repeated.counter, start / banks);

        // The groups of banks take turns, and the row moves on after the last.
        let turns = banks / group;
        let mut variables = Vec::new();
        let mut turn = graph.int_like(repeated.counter, 0);
        let mut row = graph.add(first_row, repeated.counter);
        if turns > 1 {
            let width = graph.width(repeated.counter);
            (turn, row) = (graph.variable(width), graph.variable(width));
            let ends_round = graph.eq_int(turn, turns - 1);
            let (next_turn, next_row) = (graph.add_int(turn, 1), graph.add_int(row, 1));
            variables.push((graph.int_like(turn, start % banks / group), graph.select_int(ends_round, 0, next_turn)));
            variables.push((first_row, graph.select(ends_round, next_row, row)));
        }
        if rows == 1 {
            row = first_row;
        }

        let inside = Position { guard: graph.flag(true), ..outer.clone() };
        let first_of_group = add_multiple(graph, first_index, group, repeated.counter);
        for member in 0..group {
            let banks = (0..turns).map(|number| (number * group + member, graph.eq_int(turn, number))).collect();
            let index = Index { index: graph.add_int(first_of_group, member), row, banks };
            self.descend(graph, dimension, &inside, &index);
        }
        repeated.close(graph, outer.guard, &variables);
    }

    fn descend(&self, graph: &mut Graph, dimension: usize, outer: &Position, index: &Index) {
        let all = &self.buffer.banks;
        let mut banks = Vec::new();
        for &(outer_bank, outer_holds) in &outer.banks {
            for &(bank, holds) in &index.banks {
                let number = outer_bank * all.cuts[dimension].banks as usize + bank as usize;
                banks.push((number, graph.and(outer_holds, holds)));
            }
        }
        let element = add_multiple(graph, outer.element, all.grid.strides[dimension], index.index);
        let word = add_multiple(graph, outer.word, all.words_of_row(dimension), index.row);
        self.dimension(graph, dimension + 1, &Position { guard: outer.guard, element, word, banks });
    }

    fn element(&self, graph: &mut Graph, at: &Position) {
        let Buffer { array, element_bytes, ref starts, .. } = *self.buffer;
        let location = |start, index| Location { start, element_bytes, varying: index, fixed: 0 };
        let in_array = location(array, at.element);
        match self.direction {
            Direction::In => {
                let value = in_array.read(graph, at.guard);
                for &(bank, is_there) in &at.banks {
                    let guard = graph.and(at.guard, is_there);
                    location(starts[bank], at.word).write(graph, guard, value);
                }
            }
            Direction::Out => {
                let mut arms = Vec::new();
                for &(bank, is_there) in &at.banks {
                    arms.push((is_there, location(starts[bank], at.word).read(graph, at.guard)));
                }
                let value = graph.one_hot(8 * element_bytes, &arms);
                in_array.write(graph, at.guard, value);
            }
        }
    }
}
