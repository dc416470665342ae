//! Regular loop nests: those whose iterations, and the elements that they touch, are known at compile time.
//!
//! Such a nest can be given another [`Shape`], in which several iterations of each loop run side by side.

mod affine;
mod banks;
mod find;
mod grid;
mod order;
mod readable;
mod shape;
mod solve;
mod stencil;

use std::ops::Range;

use cranelift_entity::{PrimaryMap, entity_impl};

pub(crate) use self::affine::{Affine, Invariant};
pub(crate) use self::banks::{Banks, Cut, Sharing};
pub(crate) use self::find::{Irregular, find};
pub(crate) use self::grid::{Grid, Window};
pub(crate) use self::order::Order;
pub(crate) use self::shape::{Factors, Shape};
pub(crate) use self::stencil::{Stencil, Sweep};
use super::induction::Counter;
use crate::base::interval::Interval;
use crate::base::logic::{Scope, Value};
use crate::ir::operands::{self, LoopVariable};
use crate::ir::{Graph, ObjectId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct LoopId(u32);
entity_impl!(LoopId);

impl LoopId {
    pub(crate) const OUTERMOST: Self = Self(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ArrayId(u32);
entity_impl!(ArrayId);

pub(crate) struct Nest {
    /// Each before those inside it.
    pub(crate) loops: PrimaryMap<LoopId, Loop>,
    /// In the order of the source.
    pub(crate) accesses: Vec<Access>,
    pub(crate) arrays: PrimaryMap<ArrayId, Array>,
}

pub(crate) struct Loop {
    pub(crate) region: Scope,
    pub(crate) parent: Option<LoopId>,
    pub(crate) children: Vec<LoopId>,
    pub(crate) trips: u64,
    pub(crate) counters: Vec<Counter>,
    /// The positions of the accesses inside it, at any depth.
    pub(crate) accesses: Range<usize>,
}

/// A read or a write.
pub(crate) struct Access {
    pub(crate) node: Value,
    /// The innermost loop around it.
    pub(crate) owner: LoopId,
    pub(crate) array: ArrayId,
    pub(crate) is_write: bool,
    pub(crate) is_conditional: bool,
    /// The index of its element. Either all accesses of an array have one, or none has.
    pub(crate) element: Option<Affine>,
}

/// An object that the nest accesses.
pub(crate) struct Array {
    pub(crate) object: ObjectId,
    /// The size of its first access, and of all if they have indices.
    pub(crate) element_bytes: u32,
    /// The bytes from the object's address to the element with the index zero, as a sum of values from outside the nest.
    pub(crate) start: Vec<Invariant>,
    /// The elements that may be read at will. No access of the nest that happens is outside them.
    pub(crate) readable: Option<Interval>,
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

    /// How often the bodies of its innermost loops run, all together.
    pub(crate) fn iterations(&self) -> f64 {
        let innermost = self.loops.keys().filter(|id| self.loops[*id].children.is_empty());
        innermost.map(|id| self.around(id).map(|outer| self.loops[outer].trips as f64).product::<f64>()).sum()
    }
}

impl Loop {
    pub(crate) fn counter(&self, variable: Value) -> Option<Counter> {
        self.counters.iter().copied().find(|counter| counter.variable == variable)
    }

    /// Its variables other than its counters.
    pub(crate) fn carried(&self, graph: &Graph) -> Vec<LoopVariable> {
        operands::loop_variables(graph, self.region).filter(|it| self.counter(it.variable).is_none()).collect()
    }
}
