//! What must wait for code that runs beside it.

use std::collections::{BTreeSet, HashSet};

use cranelift_entity::SecondaryMap;

use super::effects::Effects;
use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, Op};

/// What each region touches, counting those that it enters.
pub(crate) struct Reach {
    pub(crate) effects: SecondaryMap<Scope, Effects>,
    /// The values from outside that it uses.
    pub(crate) captures: SecondaryMap<Scope, BTreeSet<Value>>,
}

impl Reach {
    pub(crate) fn of(graph: &Graph) -> Self {
        let mut reach = Self { effects: Effects::of(graph), captures: SecondaryMap::new() };
        reach.find_captures(graph, Scope::TOP);
        reach
    }

    pub(crate) fn of_node(&self, graph: &Graph, node: Value) -> Effects {
        Effects::of_node(graph, node, &self.effects)
    }

    fn find_captures(&mut self, graph: &Graph, scope: Scope) {
        let region = &graph.regions[scope];
        let mut used = BTreeSet::new();
        used.extend(region.next.iter().chain(&region.again));
        for &node in region.nodes.iter().filter(|node| graph.other(**node) != Some(&Op::Final)) {
            used.extend(&graph[node].inputs);
            if let Some(body) = graph.first_entered(node) {
                self.find_captures(graph, body);
            }
            if let Some(body) = graph.other(node).and_then(Op::region) {
                used.extend(&self.captures[body]);
            }
        }
        used.retain(|value| graph[*value].scope != scope && graph.bits(*value).is_none());
        self.captures[scope] = used;
    }
}

/// Consecutive nodes of a region that are imagined to be still running. The later nodes are shown to it in order.
pub(crate) struct Running<'a> {
    graph: &'a Graph,
    reach: &'a Reach,
    effects: Effects,
    /// The values that are not there until it has ended.
    results: HashSet<Value>,
}

impl<'a> Running<'a> {
    pub(crate) fn new(graph: &'a Graph, reach: &'a Reach, first: Value) -> Self {
        Self { graph, reach, effects: reach.of_node(graph, first), results: HashSet::from([first]) }
    }

    fn uses_result(&self, node: Value) -> bool {
        let is_result = |value: &Value| self.results.contains(value);
        let entered = self.graph.other(node).and_then(Op::region);
        let captures_result = entered.is_some_and(|body| self.reach.captures[body].iter().any(is_result));
        captures_result || self.graph[node].inputs.iter().any(is_result)
    }

    /// Makes `node` part of what is running.
    pub(crate) fn add(&mut self, node: Value) {
        if self.graph.other(node).is_some_and(Op::is_effect) || self.uses_result(node) {
            self.effects.add(self.graph, node, &self.reach.effects);
            self.results.insert(node);
        }
    }

    /// Whether `node` is a later stage of a nest that has begun.
    pub(crate) fn feeds_stage(&self, node: Value) -> bool {
        let pops = self.reach.of_node(self.graph, node).pops;
        pops.intersection(&self.effects.pushes).any(|channel| self.graph.tables.channels[*channel].is_added())
    }

    /// Whether `node` is an effect that cannot happen yet.
    pub(crate) fn holds_up(&mut self, node: Value) -> bool {
        if !self.graph.other(node).is_some_and(Op::is_effect) {
            self.add(node);
            return false;
        }
        self.uses_result(node) || self.effects.clash(self.graph, &self.reach.of_node(self.graph, node)).is_some()
    }
}
