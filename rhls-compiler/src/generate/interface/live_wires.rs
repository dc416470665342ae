//! Wires that the kernel samples at each read of the source, and strobes at each write.

use super::outputs::hold_if_asked;
use crate::base::logic::Value;
use crate::generate::Net;
use crate::generate::circuit::Circuit;
use crate::generate::memory::{Accesses, Memories};
use crate::generate::scheduled::operand::{DATA, STROBES};
use crate::ir::{Memory, MemoryKind, ObjectId, Origin};
use crate::spec::interface::Hardware;
use crate::spec::signature::Type;

/// The ports of `object`, if it is on live wires. To the schedule those are a RAM of one word.
pub(super) fn add(circuit: &mut Circuit, memories: &Memories, object: ObjectId) -> Option<Hardware> {
    let tables = &circuit.graph.tables;
    let (id, memory) =
        tables.memories.iter().find(|(_, memory)| memory.object == object && memory.kind == MemoryKind::RamPort)?;
    let Origin::Outside { ty, .. } = &tables.objects[object].origin else { unreachable!("the caller's") };
    let port = memories.ram_port(id, 0)?;
    let Accesses { loads, stores, .. } = &port.accesses;

    let width = ty.port_width() as u32;
    let has_input = !loads.is_empty() || memory.strobes > 1;
    let has_both = has_input && !stores.is_empty();
    let input_name = if has_both { format!("{}_i", memory.name) } else { memory.name.clone() };
    let output_name = if has_both { format!("{}_o", memory.name) } else { memory.name.clone() };

    let mut input = None;
    let mut current = circuit.net.int(memory.width, 0);
    if has_input {
        let (value, name) = circuit.net.input(&input_name, width);
        let is_signed = matches!(ty, Type::Int { signed: true, .. });
        current = circuit.net.extend(is_signed, value, memory.width);
        input = Some(name);
    }

    let mut input_read = None;
    if !loads.is_empty() {
        let reads = circuit.any_commits(loads);
        let sampled = circuit.net.delayed(&format!("{}_sampled", memory.name), reads, current);
        circuit.net.assign(port.word, sampled);
        input_read = Some(circuit.net.output(&format!("{input_name}_read"), reads));
    }

    let mut output = None;
    let mut output_valid = None;
    if !stores.is_empty() {
        let word = written_word(circuit, memory, stores, current);
        let writes = circuit.any_commits(stores);
        let value = circuit.net.resize(word, width);
        let value = hold_if_asked(circuit, object, writes, value);
        output = Some(circuit.net.output(&output_name, value));
        output_valid = Some(circuit.net.output(&format!("{output_name}_ap_vld"), writes));
    }
    Some(Hardware::Wires { input, output, output_valid, live: true, input_read })
}

/// The output has one strobe, so the bytes that a store leaves alone come from the input of the same cycle.
fn written_word(circuit: &mut Circuit, memory: &Memory, stores: &[Value], current: Net) -> Net {
    let data = circuit.multiplex(stores, DATA, memory.width);
    let strobes = circuit.multiplex(stores, STROBES, memory.strobes);
    let net = &mut circuit.net;
    let lane_width = memory.width / memory.strobes;
    let mut lanes = Vec::new();
    for lane in 0..memory.strobes {
        let new = net.extract(data, lane * lane_width, lane_width);
        let old = net.extract(current, lane * lane_width, lane_width);
        let is_written = net.bit(strobes, lane);
        lanes.push(net.select(is_written, new, old));
    }
    net.concat(&lanes)
}
