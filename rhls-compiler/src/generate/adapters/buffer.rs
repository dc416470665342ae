//! A RAM that the kernel and the control bus share.

use super::map::buffer_span;
use super::slave::{AccessNets, Replies};
use super::top::{Top, instance, is_signed};
use crate::base::bits::index_width;
use crate::generate::Net;
use crate::netlist::adapter::{AdapterModule, Buffer, Words};
use crate::plan::ports::{Member, Plan};
use crate::spec::interface::{Hardware, RamPort, bank_depth};
use crate::spec::shell::Window;

/// The cycles of an access on a control bus that has a buffer.
pub(super) const STEPS: u32 = 5;

/// Connects the core's `ram`, and adds what it gives the bus to `replies`.
pub(super) fn build(
    plan: &Plan<'_>,
    top: &mut Top<'_>,
    member: &Member<'_>,
    ram: &Hardware,
    window: Window,
    access: AccessNets,
    replies: &mut Replies,
) {
    let &Hardware::Ram { word_bytes, depth, banks, run, ref ports, .. } = ram else {
        unreachable!("only RAMs are buffers")
    };
    let bank_depth = bank_depth(depth, banks, run).max(2);
    let address_bits = index_width(bank_depth);
    let word_bits = word_bytes * 8;
    let scope = top.scope("buffer");
    let slots = slots(ports, banks);

    let address = gather(top, &slots, address_bits, false, |port| Some(&port.address));
    let enable = gather(top, &slots, 1, false, |port| Some(&port.enable));
    // One enable for the whole word stands for that of each byte.
    let write_enable = gather(top, &slots, word_bytes, true, |port| port.write_enable.as_ref());
    let write_data = gather(top, &slots, word_bits, is_signed(member.ty), |port| port.write_data.as_ref());
    let waits = top.wire(&scope, "waits", 1);
    let answer = top.wire(&scope, "answer", 32);
    let read_data = top.wire(&scope, "q", 2 * banks * word_bits);

    let words = Words { first: window.offset / 4, count: buffer_span(window.bytes) / 4 };
    let has_one_writer = has_one_writer(plan, &slots);
    let buffer = Buffer { words, word_bytes, banks, run, bank_depth, address_bits, has_one_writer };
    let instance = instance(&scope, AdapterModule::Buffer(buffer))
        .input("clk", top.net.clock())
        .input("writing", access.writing)
        .input("step", access.step)
        .input("index", access.index)
        .input("data", access.data)
        .input("mask", access.mask)
        .input("address", address)
        .input("ce", enable)
        .input("we", write_enable)
        .input("d", write_data)
        .output("waits", waits)
        .output("answer", answer)
        .output("q", read_data);
    top.net.add_instance(instance);
    replies.answers.push(answer);
    replies.waits.push(waits);

    for (position, slot) in (0..).zip(&slots) {
        if let Some(RamPort { read_data: Some(port), .. }) = slot {
            let width = top.width(port);
            let word = top.net.extract(read_data, position * word_bits, width);
            top.feed(port, word);
        }
    }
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

/// One `signal` of all the slots side by side, each extended to `width` bits. A slot that lacks it has zeros.
fn gather(
    top: &mut Top<'_>,
    slots: &[Option<&RamPort>],
    width: u32,
    signed: bool,
    signal: fn(&RamPort) -> Option<&String>,
) -> Net {
    let mut parts = Vec::new();
    for slot in slots {
        let part = match slot.and_then(signal) {
            Some(port) => top.inner(port),
            None => top.zeros(width),
        };
        parts.push(top.net.extend(signed, part, width));
    }
    top.net.concat(&parts)
}
