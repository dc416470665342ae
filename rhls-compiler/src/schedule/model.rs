//! What each operation costs in time and hardware.

use std::collections::HashMap;

use cranelift_entity::{EntitySet, SecondaryMap};
use indexmap::IndexMap;
use smallvec::{SmallVec, smallvec};

use super::{Resource, UnitKind, requests, tasks};
use crate::analysis::demand::Demand;
use crate::analysis::overlap::Reach;
use crate::graph::{Graph, MemoryId, MemoryKind, Op, Region};
use crate::logic::{Pure, Scope, Value};
use crate::operator::Operator;
use crate::operator::unit::Unit;
use crate::timing::{Delay, Timing};
use crate::{Options, Schedule};

/// A condition of more terms than this gets a register.
const MOST_FLOATING_TERMS: u32 = 16;

/// Whether an effect must not happen unless its guard holds. Reading the module's own memory in vain does no harm.
pub(super) fn needs_guard(graph: &Graph, node: Value) -> bool {
    match graph.other(node) {
        Some(Op::Load(memory, _)) => graph.tables.memories[*memory].is_outside(),
        op => op.is_some_and(Op::is_effect),
    }
}

/// Whether a load may run for an iteration that is then cancelled. Any word of a declared array can be read.
pub(super) fn may_run_ahead(graph: &Graph, node: Value) -> bool {
    let Some(Op::Load(memory, _)) = graph.other(node) else { return false };
    let memory = &graph.tables.memories[*memory];
    // An index that may be out of range has a bit more.
    memory.kind == MemoryKind::RamPort
        && graph.tables.objects[memory.object].size.is_some()
        && 1u64
            .checked_shl(graph.width(graph[node].inputs[1]))
            .is_some_and(|words| words <= memory.depth.next_power_of_two())
}

/// The multiplexer in front of variable number `at` of a loop. A constant first value uses the flip-flops' own reset.
pub(super) fn update_delay(graph: &Graph, timing: &Timing, region: &Region, at: usize) -> Delay {
    if graph.bits(graph[region.sites[0]].inputs[at + 1]).is_some() { 0 } else { timing.mux(2) }
}

#[derive(Clone, Default)]
pub(super) struct Cost {
    /// The logic that the operands pass in the first cycle.
    pub(super) setup: Delay,
    /// The part of `setup` that is a carry chain.
    pub(super) ripple: Delay,
    /// Whether each bit of the result depends on no higher bit of an operand.
    pub(super) keeps_bits: bool,
    /// How far it may overrun the cycle's budget.
    pub(super) leeway: Delay,
    pub(super) latency: u32,
    /// The fewest cycles before its result may be used, as a directive asks.
    pub(super) hold: u32,
    /// The soonest in its cycle that the result settles.
    pub(super) output: Delay,
    /// The cycles for which it occupies its resource.
    pub(super) interval: u32,
    /// It needs one of these, preferably the first.
    pub(super) resources: SmallVec<[Resource; 2]>,
    /// Above zero for a shared port that answers within the cycle. Chaining such ports only in rising rank keeps their
    /// multiplexers from closing a combinational loop.
    pub(super) rank: u32,
}

pub(super) struct Model<'a> {
    pub(super) graph: &'a Graph,
    pub(super) timing: Timing,
    pub(super) demand: Demand,
    pub(super) reach: Reach,
    /// For the regions that have no directive.
    pub(super) mode: Schedule,
    pub(super) tasks: EntitySet<Scope>,
    pub(super) floating: EntitySet<Value>,
    /// The delay that a floating node adds to its inputs.
    pub(super) added: SecondaryMap<Value, Delay>,
    /// The delay of a floating node whose leaves all come from registers.
    pub(super) rest: SecondaryMap<Value, Delay>,
    /// The time that a result must leave in its cycle for the state machine and for variables' multiplexers.
    pub(super) reserve: SecondaryMap<Value, Delay>,
    accesses: SecondaryMap<MemoryId, usize>,
    uses: HashMap<Operator, usize>,
    pub(super) units: IndexMap<UnitKind, Unit>,
    memory_latency: u32,
    holds: HashMap<Value, u32>,
}

impl<'a> Model<'a> {
    pub(super) fn new(graph: &'a Graph, options: &Options) -> Self {
        let (reach, demand) = (Reach::of(graph), Demand::of(graph));
        let mut model = Self {
            graph,
            timing: Timing::new(options),
            tasks: tasks::find(graph, &reach, &demand, options.schedule),
            demand,
            reach,
            mode: options.schedule,
            floating: EntitySet::new(),
            added: SecondaryMap::new(),
            rest: SecondaryMap::new(),
            reserve: SecondaryMap::new(),
            accesses: SecondaryMap::new(),
            uses: HashMap::new(),
            units: IndexMap::new(),
            memory_latency: options.memory_latency.max(1),
            holds: requests::bound_latencies(graph),
        };
        let mut live: Vec<Value> =
            graph.live_regions().flat_map(|region| graph.regions[region].nodes.clone()).collect();
        live.sort_unstable();
        model.find_floating(&live);
        model.find_reserves(&live);
        for (_, op) in graph.operations() {
            op.memory().into_iter().for_each(|memory| model.accesses[memory] += 1);
            if let Op::Operator(operator) = *op {
                *model.uses.entry(operator).or_default() += 1;
                for kind in [UnitKind::of(operator, false), UnitKind::of(operator, true)] {
                    let build = if kind.iterative { Unit::compact } else { Unit::pipelined };
                    model.units.entry(kind).or_insert_with(|| build(operator, &model.timing));
                }
            }
        }
        model
    }

