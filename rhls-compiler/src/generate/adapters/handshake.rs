//! Values and arrays that pass under a handshake: `ap_vld`, `ap_ack`, `ap_hs`, `ap_fifo` and `axis`.

use super::lane::Element;
use super::top::{Top, is_signed};
use crate::base::Diagnostic;
use crate::base::bits::{Bits, index_width};
use crate::netlist::adapter::{AdapterModule, Sequence};
use crate::netlist::names::Names;
use crate::plan::ports::{Member, Plan};
use crate::spec::directive::interface::Handshake;
use crate::spec::interface::{Bus, Hardware, Interface};
use crate::spec::shell::{Adapter, Lane};

/// How many words of an array may be out of order, as they are when the schedule moves accesses.
const WINDOW: u32 = 16;

/// The adapter of an output array keeps elements until their turn, so a fence cannot wait for them.
pub(super) fn check_fences(
    plan: &Plan<'_>,
    member: &Member<'_>,
    hardware: &Hardware,
    core: &Interface,
) -> Result<(), Diagnostic> {
    let is_output = matches!(hardware, Hardware::Memory { bus: Some(bus), .. } if core.buses[*bus].write.is_some());
    if !is_output || !plan.graph.tables.has_fence {
        return Ok(());
    }
    let fence = plan.graph.operations().find(|(node, _)| plan.graph.is_fence(*node));
    Err(Diagnostic::error(format!(
        "a fence cannot wait for `{}`, which is an array under a handshake",
        member.object.name
    ))
    .at(fence.and_then(|(node, _)| plan.graph[node].span.clone()), "")
    .at(member.request.other.and_then(|mode| mode.directive.span.clone()), "its handshake")
    .help("make it a stream, or give it `ap_memory` or `m_axi`"))
}

#[derive(Default)]
struct Lanes {
    input: Option<Lane>,
    output: Option<Lane>,
}

pub(super) fn build(top: &mut Top<'_>, member: &Member<'_>, mode: Handshake, hardware: &Hardware) -> Adapter {
    let mut lanes = Lanes::default();
    match hardware {
        Hardware::Wires { input, output, output_valid, .. } => {
            if let Some(port) = input {
                lanes.input = Some(take(top, mode, port));
            }
            if let (Some(port), Some(stores)) = (output, output_valid) {
                lanes.output = Some(give(top, member, mode, port, stores));
            }
        }
        Hardware::Memory { address, bus } => {
            let start = top.zeros(top.width(address));
            top.feed(address, start);
            if let Some(bus) = *bus {
                let core = top.core;
                lanes = sequence(top, member, mode, &core.buses[bus]);
            }
        }
        _ => unreachable!("an array under a handshake has a memory port"),
    }
    Adapter::Handshake {
        mode: mode.name().to_owned(),
        is_array: matches!(hardware, Hardware::Memory { .. }),
        input: lanes.input,
        output: lanes.output,
    }
}

fn take(top: &mut Top<'_>, mode: Handshake, port: &str) -> Lane {
    let scope = top.scope("input");
    let width = top.width(port);
    let input = mode.input(top, &scope, port, Element { bits: width, stored: width, signed: false });
    let full = top.wire(&scope, "full", 1);
    top.supplied.push(full);
    let adapter =
        AdapterModule::Take { width, is_eager: mode == Handshake::Valid, is_registered: mode == Handshake::Axis };
    let take = top
        .clocked(&scope, adapter)
        .input("start", top.call.start)
        .input("waiting", top.call.waiting)
        .input("ends", top.call.ends)
        .output("full", full)
        .output("value", top.inner(port));
    top.net.add_instance(input.received_by(take));
    input.lane
}

