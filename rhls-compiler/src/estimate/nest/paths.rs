//! The longest paths through the bodies of a nest, and those that lead from one iteration to the next.

use std::collections::HashMap;

use cranelift_entity::SecondaryMap;

use super::operations::Operations;
use super::{Setting, Storage};
use crate::analysis::nest::{Factors, LoopId, Nest, Order};
use crate::base::logic::{Pure, Value};
use crate::device::timing::Timing;
use crate::ir::{Op, operands};

/// A RAM answers in the next cycle, and late in that.
const CYCLES_OF_READ: f64 = 1.7;
/// A quotient by a constant is a product, a shift and a correction.
const CYCLES_OF_RECIPROCAL: f64 = 3.0;

pub(super) struct Paths {
    /// Of a body's own nodes.
    longest: SecondaryMap<LoopId, f64>,
    recurrences: SecondaryMap<LoopId, Vec<Path>>,
}

#[derive(Clone, Copy)]
struct Path {
    cycles: f64,
    /// Whether it only adds integers, or the like, so that a chain of such paths can become a tree.
    is_associative: bool,
}

impl Path {
    const EMPTY: Self = Self { cycles: 0.0, is_associative: true };

    /// The cycles that `count` of it in a row take beyond the first.
    fn further(self, count: u64) -> f64 {
        self.cycles * if self.is_associative { (count as f64).log2() } else { (count - 1) as f64 }
    }
}

impl Paths {
    pub(super) fn of(nest: &Nest, order: &Order, setting: &Setting, operations: &Operations, timing: &Timing) -> Self {
        let graph = setting.graph;
        let mut paths = Self { longest: SecondaryMap::new(), recurrences: SecondaryMap::new() };
        for (id, body) in nest.loops.iter().rev() {
            let walker = Walker { nest, setting, operations, timing, inner: &paths };
            let mut arrivals = HashMap::<Value, f64>::new();
            for &node in &graph.regions[body.region].nodes {
                let inputs = graph[node].inputs.iter().filter_map(|input| arrivals.get(input).copied());
                arrivals.insert(node, inputs.fold(0.0, f64::max) + walker.cycles(node));
            }

            let carried = body.carried(graph).into_iter();
            let flows = order.flows.iter().filter(|flow| flow.carrier == id);
            let ends = carried.map(|it| (it.variable, it.next)).chain(flows.map(|it| (it.read, it.write)));
            let recurrences = ends.filter_map(|(from, to)| walker.between(id, from, to)).collect();
            paths.longest[id] = arrivals.into_values().fold(1.0, f64::max);
            paths.recurrences[id] = recurrences;
        }
        paths
    }

    /// The least interval of the loop `id` with so many lanes.
    pub(super) fn interval(&self, id: LoopId, factor: u64) -> f64 {
        let cycles = |path: &Path| if path.is_associative { 1.0 } else { (path.cycles * factor as f64).ceil() };
        self.recurrences[id].iter().map(cycles).fold(1.0, f64::max)
    }

    /// The cycles of one block of the loop `id`, without the loops that are left inside it.
    pub(super) fn depth(&self, nest: &Nest, factors: &Factors, id: LoopId) -> f64 {
        let is_innermost = factors.is_innermost(nest, id);
        // Lanes of outer loops wait for each other where the work is.
        let chained = nest.around(id).skip(1).filter(|_| is_innermost).map(|outer| self.chain(outer, factors));
        (self.own_depth(nest, factors, id) + chained.sum::<f64>()).ceil()
    }

    fn own_depth(&self, nest: &Nest, factors: &Factors, id: LoopId) -> f64 {
        let straight = nest.loops[id].children.iter().filter(|child| factors.is_straight(nest, **child));
        let inside: f64 = straight.map(|child| self.own_depth(nest, factors, *child)).sum();
        self.longest[id] + self.chain(id, factors) + inside
    }

    fn chain(&self, id: LoopId, factors: &Factors) -> f64 {
        self.recurrences[id].iter().map(|path| path.further(factors.of(id))).fold(0.0, f64::max)
    }
}

struct Walker<'a> {
    nest: &'a Nest,
    setting: &'a Setting<'a>,
    operations: &'a Operations,
    timing: &'a Timing,
    /// Known for the loops inside the one at hand.
    inner: &'a Paths,
}

impl Walker<'_> {
    fn cycles(&self, node: Value) -> f64 {
        let graph = self.setting.graph;
        match graph.other(node) {
            Some(&Op::Operator(operator)) => self.operations.latency(operator).map_or(CYCLES_OF_RECIPROCAL, f64::from),
            Some(Op::Read(_)) => {
                let access = self.nest.access(node).expect("it is of the nest");
                match self.setting.storage[self.nest.arrays[access.array].object] {
                    Storage::Bus { latency, .. } => latency.into(),
                    Storage::Ram(_) => CYCLES_OF_READ,
                    Storage::Registers => 0.0,
                }
            }
            Some(_) => 0.0,
            None => (f64::from(self.timing.logic(graph, node)) / f64::from(self.timing.budget().max(1))).min(2.0),
        }
    }

    /// The longest path from `from` to `to` in one iteration of the loop `id`, if there is any.
    fn between(&self, id: LoopId, from: Value, to: Value) -> Option<Path> {
        let mut reached = HashMap::from([(from, Path::EMPTY)]);
        self.walk(id, &mut reached);
        reached.get(&to).copied()
    }

    fn walk(&self, id: LoopId, reached: &mut HashMap<Value, Path>) {
        let graph = self.setting.graph;
        for &node in &graph.regions[self.nest.loops[id].region].nodes {
            if let Some(&Op::Loop(region)) = graph.other(node) {
                self.walk_through(self.nest.loop_of(region).expect("a loop of the nest"), reached);
                continue;
            }
            let paths: Vec<Path> = graph[node].inputs.iter().filter_map(|input| reached.get(input).copied()).collect();
            let Some(longest) = paths.iter().max_by(|left, right| left.cycles.total_cmp(&right.cycles)) else {
                continue;
            };
            let regroups = matches!(graph.pure(node), Some(Pure::Add | Pure::Sub | Pure::And | Pure::Or | Pure::Xor))
                || matches!(graph.other(node), Some(Op::Final | Op::Write(_)));
            let is_associative = longest.is_associative && regroups && paths.len() == 1;
            reached.entry(node).or_insert(Path { cycles: longest.cycles + self.cycles(node), is_associative });
        }
    }

    /// A path that enters a variable of an inner loop goes round that in each iteration.
    fn walk_through(&self, inner: LoopId, reached: &mut HashMap<Value, Path>) {
        let body = &self.nest.loops[inner];
        let rounds = self.inner.recurrences[inner].iter().map(|path| path.further(body.trips)).fold(0.0, f64::max);
        for variable in operands::loop_variables(self.setting.graph, body.region) {
            if let Some(&first) = reached.get(&variable.first) {
                reached.insert(variable.variable, Path { cycles: first.cycles + rounds, ..first });
            }
        }
        self.walk(inner, reached);
    }
}