    fn find_floating(&mut self, live: &[Value]) {
        let (graph, mut terms) = (self.graph, SecondaryMap::<Value, u32>::with_default(1));
        for &node in live {
            let inputs = &graph[node].inputs;
            let most = inputs.iter().map(|input| terms[*input]).max().unwrap_or(1);
            let count = match (graph.pure(node), graph.other(node)) {
                (Some(Pure::And | Pure::Or), _) if graph.width(node) == 1 => terms[inputs[0]] + terms[inputs[1]],
                (Some(op), _) if op.is_wiring() || *op == Pure::Not => most,
                (_, Some(Op::Input(_) | Op::Final)) => most,
                _ => continue,
            };
            if count <= MOST_FLOATING_TERMS {
                self.floating.insert(node);
                terms[node] = count;
                self.added[node] = self.timing.gate(count) - self.timing.gate(most);
                self.rest[node] = inputs.iter().map(|input| self.rest[*input]).max().unwrap_or(0) + self.added[node];
            }
        }
    }

    fn find_reserves(&mut self, live: &[Value]) {
        let (graph, control) = (self.graph, self.timing.control());
        let mut raise = |value: Value, time: Delay| self.reserve[value] = self.reserve[value].max(time);
        for region in graph.live_regions().map(|region| &graph.regions[region]) {
            region.again.iter().for_each(|again| raise(*again, control));
            region
                .next
                .iter()
                .enumerate()
                .for_each(|(at, next)| raise(*next, update_delay(graph, &self.timing, region, at)));
            for inputs in region.sites.iter().map(|site| &graph[*site].inputs) {
                raise(inputs[0], control);
                inputs[1..].iter().for_each(|first| raise(*first, self.timing.mux(region.sites.len().max(2))));
            }
        }
        for &node in live.iter().rev() {
            let is_flag = graph.width(node) == 1;
            if is_flag && graph.other(node) == Some(&Op::Final) {
                self.reserve[node] = control;
            }
            if self.floating.contains(node) || is_flag && matches!(graph.pure(node), Some(Pure::And | Pure::Or)) {
                for input in &graph[node].inputs {
                    self.reserve[*input] = self.reserve[*input].max(self.reserve[node]);
                }
            }
        }
    }

    /// The values that must be ready before `node` starts.
    pub(super) fn operands(&self, node: Value) -> SmallVec<[Value; 4]> {
        let (graph, inputs) = (self.graph, &self.graph[node].inputs);
        match graph.other(node) {
            Some(Op::Final) => smallvec![inputs[0]],
            Some(Op::Load(..)) if !needs_guard(graph, node) => smallvec![inputs[1]],
            Some(Op::Loop(body) | Op::Call(body)) => {
                inputs.iter().chain(&self.reach.captures[*body]).copied().collect()
            }
            _ => inputs.clone(),
        }
    }

    /// The cost of `node`. Operators are `iterative` where they can be, and `copies` gives the units there are of each.
    pub(super) fn cost(&self, node: Value, iterative: bool, copies: impl Fn(UnitKind) -> u32) -> Cost {
        let (graph, inputs) = (self.graph, &self.graph[node].inputs);
        let keeps_bits = match graph.pure(node) {
            Some(Pure::Concat) => inputs[1..].iter().all(|high| graph.bits(*high).is_some()),
            op => matches!(
                op,
                Some(Pure::Add | Pure::Sub | Pure::And | Pure::Or | Pure::Xor | Pure::Not | Pure::Extract(0))
            ),
        };
        let (ripple, hold) = (self.timing.ripple(graph, node), self.holds.get(&node).copied().unwrap_or(0));
        Cost { keeps_bits, ripple, hold, ..self.hardware(node, iterative, copies) }
    }

