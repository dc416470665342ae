//! Checks a schedule against the graph, with none of the scheduler's own bookkeeping.

use std::collections::HashMap;

use cranelift_entity::SecondaryMap;

use super::model::{may_run_ahead, needs_guard};
use super::{Body, Control, Resource, Schedule};
use crate::analysis::demand::{Demand, exclusive};
use crate::graph::{Graph, MemoryId, MemoryKind, Op};
use crate::logic::{Scope, Value};

/// Each access is compared with this many before it.
const NEIGHBOURS: usize = 256;

type Outcome = Result<(), String>;

struct Checker<'a> {
    graph: &'a Graph,
    schedule: &'a Schedule,
    demand: &'a Demand,
    region: Scope,
    body: &'a Body,
    /// Zero for a list of steps.
    interval: u32,
}

impl Schedule {
    /// Panics if the schedule could make the hardware differ from the graph.
    pub(crate) fn check(&self, graph: &Graph) {
        let demand = Demand::of(graph);
        for region in graph.live_regions() {
            let body = self.body(region);
            let interval = if let Control::Pipeline(pipeline) = &body.control { pipeline.interval } else { 0 };
            let checker = Checker { graph, schedule: self, demand: &demand, region, body, interval };
            if let Err(fault) =
                checker.operands().and_then(|()| checker.resources()).and_then(|()| checker.memory_order())
            {
                panic!("the schedule of {region} is wrong: {fault}");
            }
        }
    }
}

impl Checker<'_> {
    fn nodes(&self) -> impl Iterator<Item = Value> {
        self.graph.regions[self.region].nodes.iter().copied().filter(|node| !self.schedule.floating.contains(*node))
    }

    fn require(&self, holds: bool, node: Value, fault: &str) -> Outcome {
        if holds { Ok(()) } else { Err(format!("{} {fault}", self.graph.describe(node))) }
    }

    /// Whether `later` waits for `earlier` in every step that is `distance` iterations ahead and too early.
    fn is_checked(&self, earlier: Value, later: Value, distance: u64) -> bool {
        let Control::Pipeline(pipeline) = &self.body.control else { return false };
        let [end, start] = [earlier, later].map(|node| self.body.slots[&node].start);
        let mut steps = (start + distance as u32 * self.interval..=end).step_by(self.interval as usize);
        let check = pipeline.checks.iter().find(|check| (check.earlier, check.later) == (earlier, later));
        pipeline.cuts.contains(&start)
            && check.is_some_and(|check| steps.all(|step| step == end || check.pending.iter().any(|it| it.0 == step)))
    }

    fn are_exclusive(&self, first: Value, second: Value) -> bool {
        exclusive(self.graph, &self.demand.get(first), &self.demand.get(second))
    }

    fn operands(&self) -> Outcome {
        let (graph, region) = (self.graph, &self.graph.regions[self.region]);
        let mut ready = SecondaryMap::<Value, u32>::new();
        if let Control::Pipeline(pipeline) = &self.body.control {
            pipeline.updates.iter().for_each(|(variable, step)| ready[*variable] = step.saturating_sub(self.interval));
        }
        for &node in &region.nodes {
            let is_free_load = matches!(graph.other(node), Some(Op::Load(..))) && !needs_guard(graph, node);
            let inputs = if is_free_load { &graph[node].inputs[1..2] } else { &graph[node].inputs[..] };
            ready[node] = inputs.iter().map(|input| ready[*input]).max().unwrap_or(0);
            if !self.schedule.floating.contains(node) {
                let slot = self.body.slots[&node];
                self.require(ready[node] <= slot.start, node, "starts before an operand is there")?;
                self.require(slot.finish < self.body.len(), node, "finishes after its region")?;
                ready[node] = slot.finish + u32::from(graph.other(node).and_then(Op::region).is_some());
            }
        }
        let Control::Pipeline(pipeline) = &self.body.control else { return Ok(()) };
        for (variable, next) in region.variables.iter().zip(&region.next) {
            self.require(ready[*next] <= pipeline.updates[variable], *variable, "is updated too soon")?;
        }
        region
            .again
            .iter()
            .try_for_each(|again| self.require(ready[*again] <= pipeline.exit, *again, "is tested too soon"))?;
        let mut effects = self.nodes().filter(|node| needs_guard(graph, *node) && !may_run_ahead(graph, *node));
        effects.try_for_each(|node| {
            self.require(self.body.slots[&node].start + self.interval >= pipeline.exit, node, "may happen in vain")
        })
    }

    fn resources(&self) -> Outcome {
        let mut users: HashMap<(Resource, u32), Vec<Value>> = HashMap::new();
        for (node, slot) in self.nodes().map(|node| (node, self.body.slots[&node])) {
            let Some(resource) = slot.resource else { continue };
            let busy = if let Resource::Unit(kind, _) = resource { self.schedule.units[&kind].interval() } else { 1 };
            for step in slot.start..slot.start + busy {
                let others = users.entry((resource, step.checked_rem(self.interval).unwrap_or(step))).or_default();
                let shares =
                    |other: &Value| self.body.slots[other].start == slot.start && self.are_exclusive(node, *other);
                self.require(others.iter().all(shares), node, "uses a port or unit that is taken")?;
                others.push(node);
            }
        }
        Ok(())
    }

    fn memory_order(&self) -> Outcome {
        let (graph, mut accesses) = (self.graph, HashMap::<MemoryId, Vec<Value>>::new());
        let start = |node: Value| u64::from(self.body.slots[&node].start);
        for node in self.nodes() {
            let Some(memory) = graph.other(node).and_then(Op::memory) else { continue };
            let reads_at_once = matches!(graph.tables.memories[memory].kind, MemoryKind::Register | MemoryKind::LutRam);
            let is_load = |node: Value| !graph.is_store(node);
            let gap = |first: Value| u64::from(!(is_load(first) && reads_at_once));
            let earlier = accesses.entry(memory).or_default();
            for &other in earlier.iter().rev().take(NEIGHBOURS).filter(|other| !is_load(**other) || !is_load(node)) {
                let keeps_order = start(other) + gap(other) <= start(node);
                self.require(
                    keeps_order || !graph.collide(other, node) || self.are_exclusive(other, node),
                    node,
                    "overtakes an access",
                )?;
                for (first, second) in [(other, node), (node, other)].into_iter().filter(|_| self.interval > 0) {
                    let Some(distance) = graph.distance(first, second) else { continue };
                    let later = start(second).saturating_add(distance.saturating_mul(self.interval.into()));
                    self.require(
                        start(first) + gap(first) <= later || self.is_checked(first, second, distance),
                        second,
                        "overtakes an earlier iteration",
                    )?;
                }
            }
            earlier.push(node);
        }
        Ok(())
    }
}
