//! Chooses the memories to split into banks, and how.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::SecondaryMap;

use crate::analysis::range::Ranges;
use crate::graph::{Banking, Graph, Memory, MemoryId, MemoryKind};
use crate::logic::{Scope, Value};

const MOST_CYCLIC_BANKS: usize = 32;
const MOST_BLOCKS: u64 = 8;
/// Without a directive, dealing an array out to banks must save this many cycles of a call.
const LEAST_SAVING: f64 = 128.0;

/// The accesses of one memory in one region.
struct Uses {
    region: Scope,
    accesses: Vec<Value>,
    /// A guess at how often they happen in a call.
    runs: f64,
}

impl Uses {
    fn weight(&self) -> f64 {
        self.accesses.len() as f64 * self.runs
    }
}

pub(super) fn choose(locator: &Locator) -> SecondaryMap<MemoryId, Option<Banking>> {
    let graph = locator.graph;
    let (mut uses, mut known) = (BTreeMap::<MemoryId, Vec<Uses>>::new(), SecondaryMap::new());
    for region in graph.live_regions() {
        let runs = runs(graph, region, &mut known);
        for (memory, accesses) in graph.accesses(region) {
            uses.entry(memory).or_default().push(Uses { region, accesses, runs });
        }
    }
    let mut bankings = SecondaryMap::new();
    for (id, uses) in uses {
        let memory = &graph.tables.memories[id];
        if matches!(memory.kind, MemoryKind::LutRam | MemoryKind::BlockRam | MemoryKind::RamPort) {
            let loops = || uses.iter().filter(|own| graph.is_innermost(own.region));
            let largest = |banking: &Banking| banking.count;
            let for_copies = || loops().filter_map(|own| for_copies(graph, memory, &own.accesses)).max_by_key(largest);
            let for_free = || loops().filter_map(|own| for_free(locator, memory, own, &uses)).max_by_key(largest);
            bankings[id] =
                memory.banking.or_else(for_copies).or_else(|| blocks(locator, memory, &uses)).or_else(for_free);
        }
    }
    bankings
}

fn runs(graph: &Graph, region: Scope, known: &mut SecondaryMap<Scope, Option<f64>>) -> f64 {
    const LONGEST_BELIEVED: u64 = 4096;
    if known[region].is_none() {
        let (facts, sites) = (&graph.regions[region].facts, &graph.regions[region].sites);
        let likely = facts.trip_count.filter(|most| facts.is_counted || *most <= LONGEST_BELIEVED);
        let trips = if graph.is_loop(region) { likely.unwrap_or(16) } else { 1 };
        let entries: f64 = sites.iter().map(|site| runs(graph, graph[*site].scope, known)).sum();
        known[region] = Some(entries.max(1.0) * trips as f64);
    }
    known[region].expect("just found")
}

/// Tells the bank of an access.
pub(super) struct Locator<'a> {
    pub(super) graph: &'a Graph,
    ranges: OnceCell<Ranges>,
}

impl<'a> Locator<'a> {
    pub(super) fn new(graph: &'a Graph) -> Self {
        Self { graph, ranges: OnceCell::new() }
    }

    /// The bank of `access`, if it is always the same.
    pub(super) fn bank(&self, banking: Banking, access: Value) -> Option<u32> {
        let graph = self.graph;
        graph.footprint(access).and_then(|footprint| footprint.bank(banking.run, banking.count)).or_else(|| {
            // More may be known of the index by now than was of the address.
            let ranges = self.ranges.get_or_init(|| Ranges::of(graph));
            let index = ranges.read(graph, false, graph[access].inputs[1]);
            let [low, high] = [index.low, index.high].map(|word| word / i128::from(banking.run));
            (low == high).then(|| (low % i128::from(banking.count)) as u32)
        })
    }
}

/// The cycles that `accesses` take at the ports of one memory.
fn cycles(graph: &Graph, memory: &Memory, accesses: &[Value]) -> usize {
    let stores = accesses.iter().filter(|access| graph.is_store(**access)).count();
    match memory.kind {
        MemoryKind::LutRam => stores.max((accesses.len() - stores).div_ceil(memory.ports())),
        _ => accesses.len().div_ceil(memory.ports()),
    }
}

