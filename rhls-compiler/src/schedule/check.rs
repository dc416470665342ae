//! Checks a schedule against the graph, with none of the scheduler's own bookkeeping.

mod sites;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use cranelift_entity::SecondaryMap;

use super::guards::{may_speculate, needs_guard};
use super::{Body, Pipeline, Resource, Schedule};
use crate::analysis::demand::Demand;
use crate::analysis::effects::Effects;
use crate::base::logic::{Scope, Value};
use crate::ir::operands::word_index;
use crate::ir::{ChannelId, Graph, MemoryId, MemoryKind, Op, Region};

/// Each use of a memory or channel is compared with this many before it.
const NEIGHBOURS: usize = 256;

type Outcome = Result<(), String>;

struct Checker<'a> {
    graph: &'a Graph,
    schedule: &'a Schedule,
    demand: &'a Demand,
    effects: &'a SecondaryMap<Scope, Effects>,
    region: &'a Region,
    body: &'a Body,
    /// None for a list of steps.
    pipeline: Option<&'a Pipeline>,
}

/// What an operation does to its channel.
#[derive(Clone, Copy)]
enum Action {
    /// A push or a fetch.
    Fill,
    Pop,
    Test,
    Clear,
}

#[derive(Clone, Copy)]
struct ChannelUse {
    node: Value,
    channel: ChannelId,
    action: Action,
}

impl ChannelUse {
    fn of(graph: &Graph, node: Value) -> Option<Self> {
        let op = graph.other(node)?;
        let channel = op.channel()?;
        let action = match op {
            Op::Pop(_) => Action::Pop,
            Op::Test(..) => Action::Test,
            Op::Clear(_) => Action::Clear,
            _ => Action::Fill,
        };
        Some(Self { node, channel, action })
    }
}

impl Schedule {
    /// Panics if the schedule could make the hardware differ from the graph.
    pub(crate) fn check(&self, graph: &Graph) {
        if let Err(fault) = self.find_fault(graph) {
            panic!("{fault}");
        }
    }

    fn find_fault(&self, graph: &Graph) -> Outcome {
        let demand = Demand::of(graph);
        let effects = Effects::of(graph);
        for scope in graph.live_regions() {
            let body = self.body(scope);
            let region = &graph.regions[scope];
            let checker = Checker {
                graph,
                schedule: self,
                demand: &demand,
                effects: &effects,
                region,
                body,
                pipeline: body.pipeline(),
            };
            checker.run().map_err(|fault| format!("the schedule of {scope} is wrong: {fault}"))?;
        }
        Ok(())
    }
}

