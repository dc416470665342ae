//! The block-level protocol: how a call of the top module starts and ends.

use super::top::{Instance, Top, all, any, concat, inner, resize, zeros};
use crate::plan::ports::Plan;
use crate::spec::interface::Interface;
use crate::spec::shell::Protocol;

/// The prefix of the nets that tell the adapters how far the call is.
pub(super) const CALL: &str = "call__";
const STATE: &str = "start abort proceed waiting begins halted idle ready done ends running finishing";

/// An output of the core that is valid when it is done, and the net that has it when the top module is.
struct Outcome<'a> {
    port: &'a str,
    net: String,
}

/// Gives the error port, if there is one.
pub(super) fn build(plan: &Plan<'_>, top: &mut Top<'_>, outer: &mut Interface) -> Option<String> {
    let waits_for_adapters = !top.supplied.is_empty() || !top.drained.is_empty();
    let is_direct = plan.control.is_none() && plan.protocol != Protocol::Chain && !waits_for_adapters;
    top.flags(CALL, STATE);
    if is_direct {
        connect_directly(top);
    } else {
        connect_through_adapter(top);
    }

    let core = top.core;
    let trap = core.trap.as_ref().map(|port| outcome(top, port, "site", is_direct));
    if plan.is_commanded {
        let site = match trap {
            Some(Outcome { port, net }) => resize(&net, top.width(port), 16, false),
            None => zeros(16),
        };
        top.net("call__trap", 16);
        top.assign("call__trap", site);
        outer.result = None;
        outer.trap = None;
        return None;
    }
    let result = core.result.as_ref().map(|port| outcome(top, port, "result", is_direct));
    for Outcome { port, net } in [result, trap].into_iter().flatten() {
        top.output(port, top.width(port), net);
    }
    handshake(plan.protocol, top);
    let can_fail = !top.bus_errors.is_empty() || !top.order_errors.is_empty();
    if can_fail { Some(top.output("ap_error", 2, "call__errors[1:0]")) } else { None }
}

/// Nothing comes between, so the calls of a pipelined kernel still overlap.
fn connect_directly(top: &mut Top<'_>) {
    top.assign(&inner("ap_rst"), "top__reset");
    top.assign(&inner("ap_start"), "call__start");
    for signal in ["done", "idle", "ready"] {
        top.assign(&format!("{CALL}{signal}"), inner(&format!("ap_{signal}")));
    }
}

fn connect_through_adapter(top: &mut Top<'_>) {
    let call = Instance::new("call")
        .clocked()
        .wires(CALL, STATE)
        .wire("errors", top.net("call__errors", 3))
        .wire("supplied", all(&top.supplied))
        .wire("drained", all(&top.drained))
        .wire("faults", concat(&[any(&top.order_errors), any(&top.bus_errors)]))
        .wire("core_start", inner("ap_start"))
        .wire("core_ready", inner("ap_ready"))
        .wire("core_done", inner("ap_done"));
    top.add(CALL, call);
    top.assign(&inner("ap_rst"), "top__reset || call__halted");
}

/// Unless the core is connected directly, the call may end after it does, so a register keeps what `port` had.
fn outcome<'a>(top: &mut Top<'_>, port: &'a str, name: &str, is_direct: bool) -> Outcome<'a> {
    let value = inner(port);
    if is_direct {
        return Outcome { port, net: value };
    }
    let register = format!("{CALL}{name}");
    top.line(&format!("reg [{}:0] {register}", top.width(port) - 1));
    top.always(&format!("if (core__ap_done) {register} <= {value}; else if (call__begins) {register} <= 0"));
    Outcome { port, net: register }
}

fn handshake(protocol: Protocol, top: &mut Top<'_>) {
    if protocol == Protocol::Free {
        // Synthesis makes a constant of this. A test bench may hold it low, to stop between calls.
        top.line("reg call__runs = 1'b1");
        top.assign("call__start", "call__runs");
    } else {
        top.input("ap_start", 1);
        top.assign("call__start", "ap_start");
        for signal in ["done", "idle", "ready"] {
            top.output(&format!("ap_{signal}"), 1, format!("{CALL}{signal}"));
        }
    }
    let proceed = if protocol == Protocol::Chain { top.input("ap_continue", 1) } else { "1'b1".to_owned() };
    top.assign("call__proceed", proceed);
    top.assign("call__abort", "1'b0");
}
