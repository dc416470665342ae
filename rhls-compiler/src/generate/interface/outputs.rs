//! The output ports that are valid when a call ends.

use crate::base::bits::Bits;
use crate::base::logic::Scope;
use crate::generate::Net;
use crate::generate::circuit::Circuit;
use crate::generate::control::calls;
use crate::generate::traps::{self, Traps};
use crate::ir::{Graph, ObjectId, Origin, Output, Owner};
use crate::spec::directive::interface::Mode;
use crate::spec::directive::{Directive, InterfaceMode, Request};
use crate::spec::interface::Hardware;

/// Adds `ap_return`, unless the result has no bits.
pub(super) fn add_result(circuit: &mut Circuit, object: ObjectId, done: Net) -> Option<String> {
    let value = output_value(circuit, Output::Value(object))?;
    let value = hold_if_asked(circuit, object, done, value);
    Some(circuit.net.output("ap_return", value))
}

/// Adds `ap_trap`, unless no call can trap.
pub(super) fn add_trap(circuit: &mut Circuit, traps: &Traps) -> Option<String> {
    let returned = output_value(circuit, Output::Trap);
    let site = traps.site(&mut circuit.net, returned)?;
    if circuit.net.is_zero(site) {
        return None;
    }
    Some(circuit.net.output("ap_trap", site))
}

/// Describes an object on wires, and adds its output and strobe if the kernel writes it.
pub(super) fn add_wires(circuit: &mut Circuit, traps: &Traps, object: ObjectId, done: Net) -> Hardware {
    let input = circuit.values.inputs().name(object);
    let value = output_value(circuit, Output::Value(object));
    let is_written = output_value(circuit, Output::Written(object));
    let (Some(value), Some(is_written)) = (value, is_written) else {
        return Hardware::Wires { input, output: None, output_valid: None, live: false, input_read: None };
    };
    let returns = match traps.aborts() {
        Some(aborts) => circuit.net.and_not(done, aborts),
        None => done,
    };
    let valid = circuit.net.and(returns, is_written);
    let value = hold_if_asked(circuit, object, valid, value);

    let suffix = if input.is_some() { "_o" } else { "" };
    let name = format!("{}{suffix}", circuit.graph.tables.objects[object].name);
    let output = Some(circuit.net.output(&name, value));
    let output_valid = Some(circuit.net.output(&format!("{name}_ap_vld"), valid));
    Hardware::Wires { input, output, output_valid, live: false, input_read: None }
}

/// An output of the graph in the call's last cycle, if it exists and has any bits.
fn output_value(circuit: &mut Circuit, wanted: Output) -> Option<Net> {
    let graph = circuit.graph;
    let net = match &graph.tables.completion {
        Some(completion) => calls::output(circuit, completion, wanted)?,
        None => circuit.value_at_end(graph.outputs.iter().find(|(output, _)| *output == wanted)?.1, Scope::TOP),
    };
    if circuit.net.width(net) > 0 { Some(net) } else { None }
}

/// `value` while it is `valid`, and after that too if a directive about `object` asks for a register.
pub(super) fn hold_if_asked(circuit: &mut Circuit, object: ObjectId, valid: Net, value: Net) -> Net {
    let graph = circuit.graph;
    if !is_registered(graph, object) {
        return value;
    }
    let net = &mut circuit.net;
    let name = format!("{}_kept", graph.tables.objects[object].name);
    let kept = net.reset_register(&name, Bits::zero(net.width(value)));
    traps::drive_through_abort(net, kept, valid, value);
    net.select(valid, value, kept)
}

fn is_registered(graph: &Graph, object: ObjectId) -> bool {
    let object = &graph.tables.objects[object];
    if matches!(object.origin, Origin::Outside { owner: Owner::Result, .. }) {
        let mut of_kernel = graph.regions[Scope::TOP].facts.directives.iter().map(|stated| &stated.directive);
        of_kernel.any(|directive| directive.variable.as_deref() == Some("return") && asks_for_register(directive))
    } else {
        object.directives.iter().any(asks_for_register)
    }
}

/// Whether `directive` asks for an output that keeps its value. An adapter has registers of its own.
fn asks_for_register(directive: &Directive) -> bool {
    let is_adapted = Mode::of(directive).is_some_and(|mode| mode.needs_adapter() && mode.kind != InterfaceMode::Valid);
    matches!(&directive.request, Request::Interface { tuning, .. } if tuning.register && !is_adapted)
}
