//! Chooses the memories to split into banks, and how.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::SecondaryMap;

use super::frequency::Frequencies;
use super::thresholds::{LEAST_SAVING_BY_BANKS, MOST_BLOCKS, MOST_CYCLIC_BANKS, MOST_FIELDS};
use crate::base::logic::{Scope, Value};
use crate::ir::{Banking, Graph, Memory, MemoryId, MemoryKind};
use crate::spec::economy::Store;
use crate::transform::memory::banks::{Bankings, Locator};

/// The accesses of one memory in one region.
struct RegionAccesses {
    region: Scope,
    accesses: Vec<Value>,
    /// A guess at how often the region's body runs in a call.
    frequency: f64,
}

impl RegionAccesses {
    fn weight(&self) -> f64 {
        self.accesses.len() as f64 * self.frequency
    }
}

pub(super) fn choose(locator: &Locator) -> Bankings {
    let graph = locator.graph;
    let mut by_memory = BTreeMap::<MemoryId, Vec<RegionAccesses>>::new();
    let mut frequencies = Frequencies::new(graph);
    for region in graph.live_regions() {
        let frequency = frequencies.of(region);
        for (memory, accesses) in graph.accesses(region) {
            by_memory.entry(memory).or_default().push(RegionAccesses { region, accesses, frequency });
        }
    }
    let mut bankings = SecondaryMap::new();
    for (id, regions) in by_memory {
        let memory = &graph.tables.memories[id];
        if matches!(memory.kind, MemoryKind::LutRam | MemoryKind::BlockRam | MemoryKind::RamPort) {
            bankings[id] = Ram { graph, locator, memory, regions: &regions }.banking();
        }
    }
    bankings
}

/// A memory that may be split, with all its accesses.
struct Ram<'a> {
    graph: &'a Graph,
    locator: &'a Locator<'a>,
    memory: &'a Memory,
    regions: &'a [RegionAccesses],
}

