//! Checks the order of each loop and call against whatever else in its region uses the same memory or channel.
//!
//! A site stands for all the accesses inside it, from the step that starts it to the step that waits for its end.

use std::collections::HashMap;

use super::{Checker, NEIGHBOURS, Outcome};
use crate::analysis::effects::Effects;
use crate::base::logic::Value;
use crate::ir::{ChannelId, MemoryId, Op};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Memory(MemoryId),
    Channel(ChannelId),
}

/// What a node does to one place, or what the code that it enters does.
#[derive(Clone, Copy)]
struct Use {
    node: Value,
    /// It writes the memory, or fills the channel.
    gives: bool,
    /// It reads the memory, or empties or tests the channel.
    takes: bool,
    tests: bool,
}

/// The uses of one place so far. The sites are apart, so that many plain accesses cannot hide one.
#[derive(Default)]
struct Users {
    sites: Vec<Use>,
    others: Vec<Use>,
}

/// What a later use must wait for.
enum Wait {
    Nothing,
    Start,
    End,
}

fn wait(place: Place, earlier: Use, later: Use) -> Wait {
    match place {
        Place::Memory(_) if earlier.gives || later.gives => Wait::End,
        Place::Memory(_) => Wait::Nothing,
        Place::Channel(_) if earlier.gives && later.gives || earlier.takes && later.takes => Wait::End,
        // A test must not see a value that comes after it.
        Place::Channel(_) if earlier.tests => Wait::End,
        // The two ends may run at the same time. But if the later took the first turn, it might block the earlier.
        Place::Channel(_) => Wait::Start,
    }
}

fn uses(node: Value, effects: &Effects) -> Vec<(Place, Use)> {
    let mut uses = Vec::new();
    for memory in effects.reads.union(&effects.writes) {
        let (gives, takes) = (effects.writes.contains(memory), effects.reads.contains(memory));
        uses.push((Place::Memory(*memory), Use { node, gives, takes, tests: false }));
    }
    for channel in effects.pushes.union(&effects.pops) {
        let (gives, takes) = (effects.pushes.contains(channel), effects.pops.contains(channel));
        uses.push((Place::Channel(*channel), Use { node, gives, takes, tests: effects.tests.contains(channel) }));
    }
    uses
}

impl Checker<'_> {
    pub(super) fn site_order(&self) -> Outcome {
        let mut all = HashMap::<Place, Users>::new();
        for node in self.nodes() {
            let is_site = self.is_site(node);
            for (place, later) in uses(node, &Effects::of_node(self.graph, node, self.effects)) {
                let users = all.entry(place).or_default();
                // Two plain accesses have finer rules of their own.
                let others = if is_site { &users.others[..] } else { &[] };
                for earlier in [&users.sites[..], others] {
                    for &earlier in earlier.iter().rev().take(NEIGHBOURS) {
                        self.order_with_site(place, earlier, later)?;
                    }
                }
                if is_site {
                    users.sites.push(later);
                } else {
                    users.others.push(later);
                }
            }
        }
        Ok(())
    }

    fn is_site(&self, node: Value) -> bool {
        self.graph.other(node).and_then(Op::region).is_some()
    }

    fn order_with_site(&self, place: Place, earlier: Use, later: Use) -> Outcome {
        // `plan::processes` has checked all that a process shares.
        if self.graph.starts_process(earlier.node) {
            return Ok(());
        }
        let slot = self.body.slots[&earlier.node];
        let last_step_before = match wait(place, earlier, later) {
            Wait::Nothing => return Ok(()),
            Wait::End if self.is_site(earlier.node) => slot.finish,
            // A plain access has taken its place in the order once it has started.
            Wait::Start | Wait::End => slot.start,
        };
        let is_safe = last_step_before < self.start(later.node)
            || self.demand.are_exclusive(self.graph, earlier.node, later.node);
        let fault = match place {
            Place::Memory(_) => "is out of order with a loop or call at a memory",
            Place::Channel(_) => "is out of order with a loop or call at a channel",
        };
        self.require(is_safe, later.node, fault)
    }
}
