//! What the scheduler knows of the whole kernel before it schedules any region.

use std::collections::HashMap;

use cranelift_entity::{EntitySet, SecondaryMap};
use indexmap::IndexMap;
use smallvec::{SmallVec, smallvec};

use super::block_rams::BlockRams;
use super::guards::needs_guard;
use super::{Policy, UnitKind, requests, tasks};
use crate::analysis::demand::Demand;
use crate::analysis::overlap::Reach;
use crate::base::logic::{Pure, Scope, Value};
use crate::device::Area;
use crate::device::timing::{Delay, Timing};
use crate::ir::operands::{guard, initial_values, site_of_final, word_index};
use crate::ir::{Graph, MemoryId, MemoryKind, Op, Region};
use crate::operator::Operator;
use crate::operator::unit::Unit;
use crate::spec::{Corrections, Options, Schedule as Mode};

/// A condition of more terms than this gets a register.
const MOST_REMATERIALIZED_TERMS: u32 = 16;

pub(super) struct Model<'a> {
    pub(super) graph: &'a Graph,
    pub(super) timing: Timing,
    pub(super) policy: Policy,
    pub(super) demand: Demand,
    pub(super) reach: Reach,
    /// For the regions that have no directive.
    default_mode: Mode,
    pub(super) tasks: EntitySet<Scope>,
    /// Wiring and small conditions. They are built again at each use, so they get no slot and no register.
    pub(super) rematerialized: EntitySet<Value>,
    /// The delay that a rematerialized node adds to its inputs.
    pub(super) own_delay: SecondaryMap<Value, Delay>,
    /// The delay of a rematerialized node whose leaves all come from registers.
    pub(super) delay_from_registers: SecondaryMap<Value, Delay>,
    /// The time that a result must leave in its cycle for the state machine and for variables' multiplexers.
    pub(super) required_slack: SecondaryMap<Value, Delay>,
    /// For each value, the most users of any word that it is made of in plain logic, itself included.
    pub(super) broadcasts: SecondaryMap<Value, u32>,
    pub(super) access_counts: SecondaryMap<MemoryId, usize>,
    pub(super) operator_counts: HashMap<Operator, usize>,
    pub(super) units: IndexMap<UnitKind, Unit>,
    /// The block RAMs that are read through their output registers.
    pub(super) registered_rams: EntitySet<MemoryId>,
    /// Those that are so small that synthesis may make them of LUT RAM, with a register behind it.
    pub(super) rams_of_luts: EntitySet<MemoryId>,
    /// The latencies that directives ask for.
    pub(super) min_latencies: HashMap<Value, u32>,
    /// The most units that some operations may choose from.
    pub(super) rations: HashMap<Value, u32>,
}

impl<'a> Model<'a> {
    pub(super) fn new(graph: &'a Graph, options: &Options, policy: Policy) -> Self {
        let reach = Reach::of(graph);
        let demand = Demand::of(graph);
        let timing = Timing::new(options).at_size(rough_area(graph));
        let BlockRams { registered, of_luts } = BlockRams::of(graph, &timing, options);
        let mut model = Self {
            graph,
            registered_rams: registered,
            rams_of_luts: of_luts,
            timing,
            tasks: tasks::find(graph, &reach, &demand, options.schedule, policy),
            policy,
            demand,
            reach,
            default_mode: options.schedule,
            rematerialized: EntitySet::new(),
            own_delay: SecondaryMap::new(),
            delay_from_registers: SecondaryMap::new(),
            required_slack: SecondaryMap::new(),
            broadcasts: SecondaryMap::new(),
            access_counts: SecondaryMap::new(),
            operator_counts: HashMap::new(),
            units: IndexMap::new(),
            rations: requests::rationed_units(graph),
            min_latencies: requests::bound_latencies(graph),
        };
        let mut live: Vec<Value> =
            graph.live_regions().flat_map(|region| graph.regions[region].nodes.clone()).collect();
        live.sort_unstable();
        model.find_rematerialized(&live);
        model.find_broadcasts(&live);
        model.require_slack_at_region_ends();
        model.propagate_slack(&live);
        model.correct(&live, &options.corrections);
        model.count_operations(&options.corrections);
        model
    }

