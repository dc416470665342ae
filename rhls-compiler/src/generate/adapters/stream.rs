//! Gives a stream the ports of `axis` or of another handshake in place of those of a FIFO.

use super::top::{Top, instance, is_signed};
use crate::base::bits::Bits;
use crate::generate::Net;
use crate::netlist::Instance;
use crate::netlist::adapter::AdapterModule;
use crate::netlist::names::Names;
use crate::plan::ports::Member;
use crate::spec::directive::interface::Handshake;
use crate::spec::directive::{Packing, RegisterMode, packing};
use crate::spec::interface::{Direction, StreamPort};
use crate::spec::shell::{Adapter, Lane, Signal};
use crate::spec::signature::{Leaf, Type};

/// The members of Vitis's `ap_axiu`. Each becomes the signal of that name.
const SIGNALS: [&str; 7] = ["data", "keep", "strb", "user", "last", "id", "dest"];

/// One signal of an element, with its port.
struct Part<'a> {
    signal: Signal,
    ty: &'a Type,
    /// Its share of the port.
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
            Direction::Input => Self { forward: forward || mode == Handshake::Valid, reverse },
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
        let port_width = if field.name == "data" { Handshake::Axis.data_width(bits) } else { bits };
        parts.push(Part {
            signal: Signal { port, offset: field.bit_offset as u32, bits, port_offset: None },
            ty,
            port_width,
        });
    }
    if parts.is_empty() { None } else { Some(parts) }
}

/// The members of `element`, one after another in the data port.
fn packed<'a>(element: &'a Type, packing: Packing, mode: Handshake, lane: &Lane) -> Vec<Part<'a>> {
    let (mut parts, mut used) = (Vec::new(), 0);
    for Leaf { ty, offset, bits } in element.leaves().into_iter().filter(|leaf| leaf.bits > 0) {
        let signal = Signal { port: lane.data.clone(), offset, bits, port_offset: Some(used) };
        parts.push(Part { signal, ty, port_width: packing.width(bits) });
        used += packing.width(bits);
    }
    if let Some(last) = parts.last_mut() {
        last.port_width += mode.data_width(used) - used;
    }
    parts
}

/// The signals that carry an element of `member`, which has `width` bits.
fn parts<'a>(name: &str, member: &Member<'a>, width: u32, mode: Handshake, lane: &Lane) -> Vec<Part<'a>> {
    if let Some(parts) = side_channels(name, member.ty).filter(|_| mode == Handshake::Axis) {
        return parts;
    }
    let packed = packing(&member.object.directives).map(|packing| packed(member.ty, packing, mode, lane));
    packed.filter(|parts| !parts.is_empty()).unwrap_or_else(|| {
        let signal = Signal { port: lane.data.clone(), offset: 0, bits: width, port_offset: None };
        vec![Part { signal, ty: member.ty, port_width: mode.data_width(width) }]
    })
}

