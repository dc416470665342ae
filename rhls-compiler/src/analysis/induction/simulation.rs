//! Counts the iterations of a loop by running it, if its exit follows from constants alone.
//!
//! Rust's `1..=40` has a flag and a counter that stops, so no test shows its length. Run, it has 40 iterations, in
//! which one of its variables goes up by one.

use std::collections::{BTreeSet, HashMap};

use super::Counter;
use crate::analysis::evaluate::evaluate;
use crate::base::bits::Bits;
use crate::base::logic::{Scope, Value};
use crate::ir::Graph;
use crate::ir::operands::{self, LoopVariable};

/// These bound the time that it takes.
const MOST_TRIPS: u64 = 8192;
const MOST_NODES: usize = 32;

pub(crate) struct Simulated {
    pub(crate) trips: u64,
    /// The variables that have turned out to take equal steps.
    pub(crate) counters: Vec<Counter>,
}

pub(crate) fn simulate(graph: &Graph, body: Scope) -> Option<Simulated> {
    let again = graph.regions[body].again.filter(|again| !graph.is_ones(*again))?;
    let all: Vec<LoopVariable> = operands::loop_variables(graph, body).collect();
    let variables: Vec<LoopVariable> = steering(graph, body, &all)?.into_iter().map(|position| all[position]).collect();
    let mut values: Vec<Bits> = variables.iter().map(|it| graph.bits(it.first).cloned()).collect::<Option<_>>()?;
    let mut steps = vec![BTreeSet::new(); variables.len()];

    for trips in 1..=MOST_TRIPS {
        let mut known: HashMap<Value, Option<Bits>> =
            variables.iter().zip(&values).map(|(it, value)| (it.variable, Some(value.clone()))).collect();
        if evaluate(graph, again, &mut known)?.is_zero() {
            let counter = |(it, steps): (&LoopVariable, BTreeSet<Option<i128>>)| {
                let step = (*steps.first()?).filter(|step| steps.len() == 1 && *step != 0)?;
                Some(Counter { variable: it.variable, first: it.first, step })
            };
            return Some(Simulated { trips, counters: variables.iter().zip(steps).filter_map(counter).collect() });
        }
        for ((it, value), steps) in variables.iter().zip(&mut values).zip(&mut steps) {
            let next = evaluate(graph, it.next, &mut known)?;
            steps.insert(Bits::signed(next.width(), next.to_signed() - value.to_signed()).to_i128());
            *value = next;
        }
    }
    None
}

/// The positions of the variables that the exit follows from, and of those that follow from them alone.
fn steering(graph: &Graph, body: Scope, all: &[LoopVariable]) -> Option<BTreeSet<usize>> {
    let inputs_of = |value: Value| graph.variables_of(body, &[value], MOST_NODES);
    let mut positions = BTreeSet::new();
    let mut pending = inputs_of(graph.regions[body].again?)?;
    while let Some(position) = pending.pop() {
        if positions.insert(position) {
            pending.extend(inputs_of(all[position].next)?);
        }
    }
    let follows = |position: &usize| {
        let LoopVariable { first, next, .. } = all[*position];
        graph.bits(first).is_some()
            && inputs_of(next).is_some_and(|inputs| inputs.iter().all(|it| positions.contains(it)))
    };
    Some((0..all.len()).filter(follows).chain(positions.iter().copied()).collect())
}
