//! The changes to loops, in their order. They come last, because they hide from the analyses what a loop counts.

use super::tune;
use crate::graph::{Graph, MemoryKind};
use crate::optimize::{self, Trial};
use crate::{Options, Schedule};

/// How often the stages of a nest are searched for smaller nests to cut.
const MOST_CUTS: u32 = 3;

struct Work<'a> {
    graph: Graph,
    watch: &'a mut dyn FnMut(&str, &Graph),
}

impl Work<'_> {
    /// Says whether the pass had anything to change.
    fn apply(&mut self, name: &str, pass: impl FnOnce(&Graph) -> Option<Graph>) -> bool {
        let Some(changed) = pass(&self.graph) else { return false };
        self.graph = changed;
        (self.watch)(name, &self.graph);
        true
    }

    fn attempt(&mut self, trial: &Trial, options: &Options) -> bool {
        self.apply(trial.name, |graph| tune::attempt(graph, trial, options))
    }
}

pub(super) fn improve(graph: Graph, options: &Options, watch: &mut dyn FnMut(&str, &Graph)) -> Graph {
    let has_bus = graph.tables.memories.values().any(|memory| memory.kind == MemoryKind::Bus);
    let fetch = |graph: &Graph| optimize::fetch::run(graph, options.memory_latency);
    // What needs no waiting at run time is tried first.
    let (mut work, fixed) = (Work { graph, watch }, &Options { schedule: Schedule::Static, ..options.clone() });
    if work.attempt(&optimize::REUSE, fixed) {
        // The words that are now loaded in front of a loop may just have been stored.
        work.apply("forward loads", |graph| Some(optimize::forward::run(graph)));
    }
    work.attempt(&optimize::BYPASS, options);
    work.apply("fetch into channels", fetch);
    while work.attempt(&optimize::FLATTEN, fixed) {}
    if has_bus || work.graph.tables.is_dataflow {
        while work.attempt(&optimize::FLATTEN, options) {}
        work.apply("peel searches", |graph| optimize::decouple::peel::run(graph, options));
        work.apply("read early", |graph| Some(optimize::early::run(graph)));
        let mut cuts = 0;
        while cuts < MOST_CUTS && work.apply("decouple", |graph| optimize::decouple::run(graph, options)) {
            work.apply("fetch into channels", fetch);
            cuts += 1;
        }
        while cuts > 0 && work.attempt(&optimize::FLATTEN, options) {}
    }
    work.attempt(&optimize::OCCASIONAL, options);
    while work.apply("wrap stages", optimize::blocks::run) {}
    work.graph
}
