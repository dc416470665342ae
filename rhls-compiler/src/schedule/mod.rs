//! Gives every operation a clock cycle, and a port or unit to run on.
//!
//! A region becomes either a list of steps, of which a state machine skips those that nothing needs, or a pipeline.
//!
//! 1. `model` and `cost` say what each operation takes, and `tasks` which loops run beside the code after them.
//! 2. `order` builds a region's dependence graph, with the edges that `effects` and `fences` find.
//! 3. `steps` list-schedules the region, in the parts that `outline` splits it into.
//! 4. `pipeline` and `relaxation` modulo-schedule a loop, and `waits` adds its interlocks. `choice` keeps the best.
//! 5. `check` verifies the result against the graph.
//!
//! Both schedulers place operations in a `partial` schedule, which chains them by their `arrival` times.

mod arrival;
mod block_rams;
mod check;
mod choice;
mod cost;
mod effects;
mod fences;
mod guards;
mod limit;
mod model;
mod order;
mod outline;
mod partial;
mod pipeline;
mod reasons;
mod relaxation;
pub(crate) mod requests;
mod steps;
mod tasks;
mod text;
mod waits;

use std::collections::HashMap;

use cranelift_entity::{EntitySet, SecondaryMap};
use indexmap::IndexMap;
use serde::Serialize;

use crate::analysis::demand::Cube;
use crate::base::Diagnostic;
use crate::base::logic::{Scope, Value};
use crate::device::timing::Timing;
use crate::ir::{ChannelId, Graph, MemoryId};
use crate::operator::Operator;
use crate::operator::unit::Unit;
use crate::spec::Options;
use model::Model;
pub(crate) use waits::Interlock;

/// A kind of hardware for an operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct UnitKind {
    pub(crate) operator: Operator,
    /// Small, but busy for many cycles.
    pub(crate) iterative: bool,
}

/// Hardware that operations take turns on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Resource {
    /// A bus has only port 0. Requests planned for the others take turns with its own, while the task waits.
    Port(MemoryId, u32),
    Unit(UnitKind, u32),
    /// One end of a channel.
    Push(ChannelId),
    Pop(ChannelId),
}

/// When an operation runs, counted from the start of its region or iteration.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slot {
    /// The step in which it takes its operands.
    pub(crate) start: u32,
    /// The step in which its result is on a wire; for a task, the step that waits for its end.
    pub(crate) finish: u32,
    /// None if it has hardware of its own.
    pub(crate) resource: Option<Resource>,
}

/// One cycle, or the whole run of a loop or call.
#[derive(Clone, Default)]
pub(crate) struct Step {
    pub(crate) site: Option<Value>,
    /// It runs if any of these holds.
    pub(crate) when: Vec<Cube>,
    /// Cycles that it is expected to wait for a memory port.
    pub(crate) wait: u32,
}

impl Step {
    fn unconditional() -> Self {
        Self { when: vec![Cube::default()], ..Self::default() }
    }
}

/// Iterations that overlap. Each takes `depth` steps, none of them skipped.
#[derive(Clone)]
pub(crate) struct Pipeline {
    pub(crate) interval: u32,
    pub(crate) depth: u32,
    /// The step that knows whether there is a next iteration, and cancels those begun in vain.
    pub(crate) exit: u32,
    /// The step in which each variable takes its next value.
    pub(crate) updates: HashMap<Value, u32>,
    /// The steps, in order, in which an iteration may wait while those before it go on.
    pub(crate) cuts: Vec<u32>,
    /// The orders of accesses that are kept by waiting.
    pub(crate) interlocks: Vec<Interlock>,
    /// Whether their indices are compared a step early, so that the stalls come from registers.
    pub(crate) checks_ahead: bool,
    /// The cycles of an iteration that are expected to go on requests which have no cycle of their own.
    pub(crate) port_conflict_cycles: f64,
    /// The share of iterations that are expected to find an earlier one in their way.
    pub(crate) waiting_share: f64,
}

impl Pipeline {
    /// The cycles that so many iterations take.
    pub(crate) fn cycles(&self, trips: f64) -> f64 {
        let longest_wait = self.interlocks.iter().map(|interlock| interlock.pending.len()).max().unwrap_or(0);
        let intervals = 1.0 + self.waiting_share * longest_wait as f64;
        (trips - 1.0) * (intervals * f64::from(self.interval) + self.port_conflict_cycles) + f64::from(self.depth)
    }
}

