//! Values and arrays that pass under a handshake: `ap_vld`, `ap_ack`, `ap_hs`, `ap_fifo` and `axis`.

use super::call::CALL;
use super::lane::Element;
use super::top::{Instance, Top, inner, is_signed, zeros};
use crate::base::Diagnostic;
use crate::base::bits::index_width;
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
            top.assign(&inner(address), zeros(top.width(address)));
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
    let lane = mode.input(top, &scope, port, Element { bits: width, stored: width, signed: false });
    top.flags(&scope, "full");
    top.supplied.push(format!("{scope}full"));
    let take = Instance::new("take")
        .set("WIDTH", width)
        .flag("EAGER", mode == Handshake::Valid)
        .flag("REGISTERED", mode == Handshake::Axis)
        .clocked()
        .wires(CALL, "start waiting ends")
        .wires(&scope, "valid ready data full")
        .wire("value", inner(port));
    top.add(&scope, take);
    lane
}

fn give(top: &mut Top<'_>, member: &Member<'_>, mode: Handshake, port: &str, stores: &str) -> Lane {
    let scope = top.scope("output");
    let width = top.width(port);
    let lane = mode.output(top, &scope, port, Element { bits: width, stored: width, signed: is_signed(member.ty) });
    top.drained.push(format!("!{scope}valid"));
    let give =
        Instance::new("give").set("WIDTH", width).clocked().wires(CALL, "halted").wires(&scope, "valid ready data");
    top.add(&scope, give.wire("stores", inner(stores)).wire("value", inner(port)));
    lane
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
    top.flags(&scope, "idle fault");
    top.drained.push(format!("{scope}idle"));
    top.order_errors.push(format!("{scope}fault"));
    let common = |adapter| {
        Instance::new(adapter)
            .set("ADDRESS", top.width(&bus.address))
            .set("WORD", bus.word_bytes)
            .set("PARTS", parts)
            .set("BITS", index_width(WINDOW.max(2 * parts).into()))
            .clocked()
            .wires(CALL, "finishing halted ends")
            .wires(&scope, "idle fault valid ready data")
            .wire("request_valid", inner(&bus.request_valid))
            .wire("request_ready", inner(&bus.request_ready))
            .wire("request_address", inner(&bus.address))
    };
    if let Some(write) = &bus.write {
        let sink = common("sink").wire("strobe", inner(&bus.strobe)).wire("write_data", inner(&write.write_data));
        top.add(&scope, sink.wire("write_done", inner(&write.write_done)));
        Lanes { input: None, output: Some(mode.output(top, &scope, &name, element)) }
    } else {
        let read = bus.read.as_ref().expect("a port that does not write reads");
        let source =
            common("source").wire("read_valid", inner(&read.read_valid)).wire("read_data", inner(&read.read_data));
        top.add(&scope, source.flag("VOLATILE", bus.volatile));
        Lanes { input: Some(mode.input(top, &scope, &name, element)), output: None }
    }
}
