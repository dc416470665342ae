//! Gives a stream argument the ports of `axis` or `ap_hs` in place of those of a FIFO.

use super::lane::Handshake;
use super::plan::Member;
use super::top::{Instance, Top, inner, is_signed, resize, zeros};
use super::{Adapter, Lane, Signal};
use crate::interface::{Direction, StreamPort};
use crate::netlist::names::Names;
use crate::signature::Type;

/// The members of Vitis's `ap_axiu`. Each becomes the signal of that name.
const SIGNALS: [&str; 7] = ["data", "keep", "strb", "user", "last", "id", "dest"];

/// What a struct with one member, such as `ap_uint`, wraps.
fn unwrapped(ty: &Type) -> &Type {
    match ty {
        Type::Struct { fields, .. } if fields.len() == 1 && fields[0].bit_field.is_none() => unwrapped(&fields[0].ty),
        _ => ty,
    }
}

/// The signals of an element, if it is a struct of nothing else. Each has its type.
fn side_channels<'a>(name: &str, element: &'a Type) -> Option<Vec<(Signal, &'a Type)>> {
    let Type::Struct { fields, .. } = element else { return None };
    let is_empty = |ty: &Type| matches!(unwrapped(ty), Type::Struct { fields, .. } if fields.is_empty());
    let signals = fields.iter().filter(|field| !is_empty(&field.ty)).map(|field| {
        let (ty, port) = (unwrapped(&field.ty), format!("{name}_T{}", field.name.to_uppercase()));
        let bits = field.bit_field.unwrap_or(ty.port_width() as u32);
        SIGNALS.contains(&field.name.as_str()).then_some((Signal { port, offset: field.bit_offset as u32, bits }, ty))
    });
    signals.collect::<Option<Vec<_>>>().filter(|signals| !signals.is_empty())
}

/// `is_awaited` says whether a call ends only when its last output has been taken.
pub(super) fn build(
    top: &mut Top<'_>,
    member: &Member<'_>,
    mode: Handshake,
    port: &StreamPort,
    is_awaited: bool,
) -> Adapter {
    let (name, width) = (Names::default().exact(&member.object.name), top.width(&port.data));
    let Lane { data, valid: Some(valid), ready: Some(ready) } = mode.ports(&name, port.direction) else {
        unreachable!("a stream's handshake has both signals")
    };
    let whole = Signal { port: data.clone(), offset: 0, bits: width };
    let signals =
        side_channels(&name, member.ty).filter(|_| mode == Handshake::Axis).unwrap_or(vec![(whole, member.ty)]);
    let port_width = |it: &Signal| if it.port == data { mode.data_width(it.bits) } else { it.bits };
    let scope = top.scope("stream");
    if port.direction == Direction::Input {
        let mut terms = vec![zeros(width)];
        for (at, (signal, ty)) in signals.iter().enumerate() {
            let (input, low) =
                (top.input(&signal.port, port_width(signal)), top.net(&format!("{scope}bits{at}"), signal.bits));
            top.assign(&low, resize(&input, port_width(signal), signal.bits, false));
            // A bit-field has no storage beyond its bits.
            let stored =
                if u64::from(signal.bits) == ty.port_width() { (ty.size() as u32 * 8).min(width) } else { signal.bits };
            let widened = top.net(&format!("{scope}stored{at}"), stored);
            top.assign(&widened, resize(&low, signal.bits, stored, is_signed(ty)));
            terms.push(format!("{} << {}", resize(&widened, stored, width, false), signal.offset));
        }
        top.assign(&inner(&port.data), terms.join(" | "));
        top.input(&valid, 1);
        top.assign(&inner(&port.possible), &valid);
        top.output(&ready, 1, inner(&port.strobe));
    } else {
        let data = top.net(&format!("{scope}data"), width);
        for (at, (signal, ty)) in signals.iter().enumerate() {
            let low = top.net(&format!("{scope}bits{at}"), signal.bits);
            top.assign(&low, format!("{data}[{} +: {}]", signal.offset, signal.bits));
            top.output(&signal.port, port_width(signal), resize(&low, signal.bits, port_width(signal), is_signed(ty)));
        }
        let offer = Instance::new("offer").set("WIDTH", width).clocked().wire("data", data);
        let offer = offer
            .wire("writes", inner(&port.strobe))
            .wire("room", inner(&port.possible))
            .wire("value", inner(&port.data));
        let offer = offer.wire("valid", top.port(&valid, Direction::Output, 1)).wire("ready", top.input(&ready, 1));
        top.add(&scope, offer);
        top.drained.extend(is_awaited.then(|| inner(&port.possible)));
    }
    let (mode, signals) = (mode.name().to_owned(), signals.into_iter().map(|it| it.0).collect());
    Adapter::Stream { mode, direction: port.direction, signals, valid, ready, tested: port.tested }
}
