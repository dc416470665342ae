//! Sorts the nodes of some rows into columns, by Needleman and Wunsch's alignment of each row with the columns so far.

use super::likeness::Likeness;
use super::rows::Rows;
use super::{Column, Repeat};
use crate::base::logic::Value;

/// The most pairs of a node and a column that are compared for one table.
const MOST_PAIRS: usize = 1 << 25;

/// A column, and what its latest member is like.
struct Growing {
    column: Column,
    latest: Likeness,
}

/// None if that would take too long.
pub(super) fn table(nodes: &[Value], likenesses: &[Likeness], rows: &Rows) -> Option<Repeat> {
    let mut columns: Vec<Growing> = Vec::new();
    let mut pairs = 0;
    // The rows at the ends are the least typical.
    let middle = rows.len() / 2;
    for row in (middle..rows.len()).chain((0..middle).rev()) {
        let (nodes, likenesses) = (&nodes[rows[row].clone()], &likenesses[rows[row].clone()]);
        pairs += columns.len() * nodes.len();
        if pairs > MOST_PAIRS {
            return None;
        }
        let latest: Vec<Likeness> = columns.iter().map(|column| column.latest).collect();
        let mut old = columns.into_iter().enumerate().peekable();
        columns = Vec::new();
        for (at, partner) in partners(&latest, likenesses).into_iter().enumerate() {
            let mut column = Column { cells: vec![None; rows.len()] };
            while let Some((number, passed)) = old.next_if(|(number, _)| Some(*number) <= partner) {
                if Some(number) == partner {
                    column = passed.column;
                } else {
                    columns.push(passed);
                }
            }
            column.cells[row] = Some(nodes[at]);
            columns.push(Growing { column, latest: likenesses[at] });
        }
        columns.extend(old.map(|(_, column)| column));
    }
    Some(Repeat { columns: columns.into_iter().map(|it| it.column).collect(), rows: rows.len() })
}

/// For each node of `row`, the column that it joins. Those rise, so that the row keeps its order.
fn partners(columns: &[Likeness], row: &[Likeness]) -> Vec<Option<usize>> {
    // `best[node][column]` is the highest score of all from that node and that column on.
    let mut best = vec![vec![0; columns.len() + 1]; row.len() + 1];
    for node in (0..row.len()).rev() {
        for column in (0..columns.len()).rev() {
            let joined = row[node].score(columns[column]).map_or(0, |score| score + best[node + 1][column + 1]);
            best[node][column] = joined.max(best[node + 1][column]).max(best[node][column + 1]);
        }
    }

    let mut partners = vec![None; row.len()];
    let (mut node, mut column) = (0, 0);
    while node < row.len() && column < columns.len() {
        let score = row[node].score(columns[column]);
        if score.is_some_and(|score| score + best[node + 1][column + 1] == best[node][column]) {
            partners[node] = Some(column);
            (node, column) = (node + 1, column + 1);
        } else if best[node][column + 1] == best[node][column] {
            column += 1;
        } else {
            node += 1;
        }
    }
    partners
}
