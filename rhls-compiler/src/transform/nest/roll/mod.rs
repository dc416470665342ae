//! Rolls a repeat back into a loop, with an iteration for each row and an operation for each column.
//!
//! ```text
//! b = (a + 3) ^ x        v = a
//! c = (b + 5) ^ y        for row in 0..3 { v = (v + [3, 5, 7][row]) ^ [x, y, z][row] }
//! d = (c + 7) ^ z        d = v
//! ```
//!
//! The accesses keep their order, and one in a hole does not happen. Anything else in a hole computes what nobody uses.

mod by_row;

use std::collections::{BTreeMap, HashMap, HashSet};

use self::by_row::{ByRow, RowTables};
use crate::analysis::demand::{self, Cube, Demand};
use crate::analysis::repeats::routing::{Cell, Route, Routing, Source};
use crate::analysis::repeats::{Column, Repeat, is_leaf, without_footprint};
use crate::base::bits::index_width;
use crate::base::logic::{Kind, Value};
use crate::ir::{Facts, Graph, Op, Rebuilder, Rewrite, rebuild};

pub(crate) struct Rolling {
    pub(crate) repeat: Repeat,
    pub(crate) routing: Routing,
}

/// No two of `rollings` may have a node in common.
pub(crate) fn apply(graph: &Graph, rollings: &[Rolling]) -> Graph {
    let by_first = rollings.iter().map(|rolling| (rolling.repeat.first(), rolling)).collect();
    let mut roller = Roller {
        by_first,
        demand: Demand::of(graph),
        tables: RowTables::default(),
        members: HashMap::new(),
        lost: HashSet::new(),
    };
    rebuild(graph, &mut roller)
}

struct Roller<'a> {
    by_first: HashMap<Value, &'a Rolling>,
    demand: Demand,
    tables: RowTables,
    /// What stands for each member of the repeats that have been built.
    members: HashMap<Value, Value>,
    /// Those whose values stay inside their loops.
    lost: HashSet<Value>,
}

impl Rewrite for Roller<'_> {
    fn before(&mut self, rebuilder: &mut Rebuilder, node: Value) {
        let Some(&rolling) = self.by_first.get(&node) else { return };
        let guard = self.guard(rebuilder, &rolling.repeat);
        let results = Loop::open(rebuilder, rolling, &mut self.tables).build(guard);
        self.lost.extend(rolling.repeat.members().filter(|member| !results.contains_key(member)));
        for member in rolling.repeat.members() {
            // Nothing uses the others. A zero would make the accesses that they guard count as dropped.
            let stand_in = || rebuilder.new.int(rebuilder.old.width(member), -1);
            self.members.insert(member, results.get(&member).copied().unwrap_or_else(stand_in));
        }
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        self.members.get(&node).copied().unwrap_or_else(|| rebuilder.copy(node))
    }
}

impl Roller<'_> {
    /// What holds whenever any member is needed, and is at hand before the first.
    fn guard(&self, rebuilder: &mut Rebuilder, repeat: &Repeat) -> Value {
        let needs = repeat.members().map(|member| self.demand.get(member));
        let common: Cube = needs.reduce(|all, need| demand::either(&all, &need)).unwrap_or_default();
        let first = repeat.first();
        let mut guard = rebuilder.new.flag(true);
        for literal in common.iter().filter(|literal| literal.value < first && !self.lost.contains(&literal.value)) {
            let value = rebuilder.value(literal.value);
            let holds = if literal.holds { value } else { rebuilder.new.not(value) };
            guard = rebuilder.new.and(guard, holds);
        }
        guard
    }
}

/// The loop while it is being built.
struct Loop<'a, 'b> {
    rebuilder: &'a mut Rebuilder<'b>,
    rolling: &'a Rolling,
    by_row: ByRow<'a>,
    /// For each column, its value in this iteration and in those before. The first is missing until it is built.
    chains: Vec<Vec<Option<Value>>>,
    held: BTreeMap<Value, Value>,
}

