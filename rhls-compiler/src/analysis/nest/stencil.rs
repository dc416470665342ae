//! Finds the reads that a line buffer can serve: neighbours in a few rows, which two loops move along and down.
//!
//! `a[y][x + 1]`, `a[y + 1][x]` and `a[y + 2][x + 1]` lie in a stencil of three rows and two columns. Each element
//! enters that at its lower right corner, so only that corner need be read from the array. The two loops start early by
//! the rows and columns that fill the rest.

use std::collections::{BTreeMap, BTreeSet};

use super::{Affine, ArrayId, Count, Factors, LoopId, Nest};
use crate::ir::Graph;

/// These bound the registers of a stencil.
const MOST_ROWS: i128 = 16;
const MOST_COLUMNS: i128 = 16;
/// Rows that are further apart, as those of two planes, get a stencil each.
const WIDEST_GAP: i128 = 2;

/// The stencils that a loop over columns and the loop over rows around it move.
pub(crate) struct Sweep {
    pub(crate) rows: LoopId,
    pub(crate) columns: LoopId,
    pub(crate) stencils: Vec<Stencil>,
}

pub(crate) struct Stencil {
    pub(crate) array: ArrayId,
    /// The index of its upper left corner, in the first lane of each loop that has several blocks.
    pub(crate) corner: Affine,
    pub(crate) rows: i128,
    pub(crate) columns: i128,
    /// The elements from one row to the next, and from one column to the next.
    pub(crate) row_step: i128,
    pub(crate) column_step: i128,
}

impl Stencil {
    /// The element at a place of it while every loop is in its first block.
    pub(crate) fn element(&self, row: i128, column: i128) -> i128 {
        self.corner.constant + row * self.row_step + column * self.column_step
    }
}

impl Sweep {
    /// None unless `columns` is an innermost loop, and all that the loop around it holds, and there is such a stencil.
    pub(crate) fn of(graph: &Graph, nest: &Nest, factors: &Factors, columns: LoopId) -> Option<Self> {
        let rows = nest.loops[columns].parent?;
        let takes_single_steps =
            |id: LoopId| factors.of(id) == 1 && nest.loops[id].trips > 1 && nest.loops[id].count != Count::Varying;
        let is_innermost = factors.is_innermost(nest, columns);
        if !(takes_single_steps(rows)
            && takes_single_steps(columns)
            && is_innermost
            && nest.loops[rows].children.len() == 1)
        {
            return None;
        }
        // The early iterations have indices below zero, from which no extent must be taken.
        let arrays: BTreeSet<ArrayId> =
            nest.accesses[nest.loops[rows].accesses.clone()].iter().map(|it| it.array).collect();
        if arrays.iter().any(|array| nest.arrays[*array].takes_extent_from_accesses(graph)) {
            return None;
        }

        let mut sweep = Self { rows, columns, stencils: Vec::new() };
        for array in arrays {
            let stencils = sweep.stencils_of(nest, factors, array).unwrap_or_default();
            if stencils.iter().any(|stencil| stencil.rows > 1) {
                sweep.stencils.extend(stencils);
            }
        }
        // A smaller stencil starts left of its columns, which are known to lie within one row only from there on.
        let keeps_to_its_columns =
            |it: &Stencil| nest.arrays[it.array].pitch.is_none() || it.columns as u64 > sweep.lead(columns);
        (!sweep.stencils.is_empty() && sweep.stencils.iter().all(keeps_to_its_columns)).then_some(sweep)
    }

    /// The iterations by which a loop starts early.
    pub(crate) fn lead(&self, id: LoopId) -> u64 {
        let extent = |stencil: &Stencil| match id {
            _ if id == self.rows => stencil.rows,
            _ if id == self.columns => stencil.columns,
            _ => 1,
        };
        self.stencils.iter().map(extent).max().unwrap_or(1) as u64 - 1
    }

    pub(crate) fn serves(&self, array: ArrayId) -> bool {
        self.stencils.iter().any(|stencil| stencil.array == array)
    }

    /// None unless the two loops only read `array`, in the inner one, and all those reads move alike.
    fn stencils_of(&self, nest: &Nest, factors: &Factors, array: ArrayId) -> Option<Vec<Stencil>> {
        nest.arrays[array].readable?;
        let mut motions = BTreeSet::new();
        let mut elements = BTreeSet::new();
        for position in nest.loops[self.rows].accesses.clone().filter(|it| nest.accesses[*it].array == array) {
            let access = &nest.accesses[position];
            if access.is_write || !nest.loops[self.columns].accesses.contains(&position) {
                return None;
            }
            let element = access.element.as_ref()?;
            let mut motion = element.terms.clone();
            motion.retain(|id, _| factors.blocks(nest, *id) > 1);
            motions.insert(motion);
            elements.extend(element.in_first_block(factors));
        }
        let terms = motions.pop_first().filter(|_| motions.is_empty())?;
        let (row_step, column_step) = (*terms.get(&self.rows)?, *terms.get(&self.columns)?);
        if !(0 < column_step && column_step < row_step) {
            return None;
        }

        // Interleaved channels never meet, so each has stencils of its own.
        let first = *elements.first()?;
        let mut by_channel = BTreeMap::<i128, Vec<Place>>::new();
        for element in elements {
            let row = (element - first + row_step / 2) / row_step;
            let in_row = element - first - row * row_step;
            let place = Place { row, column: in_row.div_euclid(column_step) };
            by_channel.entry(in_row.rem_euclid(column_step)).or_default().push(place);
        }

        let mut stencils = Vec::new();
        for (channel, places) in by_channel {
            for near in places.chunk_by(|above, below| below.row - above.row <= WIDEST_GAP) {
                let (top, bottom) = (near[0].row, near[near.len() - 1].row);
                let (left, right) = (near.iter().map(|it| it.column).min()?, near.iter().map(|it| it.column).max()?);
                let constant = first + channel + top * row_step + left * column_step;
                let (corner, rows, columns) =
                    (Affine { constant, terms: terms.clone() }, bottom - top + 1, right - left + 1);
                stencils.push(Stencil { array, corner, rows, columns, row_step, column_step });
            }
        }
        stencils.iter().all(|it| it.rows <= MOST_ROWS && it.columns <= MOST_COLUMNS).then_some(stencils)
    }
}

/// Where an element is, from the first of all.
struct Place {
    row: i128,
    column: i128,
}
