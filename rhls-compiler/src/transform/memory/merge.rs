//! Makes one access of those that use different bytes of one word, as the members of a small struct do.
//!
//! ```text
//! store p[i], 0b0001, red                store p[i], 0b0011, concat(red, green)
//! store p[i], 0b0010, green        =>
//! ```
//!
//! A load moves up to the first of its group, and a store down to the last. Neither passes an access of the same bytes of
//! any word, nor an effect that is no plain load or store.

use std::collections::HashMap;

use crate::base::logic::{Scope, Value};
use crate::ir::operands::{self, WordOperands};
use crate::ir::{Graph, MemoryId, Op, Rebuilder, Rewrite, rebuild};

/// Earlier groups are closed, which bounds the time.
const MOST_OPEN: usize = 64;

/// A set of the lanes of a word, by their strobes.
type Lanes = u128;

/// None if no accesses can be merged.
pub(crate) fn run(graph: &Graph) -> Option<Graph> {
    let mut merging = Merging { groups: Vec::new(), group_of: HashMap::new() };
    for region in graph.live_regions() {
        for members in groups(graph, region).into_iter().filter(|members| members.len() > 1) {
            merging.group_of.extend(members.iter().map(|member| (*member, merging.groups.len())));
            merging.groups.push(members);
        }
    }
    (!merging.groups.is_empty()).then(|| rebuild(graph, &mut merging))
}

/// None unless they are known, and are only some of the word's.
fn lanes(graph: &Graph, access: Value) -> Option<Lanes> {
    let strobes = WordOperands::new(&graph[access].inputs).strobes;
    let is_part = !graph.is_ones(strobes) && graph.width(strobes) <= Lanes::BITS;
    graph.bits(strobes).filter(|_| is_part).map(|bits| bits.low_u128())
}

/// What the accesses of a group have in common.
#[derive(PartialEq)]
struct Word {
    memory: MemoryId,
    is_stored: bool,
    guard: Value,
    index: Value,
}

/// A group that later accesses may still join.
struct Open {
    word: Word,
    number: usize,
    /// For stores, their own. For loads, those that have been stored since the first.
    stored: Lanes,
}

fn groups(graph: &Graph, region: Scope) -> Vec<Vec<Value>> {
    let (mut groups, mut open) = (Vec::<Vec<Value>>::new(), Vec::<Open>::new());
    for &node in &graph.regions[region].nodes {
        let memory = match graph.other(node).filter(|op| op.is_effect()) {
            Some(&(Op::Load(memory, _) | Op::Store(memory, _))) if !graph.is_volatile(node) => memory,
            Some(_) => {
                open.clear();
                continue;
            }
            None => continue,
        };
        let WordOperands { guard, index, .. } = WordOperands::new(&graph[node].inputs);
        let word = Word { memory, is_stored: graph.is_store(node), guard, index };
        let known = lanes(graph, node);
        let touched = known.unwrap_or(Lanes::MAX);

        let may_join =
            |group: &Open| known.is_some() && group.word == word && (word.is_stored || group.stored & touched == 0);
        let is_passed =
            |group: &Open| group.word.memory == memory && group.word.is_stored && group.stored & touched != 0;
        open.retain(|group| may_join(group) || !is_passed(group));
        let joined = open.iter().find(|group| may_join(group)).map(|group| group.number);
        for group in open.iter_mut().filter(|group| word.is_stored && group.word.memory == memory) {
            if !group.word.is_stored || Some(group.number) == joined {
                group.stored |= touched;
            }
        }
        match joined {
            Some(number) => groups[number].push(node),
            None if known.is_some() => {
                if open.len() == MOST_OPEN {
                    open.remove(0);
                }
                open.push(Open { stored: if word.is_stored { touched } else { 0 }, word, number: groups.len() });
                groups.push(vec![node]);
            }
            None => {}
        }
    }
    groups
}

struct Merging {
    /// Each in program order.
    groups: Vec<Vec<Value>>,
    group_of: HashMap<Value, usize>,
}

impl Rewrite for Merging {
    fn node(&mut self, rebuilder: &mut Rebuilder, node: Value) -> Value {
        let Some(members) = self.group_of.get(&node).map(|number| &self.groups[*number]) else {
            return rebuilder.copy(node);
        };
        let (old, is_store) = (rebuilder.old, rebuilder.old.is_store(node));
        if is_store && members.last() != Some(&node) {
            return rebuilder.new.int(0, 0);
        }
        if !is_store && members[0] != node {
            return rebuilder.value(members[0]);
        }
        let own = |member: Value| lanes(old, member).expect("it has joined");
        let WordOperands { guard, index, strobes, .. } = WordOperands::new(&rebuilder.inputs(node));
        let count = rebuilder.new.width(strobes);
        let all = members.iter().fold(0, |all, member| all | own(*member));
        let mut inputs = vec![guard, index, rebuilder.new.int(count, all as i128)];
        if is_store {
            let mut parts = Vec::new();
            for lane in 0..count {
                let last = members.iter().rfind(|member| own(**member) >> lane & 1 == 1).unwrap_or(&node);
                let data = rebuilder.value(operands::data(old, *last));
                let width = rebuilder.new.width(data) / count;
                parts.push(rebuilder.new.extract(data, lane * width, width));
            }
            inputs.push(rebuilder.new.concat(&parts));
        }
        // A footprint is that of an access's first byte.
        let lowest = members.iter().min_by_key(|member| own(**member).trailing_zeros()).expect("it has some");
        rebuilder.copy_with(*lowest, inputs.into())
    }
}