/// An `ap_vld` input of a pipelined kernel. A call has the value that is valid as it starts, or else the last that was.
pub(super) fn take_directly(top: &mut Top<'_>, port: &str) -> Adapter {
    let (mode, scope, width) = (Handshake::Valid, top.scope("input"), top.width(port));
    let input = mode.input(top, &scope, port, Element { bits: width, stored: width, signed: false });
    let (call, net) = (top.call, &mut top.net);
    // From the second cycle of a call to its `ap_ready`, the value must stay.
    let is_in_use = net.reset_register(&format!("{scope}is_in_use"), Bits::zero(1));
    let is_open = net.not(is_in_use);
    net.assign(input.ready, is_open);
    let arrives = net.and(input.valid, is_open);
    let is_kept = net.reset_register(&format!("{scope}is_kept"), Bits::zero(1));
    let has_value = net.or(arrives, is_kept);
    let (always, stays, goes_on) =
        (net.flag(true), net.and_not(has_value, call.ready), net.and_not(call.begins, call.ready));
    net.drive(is_kept, always, stays);
    net.drive(is_in_use, always, goes_on);
    let kept = net.delayed(&format!("{scope}kept"), arrives, input.data);
    let value = net.select(arrives, input.data, kept);
    top.feed(port, value);
    top.supplied.push(has_value);
    Adapter::Handshake { mode: mode.name().to_owned(), is_array: false, input: Some(input.lane), output: None }
}

fn give(top: &mut Top<'_>, member: &Member<'_>, mode: Handshake, port: &str, stores: &str) -> Lane {
    let scope = top.scope("output");
    let width = top.width(port);
    let output = mode.output(top, &scope, port, Element { bits: width, stored: width, signed: is_signed(member.ty) });
    top.drained.push(top.net.not(output.valid));
    let give = top
        .clocked(&scope, AdapterModule::Give { width })
        .input("halted", top.call.halted)
        .input("stores", top.inner(stores))
        .input("value", top.inner(port));
    top.net.add_instance(output.sent_by(give));
    output.lane
}

/// Turns the requests of a memory port into the elements of an array, in order.
fn sequence(top: &mut Top<'_>, member: &Member<'_>, mode: Handshake, bus: &Bus) -> Lanes {
    let scope = top.scope("array");
    let name = Names::default().exact(&member.object.name);
    let ty = member.ty.innermost();
    let parts = (ty.size() as u32).div_ceil(bus.word_bytes).max(1);
    let stored = parts * bus.word_bytes * 8;
    let bits = if ty.size() == 0 { stored } else { ty.port_width() as u32 };
    let element = Element { bits, stored, signed: is_signed(ty) };
    let sequence = Sequence {
        address_bits: top.width(&bus.address),
        word_bytes: bus.word_bytes,
        parts,
        window_bits: index_width(WINDOW.max(2 * parts).into()),
    };
    let adapter = match bus.write {
        Some(_) => AdapterModule::Sink(sequence),
        None => AdapterModule::Source { sequence, is_volatile: bus.volatile },
    };

    let idle = top.wire(&scope, "idle", 1);
    let fault = top.wire(&scope, "fault", 1);
    top.drained.push(idle);
    top.order_errors.push(fault);
    let instance = top
        .clocked(&scope, adapter)
        .input("finishing", top.call.finishing)
        .input("halted", top.call.halted)
        .input("ends", top.call.ends)
        .input("request_valid", top.inner(&bus.request_valid))
        .input("request_address", top.inner(&bus.address))
        .output("request_ready", top.inner(&bus.request_ready))
        .output("idle", idle)
        .output("fault", fault);
    if let Some(write) = &bus.write {
        let sink = instance
            .input("strobe", top.inner(&bus.strobe))
            .input("write_data", top.inner(&write.write_data))
            .output("write_done", top.inner(&write.write_done));
        let output = mode.output(top, &scope, &name, element);
        top.net.add_instance(output.sent_by(sink));
        Lanes { input: None, output: Some(output.lane) }
    } else {
        let read = bus.read.as_ref().expect("a port that does not write reads");
        let source =
            instance.output("read_valid", top.inner(&read.read_valid)).output("read_data", top.inner(&read.read_data));
        let input = mode.input(top, &scope, &name, element);
        top.net.add_instance(input.received_by(source));
        Lanes { input: Some(input.lane), output: None }
    }
}