impl Checker<'_> {
    fn run(&self) -> Outcome {
        self.operands()?;
        self.speculation()?;
        self.resources()?;
        self.memory_order()?;
        self.channel_order()?;
        self.site_order()?;
        self.visible_order()
    }

    /// Those that have a slot, in program order.
    fn nodes(&self) -> impl Iterator<Item = Value> {
        self.region.nodes.iter().copied().filter(|node| !self.schedule.rematerialized.contains(*node))
    }

    fn start(&self, node: Value) -> u32 {
        self.body.slots[&node].start
    }

    fn require(&self, holds: bool, node: Value, fault: &str) -> Outcome {
        if holds { Ok(()) } else { Err(format!("{} {fault}", self.graph.describe(node))) }
    }

    /// Nothing uses a value before it is there.
    fn operands(&self) -> Outcome {
        let graph = self.graph;
        // The first step that has each value.
        let mut ready = SecondaryMap::<Value, u32>::new();
        if let Some(pipeline) = self.pipeline {
            for (&variable, update) in &pipeline.updates {
                ready[variable] = update.saturating_sub(pipeline.interval);
            }
        }
        for &node in &self.region.nodes {
            let op = graph.other(node);
            let operands_ready = if matches!(op, Some(Op::Load(..))) && !needs_guard(graph, node) {
                ready[word_index(graph, node)]
            } else {
                graph[node].inputs.iter().map(|input| ready[*input]).max().unwrap_or(0)
            };
            if self.schedule.rematerialized.contains(node) {
                ready[node] = operands_ready;
                continue;
            }
            let slot = self.body.slots[&node];
            self.require(operands_ready <= slot.start, node, "starts before an operand is there")?;
            self.require(slot.finish < self.body.len(), node, "finishes after its region")?;
            let is_site = op.and_then(Op::region).is_some();
            ready[node] = if is_site { slot.finish + 1 } else { slot.finish };
        }

        let Some(pipeline) = self.pipeline else { return Ok(()) };
        for (variable, &next) in self.region.variables.iter().zip(&self.region.next) {
            self.require(ready[next] <= pipeline.updates[variable], *variable, "is updated too soon")?;
        }
        if let Some(again) = self.region.again {
            self.require(ready[again] <= pipeline.exit, again, "is tested too soon")?;
        }
        Ok(())
    }

    /// No effect happens before the exit test of the iteration before it.
    fn speculation(&self) -> Outcome {
        let Some(pipeline) = self.pipeline else { return Ok(()) };
        for node in self.nodes() {
            if needs_guard(self.graph, node) && !may_speculate(self.graph, node) {
                self.require(self.start(node) + pipeline.interval >= pipeline.exit, node, "may happen in vain")?;
            }
        }
        Ok(())
    }

    /// Only operations that exclude each other use a port or unit in the same cycle.
    fn resources(&self) -> Outcome {
        let mut users: HashMap<(Resource, u32), Vec<Value>> = HashMap::new();
        for node in self.nodes() {
            let slot = self.body.slots[&node];
            let Some(resource) = slot.resource else { continue };
            let occupancy = match resource {
                Resource::Unit(kind, _) => self.schedule.units[&kind].interval(),
                _ => 1,
            };
            for step in slot.start..slot.start + occupancy {
                let cycle = self.pipeline.map_or(step, |pipeline| step % pipeline.interval);
                let others = users.entry((resource, cycle)).or_default();
                for &other in others.iter() {
                    let can_share =
                        self.start(other) == slot.start && self.demand.are_exclusive(self.graph, node, other);
                    self.require(can_share, node, "uses a port or unit that is taken")?;
                }
                others.push(node);
            }
        }
        Ok(())
    }

    /// Two accesses that may meet at a word keep their order, unless both only read it.
    fn memory_order(&self) -> Outcome {
        let graph = self.graph;
        let mut accesses = HashMap::<MemoryId, Vec<Value>>::new();
        for node in self.nodes() {
            let Some(memory) = graph.memory_of(node) else { continue };
            let before = accesses.entry(memory).or_default();
            for &other in before.iter().rev().take(NEIGHBOURS) {
                if !graph.is_store(other) && !graph.is_store(node) {
                    continue;
                }
                let is_safe = self.access_done(other) <= self.start(node)
                    || !graph.collide(other, node)
                    || self.demand.are_exclusive(self.graph, other, node);
                self.require(is_safe, node, "overtakes an access")?;
                self.carried_memory_order(other, node)?;
                self.carried_memory_order(node, other)?;
            }
            before.push(node);
        }
        Ok(())
    }

    /// The first step in which a later access of the same word may start.
    fn access_done(&self, access: Value) -> u32 {
        let memory = self.graph.memory_of(access).expect("an access");
        let reads_at_once =
            matches!(self.graph.tables.memories[memory].kind, MemoryKind::Register | MemoryKind::LutRam);
        if reads_at_once && !self.graph.is_store(access) { self.start(access) } else { self.start(access) + 1 }
    }

    /// `later` does not overtake the `earlier` of a previous iteration that it may meet.
    fn carried_memory_order(&self, earlier: Value, later: Value) -> Outcome {
        let Some(pipeline) = self.pipeline else { return Ok(()) };
        let Some(distance) = self.graph.distance(earlier, later) else { return Ok(()) };
        // The step that the previous iteration is in as `later` starts.
        let reached = distance.saturating_mul(pipeline.interval.into()).saturating_add(self.start(later).into());
        let is_safe = u64::from(self.access_done(earlier)) <= reached
            || self.is_interlocked(pipeline, earlier, later, reached as u32);
        self.require(is_safe, later, "overtakes an earlier iteration")
    }

    /// Whether `later` waits for each iteration that has `reached` at least that step, but not yet that of `earlier`.
    fn is_interlocked(&self, pipeline: &Pipeline, earlier: Value, later: Value, reached: u32) -> bool {
        let Some(check) = pipeline.interlocks.iter().find(|check| check.earlier == earlier && check.later == later)
        else {
            return false;
        };
        let is_compared = |step: u32| check.pending.iter().any(|access| access.step == step);
        let mut steps = (reached..self.start(earlier)).step_by(pipeline.interval as usize);
        pipeline.cuts.contains(&self.start(later)) && steps.all(is_compared)
    }

    /// The uses of one channel keep their program order.
    ///
    /// A queue changes at the end of a cycle. So a test may share its cycle with a later push, but not an earlier one.
    fn channel_order(&self) -> Outcome {
        let mut uses = HashMap::<ChannelId, Vec<ChannelUse>>::new();
        for node in self.nodes() {
            let Some(this) = ChannelUse::of(self.graph, node) else { continue };
            let before = uses.entry(this.channel).or_default();
            for &other in before.iter().rev().take(NEIGHBOURS) {
                self.channel_order_within_iteration(other, this)?;
                self.carried_channel_order(other, this)?;
                self.carried_channel_order(this, other)?;
            }
            before.push(this);
        }
        Ok(())
    }

    fn channel_order_within_iteration(&self, earlier: ChannelUse, later: ChannelUse) -> Outcome {
        let is_added = self.graph.tables.channels[later.channel].is_added();
        let first = self.start(earlier.node);
        let second = self.start(later.node);
        let keeps_order = match (earlier.action, later.action) {
            (Action::Test, Action::Test) => true,
            // The ends of the compiler's own channels belong to different stages, which have no order.
            (Action::Fill, Action::Pop) | (Action::Pop, Action::Fill) if is_added => true,
            (Action::Test, _) | (Action::Pop, Action::Fill) => first <= second,
            _ => first < second,
        };
        let is_safe = keeps_order || self.demand.are_exclusive(self.graph, earlier.node, later.node);
        self.require(is_safe, later.node, "overtakes a use of its channel")
    }

    /// `later` does not overtake the `earlier` of the iteration before, and so not that of any other.
    ///
    /// Pushes in steps 0 and 3 are in order within an iteration. But at an interval of 2, the next iteration makes its
    /// first push when this one is only in step 2. Guards do not help, as each iteration has its own.
    fn carried_channel_order(&self, earlier: ChannelUse, later: ChannelUse) -> Outcome {
        let Some(pipeline) = self.pipeline else { return Ok(()) };
        let first = self.start(earlier.node);
        // The step that the iteration before is in as `later` starts.
        let reached = self.start(later.node) + pipeline.interval;
        let keeps_order = match (earlier.action, later.action) {
            (Action::Test, Action::Test) => true,
            _ if self.graph.allows_for_pushes(later.node) => true,
            // A value that comes early goes behind the others, and the queue has spare slots for it.
            (Action::Pop, Action::Fill) => true,
            // A pop that comes early waits for its value. Only a cut lets the iteration before go on to push that.
            (Action::Fill, Action::Pop) => first < reached || pipeline.cuts.contains(&self.start(later.node)),
            (Action::Test, _) => first <= reached,
            _ => first < reached,
        };
        self.require(keeps_order, later.node, "overtakes an earlier iteration's use of its channel")
    }

    /// Volatile accesses keep their order, and nothing that others can see crosses a fence.
    fn visible_order(&self) -> Outcome {
        let graph = self.graph;
        let visible: Vec<Value> = self.nodes().filter(|node| graph.obeys_fences(*node)).collect();
        for &node in &visible {
            if !graph.is_fence(node) && !graph.is_volatile(node) {
                continue;
            }
            for &other in &visible {
                let is_ordered = graph.is_fence(node) || graph.is_volatile(other);
                if other == node || !is_ordered {
                    continue;
                }
                // Nodes are numbered in program order.
                let earlier = self.start(node.min(other));
                let later = self.start(node.max(other));
                self.require(earlier < later, other, "is out of order with a fence or a volatile access")?;
                if let Some(pipeline) = self.pipeline {
                    let is_done_in_time = later < earlier + pipeline.interval;
                    self.require(is_done_in_time, other, "is out of order with the next iteration")?;
                }
            }
        }
        Ok(())
    }
}
