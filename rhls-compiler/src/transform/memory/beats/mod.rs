//! Does as many iterations of a loop at once as a wide word of memory has elements for.
//!
//! ```text
//! for (i = 0; i < n; i++)          for (t = 0; t < groups + 2; t++) {
//!     b[i] = a[i] + 1;       =>        x = block t of a;
//!                                      for each lane j: y[j] = (group t - 1 of a)[j] + 1;
//!                                      block t - 1 of b = the end of the last y, and the start of this one;
//!                                  }
//! ```
//!
//! The one loop also does the head and the tail. A lane past the last iteration has no effect, and the strobes of each
//! access have only bytes that the old loop accessed. Reads move up and writes move down, which `find` has found safe.

mod blocks;
mod carried;
mod count;
mod find;
pub(crate) mod peel;
pub(crate) mod straighten;

use std::collections::HashMap;

use self::blocks::{Added, Blocks, delayed, variable_like};
use self::carried::Carried;
pub(crate) use self::find::{Walk, find};
use crate::base::logic::{Scope, Value};
use crate::ir::rebuild::{Finals, Splice};
use crate::ir::{Facts, Graph, Rebuilder, Rewrite, operands, rebuild};
use crate::spec::directive::Request;
use crate::transform::counter::moved_by;

/// A loop, and how many of its iterations become one. That is a power of two.
#[derive(Clone, Copy)]
pub(crate) struct Widening<'a> {
    pub(crate) walk: &'a Walk,
    pub(crate) lanes: u32,
}

pub(crate) fn apply(graph: &Graph, widenings: &[Widening]) -> Graph {
    rebuild(graph, &mut Widener { widenings, finals: Finals::of(graph) })
}

struct Widener<'a> {
    widenings: &'a [Widening<'a>],
    finals: Finals,
}

impl Rewrite for Widener<'_> {
    fn replace_loop(&mut self, rebuilder: &mut Rebuilder, site: Value) -> Option<Value> {
        let body = rebuilder.old.entered(site);
        let widening = self.widenings.iter().find(|widening| widening.walk.region == body)?;
        let leaving = self.finals.inside(rebuilder.old, site);
        let results = widening.build(rebuilder, site, &leaving);
        Some(rebuilder.replace_finals(self.finals.after(site), &results))
    }
}

/// What the lanes of a group have computed.
struct Group {
    /// Whether each lane has an iteration. Those that do come first.
    is_active: Vec<Value>,
    /// For each lane, the next value of each variable.
    nexts: Vec<Vec<Value>>,
    /// For each lane, the values that are used after the loop.
    leaving: Vec<Vec<Value>>,
}

