//! Finds the accesses of a split memory that can be made as one. Loads join the first of their group, and stores the last.

use std::collections::HashMap;
use std::sync::Arc;

use super::choice::Locator;
use crate::graph::{Banking, Memory, Op};
use crate::logic::Value;

/// The most logic that is computed early so that a load can join those before it.
const MOST_GATES: usize = 64;
/// How many accesses are searched for those that can join one.
const WINDOW: usize = 128;

/// The members of each access's group, in order.
pub(super) type Groups = HashMap<Value, Arc<[Value]>>;

/// `accesses` are those of `memory` in one region.
pub(super) fn find(locator: &Locator, memory: &Memory, banking: Banking, accesses: &[Value], groups: &mut Groups) {
    let graph = locator.graph;
    let (region, run, count) = (graph[accesses[0]].scope, i128::from(banking.run), i128::from(banking.count));
    let sites = graph.regions[region].nodes.iter().filter(|node| graph.other(**node).and_then(Op::region).is_some());
    let sites: Vec<Value> = sites.copied().collect();
    for (at, &first) in accesses.iter().enumerate() {
        // An access of a known bank needs no other's port. One of an unknown lane is not sure to share its word.
        let own = locator.bank(banking, first);
        if groups.contains_key(&first) || own.is_some() != memory.is_reshaped {
            continue;
        }
        let seat = |next: Value| {
            let words = graph.footprint(first)?.words_to(graph.footprint(next)?).filter(|words| words % run == 0)?;
            match own {
                Some(lane) => (0..count).contains(&(i128::from(lane) + words / run)).then_some(words / run),
                None => Some((words / run).rem_euclid(count)),
            }
        };
        let end = sites.iter().find(|site| **site > first);
        let (mut members, mut seats, mut passed) = (vec![first], vec![0], Vec::new());
        for &next in accesses[at + 1..].iter().take(WINDOW).take_while(|next| end.is_none_or(|end| *next < end)) {
            let can_move = || {
                if graph.is_store(first) {
                    // A later load may move up as far as the store moves down.
                    let later_loads = accesses[at..].iter().take(2 * WINDOW).filter(|access| !graph.is_store(**access));
                    let mut others = passed.iter().chain(later_loads);
                    others.all(|other| members.iter().all(|member| member > other || !graph.collide(*member, *other)))
                } else {
                    let leaves = graph.leaves(region, &graph[next].inputs, MOST_GATES);
                    leaves.is_some_and(|leaves| leaves.iter().all(|leaf| *leaf < first))
                        && !passed.iter().any(|other| graph.is_store(*other) && graph.collide(*other, next))
                }
            };
            let is_free = !groups.contains_key(&next) && graph.is_store(next) == graph.is_store(first);
            match seat(next).filter(|seat| is_free && !seats.contains(seat) && can_move()) {
                Some(seat) => {
                    members.push(next);
                    seats.push(seat);
                }
                None => passed.push(next),
            }
        }
        let members: Arc<[Value]> = members.into();
        groups.extend(members.iter().map(|member| (*member, members.clone())));
    }
}
