//! Gives a stream the ports of `axis` or of another handshake in place of those of a FIFO.

use super::top::{Instance, Top, inner, is_signed, resize, zeros};
use crate::netlist::names::Names;
use crate::plan::ports::Member;
use crate::spec::directive::RegisterMode;
use crate::spec::directive::interface::Handshake;
use crate::spec::interface::{Direction, StreamPort};
use crate::spec::shell::{Adapter, Lane, Signal};
use crate::spec::signature::Type;

/// The members of Vitis's `ap_axiu`. Each becomes the signal of that name.
const SIGNALS: [&str; 7] = ["data", "keep", "strb", "user", "last", "id", "dest"];

/// One signal of an element, with its port.
struct Part<'a> {
    signal: Signal,
    ty: &'a Type,
    port_width: u32,
}

/// The registers of `slice.v`.
#[derive(Clone, Copy)]
struct Slice {
    forward: bool,
    reverse: bool,
}

impl Slice {
    fn of(member: &Member<'_>, mode: Handshake, lane: &Lane, direction: Direction) -> Self {
        let stated = member.request.other.and_then(|mode| mode.tuning.register_mode);
        let registers = if mode == Handshake::Axis { stated.unwrap_or(RegisterMode::Both) } else { RegisterMode::Off };
        let forward = matches!(registers, RegisterMode::Forward | RegisterMode::Both);
        let reverse = matches!(registers, RegisterMode::Reverse | RegisterMode::Both);
        match direction {
            // A sender that cannot be held up shows its value for just one cycle.
            Direction::Input => Self { forward: forward || lane.ready.is_none(), reverse },
            // The core writes only if there is room, but an offer must not wait for `ready`.
            Direction::Output => Self { forward, reverse: reverse || !forward && lane.ready.is_some() },
        }
    }

    fn holds(self) -> u32 {
        u32::from(self.forward) + u32::from(self.reverse)
    }
}

/// The parts of an element, if it is a struct of nothing but the signals of AXI4-Stream.
fn side_channels<'a>(name: &str, element: &'a Type) -> Option<Vec<Part<'a>>> {
    let Type::Struct { fields, .. } = element else { return None };
    let mut parts = Vec::new();
    for field in fields {
        let ty = field.ty.unwrapped();
        if matches!(ty, Type::Struct { fields, .. } if fields.is_empty()) {
            continue;
        }
        if !SIGNALS.contains(&field.name.as_str()) {
            return None;
        }
        let port = format!("{name}_T{}", field.name.to_uppercase());
        let bits = field.bit_field.unwrap_or(ty.port_width() as u32);
        parts.push(Part { signal: Signal { port, offset: field.bit_offset as u32, bits }, ty, port_width: bits });
    }
    if parts.is_empty() { None } else { Some(parts) }
}

/// The signals that carry an `element` of `width` bits.
fn parts<'a>(name: &str, element: &'a Type, width: u32, mode: Handshake, lane: &Lane) -> Vec<Part<'a>> {
    let mut parts = match side_channels(name, element) {
        Some(parts) if mode == Handshake::Axis => parts,
        _ => {
            let signal = Signal { port: lane.data.clone(), offset: 0, bits: width };
            vec![Part { signal, ty: element, port_width: width }]
        }
    };
    for part in &mut parts {
        if part.signal.port == lane.data {
            part.port_width = mode.data_width(part.signal.bits);
        }
    }
    parts
}

/// `is_awaited` says whether a call ends only when its last output has been taken.
pub(super) fn build(
    top: &mut Top<'_>,
    member: &Member<'_>,
    mode: Handshake,
    port: &StreamPort,
    is_awaited: bool,
) -> Adapter {
    let name = Names::default().exact(&member.object.name);
    let width = top.width(&port.data);
    let lane = mode.ports(&name, port.direction);
    let parts = parts(&name, member.ty, width, mode, &lane);

    // A test bench knows the nets of this scope by name.
    let scope = format!("stream__{}__", parts[0].signal.port);
    top.flags(&scope, "valid ready");
    top.net(&format!("{scope}data"), width);
    let slice = Slice::of(member, mode, &lane, port.direction);
    let instance = Instance::new("slice")
        .set("WIDTH", width)
        .flag("FORWARD", slice.forward)
        .flag("REVERSE", slice.reverse)
        .wire("clk", "ap_clk");
    let instance = if port.direction == Direction::Input {
        join(top, &scope, &parts, width);
        connect_input(top, instance, &scope, &lane, port)
    } else {
        split(top, &scope, &parts);
        if is_awaited && slice.holds() > 0 {
            top.drained.push(format!("!{scope}valid"));
        }
        connect_output(top, instance, &scope, &lane, port, slice)
    };
    top.add(&scope, instance);
    Adapter::Stream {
        mode: mode.name().to_owned(),
        direction: port.direction,
        signals: parts.into_iter().map(|part| part.signal).collect(),
        valid: lane.valid,
        ready: lane.ready,
        holds: slice.holds(),
        tested: port.tested,
    }
}