impl Widening<'_> {
    /// The iterations of the new loop in which it only reads ahead.
    fn lead(self) -> u32 {
        self.walk.runs.iter().any(|run| !run.writes).into()
    }

    /// The iterations that it has besides one for each group. The end of the last group is written in one of its own.
    fn extra_iterations(self) -> u32 {
        self.lead() + u32::from(self.walk.runs.iter().any(|run| run.writes))
    }

    /// The iterations of the new loop, given those of the old.
    pub(crate) fn iterations(self, old: u64) -> u64 {
        old.div_ceil(self.lanes.into()).saturating_add(self.extra_iterations().into())
    }

    /// Builds the loop in place of `site`, and gives the final value of each of `leaving`.
    fn build(self, rebuilder: &mut Rebuilder, site: Value, leaving: &[Value]) -> Vec<Value> {
        let Self { walk, lanes } = self;
        let old = rebuilder.old;
        let guard = rebuilder.guard(site);
        let firsts = rebuilder.inputs(site)[1..].to_vec();
        let last_iteration = walk.count.last_iteration(rebuilder);
        let mut runs = Vec::new();
        for run in &walk.runs {
            let address = operands::address(old, run.members[0].node);
            let start = in_first_iteration(rebuilder, walk.region, address, &mut HashMap::new());
            runs.push(Blocks::new(&mut rebuilder.new, run, start, lanes));
        }
        let graph = &mut rebuilder.new;
        let pointer_width = graph.tables.pointer_width;
        let last_group = graph.above(last_iteration, lanes.ilog2());
        let last_group = graph.resize(last_group, pointer_width);
        let lanes_of_last_group = self.lanes_up_to(graph, last_iteration);
        let last_block = graph.add_int(last_group, self.extra_iterations());
        let firsts = self.before_lead(graph, firsts);

        let parent = graph.scope;
        let scope = graph.open(parent, self.facts());
        graph.regions[scope].source = walk.region;
        let variables: Vec<Value> = firsts.iter().map(|first| variable_like(graph, *first)).collect();
        let block = graph.variable(pointer_width);
        let mut added = vec![(graph.int(pointer_width, 0), graph.add_int(block, 1))];

        let starting = lanes_of_group(graph, block, last_group, lanes_of_last_group);
        let active = if self.lead() > 0 { delayed(graph, &mut added, starting) } else { starting };
        for blocks in runs.iter_mut().filter(|blocks| !blocks.run.writes) {
            graph.span.clone_from(&old[blocks.run.members[0].node].span);
            blocks.read(graph, &mut added, block, active, starting);
        }
        let group = self.group(rebuilder, &mut runs, &variables, active, leaving);
        let graph = &mut rebuilder.new;
        let group_number = graph.add_int(block, -i128::from(self.lead()));
        for blocks in runs.iter().filter(|blocks| blocks.run.writes) {
            graph.span.clone_from(&old[blocks.run.members[0].node].span);
            blocks.write(graph, &mut added, group_number);
        }

        graph.span.clone_from(&walk.facts.span);
        let nexts: Vec<Value> = (0..variables.len()).map(|at| self.next(graph, &group, at, variables[at])).collect();
        let mut results = Vec::new();
        for (at, value) in leaving.iter().enumerate() {
            let is_reduced = |variable: &usize| {
                matches!(walk.variables[*variable], Carried::Reduction(_))
                    && old.regions[walk.region].next[*variable] == *value
            };
            results.push(match (0..variables.len()).find(is_reduced) {
                Some(variable) => nexts[variable],
                None => keep_last(graph, &mut added, &group, at),
            });
        }
        let again = graph.ult(block, last_block);
        let firsts_and_nexts: Added = firsts.into_iter().zip(nexts).chain(added).collect();
        let site = graph.close_loop(guard, &firsts_and_nexts, again);
        results.into_iter().map(|value| graph.final_value(site, value)).collect()
    }

    fn facts(self) -> Facts {
        let mut facts = self.walk.facts.clone();
        facts.trip_count = facts.trip_count.map(|most| self.iterations(most));
        facts.unroll_factor = Some(1);
        facts.has_no_gaps = self.walk.runs.iter().all(|run| run.is_certain);
        for stated in &mut facts.directives {
            if let Request::LoopTripcount { min, max, average } = &mut stated.directive.request {
                for count in [min, max, average].into_iter().flatten() {
                    *count = self.iterations((*count).into()).try_into().unwrap_or(u32::MAX);
                }
            }
        }
        facts
    }

    /// The first values of the new variables. A counter also moves while the loop only reads ahead.
    fn before_lead(self, graph: &mut Graph, mut firsts: Vec<Value>) -> Vec<Value> {
        for (first, carried) in firsts.iter_mut().zip(&self.walk.variables) {
            if let Carried::Counter { step, is_pointer } = *carried {
                *first = moved_by(graph, *first, -step * i128::from(self.lead() * self.lanes), is_pointer);
            }
        }
        firsts
    }

    /// A bit for each lane of the group that has `iteration`, set up to that iteration's lane.
    fn lanes_up_to(self, graph: &mut Graph, iteration: Value) -> Value {
        let last_lane = graph.resize(iteration, self.lanes.ilog2());
        let mut bits = vec![graph.flag(true)];
        for lane in 1..self.lanes {
            let lane_before = graph.int_like(last_lane, lane - 1);
            bits.push(graph.ult(lane_before, last_lane));
        }
        graph.concat(&bits)
    }

    /// Builds a copy of the old body for each lane.
    fn group(
        self,
        rebuilder: &mut Rebuilder,
        runs: &mut [Blocks],
        variables: &[Value],
        active: Value,
        leaving: &[Value],
    ) -> Group {
        let region = self.walk.region;
        let wanted = [&rebuilder.old.regions[region].next[..], leaving].concat();
        let mut group = Group { is_active: rebuilder.new.split(active, 1), nexts: Vec::new(), leaving: Vec::new() };
        for lane in 0..self.lanes {
            let graph = &mut rebuilder.new;
            let handed_on = group.nexts.last().map_or(variables, Vec::as_slice);
            let mut arguments = Vec::new();
            for (at, carried) in self.walk.variables.iter().enumerate() {
                let width = graph.width(variables[at]);
                arguments.push(match *carried {
                    Carried::Counter { step, is_pointer } => {
                        moved_by(graph, variables[at], step * i128::from(lane), is_pointer)
                    }
                    Carried::Reduction(combiner) => graph.constant(combiner.identity(width)),
                    Carried::Delay | Carried::Recurrence => handed_on[at],
                });
            }
            let guard = group.is_active[lane as usize];
            let splice = Splice { region, guard, arguments: &arguments, wanted: &wanted };
            let mut copies = rebuilder.splice(&mut Lane { runs, lane }, splice);
            group.leaving.push(copies.split_off(variables.len()));
            group.nexts.push(copies);
        }
        group
    }

    /// The value after `group` of `variable`, which is number `at`.
    fn next(self, graph: &mut Graph, group: &Group, at: usize, variable: Value) -> Value {
        match self.walk.variables[at] {
            Carried::Counter { step, is_pointer } => {
                moved_by(graph, variable, step * i128::from(self.lanes), is_pointer)
            }
            Carried::Reduction(combiner) => {
                let width = graph.width(variable);
                let identity = graph.constant(combiner.identity(width));
                let mut parts = Vec::new();
                for (&is_active, nexts) in group.is_active.iter().zip(&group.nexts) {
                    parts.push(graph.select(is_active, nexts[at], identity));
                }
                let of_group = combiner.combine(graph, &parts);
                combiner.combine(graph, &[variable, of_group])
            }
            // Only the last group can have idle lanes, and nothing needs the variable after that one.
            Carried::Delay | Carried::Recurrence => {
                let of_last_lane = group.nexts[self.lanes as usize - 1][at];
                graph.select(group.is_active[0], of_last_lane, variable)
            }
        }
    }
}

