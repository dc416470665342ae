//! The ports of each handshake, through which elements pass one at a time.

use super::top::Top;
use crate::generate::Net;
use crate::netlist::Instance;
use crate::spec::directive::interface::Handshake;
use crate::spec::interface::Direction;
use crate::spec::shell::Lane;

/// The widths of what a lane carries.
#[derive(Clone, Copy)]
pub(super) struct Element {
    /// Those that mean something.
    pub(super) bits: u32,
    /// On the net inside the module.
    pub(super) stored: u32,
    pub(super) signed: bool,
}

impl Handshake {
    /// The names of the ports of the argument `name`.
    pub(super) fn ports(self, name: &str, direction: Direction) -> Lane {
        let (data, valid, ready) = match (self, direction) {
            (Self::None, _) => ("", None, None),
            (Self::Valid, _) => ("", Some("_ap_vld"), None),
            (Self::Acknowledge, Direction::Input) => ("", None, Some("_ap_ack")),
            (Self::Acknowledge | Self::Both, _) => ("", Some("_ap_vld"), Some("_ap_ack")),
            (Self::Fifo, Direction::Input) => ("_dout", Some("_empty_n"), Some("_read")),
            (Self::Fifo, Direction::Output) => ("_din", Some("_write"), Some("_full_n")),
            (Self::Axis, _) => ("_TDATA", Some("_TVALID"), Some("_TREADY")),
        };
        let port = |suffix| format!("{name}{suffix}");
        Lane { data: port(data), valid: valid.map(port), ready: ready.map(port) }
    }

    /// The width of the data port. AXI4-Stream carries whole bytes.
    pub(super) fn data_width(self, bits: u32) -> u32 {
        if self == Self::Axis { bits.next_multiple_of(8) } else { bits }
    }

    /// Adds ports into the module.
    pub(super) fn input(self, top: &mut Top<'_>, scope: &str, name: &str, element: Element) -> Connected {
        let lane = self.ports(name, Direction::Input);
        let Element { bits, stored, signed } = element;
        let port = top.net.stated_input(&lane.data, self.data_width(bits));
        let low = top.net.resize(port, bits);
        let data = top.net.extend(signed, low, stored);
        let valid = top.input_or_high(lane.valid.as_deref(), scope, "valid");
        let ready = top.wire(scope, "ready", 1);
        // Only AXI lets a receiver be ready with nothing to take.
        let takes = if self == Self::Axis { ready } else { top.net.and(ready, valid) };
        if let Some(port) = &lane.ready {
            top.quiet_output(port, takes);
        }
        Connected { lane, data, valid, ready }
    }

    /// Adds ports out of the module.
    pub(super) fn output(self, top: &mut Top<'_>, scope: &str, name: &str, element: Element) -> Connected {
        let lane = self.ports(name, Direction::Output);
        let data = top.wire(scope, "data", element.stored);
        let valid = top.wire(scope, "valid", 1);
        let ready = top.wire(scope, "ready", 1);
        let shown = top.net.extend(element.signed, data, self.data_width(element.bits));
        top.net.stated_output(&lane.data, shown);
        let offers = if self == Self::Fifo { top.net.and(valid, ready) } else { valid };
        if let Some(port) = &lane.valid {
            top.quiet_output(port, offers);
        }
        let takes = top.input_or_high(lane.ready.as_deref(), scope, "ready");
        top.net.assign(ready, takes);
        Connected { lane, data, valid, ready }
    }
}

/// The ports of a lane, and the nets behind them.
pub(super) struct Connected {
    pub(super) lane: Lane,
    pub(super) data: Net,
    pub(super) valid: Net,
    pub(super) ready: Net,
}

impl Connected {
    /// Connects the adapter that takes the elements of an input.
    pub(super) fn received_by(&self, adapter: Instance) -> Instance {
        adapter.input("valid", self.valid).input("data", self.data).output("ready", self.ready)
    }

    /// Connects the adapter that gives the elements of an output.
    pub(super) fn sent_by(&self, adapter: Instance) -> Instance {
        adapter.output("valid", self.valid).output("data", self.data).input("ready", self.ready)
    }
}
