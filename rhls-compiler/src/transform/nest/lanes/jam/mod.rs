//! Builds the loops of a nest once, and their bodies once for each lane.
//!
//! Effects are built in their order, and other nodes when they are first asked for. So the old counters and addresses
//! cost nothing, and a lane can use what the lane before it carries as late as it likes.

mod access;
mod runs;
mod values;

use std::collections::{BTreeMap, HashMap};

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use self::runs::{Run, any_goes_on};
use super::buffer::Buffer;
use super::held::Held;
use super::lines;
use super::sizes::Sizes;
use super::{CountedLoop, Reshaping, add_multiple, start_of};
use crate::analysis::nest::{ArrayId, Count, Factors, LoopId, Nest, Sweep};
use crate::base::logic::Value;
use crate::ir::operands::{self, LoopVariable};
use crate::ir::rebuild::Finals;
use crate::ir::{Op, Rebuilder};
use crate::transform::nest::location::{Location, Steps};
use crate::transform::nest::window::Column;

#[derive(Clone, Copy, PartialEq, Eq)]
struct LaneId(u32);
entity_impl!(LaneId);

/// One copy of the body of a loop.
struct Lane {
    owner: LoopId,
    /// Which iteration of a block it does.
    number: u64,
    /// The lane of the loop around it.
    outer: Option<LaneId>,
    previous: Option<LaneId>,
    /// The number of its iteration in the current block.
    iteration: Value,
    /// Whether any run of the loop can have that iteration, and whether this run has it.
    is_in_range: Value,
    is_busy: Value,
    /// The copies of the body's nodes and variables.
    values: HashMap<Value, Value>,
}

/// Where a loop of several blocks is.
#[derive(Clone, Copy)]
struct Block {
    /// The number of its first iteration.
    start: Value,
    /// False in the early blocks that fill a line buffer.
    has_begun: Value,
    is_last: Value,
}

/// The lanes of a loop that belong to one lane of the loop around it.
struct Group {
    outer: Option<LaneId>,
    lanes: Vec<LaneId>,
}

pub(super) struct Jam<'a, 'g> {
    rebuilder: &'a mut Rebuilder<'g>,
    nest: &'a Nest,
    factors: &'a Factors,
    sizes: &'a Sizes,
    buffers: &'a BTreeMap<ArrayId, Buffer<'a>>,
    finals: &'a Finals,
    /// What the effects of the current region of the new graph depend on.
    guard: Value,
    lanes: PrimaryMap<LaneId, Lane>,
    /// The number of the current block of each loop that has several. It is below zero while a line buffer fills.
    blocks: SecondaryMap<LoopId, Option<Value>>,
    held: Held,
    sweeps: Vec<Sweep>,
    /// What the current loop has in its stencils, under the index that each element has in the first block.
    in_stencils: HashMap<(ArrayId, i128), Value>,
}

impl<'a, 'g> Jam<'a, 'g> {
    pub(super) fn new(
        rebuilder: &'a mut Rebuilder<'g>,
        reshaping: &'a Reshaping,
        sizes: &'a Sizes,
        buffers: &'a BTreeMap<ArrayId, Buffer<'a>>,
        finals: &'a Finals,
        guard: Value,
    ) -> Self {
        let Reshaping { nest, shape, .. } = reshaping;
        Self {
            sweeps: shape.sweeps(rebuilder.old, nest),
            rebuilder,
            nest,
            factors: &shape.factors,
            sizes,
            buffers,
            finals,
            guard,
            lanes: PrimaryMap::new(),
            blocks: SecondaryMap::new(),
            held: Held::default(),
            in_stencils: HashMap::new(),
        }
    }

    /// Gives the values that leave the nest.
    pub(super) fn run(mut self) -> Vec<Value> {
        let mut results = self.build_loop(LoopId::OUTERMOST, &[None]);
        self.held.finish(&mut self.rebuilder.new);
        results.remove(0)
    }

