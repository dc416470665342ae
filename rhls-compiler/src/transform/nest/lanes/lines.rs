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

use super::held::Location;
use crate::analysis::nest::{Array, Stencil};
use crate::base::logic::Value;
use crate::ir::{Graph, Object};

/// The rows lie side by side in words of at most so many bits, which is what a block RAM gives.
const WIDEST_WORD: u32 = 32;

/// What one iteration of the loop over columns has of a stencil.
pub(super) struct Contents {
    /// The value of each element, under the index that it has in the first block.
    pub(super) elements: Vec<(i128, Value)>,
    /// The first and next values of the variables that have been added to the loop.
    pub(super) variables: Vec<(Value, Value)>,
}

/// Where the loop over columns is.
#[derive(Clone, Copy)]
pub(super) struct Column {
    /// Counts from zero, the early iterations included.
    pub(super) counter: Value,
    pub(super) count: u64,
}

/// Builds `stencil` in the current loop. `newest` is its lower right corner.
pub(super) fn build(graph: &mut Graph, array: &Array, stencil: &Stencil, newest: Location, column: Column) -> Contents {
    // A corner that no access needs may be outside the array.
    let readable = array.readable.expect("only such an array has stencils");
    let from_first = graph.add_int(newest.varying, newest.fixed - readable.low);
    let length = graph.int_like(from_first, readable.high + 1 - readable.low);
    let is_inside = graph.ult(from_first, length);
    let value = newest.read(graph, is_inside);

    let mut contents = Contents { elements: Vec::new(), variables: Vec::new() };
    let whole = graph.tables.objects[array.object].clone();
    let rightmost = through_lines(graph, &whole, stencil.rows as usize - 1, value, column);
    for (row, mut value) in (0..).zip(rightmost) {
        contents.elements.push((stencil.element(row, stencil.columns - 1), value));
        for column in (0..stencil.columns - 1).rev() {
            let width = graph.width(value);
            contents.variables.push((graph.int(width, 0), value));
            value = graph.variable(width);
            contents.elements.push((stencil.element(row, column), value));
        }
    }
    contents
}

/// Gives a column from the top down: what the `lines` hold, and then `newest`. The lines move up by one.
fn through_lines(graph: &mut Graph, array: &Object, lines: usize, newest: Value, column: Column) -> Vec<Value> {
    let width = graph.width(newest);
    let in_a_word = (WIDEST_WORD / width).max(1) as usize;
    let always = graph.flag(true);

    let mut values = Vec::new();
    let mut words = Vec::new();
    for first in (0..lines).step_by(in_a_word) {
        let rows = first..lines.min(first + in_a_word);
        let element_bytes = (rows.len() as u32 * width / 8).next_power_of_two();
        let object = graph.tables.objects.push(Object {
            name: format!("{}_lines", array.name),
            span: array.span.clone(),
            size: Some(column.count * u64::from(element_bytes)),
            is_added: true,
            ..Object::default()
        });
        let location = Location { start: graph.base(object), element_bytes, varying: column.counter, fixed: 0 };
        let word = location.read(graph, always);
        values.extend(graph.split(word, width).into_iter().take(rows.len()));
        words.push((location, rows));
    }
    values.push(newest);

    for (location, rows) in words {
        let below = graph.concat(&values[rows.start + 1..rows.end + 1]);
        let word = graph.resize(below, 8 * location.element_bytes);
        location.write(graph, always, word);
    }
    values
}
