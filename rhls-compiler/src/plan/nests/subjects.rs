//! Lists the ways in which each nest might get lanes: as a whole, a tile at a time, or in the nests inside it.

use crate::analysis::nest::{Count, Finder, LoopId, Nest, Order};
use crate::ir::Graph;
use crate::plan::frequency::Frequencies;
use crate::plan::thresholds::{LEAST_BYTES_TO_OVERLAP, LEAST_SAVING_BY_LANES, ROOMY_BYTES_OF_BLOCK, TILE_SIZES};
use crate::spec::{Options, Schedule};

/// Only so many nests, the longest, are searched.
const MOST_NESTS: usize = 12;
/// No further ways are listed once there are so many.
const MOST_SUBJECTS: usize = 32;

/// A nest whose shapes are searched.
pub(super) struct Subject {
    pub(super) nest: Nest,
    /// How often it runs in a call.
    pub(super) runs: f64,
}

/// The subjects that stand for the same loops of the source, by their positions. Only one of these ways is taken.
pub(super) struct Ways {
    pub(super) whole: usize,
    pub(super) tiled: Vec<usize>,
    /// Those of the loops in its outermost one.
    pub(super) inner: Vec<Self>,
}

#[derive(Default)]
pub(super) struct Subjects {
    pub(super) all: Vec<Subject>,
    /// The longest first.
    pub(super) outermost: Vec<Ways>,
}

/// The nests that are worth a search, the longest first.
pub(super) fn longest(graph: &Graph, nests: Vec<Nest>) -> Vec<Subject> {
    let mut frequencies = Frequencies::new(graph);
    let with_runs = |nest: Nest| Subject { runs: frequencies.of(graph.regions[nest.region()].parent), nest };
    let iterations = |subject: &Subject| subject.runs * subject.nest.iterations();
    let mut found: Vec<Subject> = nests.into_iter().map(with_runs).collect();
    found.retain(|subject| iterations(subject) > LEAST_SAVING_BY_LANES);
    found.sort_by(|left, right| iterations(right).total_cmp(&iterations(left)));
    found.truncate(MOST_NESTS);
    found
}

pub(super) fn of(graph: &Graph, finder: &mut Finder, nests: Vec<Nest>, options: &Options) -> Subjects {
    let roomy_bytes = options.device.capacity().brams as f64 * options.budget / 100.0 * ROOMY_BYTES_OF_BLOCK;
    let mut lister = Lister { graph, finder, schedule: options.schedule, roomy_bytes, all: Vec::new() };
    let outermost = longest(graph, nests).into_iter().map(|subject| lister.add(subject)).collect();
    Subjects { all: lister.all, outermost }
}

struct Lister<'a, 'g> {
    graph: &'a Graph,
    finder: &'a mut Finder<'g>,
    schedule: Schedule,
    /// Buffers of so many bytes in all are likely to fit the budget.
    roomy_bytes: f64,
    all: Vec<Subject>,
}

impl Lister<'_, '_> {
    fn add(&mut self, subject: Subject) -> Ways {
        let (nest, runs) = (subject.nest.clone(), subject.runs);
        let mut ways = Ways { whole: self.push(subject), tiled: Vec::new(), inner: Vec::new() };
        if self.all.len() >= MOST_SUBJECTS {
            return ways;
        }

        let is_large = buffer_bytes(&nest) > self.roomy_bytes;
        let overlaps = self.graph.mode(nest.region(), self.schedule) != Schedule::Static;
        let may_gain_by_tiles = is_large || overlaps && buffer_bytes(&nest) > LEAST_BYTES_TO_OVERLAP;
        let order = Order::of(self.graph, &nest);
        for id in nest.loops.keys().filter(|id| nest.can_tile(self.graph, &order, *id)) {
            let mut sizes = if may_gain_by_tiles { tile_sizes(&nest, id) } else { Vec::new() };
            // Tiles of one iteration make the innermost loop the outermost, and so another one the pipeline.
            if id != LoopId::OUTERMOST && nest.loops[id].children.is_empty() {
                sizes.push(1);
            }
            for size in sizes {
                ways.tiled.push(self.push(Subject { nest: nest.tiled(self.graph, id, size, overlaps), runs }));
            }
        }

        // An outer loop of unknown length may keep arrays from having buffers, which they can have inside it.
        let outermost = &nest.loops[LoopId::OUTERMOST];
        if is_large || outermost.count != Count::Constant {
            let regions = outermost.children.iter().map(|child| nest.loops[*child].region);
            let inner = regions.filter_map(|region| self.finder.nest(region).ok()).collect();
            ways.inner = longest(self.graph, inner).into_iter().map(|subject| self.add(subject)).collect();
        }
        ways
    }

    fn push(&mut self, subject: Subject) -> usize {
        self.all.push(subject);
        self.all.len() - 1
    }
}

/// Of the arrays that can have buffers, and that the nest passes through more than once.
fn buffer_bytes(nest: &Nest) -> f64 {
    let mut bytes = 0.0;
    for array in nest.arrays.values() {
        let elements = array.grid.iter().flat_map(|grid| &grid.extents).map(|extent| *extent as f64).product::<f64>();
        if 2.0 * elements < nest.iterations() {
            bytes += elements * f64::from(array.element_bytes);
        }
    }
    bytes
}

/// Near each of the usual sizes, one that leaves no short tile if there is any.
fn tile_sizes(nest: &Nest, id: LoopId) -> Vec<u64> {
    let trips = nest.loops[id].trips;
    let near = |size: u64| (size * 3 / 4..=size).rev().find(|it| trips.is_multiple_of(*it)).unwrap_or(size);
    TILE_SIZES.into_iter().map(near).filter(|size| 2 * size <= trips).collect()
}
