//! The interval of every value, and how often loops run.
//!
//! Each sweep starts from what the one before proved, and the first from nothing, so stopping at any sweep is sound.
//! The intervals hold whenever a value matters; one that is computed speculatively may lie outside.

mod given;
mod transfer;

use cranelift_entity::{EntitySet, SecondaryMap};

use self::transfer::Transfer;
use super::induction;
use super::significance::Significance;
use crate::base::bits::Bits;
use crate::base::interval::Interval;
use crate::base::logic::{Scope, Value};
use crate::ir::layout::Layout;
use crate::ir::operands;
use crate::ir::{Facts, Graph, Memory, MemoryId, ObjectId, Op};

const SWEEPS: usize = 3;

#[derive(Default)]
pub(crate) struct Ranges {
    values: SecondaryMap<Value, Interval>,
    /// The words of each memory.
    pub(crate) memories: SecondaryMap<MemoryId, Interval>,
    /// The words that each memory may hold other than by the kernel's stores of whole words.
    pub(super) initial: SecondaryMap<MemoryId, Interval>,
    /// The most iterations of each loop.
    trip_counts: SecondaryMap<Scope, Option<u64>>,
    /// The loops that always have that many.
    exact: EntitySet<Scope>,
    /// Low bits that are zero in every iteration.
    pub(crate) trailing_zeros: SecondaryMap<Value, u32>,
    bases: SecondaryMap<ObjectId, Interval>,
}

impl Ranges {
    pub(crate) fn of(graph: &Graph) -> Self {
        Self::with_bases(graph, SecondaryMap::new())
    }

    /// For a graph that still has addresses, of which only those of the kernel's own objects are known yet.
    pub(crate) fn of_bytes(graph: &Graph) -> Self {
        let is_own = |object: ObjectId| graph.tables.objects[object].passing().is_none();
        let bases = Layout::of(graph).map(|layout| layout.bases(graph, is_own));
        Self::with_bases(graph, bases.unwrap_or_default())
    }

    /// `bases` gives the objects' addresses, for a graph that still has them.
    pub(crate) fn with_bases(graph: &Graph, bases: SecondaryMap<ObjectId, Interval>) -> Self {
        let mut ranges = Self { bases, ..Self::default() };
        for (id, memory) in &graph.tables.memories {
            ranges.initial[id] = initial_range(memory);
        }
        for sweep in 0..SWEEPS {
            if sweep == SWEEPS - 1 {
                ranges.bound_recurrences(graph);
                ranges.run_short_loops(graph);
            }
            ranges.update_memories(graph);
            ranges.sweep(graph, Scope::TOP);
        }
        ranges
    }

    pub(crate) fn get(&self, value: Value) -> Interval {
        self.values[value]
    }

    pub(crate) fn read(&self, graph: &Graph, signed: bool, value: Value) -> Interval {
        self.values[value].read(signed, graph.width(value))
    }

    /// How many low bits of `value` are sure to be zero.
    pub(crate) fn zeros(&self, graph: &Graph, value: Value) -> u32 {
        let exact = self.values[value].single().map_or(0, i128::trailing_zeros);
        exact.max(graph.trailing_zeros(value)).max(self.trailing_zeros[value]).min(graph.width(value))
    }

    /// Adds to `facts` what has been learnt of `region`, which may be harder to see after the next pass.
    pub(crate) fn record(&self, region: Scope, facts: &mut Facts) {
        facts.trip_count = self.trip_counts[region];
        facts.is_counted |= self.exact.contains(region);
    }

    /// The facts of `region`, with what has been learnt of it.
    pub(crate) fn facts(&self, graph: &Graph, region: Scope) -> Facts {
        let mut facts = graph.regions[region].facts.clone();
        self.record(region, &mut facts);
        facts
    }

    /// Bounds the variables and memories that feed themselves, which sweeps alone cannot.
    fn bound_recurrences(&mut self, graph: &Graph) {
        let Some(significant) = Significance::of(graph, self) else { return };
        for &variable in graph.live_regions().flat_map(|region| &graph.regions[region].variables) {
            self.improve(graph, variable, Interval::full(false, significant.values[variable].bits));
        }
        for id in graph.tables.memories.keys() {
            self.memories[id] = self.memories[id].tighter(Interval::full(false, significant.memories[id].bits));
        }
    }

    fn run_short_loops(&mut self, graph: &Graph) {
        for body in graph.live_regions() {
            let Some(trips) = self.trip_counts[body] else { continue };
            for (variable, interval) in induction::by_running(graph, body, trips) {
                self.improve(graph, variable, interval);
            }
        }
    }

    /// A memory holds its initial words, and whatever is stored in it.
    fn update_memories(&mut self, graph: &Graph) {
        let mut words = self.initial.clone();
        for (node, op) in graph.operations() {
            if let Op::Store(memory, _) = *op {
                let stored = operands::data(graph, node);
                words[memory] = words[memory].union(self.values[stored], graph.width(stored));
            }
        }
        for id in graph.tables.memories.keys() {
            self.memories[id] = words[id].tighter(self.memories[id]);
        }
    }

    fn sweep(&mut self, graph: &Graph, scope: Scope) {
        let region = &graph.regions[scope];
        for (position, &variable) in region.variables.iter().enumerate() {
            let sources = graph.sources(scope, position).map(|source| self.values[source]);
            let joined = sources.reduce(|all, source| all.union(source, graph.width(variable)));
            self.improve(graph, variable, joined.unwrap_or(Interval::ANY));
        }
        if graph.is_loop(scope) {
            self.bound_loop(graph, scope);
        }
        for &node in &region.nodes {
            if let Some(body) = graph.first_entered(node) {
                self.sweep(graph, body);
            }
            let transfer = Transfer { graph, ranges: self };
            let interval = transfer.interval(node);
            let trailing_zeros = transfer.trailing_zeros(node);
            self.values[node] = interval.tightest(graph.width(node));
            self.trailing_zeros[node] = trailing_zeros;
        }
    }

    fn bound_loop(&mut self, graph: &Graph, scope: Scope) {
        let found = induction::analyse(graph, self, scope);
        self.trip_counts[scope] = found.trip_count;
        if found.is_exact {
            self.exact.insert(scope);
        }
        for range in found.variables {
            for interval in range.intervals {
                self.improve(graph, range.variable, interval);
            }
            self.trailing_zeros[range.variable] = range.trailing_zeros;
        }
    }

    fn improve(&mut self, graph: &Graph, value: Value, interval: Interval) {
        self.values[value] = self.values[value].tighter(interval.tightest(graph.width(value)));
    }
}

fn initial_range(memory: &Memory) -> Interval {
    // The caller may put anything in its memory, and stores of parts of a word may mix any word.
    if memory.is_outside() || memory.strobes > 1 {
        return Interval::ANY;
    }
    let runs_of_equal_words = memory.contents.iter().flat_map(|words| words.chunk_by(Bits::eq));
    let words = runs_of_equal_words.map(|run| run[0].to_i128().map_or(Interval::ANY, Interval::exactly));
    words.reduce(|all, word| all.union(word, memory.width)).unwrap_or(Interval::exactly(0))
}