    fn find_rematerialized(&mut self, live: &[Value]) {
        let graph = self.graph;
        // The leaves of each condition. Whatever has a register is one leaf.
        let mut terms = SecondaryMap::<Value, u32>::with_default(1);
        for &node in live {
            let inputs = &graph[node].inputs;
            let input_terms = inputs.iter().map(|input| terms[*input]).max().unwrap_or(1);
            let own_terms = if joins_conditions(graph, node) {
                inputs.iter().map(|input| terms[*input]).sum()
            } else if is_free(graph, node) {
                input_terms
            } else {
                continue;
            };
            if own_terms > MOST_REMATERIALIZED_TERMS {
                continue;
            }
            let input_delay = inputs.iter().map(|input| self.delay_from_registers[*input]).max().unwrap_or(0);
            terms[node] = own_terms;
            self.rematerialized.insert(node);
            self.own_delay[node] = self.timing.gate(own_terms) - self.timing.gate(input_terms);
            self.delay_from_registers[node] = input_delay + self.own_delay[node];
        }
    }

    fn find_broadcasts(&mut self, live: &[Value]) {
        let graph = self.graph;
        for &node in live.iter().filter(|node| !self.rematerialized.contains(**node)) {
            for &word in graph[node].inputs.iter().filter(|it| graph.width(**it) > 1 && graph.bits(**it).is_none()) {
                self.broadcasts[word] += 1;
            }
        }
        for &node in live.iter().filter(|node| graph.pure(**node).is_some_and(|op| *op != Pure::Mul)) {
            for &input in &graph[node].inputs {
                self.broadcasts[node] = self.broadcasts[node].max(self.broadcasts[input]);
            }
        }
    }

    fn require_slack(&mut self, value: Value, slack: Delay) {
        self.required_slack[value] = self.required_slack[value].max(slack);
    }

    /// Entering or repeating a region takes no cycle, so what steers that, or sets a variable, must settle early.
    fn require_slack_at_region_ends(&mut self) {
        let graph = self.graph;
        let control = self.timing.control();
        for region in graph.live_regions() {
            let region = &graph.regions[region];
            if let Some(again) = region.again {
                self.require_slack(again, control);
            }
            for (variable, &next) in region.next.iter().enumerate() {
                self.require_slack(next, self.update_delay(region, variable));
            }
            for &site in &region.sites {
                self.require_slack(guard(graph, site), control);
                for &initial in initial_values(graph, site) {
                    self.require_slack(initial, self.timing.mux(region.sites.len().max(2)));
                }
            }
        }
    }

    /// Passes required slack backwards through conditions and rematerialized nodes.
    fn propagate_slack(&mut self, live: &[Value]) {
        let graph = self.graph;
        for &node in live.iter().rev() {
            if graph.width(node) == 1 && graph.other(node) == Some(&Op::Final) {
                self.required_slack[node] = self.timing.control();
            }
            if self.rematerialized.contains(node) || joins_conditions(graph, node) {
                for &input in &graph[node].inputs {
                    self.require_slack(input, self.required_slack[node]);
                }
            }
        }
    }

    /// Makes results settle sooner where a router has found them late. A path that ends in a memory is known by the line
    /// that declares that, and one that ends in the state machine by the line of its loop.
    fn correct(&mut self, live: &[Value], corrections: &Corrections) {
        if corrections.lines_ps.is_empty() {
            return;
        }
        let graph = self.graph;
        let mut sooner = SecondaryMap::<Value, Delay>::new();
        for region in graph.live_regions().map(|region| &graph.regions[region]) {
            for (&variable, &next) in region.variables.iter().zip(&region.next) {
                sooner[next] = sooner[next].max(corrections.of(graph[variable].span.as_ref()));
            }
        }
        for &node in live.iter().rev() {
            let of_loop = graph.regions[graph[node].scope].facts.span.as_ref().filter(|_| graph.width(node) == 1);
            sooner[node] = sooner[node].max(corrections.of(graph[node].span.as_ref())).max(corrections.of(of_loop));
            self.required_slack[node] += sooner[node];

            let object =
                graph.memory_of(node).and_then(|memory| graph.tables.objects.get(graph.tables.memories[memory].object));
            let of_memory = corrections.of(object.and_then(|object| object.span.as_ref()));
            let passed_on = if self.rematerialized.contains(node) { sooner[node] } else { of_memory };
            for &input in &graph[node].inputs {
                sooner[input] = sooner[input].max(passed_on);
            }
        }
    }

