//! Guesses the cycles of a call, to compare two builds of one kernel.

use std::ops::Mul;

use crate::base::logic::Scope;
use crate::ir::{Graph, Op};
use crate::schedule::{Control, Schedule};

impl Schedule {
    /// The cycles of one run of `region`, if each branch is taken, each loop of unknown length has `trips` iterations,
    /// and a write is answered after `latency` cycles.
    pub(crate) fn expected_cycles(&self, graph: &Graph, region: Scope, trips: f64, latency: f64) -> f64 {
        let facts = &graph.regions[region].facts;
        if facts.expected_trips == Some(0) {
            return 0.0;
        }
        let of_levels = facts.nest.iter().map(|level| level.trip_count.map_or(trips, |it| it as f64));
        let guess = facts.expected_trips.map_or(of_levels.reduce(f64::mul).unwrap_or(trips), |it| it as f64);
        let guess = facts.trip_count.map_or(guess, |most| guess.min(most as f64));
        let runs = if graph.is_loop(region) { facts.exact_trip_count().map_or(guess, |it| it as f64) } else { 1.0 };
        let waits = waiting_fences(graph, region) as f64 * latency;
        let steps = match &self.body(region).control {
            Control::Pipeline(pipeline) => return pipeline.cycles(runs) + runs * waits,
            Control::Steps(steps) => steps,
        };
        let inner = |body: Scope| {
            let is_usual = facts.is_fallback || !graph.regions[body].facts.is_fallback;
            if is_usual { self.expected_cycles(graph, body, trips, latency) } else { 0.0 }
        };
        let mut once = waits;
        for step in steps {
            once += step.site.map_or(f64::from(1 + step.wait), |site| inner(graph.entered(site)));
        }
        let tasks = graph.entered_from(region).filter(|body| self.tasks.contains(*body));
        runs * tasks.map(inner).fold(once, f64::max)
    }
}

/// The fences of `region` that may find a write unanswered. The answer to a read is waited for anyway.
fn waiting_fences(graph: &Graph, region: Scope) -> usize {
    let nodes = &graph.regions[region].nodes;
    let may_write = |node| match graph.other(node) {
        Some(Op::Store(memory, _)) => graph.tables.memories[*memory].is_outside(),
        op => op.and_then(Op::region).is_some(),
    };
    let mut since_last_fence = nodes.iter().rev().take_while(|node| !graph.is_fence(**node));
    let mut is_writing = graph.is_loop(region) && since_last_fence.any(|node| may_write(*node));
    let mut count = 0;
    for &node in nodes {
        if graph.is_fence(node) {
            count += usize::from(std::mem::take(&mut is_writing));
        }
        is_writing |= may_write(node);
    }
    count
}
