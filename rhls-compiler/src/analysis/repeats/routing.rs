//! Says where each operation of a repeat gets its operands, once the rows are the iterations of a loop.
//!
//! Each column has a chain of registers with its values of the last few rows. A value that is needed much later than
//! others of its column is held in a register of its own instead.
//!
//! The first rows take from outside what later rows take from a column. Such a value is put where the column's would
//! be: in the chain before the loop starts, or in a hole. Its user then needs no multiplexer. So is a value that the
//! first rows take from another column, which then needs no long chain of its own.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use cranelift_entity::SecondaryMap;

use super::{Column, Repeat};
use crate::base::logic::Value;
use crate::ir::{Graph, Op};

/// A register of its own also takes an input of a multiplexer, so it counts as so many of a chain.
const COST_OF_HOLDING: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    /// What a column gave so many rows ago.
    Column { column: usize, distance: usize },
    /// A member, from a register of its own.
    Held(Value),
    /// A value from before the repeat.
    Outside(Value),
    /// The guard of an access in a hole.
    Never,
}

impl Source {
    /// The same value at the end of the row that is so many `earlier`. None if it is not there yet.
    fn earlier_by(self, earlier: usize) -> Option<Self> {
        match self {
            Self::Column { column, distance } => {
                Some(Self::Column { column, distance: distance.checked_sub(earlier)? })
            }
            Self::Outside(_) => Some(self),
            Self::Held(_) | Self::Never => None,
        }
    }
}

/// The source of one operand in each row. None where any will do.
pub(crate) type Operand = Vec<Option<Source>>;

#[derive(Clone, Default)]
pub(crate) struct Route {
    pub(crate) operands: Vec<Operand>,
    /// The values from outside that its chain starts with, by their distances.
    pub(crate) firsts: BTreeMap<usize, Value>,
    /// What enters its chain in some of its holes, by their rows.
    pub(crate) fillings: BTreeMap<usize, Source>,
    /// The registers of its chain.
    pub(crate) depth: usize,
}

#[derive(Clone, Copy)]
pub(crate) struct Cell {
    pub(crate) row: usize,
    pub(crate) column: usize,
}

pub(crate) struct Routing {
    /// For each column.
    pub(crate) routes: Vec<Route>,
    pub(crate) held: BTreeMap<Value, Cell>,
    /// Where the last iteration has each member that is used after the repeat.
    pub(crate) results: BTreeMap<Value, Source>,
}

impl Routing {
    /// `uses` has the uses of each value in the whole graph.
    pub(crate) fn of(graph: &Graph, repeat: &Repeat, uses: &SecondaryMap<Value, u32>) -> Self {
        let mut cells = HashMap::new();
        for (column, Column { cells: rows }) in repeat.columns.iter().enumerate() {
            cells.extend(rows.iter().enumerate().filter_map(|(row, node)| Some(((*node)?, Cell { row, column }))));
        }
        let route = |column| Route { operands: operands(graph, column, &cells), ..Route::default() };
        let mut routing = Self {
            routes: repeat.columns.iter().map(route).collect(),
            held: BTreeMap::new(),
            results: BTreeMap::new(),
        };

        let mut uses_inside = HashMap::<Value, u32>::new();
        for input in repeat.members().flat_map(|member| graph[member].inputs.clone()) {
            *uses_inside.entry(input).or_default() += 1;
        }
        for member in repeat.members().filter(|it| uses[*it] > uses_inside.get(it).copied().unwrap_or(0)) {
            let Cell { row, column } = cells[&member];
            routing.results.insert(member, Source::Column { column, distance: repeat.rows - 1 - row });
        }
        routing.use_usual_sources(repeat);
        routing.choose_depths(repeat);
        routing.hold_the_rest(repeat);
        routing
    }

    fn use_usual_sources(&mut self, repeat: &Repeat) {
        for user in 0..self.routes.len() {
            let mut operands = std::mem::take(&mut self.routes[user].operands);
            for operand in &mut operands {
                let usual = usual_sources(operand);
                for (row, source) in operand.iter_mut().enumerate() {
                    let Some(actual) = *source else { continue };
                    let mut more_usual = usual.iter().take_while(|usual| **usual != actual);
                    if let Some(found) = more_usual.find(|usual| self.supply(repeat, **usual, row, actual)) {
                        *source = Some(*found);
                    }
                }
            }
            self.routes[user].operands = operands;
        }
    }

