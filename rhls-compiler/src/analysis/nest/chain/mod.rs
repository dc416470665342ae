//! Finds nests in a row that can be one, so that an array between them need keep only its last few rows.
//!
//! ```text
//! for (i = 0; i < 9; i++) t[i] = f(a[i]);
//! for (i = 0; i < 7; i++) b[i] = t[i] + t[i + 2];
//! ```
//!
//! The second needs `t[2]` in its first iteration. So it can run in the loop of the first if it starts two iterations
//! later, and each of its reads then wants what was written two iterations before, or in the same one.

mod link;
mod touch;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Add, Sub};

pub(crate) use self::link::{Background, Link};
use self::touch::{Layout, Touch};
use super::{Count, Factors, Finder, LoopId, Nest, Shape};
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, ObjectId, Op, operands};

/// The loops inside those that are fused are unrolled. These bound what they become.
const MOST_COPIES: u64 = 64;
const MOST_NODES: u64 = 4000;
/// This bounds the pairs of stages that are compared.
const MOST_STAGES: usize = 16;

/// An iteration of the two loops, or a distance between two. With one loop, the row is zero.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Point {
    pub(crate) row: i128,
    pub(crate) column: i128,
}

pub(crate) struct Chain {
    pub(crate) stages: Vec<Stage>,
    /// The iterations of the fused loops.
    pub(crate) trips: Point,
    pub(crate) links: Vec<Link>,
}

/// One of the nests.
pub(crate) struct Stage {
    pub(crate) nest: Nest,
    pub(crate) rows: Option<LoopId>,
    pub(crate) columns: LoopId,
    /// The fused iteration in which it has its first.
    pub(crate) first: Point,
}

impl Finder<'_> {
    /// No loop is in two of them.
    pub(crate) fn chains(&mut self) -> Vec<Chain> {
        let graph = self.graph;
        let mut chains = Vec::new();
        let mut taken = BTreeSet::new();
        for region in graph.usual_regions() {
            let loops: Vec<Scope> = graph.entered_from(region).filter(|inner| graph.is_loop(*inner)).collect();
            let mut start = 0;
            while start + 1 < loops.len() && !taken.contains(&region) {
                let Some(chain) = [true, false].into_iter().find_map(|has_rows| self.chain(&loops[start..], has_rows))
                else {
                    start += 1;
                    continue;
                };
                start += chain.stages.len();
                taken.extend(chain.stages.iter().flat_map(|stage| stage.nest.loops.values()).map(|body| body.region));
                chains.push(chain);
            }
        }
        chains
    }

    /// The longest that starts with the first of `loops`, and in which each end has a link.
    fn chain(&mut self, loops: &[Scope], has_rows: bool) -> Option<Chain> {
        let mut stages: Vec<Stage> = Vec::new();
        for &region in loops.iter().take(MOST_STAGES) {
            let Some(stage) = self.nest(region).ok().and_then(|nest| Stage::of(self, nest, has_rows)) else {
                break;
            };
            stages.push(stage);
            if !self.can_wait(&stages) || align_last(self.graph, &mut stages).is_none() {
                stages.pop();
                break;
            }
        }
        while stages.len() > 1 {
            let links: Vec<Link> = shared_objects(&stages).filter_map(|it| Link::of(self, &stages, it)).collect();
            let is_linked = |stage: &Stage| {
                stage.nest.arrays.values().any(|array| links.iter().any(|it| it.object == array.object))
            };
            if !is_linked(&stages[0]) {
                return None;
            }
            if is_linked(&stages[stages.len() - 1]) {
                return Some(Chain::new(stages, links));
            }
            stages.pop();
        }
        None
    }

    /// Whether the other `stages` can as well run in the place of the last.
    fn can_wait(&self, stages: &[Stage]) -> bool {
        let graph = self.graph;
        let [earlier @ .., last] = stages else { return true };
        let Some(previous) = earlier.last() else { return true };
        let (from, to) = (previous.site(graph), last.site(graph));
        let arrays = || earlier.iter().flat_map(|stage| stage.nest.arrays.values());
        let may_meet = |pointer: Value, is_write: bool| match self.points_to.get(pointer).only() {
            Some(object) => arrays().any(|array| array.object == object && (is_write || array.is_written)),
            None => true,
        };
        let is_in_the_way = |node: &Value| match (graph.other(*node), &graph[*node].inputs[..]) {
            (Some(Op::Read(access)), [_, source]) => access.volatile || may_meet(*source, false),
            (Some(Op::Write(access)), [_, target, _]) => access.volatile || may_meet(*target, true),
            (Some(Op::Fill { volatile: false, .. }), [_, target, ..]) => may_meet(*target, true),
            (Some(Op::Copy { volatile: false, .. }), [_, target, source, _]) => {
                may_meet(*target, true) || may_meet(*source, false)
            }
            (op, _) => op.is_some_and(Op::is_effect),
        };
        let mut between = graph.regions[graph[to].scope].nodes.iter().filter(|node| from < **node && **node < to);
        operands::guard(graph, from) == operands::guard(graph, to)
            && self.finals.after(from).is_empty()
            && !between.any(is_in_the_way)
    }
}