/// The parts of each port.
fn by_port<'a, 'b>(parts: &'a [Part<'b>]) -> impl Iterator<Item = &'a [Part<'b>]> {
    parts.chunk_by(|left, right| left.signal.port == right.signal.port)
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
    let parts = parts(&name, member, width, mode, &lane);

    // A test bench knows the nets of this scope by name.
    let scope = format!("stream__{}__", parts[0].signal.port);
    let slice = Slice::of(member, mode, &lane, port.direction);
    let adapter = AdapterModule::Slice { width, forward: slice.forward, reverse: slice.reverse };
    let instance = instance(&scope, adapter).input("clk", top.net.clock());
    let instance = if port.direction == Direction::Input {
        let element = join(top, &parts, width);
        connect_input(top, instance.input("in", element), &scope, &lane, port)
    } else {
        let element = top.wire(&scope, "data", width);
        let instance = connect_output(top, instance.output("out", element), &scope, &lane, port, slice);
        let shown = if lane.valid.is_some() { element } else { keep(top, &name, instance.net("out_valid"), element) };
        split(top, shown, &parts);
        if is_awaited && slice.holds() > 0 {
            top.drained.push(top.net.not(instance.net("out_valid")));
        }
        instance
    };
    top.net.add_instance(instance);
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

/// What a port with no strobe shows: `value` while that is `valid`, and then for as long as no other comes.
fn keep(top: &mut Top<'_>, name: &str, valid: Net, value: Net) -> Net {
    let net = &mut top.net;
    let kept = net.reset_register(&format!("{name}__kept"), Bits::zero(net.width(value)));
    net.drive(kept, valid, value);
    net.select(valid, value, kept)
}

/// Puts the slice `instance` between `lane` and the core's input `port`.
fn connect_input(top: &mut Top<'_>, instance: Instance, scope: &str, lane: &Lane, port: &StreamPort) -> Instance {
    let valid = top.input_or_high(lane.valid.as_deref(), scope, "valid");
    let ready = top.wire(scope, "ready", 1);
    show(top, lane.ready.as_deref(), ready);
    // A test bench may set this, to take its values back between calls.
    let forgets = top.net.setting(&format!("{scope}forgets"), false);
    let reset = top.net.reset();
    let reads = top.inner(&port.strobe);
    // A newer value replaces one that could not be refused.
    let leaves = if lane.valid.is_some() && lane.ready.is_none() { top.net.or(reads, valid) } else { reads };
    instance
        .input("rst", top.net.or(reset, forgets))
        .input("in_valid", valid)
        .input("out_ready", leaves)
        .output("in_ready", ready)
        .output("out_valid", top.inner(&port.possible))
        .output("out", top.inner(&port.data))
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
    let valid = top.wire(scope, "valid", 1);
    show(top, lane.valid.as_deref(), valid);
    let ready = top.input_or_high(lane.ready.as_deref(), scope, "ready");
    let has_room = top.inner(&port.possible);
    if let Some(pending) = &port.pending {
        // The forward register fills first, and a reverse one alone is not ready while it holds a value.
        let holds = match slice {
            Slice { forward: true, .. } => valid,
            Slice { reverse: true, .. } => top.net.not(has_room),
            _ => top.zeros(1),
        };
        top.feed(pending, holds);
    }
    instance
        .input("rst", top.net.reset())
        .input("in_valid", top.inner(&port.strobe))
        .input("in", top.inner(&port.data))
        .input("out_ready", ready)
        .output("in_ready", has_room)
        .output("out_valid", valid)
}

/// Leads a signal of a handshake to its `port`. If the protocol has none, a test bench looks at the net.
fn show(top: &mut Top<'_>, port: Option<&str>, signal: Net) {
    match port {
        Some(port) => top.quiet_output(port, signal),
        None => top.net.watch(signal),
    }
}

/// Adds the inputs of the parts, and makes the element out of them.
fn join(top: &mut Top<'_>, parts: &[Part<'_>], width: u32) -> Net {
    let net = &mut top.net;
    let mut element = net.int(width, 0);
    for parts in by_port(parts) {
        let input = net.stated_input(&parts[0].signal.port, parts.iter().map(|part| part.port_width).sum());
        for Part { signal, ty, .. } in parts {
            let low = net.extract(input, signal.port_offset.unwrap_or(0), signal.bits);
            // A bit-field has no storage beyond its bits.
            let stored = if u64::from(signal.bits) == ty.port_width() { ty.size() as u32 * 8 } else { signal.bits };
            let widened = net.extend(is_signed(ty), low, stored.min(width - signal.offset));
            element = net.insert(element, signal.offset, widened);
        }
    }
    element
}

/// Adds the outputs that show the parts of `element`.
fn split(top: &mut Top<'_>, element: Net, parts: &[Part<'_>]) {
    for parts in by_port(parts) {
        let mut shown = Vec::new();
        for Part { signal, ty, port_width } in parts {
            let low = top.net.extract(element, signal.offset, signal.bits);
            shown.push(top.net.extend(is_signed(ty), low, *port_width));
        }
        let shown = top.net.concat(&shown);
        top.net.stated_output(&parts[0].signal.port, shown);
    }
}