impl Ram<'_> {
    /// What a directive asks for, or else the first reason to split it that applies.
    fn banking(&self) -> Option<Banking> {
        let asked = self.memory.banking.or_else(|| self.most_banks_of_any_loop(Self::cyclic_for_unrolled));
        let economy = self.graph.tables.economy;
        if economy.has_plain_accesses || economy.stores_in == Some(Store::Luts) {
            return asked;
        }
        asked
            .or_else(|| self.fields())
            .or_else(|| self.blocks())
            .or_else(|| self.most_banks_of_any_loop(Self::cyclic_if_profitable))
    }

    fn most_banks_of_any_loop(&self, wanted: fn(&Self, &RegionAccesses) -> Option<Banking>) -> Option<Banking> {
        let innermost_loops = self.regions.iter().filter(|it| self.graph.is_innermost(it.region));
        innermost_loops.filter_map(|body| wanted(self, body)).max_by_key(|banking| banking.count)
    }

    /// The cycles that `accesses` take at the ports of one memory.
    fn cycles(&self, accesses: &[Value]) -> usize {
        let ports = self.memory.ports();
        if self.memory.kind != MemoryKind::LutRam {
            return accesses.len().div_ceil(ports);
        }
        // A LUT RAM has one port for stores, beside those for loads.
        let stores = accesses.iter().filter(|access| self.graph.is_store(**access)).count();
        let loads = accesses.len() - stores;
        stores.max(loads.div_ceil(ports))
    }

    /// Banks that tell apart those of `neighbours` that are a constant distance from the first, enough for `cycles`.
    ///
    /// `a[i]`, `a[i + 3]` and `a[i + 6]` get runs of one word. `a[i]`, `a[i + 4]` and `a[i + 8]` get runs of four.
    fn cyclic(&self, neighbours: &[Value], cycles: usize) -> Option<Banking> {
        let first = self.graph.footprint(*neighbours.first()?)?;
        let distances = neighbours.iter().filter_map(|other| first.words_to(self.graph.footprint(*other)?));
        // An odd stride visits all banks in turn, so only its factors of two need longer runs.
        let factors_of_two = distances.map(i128::trailing_zeros).min()?;
        let run = 1u64.checked_shl(factors_of_two)?;

        let wanted = cycles.min(neighbours.len()).next_power_of_two();
        let most_with_a_run_each = 1 << self.memory.depth.div_ceil(run).ilog2();
        let count = wanted.min(most_with_a_run_each).min(MOST_CYCLIC_BANKS) as u32;
        (count > 1).then_some(Banking { run, count })
    }

    /// The banks that let a loop make its accesses in one cycle, if they are copies that a directive had made.
    fn cyclic_for_unrolled(&self, body: &RegionAccesses) -> Option<Banking> {
        let graph = self.graph;
        let mut copies_by_source = BTreeMap::<_, Vec<Value>>::new();
        for &access in &body.accesses {
            let span = &graph[access].span;
            if graph.tables.unrolled.contains(span) {
                copies_by_source.entry((graph.is_store(access), span)).or_default().push(access);
            }
        }
        let most_copied = copies_by_source.into_values().max_by_key(Vec::len)?;
        self.cyclic(&most_copied, self.cycles(&body.accesses))
    }

    /// Banks of the kernel's own memory that one loop gains by with no multiplexer, and that cost the others less.
    fn cyclic_if_profitable(&self, body: &RegionAccesses) -> Option<Banking> {
        if self.memory.is_outside() {
            return None;
        }
        let cycles_before = self.cycles(&body.accesses);
        let banking = self.cyclic(&body.accesses, cycles_before)?;
        let mut by_bank = BTreeMap::<u32, Vec<Value>>::new();
        for &access in &body.accesses {
            by_bank.entry(self.locator.bank(banking, access)?).or_default().push(access);
        }
        let cycles_after = by_bank.values().map(|accesses| self.cycles(accesses)).max()?;
        let gain = (cycles_before - cycles_after) as f64 * body.frequency;

        // The multiplexer behind a load of an unknown bank may cost a cycle.
        let is_slowed = |&access: &Value| !self.graph.is_store(access) && self.locator.bank(banking, access).is_none();
        let slowed_regions = self.regions.iter().filter(|region| region.accesses.iter().any(is_slowed));
        let loss: f64 = slowed_regions.map(|region| region.frequency).sum();
        (gain - loss >= LEAST_SAVING_BY_BANKS).then_some(banking)
    }

    /// A bank for each word of a struct, if a loop needs more ports and each access is of a known field.
    fn fields(&self) -> Option<Banking> {
        let object = &self.graph.tables.objects[self.memory.object];
        let words = (object.strides.last()? * self.memory.depth).checked_div(object.size?)?;
        let banking = Banking { run: 1, count: u32::try_from(words).ok()? };
        let is_short_of_ports = |it: &RegionAccesses| self.graph.is_loop(it.region) && self.cycles(&it.accesses) > 1;
        let is_known = |access: &Value| self.locator.bank(banking, *access).is_some();
        let suits = !self.memory.is_outside() && !self.memory.is_bound && (2..=MOST_FIELDS).contains(&words);
        let all_known = || self.regions.iter().flat_map(|region| &region.accesses).all(is_known);
        (suits && self.regions.iter().any(is_short_of_ports) && all_known()).then_some(banking)
    }

    /// Banks for a block RAM that is several tables in one, which the busiest region reads side by side.
    fn blocks(&self) -> Option<Banking> {
        if self.memory.kind != MemoryKind::BlockRam || self.memory.is_bound {
            return None;
        }
        let busiest = self.regions.iter().max_by(|left, right| left.weight().total_cmp(&right.weight()))?;
        let loads: Vec<Value> =
            busiest.accesses.iter().copied().filter(|access| !self.graph.is_store(*access)).collect();
        self.bank_for_each_row(&loads).or_else(|| self.power_of_two_blocks(&loads))
    }

    /// Rows of any length will do if no access has to divide by it.
    fn bank_for_each_row(&self, loads: &[Value]) -> Option<Banking> {
        let object = &self.graph.tables.objects[self.memory.object];
        let row_bytes = *object.strides.first()?;
        let rows = object.size?.checked_div(row_bytes)?;
        if rows == 0 || rows > MOST_BLOCKS {
            return None;
        }
        let banking = Banking { run: self.memory.depth.div_ceil(rows), count: rows as u32 };
        // One RAM serves two rows at once.
        if self.banks_used(banking, loads)? <= 2 {
            return None;
        }
        let mut all_accesses = self.regions.iter().flat_map(|region| &region.accesses);
        all_accesses.all(|access| self.locator.bank(banking, *access).is_some()).then_some(banking)
    }

    /// Cuts the memory into eight or four tables, if `loads` read more than half of them.
    fn power_of_two_blocks(&self, loads: &[Value]) -> Option<Banking> {
        let words = self.memory.depth.next_power_of_two();
        for halvings in (2..=MOST_BLOCKS.ilog2()).rev() {
            let tables = Banking { run: words >> halvings, count: 1 << halvings };
            if tables.run > 1 && self.banks_used(tables, loads).is_some_and(|used| used > tables.count as usize / 2) {
                // Each bank has two ports, and so takes two tables.
                return Some(Banking { run: 2 * tables.run, count: tables.count / 2 });
            }
        }
        None
    }

    /// How many banks `accesses` use, if that of each is known.
    fn banks_used(&self, banking: Banking, accesses: &[Value]) -> Option<usize> {
        let mut banks = BTreeSet::new();
        for &access in accesses {
            banks.insert(self.locator.bank(banking, access)?);
        }
        Some(banks.len())
    }
}
