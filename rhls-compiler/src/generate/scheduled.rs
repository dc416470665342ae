//! The input of this phase, which never changes: the graph with its schedule.

use std::ops::Deref;

use cranelift_entity::SecondaryMap;

use super::Stalls;
use super::channels::slack;
use crate::base::Span;
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, MemoryId, Op};
use crate::operator::unit::Unit;
use crate::schedule::{Body, Control, Pipeline, Resource, Schedule, UnitKind};

/// The positions of a node's inputs. [`Op`] lists those of each operation.
pub(crate) mod operand {
    /// Of any effect.
    pub(crate) const GUARD: usize = 0;
    /// Of a load or a store.
    pub(crate) const INDEX: usize = 1;
    /// Of a load or a store.
    pub(crate) const STROBES: usize = 2;
    /// Of a store.
    pub(crate) const DATA: usize = 3;
    /// Of a lookup, which has no guard.
    pub(crate) const TABLE_INDEX: usize = 0;
    /// Of a push.
    pub(crate) const PUSHED: usize = 1;
    /// Of an abort.
    pub(crate) const TRAP_SITE: usize = 1;
    /// Of a print: the first of the values after the guard.
    pub(crate) const FIRST_ARGUMENT: usize = 1;
}

/// The inputs of an [`Op::Final`]: what `inner` was when the loop or call `site` ended.
pub(crate) struct Final {
    pub(crate) site: Value,
    pub(crate) inner: Value,
}

pub(crate) struct ScheduledGraph<'a> {
    graph: &'a Graph,
    schedule: &'a Schedule,
    task_of: SecondaryMap<Scope, Scope>,
    has_slack: bool,
}

impl Deref for ScheduledGraph<'_> {
    type Target = Graph;

    fn deref(&self) -> &Graph {
        self.graph
    }
}

impl<'a> ScheduledGraph<'a> {
    pub(super) fn new(graph: &'a Graph, schedule: &'a Schedule, stalls: Stalls) -> Self {
        let mut task_of = SecondaryMap::new();
        for region in graph.live_regions() {
            let is_task = region == Scope::TOP || schedule.tasks.contains(region);
            task_of[region] = if is_task { region } else { task_of[graph.regions[region].parent] };
        }
        let this = Self { graph, schedule, task_of, has_slack: false };
        Self { has_slack: stalls == Stalls::Registered && slack::is_allowed(&this), ..this }
    }

    /// Whether tasks may learn late that a channel is full.
    pub(crate) fn has_slack(&self) -> bool {
        self.has_slack
    }

    pub(crate) fn body(&self, region: Scope) -> &Body {
        self.schedule.body(region)
    }

    pub(crate) fn pipeline(&self, region: Scope) -> Option<&Pipeline> {
        match &self.body(region).control {
            Control::Pipeline(pipeline) => Some(pipeline),
            Control::Steps(_) => None,
        }
    }

    /// The task that `region` is part of. A task is named by its outermost region.
    pub(crate) fn task_of(&self, region: Scope) -> Scope {
        self.task_of[region]
    }

    /// Whether `region` is a loop that runs beside the code after it. That is any task but the kernel.
    pub(crate) fn is_forked(&self, region: Scope) -> bool {
        self.schedule.tasks.contains(region)
    }

    pub(crate) fn has_forks(&self) -> bool {
        !self.schedule.tasks.is_empty()
    }

    /// Whether the loop `region` has a next iteration.
    pub(crate) fn again(&self, region: Scope) -> Value {
        self.regions[region].again.expect("a loop")
    }

    /// The step in which `node` takes its operands.
    pub(crate) fn start(&self, node: Value) -> u32 {
        self.schedule.slot(self.graph, node).start
    }

    /// The step in which the result of `node` is on a wire.
    pub(crate) fn finish(&self, node: Value) -> u32 {
        self.schedule.slot(self.graph, node).finish
    }

    /// The port or unit that `node` shares with others.
    pub(crate) fn resource(&self, node: Value) -> Option<Resource> {
        self.schedule.slot(self.graph, node).resource
    }

    pub(crate) fn unit(&self, kind: UnitKind) -> &Unit {
        &self.schedule.units[&kind]
    }

    /// Whether `value` is built again at each use, and so has neither a step nor a register.
    pub(crate) fn is_rematerialized(&self, value: Value) -> bool {
        self.schedule.rematerialized.contains(value)
    }

    /// Whether the reads of `memory` pass its output register.
    pub(crate) fn is_registered(&self, memory: MemoryId) -> bool {
        self.schedule.registered_rams.contains(memory)
    }

    /// Whether the clock is too fast for a block RAM without its output register.
    pub(crate) fn registers_reads(&self) -> bool {
        self.schedule.timing.registered_read().is_some()
    }

    pub(crate) fn as_final(&self, value: Value) -> Option<Final> {
        if self.other(value) != Some(&Op::Final) {
            return None;
        }
        let [site, inner] = self.graph[value].inputs[..] else { unreachable!("a site and a value") };
        Some(Final { site, inner })
    }

    /// What to call the nets of `node`.
    pub(crate) fn name_of(&self, node: Value) -> &str {
        if let Some(name) = &self.graph[node].name {
            return name;
        }
        match self.memory_of(node) {
            Some(memory) => &self.tables.memories[memory].name,
            None => "t",
        }
    }

    /// Where `node` is in the source, or else where its region is.
    pub(crate) fn origin(&self, node: Value) -> Option<Span> {
        let node = &self.graph[node];
        node.span.clone().or_else(|| self.regions[node.scope].facts.span.clone())
    }

    /// Where `node` is in the source, as `file.c:12`.
    pub(crate) fn place_of(&self, node: Value) -> Option<String> {
        let span = self.graph[node].span.as_ref()?;
        let file = span.file.rsplit('/').next().unwrap_or_default();
        Some(format!("{file}:{}", span.line))
    }
}
