//! Places each access of an array that stages share in its rows and columns.

use std::collections::{BTreeMap, HashMap};

use super::{Point, Stage};
use crate::analysis::evaluate::evaluate;
use crate::analysis::nest::{Access, LoopId};
use crate::base::bits::Bits;
use crate::base::logic::Value;
use crate::ir::{Graph, ObjectId, operands};

/// An access that leaves its row in more iterations than these is not looked at further.
const WIDEST_BORDER: i128 = 64;

/// The elements by which all accesses of an array move with the two loops.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Layout {
    pub(crate) element_bytes: u32,
    /// Zero if there is only one loop.
    pub(crate) row_step: i128,
    pub(crate) column_step: i128,
}

/// One copy of an access, once the inner loops of its stage are unrolled.
pub(super) struct Touch {
    pub(super) stage: usize,
    pub(super) node: Value,
    pub(super) is_write: bool,
    pub(super) is_conditional: bool,
    /// Its element in the stage's first iteration, and the row and the column of that.
    pub(super) element: i128,
    pub(super) offset: Point,
    /// Which of the elements of a column it is. Those of two channels never meet.
    pub(super) channel: i128,
}

pub(super) struct Touches {
    pub(super) layout: Layout,
    pub(super) touches: Vec<Touch>,
}

impl Touch {
    /// It has the element at a row and a column in the fused iteration that is so much further on.
    pub(super) fn lag(&self, stages: &[Stage]) -> Point {
        stages[self.stage].first - self.offset
    }
}

/// Those of `object` in the order of one iteration, but for the copies of an inner loop. None unless they move alike.
pub(super) fn all(graph: &Graph, stages: &[Stage], object: ObjectId) -> Option<Touches> {
    let mut common = None;
    let mut touches = Vec::new();
    for (position, stage) in stages.iter().enumerate() {
        for access in stage.nest.accesses.iter().filter(|access| stage.nest.arrays[access.array].object == object) {
            let (array, index) = (&stage.nest.arrays[access.array], access.element.as_ref()?);
            let layout = Layout {
                element_bytes: array.element_bytes,
                row_step: stage.rows.map_or(0, |rows| index.coefficient(rows)),
                column_step: index.coefficient(stage.columns),
            };
            let goes_forward = layout.column_step > 0 && (stage.rows.is_none() || layout.row_step > 0);
            let is_grid = goes_forward && layout.row_step % layout.column_step == 0;
            if !is_grid || !array.start.is_empty() || *common.get_or_insert(layout) != layout {
                return None;
            }
            for inner in inner_iterations(stage, access) {
                let element = index.constant + inner.iter().map(|(id, at)| index.coefficient(*id) * at).sum::<i128>();
                let copy = Copy { graph, stage, access, inner };
                let Access { node, is_write, is_conditional, .. } = *access;
                let offset = copy.offset(layout, element)?;
                let channel = element.rem_euclid(layout.column_step);
                touches.push(Touch { stage: position, node, is_write, is_conditional, element, offset, channel });
            }
        }
    }
    Some(Touches { layout: common?, touches })
}

/// Each combination of the iterations of the unrolled loops around `access`.
fn inner_iterations(stage: &Stage, access: &Access) -> Vec<BTreeMap<LoopId, i128>> {
    let mut all = vec![BTreeMap::new()];
    for id in stage.nest.around(access.owner).take_while(|id| *id != stage.columns) {
        let mut extended = Vec::new();
        for iteration in 0..i128::from(stage.nest.loops[id].trips) {
            extended.extend(all.iter().map(|others| others.clone().into_iter().chain([(id, iteration)]).collect()));
        }
        all = extended;
    }
    all
}

struct Copy<'a> {
    graph: &'a Graph,
    stage: &'a Stage,
    access: &'a Access,
    inner: BTreeMap<LoopId, i128>,
}

impl Copy<'_> {
    /// None if the access may run over the end of a row into the next.
    fn offset(&self, layout: Layout, element: i128) -> Option<Point> {
        let column = element.div_euclid(layout.column_step);
        if layout.row_step == 0 {
            return Some(Point { row: 0, column });
        }
        let (length, trips) = (layout.row_step / layout.column_step, self.stage.trips().column);
        let row = (column + (trips - 1) / 2).div_euclid(length);
        let column = column - row * length;
        let mut outside = (0..-column).chain(length - column..trips);
        let is_narrow = -column <= WIDEST_BORDER && trips - (length - column) <= WIDEST_BORDER;
        (is_narrow && outside.all(|iteration| self.is_skipped(iteration))).then_some(Point { row, column })
    }

    /// Whether the guard of the access is false in an iteration of the loop over the columns, as at an image's border.
    fn is_skipped(&self, column: i128) -> bool {
        let mut known = HashMap::new();
        for (&id, &iteration) in self.inner.iter().chain([(&self.stage.columns, &column)]) {
            for counter in &self.stage.nest.loops[id].counters {
                let value = |first: &Bits| Bits::signed(first.width(), first.to_signed() + counter.step * iteration);
                known.insert(counter.variable, self.graph.bits(counter.first).map(value));
            }
        }
        evaluate(self.graph, operands::guard(self.graph, self.access.node), &mut known).is_some_and(|it| it.is_zero())
    }
}
