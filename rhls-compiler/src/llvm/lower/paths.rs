//! The conditions under which the nodes of an acyclic control-flow graph run, and the values that arrive at each.
//!
//! A node's condition is relative to its immediate dominator, so a guard is a short conjunction, and code after an
//! `if` has the guard of the code before it.

use std::collections::{HashMap, HashSet};

use crate::base::logic::Value;
use crate::ir::Graph;

/// What the phis at the end of an edge take. An undefined value is none.
pub(super) type Passed = Vec<Option<Value>>;

struct Arrival {
    from: usize,
    /// Given that `from` runs.
    condition: Value,
    values: Passed,
}

/// Nodes are numbered so that edges lead upwards, from node 0.
pub(super) struct Paths {
    successors: Vec<Vec<usize>>,
    dominators: Vec<usize>,
    post_dominators: Vec<usize>,
    arrivals: Vec<Vec<Arrival>>,
    /// For each node entered so far, whether it runs given that its dominator does.
    relative: Vec<Value>,
    guards: Vec<Value>,
}

/// The nearest common ancestor in a tree, where `is_deeper` orders any node against its ancestors.
fn meet(parents: &[usize], is_deeper: fn(&usize, &usize) -> bool, mut left: usize, mut right: usize) -> usize {
    while left != right {
        if is_deeper(&left, &right) { left = parents[left] } else { right = parents[right] }
    }
    left
}

impl Paths {
    pub(super) fn new(successors: Vec<Vec<usize>>, always: Value) -> Self {
        let count = successors.len();
        let (mut dominators, mut seen) = (vec![0; count], vec![false; count]);
        for (from, targets) in successors.iter().enumerate() {
            for &to in targets {
                let is_join = std::mem::replace(&mut seen[to], true);
                dominators[to] = if is_join { meet(&dominators, usize::gt, dominators[to], from) } else { from };
            }
        }
        let mut post_dominators = vec![count; count];
        for (from, targets) in successors.iter().enumerate().rev() {
            let common = targets.iter().copied().reduce(|left, right| meet(&post_dominators, usize::lt, left, right));
            post_dominators[from] = common.unwrap_or(count);
        }
        let arrivals = std::iter::repeat_with(Vec::new).take(count).collect();
        Self { successors, dominators, post_dominators, arrivals, relative: vec![always], guards: vec![always] }
    }

    pub(super) fn add_edge(&mut self, from: usize, to: usize, condition: Value, values: Passed) {
        self.arrivals[to].push(Arrival { from, condition, values });
    }

    /// The guard and the phis of the next node, all of whose incoming edges have been added.
    pub(super) fn enter(&mut self, graph: &mut Graph, node: usize) -> (Value, Passed) {
        let dominator = self.dominators[node];
        let relative = if self.post_dominators[dominator] == node {
            graph.flag(true)
        } else {
            let conditions: Vec<Value> = self.conditions(graph, node, None).into_iter().map(|it| it.0).collect();
            graph.any(&conditions)
        };
        self.relative.push(relative);
        self.guards.push(graph.and(self.guards[dominator], relative));
        (self.guards[node], self.merge(graph, node))
    }

    fn merge(&self, graph: &mut Graph, node: usize) -> Passed {
        let arrivals = &self.arrivals[node];
        if arrivals.len() == 1 || arrivals[0].values.is_empty() {
            return arrivals[0].values.clone();
        }
        let conditions = self.conditions(graph, node, Some(&self.leading_to(node)));
        let mut arms: Vec<_> = conditions.into_iter().zip(arrivals).collect();
        // A choice between two values tests the first condition only.
        arms.sort_by_key(|((_, terms), _)| *terms);
        let phi = |at: usize| {
            let defined = arms.iter().filter_map(|((condition, _), arrival)| Some((*condition, arrival.values[at]?)));
            let defined: Vec<_> = defined.collect();
            let width = graph.width(defined.first()?.1);
            Some(graph.one_hot(width, &defined))
        };
        (0..arrivals[0].values.len()).map(phi).collect()
    }

    /// `node`, and the nodes from its dominator on that have a path to it.
    fn leading_to(&self, node: usize) -> HashSet<usize> {
        let (mut found, mut pending) = (HashSet::new(), vec![node]);
        while let Some(next) = pending.pop() {
            if found.insert(next) && next != self.dominators[node] {
                pending.extend(self.arrivals[next].iter().map(|arrival| arrival.from));
            }
        }
        found
    }

    /// For each edge into `node`, whether it is taken given that the dominator runs, and how many terms that has.
    ///
    /// Where control is known to stay `within` some nodes, a branch whose other ways leave them needs no term.
    fn conditions(&self, graph: &mut Graph, node: usize, within: Option<&HashSet<usize>>) -> Vec<(Value, usize)> {
        let is_forced = |from: usize, to: usize| {
            within.is_some_and(|nodes| self.successors[from].iter().all(|other| *other == to || !nodes.contains(other)))
        };
        let mut known = HashMap::from([(self.dominators[node], (graph.flag(true), 0))]);
        let mut extend = |(earlier, terms): (Value, usize), term: Value, is_forced: bool| {
            if is_forced || graph.is_ones(term) { (earlier, terms) } else { (graph.and(earlier, term), terms + 1) }
        };
        let condition = |arrival: &Arrival| {
            let ancestors = std::iter::successors(Some(arrival.from), |step| Some(self.dominators[*step]));
            let unknown: Vec<usize> = ancestors.take_while(|step| !known.contains_key(step)).collect();
            for step in unknown.into_iter().rev() {
                let forced = matches!(&self.arrivals[step][..], [only] if is_forced(only.from, step));
                known.insert(step, extend(known[&self.dominators[step]], self.relative[step], forced));
            }
            extend(known[&arrival.from], arrival.condition, is_forced(arrival.from, node))
        };
        self.arrivals[node].iter().map(condition).collect()
    }
}