    /// Builds a loop that the lanes `outers` go through together, and gives the values that leave it for each.
    fn build_loop(&mut self, id: LoopId, outers: &[Option<LaneId>]) -> Vec<Vec<Value>> {
        let blocks = self.factors.blocks(self.nest, id);
        if blocks == 1 {
            let groups: Vec<Group> = outers.iter().map(|outer| self.add_group(id, *outer, None)).collect();
            self.build_body(id, &groups);
            return groups.iter().map(|group| self.results(id, group)).collect();
        }

        self.held.finish(&mut self.rebuilder.new);
        let old = self.rebuilder.old;
        let lead: u64 = self.sweeps.iter().map(|sweep| sweep.lead(id)).sum();
        let runs: Vec<Run> = outers.iter().filter_map(|outer| self.run_of(id, *outer)).collect();
        let graph = &mut self.rebuilder.new;
        let mut repeated = CountedLoop::open(graph, &old.regions[self.nest.loops[id].region].facts, lead + blocks);
        let number = graph.add_int(repeated.counter, -i128::from(lead));
        self.blocks[id] = Some(number);
        let factor = graph.int_like(number, self.factors.of(id));
        let first_busy = graph.int_like(repeated.counter, lead);
        let is_early = graph.ult(repeated.counter, first_busy);
        let block =
            Block { start: graph.mul(number, factor), has_begun: graph.not(is_early), is_last: repeated.is_last };
        let guard = std::mem::replace(&mut self.guard, graph.flag(true));
        let entry = if runs.is_empty() { guard } else { self.shorten(id, &mut repeated, block, &runs, guard) };

        let mut variables = self.fill_stencils(id, Column { counter: repeated.counter, count: lead + blocks });
        let groups: Vec<Group> = outers.iter().map(|outer| self.add_group(id, *outer, Some(block))).collect();
        let carried = self.nest.loops[id].carried(old);
        for group in &groups {
            for LoopVariable { variable, .. } in &carried {
                self.rebuilder.new.span.clone_from(&old[*variable].span);
                let new = self.rebuilder.new.variable(old.width(*variable));
                self.define(group.lanes[0], *variable, new);
            }
        }

        self.build_body(id, &groups);
        self.held.finish(&mut self.rebuilder.new);

        self.in_stencils.clear();

        for group in &groups {
            for &own @ LoopVariable { variable, first, .. } in &carried {
                let updated = self.handed_on(group.lanes[group.lanes.len() - 1], own);
                let unchanged = self.value(Some(group.lanes[0]), variable);
                let next = self.rebuilder.new.select(block.has_begun, updated, unchanged);
                variables.push((self.value(group.outer, first), next));
            }
        }
        let mut results: Vec<Vec<Value>> = groups.iter().map(|group| self.results(id, group)).collect();
        let site = repeated.close(&mut self.rebuilder.new, entry, &variables);
        self.guard = guard;
        for result in results.iter_mut().flatten() {
            *result = self.rebuilder.new.final_value(site, *result);
        }
        results
    }

    /// Has the loop `id` take only the blocks that its `runs` have, and gives the condition that there is any.
    fn shorten(&mut self, id: LoopId, repeated: &mut CountedLoop, block: Block, runs: &[Run], guard: Value) -> Value {
        let factor = self.factors.of(id);
        let graph = &mut self.rebuilder.new;
        // The first lane of the loops around has the lowest numbers, and so begins first.
        let first = graph.above(runs[0].begin, factor.ilog2());
        repeated.first = graph.resize(first, self.rebuilder.old.tables.pointer_width);

        let next = graph.add_int(block.start, factor);
        let goes_on = any_goes_on(graph, runs, next);
        let is_early = graph.not(block.has_begun);
        let mut again = graph.or(is_early, goes_on);
        if self.nest.loops[id].count == Count::Varying {
            // The run of an idle lane may seem to be of any length.
            let is_before_last = graph.int_like(repeated.counter, self.factors.blocks(self.nest, id) - 1);
            let is_before_last = graph.ult(repeated.counter, is_before_last);
            again = graph.and(again, is_before_last);
        }
        repeated.end_sooner(graph, again, self.factors.expected_blocks(self.nest, id));

        let happening: Vec<Value> = runs.iter().map(|run| run.happens).collect();
        let happens = graph.any(&happening);
        graph.and(guard, happens)
    }

    /// Builds the line buffers that the loop `id` moves along, and gives the variables that they add to it.
    fn fill_stencils(&mut self, id: LoopId, column: Column) -> Vec<(Value, Value)> {
        let mut variables = Vec::new();
        for stencil in self.sweeps.iter().filter(|sweep| sweep.columns == id).flat_map(|sweep| &sweep.stencils) {
            let array = &self.nest.arrays[stencil.array];
            let start = start_of(self.rebuilder, array, self.sizes);
            let steps = Steps::of(self.rebuilder, array);
            let graph = &mut self.rebuilder.new;
            let zero = graph.int_like(column.counter, 0);
            let (mut varying, mut as_analysed) = (zero, zero);
            for (&outer, &step) in &stencil.corner.terms {
                let block = self.blocks[outer].expect("only such loops move a stencil");
                let moved = step * i128::from(self.factors.of(outer));
                varying = steps.add(graph, varying, moved, block);
                as_analysed = add_multiple(graph, as_analysed, moved, block);
            }
            let fixed = stencil.element(stencil.rows - 1, stencil.columns - 1);
            let newest = Location { start, element_bytes: array.element_bytes, varying, fixed, steps };

            // A corner that no access needs may be outside the array.
            let index = graph.add_int(as_analysed, fixed);
            let is_inside = self.sizes.is_readable(graph, self.nest, stencil.array, index);
            let value = newest.read(graph, is_inside);
            let contents = lines::build(graph, array, stencil, value, column);
            self.in_stencils
                .extend(contents.elements.into_iter().map(|(index, value)| ((stencil.array, index), value)));
            variables.extend(contents.variables);
        }
        variables
    }

