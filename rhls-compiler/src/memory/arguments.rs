//! Chooses the kind of hardware through which each of the caller's objects meets the module.

use super::Layout;
use super::accesses::Use;
use crate::directive::interface::{SEQUENTIAL, Wish};
use crate::graph::{Object, Origin, Owner};
use crate::signature::{Passing, Type};
use crate::{Arrays, Options};

/// A larger struct behind a reference gets a RAM port.
const LARGEST_ON_WIRES: u64 = 64;

/// What an argument is to become, before memories are made.
pub(super) enum Choice {
    Wires,
    /// Of this many bytes.
    Ram(u64),
    Bus,
    Stream,
}

/// The choice, and the reason for it.
pub(super) fn choose(object: &Object, uses: &[Use], layout: &Layout, options: &Options) -> (Choice, &'static str) {
    let Origin::Outside { ty, passing, owner, .. } = &object.origin else { unreachable!("only the caller's objects") };
    let is_fixed = |it: &Use| it.offsets.single().is_some() && it.within(ty.size());
    let suits_wires = uses.iter().all(is_fixed) && ty.size() <= LARGEST_ON_WIRES;
    let is_global = matches!(owner, Owner::Global(_));
    let wish = Wish::of(&object.directives);
    let (mode, depth, is_one_way) = (wish.mode(), wish.depth, uses.iter().all(|it| it.writes == uses[0].writes));
    let is_sequential = wish.other.is_some_and(|mode| mode.is_sequential()) && wish.slave.is_none();
    let is_one_value = suits_wires && matches!(passing, Passing::Reference | Passing::Pointer) && ty.innermost() == ty;
    let wants_ram = matches!(mode, Some("ap_memory" | "bram"));
    match passing {
        Passing::Stream => (Choice::Stream, "it is a stream"),
        Passing::Value => (Choice::Wires, "it is passed by value"),
        _ if matches!(mode, Some("m_axi" | "m_wishbone" | "ap_bus")) => (Choice::Bus, "a directive asks for a bus"),
        _ if is_sequential && is_one_value => (Choice::Wires, "only its first element is used"),
        _ if is_sequential && is_one_way => (Choice::Bus, SEQUENTIAL),
        Passing::Pointer
            if depth.is_some_and(|it| ty.size().max(1).saturating_mul(it.into()) > layout.largest_object()) =>
        {
            (Choice::Bus, "its stated extent is too large for a RAM port")
        }
        Passing::Pointer if let Some(depth) = depth.filter(|_| options.arrays == Arrays::Ram || wants_ram) => {
            (Choice::Ram(ty.size().max(1).saturating_mul(depth.into())), "a directive states its extent")
        }
        _ if let Some(size) = object.size.filter(|_| wants_ram) => (Choice::Ram(size), "a directive asks for a RAM"),
        Passing::Slice => (Choice::Bus, "a slice has no fixed length"),
        _ if options.arrays == Arrays::Memory && (is_global || *passing != Passing::Reference) => {
            (Choice::Bus, "arrays were asked to be in memory")
        }
        Passing::Reference if suits_wires && !matches!(ty, Type::Array { .. }) => {
            (Choice::Wires, "it is one small value")
        }
        Passing::Reference | Passing::Array(_) if object.size.is_some() => {
            (Choice::Ram(object.size.unwrap_or(0)), "its extent is declared")
        }
        _ if suits_wires => (Choice::Wires, "only its first element is used"),
        _ if uses.iter().all(|it| it.within(layout.largest_object())) => {
            let end = uses.iter().map(|it| it.offsets.high as u64 + it.size).max().unwrap_or(0);
            (Choice::Ram(end.next_multiple_of(ty.size().max(1))), "its extent was proved from the accesses")
        }
        _ => (Choice::Bus, "its extent is not known"),
    }
}