#[derive(Clone)]
pub(crate) enum Control {
    /// The first step is a cycle, and always runs.
    Steps(Vec<Step>),
    Pipeline(Pipeline),
}

/// A kind of limit on a pipeline's interval.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Cause {
    /// A memory, channel or unit is in use in every cycle.
    Resource,
    /// An iteration needs a value from the one before.
    Variable,
    /// An iteration may read what an earlier one writes.
    Memory,
    /// An access must wait until its iteration is known to be needed.
    Exit,
}

/// Where the scheduler met the limit on a pipeline's interval.
#[derive(Clone, Copy)]
pub(crate) struct Blame {
    pub(crate) cause: Cause,
    pub(crate) node: Value,
}

/// The schedule of one region.
#[derive(Clone)]
pub(crate) struct Body {
    pub(crate) control: Control,
    /// For each node that is not rematerialized.
    pub(crate) slots: HashMap<Value, Slot>,
    /// For nodes of a list of steps, a step before which the value is sure to be in its register.
    pub(crate) settled: HashMap<Value, u32>,
    /// What keeps a loop's iterations from starting more often.
    pub(crate) limit: Option<String>,
    pub(crate) blame: Option<Blame>,
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Body {
    fn new(control: Control, slots: HashMap<Value, Slot>) -> Self {
        Self { control, slots, settled: HashMap::new(), limit: None, blame: None, warnings: Vec::new() }
    }

    /// None for a list of steps.
    pub(crate) fn pipeline(&self) -> Option<&Pipeline> {
        match &self.control {
            Control::Pipeline(pipeline) => Some(pipeline),
            Control::Steps(_) => None,
        }
    }

    pub(crate) fn len(&self) -> u32 {
        match &self.control {
            Control::Steps(steps) => steps.len() as u32,
            Control::Pipeline(pipeline) => pipeline.depth,
        }
    }
}

pub(crate) struct Schedule {
    bodies: SecondaryMap<Scope, Option<Body>>,
    /// The delays that it was made for.
    pub(crate) timing: Timing,
    /// The rematerialized nodes: so cheap that they are built again at each use, and so have no slot.
    pub(crate) rematerialized: EntitySet<Value>,
    pub(crate) units: IndexMap<UnitKind, Unit>,
    /// The block RAMs whose reads take a second cycle, in the block's output register.
    pub(crate) registered_rams: EntitySet<MemoryId>,
    /// The loops that run beside the code after them. One step starts each, and a later one waits for it.
    pub(crate) tasks: EntitySet<Scope>,
}

impl Schedule {
    pub(crate) fn body(&self, region: Scope) -> &Body {
        self.bodies[region].as_ref().expect("every live region is scheduled")
    }

    /// A warning for each channel that may fill for good.
    pub(crate) fn warnings(&self, graph: &Graph) -> Vec<Diagnostic> {
        graph.live_regions().flat_map(|region| self.body(region).warnings.clone()).collect()
    }

    pub(crate) fn slot(&self, graph: &Graph, node: Value) -> Slot {
        self.body(graph[node].scope).slots[&node]
    }
}

/// What more hardware must gain, where no directive decides.
#[derive(Clone, Copy, Default)]
pub(crate) struct Policy {
    /// For a pipeline to wait at run time.
    pub(crate) least_speedup_by_waiting: f64,
    /// For a pipeline to have units that take operands in every cycle.
    pub(crate) least_speedup_by_units: f64,
    /// The cycles that two loops must each take to run side by side.
    pub(crate) least_overlap: f64,
    /// The share of the call that this must save.
    pub(crate) least_share_by_overlap: f64,
    /// The same for two that would then each need a unit which they now share.
    pub(crate) least_share_by_overlap_with_units: f64,
}

/// A schedule that has bodies for `regions`.
pub(crate) fn run(graph: &Graph, regions: impl Iterator<Item = Scope>, options: &Options, policy: Policy) -> Schedule {
    let model = Model::new(graph, options, policy);
    let mut bodies = SecondaryMap::new();
    for region in regions {
        let order = order::Order::new(&model, region);
        let sequential = steps::schedule(&model, &order);
        let mut body = choice::choose(&model, &order, sequential);
        requests::pad(graph, region, &mut body);
        bodies[region] = Some(body);
    }
    let Model { timing, rematerialized, units, registered_rams, tasks, .. } = model;
    Schedule { bodies, timing, rematerialized, units, registered_rams, tasks }
}
