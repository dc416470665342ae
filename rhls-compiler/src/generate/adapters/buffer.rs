//! A RAM that the kernel and the control bus share.

use super::map::buffer_span;
use super::slave::ACCESS;
use super::top::{Instance, Top, concat, inner, is_signed, repeat, resize, zeros};
use crate::base::bits::index_width;
use crate::plan::ports::{Member, Plan};
use crate::spec::interface::{Hardware, RamPort, bank_depth};
use crate::spec::shell::Window;

/// The cycles of an access on a control bus that has a buffer.
pub(super) const STEPS: u32 = 5;

/// Connects the core's `ram`, and gives the prefix of the nets `answer` and `waits`.
pub(super) fn build(plan: &Plan<'_>, top: &mut Top<'_>, member: &Member<'_>, ram: &Hardware, window: Window) -> String {
    let &Hardware::Ram { word_bytes, depth, banks, run, ref ports, .. } = ram else {
        unreachable!("only RAMs are buffers")
    };
    let bank_depth = bank_depth(depth, banks, run).max(2);
    let address_bits = index_width(bank_depth);
    let word_bits = word_bytes * 8;
    let scope = top.scope("buffer");
    let slots = slots(ports, banks);

    let address = gather(&slots, address_bits, |port| Some(resize_port(top, &port.address, address_bits, false)));
    let enable = gather(&slots, 1, |port| Some(inner(&port.enable)));
    let write_enable = gather(&slots, word_bytes, |port| {
        let enables = port.write_enable.as_ref()?;
        Some(repeat(word_bytes / top.width(enables), &inner(enables)))
    });
    let write_data = gather(&slots, word_bits, |port| {
        let data = port.write_data.as_ref()?;
        Some(resize_port(top, data, word_bits, is_signed(member.ty)))
    });
    let instance = Instance::new("buffer")
        .set("FIRST", window.offset / 4)
        .set("SPAN", (buffer_span(window.bytes) / 4).ilog2())
        .set("WORD", word_bytes)
        .set("BANKS", banks)
        .set("RUN", run)
        .set("DEPTH", bank_depth)
        .set("BITS", address_bits)
        .flag("ONE_WRITER", has_one_writer(plan, &slots))
        .wire("clk", "ap_clk")
        .wires(ACCESS, "writing step index data mask")
        .wires(&scope, "waits answer q")
        .wire("address", address)
        .wire("ce", enable)
        .wire("we", write_enable)
        .wire("d", write_data);
    top.flags(&scope, "waits");
    top.net(&format!("{scope}answer"), 32);
    top.net(&format!("{scope}q"), 2 * banks * word_bits);
    top.add(&scope, instance);

    for (position, slot) in (0..).zip(&slots) {
        if let Some(port) = slot
            && let Some(read_data) = &port.read_data
        {
            top.assign(&inner(read_data), format!("{scope}q[{} +: {}]", position * word_bits, top.width(read_data)));
        }
    }
    scope
}

/// The adapter has two ports for each bank. Gives the core's port on each, if there is one.
fn slots(ports: &[RamPort], banks: u32) -> Vec<Option<&RamPort>> {
    let mut slots = Vec::new();
    for bank in 0..banks {
        let mut of_bank = ports.iter().filter(|port| port.bank == bank);
        slots.extend([of_bank.next(), of_bank.next()]);
    }
    slots
}

/// Whether each RAM gets a single write port, which the bus shares with the core.
fn has_one_writer(plan: &Plan<'_>, slots: &[Option<&RamPort>]) -> bool {
    let second_ports: Vec<&RamPort> = slots.iter().skip(1).step_by(2).flatten().copied().collect();
    // The bus waits for a free cycle, and only the end of a call is sure to bring one.
    let may_wait = !plan.graph.tables.has_endless_loop;
    assert!(may_wait || second_ports.is_empty(), "such a kernel has left a port to the bus");
    let second_port_writes = second_ports.iter().any(|port| port.write_enable.is_some());
    !plan.graph.tables.resources.has_two_writers && may_wait && !second_port_writes
}

/// One `signal` of all the slots side by side, with `width` zeros for a slot that lacks it.
fn gather(slots: &[Option<&RamPort>], width: u32, signal: impl Fn(&RamPort) -> Option<String>) -> String {
    let parts: Vec<String> = slots.iter().rev().map(|slot| slot.and_then(&signal).unwrap_or(zeros(width))).collect();
    concat(&parts)
}

/// An output of the core, as `width` bits.
fn resize_port(top: &Top<'_>, port: &str, width: u32, signed: bool) -> String {
    resize(&inner(port), top.width(port), width, signed)
}
