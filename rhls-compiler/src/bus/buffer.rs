//! A RAM that the kernel uses during a call, and the control bus between calls.

use std::ops::Range;

use super::call::CALL;
use super::slave::ACCESS;
use super::top::{Instance, Top, inner, is_signed, resize, zeros};
use crate::bits::index_width;
use crate::interface::{Hardware, RamPort, bank_depth};
use crate::signature::Type;

/// The cycles of an access on a control bus that has a buffer.
pub(super) const STEPS: u32 = 5;

/// Connects the core's `ram` of `element`s, and gives the net with what the bus reads at `addresses`.
pub(super) fn build(top: &mut Top<'_>, element: &Type, ram: &Hardware, addresses: Range<u32>) -> String {
    let &Hardware::Ram { word_bytes, depth, banks, run, ref ports, .. } = ram else {
        unreachable!("only RAMs are buffers")
    };
    let bank_depth = bank_depth(depth, banks, run).max(2);
    let (scope, bits, word) = (top.scope("buffer"), index_width(bank_depth), word_bytes * 8);
    let slots: Vec<Option<&RamPort>> =
        (0..banks * 2).map(|slot| ports.iter().filter(|port| port.bank == slot / 2).nth(slot as usize % 2)).collect();
    let joined = |width: u32, part: &dyn Fn(&RamPort) -> Option<String>| {
        let parts: Vec<String> = slots.iter().rev().map(|port| port.and_then(part).unwrap_or(zeros(width))).collect();
        format!("{{{}}}", parts.join(", "))
    };
    let fitted = |port: &String, width| resize(&inner(port), top.width(port), width, is_signed(element));
    let strobes = |port: &String| format!("{{{}{{{}}}}}", word_bytes / top.width(port), inner(port));
    let instance = Instance::new("buffer")
        .set("FIRST", addresses.start / 4)
        .set("SPAN", (addresses.len() / 4).ilog2())
        .set("WORD", word_bytes)
        .set("BANKS", banks)
        .set("RUN", run)
        .set("DEPTH", bank_depth)
        .set("BITS", bits)
        .wire("clk", "ap_clk")
        .wires(CALL, "running")
        .wires(ACCESS, "writing step index data mask")
        .wires(&scope, "answer q")
        .wire(
            "address",
            joined(bits, &|port| Some(resize(&inner(&port.address), top.width(&port.address), bits, false))),
        )
        .wire("ce", joined(1, &|port| Some(inner(&port.enable))))
        .wire("we", joined(word_bytes, &|port| port.write_enable.as_ref().map(strobes)))
        .wire("d", joined(word, &|port| port.write_data.as_ref().map(|port| fitted(port, word))));
    let answer = top.net(&format!("{scope}answer"), 32);
    top.net(&format!("{scope}q"), 2 * banks * word);
    top.add(&scope, instance);
    for (slot, port) in (0..).zip(&slots).filter_map(|(slot, port)| Some((slot, (*port)?.read_data.as_ref()?))) {
        top.assign(&inner(port), format!("{scope}q[{} +: {}]", slot * word, top.width(port)));
    }
    answer
}
