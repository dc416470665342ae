//! Chooses the memories to split into banks, and how.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::SecondaryMap;

use crate::graph::{Banking, Graph, Memory, MemoryId, MemoryKind};
use crate::logic::{Scope, Value};

const MOST_CYCLIC_BANKS: usize = 32;
const MOST_BLOCKS: u64 = 8;
/// Without a directive, a loop must save this many cycles a run to have its array dealt out to banks.
const LEAST_SAVING: u64 = 128;

pub(super) fn choose(graph: &Graph) -> SecondaryMap<MemoryId, Option<Banking>> {
    let mut accesses = BTreeMap::<MemoryId, Vec<(Scope, Vec<Value>)>>::new();
    for region in graph.live_regions() {
        graph
            .accesses(region)
            .into_iter()
            .for_each(|(memory, own)| accesses.entry(memory).or_default().push((region, own)));
    }
    let mut bankings = SecondaryMap::new();
    for (id, regions) in accesses {
        let memory = &graph.tables.memories[id];
        if matches!(memory.kind, MemoryKind::LutRam | MemoryKind::BlockRam | MemoryKind::RamPort) {
            let loops = regions.iter().filter(|(region, _)| graph.is_innermost(*region));
            let cyclic =
                loops.filter_map(|(region, own)| cyclic(graph, memory, *region, own)).max_by_key(|it| it.count);
            bankings[id] = memory.banking.or(cyclic).or_else(|| blocks(graph, memory, &regions));
        }
    }
    bankings
}

pub(super) fn fixed_bank(graph: &Graph, banking: Banking, access: Value) -> Option<u32> {
    graph.footprint(access)?.bank(banking.run, banking.count)
}

/// The cycles that `accesses` take at the ports of one memory.
fn cycles(graph: &Graph, memory: &Memory, accesses: &[Value]) -> usize {
    let stores = accesses.iter().filter(|access| graph.is_store(**access)).count();
    match memory.kind {
        MemoryKind::LutRam => stores.max((accesses.len() - stores).div_ceil(memory.ports())),
        _ => accesses.len().div_ceil(memory.ports()),
    }
}

/// The banks that let a loop make its `accesses` in one cycle, if they are copies that unrolling made.
fn cyclic(graph: &Graph, memory: &Memory, region: Scope, accesses: &[Value]) -> Option<Banking> {
    let mut copies = BTreeMap::<_, Vec<Value>>::new();
    accesses.iter().for_each(|it| copies.entry((graph.is_store(*it), &graph[*it].span)).or_default().push(*it));
    let copies = copies.into_values().max_by_key(Vec::len)?;
    let apart = copies.iter().filter_map(|copy| graph.footprint(copies[0])?.words_to(graph.footprint(*copy)?));
    // An odd stride visits all banks in turn, so only its factors of two need longer runs.
    let run = 1u64.checked_shl(apart.map(i128::trailing_zeros).min()?)?;
    let most = copies.len().next_power_of_two().min(MOST_CYCLIC_BANKS).min(1 << memory.depth.div_ceil(run).ilog2());
    let banking = Banking { run, count: cycles(graph, memory, accesses).next_power_of_two().min(most) as u32 };

    let trips = graph.regions[region].facts.trip_count.unwrap_or(0);
    let is_cheap = !memory.is_outside()
        && trips.saturating_mul(u64::from(banking.count) - 1) >= LEAST_SAVING
        && accesses.iter().all(|access| fixed_bank(graph, banking, *access).is_some());
    (banking.count > 1 && (graph.tables.unrolls || is_cheap)).then_some(banking)
}

/// Banks for a block RAM that is several tables in one, which the region with the most accesses uses side by side.
fn blocks(graph: &Graph, memory: &Memory, regions: &[(Scope, Vec<Value>)]) -> Option<Banking> {
    let (_, busiest) = regions.iter().max_by_key(|(_, accesses)| accesses.len())?;
    let banks = |banking: Banking| -> Option<BTreeSet<u32>> {
        busiest.iter().map(|it| fixed_bank(graph, banking, *it)).collect()
    };
    let words = memory.depth.next_power_of_two();
    let halves = (2..=MOST_BLOCKS.ilog2()).map(|halvings| Banking { run: words >> halvings, count: 1 << halvings });
    let tables = halves.filter(|it| it.run > 1 && banks(*it).is_some_and(|used| used.len() > it.count as usize / 2));
    // Each bank has two ports.
    let paired = tables.last().map(|Banking { run, count }| Banking { run: 2 * run, count: count / 2 });

    // Rows of any length will do if no access has to divide by it.
    let row = graph.tables.objects[memory.object].strides.first().map(|bytes| bytes / u64::from(memory.width / 8));
    let rows = row.filter(|row| *row > 0).map(|run| Banking { run, count: memory.depth.div_ceil(run) as u32 });
    let rows = rows.filter(|rows| {
        let mut all = regions.iter().flat_map(|(_, accesses)| accesses);
        u64::from(rows.count) <= MOST_BLOCKS
            && banks(*rows).is_some_and(|used| used.len() > 2)
            && all.all(|access| fixed_bank(graph, *rows, *access).is_some())
    });
    rows.or(paired).filter(|_| memory.kind == MemoryKind::BlockRam && !memory.is_bound)
}
