//! The ports of each handshake, through which elements pass one at a time.

use super::top::{Top, resize};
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

    /// Adds ports into the module, which drive the nets `data` and `valid` of `scope` and follow its `ready`.
    pub(super) fn input(self, top: &mut Top<'_>, scope: &str, name: &str, element: Element) -> Lane {
        let lane = self.ports(name, Direction::Input);
        let Element { bits, stored, signed } = element;
        top.input(&lane.data, self.data_width(bits));
        top.flags(scope, "valid ready");
        let low = top.net(&format!("{scope}low"), bits);
        let whole = top.net(&format!("{scope}data"), stored);
        top.assign(&low, resize(&lane.data, self.data_width(bits), bits, false));
        top.assign(&whole, resize(&low, bits, stored, signed));
        top.follow(&format!("{scope}valid"), lane.valid.as_deref());
        // Only AXI lets a receiver be ready with nothing to take.
        let takes = if self == Self::Axis { format!("{scope}ready") } else { format!("{scope}ready && {scope}valid") };
        if let Some(ready) = &lane.ready {
            top.quiet_output(ready, &takes);
        }
        lane
    }

    /// Likewise out of the module.
    pub(super) fn output(self, top: &mut Top<'_>, scope: &str, name: &str, element: Element) -> Lane {
        let lane = self.ports(name, Direction::Output);
        let width = self.data_width(element.bits);
        top.flags(scope, "valid ready");
        let whole = top.net(&format!("{scope}data"), element.stored);
        top.output(&lane.data, width, resize(&whole, element.stored, width, element.signed));
        let offers = if self == Self::Fifo { format!("{scope}valid && {scope}ready") } else { format!("{scope}valid") };
        if let Some(valid) = &lane.valid {
            top.quiet_output(valid, &offers);
        }
        top.follow(&format!("{scope}ready"), lane.ready.as_deref());
        lane
    }
}