    fn hardware(&self, node: Value, iterative: bool, copies: impl Fn(UnitKind) -> u32) -> Cost {
        let (graph, timing) = (self.graph, &self.timing);
        match graph.other(node) {
            _ if self.floating.contains(node) => Cost { setup: self.added[node], ..Cost::default() },
            None => Cost { setup: timing.logic(graph, node), ..Cost::default() },
            Some(Op::Lookup(table)) => {
                Cost { setup: timing.lookup(graph.tables.memories[*table].depth), ..Cost::default() }
            }
            Some(Op::Load(memory, _)) => self.access(*memory, false),
            Some(Op::Store(memory, _) | Op::Fetch(memory, ..)) => self.access(*memory, true),
            Some(&Op::Operator(operator)) => {
                let kind = self.kind(operator, iterative);
                let unit = &self.units[&kind];
                // Multiplexers round a unit with no register might close a combinational loop.
                let allowed =
                    if unit.latency() > 0 { requests::most_units(graph, graph[node].scope, operator) } else { 0 };
                let shared = copies(kind).min(allowed);
                Cost {
                    setup: unit.setup() + timing.mux(self.uses[&operator].min(4) * usize::from(shared > 0)),
                    latency: unit.latency(),
                    output: unit.output_delay(),
                    interval: unit.interval(),
                    resources: (0..shared).map(|copy| Resource::Unit(kind, copy)).collect(),
                    ..Cost::default()
                }
            }
            // Nothing is known of its logic, so it gets a whole cycle before its first register, and half of one after its last.
            Some(&Op::Module { latency, .. }) => {
                let output = if latency > 0 { timing.budget() / 2 } else { 0 };
                Cost { setup: timing.budget(), latency, output, ..Cost::default() }
            }
            Some(&Op::Push(channel)) => self.channel_end(Resource::Push(channel), 0),
            // The value is there whenever the guard is known.
            Some(&Op::Pop(channel)) => self.channel_end(
                Resource::Pop(channel),
                if graph.tables.channels[channel].is_deep() { timing.block_ram } else { timing.lut_ram(32) },
            ),
            Some(Op::Test(_) | Op::Clear(_) | Op::Abort) => Cost { setup: timing.control(), ..Cost::default() },
            Some(_) => Cost::default(),
        }
    }

    fn channel_end(&self, end: Resource, output: Delay) -> Cost {
        Cost { setup: self.timing.control(), output, interval: 1, resources: smallvec![end], ..Cost::default() }
    }

    /// An operator that fits one cycle gains nothing from iterating.
    pub(super) fn kind(&self, operator: Operator, iterative: bool) -> UnitKind {
        UnitKind::of(operator, iterative && self.units[&UnitKind::of(operator, false)].latency() > 0)
    }

    fn access(&self, id: MemoryId, writes: bool) -> Cost {
        let (memory, timing) = (&self.graph.tables.memories[id], &self.timing);
        let ports: &[u32] = match (memory.kind, writes) {
            (MemoryKind::Register | MemoryKind::Table, _) => &[],
            (MemoryKind::Bus, _) | (MemoryKind::LutRam, true) => &[0],
            (MemoryKind::LutRam, false) if memory.has_one_port => &[1],
            (MemoryKind::LutRam, false) => &[1, 2],
            _ if memory.has_one_port => &[0],
            (MemoryKind::BlockRam, true) if !self.graph.tables.resources.has_two_writers => &[0],
            // Reads and writes kept apart need no multiplexer between them.
            (MemoryKind::BlockRam, false) => &[1, 0],
            (MemoryKind::BlockRam | MemoryKind::RamPort, _) => &[0, 1],
        };
        let resources = ports.iter().map(|port| Resource::Port(id, *port)).collect();
        let cost = Cost {
            setup: timing.mux(self.accesses[id].div_ceil(ports.len().max(1))),
            interval: 1,
            resources,
            ..Cost::default()
        };
        match (memory.kind, writes) {
            (MemoryKind::Register | MemoryKind::Table, false) => Cost::default(),
            (MemoryKind::Bus, true) => Cost { setup: cost.setup + timing.control(), ..cost },
            (_, true) => Cost { setup: cost.setup + timing.ram_setup(), ..cost },
            (MemoryKind::LutRam, _) => {
                Cost { setup: cost.setup + timing.lut_ram(memory.depth), rank: id.as_u32() + 1, ..cost }
            }
            (MemoryKind::Bus, _) => Cost {
                setup: cost.setup + timing.control(),
                latency: self.memory_latency,
                output: timing.lut_ram(16) + timing.mux(2),
                ..cost
            },
            (kind, _) => {
                // The design that a RAM port is joined to can keep its RAM close.
                let output = timing.block_ram + if kind == MemoryKind::BlockRam { timing.ram_setup() } else { 0 };
                Cost { setup: cost.setup + timing.ram_setup(), latency: 1, output, ..cost }
            }
        }
    }

    pub(super) fn is_on_bus(&self, node: Value) -> bool {
        self.graph
            .other(node)
            .and_then(Op::memory)
            .is_some_and(|memory| self.graph.tables.memories[memory].kind == MemoryKind::Bus)
    }
}

impl UnitKind {
    fn of(operator: Operator, iterative: bool) -> Self {
        Self { operator, iterative: iterative && operator.can_iterate() }
    }

    /// The unit that an operator with no shared one gets.
    pub(crate) fn own(operator: Operator) -> Self {
        Self::of(operator, false)
    }
}
