//! Sorts the variables of a loop by how a group of iterations can work them out.

use std::collections::BTreeSet;

use crate::analysis::induction;
use crate::analysis::induction::is_pointer;
use crate::base::bits::Bits;
use crate::base::logic::{Pure, Scope, Value};
use crate::ir::Graph;
use crate::ir::operands::{self, LoopVariable};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Carried {
    /// Each lane has it at a constant distance.
    Counter { step: i128, is_pointer: bool },
    /// It only collects values, so each lane collects its own, and a tree combines those.
    Reduction(Combiner),
    /// Each lane hands it to the next, which does not need it for its own. `previous = a[i]` is one.
    Delay,
    /// Each lane must wait for the one before.
    Recurrence,
}

/// An operation whose operands may be regrouped and reordered.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Combiner {
    Sum,
    And,
    Or,
    Xor,
    Least { signed: bool },
    Greatest { signed: bool },
}

const COMBINERS: [Combiner; 8] = [
    Combiner::Sum,
    Combiner::And,
    Combiner::Or,
    Combiner::Xor,
    Combiner::Least { signed: false },
    Combiner::Least { signed: true },
    Combiner::Greatest { signed: false },
    Combiner::Greatest { signed: true },
];

/// What each variable of the loop `body` is. `leaving` are the values that are used after it.
pub(super) fn sort(graph: &Graph, body: Scope, leaving: &[Value]) -> Vec<Carried> {
    let variables: Vec<LoopVariable> = operands::loop_variables(graph, body).collect();
    let sort_one = |&LoopVariable { variable, next, .. }: &LoopVariable| {
        if let Some(counter) = induction::counters(graph, body).find(|counter| counter.variable == variable) {
            return Carried::Counter { step: counter.step, is_pointer: is_pointer(graph, variable) };
        }
        let dependents = dependents(graph, variable);
        if !dependents.contains(&next) {
            return Carried::Delay;
        }
        let feeds_another = variables.iter().any(|it| it.variable != variable && dependents.contains(&it.next));
        let part_leaves = leaving.iter().any(|value| *value != next && dependents.contains(value));
        let is_all_that_uses_it = |combiner: &Combiner| {
            let mut update = Update { graph, combiner: *combiner, dependents: &dependents, nodes: [variable].into() };
            update.collects(next) && update.nodes == dependents
        };
        match COMBINERS.into_iter().find(is_all_that_uses_it) {
            Some(combiner) if !feeds_another && !part_leaves => Carried::Reduction(combiner),
            _ => Carried::Recurrence,
        }
    };
    variables.iter().map(sort_one).collect()
}

/// `variable`, and the nodes that are computed from it within an iteration.
fn dependents(graph: &Graph, variable: Value) -> BTreeSet<Value> {
    let mut found = BTreeSet::from([variable]);
    for &node in &graph.regions[graph[variable].scope].nodes {
        if graph[node].inputs.iter().any(|input| found.contains(input)) {
            found.insert(node);
        }
    }
    found
}

/// The way from a variable to its next value.
struct Update<'a> {
    graph: &'a Graph,
    combiner: Combiner,
    dependents: &'a BTreeSet<Value>,
    /// Those that have been found to be on it.
    nodes: BTreeSet<Value>,
}

impl Update<'_> {
    /// Whether `value` is the variable, combined with values that do not depend on it. Conditions may choose which.
    fn collects(&mut self, value: Value) -> bool {
        if self.nodes.contains(&value) {
            return true;
        }
        let graph = self.graph;
        let is_free = |value: Value| !self.dependents.contains(&value);
        let collects = match (graph.pure(value), &graph[value].inputs[..]) {
            (Some(Pure::Select), &[condition, then, otherwise]) if is_free(condition) => {
                self.collects(then) && self.collects(otherwise)
            }
            (Some(Pure::Select), &[condition, then, otherwise]) => {
                let is_extreme = self.is_extreme(condition, then, otherwise) && self.one_collects(then, otherwise);
                self.nodes.insert(condition);
                is_extreme
            }
            (Some(Pure::Sub), &[left, right]) => {
                self.combiner == Combiner::Sum && is_free(right) && self.collects(left)
            }
            (Some(op), &[left, right]) => self.combiner.op().as_ref() == Some(op) && self.one_collects(left, right),
            _ => false,
        };
        if collects {
            self.nodes.insert(value);
        }
        collects
    }

    fn one_collects(&mut self, left: Value, right: Value) -> bool {
        match (self.dependents.contains(&left), self.dependents.contains(&right)) {
            (true, false) => self.collects(left),
            (false, true) => self.collects(right),
            _ => false,
        }
    }

    /// Whether `condition ? then : otherwise` is the combiner.
    fn is_extreme(&self, condition: Value, then: Value, otherwise: Value) -> bool {
        let (signed, sides) = match self.combiner {
            Combiner::Least { signed } => (signed, [then, otherwise]),
            Combiner::Greatest { signed } => (signed, [otherwise, then]),
            _ => return false,
        };
        self.graph.operands(condition, if signed { &Pure::Slt } else { &Pure::Ult }) == Some(sides)
    }
}

impl Combiner {
    fn op(self) -> Option<Pure> {
        match self {
            Self::Sum => Some(Pure::Add),
            Self::And => Some(Pure::And),
            Self::Or => Some(Pure::Or),
            Self::Xor => Some(Pure::Xor),
            Self::Least { .. } | Self::Greatest { .. } => None,
        }
    }

    /// The value that changes no other.
    pub(super) fn identity(self, width: u32) -> Bits {
        let most_negative = Bits::zero(width - 1).concat(&Bits::ones(1));
        match self {
            Self::Sum | Self::Or | Self::Xor | Self::Greatest { signed: false } => Bits::zero(width),
            Self::And | Self::Least { signed: false } => Bits::ones(width),
            Self::Greatest { signed: true } => most_negative,
            Self::Least { signed: true } => most_negative.not(),
        }
    }

    /// All of `values`, as a balanced tree.
    pub(super) fn combine(self, graph: &mut Graph, values: &[Value]) -> Value {
        if let [only] = values {
            return *only;
        }
        let (first, second) = values.split_at(values.len() / 2);
        let (left, right) = (self.combine(graph, first), self.combine(graph, second));
        let takes_left = match self {
            Self::Least { signed } => graph.less(signed, left, right),
            Self::Greatest { signed } => graph.less(signed, right, left),
            _ => return graph.reduce(&self.op().expect("it is one operation"), &[left, right]),
        };
        graph.select(takes_left, left, right)
    }
}
