//! Values and arrays that pass under a handshake: `ap_vld`, `ap_ack`, `ap_hs`, `ap_fifo` and `axis`.

use super::call::CALL;
use super::lane::{Element, Handshake};
use super::plan::{Member, Plan, Treatment};
use super::top::{Instance, Top, inner, is_signed, zeros};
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

pub(super) fn build(top: &mut Top<'_>, member: &Member<'_>, mode: Handshake, hardware: &Hardware) -> Adapter {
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
    Adapter::Handshake {
        mode: mode.name().to_owned(),
        is_array: matches!(hardware, Hardware::Memory { .. }),
        input,
        output,
    }
}

fn take(top: &mut Top<'_>, mode: Handshake, port: &str) -> Lane {
    let (scope, width) = (top.scope("input"), top.width(port));
    let lane = mode.input(top, &scope, port, Element { bits: width, stored: width, signed: false });
    top.flags(&scope, "full");
    top.supplied.push(format!("{scope}full"));
    let take = Instance::new("take").set("WIDTH", width).flag("EAGER", mode == Handshake::Valid).clocked();
    let take = take.wires(CALL, "start waiting ends").wires(&scope, "valid ready data full");
    top.add(&scope, take.wire("value", inner(port)));
    lane
}

fn give(top: &mut Top<'_>, member: &Member<'_>, mode: Handshake, port: &str, stores: &str) -> Lane {
    let (scope, width) = (top.scope("output"), top.width(port));
    let lane = mode.output(top, &scope, port, Element { bits: width, stored: width, signed: is_signed(member.ty) });
    top.drained.push(format!("!{scope}valid"));
    let give =
        Instance::new("give").set("WIDTH", width).clocked().wires(CALL, "halted").wires(&scope, "valid ready data");
    top.add(&scope, give.wire("stores", inner(stores)).wire("value", inner(port)));
    lane
}

fn sequence(top: &mut Top<'_>, member: &Member<'_>, mode: Handshake, bus: &Bus) -> (Option<Lane>, Option<Lane>) {
    let (scope, name, element) =
        (top.scope("array"), Names::default().exact(&member.object.name), member.ty.innermost());
    let parts = (element.size() as u32).div_ceil(bus.word_bytes).max(1);
    let stored = parts * bus.word_bytes * 8;
    let bits = if element.size() == 0 { stored } else { element.port_width() as u32 };
    let element = Element { bits, stored, signed: is_signed(element) };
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
        (None, Some(mode.output(top, &scope, &name, element)))
    } else {
        let read = bus.read.as_ref().expect("a port that does not write reads");
        let source =
            common("source").wire("read_valid", inner(&read.read_valid)).wire("read_data", inner(&read.read_data));
        top.add(&scope, source);
        (Some(mode.input(top, &scope, &name, element)), None)
    }
}