/// A bit for each lane of group number `group` that has an iteration.
fn lanes_of_group(graph: &mut Graph, group: Value, last_group: Value, lanes_of_last_group: Value) -> Value {
    let is_whole = graph.ult(group, last_group);
    let is_last = graph.eq(group, last_group);
    let none = graph.int_like(lanes_of_last_group, 0);
    let unless_whole = graph.select(is_last, lanes_of_last_group, none);
    graph.select_int(is_whole, -1, unless_whole)
}

/// The leaving value number `at` of the last lane that has had an iteration so far.
fn keep_last(graph: &mut Graph, added: &mut Added, group: &Group, at: usize) -> Value {
    let kept = variable_like(graph, group.leaving[0][at]);
    let mut arms = vec![(graph.not(group.is_active[0]), kept)];
    for (lane, &is_active) in group.is_active.iter().enumerate() {
        let next_is_active = group.is_active.get(lane + 1).copied().unwrap_or_else(|| graph.flag(false));
        arms.push((graph.and_not(is_active, next_is_active), group.leaving[lane][at]));
    }
    let width = graph.width(kept);
    let newest = graph.one_hot(width, &arms);
    added.push((graph.int(width, 0), newest));
    newest
}

/// The new value of what the old `value` is in the first iteration of the loop `region`.
fn in_first_iteration(
    rebuilder: &mut Rebuilder,
    region: Scope,
    value: Value,
    known: &mut HashMap<Value, Value>,
) -> Value {
    let old = rebuilder.old;
    if old[value].scope != region {
        return rebuilder.value(value);
    }
    if let Some(variable) = operands::loop_variables(old, region).find(|it| it.variable == value) {
        return rebuilder.value(variable.first);
    }
    if let Some(&new) = known.get(&value) {
        return new;
    }
    let inputs = old[value].inputs.iter().map(|input| in_first_iteration(rebuilder, region, *input, known)).collect();
    let new = rebuilder.copy_with(value, inputs);
    known.insert(value, new);
    new
}

/// Copies the old body, but leads the accesses of runs to their blocks.
struct Lane<'a, 'b> {
    runs: &'a mut [Blocks<'b>],
    lane: u32,
}

impl Rewrite for Lane<'_, '_> {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        for blocks in self.runs.iter_mut() {
            let Some(&member) = blocks.run.members.iter().find(|it| it.node == node) else { continue };
            if !blocks.run.writes {
                return blocks.take(&mut rebuilder.new, self.lane, member);
            }
            let (guard, value) = (rebuilder.guard(node), rebuilder.value(operands::data(rebuilder.old, node)));
            blocks.put(&mut rebuilder.new, self.lane, member, guard, value);
            return rebuilder.new.int(0, 0);
        }
        rebuilder.copy(node)
    }
}
