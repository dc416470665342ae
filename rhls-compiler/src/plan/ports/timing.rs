//! Infers which memory ports read in bursts, and how long the schedule must expect their answers to take.

use std::collections::{BTreeMap, HashSet};

use super::{Plan, Routing, Treatment};
use crate::base::logic::Value;
use crate::estimate::stalls::{Limits, Master, Surroundings};
use crate::ir::{Exposure, Graph, MemoryId, MemoryKind, Op};
use crate::spec::Options;
use crate::spec::directive::Tuning;
use crate::spec::shell::Family;

/// The registers between the core and the bus, there and back.
const AXI_CYCLES: u32 = 7;
const WISHBONE_CYCLES: u32 = 3;
/// The cycles that `source.v` takes to answer.
const SOURCE_CYCLES: u32 = 2;
/// `call.v` ends a call in the cycle after the core does.
const CALL_CYCLES: u32 = 1;
/// From the write that starts a call on the control bus to the first cycle of the core.
const COMMAND_CYCLES: u32 = 4;
const DEFAULT_BURST: u32 = 16;
/// With fewer, scattered accesses would not fill the bus at a usual latency.
const DEFAULT_OUTSTANDING: u32 = 32;
/// A pipeline gets a stage for each cycle that a burst is gathered.
const LONGEST_GATHER: u32 = 255;

/// `graph` with the latency of each memory port set, so that later passes see it. None if it has no such port.
pub(in crate::plan) fn set_latencies(graph: &Graph, options: &Options) -> Option<Graph> {
    graph.tables.longest_bus_latency()?;
    // The driver gives the warnings, for the graph as it ends up.
    let plan = Plan::new(graph, &mut graph.tables.ledger.clone());
    let mut planned = graph.clone();
    for (id, memory) in planned.tables.memories.iter_mut().filter(|(_, memory)| memory.kind == MemoryKind::Bus) {
        memory.latency = options.memory_latency.max(1);
        let Some(plan) = &plan else { continue };
        if let Some(routing) = plan.routings.get(&id) {
            memory.latency = memory.latency.max(routing.option(|tuning| tuning.latency).unwrap_or(0));
            match routing.family {
                Family::Axi => {
                    memory.gather = plan.gather(id);
                    memory.latency += AXI_CYCLES + memory.gather;
                }
                Family::Wishbone => memory.latency += WISHBONE_CYCLES,
            }
        } else if plan.is_fed_by_stream(id) {
            memory.latency = memory.latency.max(SOURCE_CYCLES);
        }
    }
    Some(planned)
}

/// What the adapters of `graph`, whose latencies have been set, mean for the cycles of a call.
pub(crate) fn surroundings(graph: &Graph) -> Surroundings {
    let Some(plan) = Plan::new(graph, &mut graph.tables.ledger.clone()) else { return Surroundings::default() };
    let mut masters = BTreeMap::new();
    for (&port, routing) in &plan.routings {
        let memory = &graph.tables.memories[port];
        let added = match routing.family {
            Family::Axi => AXI_CYCLES + memory.gather,
            Family::Wishbone => WISHBONE_CYCLES,
        };
        let master = Master {
            family: routing.family,
            bundle: routing.bundle.clone(),
            latency: memory.latency - added,
            words_in_beat: plan.beat_bytes(routing) * 8 / memory.width,
            reads: Limits { burst: routing.read_burst(), outstanding: routing.reads_outstanding() },
            writes: Limits { burst: routing.write_burst(), outstanding: routing.writes_outstanding() },
        };
        masters.insert(port, master);
    }
    Surroundings {
        masters,
        call_cycles: CALL_CYCLES + if plan.is_commanded { COMMAND_CYCLES } else { 0 },
        has_handshakes: plan.members.iter().any(|member| matches!(member.treatment, Treatment::Handshake(_))),
    }
}

impl Routing<'_> {
    /// The largest value that a member gives an option.
    pub(crate) fn option(&self, option: fn(&Tuning) -> Option<u32>) -> Option<u32> {
        self.modes.iter().filter_map(|mode| option(mode.tuning)).max()
    }

    pub(crate) fn read_burst(&self) -> u32 {
        self.option(|tuning| tuning.read_burst).unwrap_or(DEFAULT_BURST)
    }

    pub(crate) fn write_burst(&self) -> u32 {
        self.option(|tuning| tuning.write_burst).unwrap_or(DEFAULT_BURST)
    }

    pub(crate) fn reads_outstanding(&self) -> u32 {
        self.option(|tuning| tuning.reads_outstanding).unwrap_or(DEFAULT_OUTSTANDING)
    }

    pub(crate) fn writes_outstanding(&self) -> u32 {
        self.option(|tuning| tuning.writes_outstanding).unwrap_or(DEFAULT_OUTSTANDING)
    }
}

/// Whether `load` is in a loop that can issue the next one without waiting for a load's answer.
fn streams(graph: &Graph, load: Value) -> bool {
    let scope = graph[load].scope;
    let (region, mut seen, mut pending) = (&graph.regions[scope], HashSet::new(), vec![graph[load].inputs[1]]);
    while let Some(value) = pending.pop() {
        if graph[value].scope != scope || !seen.insert(value) {
            continue;
        }
        if matches!(graph.other(value), Some(Op::Load(..))) {
            return false;
        }
        pending.extend(graph[value].inputs.iter().copied());
        pending.extend(region.variables.iter().zip(&region.next).find(|it| *it.0 == value).map(|it| *it.1));
    }
    graph.is_loop(scope)
}

impl Plan<'_> {
    /// The bytes in a beat of the bus that `routing` leads to.
    pub(crate) fn beat_bytes(&self, routing: &Routing<'_>) -> u32 {
        let sharers =
            self.routings.iter().filter(|(_, it)| (it.family, &it.bundle) == (routing.family, &routing.bundle));
        let bits = sharers
            .map(|(memory, it)| it.option(|it| it.width).unwrap_or(0).max(self.graph.tables.memories[*memory].width));
        bits.fold(32, u32::max) / 8
    }

    /// The cycles that a read waits for others to join its burst.
    fn gather(&self, memory: MemoryId) -> u32 {
        let (graph, routing) = (self.graph, &self.routings[&memory]);
        if graph.tables.memories[memory].is_volatile {
            return 0;
        }
        let loads = graph.operations().filter(|(_, op)| matches!(op, Op::Load(from, _) if *from == memory));
        let loads: Vec<Value> = loads.map(|(node, _)| node).collect();
        let words_a_beat = self.beat_bytes(routing) * 8 / graph.tables.memories[memory].width;
        // Unless longer bursts are asked for, narrow words make shorter ones and not a deeper pipeline.
        let words = match routing.option(|tuning| tuning.read_burst) {
            Some(beats) => beats * words_a_beat,
            None => DEFAULT_BURST.max(words_a_beat),
        };
        let expected =
            if loads.iter().any(|load| streams(graph, *load)) { words } else { words.min(loads.len() as u32) };
        expected.saturating_sub(1).min(LONGEST_GATHER)
    }

    /// Whether the port `memory` is fed by a stream of an array's elements.
    fn is_fed_by_stream(&self, memory: MemoryId) -> bool {
        let mut members = self.members.iter().filter(|member| member.exposure == Exposure::Memory(Some(memory)));
        members.any(|member| matches!(member.treatment, Treatment::Handshake(_)))
    }
}
