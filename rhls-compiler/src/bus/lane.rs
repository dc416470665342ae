//! The ports of each handshake, through which elements pass one at a time.

use super::Lane;
use super::top::{Top, resize};
use crate::directive::interface::Mode;
use crate::interface::Direction;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Handshake {
    Valid,
    Acknowledge,
    Both,
    Fifo,
    Axis,
}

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
    pub(super) fn of(mode: &Mode<'_>) -> Option<Self> {
        [Self::Valid, Self::Acknowledge, Self::Both, Self::Fifo, Self::Axis]
            .into_iter()
            .find(|it| it.name() == mode.name)
    }

    /// As directives and the report have it.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Valid => "ap_vld",
            Self::Acknowledge => "ap_ack",
            Self::Both => "ap_hs",
            Self::Fifo => "ap_fifo",
            Self::Axis => "axis",
        }
    }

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
        let (lane, Element { bits, stored, signed }) = (self.ports(name, Direction::Input), element);
        top.input(&lane.data, self.data_width(bits));
        top.flags(scope, "valid ready");
        let (low, whole) = (top.net(&format!("{scope}low"), bits), top.net(&format!("{scope}data"), stored));
        top.assign(&low, resize(&lane.data, self.data_width(bits), bits, false));
        top.assign(&whole, resize(&low, bits, stored, signed));
        follow(top, &format!("{scope}valid"), lane.valid.as_deref());
        // Only AXI lets a receiver be ready with nothing to take.
        let takes = if self == Self::Axis { format!("{scope}ready") } else { format!("{scope}ready && {scope}valid") };
        lane.ready.iter().for_each(|ready| _ = top.output(ready, 1, &takes));
        lane
    }

    /// Likewise out of the module.
    pub(super) fn output(self, top: &mut Top<'_>, scope: &str, name: &str, element: Element) -> Lane {
        let (lane, width) = (self.ports(name, Direction::Output), self.data_width(element.bits));
        top.flags(scope, "valid ready");
        let whole = top.net(&format!("{scope}data"), element.stored);
        top.output(&lane.data, width, resize(&whole, element.stored, width, element.signed));
        let offers = if self == Self::Fifo { format!("{scope}valid && {scope}ready") } else { format!("{scope}valid") };
        lane.valid.iter().for_each(|valid| _ = top.output(valid, 1, &offers));
        follow(top, &format!("{scope}ready"), lane.ready.as_deref());
        lane
    }
}

/// Drives `net` from a new input, or high if there is none.
fn follow(top: &mut Top<'_>, net: &str, input: Option<&str>) {
    let value = input.map_or("1'b1".to_owned(), |input| top.input(input, 1));
    top.assign(net, value);
}
