//! Ends a call that traps while several tasks run: stops them all, waits for the memory ports, and starts afresh.

use super::{Generator, Net};
use crate::bits::{Bits, index_width};
use crate::graph::Op;
use crate::logic::Value;

pub(super) struct Abort {
    nodes: Vec<Value>,
    /// Zero until it has trapped.
    pub(super) site: Net,
    /// High in the call's last cycle.
    pub(super) ends: Net,
    /// What that waits for.
    pub(super) busy: Vec<Net>,
}

impl Generator<'_> {
    pub(super) fn declare_abort(&mut self) {
        let nodes: Vec<Value> = self.graph.operations().filter(|it| *it.1 == Op::Abort).map(|it| it.0).collect();
        if nodes.is_empty() {
            return;
        }
        let width = index_width(self.graph.tables.trap_sites.len() as u64 + 1);
        let (site, ends) = (self.net.reset_register("trap", Bits::zero(width)), self.net.wire("aborts", 1));
        self.net.restart = Some(ends);
        self.abort = Some(Abort { nodes, site, ends, busy: Vec::new() });
    }

    /// Keeps the call from ending while the memory port has a request, or has yet to answer one of at most `most`.
    pub(super) fn outlast_requests(&mut self, [valid, taken, answered]: [Net; 3], most: u64) {
        let (Some(abort), net) = (&mut self.abort, &mut self.net) else { return };
        let count = net.reset_register("unanswered", Bits::zero(index_width(most + 1)));
        let (changes, more, fewer) = (net.xor(taken, answered), net.add_int(count, 1), net.add_int(count, -1));
        let next = net.select(taken, more, fewer);
        net.drive(count, changes, next);
        abort.busy.extend([valid, net.nonzero(count)]);
    }

    pub(super) fn build_abort(&mut self) {
        let Some(Abort { nodes, site, ends, busy }) = &self.abort else { return };
        let (nodes, site, ends, is_busy) = (nodes.clone(), *site, *ends, self.net.any(busy));
        let mut first = self.net.int_like(site, 0);
        for &node in nodes.iter().rev() {
            let (happens, own) = (self.any_commits(&[node]), self.operand(node, 1));
            first = self.net.select(happens, own, first);
        }
        let (traps, has_trapped) = (self.any_commits(&nodes), self.net.nonzero(site));
        self.net.drive(site, traps, first);
        let (is_over, always) = (self.net.and_not(has_trapped, is_busy), self.net.flag(true));
        self.net.assign(ends, is_over);
        self.waits.for_answers.push(has_trapped);
        for task in self.tasks.keys().copied().collect::<Vec<_>>() {
            self.wait_while(task, always, has_trapped);
        }
    }
}
