//! Keeps what has entered two loops in their last iterations: whole rows in a memory, and the last columns in registers.

use super::location::Location;
use crate::base::logic::Value;
use crate::ir::{Graph, Object};

/// The rows lie side by side in words of at most so many bits, which is what a block RAM gives.
const WIDEST_WORD: u32 = 32;

/// Where the loop over columns is.
#[derive(Clone, Copy)]
pub(super) struct Column {
    /// Counts from zero.
    pub(super) counter: Value,
    pub(super) count: u64,
}

/// A window while one iteration of the loop over columns is being built.
pub(super) struct Window {
    /// By how many rows ago, and then how many columns ago, each value has entered. The newest is set by the user.
    pub(super) values: Vec<Vec<Value>>,
    /// The words that hold the rows above, each with the number of those.
    lines: Vec<(Location, usize)>,
}

impl Window {
    /// Its memories take their names from `array`, and `newest` is the first guess of what enters.
    pub(super) fn open(graph: &mut Graph, array: &Object, size: [usize; 2], newest: Value, column: Column) -> Self {
        let [rows, columns] = size;
        let (width, always) = (graph.width(newest), graph.flag(true));
        let mut entering = vec![newest];
        let mut lines = Vec::new();
        while entering.len() < rows {
            let in_word = (rows - entering.len()).min((WIDEST_WORD / width).max(1) as usize);
            let element_bytes = (in_word as u32 * width / 8).next_power_of_two();
            let object = graph.tables.objects.push(Object {
                name: format!("{}_lines", array.name),
                span: array.span.clone(),
                size: Some(column.count * u64::from(element_bytes)),
                is_added: true,
                ..Object::default()
            });
            let location = Location::at(graph.base(object), element_bytes, column.counter);
            let word = location.read(graph, always);
            entering.extend(graph.split(word, width).into_iter().take(in_word));
            lines.push((location, in_word));
        }

        let row = |first: Value| [first].into_iter().chain((1..columns).map(|_| graph.variable(width))).collect();
        Self { values: entering.into_iter().map(row).collect(), lines }
    }

    /// Moves all on by one. Gives the first and next values of the variables that it has added to the loop.
    pub(super) fn close(self, graph: &mut Graph) -> Vec<(Value, Value)> {
        let always = graph.flag(true);
        let mut entering = self.values.iter().map(|row| row[0]);
        for (location, in_word) in self.lines {
            let rows = graph.concat(&entering.by_ref().take(in_word).collect::<Vec<_>>());
            let word = graph.resize(rows, 8 * location.element_bytes);
            location.write(graph, always, word);
        }
        let nexts = self.values.iter().flat_map(|row| &row[..row.len() - 1]);
        nexts.map(|next| (graph.int_like(*next, 0), *next)).collect()
    }
}
