//! Regular loop nests: those whose iterations, and the elements that they touch, follow from their counters.
//!
//! Such a nest can be given another [`Shape`], in which several iterations of each loop run side by side.

mod affine;
mod banks;
mod chain;
pub(crate) mod check;
mod find;
mod grid;
mod guess;
mod order;
mod parts;
mod pitch;
mod readable;
mod shape;
mod solve;
mod stencil;
mod tile;
mod trips;

use std::collections::BTreeSet;
use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};

pub(crate) use self::affine::{Affine, Invariant};
pub(crate) use self::banks::{Banks, Cut, Sharing};
pub(crate) use self::chain::{Background, Chain, Link, Point, Stage};
pub(crate) use self::find::{Finder, Irregular};
pub(crate) use self::grid::{Grid, Reach, Window};
pub(crate) use self::order::Order;
pub(crate) use self::pitch::{PITCH, Pitch, Split};
pub(crate) use self::readable::Readable;
pub(crate) use self::shape::{Factors, Shape};
pub(crate) use self::stencil::{Stencil, Sweep};
pub(crate) use self::tile::Tile;
pub(crate) use self::trips::{Count, Exit};
use super::induction::{Counter, split_constant};
use crate::base::logic::{Pure, Scope, Value};
use crate::ir::operands::{self, LoopVariable};
use crate::ir::rebuild::Finals;
use crate::ir::{Graph, ObjectId, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct LoopId(u32);
entity_impl!(LoopId);

impl LoopId {
    pub(crate) const OUTERMOST: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ArrayId(u32);
entity_impl!(ArrayId);

#[derive(Clone)]
pub(crate) struct Nest {
    /// Each before those inside it.
    pub(crate) loops: PrimaryMap<LoopId, Loop>,
    /// In the order of the source.
    pub(crate) accesses: Vec<Access>,
    pub(crate) arrays: PrimaryMap<ArrayId, Array>,
    /// Conditions from outside that the analysis takes to hold, and that must be checked.
    pub(crate) assumed: BTreeSet<Value>,
    pub(crate) tile: Option<Tile>,
}

#[derive(Clone)]
pub(crate) struct Loop {
    pub(crate) region: Scope,
    pub(crate) parent: Option<LoopId>,
    pub(crate) children: Vec<LoopId>,
    /// Its iterations have numbers below this.
    pub(crate) trips: u64,
    pub(crate) count: Count,
    /// The number of the first iteration of a run.
    pub(crate) begin: Affine,
    pub(crate) exit: Option<Exit>,
    pub(crate) counters: Vec<Counter>,
    /// The positions of the accesses inside it, at any depth.
    pub(crate) accesses: Range<usize>,
}

/// A read or a write.
#[derive(Clone)]
pub(crate) struct Access {
    pub(crate) node: Value,
    /// The innermost loop around it.
    pub(crate) owner: LoopId,
    pub(crate) array: ArrayId,
    pub(crate) is_write: bool,
    /// Whether it is under a condition, or in a loop whose count varies.
    pub(crate) is_conditional: bool,
    /// The index of its element. Either all accesses of an array have one, or none has.
    pub(crate) element: Option<Affine>,
}

/// An object that the nest accesses.
#[derive(Clone)]
pub(crate) struct Array {
    pub(crate) object: ObjectId,
    /// The size of its first access, and of all if they have indices.
    pub(crate) element_bytes: u32,
    /// The bytes from the object's address to the element with the index zero, as a sum of values from outside the nest.
    pub(crate) start: Vec<Invariant>,
    /// If its rows have a run-time length.
    pub(crate) pitch: Option<Pitch>,
    /// The elements by which that one moves from one tile to the next.
    pub(crate) tile_step: i128,
    pub(crate) is_on_bus: bool,
    pub(crate) readable: Option<Readable>,
    pub(crate) is_written: bool,
    /// Whether each element that an index names is known at compile time.
    pub(crate) is_constant: bool,
    /// The part that the nest uses, if a buffer can stand in for that.
    pub(crate) grid: Option<Grid>,
}

impl Nest {
    pub(crate) fn region(&self) -> Scope {
        self.loops[LoopId::OUTERMOST].region
    }

    pub(crate) fn loop_of(&self, region: Scope) -> Option<LoopId> {
        self.loops.keys().find(|id| self.loops[*id].region == region)
    }

    /// `inner` and the loops around it, the innermost first.
    pub(crate) fn around(&self, inner: LoopId) -> impl Iterator<Item = LoopId> {
        std::iter::successors(Some(inner), |id| self.loops[*id].parent)
    }

    pub(crate) fn access(&self, node: Value) -> Option<&Access> {
        self.accesses.iter().find(|access| access.node == node)
    }

    pub(crate) fn accesses_of(&self, array: ArrayId) -> impl Iterator<Item = &Access> + Clone {
        self.accesses.iter().filter(move |access| access.array == array)
    }

    /// How often the bodies of its innermost loops are expected to run, all together.
    pub(crate) fn iterations(&self) -> f64 {
        let innermost = self.loops.keys().filter(|id| self.loops[*id].children.is_empty());
        let runs = |id| self.around(id).map(|outer| self.loops[outer].expected_trips() as f64).product::<f64>();
        innermost.map(runs).sum()
    }

    /// Whether `write` always follows a read of its element in the same body, in loops of which some end at run time.
    pub(crate) fn updates_in_place(&self, write: &Access) -> bool {
        let is_its_read = |read: &Access| !read.is_write && read.owner == write.owner && read.element == write.element;
        let mut earlier = self.accesses_of(write.array).take_while(|access| access.node != write.node);
        let is_open = self.around(write.owner).any(|id| self.loops[id].count != Count::Constant);
        write.is_write && !write.is_conditional && is_open && earlier.any(is_its_read)
    }

    /// Whether the analysis has assumed anything that may not hold.
    pub(crate) fn is_checked(&self) -> bool {
        !self.assumed.is_empty()
            || self.arrays.values().any(|array| array.pitch.is_some())
            || self.loops.values().flat_map(|body| &body.exit).any(|exit| exit.is_checked)
    }

    /// Whether `value` is computed inside it.
    pub(crate) fn holds(&self, graph: &Graph, value: Value) -> bool {
        self.loop_of(graph[value].scope).is_some()
    }

    /// Whether `condition` holds if all that is assumed does.
    pub(crate) fn is_sure(&self, graph: &Graph, condition: Value) -> bool {
        let both_are = |[left, right]: [Value; 2]| self.is_sure(graph, left) && self.is_sure(graph, right);
        // No object reaches round the end of the addresses.
        let is_further_on = |[near, far]: [Value; 2]| {
            graph.other(far) == Some(&Op::Offset) && matches!(split_constant(graph, far), (base, 1..) if base == near)
        };
        graph.is_ones(condition)
            || graph.operands(condition, &Pure::Ult).is_some_and(is_further_on)
            || self.assumed.contains(&condition)
            || graph.operands(condition, &Pure::And).is_some_and(both_are)
    }

    fn assume(&mut self, graph: &Graph, condition: Value) {
        match graph.operands(condition, &Pure::And) {
            Some::<[Value; 2]>(parts) => parts.into_iter().for_each(|part| self.assume(graph, part)),
            None => self.assumed.extend(Some(condition).filter(|it| !graph.is_ones(*it))),
        }
    }

    /// Works out what may be read of an array, and what a buffer would hold, once its accesses have their indices.
    fn find_grid(&mut self, graph: &Graph, array: ArrayId) {
        self.arrays[array].is_constant &= self.arrays[array].has_fixed_start();
        self.arrays[array].readable = Readable::of(graph, self, array);
        self.arrays[array].grid = Grid::of(graph, self, array);
    }
}

impl Array {
    /// Whether the index zero is the object's first element.
    fn has_fixed_start(&self) -> bool {
        self.start.is_empty() && self.tile_step == 0 && self.pitch.is_none()
    }

    /// Whether it is a pointer whose RAM gets as many words as its accesses may reach.
    pub(crate) fn takes_extent_from_accesses(&self, graph: &Graph) -> bool {
        graph.tables.objects[self.object].size.is_none() && !self.is_on_bus
    }
}

impl Loop {
    pub(crate) fn counter(&self, variable: Value) -> Option<Counter> {
        self.counters.iter().copied().find(|counter| counter.variable == variable)
    }

    /// Whether all that leaves it is the next value of a variable, which can be kept through iterations that it has not.
    fn gives_only_what_it_carries(&self, graph: &Graph, finals: &Finals) -> bool {
        let carried = self.carried(graph);
        let leaving = finals.inside(graph, operands::loop_node(graph, self.region));
        leaving.iter().all(|value| carried.iter().any(|it| it.next == *value))
    }

    /// Its variables other than its counters.
    pub(crate) fn carried(&self, graph: &Graph) -> Vec<LoopVariable> {
        operands::loop_variables(graph, self.region).filter(|it| self.counter(it.variable).is_none()).collect()
    }
}
