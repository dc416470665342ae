//! How many low bits of each variable and memory can ever be set.
//!
//! Ranges start from knowing nothing, so they cannot bound a value that feeds itself, such as a byte that a loop keeps
//! mixing with other bytes in an `int`. This analysis starts from zero, and grows until nothing outgrows it.

use cranelift_entity::SecondaryMap;

use super::range::Ranges;
use crate::base::interval::Interval;
use crate::base::logic::{Kind, Pure, Value};
use crate::ir::operands;
use crate::ir::{Graph, MemoryId, Op};

const MOST_ROUNDS: usize = 48;
/// A variable or a memory that has grown this often is taken to be counting.
const MOST_GROWTHS: u32 = 4;

/// The low bits that have been seen to be set so far.
#[derive(Clone, Copy, Default)]
pub(super) struct Width {
    pub(super) bits: u32,
    growths: u32,
}

impl Width {
    /// Grows to `bits`, or widens to `most` if it keeps growing. Says whether it changed.
    fn grow(&mut self, bits: u32, most: u32) -> bool {
        let bits = bits.min(most);
        if bits <= self.bits {
            return false;
        }
        self.bits = if self.growths < MOST_GROWTHS { bits } else { most };
        self.growths += 1;
        true
    }
}

#[derive(Default)]
pub(super) struct Significance {
    pub(super) values: SecondaryMap<Value, Width>,
    pub(super) memories: SecondaryMap<MemoryId, Width>,
}

/// A value that each sweep visits.
struct Visit {
    value: Value,
    /// The most bits that its range allows.
    most: u32,
    /// Its position among the variables of its region, if it is one.
    position: Option<usize>,
}

fn unsigned_bits(interval: Interval, width: u32) -> u32 {
    interval.read(false, width).hull(Interval::exactly(0)).varying_bits().min(width)
}

impl Significance {
    /// None if it takes too long to settle.
    pub(crate) fn of(graph: &Graph, ranges: &Ranges) -> Option<Self> {
        let mut found = Self::default();
        for (id, memory) in &graph.tables.memories {
            found.memories[id].bits = unsigned_bits(ranges.initial[id], memory.width);
        }
        let visits = visits(graph, ranges);
        for _ in 0..MOST_ROUNDS {
            let changed = found.sweep(graph, &visits);
            if !changed {
                return Some(found);
            }
        }
        None
    }

    fn sweep(&mut self, graph: &Graph, visits: &[Visit]) -> bool {
        let mut changed = false;
        for &Visit { value, most, position } in visits {
            if let Some(position) = position {
                let widest = self.widest(graph.sources(graph[value].scope, position));
                changed |= self.values[value].grow(widest, most);
            } else if let Some(Op::Store(memory, _)) = graph.other(value) {
                let stored = operands::data(graph, value);
                changed |= self.memories[*memory].grow(self.values[stored].bits, graph.width(stored));
            } else {
                let bits = self.transfer(graph, value).min(most);
                changed |= self.values[value].bits != bits;
                self.values[value].bits = bits;
            }
        }
        changed
    }

    fn widest(&self, values: impl IntoIterator<Item = Value>) -> u32 {
        values.into_iter().map(|value| self.values[value].bits).max().unwrap_or(0)
    }

    fn transfer(&self, graph: &Graph, value: Value) -> u32 {
        let bits = |input: Value| self.values[input].bits;
        let is_never_negative = |input: Value| bits(input) < graph.width(input);
        match (&graph[value].kind, &graph[value].inputs[..]) {
            (Kind::Pure(Pure::And), &[left, right]) => bits(left).min(bits(right)),
            (Kind::Pure(Pure::Or | Pure::Xor), &[left, right]) => bits(left).max(bits(right)),
            (Kind::Pure(Pure::Add), &[left, right]) => bits(left).max(bits(right)) + 1,
            (Kind::Pure(Pure::Mul), &[left, right]) => bits(left) + bits(right),
            (Kind::Pure(Pure::Lshr), &[shifted, _amount]) => bits(shifted),
            (Kind::Pure(Pure::Sext | Pure::Ashr), &[signed, ..]) if is_never_negative(signed) => bits(signed),
            (Kind::Pure(Pure::Select | Pure::OneHot), _) => self.widest(operands::arms(graph, value)),
            (Kind::Pure(Pure::Extract(low)), &[whole]) => bits(whole).saturating_sub(*low),
            (Kind::Pure(Pure::Concat), parts) => {
                let Some(top) = parts.iter().rposition(|part| bits(*part) > 0) else { return 0 };
                let below: u32 = parts[..top].iter().map(|part| graph.width(*part)).sum();
                below + bits(parts[top])
            }
            (Kind::Other(Op::Final), &[_site, inner]) => bits(inner),
            (Kind::Other(Op::Load(memory, _) | Op::Lookup(memory)), _) => self.memories[*memory].bits,
            _ => u32::MAX,
        }
    }
}

/// All live values, each after its inputs.
fn visits(graph: &Graph, ranges: &Ranges) -> Vec<Visit> {
    let visit = |value, position| Visit { value, most: unsigned_bits(ranges.get(value), graph.width(value)), position };
    let mut visits = Vec::new();
    for region in graph.live_regions().map(|region| &graph.regions[region]) {
        for (position, &variable) in region.variables.iter().enumerate() {
            visits.push(visit(variable, Some(position)));
        }
        for &node in &region.nodes {
            visits.push(visit(node, None));
        }
    }
    visits.sort_unstable_by_key(|visit| visit.value);
    visits
}
