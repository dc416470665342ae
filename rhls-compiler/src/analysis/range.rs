//! The interval of every value, and how often loops run.
//!
//! Each sweep starts from what the one before proved, and the first from nothing, so stopping at any sweep is sound.
//! The intervals hold whenever a value matters; one that is computed speculatively may lie outside.

use cranelift_entity::{EntitySet, SecondaryMap};

use super::induction;
use super::interval::Interval;
use super::significance::Significance;
use crate::bits::Bits;
use crate::graph::{Facts, Graph, MemoryId, ObjectId, Op};
use crate::logic::{Kind, Pure, Scope, Value};
use crate::operator::Operator;

const SWEEPS: usize = 3;

#[derive(Default)]
pub(crate) struct Ranges {
    values: SecondaryMap<Value, Interval>,
    /// The words of each memory.
    pub(crate) memories: SecondaryMap<MemoryId, Interval>,
    /// Those at power-up.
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

    /// `bases` gives the objects' addresses, for a graph that still has them.
    pub(crate) fn with_bases(graph: &Graph, bases: SecondaryMap<ObjectId, Interval>) -> Self {
        let mut ranges = Self { bases, ..Self::default() };
        for (id, memory) in &graph.tables.memories {
            let runs = memory.contents.iter().flat_map(|words| words.chunk_by(Bits::eq));
            let words = runs.map(|run| run[0].to_i128().map_or(Interval::ANY, Interval::exactly));
            let all = words.reduce(|all, word| all.union(word, memory.width));
            ranges.initial[id] = all.unwrap_or(Interval::exactly(0));
        }
        for sweep in 0..SWEEPS {
            if sweep == SWEEPS - 1 {
                ranges.bound_cycles(graph);
            }
            ranges.find_memories(graph);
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

    fn bound_cycles(&mut self, graph: &Graph) {
        let Some(found) = Significance::of(graph, self) else { return };
        for &variable in graph.live_regions().flat_map(|region| &graph.regions[region].variables) {
            self.improve(graph, variable, Interval::full(false, found.values[variable].bits));
        }
        for id in graph.tables.memories.keys() {
            self.memories[id] = self.memories[id].tighter(Interval::full(false, found.memories[id].bits));
        }
    }

    fn find_memories(&mut self, graph: &Graph) {
        let earlier = self.memories.clone();
        for (id, memory) in &graph.tables.memories {
            self.memories[id] =
                if memory.is_outside() || memory.strobes > 1 { Interval::ANY } else { self.initial[id] };
        }
        for (node, op) in graph.operations() {
            if let Op::Store(memory, _) = op {
                let word = graph[node].inputs[3];
                self.memories[*memory] = self.memories[*memory].union(self.values[word], graph.width(word));
            }
        }
        self.memories.iter_mut().for_each(|(id, interval)| *interval = interval.tighter(earlier[id]));
    }

    fn sweep(&mut self, graph: &Graph, scope: Scope) {
        let region = &graph.regions[scope];
        for (at, &variable) in region.variables.iter().enumerate() {
            let sources = graph.sources(scope, at).map(|source| self.values[source]);
            let flowing = sources.reduce(|all, source| all.union(source, graph.width(variable)));
            self.improve(graph, variable, flowing.unwrap_or(Interval::ANY));
        }
        if graph.is_loop(scope) {
            let found = induction::analyse(graph, self, scope);
            self.trip_counts[scope] = [found.trip_count, region.facts.trip_count].into_iter().flatten().min();
            if found.is_exact {
                self.exact.insert(scope);
            }
            for (variable, interval, zeros) in found.variables {
                self.improve(graph, variable, interval);
                self.trailing_zeros[variable] = zeros;
            }
        }
        for &node in &region.nodes {
            if let Some(body) = graph.first_entered(node) {
                self.sweep(graph, body);
            }
            self.values[node] = self.transfer(graph, node).tightest(graph.width(node));
            let zeros = |at: usize| self.zeros(graph, graph[node].inputs[at]);
            self.trailing_zeros[node] = match &graph[node].kind {
                Kind::Pure(Pure::Add | Pure::Sub) | Kind::Other(Op::Offset) => zeros(0).min(zeros(1)),
                Kind::Pure(Pure::Select) => zeros(1).min(zeros(2)),
                Kind::Other(Op::Final) => zeros(1),
                _ => 0,
            };
        }
    }

    fn improve(&mut self, graph: &Graph, value: Value, interval: Interval) {
        self.values[value] = self.values[value].tighter(interval.tightest(graph.width(value)));
    }

    fn transfer(&self, graph: &Graph, value: Value) -> Interval {
        let inputs = &graph[value].inputs;
        match &graph[value].kind {
            Kind::Pure(op) => self.transfer_pure(graph, op, graph.width(value), inputs),
            Kind::Other(Op::Final) => self.values[inputs[1]],
            Kind::Other(Op::Base(object)) => self.bases[*object],
            Kind::Other(Op::Offset) => self.values[inputs[0]].add(self.read(graph, true, inputs[1])),
            Kind::Other(Op::Load(memory, _) | Op::Lookup(memory)) => self.memories[*memory],
            Kind::Other(_) => Interval::ANY,
        }
    }

    /// The quotient or the remainder, if the slice is one of those.
    fn divided(&self, graph: &Graph, whole: Value, low: u32, width: u32) -> Option<Interval> {
        let &Op::Operator(Operator::Divide { signed, dividend, divisor }) = graph.other(whole)? else { return None };
        let [left, right] = [0, 1].map(|at| self.read(graph, signed, graph[whole].inputs[at]));
        if left == Interval::ANY || right == Interval::ANY {
            return None;
        }
        if low == 0 && width <= dividend {
            let least = right.low.max(1);
            let quotient = if right.low >= 0 {
                Interval::new(left.low / least, left.high / least)
            } else {
                left.hull(left.negate())
            };
            Some(quotient.hull(Interval::exactly(0)))
        } else if low == dividend && width <= divisor {
            let most = (right.high.max(-right.low) - 1).max(0);
            Some(Interval::new(left.low.clamp(-most, 0), left.high.clamp(0, most)))
        } else {
            None
        }
    }

    /// The interval of `arm` of a select, given that `condition` has the value `holds`.
    fn conditioned(&self, graph: &Graph, arm: Value, condition: Value, holds: bool) -> Interval {
        let (Some(op @ (Pure::Ult | Pure::Slt)), inputs) = (graph.pure(condition), &graph[condition].inputs) else {
            return self.values[arm];
        };
        let Some(side) = inputs.iter().position(|input| *input == arm) else { return self.values[arm] };
        let [own, other] = [arm, inputs[1 - side]].map(|value| self.read(graph, *op == Pure::Slt, value));
        if own == Interval::ANY || other == Interval::ANY {
            own
        } else if (side == 0) == holds {
            Interval::new(own.low, own.high.min(other.high - i128::from(holds)).max(own.low))
        } else {
            Interval::new(own.low.max(other.low + i128::from(holds)).min(own.high), own.high)
        }
    }

    fn transfer_pure(&self, graph: &Graph, op: &Pure, width: u32, inputs: &[Value]) -> Interval {
        let any = |at: usize| self.values[inputs[at]];
        let [unsigned, signed] = [false, true].map(|signed| move |at: usize| self.read(graph, signed, inputs[at]));
        let decided = |always: bool, never: bool| Interval::new(always.into(), (!never).into());
        let amount = |end: i128| end.clamp(0, width.into()) as u32;
        match op {
            Pure::Const(bits) => bits.to_i128().map_or(Interval::ANY, Interval::exactly),
            Pure::Add | Pure::Sub | Pure::Mul => {
                let combine = |left: Interval, right: Interval| match op {
                    Pure::Add => left.add(right),
                    Pure::Sub => left.add(right.negate()),
                    _ => left.mul(right),
                };
                combine(any(0), any(1)).tighter(combine(signed(0), signed(1)))
            }
            Pure::Not => any(0).negate().add(Interval::exactly(-1)),
            Pure::And | Pure::Or | Pure::Xor => {
                let (left, right) = (unsigned(0), unsigned(1));
                let covering = Interval::full(false, Interval::new(0, left.high.max(right.high)).varying_bits());
                let plain = if *op == Pure::And { Interval::new(0, left.high.min(right.high)) } else { covering };
                let extended = Interval::full(true, signed(0).signed_bits().max(signed(1).signed_bits()));
                plain.tighter(extended)
            }
            Pure::Shl => {
                any(0).shifted_left(amount(unsigned(1).low)).hull(any(0).shifted_left(amount(unsigned(1).high)))
            }
            Pure::Lshr | Pure::Ashr => {
                let value = if *op == Pure::Lshr { unsigned(0) } else { signed(0) };
                value.shifted_right(amount(unsigned(1).low)).hull(value.shifted_right(amount(unsigned(1).high)))
            }
            Pure::Eq => {
                let apart = |left: Interval, right: Interval| left.high < right.low || right.high < left.low;
                let same = unsigned(0).single().is_some() && unsigned(0) == unsigned(1);
                decided(same, apart(unsigned(0), unsigned(1)) || apart(signed(0), signed(1)))
            }
            Pure::Ult | Pure::Slt => {
                let [left, right] = [0, 1].map(if *op == Pure::Ult { unsigned } else { signed });
                decided(left.high < right.low, left.low >= right.high)
            }
            Pure::Select => {
                let [then, otherwise] = [1, 2].map(|at| self.conditioned(graph, inputs[at], inputs[0], at == 1));
                then.union(otherwise, width)
            }
            Pure::OneHot => {
                (1..inputs.len()).step_by(2).map(any).reduce(|all, arm| all.union(arm, width)).expect("has arms")
            }
            Pure::Extract(low) => {
                self.divided(graph, inputs[0], *low, width).unwrap_or_else(|| any(0).shifted_right(*low))
            }
            Pure::Concat => {
                let top = inputs.len() - 1;
                (0..top).rev().fold(any(top), |high, at| high.shifted_left(graph.width(inputs[at])).add(unsigned(at)))
            }
            Pure::Sext => signed(0),
        }
    }
}