impl<'a, 'b> Loop<'a, 'b> {
    fn open(rebuilder: &'a mut Rebuilder<'b>, rolling: &'a Rolling, tables: &'a mut RowTables) -> Self {
        let Rolling { repeat, routing } = rolling;
        let (old, graph) = (rebuilder.old, &mut rebuilder.new);
        let around = &graph.regions[graph.scope].facts;
        let facts = Facts {
            name: around.name.clone(),
            span: repeat.members().find_map(|member| old[member].span.clone()),
            trip_count: Some(repeat.rows as u64),
            is_counted: true,
            unroll_factor: Some(1),
            is_fallback: around.is_fallback,
            ..Facts::default()
        };
        graph.span.clone_from(&facts.span);
        let parent = graph.scope;
        graph.open(parent, facts);
        let row = graph.variable(index_width(repeat.rows as u64));

        let mut chains = Vec::new();
        for (column, route) in repeat.columns.iter().zip(&routing.routes) {
            graph.span.clone_from(&old[column.sample()].span);
            let registers = (0..route.depth).map(|_| Some(graph.variable(old.width(column.sample()))));
            chains.push([None].into_iter().chain(registers).collect());
        }
        let held = routing.held.keys().map(|member| (*member, graph.variable(old.width(*member)))).collect();
        Self { rebuilder, rolling, by_row: ByRow { row, tables }, chains, held }
    }

    /// Gives the new value of each member that is used after the loop.
    fn build(mut self, guard: Value) -> HashMap<Value, Value> {
        let Rolling { repeat, routing } = self.rolling;
        for (number, (column, route)) in repeat.columns.iter().zip(&routing.routes).enumerate() {
            self.chains[number][0] = Some(self.column(column, route));
        }
        let results: Vec<(Value, Value)> = routing.results.iter().map(|(old, it)| (*old, self.value(*it))).collect();
        let variables = self.variables();
        let graph = &mut self.rebuilder.new;
        let is_last = graph.eq_int(self.by_row.row, repeat.rows as i128 - 1);
        let again = graph.not(is_last);
        let site = graph.close_loop(guard, &variables, again);
        results.into_iter().map(|(member, inside)| (member, graph.final_value(site, inside))).collect()
    }

    fn column(&mut self, column: &Column, route: &Route) -> Value {
        let (old, sample) = (self.rebuilder.old, column.sample());
        self.rebuilder.new.span.clone_from(&old[sample].span);
        let mut inputs = Vec::new();
        for operand in &route.operands {
            let values: Vec<Option<Value>> = operand.iter().map(|source| Some(self.value((*source)?))).collect();
            inputs.push(self.by_row.choose(&mut self.rebuilder.new, &values));
        }
        match without_footprint(&old[sample].kind) {
            Kind::Other(access @ (Op::Load(..) | Op::Store(..))) => {
                self.rebuilder.new.unique(access, old.width(sample), &inputs)
            }
            _ => self.rebuilder.copy_with(sample, inputs.into()),
        }
    }

    /// What enters the chain of the column that has this `number`.
    fn chain_input(&mut self, number: usize) -> Value {
        let (column, route) = (&self.rolling.repeat.columns[number], &self.rolling.routing.routes[number]);
        self.rebuilder.new.span.clone_from(&self.rebuilder.old[column.sample()].span);
        let result = self.value(Source::Column { column: number, distance: 0 });
        let mut values: Vec<Option<Value>> = column.cells.iter().map(|cell| cell.map(|_| result)).collect();
        for (&row, &filling) in &route.fillings {
            values[row] = Some(self.value(filling));
        }
        self.by_row.choose(&mut self.rebuilder.new, &values)
    }

    fn value(&mut self, source: Source) -> Value {
        match source {
            Source::Column { column, distance } => self.chains[column][distance].expect("rows keep their order"),
            Source::Held(member) => self.held[&member],
            // It may stand among the members, and so be yet to come.
            Source::Outside(value) if is_leaf(self.rebuilder.old, value) => self.rebuilder.copy(value),
            Source::Outside(value) => self.rebuilder.value(value),
            Source::Never => self.rebuilder.new.flag(false),
        }
    }

    /// The first and the next value of each, in the order in which they were made.
    fn variables(&mut self) -> Vec<(Value, Value)> {
        let (routing, row) = (&self.rolling.routing, self.by_row.row);
        let graph = &mut self.rebuilder.new;
        let mut variables = vec![(graph.int_like(row, 0), graph.add_int(row, 1))];
        for (column, route) in routing.routes.iter().enumerate() {
            for distance in 1..=route.depth {
                let next = match distance - 1 {
                    0 => self.chain_input(column),
                    distance => self.value(Source::Column { column, distance }),
                };
                let first = match route.firsts.get(&distance) {
                    Some(first) => self.value(Source::Outside(*first)),
                    None => self.rebuilder.new.int_like(next, 0),
                };
                variables.push((first, next));
            }
        }
        for (member, &Cell { row: its_row, column }) in &routing.held {
            let value = self.value(Source::Column { column, distance: 0 });
            let graph = &mut self.rebuilder.new;
            let is_its_row = graph.eq_int(row, its_row as i128);
            variables.push((graph.int_like(value, 0), graph.select(is_its_row, value, self.held[member])));
        }
        variables
    }
}
