//! Checks a new order of a nest's accesses against that of the source, apart from the analyses that have allowed it.
//!
//! It goes through the first few blocks of each loop in the new order, and remembers for each element where in the source
//! its last write and its latest read stand. A violation is a fault of the compiler, and panics.

use std::collections::HashMap;

use cranelift_entity::{EntityRef, SecondaryMap};

use super::{Access, Chain, Factors, LoopId, Nest};
use crate::ir::{Graph, ObjectId, operands};

/// The check ends after so many accesses.
const MOST_ACCESSES: usize = 50_000;
/// The blocks of each loop, and the tiles, that it goes through.
const BLOCKS: u64 = 3;
/// The rows and the columns of a chain that it goes through once all stages have begun.
const FUSED_ITERATIONS: i128 = 4;

/// The number of the current iteration of each loop.
type Iterations = SecondaryMap<LoopId, u64>;
/// The loops around an access, each with its iteration, and then the access. The source runs the lower one first.
type Time = Vec<u64>;

#[derive(Default)]
struct History {
    /// Accesses without an index all count as those of one element.
    elements: HashMap<(ObjectId, Option<i128>), Latest>,
    accesses: usize,
}

#[derive(Default)]
struct Latest {
    read: Time,
    write: Time,
}

impl History {
    fn add(&mut self, graph: &Graph, nest: &Nest, access: &Access, iterations: &Iterations) {
        let mut time = vec![access.node.index() as u64];
        for id in nest.around(access.owner) {
            time.extend([iterations[id], operands::loop_node(graph, nest.loops[id].region).index() as u64]);
        }
        time.reverse();
        let element = access.element.as_ref().map(|index| {
            index.constant + index.terms.iter().map(|(id, step)| step * i128::from(iterations[*id])).sum::<i128>()
        });

        let object = nest.arrays[access.array].object;
        let latest = self.elements.entry((object, element)).or_default();
        let is_in_order = latest.write < time && (!access.is_write || latest.read < time);
        let name = &graph.tables.objects[object].name;
        assert!(is_in_order, "an access of `{name}` at {:?} has been overtaken", graph[access.node].span);
        let own = if access.is_write { &mut latest.write } else { &mut latest.read };
        *own = time.max(std::mem::take(own));
        self.accesses += 1;
    }
}

/// Panics if lanes by `factors`, or the tiles of `nest`, would swap two accesses of an element of which one writes.
pub(crate) fn lanes(graph: &Graph, nest: &Nest, factors: &Factors) {
    // What the loops around a tiled one read, they read again for each tile.
    let counts = |nest: &Nest, access: &Access| nest.arrays[access.array].is_written;
    let mut run = Run { graph, nest, factors, tile: 0, counts, history: History::default() };
    for tile in 0..nest.expected_tiles().min(BLOCKS) {
        run.tile = tile;
        run.go_through(LoopId::OUTERMOST, &[Iterations::new()]);
    }
}

/// Panics if fusing `chain` would swap two such accesses, of those that always happen.
pub(crate) fn fusion(graph: &Graph, chain: &Chain) {
    let mut history = History::default();
    // One at a border may seem to run over into the next row.
    let counts = |_: &Nest, access: &Access| !access.is_conditional && access.element.is_some();
    let rows = chain.stages.iter().map(|stage| stage.first.row).max().unwrap_or(0) + FUSED_ITERATIONS;
    let columns = chain.stages.iter().map(|stage| stage.first.column).max().unwrap_or(0) + FUSED_ITERATIONS;
    for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
        for stage in &chain.stages {
            let (row, column) = (row - stage.first.row, column - stage.first.column);
            if !(0..stage.trips().row).contains(&row) || !(0..stage.trips().column).contains(&column) {
                continue;
            }
            let mut iterations = Iterations::new();
            iterations[stage.rows.unwrap_or(stage.columns)] = row as u64;
            iterations[stage.columns] = column as u64;
            let mut run = Run { graph, nest: &stage.nest, factors: &stage.unrolled(), tile: 0, counts, history };
            run.body(stage.columns, &[iterations]);
            history = run.history;
        }
    }
}

struct Run<'a> {
    graph: &'a Graph,
    nest: &'a Nest,
    factors: &'a Factors,
    tile: u64,
    /// Whether an access is to be checked.
    counts: fn(&Nest, &Access) -> bool,
    history: History,
}

/// What a body holds.
enum Item<'a> {
    Access(&'a Access),
    Loop(LoopId),
}

impl Run<'_> {
    /// The `outer` lanes go through the loop `id` together.
    fn go_through(&mut self, id: LoopId, outer: &[Iterations]) {
        let (trips, factor) = (self.nest.loops[id].trips, self.factors.of(id));
        let first = if self.nest.tile.is_some_and(|tile| tile.of == id) { self.tile * trips } else { 0 };
        for block in 0..self.factors.blocks(self.nest, id).min(BLOCKS) {
            let mut lanes = Vec::new();
            for iterations in outer {
                for iteration in block * factor..trips.min((block + 1) * factor) {
                    let mut lane = iterations.clone();
                    lane[id] = first + iteration;
                    lanes.push(lane);
                }
            }
            if self.history.accesses < MOST_ACCESSES {
                self.body(id, &lanes);
            }
        }
    }

    fn body(&mut self, id: LoopId, lanes: &[Iterations]) {
        let (graph, nest) = (self.graph, self.nest);
        let item = |node| match graph.other(node)?.region() {
            Some(region) => nest.loop_of(region).map(Item::Loop),
            None => nest.access(node).filter(|access| (self.counts)(nest, access)).map(Item::Access),
        };
        let items: Vec<Item> = graph.regions[nest.loops[id].region].nodes.iter().copied().filter_map(item).collect();
        let factors = self.factors;
        let is_shared = |item: &Item| matches!(item, Item::Loop(inner) if !factors.is_straight(nest, *inner));
        for stretch in items.chunk_by(|earlier, later| !is_shared(earlier) && !is_shared(later)) {
            let together = if is_shared(&stretch[0]) { lanes.len() } else { 1 };
            for (lanes, item) in lanes.chunks(together).flat_map(|lanes| stretch.iter().map(move |it| (lanes, it))) {
                match *item {
                    Item::Access(access) => self.history.add(graph, nest, access, &lanes[0]),
                    Item::Loop(inner) => self.go_through(inner, lanes),
                }
            }
        }
    }
}
