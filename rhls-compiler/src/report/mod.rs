//! The contents of `report.json`.

pub mod insight;
pub(crate) mod summary;

use serde::{Deserialize, Serialize};

use crate::base::Span;
pub use crate::device::Area;
use crate::spec::Device;
use crate::spec::interface::Interface;
pub use crate::spec::nest::{Buffer, Iterations, Nest, Unrolled};

/// The value of [`Report::version`] that this release writes.
pub const VERSION: u32 = 1;

/// What was built for one kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The version of this format.
    pub version: u32,
    /// The kernel's name.
    pub name: String,
    /// Whether the module has a trap port.
    pub can_trap: bool,
    /// The FPGA planned for.
    pub device: Device,
    /// The clock planned for.
    pub clock_mhz: f64,
    /// The triple of the processor whose data layout and pointer width the module has.
    #[serde(default)]
    pub target: String,
    /// The ports.
    #[serde(flatten)]
    pub interface: Interface,
    /// What has been built because pointer arguments may overlap, each as a sentence.
    #[serde(default)]
    pub overlap: Vec<String>,
    /// What has been given up to save area, each as a sentence.
    #[serde(default)]
    pub economies: Vec<String>,
    /// The memories inside the module.
    pub memories: Vec<Memory>,
    /// The loop nests of the source that have been given lanes, or have been left without for a reason.
    #[serde(default)]
    pub nests: Vec<Nest>,
    /// Each loop, before those inside it.
    pub loops: Vec<Loop>,
    /// The most cycles that a call of the whole module takes when memory answers as planned, if that is known.
    pub latency: Option<u64>,
    /// Whether a call whose pointers overlap runs a slower copy of the kernel, which `latency` does not cover.
    #[serde(default)]
    pub has_overlap_copy: bool,
    /// An estimate for the device, made without synthesis.
    #[serde(default)]
    pub estimated_area: Area,
}

/// A memory inside the module.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// The variable it holds.
    pub name: String,
    /// `registers`, `lut_ram`, `block_ram`, `lut_rom` or `block_rom`.
    pub kind: String,
    /// Bits in a word.
    pub width: u32,
    /// Words.
    pub depth: u64,
}

/// One loop of the hardware.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Loop {
    /// Where it starts.
    #[serde(flatten)]
    pub span: Option<Span>,
    /// How many loops are around it.
    pub depth: u32,
    /// Where the loops start that were around it and have been merged into it, the outermost first.
    pub merged: Vec<Span>,
    /// How many iterations of the innermost of those take turns in it, if several do.
    #[serde(default)]
    pub interleaved: Option<u64>,
    /// The most iterations, if known.
    pub trip_count: Option<u64>,
    /// Cycles between the starts of two iterations, if it is pipelined.
    pub ii: Option<u32>,
    /// What keeps `ii` from being lower, or the loop from being pipelined.
    pub limit: Option<String>,
    /// Why it is scheduled dynamically; none if it is static.
    #[serde(default)]
    pub dynamic: Option<String>,
    /// The most cycles of one iteration, if the trip counts inside it are known.
    pub iteration_latency: Option<u64>,
    /// The most cycles of the whole loop, if known.
    pub latency: Option<u64>,
}
