//! Finds the loops that count, but in effect never end.

use super::thresholds::ENDLESS_TRIPS;
use crate::analysis::range::Ranges;
use crate::base::logic::Scope;
use crate::ir::Graph;

/// Takes a kernel with streams to serve them for ever if a loop would last for centuries, as `for _ in 0..u64::MAX` does.
pub(crate) fn note(graph: &mut Graph) {
    if graph.tables.is_free_running || graph.tables.channels.values().all(|channel| channel.port().is_none()) {
        return;
    }
    let ranges = Ranges::of_bytes(graph);
    let is_too_long =
        |region: Scope| ranges.facts(graph, region).exact_trip_count().is_some_and(|trips| trips >= ENDLESS_TRIPS);
    let has_endless_count = graph.live_regions().any(is_too_long);
    graph.tables.is_free_running = has_endless_count;
}