    /// Counts the users of each memory and operator, and builds the units that the operators may get.
    fn count_operations(&mut self, corrections: &Corrections) {
        let graph = self.graph;
        let mut slower_by = HashMap::<Operator, Delay>::new();
        for (node, op) in graph.operations() {
            if let Op::Operator(operator) = *op {
                let most = slower_by.entry(operator).or_default();
                *most = corrections.of(graph[node].span.as_ref()).max(*most);
            }
        }
        for (node, op) in graph.operations() {
            if let Some(memory) = op.memory() {
                self.access_counts[memory] += 1;
            }
            let Op::Operator(operator) = *op else { continue };
            *self.operator_counts.entry(operator).or_default() += 1;
            let must_share = graph.tables.economy.shares_products.is_some()
                || self.rations.contains_key(&node)
                || requests::most_units(graph, graph[node].scope, operator) < u32::MAX;
            for kind in [UnitKind::of(operator, false), UnitKind::of(operator, true)] {
                let build = if kind.iterative { Unit::compact } else { Unit::pipelined };
                let unit = self
                    .units
                    .entry(kind)
                    .or_insert_with(|| build(operator, &self.timing.tightened(slower_by[&operator])));
                if must_share && matches!(operator, Operator::Multiply { .. }) {
                    unit.make_sharable();
                }
            }
        }
    }

    pub(super) fn mode(&self, region: Scope) -> Mode {
        self.graph.mode(region, self.default_mode)
    }

    /// The values that must be ready before `node` starts.
    pub(super) fn operands(&self, node: Value) -> SmallVec<[Value; 4]> {
        let graph = self.graph;
        let inputs = &graph[node].inputs;
        match graph.other(node) {
            Some(Op::Final) => smallvec![site_of_final(graph, node)],
            Some(Op::Load(..)) if !needs_guard(graph, node) => smallvec![word_index(graph, node)],
            Some(Op::Loop(body) | Op::Call(body)) => {
                inputs.iter().chain(&self.reach.captures[*body]).copied().collect()
            }
            _ => inputs.clone(),
        }
    }

    /// The multiplexer in front of a loop's variable. A constant first value uses the flip-flops' own reset.
    pub(super) fn update_delay(&self, region: &Region, variable: usize) -> Delay {
        let initial = initial_values(self.graph, region.sites[0])[variable];
        if self.graph.bits(initial).is_some() { 0 } else { self.timing.mux(2) }
    }

    /// An operator that fits one cycle gains nothing from iterating.
    pub(super) fn unit_kind(&self, operator: Operator, iterative: bool) -> UnitKind {
        let takes_cycles = self.units[&UnitKind::own(operator)].latency() > 0;
        UnitKind::of(operator, iterative && takes_cycles)
    }
}

/// Enough to tell a small design from a large one: a LUT for each bit of logic, and units as if none were shared by more
/// than a few operations.
fn rough_area(graph: &Graph) -> Area {
    const USERS_OF_A_UNIT: u64 = 4;
    const LUTS_FOR_BIT_OF_UNIT: u64 = 16;
    let mut area = Area::default();
    let mut users = HashMap::<Operator, u64>::new();
    for node in graph.live_regions().flat_map(|region| &graph.regions[region].nodes) {
        match (graph.pure(*node), graph.other(*node)) {
            (Some(Pure::Mul), _) => area.dsps += 1,
            (Some(_), _) if !is_free(graph, *node) => area.luts += u64::from(graph.width(*node)),
            (_, Some(&Op::Operator(operator))) => *users.entry(operator).or_default() += 1,
            _ => {}
        }
    }
    for (operator, users) in users {
        let unit = Area {
            dsps: operator.dsp_blocks() as u64,
            ..Area::luts(LUTS_FOR_BIT_OF_UNIT * u64::from(operator.width()))
        };
        area += unit * users.div_ceil(USERS_OF_A_UNIT);
    }
    let memories = graph.tables.memories.values();
    area.brams =
        memories.filter(|memory| memory.kind == MemoryKind::BlockRam && memory.banks.is_empty()).count() as u64;
    area
}

/// Whether `node` is the `and` or the `or` of two conditions.
fn joins_conditions(graph: &Graph, node: Value) -> bool {
    graph.width(node) == 1 && matches!(graph.pure(node), Some(Pure::And | Pure::Or))
}

/// Whether `node` takes no logic of its own.
fn is_free(graph: &Graph, node: Value) -> bool {
    match graph.pure(node) {
        Some(op) => op.is_wiring() || *op == Pure::Not,
        None => matches!(graph.other(node), Some(Op::Input(_) | Op::Final)),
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
