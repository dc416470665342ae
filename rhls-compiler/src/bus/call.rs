//! The block-level protocol: how a call of the top module starts and ends.

use super::top::{Instance, Top, inner, reduce, resize, zeros};
use super::{Plan, Protocol};
use crate::interface::Interface;

/// The prefix of the nets that tell the adapters how far the call is.
pub(super) const CALL: &str = "call__";
const STATE: &str = "start abort proceed waiting begins halted idle ready done ends running finishing";

/// Gives the error port, if there is one.
pub(super) fn build(plan: &Plan<'_>, top: &mut Top<'_>, outer: &mut Interface) -> Option<String> {
    let is_direct = plan.control.is_none() && plan.protocol != Protocol::Chain;
    let is_direct = is_direct && top.supplied.is_empty() && top.drained.is_empty();
    top.flags(CALL, STATE);
    if is_direct {
        // Nothing comes between, so the calls of a pipelined kernel still overlap.
        top.assign(&inner("ap_rst"), "top__reset");
        top.assign(&inner("ap_start"), "call__start");
        ["done", "idle", "ready"].iter().for_each(|it| top.assign(&format!("{CALL}{it}"), inner(&format!("ap_{it}"))));
    } else {
        let faults = format!("{{{}, {}}}", reduce('|', &top.order_errors), reduce('|', &top.bus_errors));
        let call = Instance::new("call")
            .clocked()
            .wires(CALL, STATE)
            .wire("errors", top.net("call__errors", 3))
            .wire("supplied", reduce('&', &top.supplied))
            .wire("drained", reduce('&', &top.drained))
            .wire("faults", faults);
        let call = ["start", "ready", "done"]
            .iter()
            .fold(call, |call, it| call.wire(&format!("core_{it}"), inner(&format!("ap_{it}"))));
        top.add(CALL, call);
        top.assign(&inner("ap_rst"), "top__reset || call__halted");
    }

    let core = top.core;
    let kept = |top: &mut Top<'_>, port: &str, name: &str| {
        if is_direct {
            return inner(port);
        }
        top.line(&format!("reg [{}:0] {CALL}{name}", top.width(port) - 1));
        top.always(&format!(
            "if (core__ap_done) {CALL}{name} <= {}; else if (call__begins) {CALL}{name} <= 0",
            inner(port)
        ));
        format!("{CALL}{name}")
    };
    let trap = core.trap.as_ref().map(|port| (port, kept(top, port, "site")));
    if plan.is_commanded {
        let site = trap.map_or(zeros(16), |(port, net)| resize(&net, top.width(port), 16, false));
        top.net("call__trap", 16);
        top.assign("call__trap", site);
        (outer.result, outer.trap) = (None, None);
        return None;
    }
    let result = core.result.as_ref().map(|port| (port, kept(top, port, "result")));
    for (port, net) in result.into_iter().chain(trap) {
        top.output(port, top.width(port), net);
    }
    handshake(plan.protocol, top);
    let can_fail = !top.bus_errors.is_empty() || !top.order_errors.is_empty();
    can_fail.then(|| top.output("ap_error", 2, "call__errors[1:0]"))
}

fn handshake(protocol: Protocol, top: &mut Top<'_>) {
    if protocol == Protocol::Free {
        // Synthesis makes a constant of this. A test bench may hold it low, to stop between calls.
        top.line("reg call__runs = 1'b1");
        top.assign("call__start", "call__runs");
    } else {
        top.input("ap_start", 1);
        top.assign("call__start", "ap_start");
        ["done", "idle", "ready"].iter().for_each(|it| _ = top.output(&format!("ap_{it}"), 1, format!("{CALL}{it}")));
    }
    let proceed = if protocol == Protocol::Chain { top.input("ap_continue", 1) } else { "1'b1".to_owned() };
    top.assign("call__proceed", proceed);
    top.assign("call__abort", "1'b0");
}
