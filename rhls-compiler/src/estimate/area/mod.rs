//! Estimates what a netlist takes of a device, by doing quickly what synthesis does with care.
//!
//! The nets are taken apart into [`bits`], the [`cells`] that the outputs need are priced, and a [`cover`] counts the
//! LUTs of the gates between them. The user's own modules count for nothing.

mod adapters;
mod bits;
mod cells;
mod cover;
mod gates;
mod order;
mod rom;

use self::bits::BitLevel;
use crate::device::{Area, Prices};
use crate::netlist::live::Live;
use crate::netlist::{Definition, Netlist};
use crate::spec::Device;
use crate::spec::interface::Direction;

/// The area of `netlist` and of all that it instantiates.
pub(crate) fn area(netlist: &Netlist, device: Device) -> Area {
    let prices = Prices::of(device);
    of_module(netlist, &prices) + Area::luts(prices.constants)
}

fn of_module(netlist: &Netlist, prices: &Prices) -> Area {
    let live = Live::of(netlist);
    let mut level = BitLevel::of(netlist, &live, prices);
    let mut outputs: Vec<_> =
        netlist.ports.values().filter(|port| port.direction == Direction::Output).map(|port| port.net).collect();
    let mut area = Area::default();
    for instance in netlist.instances.values() {
        outputs.extend(instance.nets(Direction::Input));
        area += match &instance.definition {
            Definition::Netlist(inner) => of_module(inner, prices),
            Definition::Adapter(adapter) => adapters::area(*adapter, prices, |port| &level.bits[instance.net(port)]),
        };
    }
    area + cells::area(&mut level, prices, &outputs)
}
