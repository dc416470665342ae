//! Ends a call that traps while several tasks run, or at a memory port: stops all tasks, waits for the ports, and
//! starts afresh. Any other trap is an ordinary exit of the graph.

pub(crate) mod alignment;
pub(crate) mod overlap;

use super::circuit::Circuit;
use super::scheduled::operand::TRAP_SITE;
use super::{Net, flags};
use crate::base::bits::{Bits, index_width};
use crate::base::logic::Value;
use crate::ir::{Graph, Op};
use crate::netlist::Netlist;

pub(crate) struct Traps {
    /// None if nothing can abort a call.
    abort: Option<Abort>,
}

struct Abort {
    nodes: Vec<Value>,
    faults: Vec<Fault>,
    /// Zero until it has trapped.
    site: Net,
    /// High in the call's last cycle.
    ends: Net,
    /// What that waits for.
    busy: Vec<Net>,
}

/// A failed check of a memory port.
struct Fault {
    is_raised: Net,
    site: u32,
}

impl Traps {
    /// From here on, an abort resets every register that has a reset.
    pub(crate) fn declare(net: &mut Netlist, graph: &Graph) -> Self {
        let tables = &graph.tables;
        let nodes: Vec<Value> = graph.operations().filter(|(_, op)| **op == Op::Abort).map(|(node, _)| node).collect();
        if nodes.is_empty() && tables.alignment_checks.is_empty() && tables.overlap_checks.is_empty() {
            return Self { abort: None };
        }
        let width = index_width(tables.trap_sites.len() as u64 + 1);
        let site = net.reset_register("trap", Bits::zero(width));
        let ends = net.wire("aborts", 1);
        net.restart = Some(ends);
        Self { abort: Some(Abort { nodes, faults: Vec::new(), site, ends, busy: Vec::new() }) }
    }

    pub(crate) fn can_abort(&self) -> bool {
        self.abort.is_some()
    }

    /// High in the last cycle of a call that is aborted.
    pub(crate) fn aborts(&self) -> Option<Net> {
        self.abort.as_ref().map(|abort| abort.ends)
    }

    /// Whether one task may trap while others run ahead of it or lag behind.
    pub(crate) fn are_imprecise(&self) -> bool {
        self.abort.as_ref().is_some_and(|abort| !abort.nodes.is_empty())
    }

    /// Ends the call at this trap site, for a check of the hardware's own.
    fn raise(&mut self, is_raised: Net, site: u32) {
        self.abort.as_mut().expect("declared for every check").faults.push(Fault { is_raised, site });
    }

    /// Keeps an aborted call from ending while `is_busy`.
    pub(crate) fn delay_abort(&mut self, is_busy: Net) {
        if let Some(abort) = &mut self.abort {
            abort.busy.push(is_busy);
        }
    }

    /// Records the site of the first trap, and stops all tasks from then on.
    pub(crate) fn build(&self, circuit: &mut Circuit) {
        let Some(abort) = &self.abort else { return };
        let is_busy = circuit.net.any(&abort.busy);

        // Of the traps in one cycle, the one that is selected last wins: the first node in program order.
        let mut site = circuit.net.int_like(abort.site, 0);
        let mut causes = Vec::new();
        for fault in &abort.faults {
            site = circuit.net.select_int(fault.is_raised, fault.site, site);
            causes.push(fault.is_raised);
        }
        let width = circuit.net.width(abort.site);
        for &node in abort.nodes.iter().rev() {
            let commits = circuit.any_commits(&[node]);
            let own_site = circuit.operand(node, TRAP_SITE);
            let own_site = circuit.net.resize(own_site, width);
            site = circuit.net.select(commits, own_site, site);
            causes.push(commits);
        }

        let net = &mut circuit.net;
        let traps = net.any(&causes);
        let has_trapped = net.nonzero(abort.site);
        let is_first_trap = net.and_not(traps, has_trapped);
        net.drive(abort.site, is_first_trap, site);
        // A register, since it leads to every other. Like those, it resets itself.
        let may_end = net.and_not(has_trapped, is_busy);
        let ends = flags::delayed(net, "aborts", may_end);
        net.assign(abort.ends, ends);

        circuit.waits.note_answer(has_trapped);
        circuit.tasks.all_run_only_if(net.not(has_trapped));
    }

    /// The site that a call ends with: that of an abort, or else the one that the graph has `returned`.
    pub(crate) fn site(&self, net: &mut Netlist, returned: Option<Net>) -> Option<Net> {
        let Some(abort) = &self.abort else { return returned };
        let Some(returned) = returned else { return Some(abort.site) };
        let width = net.width(abort.site);
        let returned = net.resize(returned, width);
        Some(net.select(abort.ends, abort.site, returned))
    }
}

/// Drives a register that keeps its value when a call is aborted.
pub(crate) fn drive_through_abort(net: &mut Netlist, register: Net, enable: Net, next: Net) {
    let restart = net.restart.take();
    net.drive(register, enable, next);
    net.restart = restart;
}
