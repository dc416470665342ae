//! The policy of the compiler: which transformation is made where, and which ports and adapters a kernel gets.

mod banks;
mod baseline;
pub(crate) mod budget;
pub(crate) mod calls;
mod changes;
pub(crate) mod clock;
mod depths;
pub(crate) mod effect;
pub(crate) mod endless;
pub(crate) mod fit;
mod frequency;
mod inline;
mod interleave;
pub(crate) mod limits;
pub(crate) mod manager;
mod nests;
pub(crate) mod outer_pipelines;
pub(crate) mod overlap;
pub(crate) mod passes;
mod pools;
pub(crate) mod ports;
pub(crate) mod processes;
mod products;
mod roll;
pub(crate) mod settle;
mod stages;
pub(crate) mod stated_depths;
mod tables;
pub(crate) mod thresholds;
mod trials;
mod unroll;
mod work;

use crate::base::logic::Scope;
use crate::ir::Graph;
use crate::schedule::Schedule;
use crate::spec::Options;

pub(crate) fn schedule(graph: &Graph, options: &Options) -> Schedule {
    schedule_regions(graph, graph.live_regions(), options)
}

/// A schedule that has bodies for `regions` only.
fn schedule_regions(graph: &Graph, regions: impl Iterator<Item = Scope>, options: &Options) -> Schedule {
    let mut policy = thresholds::SCHEDULING;
    if graph.tables.economy.has_slow_units {
        policy.least_speedup_by_units = f64::INFINITY;
    }
    crate::schedule::run(graph, regions, options, policy)
}