/// Puts the slice `instance` between `lane` and the core's input `port`.
fn connect_input(top: &mut Top<'_>, instance: Instance, scope: &str, lane: &Lane, port: &StreamPort) -> Instance {
    let valid = format!("{scope}valid");
    let ready = format!("{scope}ready");
    top.follow(&valid, lane.valid.as_deref());
    if let Some(ready_port) = &lane.ready {
        top.quiet_output(ready_port, &ready);
    }
    // Synthesis makes a constant of this. A test bench may set it, to take its values back between calls.
    top.line(&format!("reg {scope}forgets = 1'b0"));
    let reads = inner(&port.strobe);
    // A newer value replaces one that could not be refused.
    let leaves = if lane.ready.is_none() { format!("{reads} || {valid}") } else { reads };
    instance
        .wire("rst", format!("top__reset || {scope}forgets"))
        .wire("in_valid", valid)
        .wire("in_ready", ready)
        .wire("in", format!("{scope}data"))
        .wire("out_valid", inner(&port.possible))
        .wire("out_ready", leaves)
        .wire("out", inner(&port.data))
}

/// Puts the slice `instance` between the core's output `port` and `lane`.
fn connect_output(
    top: &mut Top<'_>,
    instance: Instance,
    scope: &str,
    lane: &Lane,
    port: &StreamPort,
    slice: Slice,
) -> Instance {
    let valid = format!("{scope}valid");
    let ready = format!("{scope}ready");
    top.quiet_output(lane.valid.as_ref().expect("every output has a strobe"), &valid);
    top.follow(&ready, lane.ready.as_deref());
    if let Some(pending) = &port.pending {
        // The forward register fills first, and a reverse one alone is not ready while it holds a value.
        let holds = match slice {
            Slice { forward: true, .. } => valid.clone(),
            Slice { reverse: true, .. } => format!("!{}", inner(&port.possible)),
            _ => "1'b0".to_owned(),
        };
        top.assign(&inner(pending), holds);
    }
    instance
        .wire("rst", "top__reset")
        .wire("in_valid", inner(&port.strobe))
        .wire("in_ready", inner(&port.possible))
        .wire("in", inner(&port.data))
        .wire("out_valid", valid)
        .wire("out_ready", ready)
        .wire("out", format!("{scope}data"))
}

/// Adds an input for each part, and makes the element out of them.
fn join(top: &mut Top<'_>, scope: &str, parts: &[Part<'_>], width: u32) {
    let mut terms = vec![zeros(width)];
    for (at, Part { signal, ty, port_width }) in parts.iter().enumerate() {
        let input = top.input(&signal.port, *port_width);
        let low = top.net(&format!("{scope}bits{at}"), signal.bits);
        top.assign(&low, resize(&input, *port_width, signal.bits, false));
        // A bit-field has no storage beyond its bits.
        let stored =
            if u64::from(signal.bits) == ty.port_width() { (ty.size() as u32 * 8).min(width) } else { signal.bits };
        let widened = top.net(&format!("{scope}stored{at}"), stored);
        top.assign(&widened, resize(&low, signal.bits, stored, is_signed(ty)));
        terms.push(format!("{} << {}", resize(&widened, stored, width, false), signal.offset));
    }
    top.assign(&format!("{scope}data"), terms.join(" | "));
}

/// Adds an output for each part of the element.
fn split(top: &mut Top<'_>, scope: &str, parts: &[Part<'_>]) {
    for (at, Part { signal, ty, port_width }) in parts.iter().enumerate() {
        let low = top.net(&format!("{scope}bits{at}"), signal.bits);
        top.assign(&low, format!("{scope}data[{} +: {}]", signal.offset, signal.bits));
        top.output(&signal.port, *port_width, resize(&low, signal.bits, *port_width, is_signed(ty)));
    }
}
