//! Finds good shapes of one nest, for areas from a sliver of the budget to more than all of it.
//!
//! There are too many to try all. For each area in turn, the search takes the fastest shape so far that fits, tries
//! those that differ from it in one or two factors, and goes on until none is faster.

use std::collections::BTreeSet;

use super::combine::Total;
use super::{Amount, LARGER_BUDGET};
use crate::analysis::nest::{Factors, LoopId, Nest, Order, Shape};
use crate::estimate::nest::{Cost, Model};
use crate::ir::Graph;

/// The areas, as shares of what the budget leaves.
const LEVELS: [f64; 6] = [1.0 / 32.0, 1.0 / 8.0, 1.0 / 4.0, 1.0 / 2.0, 1.0, LARGER_BUDGET];
/// The most steps from one shape to a faster one, for each area.
const MOST_STEPS: usize = 6;
/// The search of a nest with many loops ends once it has tried so many factors.
const MOST_SHAPES: usize = 1200;
/// These bound the time that the later passes take.
const MOST_LANES: u64 = 256;
const MOST_NODES: u64 = 8000;

/// The first is the shape of the source.
pub(super) fn run(model: &Model, order: &Order, graph: &Graph, total: &Total) -> Vec<Cost> {
    let nest = model.nest;
    let plain = Shape::plain(nest).factors;
    let mut costs = model.costs(&plain);
    let plain_area = Amount::from(costs[0].area + costs[0].units);
    let mut tried = BTreeSet::from([plain]);
    let mut expanded = BTreeSet::new();
    let moves = Moves::of(nest);

    for level in LEVELS {
        for _ in 0..MOST_STEPS {
            let fits = |cost: &&Cost| total.has_room_in_part(Amount::from(cost.area + cost.units) - plain_area, level);
            let fastest = costs.iter().filter(fits).min_by(|left, right| left.cycles.total_cmp(&right.cycles));
            let start = fastest.expect("the shape of the source adds nothing").shape.factors.clone();
            if tried.len() >= MOST_SHAPES || !expanded.insert(start.clone()) {
                break;
            }
            for factors in moves.from(nest, &start) {
                if tried.insert(factors.clone()) && is_allowed(graph, nest, order, &factors) {
                    costs.extend(model.costs(&factors));
                }
            }
        }
    }
    costs
}

fn is_allowed(graph: &Graph, nest: &Nest, order: &Order, factors: &Factors) -> bool {
    if factors.lanes(nest) > MOST_LANES {
        return false;
    }
    let nodes =
        nest.loops.iter().map(|(id, body)| graph.regions[body.region].nodes.len() as u64 * factors.copies(nest, id));
    nodes.sum::<u64>() <= MOST_NODES && order.allows(nest, factors) && !lengthens_an_array(graph, nest, factors)
}

/// The extent of a pointer argument is taken from its accesses, and those of idle lanes would count.
fn lengthens_an_array(graph: &Graph, nest: &Nest, factors: &Factors) -> bool {
    nest.accesses.iter().any(|access| {
        let moves_with = |id: &LoopId| access.element.as_ref().is_none_or(|it| it.coefficient(*id) != 0);
        nest.arrays[access.array].takes_extent_from_accesses(graph)
            && nest.around(access.owner).filter(moves_with).any(|id| factors.has_remainder(nest, id))
    })
}

struct Moves {
    sets: Vec<LoopSet>,
}

/// Loops that change together, and the factors that they may have.
struct LoopSet {
    loops: Vec<LoopId>,
    useful: Vec<u64>,
}

impl Moves {
    /// Each loop alone, and with its twins: a buffer has only as many banks as suit all loops over a dimension.
    fn of(nest: &Nest) -> Self {
        let mut sets = BTreeSet::new();
        for id in nest.loops.keys() {
            sets.insert(vec![id]);
            sets.insert(nest.loops.keys().filter(|other| *other == id || are_twins(nest, id, *other)).collect());
        }
        let with_factors = |loops: Vec<LoopId>| LoopSet { useful: useful_factors(nest.loops[loops[0]].trips), loops };
        Self { sets: sets.into_iter().map(with_factors).collect() }
    }

    fn from(&self, nest: &Nest, start: &Factors) -> Vec<Factors> {
        let with = |factors: &Factors, set: &[LoopId], factor: u64| {
            let mut changed = factors.clone();
            for &id in set {
                changed.set(id, factor);
            }
            changed
        };
        let mut moves = Vec::new();
        // Leaves one loop with no loop inside it.
        for outer in nest.loops.keys() {
            let mut straight = start.clone();
            for inner in nest.loops.keys().filter(|inner| nest.around(*inner).skip(1).any(|id| id == outer)) {
                straight.set(inner, nest.loops[inner].trips);
            }
            moves.push(straight);
        }
        for LoopSet { loops, useful } in &self.sets {
            moves.extend(useful.iter().map(|factor| with(start, loops, *factor)));

            // Hands half of the lanes, or all, to other loops.
            let own = start.of(loops[0]);
            for kept in BTreeSet::from([at_most(useful, own / 2), 1]).into_iter().filter(|kept| *kept < own) {
                let fewer = with(start, loops, kept);
                for other in self.sets.iter().filter(|other| other.loops != *loops) {
                    let more = at_most(&other.useful, start.of(other.loops[0]) * own / kept);
                    moves.push(with(&fewer, &other.loops, more));
                }
            }
        }
        moves
    }
}

/// Whether two loops, neither inside the other, go through the same dimension of an array alike.
fn are_twins(nest: &Nest, first: LoopId, second: LoopId) -> bool {
    let steps = |id: LoopId| -> BTreeSet<_> {
        let steps = nest.accesses.iter().filter_map(|it| Some((it.array, it.element.as_ref()?.coefficient(id))));
        steps.filter(|(_, step)| *step != 0).collect()
    };
    let are_nested = nest.around(first).any(|id| id == second) || nest.around(second).any(|id| id == first);
    nest.loops[first].trips == nest.loops[second].trips && !are_nested && !steps(first).is_disjoint(&steps(second))
}

/// The least factor for each number of blocks, in rising order. A larger one would only add idle lanes.
fn useful_factors(trips: u64) -> Vec<u64> {
    const LEAST_GROWTH: f64 = 1.1;
    let mut factors = vec![1];
    for factor in 2..=trips.min(MOST_LANES) {
        let is_least = trips.div_ceil(factor) < trips.div_ceil(factor - 1);
        let is_new = factor as f64 >= LEAST_GROWTH * factors[factors.len() - 1] as f64;
        if trips.is_multiple_of(factor) || is_least && is_new {
            factors.push(factor);
        }
    }
    factors
}

fn at_most(factors: &[u64], most: u64) -> u64 {
    factors.iter().copied().rfind(|factor| *factor <= most).unwrap_or(1)
}
