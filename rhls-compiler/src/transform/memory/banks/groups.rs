//! Finds the accesses of a split memory that can be made as one. Loads join the first of their group, and stores the
//! last.
//!
//! With four cyclic banks, `a[i]`, `a[i + 1]` and `a[i + 2]` are in three different ones whatever `i` is, so they are a
//! group. `a[i + 4]` is in the bank of `a[i]`, and starts another.

use std::collections::HashMap;
use std::sync::Arc;

use super::mapping::Locator;
use crate::base::logic::Value;
use crate::ir::{Banking, Graph, Memory, Op};

/// The most logic that is computed early so that a load can join those before it.
const MOST_GATES: usize = 64;
/// How many accesses are searched for those that can join one.
const WINDOW: usize = 128;

/// The members of each access's group, in order.
pub(super) type Groups = HashMap<Value, Arc<[Value]>>;

/// `accesses` are those of `memory` in one region.
pub(super) fn find(locator: &Locator, memory: &Memory, banking: Banking, accesses: &[Value], groups: &mut Groups) {
    if memory.is_volatile {
        return;
    }
    let graph = locator.graph;
    let region = &graph.regions[graph[accesses[0]].scope];
    let is_barrier = |node: &Value| graph.other(*node).and_then(Op::region).is_some() || graph.is_fence(*node);
    let barriers: Vec<Value> = region.nodes.iter().copied().filter(is_barrier).collect();

    for (at, &first) in accesses.iter().enumerate() {
        let known_bank = locator.bank(banking, first);
        // An access of an unknown lane is not sure to share its word. One of a known bank needs no other's port.
        let gains_by_group = if memory.is_reshaped { known_bank.is_some() } else { known_bank.is_none() };
        if groups.contains_key(&first) || !gains_by_group {
            continue;
        }
        let mut group = Group {
            graph,
            banking,
            first,
            first_lane: known_bank,
            rest_of_region: &accesses[at..],
            members: vec![first],
            bank_offsets: vec![0],
            skipped: Vec::new(),
        };
        let next_barrier = barriers.iter().copied().find(|barrier| *barrier > first);
        for &next in accesses[at + 1..].iter().take(WINDOW) {
            if next_barrier.is_some_and(|barrier| barrier <= next) {
                break;
            }
            let has_joined = !groups.contains_key(&next) && group.try_add(next);
            if !has_joined {
                group.skipped.push(next);
            }
        }
        let members: Arc<[Value]> = group.members.into();
        for &member in members.iter() {
            groups.insert(member, members.clone());
        }
    }
}

/// A group that is being gathered.
struct Group<'a> {
    graph: &'a Graph,
    banking: Banking,
    first: Value,
    /// The lane of the first member, if the memory is reshaped.
    first_lane: Option<u32>,
    /// The accesses of the memory from the first member on.
    rest_of_region: &'a [Value],
    members: Vec<Value>,
    /// How many banks each member is past the first.
    bank_offsets: Vec<i128>,
    /// The accesses since the first member that have not joined.
    skipped: Vec<Value>,
}

impl Group<'_> {
    fn try_add(&mut self, access: Value) -> bool {
        let is_store = self.graph.is_store(access);
        if is_store != self.graph.is_store(self.first) {
            return false;
        }
        let Some(offset) = self.bank_offset(access) else { return false };
        if self.bank_offsets.contains(&offset) {
            return false;
        }
        let can_move = if is_store { self.can_sink_stores() } else { self.can_hoist_load(access) };
        if can_move {
            self.members.push(access);
            self.bank_offsets.push(offset);
        }
        can_move
    }

    /// How many banks `access` is past the first member, if that is constant. A lane must also be in the same word.
    fn bank_offset(&self, access: Value) -> Option<i128> {
        let run = i128::from(self.banking.run);
        let count = i128::from(self.banking.count);
        let words = self.graph.footprint(self.first)?.words_to(self.graph.footprint(access)?)?;
        if words % run != 0 {
            return None;
        }
        let runs = words / run;
        match self.first_lane {
            Some(lane) => (0..count).contains(&(i128::from(lane) + runs)).then_some(runs),
            None => Some(runs.rem_euclid(count)),
        }
    }

    /// Whether the members can all move down to a new last one.
    fn can_sink_stores(&self) -> bool {
        let graph = self.graph;
        // A later load may move up as far as the store moves down.
        let later_loads = self.rest_of_region.iter().take(2 * WINDOW).filter(|access| !graph.is_store(**access));
        let follows_member =
            |&other: &Value| self.members.iter().any(|&member| member <= other && graph.collide(member, other));
        !self.skipped.iter().chain(later_loads).any(follows_member)
    }

    /// Whether `load` can move up to the first member.
    fn can_hoist_load(&self, load: Value) -> bool {
        let graph = self.graph;
        let Some(leaves) = graph.leaves(graph[load].scope, &graph[load].inputs, MOST_GATES) else { return false };
        let operands_are_ready = leaves.iter().all(|leaf| *leaf < self.first);
        operands_are_ready && !self.skipped.iter().any(|&other| graph.is_store(other) && graph.collide(other, load))
    }
}
