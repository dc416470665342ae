//! Values and arrays that pass under a handshake: `ap_vld`, `ap_ack`, `ap_hs`, `ap_fifo` and `axis`.

use super::call::CALL;
use super::plan::{Member, Plan, Treatment};
use super::top::{Instance, Top, inner, is_signed, resize, zeros};
use super::{Adapter, Lane};
use crate::bits::index_width;
use crate::graph::Exposure;
use crate::interface::{Bus, Hardware};
use crate::netlist::names::Names;

/// The cycles that `source.v` takes to answer.
pub(super) const SOURCE_CYCLES: u32 = 2;
/// How many words of an array may be out of order, as they are when the schedule moves accesses.
const WINDOW: u32 = 16;

impl Plan<'_> {
    pub(super) fn has_sequences(&self) -> bool {
        self.members
            .iter()
            .any(|it| matches!((it.treatment, it.exposure), (Treatment::Handshake(_), Exposure::Memory(_))))
    }
}

/// AXI4-Stream carries whole bytes.
fn port_bits(mode: &str, bits: u32) -> u32 {
    if mode == "axis" { bits.next_multiple_of(8) } else { bits }
}

/// Adds the ports of a lane into the module, which drive the nets `data` and `valid` of `scope` and follow its `ready`.
pub(super) fn input(
    top: &mut Top<'_>,
    scope: &str,
    mode: &str,
    name: &str,
    bits: u32,
    (width, signed): (u32, bool),
) -> Lane {
    let (data, valid, ready) = match mode {
        "ap_fifo" => ("_dout", Some("_empty_n"), Some("_read")),
        "axis" => ("_TDATA", Some("_TVALID"), Some("_TREADY")),
        _ => ("", (mode != "ap_ack").then_some("_ap_vld"), (mode != "ap_vld").then_some("_ap_ack")),
    };
    let data = top.input(&format!("{name}{data}"), port_bits(mode, bits));
    top.flags(scope, "valid ready");
    let [low, whole] = [("low", bits), ("data", width)].map(|(net, width)| top.net(&format!("{scope}{net}"), width));
    top.assign(&low, resize(&data, port_bits(mode, bits), bits, false));
    top.assign(&whole, resize(&low, bits, width, signed));
    let valid = valid.map(|suffix| top.input(&format!("{name}{suffix}"), 1));
    top.assign(&format!("{scope}valid"), valid.as_deref().unwrap_or("1'b1"));
    // Only AXI lets a receiver be ready with nothing to take.
    let takes = if mode == "axis" { format!("{scope}ready") } else { format!("{scope}ready && {scope}valid") };
    Lane { data, valid, ready: ready.map(|suffix| top.output(&format!("{name}{suffix}"), 1, takes)) }
}

/// Likewise out of the module.
pub(super) fn output(
    top: &mut Top<'_>,
    scope: &str,
    mode: &str,
    name: &str,
    bits: u32,
    (width, signed): (u32, bool),
) -> Lane {
    let (data, valid, ready) = match mode {
        "ap_fifo" => ("_din", "_write", Some("_full_n")),
        "axis" => ("_TDATA", "_TVALID", Some("_TREADY")),
        _ => ("", "_ap_vld", (mode != "ap_vld").then_some("_ap_ack")),
    };
    top.flags(scope, "valid ready");
    let (whole, bits) = (top.net(&format!("{scope}data"), width), port_bits(mode, bits));
    let data = top.output(&format!("{name}{data}"), bits, resize(&whole, width, bits, signed));
    let offers = if mode == "ap_fifo" { format!("{scope}valid && {scope}ready") } else { format!("{scope}valid") };
    let valid = top.output(&format!("{name}{valid}"), 1, offers);
    let ready = ready.map(|suffix| top.input(&format!("{name}{suffix}"), 1));
    top.assign(&format!("{scope}ready"), ready.as_deref().unwrap_or("1'b1"));
    Lane { data, valid: Some(valid), ready }
}

pub(super) fn build(top: &mut Top<'_>, member: &Member<'_>, mode: &str, hardware: &Hardware) -> Adapter {
    let (input, output) = match hardware {
        Hardware::Wires { input, output, output_valid } => (
            input.as_ref().map(|port| take(top, mode, port)),
            output.as_ref().zip(output_valid.as_ref()).map(|(port, stores)| give(top, member, mode, port, stores)),
        ),
        Hardware::Memory { address, bus } => {
            top.assign(&inner(address), zeros(top.width(address)));
            let core = top.core;
            bus.map_or((None, None), |bus| sequence(top, member, mode, &core.buses[bus]))
        }
        _ => unreachable!("an array under a handshake has a memory port"),
    };
    Adapter::Handshake { mode: mode.to_owned(), is_array: matches!(hardware, Hardware::Memory { .. }), input, output }
}

fn take(top: &mut Top<'_>, mode: &str, port: &str) -> Lane {
    let (scope, width) = (top.scope("input"), top.width(port));
    let lane = input(top, &scope, mode, port, width, (width, false));
    top.flags(&scope, "full");
    top.supplied.push(format!("{scope}full"));
    let take = Instance::new("take").set("WIDTH", width).flag("EAGER", mode == "ap_vld").clocked();
    let take = take.wires(CALL, "start waiting ends").wires(&scope, "valid ready data full");
    top.add(&scope, take.wire("value", inner(port)));
    lane
}

fn give(top: &mut Top<'_>, member: &Member<'_>, mode: &str, port: &str, stores: &str) -> Lane {
    let (scope, width) = (top.scope("output"), top.width(port));
    let lane = output(top, &scope, mode, port, width, (width, is_signed(member.ty)));
    top.drained.push(format!("!{scope}valid"));
    let give =
        Instance::new("give").set("WIDTH", width).clocked().wires(CALL, "halted").wires(&scope, "valid ready data");
    top.add(&scope, give.wire("stores", inner(stores)).wire("value", inner(port)));
    lane
}

fn sequence(top: &mut Top<'_>, member: &Member<'_>, mode: &str, bus: &Bus) -> (Option<Lane>, Option<Lane>) {
    let (scope, name, element) =
        (top.scope("array"), Names::default().exact(&member.object.name), member.ty.innermost());
    let parts = (element.size() as u32).div_ceil(bus.word_bytes).max(1);
    let stored = (parts * bus.word_bytes * 8, is_signed(element));
    let bits = if element.size() == 0 { stored.0 } else { element.port_width() as u32 };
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
        (None, Some(output(top, &scope, mode, &name, bits, stored)))
    } else {
        let read = bus.read.as_ref().expect("a port that does not write reads");
        let source =
            common("source").wire("read_valid", inner(&read.read_valid)).wire("read_data", inner(&read.read_data));
        top.add(&scope, source);
        (Some(input(top, &scope, mode, &name, bits, stored)), None)
    }
}
