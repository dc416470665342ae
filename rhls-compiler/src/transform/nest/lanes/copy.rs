//! Builds the loops that fill a buffer from its array, and that write it back.
//!
//! There is a loop for each dimension, so the array is passed through in order. Beside its index, each counts the bank
//! and the row.

use std::ops::Range;

use super::buffer::Buffer;
use super::sizes::Sizes;
use super::{CountedLoop, add_multiple, start_of};
use crate::analysis::nest::{Cut, Nest, Reach, Window};
use crate::base::logic::Value;
use crate::ir::{Facts, Graph, Rebuilder};
use crate::transform::nest::location::{Location, Steps};

pub(super) struct Copying<'a> {
    pub(super) nest: &'a Nest,
    pub(super) buffer: &'a Buffer<'a>,
    pub(super) direction: Direction,
    /// Whether the array takes two such accesses in a cycle.
    pub(super) may_pair: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    In,
    Out,
}

pub(super) fn run(rebuilder: &mut Rebuilder, copying: &Copying, sizes: &Sizes, guard: Value) {
    let Copying { nest, buffer, direction, may_pair } = *copying;
    let grid = buffer.banks.grid;
    let window = match direction {
        Direction::In => grid.loaded.as_ref().filter(|_| !buffer.is_constant),
        Direction::Out => grid.stored.as_ref(),
    };
    let Some(window) = window else { return };

    let mut ends = Vec::new();
    for (range, reaches) in window.iter().zip(&grid.reaches) {
        let reaches: Vec<&Reach> = reaches.iter().filter(|it| it.is_write || direction == Direction::In).collect();
        ends.push(sizes.end(&mut rebuilder.new, nest, &reaches, range.end));
    }
    let array = start_of(rebuilder, buffer.array, sizes);
    let steps = Steps::of(rebuilder, buffer.array);
    let facts = &rebuilder.old.regions[nest.region()].facts;
    Copier { buffer, array, steps, facts, window, ends, direction, may_pair }.run(&mut rebuilder.new, guard);
}

struct Copier<'a> {
    buffer: &'a Buffer<'a>,
    /// The address of the array.
    array: Value,
    steps: Steps,
    facts: &'a Facts,
    window: &'a Window,
    /// Where a dimension of the window ends in this run, if that may be sooner.
    ends: Vec<Option<Value>>,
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
    is_inside: Value,
}

impl Copier<'_> {
    fn run(&self, graph: &mut Graph, guard: Value) {
        let width = graph.tables.pointer_width;
        let element = graph.int(width, 0);
        let start = Position { guard, element, word: graph.int(width, 0), banks: vec![(0, graph.flag(true))] };
        self.dimension(graph, 0, &start);
    }

    fn dimension(&self, graph: &mut Graph, dimension: usize, outer: &Position) {
        let Some(range) = self.window.get(dimension) else { return self.element(graph, outer) };
        let is_last = dimension + 1 == self.window.len();
        let group = if is_last && self.may_pair && self.buffer.banks.suits_pairs() { 2 } else { 1 };
        if whole_groups(range, group).count() as i128 > group {
            return self.repeat(graph, dimension, outer, group);
        }
        let Cut { banks, .. } = self.buffer.banks.cuts[dimension];
        for fixed in range.clone() {
            let [index, row] = [fixed, fixed / banks].map(|number| graph.int_like(outer.word, number));
            let is_inside = is_before(graph, index, self.ends[dimension].filter(|_| fixed > range.start));
            let index = Index { index, row, banks: vec![(fixed % banks, graph.flag(true))], is_inside };
            self.descend(graph, dimension, outer, &index);
        }
    }

    /// Builds the loop of a dimension, which takes `group` indices in each iteration.
    fn repeat(&self, graph: &mut Graph, dimension: usize, outer: &Position, group: i128) {
        let range = &self.window[dimension];
        let Range { start, end } = whole_groups(range, group);
        let Cut { banks, rows } = self.buffer.banks.cuts[dimension];
        let trips = ((end - start) / group) as u64;
        let mut repeated = CountedLoop::open(graph, self.facts, trips);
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
            let index = graph.add_int(first_of_group, member);
            // The first and the last pair may stick out of the window.
            let is_inside = match member {
                0 if start < range.start => graph.nonzero(repeated.counter),
                0 => graph.flag(true),
                _ => {
                    let odd_end = (range.end < end).then(|| graph.int_like(index, range.end));
                    is_before(graph, index, self.ends[dimension].or(odd_end))
                }
            };
            let index = Index { index, row, banks, is_inside };
            self.descend(graph, dimension, &inside, &index);
        }
        if let Some(end) = self.ends[dimension] {
            let first_of_next = graph.add_int(first_of_group, group);
            let again = graph.ult(first_of_next, end);
            repeated.end_sooner(graph, again, trips);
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
        let element = self.steps.add(graph, outer.element, all.grid.strides[dimension], index.index);
        let word = add_multiple(graph, outer.word, all.words_of_row(dimension), index.row);
        let guard = graph.and(outer.guard, index.is_inside);
        self.dimension(graph, dimension + 1, &Position { guard, element, word, banks });
    }

    fn element(&self, graph: &mut Graph, at: &Position) {
        let (starts, element_bytes) = (&self.buffer.starts, self.buffer.array.element_bytes);
        let location = |start, index| Location::at(start, element_bytes, index);
        let in_array =
            Location { fixed: self.buffer.banks.grid.origin, steps: self.steps, ..location(self.array, at.element) };
        match self.direction {
            Direction::In => {
                let value = in_array.read(graph, at.guard);
                for &(bank, is_there) in &at.banks {
                    let guard = graph.and(at.guard, is_there);
                    for &copy in &starts[bank] {
                        location(copy, at.word).write(graph, guard, value);
                    }
                }
            }
            Direction::Out => {
                let mut arms = Vec::new();
                for &(bank, is_there) in &at.banks {
                    arms.push((is_there, location(starts[bank][0], at.word).read(graph, at.guard)));
                }
                let value = graph.one_hot(8 * element_bytes, &arms);
                in_array.write(graph, at.guard, value);
            }
        }
    }
}

/// The least range around `range` that starts and ends at a multiple of `group`.
fn whole_groups(range: &Range<i128>, group: i128) -> Range<i128> {
    range.start / group * group..(range.end + group - 1) / group * group
}

fn is_before(graph: &mut Graph, index: Value, end: Option<Value>) -> Value {
    match end {
        Some(end) => graph.ult(index, end),
        None => graph.flag(true),
    }
}
