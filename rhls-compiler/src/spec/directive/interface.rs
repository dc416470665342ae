//! What the `interface` directives of one argument ask for together.

use serde::{Deserialize, Serialize};

use super::{Directive, InterfaceMode, Offset, RegisterMode, Request, StorageType, UnknownStorage};
use crate::spec::shell::{Family, Protocol};
use crate::spec::signature::Type;

/// The options of an `interface` directive that tune a port or a bus.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tuning {
    /// Where a master's address comes from, or where an argument is on the control bus.
    pub offset: Option<Offset>,
    /// The cycles that a RAM takes over a read, or that the memory behind a master is expected to take.
    pub latency: Option<u32>,
    /// The type of a RAM.
    #[serde(default)]
    pub storage_type: Option<Result<StorageType, UnknownStorage>>,
    /// Whether an output keeps its value after the cycle in which it is valid.
    #[serde(default)]
    pub register: bool,
    /// Whether the kernel must be able to start again by itself.
    #[serde(default)]
    pub autorestart: bool,
    /// The least width of the bus, in bits.
    pub width: Option<u32>,
    /// The most beats of a read burst.
    pub read_burst: Option<u32>,
    /// The most beats of a write burst.
    pub write_burst: Option<u32>,
    /// The most read bursts in flight.
    pub reads_outstanding: Option<u32>,
    /// The most write bursts in flight.
    pub writes_outstanding: Option<u32>,
    /// Which signals of an AXI4-Stream port pass through registers.
    #[serde(default)]
    pub register_mode: Option<RegisterMode>,
    /// What its ports are named after, in place of the argument.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Whether the argument is a direct port of `hls_directio.h`: a stream whose protocol may lack signals.
    #[serde(default)]
    pub is_direct: bool,
    /// Whether the system that the kernel is built into asks for it. The kernel's other `interface` directives then
    /// describe ports that it does not have, and are left out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_imposed: bool,
}

/// One `interface` directive that names a mode.
#[derive(Clone, Copy)]
pub(crate) struct Mode<'a> {
    pub(crate) kind: InterfaceMode,
    pub(crate) bundle: Option<&'a str>,
    pub(crate) tuning: &'a Tuning,
    pub(crate) directive: &'a Directive,
}

impl<'a> Mode<'a> {
    pub(crate) fn of(directive: &'a Directive) -> Option<Self> {
        let Request::Interface { mode: Some(kind), bundle, tuning, .. } = &directive.request else { return None };
        Some(Self { kind: *kind, bundle: bundle.as_deref(), tuning, directive })
    }

    pub(crate) fn is_master(&self) -> bool {
        matches!(self.kind, InterfaceMode::AxiMaster | InterfaceMode::WishboneMaster)
    }

    pub(crate) fn is_slave(&self) -> bool {
        matches!(self.kind, InterfaceMode::AxiSlave | InterfaceMode::WishboneSlave)
    }

    /// The bus of a master or a slave.
    pub(crate) fn family(&self) -> Family {
        match self.kind {
            InterfaceMode::WishboneMaster | InterfaceMode::WishboneSlave => Family::Wishbone,
            _ => Family::Axi,
        }
    }

    /// How calls start and end, if it is a mode for that.
    pub(crate) fn protocol(&self) -> Option<Protocol> {
        match self.kind {
            InterfaceMode::ControlHandshake => Some(Protocol::Handshake),
            InterfaceMode::ControlChain => Some(Protocol::Chain),
            InterfaceMode::ControlNone => Some(Protocol::Free),
            _ => None,
        }
    }

    /// Whether it can carry an array, element by element.
    pub(crate) fn is_sequential(&self) -> bool {
        matches!(self.kind, InterfaceMode::Fifo | InterfaceMode::AxiStream | InterfaceMode::Handshake)
    }

    pub(crate) fn is_handshake(&self) -> bool {
        Handshake::of(self).is_some()
    }

    /// Whether an adapter stands between it and the kernel.
    pub(crate) fn needs_adapter(&self) -> bool {
        self.is_master() || self.is_slave() || self.is_handshake()
    }
}

/// An argument can be on the control bus and have another mode too: that of a master, whose address is then a register.
#[derive(Clone, Copy, Default)]
pub(crate) struct InterfaceRequest<'a> {
    pub(crate) slave: Option<Mode<'a>>,
    pub(crate) other: Option<Mode<'a>>,
    pub(crate) depth: Option<u32>,
}

impl<'a> InterfaceRequest<'a> {
    /// A later directive overrides an earlier one, and one that names the argument overrides one for the whole kernel.
    pub(crate) fn of(directives: &'a [Directive]) -> Self {
        let modes = directives.iter().filter_map(Mode::of).filter(|mode| mode.kind != InterfaceMode::Auto);
        let is_named = modes.clone().any(|mode| mode.directive.variable.is_some());
        let modes = modes.filter(|mode| mode.directive.variable.is_some() == is_named);
        let depth = |it: &Directive| if let Request::Interface { depth, .. } = it.request { depth } else { None };
        Self {
            slave: modes.clone().rfind(Mode::is_slave),
            other: modes.clone().rfind(|mode| !mode.is_slave()),
            depth: directives.iter().rev().find_map(depth),
        }
    }

    pub(crate) fn mode(&self) -> Option<InterfaceMode> {
        self.other.map(|mode| mode.kind)
    }
}

/// Whether `directives` partition an array of type `ty` completely, and give it a mode that is for one value.
pub(crate) fn asks_for_wires(directives: &[Directive], ty: &Type) -> bool {
    use InterfaceMode::{Acknowledge, OutputValid, Stable, Valid, Wires};
    let nested =
        std::iter::successors(Some(ty), |ty| if let Type::Array { element, .. } = ty { Some(element) } else { None });
    let (dimensions, request) = (nested.count() as u32 - 1, InterfaceRequest::of(directives));
    let is_for_one_value = matches!(request.mode(), Some(Wires | Stable | Valid | Acknowledge | OutputValid));
    dimensions > 0 && is_for_one_value && request.slave.is_none() && super::partition_completely(directives, dimensions)
}

/// A protocol under which values pass one at a time.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Handshake {
    Valid,
    Acknowledge,
    Both,
    Fifo,
    Axis,
    /// A direct port with nothing but its data.
    None,
}

impl Handshake {
    pub(crate) fn of(mode: &Mode<'_>) -> Option<Self> {
        match mode.kind {
            InterfaceMode::Valid => Some(Self::Valid),
            InterfaceMode::Acknowledge => Some(Self::Acknowledge),
            InterfaceMode::Handshake => Some(Self::Both),
            InterfaceMode::Fifo => Some(Self::Fifo),
            InterfaceMode::AxiStream => Some(Self::Axis),
            InterfaceMode::Wires if mode.tuning.is_direct => Some(Self::None),
            _ => None,
        }
    }

    /// As directives and the report have it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Valid => "ap_vld",
            Self::Acknowledge => "ap_ack",
            Self::Both => "ap_hs",
            Self::Fifo => "ap_fifo",
            Self::Axis => "axis",
            Self::None => "ap_none",
        }
    }
}