    /// Makes `usual` have in `row` what `actual` has there, and says whether that can be done.
    fn supply(&mut self, repeat: &Repeat, usual: Source, row: usize, actual: Source) -> bool {
        let Source::Column { column, distance: distance @ 1.. } = usual else { return false };
        let route = &mut self.routes[column];
        let is_supplied = match (row.checked_sub(distance), actual) {
            (None, Source::Outside(value)) => *route.firsts.entry(distance - row).or_insert(value) == value,
            (Some(hole), _) if repeat.columns[column].cells[hole].is_none() => actual
                .earlier_by(distance)
                .is_some_and(|filling| *route.fillings.entry(hole).or_insert(filling) == filling),
            _ => false,
        };
        if is_supplied {
            route.depth = route.depth.max(distance);
        }
        is_supplied
    }

    /// Each source in use, with the row that uses it.
    fn sources(&mut self, rows: usize) -> Vec<(usize, &mut Source)> {
        let mut sources: Vec<_> = self.results.values_mut().map(|source| (rows - 1, source)).collect();
        for Route { operands, fillings, .. } in &mut self.routes {
            let by_row = operands.iter_mut().flat_map(|operand| operand.iter_mut().enumerate());
            sources.extend(by_row.filter_map(|(row, source)| Some((row, source.as_mut()?))));
            sources.extend(fillings.iter_mut().map(|(row, source)| (*row, source)));
        }
        sources
    }

    fn choose_depths(&mut self, repeat: &Repeat) {
        // For each column and row, how long that value is needed.
        let mut lifetimes = vec![BTreeMap::<usize, usize>::new(); self.routes.len()];
        for (row, source) in self.sources(repeat.rows) {
            if let Source::Column { column, distance } = *source
                && distance <= row
            {
                let longest = lifetimes[column].entry(row - distance).or_default();
                *longest = distance.max(*longest);
            }
        }
        for (route, lifetimes) in self.routes.iter_mut().zip(lifetimes) {
            let cost = |depth: &usize| depth + COST_OF_HOLDING * lifetimes.values().filter(|it| *it > depth).count();
            let depths: BTreeSet<usize> = lifetimes.values().copied().chain([route.depth]).collect();
            route.depth = depths.range(route.depth..).copied().min_by_key(cost).expect("the least depth");
        }
    }

    fn hold_the_rest(&mut self, repeat: &Repeat) {
        let depths: Vec<usize> = self.routes.iter().map(|route| route.depth).collect();
        let mut held = BTreeMap::new();
        for (row, source) in self.sources(repeat.rows) {
            if let Source::Column { column, distance } = *source
                && distance > depths[column]
            {
                let row = row - distance;
                let member = repeat.columns[column].cells[row].expect("a supplied value is within its chain");
                held.insert(member, Cell { row, column });
                *source = Source::Held(member);
            }
        }
        self.held = held;
    }
}

/// The operands of `column` as its members have them, but that those which commute are put in a like order.
fn operands(graph: &Graph, column: &Column, cells: &HashMap<Value, Cell>) -> Vec<Operand> {
    let sample = column.sample();
    let mut operands = vec![vec![None; column.cells.len()]; graph[sample].inputs.len()];
    // On single bits, the first operand tells whether the second matters.
    let commutes = graph.pure(sample).is_some_and(|op| op.is_commutative()) && graph.width(sample) > 1;
    // The last rows come first, since they take the least from outside.
    for (row, member) in column.cells.iter().enumerate().rev() {
        let Some(member) = *member else {
            if graph.other(sample).is_some_and(Op::is_effect) {
                operands[0][row] = Some(Source::Never);
            }
            continue;
        };
        let source = |input: &Value| match cells.get(input) {
            Some(cell) => Source::Column { column: cell.column, distance: row - cell.row },
            None => Source::Outside(*input),
        };
        let mut sources: Vec<Source> = graph[member].inputs.iter().map(source).collect();
        let count = |operand: usize, source: usize| {
            operands[operand].iter().filter(|known| **known == Some(sources[source])).count()
        };
        if commutes && count(0, 1) + count(1, 0) > count(0, 0) + count(1, 1) {
            sources.reverse();
        }
        for (operand, source) in operands.iter_mut().zip(sources) {
            operand[row] = Some(source);
        }
    }
    operands
}

/// The columns that `operand` comes from in more than one row, or in the only row that takes it from any. The most
/// frequent is first.
fn usual_sources(operand: &Operand) -> Vec<Source> {
    let mut counts = BTreeMap::<Source, usize>::new();
    for source in operand.iter().flatten().filter(|source| matches!(source, Source::Column { .. })) {
        *counts.entry(*source).or_default() += 1;
    }
    let mut usual: Vec<Source> = counts.keys().copied().filter(|it| counts[it] > 1 || counts.len() == 1).collect();
    usual.sort_by_key(|source| Reverse(counts[source]));
    usual
}
