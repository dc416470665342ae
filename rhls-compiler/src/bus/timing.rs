//! Infers which memory ports read in bursts, and how long the schedule must expect their answers to take.

use std::collections::HashSet;

use super::Family;
use super::plan::{Plan, Routing};
use crate::Options;
use crate::directive::Tuning;
use crate::graph::{Graph, MemoryId, Op};
use crate::logic::Value;

/// The registers between the core and the bus, there and back.
const AXI_CYCLES: u32 = 7;
const WISHBONE_CYCLES: u32 = 3;
const DEFAULT_BURST: u32 = 16;
/// A pipeline gets a stage for each cycle that a burst is gathered.
const LONGEST_GATHER: u32 = 255;

impl Routing<'_> {
    /// The largest value that a member gives an option.
    pub(super) fn option(&self, option: fn(&Tuning) -> Option<u32>) -> Option<u32> {
        self.modes.iter().filter_map(|mode| option(mode.tuning)).max()
    }

    pub(super) fn read_burst(&self) -> u32 {
        self.option(|tuning| tuning.read_burst).unwrap_or(DEFAULT_BURST)
    }

    pub(super) fn write_burst(&self) -> u32 {
        self.option(|tuning| tuning.write_burst).unwrap_or(DEFAULT_BURST)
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
    pub(super) fn beat_bytes(&self, routing: &Routing<'_>) -> u32 {
        let sharers =
            self.routings.iter().filter(|(_, it)| (it.family, &it.bundle) == (routing.family, &routing.bundle));
        let bits = sharers
            .map(|(memory, it)| it.option(|it| it.width).unwrap_or(0).max(self.graph.tables.memories[*memory].width));
        bits.fold(32, u32::max) / 8
    }

    /// The cycles that a read waits for others to join its burst.
    pub(super) fn gather(&self, memory: MemoryId) -> u32 {
        let (graph, routing) = (self.graph, &self.routings[&memory]);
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

    /// The cycles from a request of the core to its answer, when the memory takes as long as stated.
    pub(super) fn memory_latency(&self, options: &Options) -> u32 {
        let latency = |(memory, routing): (&MemoryId, &Routing<'_>)| {
            let stated = routing.option(|tuning| tuning.latency).unwrap_or(0).max(options.memory_latency);
            stated + if routing.family == Family::Axi { AXI_CYCLES + self.gather(*memory) } else { WISHBONE_CYCLES }
        };
        let least = if self.has_sequences() { super::handshake::SOURCE_CYCLES } else { 1 };
        self.routings.iter().map(latency).fold(options.memory_latency.max(least), u32::max)
    }
}
