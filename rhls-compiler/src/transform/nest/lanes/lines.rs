//! Builds the line buffer of a stencil: a memory with the rows above the newest, and registers with the last columns.
//!
//! ```text
//! for (y = 0; y < 8; y++)                       for (y = -1; y < 8; y++)
//!     for (x = 0; x < 8; x++)           =>          for (x = -1; x < 8; x++) {
//!         f(a[y][x], a[y + 1][x + 1]);                  low = a[y + 1][x + 1], high = line[x], line[x] = low;
//!                                                       if (y >= 0 && x >= 0) f(left, low);
//!                                                       left = high;
//!                                                   }
//! ```

use crate::analysis::nest::{Array, Stencil};
use crate::base::logic::Value;
use crate::ir::Graph;
use crate::transform::nest::window::{Column, Window};

/// What one iteration of the loop over columns has of a stencil.
pub(super) struct Contents {
    /// The value of each element, under the index that it has in the first block.
    pub(super) elements: Vec<(i128, Value)>,
    /// The first and next values of the variables that have been added to the loop.
    pub(super) variables: Vec<(Value, Value)>,
}

/// Builds `stencil` in the current loop. `newest` is its lower right corner.
pub(super) fn build(graph: &mut Graph, array: &Array, stencil: &Stencil, newest: Value, column: Column) -> Contents {
    let whole = graph.tables.objects[array.object].clone();
    let window = Window::open(graph, &whole, [stencil.rows as usize, stencil.columns as usize], newest, column);
    let mut elements = Vec::new();
    for (row, values) in (0..stencil.rows).rev().zip(&window.values) {
        let columns = (0..stencil.columns).rev().zip(values);
        elements.extend(columns.map(|(column, value)| (stencil.element(row, column), *value)));
    }
    Contents { elements, variables: window.close(graph) }
}
