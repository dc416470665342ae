//! Runs as much of a graph as follows from constants, to learn which effects happen, where and in what order.
//!
//! Only the values that steer the effects of interest are computed. One that depends on an argument or on memory is
//! unknown. An effect under an unknown condition is uncertain. So is all of a loop whose length is unknown, which is
//! gone through once more with unknown variables, to stand for any further iterations:
//!
//! ```text
//! for i in 0..2 { a[i] = 0; if x { b[i] = 0 } }      a[0], perhaps b[0], a[1], perhaps b[1]
//! do { a[i++] = 0 } while (i < n)                    a[0], perhaps a[?]
//! ```

mod compute;

use cranelift_entity::{EntitySet, SecondaryMap};

pub(crate) use self::compute::Known;
use crate::base::logic::{Scope, Value};
use crate::ir::layout::Layout;
use crate::ir::{Graph, Op, operands};

/// Is told of the effects that may happen, in program order.
pub(crate) trait Observer {
    /// Gives the result of `effect`, if it knows that. A loop is an effect unless it is entered.
    fn effect(&mut self, known: &mut Known, effect: Value, is_certain: bool) -> Option<u128>;

    /// Whether to rehearse the case that the loop `body` is entered, if that is not known.
    fn supposes_entry(&self, _body: Scope) -> bool {
        false
    }

    fn enter(&mut self, _site: Value) {}

    fn end_iteration(&mut self, _body: Scope) {}

    fn leave(&mut self, _site: Value) {}

    /// Whether the rest can be left out.
    fn has_seen_enough(&self) -> bool {
        false
    }
}

/// What is to be rehearsed.
pub(crate) struct Script<'a> {
    /// The effects that the observer is told of.
    pub(crate) effects: &'a [Value],
    /// The values that it looks at.
    pub(crate) values: &'a [Value],
    /// The region that is run once, as any one of its runs or iterations. It has all the effects.
    pub(crate) focus: Scope,
    /// How many iterations of each loop are run, over all its runs. The rest is uncertain.
    pub(crate) iterations: u64,
}

pub(crate) fn run(graph: &Graph, script: &Script, observer: &mut impl Observer) {
    let needed = needed(graph, script);
    let mut nodes = SecondaryMap::<Scope, Vec<Value>>::new();
    let mut entered = EntitySet::new();
    for value in graph.values().filter(|value| needed.contains(*value)) {
        entered.insert(graph[value].scope);
        if graph.other(value) != Some(&Op::Variable) {
            nodes[graph[value].scope].push(value);
        }
    }
    let mut watched = EntitySet::new();
    watched.extend(script.effects.iter().copied());
    let mut rehearsal = Rehearsal {
        graph,
        nodes: &nodes,
        entered,
        watched,
        focused: graph.outwards_from(script.focus).collect(),
        known: Known::new(Layout::of(graph).ok()),
        iterations_left: SecondaryMap::with_default(script.iterations),
        passed: Vec::new(),
        observer,
    };
    rehearsal.region(Scope::TOP, true);
}

/// The effects and values of `script`, and all that steers them.
fn needed(graph: &Graph, script: &Script) -> EntitySet<Value> {
    let (mut needed, mut entered) = (EntitySet::new(), EntitySet::new());
    let mut pending = [script.effects, script.values].concat();
    while let Some(value) = pending.pop() {
        if !needed.insert(value) {
            continue;
        }
        let scope = graph[value].scope;
        if entered.insert(scope) {
            pending.extend(graph.regions[scope].sites.iter().chain(&graph.regions[scope].again));
        }
        match graph.other(value) {
            Some(Op::Variable) => {
                pending.extend(graph.sources(scope, graph.variable_index(scope, value).expect("it is live")));
            }
            Some(op) if op.is_effect() => pending.push(operands::guard(graph, value)),
            _ => pending.extend(&graph[value].inputs),
        }
    }
    needed
}

struct Rehearsal<'a, O> {
    graph: &'a Graph,
    /// The needed nodes of each region.
    nodes: &'a SecondaryMap<Scope, Vec<Value>>,
    /// The regions that have needed nodes or variables.
    entered: EntitySet<Scope>,
    watched: EntitySet<Value>,
    /// The focus, and the loops around it.
    focused: Vec<Scope>,
    known: Known,
    iterations_left: SecondaryMap<Scope, u64>,
    /// Room for the values that go into the variables of a region.
    passed: Vec<Option<u128>>,
    observer: &'a mut O,
}

impl<O: Observer> Rehearsal<'_, O> {
    fn region(&mut self, scope: Scope, is_certain: bool) {
        let (graph, nodes) = (self.graph, self.nodes);
        for &node in &nodes[scope] {
            let result = match graph.other(node) {
                Some(op) if op.is_effect() => self.effect(node, op, is_certain),
                _ => self.known.compute(graph, node),
            };
            self.known.set(node, result);
        }
    }

    /// The result of a loop or call is 1 if it may have run.
    fn effect(&mut self, node: Value, op: &Op, is_certain: bool) -> Option<u128> {
        self.known.set_top_bit(node, None);
        let guard = self.known.get(operands::guard(self.graph, node));
        if guard == Some(0) || self.observer.has_seen_enough() {
            return None;
        }
        let is_supposed = || op.region().is_some_and(|body| self.observer.supposes_entry(body));
        let is_certain = is_certain && (guard.is_some() || is_supposed());
        let Some(body) = op.region().filter(|body| self.entered.contains(*body)) else {
            return self.watched.contains(node).then(|| self.observer.effect(&mut self.known, node, is_certain))?;
        };
        self.observer.enter(node);
        if self.focused.contains(&body) {
            self.any_iteration(body, true);
        } else if !is_certain || !self.iterate(node, body) {
            self.any_iteration(body, false);
        }
        self.observer.leave(node);
        Some(1)
    }

    /// Runs a loop or call for as long as it is certain to go on. Says whether that was to its end.
    fn iterate(&mut self, site: Value, body: Scope) -> bool {
        let region = &self.graph.regions[body];
        let mut sources = operands::initial_values(self.graph, site);
        let mut trips = 0;
        while self.iterations_left[body] > 0 && !self.observer.has_seen_enough() {
            self.iterations_left[body] -= 1;
            self.passed.extend(sources.iter().map(|source| self.known.get(*source)));
            for (&variable, value) in region.variables.iter().zip(self.passed.drain(..)) {
                self.known.set(variable, value);
            }
            self.region(body, true);
            self.observer.end_iteration(body);
            trips += 1;
            let Some(again) = region.again else { return true };
            let by_count = region.facts.exact_trip_count().map(|count| trips < count);
            match by_count.or(self.known.get(again).map(|again| again != 0)) {
                Some(true) => sources = &region.next,
                Some(false) => return true,
                None => break,
            }
        }
        false
    }

    fn any_iteration(&mut self, body: Scope, is_certain: bool) {
        for &variable in &self.graph.regions[body].variables {
            self.known.set(variable, None);
        }
        self.region(body, is_certain);
        self.observer.end_iteration(body);
    }
}
