//! Builds the loops of a nest once, and their bodies once for each lane.
//!
//! Effects are built in their order, and other nodes when they are first asked for. So the old counters and addresses
//! cost nothing, and a lane can use what the lane before it carries as late as it likes.

use std::collections::{BTreeMap, HashMap};

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};

use super::buffer::Buffer;
use super::held::{Held, Location};
use super::lines::{self, Column};
use super::{CountedLoop, add_multiple, start_of};
use crate::analysis::induction::Counter;
use crate::analysis::nest::{Access, Affine, ArrayId, Factors, LoopId, Nest, Shape, Sweep};
use crate::base::logic::{Inputs, Value};
use crate::ir::operands::{self, ByteOperands, LoopVariable};
use crate::ir::rebuild::Finals;
use crate::ir::{Op, Rebuilder};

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
    /// False in a block that has no iteration for it.
    is_busy: Value,
    /// The copies of the body's nodes and variables.
    values: HashMap<Value, Value>,
}

/// Where a loop of several blocks is.
#[derive(Clone, Copy)]
struct Block {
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
        nest: &'a Nest,
        shape: &'a Shape,
        buffers: &'a BTreeMap<ArrayId, Buffer<'a>>,
        finals: &'a Finals,
        guard: Value,
    ) -> Self {
        Self {
            sweeps: shape.sweeps(rebuilder.old, nest),
            rebuilder,
            nest,
            factors: &shape.factors,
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
        let graph = &mut self.rebuilder.new;
        let repeated = CountedLoop::open(graph, &old.regions[self.nest.loops[id].region].facts, lead + blocks);
        self.blocks[id] = Some(graph.add_int(repeated.counter, -i128::from(lead)));
        let first_busy = graph.int_like(repeated.counter, lead);
        let is_early = graph.ult(repeated.counter, first_busy);
        let block = Block { has_begun: graph.not(is_early), is_last: repeated.is_last };
        let guard = std::mem::replace(&mut self.guard, graph.flag(true));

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

        // What a lane that is idle in the last block passes on is never used.
        for group in &groups {
            for &LoopVariable { variable, first, next } in &carried {
                let updated = self.value(group.lanes.last().copied(), next);
                let unchanged = self.value(Some(group.lanes[0]), variable);
                let next = self.rebuilder.new.select(block.has_begun, updated, unchanged);
                variables.push((self.value(group.outer, first), next));
            }
        }
        let mut results: Vec<Vec<Value>> = groups.iter().map(|group| self.results(id, group)).collect();
        let site = repeated.close(&mut self.rebuilder.new, guard, &variables);
        self.guard = guard;
        for result in results.iter_mut().flatten() {
            *result = self.rebuilder.new.final_value(site, *result);
        }
        results
    }

    /// Builds the line buffers that the loop `id` moves along, and gives the variables that they add to it.
    fn fill_stencils(&mut self, id: LoopId, column: Column) -> Vec<(Value, Value)> {
        let mut variables = Vec::new();
        for stencil in self.sweeps.iter().filter(|sweep| sweep.columns == id).flat_map(|sweep| &sweep.stencils) {
            let array = &self.nest.arrays[stencil.array];
            let start = start_of(self.rebuilder, array);
            let graph = &mut self.rebuilder.new;
            let mut varying = graph.int_like(column.counter, 0);
            for (&outer, &step) in &stencil.corner.terms {
                let block = self.blocks[outer].expect("only such loops move a stencil");
                varying = add_multiple(graph, varying, step * i128::from(self.factors.of(outer)), block);
            }
            let fixed = stencil.element(stencil.rows - 1, stencil.columns - 1);
            let newest = Location { start, element_bytes: array.element_bytes, varying, fixed };
            let contents = lines::build(graph, array, stencil, newest, column);
            self.in_stencils
                .extend(contents.elements.into_iter().map(|(index, value)| ((stencil.array, index), value)));
            variables.extend(contents.variables);
        }
        variables
    }

    /// With no `block`, the loop has only one.
    fn add_group(&mut self, owner: LoopId, outer: Option<LaneId>, block: Option<Block>) -> Group {
        let mut lanes: Vec<LaneId> = Vec::new();
        for number in 0..self.factors.of(owner) {
            let is_busy = match block {
                Some(block) if number < self.factors.lanes_of_last_block(self.nest, owner) => block.has_begun,
                Some(block) => self.rebuilder.new.and_not(block.has_begun, block.is_last),
                None => self.rebuilder.new.flag(true),
            };
            let previous = lanes.last().copied();
            lanes.push(self.lanes.push(Lane { owner, number, outer, previous, is_busy, values: HashMap::new() }));
        }
        Group { outer, lanes }
    }

    /// The values that leave a loop are those of the lane that does its last iteration.
    fn results(&mut self, id: LoopId, group: &Group) -> Vec<Value> {
        let old = self.rebuilder.old;
        let last = group.lanes[self.factors.lanes_of_last_block(self.nest, id) as usize - 1];
        let leaving = self.finals.inside(old, operands::loop_node(old, self.nest.loops[id].region));
        leaving.into_iter().map(|value| self.value(Some(last), value)).collect()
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
            for LoopVariable { next, .. } in &carried {
                self.value(Some(lane), *next);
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

    fn access(&mut self, lane: LaneId, node: Value) {
        let old = self.rebuilder.old;
        let access = self.nest.access(node).expect("no other effect is in a nest");
        let ByteOperands { address, data, .. } = ByteOperands::new(&old[node].inputs);
        let guard = self.guard_of(lane, access);
        let data = data.map(|data| self.value(Some(lane), data));
        let Some(element) = &access.element else {
            let inputs = [guard, self.value(Some(lane), address)].into_iter().chain(data).collect();
            self.rebuilder.new.span.clone_from(&old[node].span);
            let copy = self.rebuilder.copy_with(node, inputs);
            return self.define(lane, node, copy);
        };
        self.rebuilder.new.span.clone_from(&old[node].span);
        let location = self.locate(lane, access.array, element);
        if let Some(&value) = self.in_stencils.get(&(access.array, location.fixed)) {
            return self.define(lane, node, value);
        }
        match data {
            Some(data) => self.held.write(&mut self.rebuilder.new, location, guard, data),
            None => {
                let value = self.held.read(&mut self.rebuilder.new, location, guard);
                self.define(lane, node, value);
            }
        }
    }

    /// `lane` and the lanes around it, the outermost first.
    fn around(&self, lane: LaneId) -> Vec<LaneId> {
        let mut lanes: Vec<_> = std::iter::successors(Some(lane), |inner| self.lanes[*inner].outer).collect();
        lanes.reverse();
        lanes
    }

    fn guard_of(&mut self, lane: LaneId, access: &Access) -> Value {
        let is_plain_read = !access.is_write && !access.is_conditional;
        let mut guard = self.guard;
        for outer in self.around(lane) {
            let Lane { owner, is_busy, .. } = self.lanes[outer];
            // An idle lane may read what a busy one does, and can then share that read.
            let is_shared = is_plain_read && access.element.as_ref().is_some_and(|it| it.coefficient(owner) == 0);
            if !is_shared {
                guard = self.rebuilder.new.and(guard, is_busy);
            }
        }
        let own = self.value(Some(lane), operands::guard(self.rebuilder.old, access.node));
        self.rebuilder.conjoin(guard, own)
    }

    fn locate(&mut self, lane: LaneId, array: ArrayId, element: &Affine) -> Location {
        let buffer = self.buffers.get(&array);
        let width = self.rebuilder.new.tables.pointer_width;
        let mut varying = self.rebuilder.new.int(width, 0);
        let mut in_first_block = element.constant;
        for outer in self.around(lane) {
            let Lane { owner, number, .. } = self.lanes[outer];
            let (step, factor) = (element.coefficient(owner), self.factors.of(owner));
            in_first_block += step * i128::from(number);
            if let Some(block) = self.blocks[owner] {
                let moved = buffer.map_or(step * i128::from(factor), |it| it.banks.words_of_block(step, factor));
                varying = add_multiple(&mut self.rebuilder.new, varying, moved, block);
            }
        }
        let element_bytes = self.nest.arrays[array].element_bytes;
        match buffer {
            Some(buffer) => {
                let place = buffer.banks.place(in_first_block);
                Location { start: buffer.starts[place.bank], element_bytes, varying, fixed: place.word }
            }
            None => {
                let start = start_of(self.rebuilder, &self.nest.arrays[array]);
                Location { start, element_bytes, varying, fixed: in_first_block }
            }
        }
    }

    fn define(&mut self, lane: LaneId, old: Value, new: Value) {
        if let Some(name) = &self.rebuilder.old[old].name {
            self.rebuilder.new.name(new, name.clone());
        }
        self.lanes[lane].values.insert(old, new);
    }

    /// The copy of `old` that `user` sees. With no lane, that is the code around the nest.
    fn value(&mut self, user: Option<LaneId>, old: Value) -> Value {
        let graph = self.rebuilder.old;
        let mut around = std::iter::successors(user, |inner| self.lanes[*inner].outer);
        let Some(lane) = around.find(|lane| self.nest.loops[self.lanes[*lane].owner].region == graph[old].scope) else {
            return self.rebuilder.value(old);
        };
        if let Some(known) = self.lanes[lane].values.get(&old) {
            return *known;
        }
        let new = match graph.other(old) {
            Some(Op::Variable) => self.variable(lane, old),
            Some(op) if op.is_effect() || *op == Op::Final => {
                unreachable!("{old} is used before its lane has come to it")
            }
            _ => {
                let inputs: Inputs = graph[old].inputs.iter().map(|input| self.value(Some(lane), *input)).collect();
                self.rebuilder.new.span.clone_from(&graph[old].span);
                self.rebuilder.copy_with(old, inputs)
            }
        };
        self.define(lane, old, new);
        new
    }

    fn variable(&mut self, lane: LaneId, old: Value) -> Value {
        let Lane { owner, outer, previous, .. } = self.lanes[lane];
        if let Some(counter) = self.nest.loops[owner].counter(old) {
            return self.counter(lane, counter);
        }
        let carried = self.nest.loops[owner].carried(self.rebuilder.old);
        let own = carried.into_iter().find(|it| it.variable == old).expect("a variable of its loop");
        match previous {
            Some(previous) => self.value(Some(previous), own.next),
            None => self.value(outer, own.first),
        }
    }

    fn counter(&mut self, lane: LaneId, counter: Counter) -> Value {
        let Lane { owner, outer, number, .. } = self.lanes[lane];
        let old = self.rebuilder.old;
        let first = self.value(outer, counter.first);
        let graph = &mut self.rebuilder.new;
        graph.span.clone_from(&old[counter.variable].span);
        let mut distance = graph.int_like(first, 0);
        if let Some(block) = self.blocks[owner] {
            let block = graph.resize(block, old.width(counter.variable));
            distance = add_multiple(graph, distance, counter.step.wrapping_mul(self.factors.of(owner).into()), block);
        }
        let distance = graph.add_int(distance, counter.step.wrapping_mul(number.into()));
        let own =
            operands::loop_variables(old, self.nest.loops[owner].region).find(|it| it.variable == counter.variable);
        let is_pointer = own.is_some_and(|it| old.other(it.next) == Some(&Op::Offset));
        if is_pointer { graph.offset(first, distance) } else { graph.add(first, distance) }
    }
}
