//! The block-level protocol: how a call of the top module starts and ends.

use super::top::Top;
use crate::generate::Net;
use crate::netlist::Netlist;
use crate::netlist::adapter::AdapterModule;
use crate::plan::ports::Plan;
use crate::spec::interface::Interface;
use crate::spec::shell::Protocol;

/// The prefix of the nets of [`CallNets`]. A test bench knows some of them by name.
const CALL: &str = "call__";
/// What the status register has for the site of a trap.
pub(super) const TRAP_SITE_BITS: u32 = 16;

/// What tells the adapters how far the call is. `call.v` defines each.
#[derive(Clone, Copy)]
pub(super) struct CallNets {
    pub(super) start: Net,
    pub(super) abort: Net,
    pub(super) proceed: Net,
    pub(super) waiting: Net,
    pub(super) begins: Net,
    pub(super) halted: Net,
    pub(super) idle: Net,
    pub(super) ready: Net,
    pub(super) done: Net,
    pub(super) ends: Net,
    pub(super) running: Net,
    pub(super) finishing: Net,
    pub(super) errors: Net,
    /// The site of the trap, for the control bus.
    pub(super) trap: Net,
}

impl CallNets {
    pub(super) fn declare(net: &mut Netlist) -> Self {
        let mut wire = |name: &str, width| net.named_wire(&format!("{CALL}{name}"), width);
        let nets = Self {
            start: wire("start", 1),
            abort: wire("abort", 1),
            proceed: wire("proceed", 1),
            waiting: wire("waiting", 1),
            begins: wire("begins", 1),
            halted: wire("halted", 1),
            idle: wire("idle", 1),
            ready: wire("ready", 1),
            done: wire("done", 1),
            ends: wire("ends", 1),
            running: wire("running", 1),
            finishing: wire("finishing", 1),
            errors: wire("errors", 3),
            trap: wire("trap", TRAP_SITE_BITS),
        };
        for (_, status) in nets.status() {
            net.watch(status);
        }
        nets
    }

    /// The outputs of the protocol, each with the name of its port.
    fn status(self) -> [(&'static str, Net); 3] {
        [("ap_done", self.done), ("ap_idle", self.idle), ("ap_ready", self.ready)]
    }
}

/// Gives the error port, if there is one.
pub(super) fn build(plan: &Plan<'_>, top: &mut Top<'_>, outer: &mut Interface) -> Option<String> {
    let waits_for_adapters = !top.supplied.is_empty() || !top.drained.is_empty();
    let is_direct =
        plan.control.is_none() && plan.protocol != Protocol::Chain && !waits_for_adapters || plan.starts_when_valid();
    if is_direct {
        connect_directly(top);
    } else {
        connect_through_adapter(top);
    }

    let core = top.core;
    if plan.is_commanded {
        let site = match &core.trap {
            Some(port) => outcome(top, port, is_direct),
            None => top.zeros(1),
        };
        let site = top.net.resize(site, TRAP_SITE_BITS);
        top.net.assign(top.call.trap, site);
        outer.result = None;
        outer.trap = None;
        return None;
    }
    for port in [&core.result, &core.trap].into_iter().flatten() {
        let value = outcome(top, port, is_direct);
        top.net.stated_output(port, value);
    }
    handshake(plan.protocol, top);
    if top.bus_errors.is_empty() && top.order_errors.is_empty() {
        return None;
    }
    let faults = top.net.resize(top.call.errors, 2);
    top.net.stated_output("ap_error", faults);
    Some("ap_error".to_owned())
}

/// Nothing comes between, so the calls of a pipelined kernel still overlap.
fn connect_directly(top: &mut Top<'_>) {
    top.feed("ap_rst", top.net.reset());
    let supplied = top.net.all(&top.supplied);
    let begins = top.net.and(top.call.start, supplied);
    top.net.assign(top.call.begins, begins);
    top.feed("ap_start", begins);
    for (port, status) in top.call.status() {
        let of_core = top.inner(port);
        top.net.assign(status, of_core);
    }
}

fn connect_through_adapter(top: &mut Top<'_>) {
    let call = top.call;
    let supplied = top.net.all(&top.supplied);
    let drained = top.net.all(&top.drained);
    let faults = [top.net.any(&top.bus_errors), top.net.any(&top.order_errors)];
    let faults = top.net.concat(&faults);
    let instance = top
        .clocked(CALL, AdapterModule::Call)
        .input("start", call.start)
        .input("abort", call.abort)
        .input("proceed", call.proceed)
        .input("supplied", supplied)
        .input("drained", drained)
        .input("faults", faults)
        .input("core_ready", top.inner("ap_ready"))
        .input("core_done", top.inner("ap_done"))
        .output("core_start", top.inner("ap_start"))
        .output("waiting", call.waiting)
        .output("begins", call.begins)
        .output("halted", call.halted)
        .output("idle", call.idle)
        .output("ready", call.ready)
        .output("done", call.done)
        .output("ends", call.ends)
        .output("running", call.running)
        .output("finishing", call.finishing)
        .output("errors", call.errors);
    top.net.add_instance(instance);
    let reset = top.net.reset();
    let reset_or_halted = top.net.or(reset, call.halted);
    top.feed("ap_rst", reset_or_halted);
}

/// What an output `port` that is valid when the core is done has when the top module is.
///
/// Unless the core is connected directly, the call may end after it does, so a register keeps the value.
fn outcome(top: &mut Top<'_>, port: &str, is_direct: bool) -> Net {
    let value = top.inner(port);
    if is_direct {
        return value;
    }
    let done = top.inner("ap_done");
    let changes = top.net.or(done, top.call.begins);
    let zero = top.net.int_like(value, 0);
    let next = top.net.select(done, value, zero);
    top.net.delayed(&format!("{port}_kept"), changes, next)
}

fn handshake(protocol: Protocol, top: &mut Top<'_>) {
    let Top { net, call, .. } = top;
    if protocol == Protocol::Free {
        // A test bench may hold this low, to stop between calls.
        let runs = net.setting(&format!("{CALL}runs"), true);
        net.assign(call.start, runs);
    } else {
        let start = net.stated_input("ap_start", 1);
        net.assign(call.start, start);
        for (port, status) in call.status() {
            net.stated_output(port, status);
        }
    }
    let proceed = if protocol == Protocol::Chain { net.stated_input("ap_continue", 1) } else { net.flag(true) };
    net.assign(call.proceed, proceed);
    let never = net.flag(false);
    net.assign(call.abort, never);
}
