//! Moves values on wires into their registers as the call starts, and out again as it ends.

use super::live;
use crate::analysis::points_to::Target;
use crate::base::logic::Value;
use crate::ir::{Graph, MemoryId, ObjectId, Op, Origin, Output};
use crate::spec::signature::Type;
use crate::transform::memory::placement::{Home, Placement};

pub(super) fn copy_in(graph: &mut Graph, placement: &Placement) {
    let always = graph.flag(true);
    let unwritten = graph.flag(false);
    for copy in &placement.wire_copies {
        if let Some(flag) = copy.written_flag {
            graph.write_register(flag, always, unwritten);
        }
        let registers = registers_of(placement, copy.object);
        if !copy.needs_input || registers.is_empty() {
            continue;
        }
        let ty = type_of(placement, copy.object);
        let input = match copy.write_through {
            // A live input changes with the kernel's own writes, so it is sampled.
            Some(wires) => live::read(graph, wires, always),
            None => graph.shared(Op::Input(copy.object), ty.port_width() as u32, &[]),
        };
        let word_bits = graph.tables.memories[registers[0]].width;
        let is_signed = matches!(ty, Type::Int { signed: true, .. });
        let whole = graph.extend(is_signed, input, word_bits * registers.len() as u32);
        for (&register, word) in registers.iter().zip(graph.split(whole, word_bits)) {
            graph.write_register(register, always, word);
        }
    }
}

/// Tells the outside of a write to `object`, if that is a value on wires.
pub(super) fn after_write(graph: &mut Graph, placement: &Placement, object: ObjectId, guard: Value) {
    let Some(copy) = placement.wire_copies.iter().find(|copy| copy.object == object) else { return };
    if let Some(flag) = copy.written_flag {
        let written = graph.flag(true);
        graph.write_register(flag, guard, written);
    }
    if let Some(wires) = copy.write_through {
        let whole = current_value(graph, placement, object);
        live::write(graph, wires, guard, 0, whole);
    }
}

pub(super) fn copy_out(graph: &mut Graph, placement: &Placement) {
    for copy in placement.wire_copies.iter().filter(|copy| copy.has_output) {
        let whole = current_value(graph, placement, copy.object);
        let output = graph.resize(whole, type_of(placement, copy.object).port_width() as u32);
        graph.outputs.push((Output::Value(copy.object), output));
        if let Some(flag) = copy.written_flag {
            let is_written = graph.read_register(flag);
            graph.outputs.push((Output::Written(copy.object), is_written));
        }
    }
}

/// What the registers of `object` hold now.
fn current_value(graph: &mut Graph, placement: &Placement, object: ObjectId) -> Value {
    let words: Vec<Value> =
        registers_of(placement, object).iter().map(|register| graph.read_register(*register)).collect();
    let whole = graph.concat(&words);
    graph.resize(whole, type_of(placement, object).size() as u32 * 8)
}

fn registers_of(placement: &Placement, object: ObjectId) -> &[MemoryId] {
    match &placement.homes[&Target::Object(object)] {
        Home::Registers(registers) => registers,
        _ => unreachable!("the copy is in registers"),
    }
}

fn type_of(placement: &Placement, object: ObjectId) -> &Type {
    match &placement.tables.objects[object].origin {
        Origin::Outside { ty, .. } => ty,
        _ => unreachable!("wires are the caller's"),
    }
}