/// Banks that tell apart those of `neighbours` that are a constant distance from the first, enough for `cycles`.
fn cyclic(graph: &Graph, memory: &Memory, neighbours: &[Value], cycles: usize) -> Option<Banking> {
    let apart =
        neighbours.iter().filter_map(|other| graph.footprint(neighbours[0])?.words_to(graph.footprint(*other)?));
    // An odd stride visits all banks in turn, so only its factors of two need longer runs.
    let run = 1u64.checked_shl(apart.map(i128::trailing_zeros).min()?)?;
    let most = neighbours.len().next_power_of_two().min(MOST_CYCLIC_BANKS).min(1 << memory.depth.div_ceil(run).ilog2());
    Some(Banking { run, count: cycles.next_power_of_two().min(most) as u32 }).filter(|banking| banking.count > 1)
}

/// The banks that let a loop make its `accesses` in one cycle, if they are copies that a directive had made.
fn for_copies(graph: &Graph, memory: &Memory, accesses: &[Value]) -> Option<Banking> {
    let mut copies = BTreeMap::<_, Vec<Value>>::new();
    accesses.iter().for_each(|it| copies.entry((graph.is_store(*it), &graph[*it].span)).or_default().push(*it));
    let copies = copies.into_values().max_by_key(Vec::len).filter(|_| graph.tables.unrolls)?;
    cyclic(graph, memory, &copies, cycles(graph, memory, accesses))
}

/// Banks of the kernel's own memory that one loop gains by with no multiplexer, and that cost the others less.
fn for_free(locator: &Locator, memory: &Memory, own: &Uses, all: &[Uses]) -> Option<Banking> {
    let graph = locator.graph;
    let before = cycles(graph, memory, &own.accesses);
    let banking = cyclic(graph, memory, &own.accesses, before).filter(|_| !memory.is_outside())?;
    let mut banks = BTreeMap::<u32, Vec<Value>>::new();
    for &access in &own.accesses {
        banks.entry(locator.bank(banking, access)?).or_default().push(access);
    }
    let after = banks.values().map(|accesses| cycles(graph, memory, accesses)).max()?;
    // The multiplexer behind a load of an unknown bank may cost a cycle.
    let is_slowed = |access: &Value| !graph.is_store(*access) && locator.bank(banking, *access).is_none();
    let loss: f64 = all.iter().filter(|other| other.accesses.iter().any(is_slowed)).map(|other| other.runs).sum();
    ((before - after) as f64 * own.runs - loss >= LEAST_SAVING).then_some(banking)
}

/// Banks for a block RAM that is several tables in one, which the busiest region reads side by side.
fn blocks(locator: &Locator, memory: &Memory, uses: &[Uses]) -> Option<Banking> {
    let graph = locator.graph;
    let busiest = uses.iter().max_by(|left, right| left.weight().total_cmp(&right.weight()))?;
    let busiest: Vec<Value> = busiest.accesses.iter().copied().filter(|access| !graph.is_store(*access)).collect();
    let banks =
        |banking: Banking| -> Option<BTreeSet<u32>> { busiest.iter().map(|it| locator.bank(banking, *it)).collect() };
    let words = memory.depth.next_power_of_two();
    let halves = (2..=MOST_BLOCKS.ilog2()).map(|halvings| Banking { run: words >> halvings, count: 1 << halvings });
    let tables =
        halves.rev().find(|it| it.run > 1 && banks(*it).is_some_and(|used| used.len() > it.count as usize / 2));
    // Each bank has two ports.
    let paired = tables.map(|Banking { run, count }| Banking { run: 2 * run, count: count / 2 });

    // Rows of any length will do if no access has to divide by it.
    let object = &graph.tables.objects[memory.object];
    let count =
        object.size.zip(object.strides.first()).and_then(|(size, row)| size.checked_div(*row)).filter(|it| *it > 0);
    let rows = count.map(|count| Banking { run: memory.depth.div_ceil(count), count: count as u32 });
    let rows = rows.filter(|rows| {
        let mut all = uses.iter().flat_map(|own| &own.accesses);
        u64::from(rows.count) <= MOST_BLOCKS
            && banks(*rows).is_some_and(|used| used.len() > 2)
            && all.all(|access| locator.bank(*rows, *access).is_some())
    });
    rows.or(paired).filter(|_| memory.kind == MemoryKind::BlockRam && !memory.is_bound)
}
