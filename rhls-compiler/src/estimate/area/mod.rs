//! Estimates what a netlist takes of a device, by doing quickly what synthesis does with care.
//!
//! The nets are taken apart into [`bits`], the [`cells`] that the outputs need are priced, and a [`cover`] counts the
//! LUTs of the gates between them. The user's own modules count for nothing.

mod adapters;
mod bits;
mod cells;
mod cover;
mod gates;
mod lines;
mod rom;

use self::bits::BitLevel;
pub(crate) use self::lines::AreaByLine;
use crate::device::{Area, Prices};
use crate::netlist::live::Live;
use crate::netlist::{Definition, Netlist};
use crate::spec::Device;
use crate::spec::interface::Direction;

/// The area of `netlist` and of all that it instantiates.
pub(crate) fn area(netlist: &Netlist, device: Device) -> Area {
    area_by_line(netlist, device).total()
}

pub(crate) fn area_by_line(netlist: &Netlist, device: Device) -> AreaByLine {
    let (prices, mut lines) = (Prices::of(device), AreaByLine::default());
    lines.add(None, Area::luts(prices.constants));
    add_module(netlist, &prices, &mut lines);
    lines
}

fn add_module(netlist: &Netlist, prices: &Prices, lines: &mut AreaByLine) {
    let live = Live::of(netlist);
    let mut level = BitLevel::of(netlist, &live, prices);
    let mut outputs: Vec<_> =
        netlist.ports.values().filter(|port| port.direction == Direction::Output).map(|port| port.net).collect();
    for instance in netlist.instances.values() {
        outputs.extend(instance.nets(Direction::Input));
        match &instance.definition {
            Definition::Netlist(inner) => add_module(inner, prices, lines),
            Definition::Adapter(adapter) => {
                let area = adapters::area(*adapter, prices, |port| &level.bits[instance.net(port)]);
                lines.add(None, area);
                // About half of its LUTs drive a flip-flop.
                lines.lone_flip_flops += area.ffs.saturating_sub(area.luts / 2);
            }
        }
    }
    cells::add(&mut level, &live, prices, &outputs, lines);
}
