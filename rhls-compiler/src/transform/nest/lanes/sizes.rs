//! Works out at run time how many iterations the loops of a nest have, and whether they are as few as it is built for.

use cranelift_entity::SecondaryMap;

use crate::analysis::induction::Bound;
use crate::analysis::nest::{ArrayId, Count, LoopId, Nest, PITCH, Pitch, Reach, Readable};
use crate::base::logic::Value;
use crate::ir::{Graph, Rebuilder};
use crate::transform::counter::further_iterations;
use crate::transform::nest::location::{add_multiple, below};

/// What is known when a nest starts.
#[derive(Clone)]
pub(super) struct Sizes {
    /// Whether all holds that the analysis has assumed.
    pub(super) are_as_assumed: Value,
    /// The number of the last iteration of each uniform loop.
    pub(super) lasts: SecondaryMap<LoopId, Option<Value>>,
    /// The number of the current tile, if there are tiles.
    pub(super) tile: Option<Value>,
}

impl Sizes {
    /// Those of the whole nest, even if it has tiles.
    pub(super) fn of(rebuilder: &mut Rebuilder, nest: &Nest) -> Self {
        let mut conditions: Vec<Value> = nest.assumed.iter().map(|condition| rebuilder.value(*condition)).collect();
        let mut lasts = SecondaryMap::new();
        for (id, body) in &nest.loops {
            let Some(exit) = body.exit.as_ref().filter(|exit| exit.is_checked || body.count == Count::Uniform) else {
                continue;
            };
            let first = match exit.origin {
                Some(origin) => rebuilder.new.int(rebuilder.old.width(exit.test.counter.variable), origin),
                None => rebuilder.value(exit.test.counter.first),
            };
            let bound = match exit.test.bound {
                Bound::Value(bound) => rebuilder.value(bound),
                Bound::Number(number) => rebuilder.new.int_like(first, number),
            };
            let graph = &mut rebuilder.new;
            let tested = graph.add_int(first, exit.test.offset);
            let last = further_iterations(graph, &exit.test, tested, bound);
            let trips = nest.whole_trips(id);
            if exit.is_checked {
                let width = graph.width(last).max(u64::BITS);
                let wide = graph.resize(last, width);
                let most = graph.int_like(wide, trips);
                conditions.push(graph.ult(wide, most));
            }
            lasts[id] = Some(below(graph, last, trips));
        }
        for pitch in nest.arrays.values().flat_map(|array| &array.pitch) {
            conditions.extend(suits_columns(rebuilder, pitch, &lasts));
        }
        Self { are_as_assumed: rebuilder.new.all(&conditions), lasts, tile: None }
    }

    /// Whether the element `index` of an array is one of those that may be read in this run.
    pub(super) fn is_readable(&self, graph: &mut Graph, nest: &Nest, array: ArrayId, index: Value) -> Value {
        let Readable { elements, shrinks } = nest.arrays[array].readable.expect("only such an array is read at will");
        let mut length = graph.int_like(index, elements.high + 1 - elements.low);
        // All its accesses move alike with these loops.
        let any = nest.accesses_of(array).find_map(|access| access.element.as_ref()).filter(|_| shrinks);
        for (&id, &step) in any.iter().flat_map(|element| &element.terms) {
            if let Some(last) = self.lasts[id].filter(|_| nest.loops[id].count == Count::Uniform) {
                let missing = graph.add_int(last, 1 - i128::from(nest.loops[id].trips));
                length = add_multiple(graph, length, step, missing);
            }
        }
        let from_first = graph.add_int(index, -elements.low);
        graph.ult(from_first, length)
    }

    /// The end of the indices that `reaches` get to in this run, if it may be less than `most`.
    pub(super) fn end(&self, graph: &mut Graph, nest: &Nest, reaches: &[&Reach], most: i128) -> Option<Value> {
        if reaches.iter().any(|reach| reach.steps.is_empty() && reach.end >= most) {
            return None;
        }
        let width = graph.tables.pointer_width;
        let mut furthest = graph.int(width, 0);
        for reach in reaches {
            // Of those that move alike, one is always the furthest.
            if reaches.iter().any(|other| other.steps == reach.steps && other.end > reach.end) {
                continue;
            }
            let whole_runs = reach.steps.iter().map(|(id, step)| step * i128::from(nest.loops[*id].trips - 1));
            let mut end = graph.int(width, reach.end - whole_runs.sum::<i128>());
            for &(id, step) in &reach.steps {
                end = add_multiple(graph, end, step, self.lasts[id].expect("the loop is uniform"));
            }
            let is_further = graph.ult(furthest, end);
            furthest = graph.select(is_further, end, furthest);
        }
        if reaches.iter().all(|reach| reach.end <= most) {
            return Some(furthest);
        }
        let most = graph.int(width, most);
        let is_beyond = graph.ult(most, furthest);
        Some(graph.select(is_beyond, most, furthest))
    }
}

/// The conditions that rows are no longer than the analysis takes them to be, and hold the columns that are used.
fn suits_columns(rebuilder: &mut Rebuilder, pitch: &Pitch, lasts: &SecondaryMap<LoopId, Option<Value>>) -> Vec<Value> {
    let value = rebuilder.value(pitch.value);
    let graph = &mut rebuilder.new;
    let (longest, length) = (graph.int_like(value, PITCH), below(graph, value, PITCH as u64));
    let mut conditions = vec![graph.ult(value, longest)];
    let none = graph.int_like(length, 0);
    let length = add_multiple(graph, none, pitch.rows_apart, length);
    for columns in &pitch.ends {
        let mut end = graph.int_like(length, columns.constant);
        for (&id, &step) in &columns.terms {
            end = add_multiple(graph, end, step, lasts[id].expect("the loop is uniform"));
        }
        let runs_over = graph.ult(length, end);
        conditions.push(graph.not(runs_over));
    }
    conditions
}