    /// With no `block`, the loop has only one.
    fn add_group(&mut self, owner: LoopId, outer: Option<LaneId>, block: Option<Block>) -> Group {
        let run = self.run_of(owner, outer);
        let is_uniform = self.nest.loops[owner].count == Count::Uniform;
        let graph = &mut self.rebuilder.new;
        let mut lanes: Vec<LaneId> = Vec::new();
        for number in 0..self.factors.of(owner) {
            let iteration = match block {
                Some(block) => graph.add_int(block.start, number),
                None => graph.int(self.rebuilder.old.tables.pointer_width, number),
            };
            let is_in_range = match block {
                Some(block) if number < self.factors.lanes_of_last_block(self.nest, owner) => block.has_begun,
                Some(block) => graph.and_not(block.has_begun, block.is_last),
                None => graph.flag(true),
            };
            // A uniform loop has no block without an iteration.
            let is_busy = match run.filter(|_| !is_uniform || number > 0) {
                Some(run) => run.has(graph, iteration),
                None => is_in_range,
            };
            let (previous, values) = (lanes.last().copied(), HashMap::new());
            lanes.push(self.lanes.push(Lane {
                owner,
                number,
                outer,
                previous,
                iteration,
                is_in_range,
                is_busy,
                values,
            }));
        }
        Group { outer, lanes }
    }

    /// The values that leave a loop are those of the lane that does its last iteration.
    fn results(&mut self, id: LoopId, group: &Group) -> Vec<Value> {
        let old = self.rebuilder.old;
        let body = &self.nest.loops[id];
        let leaving = self.finals.inside(old, operands::loop_node(old, body.region));
        if body.count == Count::Constant {
            let last = group.lanes[self.factors.lanes_of_last_block(self.nest, id) as usize - 1];
            return leaving.into_iter().map(|value| self.value(Some(last), value)).collect();
        }
        let carried = body.carried(old);
        let handed_on = |value: Value| {
            let own = carried.iter().find(|it| it.next == value).expect("nothing else leaves such a loop");
            self.handed_on(group.lanes[group.lanes.len() - 1], *own)
        };
        leaving.into_iter().map(handed_on).collect()
    }

    /// Lets the lanes run in turn up to each loop that is left, and then go through that together.
    fn build_body(&mut self, id: LoopId, groups: &[Group]) {
        let old = self.rebuilder.old;
        let lanes: Vec<LaneId> = groups.iter().flat_map(|group| &group.lanes).copied().collect();
        let mut stretch = Vec::new();
        for &node in &old.regions[self.nest.loops[id].region].nodes {
            match self.inner_loop(node) {
                Some(inner) if !self.factors.is_straight(self.nest, inner) => {
                    self.build_stretch(&lanes, &std::mem::take(&mut stretch));
                    self.enter(inner, node, &lanes);
                }
                _ if old.other(node).is_some_and(Op::is_effect) => stretch.push(node),
                _ => {}
            }
        }
        self.build_stretch(&lanes, &stretch);

        // Asked for from the last lane, these would be found by a recursion as deep as all lanes are long.
        let carried = self.nest.loops[id].carried(old);
        for &lane in &lanes {
            for own in &carried {
                self.handed_on(lane, *own);
            }
        }
    }

    fn inner_loop(&self, node: Value) -> Option<LoopId> {
        self.nest.loop_of(self.rebuilder.old.other(node)?.region()?)
    }

    fn build_stretch(&mut self, lanes: &[LaneId], effects: &[Value]) {
        for &lane in lanes {
            for &node in effects {
                match self.inner_loop(node) {
                    Some(inner) => self.enter(inner, node, &[lane]),
                    None => self.access(lane, node),
                }
            }
        }
    }

    fn enter(&mut self, inner: LoopId, site: Value, lanes: &[LaneId]) {
        let outers: Vec<_> = lanes.iter().copied().map(Some).collect();
        for (&lane, results) in lanes.iter().zip(self.build_loop(inner, &outers)) {
            for (&node, result) in self.finals.after(site).iter().zip(results) {
                self.define(lane, node, result);
            }
        }
    }
}
