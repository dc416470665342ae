//! Splits a memory into banks, as a directive asks or as an unrolled loop needs, so that more accesses fit in a cycle.
//!
//! An access whose bank is not known goes to each under a guard. Accesses that are sure to be in different banks, such
//! as neighbours at an unknown index, share one access of each bank.
//!
//! ```text
//! x = a[i];              even = a_0[(i & 1 ? i + 1 : i) / 2];
//! y = a[i + 1];    =>    odd = a_1[(i & 1 ? i : i + 1) / 2];
//!                        x = i & 1 ? odd : even;
//!                        y = i & 1 ? even : odd;
//! ```

mod crossbar;
mod groups;
mod lanes;
mod mapping;

use std::collections::HashMap;

use cranelift_entity::SecondaryMap;

use self::groups::Groups;
pub(crate) use self::mapping::Locator;
use self::mapping::Position;
use crate::base::logic::{Scope, Value};
use crate::ir::operands::WordOperands;
use crate::ir::{Banking, Graph, Memory, MemoryId, Rebuilder, Rewrite, rebuild};

/// How each memory is to be split, if at all.
pub(crate) type Bankings = SecondaryMap<MemoryId, Option<Banking>>;

/// Splits the memories of the graph that `locator` is for.
pub(crate) fn split(locator: Locator<'_>, bankings: Bankings) -> Graph {
    let graph = locator.graph;
    let mut groups = Groups::new();
    for (id, accesses) in graph.live_regions().flat_map(|region| graph.accesses(region)) {
        if let Some(banking) = bankings[id] {
            groups::find(&locator, &graph.tables.memories[id], banking, &accesses, &mut groups);
        }
    }
    rebuild(graph, &mut Splitting { locator, bankings, groups, results: HashMap::new() })
}

struct Splitting<'a> {
    locator: Locator<'a>,
    bankings: Bankings,
    groups: Groups,
    /// The result of each access whose group has been built.
    results: HashMap<Value, Value>,
}

/// One access, with its place in the banks.
struct Request {
    guard: Value,
    bank: Value,
    index: Value,
    strobes: Value,
    /// What a store writes.
    data: Option<Value>,
}

impl Splitting<'_> {
    /// Builds all of `members` here, though some may come later in the old graph.
    fn build_group(&mut self, rebuilder: &mut Rebuilder, memory: MemoryId, banking: Banking, members: &[Value]) {
        let old = rebuilder.old;
        let banks = rebuilder.new.tables.memories[memory].banks.clone();
        let first_bank = rebuilder.new.tables.memories[banks[0]].clone();
        let requests = self.requests(rebuilder, &first_bank, banking, members);

        let graph = &mut rebuilder.new;
        let group_number = graph.tables.footprints.len();
        let words = if first_bank.is_reshaped {
            let lane = self.locator.bank(banking, members[0]);
            let footprint =
                old.footprint(members[0]).map(|element| lanes::footprint(element, banking, lane, group_number));
            lanes::access(graph, banks[0], banking.count, &requests, footprint)
        } else {
            crossbar::access(graph, &banks, &requests, crossbar::footprint(old, members, group_number))
        };
        for (&member, request) in members.iter().zip(requests) {
            self.results.insert(member, graph.choose(request.bank, &words));
        }
    }

    fn requests(&self, rebuilder: &mut Rebuilder, bank: &Memory, banking: Banking, members: &[Value]) -> Vec<Request> {
        let old = rebuilder.old;
        let mut built_early = HashMap::new();
        let mut requests = Vec::new();
        for &member in members {
            let inputs: Vec<Value> =
                old[member].inputs.iter().map(|it| rebuilder.ahead(*it, &mut built_early)).collect();
            let WordOperands { guard, index, strobes, data } = WordOperands::new(&inputs);
            let known_bank = self.locator.bank(banking, member);
            let position = position(&mut rebuilder.new, banking, bank, index, known_bank);
            requests.push(Request { guard, bank: position.bank, index: position.index, strobes, data });
        }
        // The index of an access that may overrun has a bit more.
        let graph = &mut rebuilder.new;
        let index_bits = requests.iter().map(|request| graph.width(request.index)).max().expect("a group has members");
        for request in &mut requests {
            request.index = graph.resize(request.index, index_bits);
        }
        requests
    }
}

/// As [`mapping::locate`], with less logic if the bank is known.
fn position(graph: &mut Graph, banking: Banking, bank: &Memory, index: Value, known_bank: Option<u32>) -> Position {
    let mut position = mapping::locate(graph, banking, bank, index);
    let Some(number) = known_bank else { return position };
    // A known bank that is one run needs no division.
    let is_one_run = bank.depth == banking.run;
    if is_one_run && !bank.is_outside() && !banking.run.is_power_of_two() {
        let start = u64::from(number) * banking.run;
        let within_bank = graph.add_int(index, -i128::from(start));
        position.index = graph.resize(within_bank, bank.address_width());
    }
    if banking.run == 1 && !bank.is_outside() && !banking.count.is_power_of_two() {
        let start_of_round = graph.add_int(index, -i128::from(number));
        position.index = mapping::divide_exactly(graph, start_of_round, banking.count, bank.address_width());
    }
    position.bank = graph.int_like(position.bank, number);
    position
}

impl Rewrite for Splitting<'_> {
    /// Declares the banks.
    fn begin(&mut self, rebuilder: &mut Rebuilder, region: Scope) {
        if region != Scope::TOP {
            return;
        }
        let old = rebuilder.old;
        let memories = &mut rebuilder.new.tables.memories;
        for (id, whole) in &old.tables.memories {
            let Some(banking) = self.bankings[id] else { continue };
            let mut banks: Vec<Memory> =
                (0..banking.count).map(|at| mapping::bank(old, whole, banking, at.into())).collect();
            if whole.is_reshaped {
                banks = vec![lanes::join(&whole.name, &banks)];
            }
            let bank_ids = banks.into_iter().map(|bank| memories.push(bank)).collect();
            memories[id].banks = bank_ids;
            memories[id].banking = Some(banking);
        }
    }

    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let Some(memory) = rebuilder.old.memory_of(node) else { return rebuilder.copy(node) };
        let Some(banking) = self.bankings[memory] else { return rebuilder.copy(node) };
        if !self.results.contains_key(&node) {
            let members = self.groups.get(&node).cloned().unwrap_or_else(|| [node].into());
            let waits_for_later_store = rebuilder.old.is_store(node) && members.last() != Some(&node);
            if waits_for_later_store {
                return rebuilder.new.int(0, 0);
            }
            self.build_group(rebuilder, memory, banking, &members);
        }
        self.results[&node]
    }
}
