//! How many low bits of each variable and memory can ever be set.
//!
//! Ranges start from knowing nothing, so they cannot bound a value that feeds itself, such as a byte that a loop keeps
//! mixing with other bytes in an `int`. This analysis starts from zero, and grows until nothing outgrows it.

use cranelift_entity::SecondaryMap;

use super::interval::Interval;
use super::range::Ranges;
use crate::graph::{Graph, MemoryId, Op};
use crate::logic::{Kind, Pure, Value};

const MOST_ROUNDS: usize = 48;
/// A variable or a memory that has grown this often is taken to be counting.
const MOST_GROWTHS: u32 = 4;

#[derive(Clone, Copy, Default)]
pub(super) struct Bound {
    pub(super) bits: u32,
    growths: u32,
}

impl Bound {
    /// Whether that changed it.
    fn raise(&mut self, bits: u32, most: u32) -> bool {
        let grows = bits.min(most) > self.bits;
        if grows {
            *self = Self {
                bits: if self.growths < MOST_GROWTHS { bits.min(most) } else { most },
                growths: self.growths + 1,
            };
        }
        grows
    }
}

#[derive(Default)]
pub(super) struct Significance {
    pub(super) values: SecondaryMap<Value, Bound>,
    pub(super) memories: SecondaryMap<MemoryId, Bound>,
}

fn unsigned_bits(interval: Interval, width: u32) -> u32 {
    interval.read(false, width).hull(Interval::exactly(0)).varying_bits().min(width)
}

impl Significance {
    /// None if it takes too long to settle.
    pub(super) fn of(graph: &Graph, ranges: &Ranges) -> Option<Self> {
        let mut found = Self::default();
        for (id, memory) in &graph.tables.memories {
            let is_unknown = memory.is_outside() || memory.strobes > 1;
            let initial = if is_unknown { Interval::ANY } else { ranges.initial[id] };
            found.memories[id].bits = unsigned_bits(initial, memory.width);
        }
        // Each value, the most that its range allows, and its position if it is a variable.
        let mut order = Vec::new();
        for region in graph.live_regions().map(|region| &graph.regions[region]) {
            let variables = region.variables.iter().zip((0..).map(Some));
            for (&value, position) in variables.chain(region.nodes.iter().map(|node| (node, None))) {
                order.push((value, unsigned_bits(ranges.get(value), graph.width(value)), position));
            }
        }
        order.sort_unstable();
        (0..MOST_ROUNDS).any(|_| !found.sweep(graph, &order)).then_some(found)
    }

    fn sweep(&mut self, graph: &Graph, order: &[(Value, u32, Option<usize>)]) -> bool {
        let mut changed = false;
        for &(value, most, position) in order {
            if let Some(position) = position {
                let sources = graph.sources(graph[value].scope, position).map(|source| self.values[source].bits);
                let widest = sources.max().unwrap_or(0);
                changed |= self.values[value].raise(widest, most);
            } else if let Some(Op::Store(memory, _)) = graph.other(value) {
                let word = graph[value].inputs[3];
                changed |= self.memories[*memory].raise(self.values[word].bits, graph.width(word));
            } else {
                let bits = self.transfer(graph, value).min(most);
                changed |= std::mem::replace(&mut self.values[value].bits, bits) != bits;
            }
        }
        changed
    }

    fn transfer(&self, graph: &Graph, value: Value) -> u32 {
        let inputs = &graph[value].inputs;
        let bits = |at: usize| self.values[inputs[at]].bits;
        match &graph[value].kind {
            Kind::Pure(Pure::And) => bits(0).min(bits(1)),
            Kind::Pure(Pure::Or | Pure::Xor) => bits(0).max(bits(1)),
            Kind::Pure(Pure::Add) => bits(0).max(bits(1)) + 1,
            Kind::Pure(Pure::Mul) => bits(0) + bits(1),
            Kind::Pure(Pure::Lshr) => bits(0),
            Kind::Pure(Pure::Sext | Pure::Ashr) if bits(0) < graph.width(inputs[0]) => bits(0),
            Kind::Pure(Pure::Select) => bits(1).max(bits(2)),
            Kind::Pure(Pure::OneHot) => (1..inputs.len()).step_by(2).map(bits).max().unwrap_or(0),
            Kind::Pure(Pure::Extract(low)) => bits(0).saturating_sub(*low),
            Kind::Pure(Pure::Concat) => {
                let top = (0..inputs.len()).rfind(|at| bits(*at) > 0);
                top.map_or(0, |top| inputs[..top].iter().map(|part| graph.width(*part)).sum::<u32>() + bits(top))
            }
            Kind::Other(Op::Final) => bits(1),
            Kind::Other(Op::Load(memory, _) | Op::Lookup(memory)) => self.memories[*memory].bits,
            _ => u32::MAX,
        }
    }
}
