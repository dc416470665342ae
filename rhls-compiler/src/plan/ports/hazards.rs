//! Finds which orders between a port's reads and writes its AXI adapter has to keep. Each takes a table of the accesses
//! that are under way, and most kernels need neither.

use crate::base::logic::{Scope, Value};
use crate::ir::{Graph, MemoryId, Op, operands};
use crate::schedule::Schedule;

/// A port with more pairs of a load and a store keeps both orders.
const MOST_PAIRS: usize = 4096;
/// More writes than the largest adapter can have under way: 512 bursts of 256 beats of 128 bytes.
const WRITES_SURELY_CONFIRMED: u64 = 1 << 25;

#[derive(Clone, Copy)]
pub(crate) struct Hazards {
    /// A read may be of a word whose write is still under way.
    pub(crate) read_after_write: bool,
    /// A write may be made while a read has yet to be answered.
    pub(crate) write_after_read: bool,
}

impl Hazards {
    pub(crate) fn of(graph: &Graph, schedule: &Schedule, port: MemoryId) -> Self {
        let accesses = graph.operations().filter(|(_, op)| op.memory() == Some(port)).map(|(node, _)| node);
        let (stores, loads): (Vec<Value>, Vec<Value>) = accesses.partition(|access| graph.is_store(*access));
        // Where tasks run side by side, the graph's order is not that of time.
        let is_simple = schedule.tasks.is_empty() && stores.len() * loads.len() <= MOST_PAIRS;
        let any_pair = |test: &dyn Fn(Value, Value) -> bool| {
            loads.iter().any(|load| stores.iter().any(|store| !is_simple || test(*load, *store)))
        };
        Self {
            read_after_write: any_pair(&|load, store| may_read_back(graph, load, store)),
            write_after_read: any_pair(&|load, store| may_be_unanswered(graph, schedule, load, store)),
        }
    }
}

/// In `for (i) a[i] += 3`, each word is read before it is written, and never again.
fn may_read_back(graph: &Graph, load: Value, store: Value) -> bool {
    // Any other region may be entered more than once in a call.
    let is_entered_once =
        |region: Scope| region == Scope::TOP || graph.is_loop(region) && graph.regions[region].parent == Scope::TOP;
    let region = graph[load].scope;
    if !is_entered_once(region) || !is_entered_once(graph[store].scope) {
        return true;
    }
    if region != graph[store].scope {
        return store < load;
    }
    let in_same_run = store < load && graph.may_meet(graph.footprint_id(store), graph.footprint_id(load));
    let was_reordered = !graph.regions[region].facts.overtaken.is_empty();
    in_same_run || was_reordered || graph.is_loop(region) && may_read_in_later_iteration(graph, load, store)
}

/// An address that goes round all 32 bits meets the old writes again, but only long after they have been confirmed.
fn may_read_in_later_iteration(graph: &Graph, load: Value, store: Value) -> bool {
    let is_always_made = graph.is_ones(operands::guard(graph, store));
    graph.distance(store, load).is_some_and(|iterations| !is_always_made || iterations < WRITES_SURELY_CONFIRMED)
}

/// A task waits for each word in the step that finishes its load, and no load is under way when its region ends.
fn may_be_unanswered(graph: &Graph, schedule: &Schedule, load: Value, store: Value) -> bool {
    if matches!(graph.other(load), Some(Op::Fetch(..))) {
        return true;
    }
    if graph[load].scope != graph[store].scope {
        return false;
    }
    let (read, write) = (schedule.slot(graph, load), schedule.slot(graph, store));
    let is_pipeline = schedule.body(graph[load].scope).pipeline().is_some();
    write.start < read.finish && (is_pipeline || read.start <= write.start)
}
