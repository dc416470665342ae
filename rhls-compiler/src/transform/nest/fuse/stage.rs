//! Builds one iteration of a stage in the fused loops, with the loops inside it unrolled.

use cranelift_entity::SecondaryMap;

use super::Windows;
use crate::analysis::induction::{Counter, is_pointer};
use crate::analysis::nest::{Access, Affine, Chain, LoopId, Point, Stage};
use crate::base::logic::Value;
use crate::ir::operands::{self, ByteOperands, LoopVariable};
use crate::ir::rebuild::{Finals, Splice};
use crate::ir::{Graph, Rebuilder, Rewrite};
use crate::transform::counter::moved;
use crate::transform::nest::location::{Location, add_multiple, first_element};

/// The counters of the fused loops.
#[derive(Clone, Copy)]
pub(super) struct Indices {
    pub(super) row: Value,
    pub(super) column: Value,
}

/// What a stage adds to the fused loops.
#[derive(Default)]
pub(super) struct Built {
    /// The first and next values of its variables. All next values are those of the loop over the columns.
    pub(super) of_rows: Vec<(Value, Value)>,
    pub(super) of_columns: Vec<(Value, Value)>,
    /// What leaves it, once the fused loops have ended.
    pub(super) results: Vec<Value>,
}

pub(super) struct StageBuilder<'a> {
    chain: &'a Chain,
    stage: &'a Stage,
    finals: &'a Finals,
    /// The new variables for those that the loop over the rows carries.
    row_variables: Vec<Value>,
}

impl<'a> StageBuilder<'a> {
    pub(super) fn new(chain: &'a Chain, stage: &'a Stage, finals: &'a Finals) -> Self {
        Self { chain, stage, finals, row_variables: Vec::new() }
    }

    pub(super) fn add_row_variables(&mut self, rebuilder: &mut Rebuilder) {
        if let Some(rows) = self.stage.rows {
            self.row_variables = add_variables(rebuilder, &self.stage.nest.loops[rows].carried(rebuilder.old));
        }
    }

    pub(super) fn build(self, rebuilder: &mut Rebuilder, indices: Indices, windows: &mut Windows) -> Built {
        let mut body = Body { of: &self, indices, windows, numbers: SecondaryMap::new(), built: Built::default() };
        let always = rebuilder.new.flag(true);
        let results = body.fused(rebuilder, LoopId::OUTERMOST, always);
        Built { results, ..body.built }
    }
}

fn add_variables(rebuilder: &mut Rebuilder, carried: &[LoopVariable]) -> Vec<Value> {
    let mut variables = Vec::new();
    for LoopVariable { variable, .. } in carried {
        let old = &rebuilder.old[*variable];
        rebuilder.new.span.clone_from(&old.span);
        let new = rebuilder.new.variable(rebuilder.old.width(*variable));
        rebuilder.new.set_name(new, old.name.clone());
        variables.push(new);
    }
    variables
}

struct Body<'a> {
    of: &'a StageBuilder<'a>,
    indices: Indices,
    windows: &'a mut Windows,
    /// The current iteration of each unrolled loop.
    numbers: SecondaryMap<LoopId, i128>,
    built: Built,
}

/// One iteration of an old loop.
struct Iteration<'a> {
    id: LoopId,
    number: Value,
    guard: Value,
    /// The values of the variables that it carries.
    carried: &'a [Value],
}

/// What that leaves.
struct Left {
    carried: Vec<Value>,
    results: Vec<Value>,
}