/// Has the last of `stages` start as soon as it comes after the others at each element. None if that is not known.
fn align_last(graph: &Graph, stages: &mut [Stage]) -> Option<()> {
    let last = stages.len() - 1;
    let mut first: Option<Point> = None;
    for object in shared_objects(stages) {
        let touches = touch::all(graph, stages, object)?.touches;
        let (later, earlier): (Vec<&Touch>, Vec<&Touch>) = touches.iter().partition(|touch| touch.stage == last);
        for (later, earlier) in later.iter().flat_map(|later| earlier.iter().map(move |earlier| (later, earlier))) {
            if later.channel == earlier.channel && (later.is_write || earlier.is_write) {
                let soonest = earlier.lag(stages) + later.offset;
                first = Some(first.map_or(soonest, |first| first.max(soonest)));
            }
        }
    }
    stages[last].first = first.unwrap_or_default();
    Some(())
}

/// Those that several of `stages` access, and one writes.
fn shared_objects(stages: &[Stage]) -> impl Iterator<Item = ObjectId> + use<> {
    let mut writing = BTreeMap::<ObjectId, Vec<bool>>::new();
    for array in stages.iter().flat_map(|stage| stage.nest.arrays.values()) {
        writing.entry(array.object).or_default().push(array.is_written);
    }
    writing.into_iter().filter(|(_, all)| all.len() > 1 && all.contains(&true)).map(|(object, _)| object)
}

impl Chain {
    /// The fused loops start early enough for each element that is read to pass through its window.
    fn new(mut stages: Vec<Stage>, mut links: Vec<Link>) -> Self {
        let starts = stages.iter().map(|stage| stage.first).chain(links.iter().map(|link| link.first_needed));
        let start = starts.reduce(Point::min).expect("it has stages");
        let end = stages.iter().map(|stage| stage.first + stage.trips()).reduce(Point::max).expect("it has stages");
        for stage in &mut stages {
            stage.first = stage.first - start;
        }
        for link in &mut links {
            link.lag = link.lag - start;
        }
        Self { stages, trips: end - start, links }
    }
}

impl Stage {
    fn of(finder: &Finder, nest: Nest, has_rows: bool) -> Option<Self> {
        let outermost = &nest.loops[LoopId::OUTERMOST];
        let (rows, columns) = match outermost.children[..] {
            _ if !has_rows => (None, LoopId::OUTERMOST),
            [only] if nest.loops[only].accesses == outermost.accesses => (Some(LoopId::OUTERMOST), only),
            _ => return None,
        };
        let stage = Self { nest, rows, columns, first: Point::default() };

        let (graph, nest, factors) = (finder.graph, &stage.nest, stage.unrolled());
        let nodes = nest
            .loops
            .iter()
            .map(|(id, body)| factors.copies(nest, id).saturating_mul(graph.regions[body.region].nodes.len() as u64));
        let is_small = factors.lanes(nest) <= MOST_COPIES && nodes.sum::<u64>() <= MOST_NODES;
        let is_constant = nest.loops.values().all(|body| body.count == Count::Constant) && !nest.is_checked();
        let can_idle = nest.around(columns).all(|id| nest.loops[id].gives_only_what_it_carries(graph, &finder.finals));
        (is_small && is_constant && can_idle).then_some(stage)
    }

    pub(crate) fn site(&self, graph: &Graph) -> Value {
        operands::loop_node(graph, self.nest.region())
    }

    pub(crate) fn trips(&self) -> Point {
        let trips = |id: LoopId| i128::from(self.nest.loops[id].trips);
        Point { row: self.rows.map_or(1, trips), column: trips(self.columns) }
    }

    /// With a lane for each iteration of the loops inside that over the columns.
    pub(super) fn unrolled(&self) -> Factors {
        let mut factors = Shape::plain(&self.nest).factors;
        for (id, body) in self.nest.loops.iter().filter(|(id, _)| *id > self.columns) {
            factors.set(id, body.trips);
        }
        factors
    }
}

impl Point {
    fn min(self, other: Self) -> Self {
        Self { row: self.row.min(other.row), column: self.column.min(other.column) }
    }

    fn max(self, other: Self) -> Self {
        Self { row: self.row.max(other.row), column: self.column.max(other.column) }
    }
}

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { row: self.row + other.row, column: self.column + other.column }
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { row: self.row - other.row, column: self.column - other.column }
    }
}