impl Body<'_> {
    /// Builds the loop over the rows or the columns, whose variables stay as they are while it has no iteration.
    fn fused(&mut self, rebuilder: &mut Rebuilder, id: LoopId, guard: Value) -> Vec<Value> {
        let StageBuilder { chain, stage, finals, .. } = *self.of;
        let is_columns = id == stage.columns;
        let along = |point: Point| if is_columns { point.column } else { point.row };
        let counter = if is_columns { self.indices.column } else { self.indices.row };
        let first = along(stage.first);
        let is_busy = is_between(&mut rebuilder.new, counter, first, first + along(stage.trips()), along(chain.trips));

        let carried = stage.nest.loops[id].carried(rebuilder.old);
        let firsts: Vec<Value> = carried.iter().map(|it| rebuilder.value(it.first)).collect();
        let variables = if is_columns { add_variables(rebuilder, &carried) } else { self.of.row_variables.clone() };
        let (number, guard) = (rebuilder.new.add_int(counter, -first), rebuilder.new.and(guard, is_busy));
        let left = self.iteration(rebuilder, Iteration { id, number, guard, carried: &variables });

        let mut nexts = Vec::new();
        for (updated, unchanged) in left.carried.into_iter().zip(variables) {
            nexts.push(rebuilder.new.select(is_busy, updated, unchanged));
        }
        let added = if is_columns { &mut self.built.of_columns } else { &mut self.built.of_rows };
        added.extend(firsts.into_iter().zip(nexts.iter().copied()));

        let leaving = finals.inside(rebuilder.old, operands::loop_node(rebuilder.old, stage.nest.loops[id].region));
        let next_of = |value: Value| nexts[carried.iter().position(|it| it.next == value).expect("it is carried")];
        leaving.into_iter().map(next_of).collect()
    }

    fn unrolled(&mut self, rebuilder: &mut Rebuilder, id: LoopId, guard: Value) -> Vec<Value> {
        let body = &self.of.stage.nest.loops[id];
        let firsts = body.carried(rebuilder.old).iter().map(|it| rebuilder.value(it.first)).collect();
        let mut left = Left { carried: firsts, results: Vec::new() };
        for number in 0..body.trips {
            self.numbers[id] = number.into();
            let number = rebuilder.new.int_like(self.indices.column, number);
            left = self.iteration(rebuilder, Iteration { id, number, guard, carried: &left.carried });
        }
        left.results
    }

    fn iteration(&mut self, rebuilder: &mut Rebuilder, iteration: Iteration) -> Left {
        let old = rebuilder.old;
        let body = &self.of.stage.nest.loops[iteration.id];
        let mut carried = iteration.carried.iter().copied();
        let mut arguments = Vec::new();
        for variable in &old.regions[body.region].variables {
            arguments.push(match body.counter(*variable) {
                Some(counter) => counted(rebuilder, counter, iteration.number),
                None => carried.next().expect("one for each"),
            });
        }

        let nexts = body.carried(old).into_iter().map(|it| it.next);
        let wanted: Vec<Value> =
            nexts.chain(self.of.finals.inside(old, operands::loop_node(old, body.region))).collect();
        let splice = Splice { region: body.region, guard: iteration.guard, arguments: &arguments, wanted: &wanted };
        let mut carried = rebuilder.splice(self, splice);
        let results = carried.split_off(iteration.carried.len());
        Left { carried, results }
    }

    fn access(&mut self, rebuilder: &mut Rebuilder, access: &Access, index: &Affine) -> Value {
        let StageBuilder { chain, stage, .. } = *self.of;
        let array = &stage.nest.arrays[access.array];
        let inputs = rebuilder.inputs(access.node);
        let ByteOperands { guard, data, .. } = ByteOperands::new(&inputs);
        let element = index.constant + index.terms.iter().map(|(id, step)| step * self.numbers[*id]).sum::<i128>();

        if let Some(link) = chain.links.iter().find(|link| link.object == array.object) {
            let window = self.windows.get_mut(&(link.object, element.rem_euclid(link.layout.column_step)));
            let tap = link.taps[&(access.node, element)];
            let kept = &mut window.expect("each channel has one").values[tap.row as usize][tap.column as usize];
            let Some(data) = data else { return *kept };
            *kept = rebuilder.new.select(guard, data, *kept);
            if !link.is_kept {
                return rebuilder.new.int(0, 0);
            }
        }

        let start = first_element(rebuilder, array);
        let graph = &mut rebuilder.new;
        let (row_step, column_step) =
            (stage.rows.map_or(0, |id| index.coefficient(id)), index.coefficient(stage.columns));
        let zero = graph.int_like(self.indices.column, 0);
        let in_rows = add_multiple(graph, zero, row_step, self.indices.row);
        let varying = add_multiple(graph, in_rows, column_step, self.indices.column);
        let fixed = element - row_step * stage.first.row - column_step * stage.first.column;
        let location = Location::at(start, array.element_bytes, graph.add_int(varying, fixed));
        match data {
            Some(data) => location.write(graph, guard, data),
            None => location.read(graph, guard),
        }
    }
}

impl Rewrite for Body<'_> {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let access = self.of.stage.nest.access(node);
        match access.and_then(|access| Some((access, access.element.as_ref()?))) {
            Some((access, index)) => self.access(rebuilder, access, index),
            None => rebuilder.copy(node),
        }
    }

    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, site: Value) -> Option<Value> {
        let StageBuilder { stage, finals, .. } = *self.of;
        let (id, guard) = (stage.nest.loop_of(rebuilder.old.entered(site))?, rebuilder.guard(site));
        let results =
            if id == stage.columns { self.fused(rebuilder, id, guard) } else { self.unrolled(rebuilder, id, guard) };
        Some(rebuilder.replace_finals(finals.after(site), &results))
    }
}

/// Whether `first <= counter < end`, for a counter that is below `trips`.
fn is_between(graph: &mut Graph, counter: Value, first: i128, end: i128, trips: i128) -> Value {
    let [first_value, end_value] = [first, end].map(|bound| graph.int_like(counter, bound));
    let is_before = graph.ult(counter, first_value);
    let has_not_ended = if end == trips { graph.flag(true) } else { graph.ult(counter, end_value) };
    graph.and_not(has_not_ended, is_before)
}

/// What `counter` is in the iteration `number`.
fn counted(rebuilder: &mut Rebuilder, counter: Counter, number: Value) -> Value {
    let (old, first) = (rebuilder.old, rebuilder.value(counter.first));
    let graph = &mut rebuilder.new;
    let (zero, number) = (graph.int_like(first, 0), graph.resize(number, old.width(counter.variable)));
    let distance = add_multiple(graph, zero, counter.step, number);
    moved(graph, first, distance, is_pointer(old, counter.variable))
}
