//! Settings that apply to a whole kernel.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Corrections, Limits};

/// How to compile.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Options {
    /// The clock that operations are chained for.
    pub clock_mhz: f64,
    /// The FPGA whose delays are planned for.
    pub device: Device,
    /// The percentage of the device's LUTs, DSP blocks and block RAM that the kernel may fill to gain speed.
    pub budget: f64,
    /// What the kernel shrinks to.
    pub limits: Limits,
    /// The fewest slots of the streams of these names.
    pub depths: BTreeMap<String, u64>,
    /// What placing and routing the kernel has taught.
    pub corrections: Corrections,
    /// The triple that the modules were compiled for, which the report states.
    pub target: String,
    /// When operations are ordered.
    pub schedule: Schedule,
    /// Cycles from request to response that the schedule expects of a memory port. Any latency gives the right result.
    pub memory_latency: u32,
    /// What arrays of known extent become.
    pub arrays: Arrays,
    /// Whether LLVM's optimisations run. Off, only what lowering needs is done.
    pub optimize: bool,
    /// Makes taking a function's address an error.
    pub direct_calls_only: bool,
    /// How many activations of a recursive function there may be at once. A deeper call traps.
    pub recursion_depth: Option<u32>,
    /// The stages whose text to return.
    pub emit: Vec<Stage>,
    /// Whether to explain the schedule, and add counters to the Verilog that only rhls's own simulator can run.
    pub profile: bool,
    /// Whether the sources' software is to run against the hardware. It is then an error that it needs a variable
    /// which is inside the module.
    pub runs_software: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            clock_mhz: 100.0,
            device: Device::Ecp5_85k,
            budget: 25.0,
            limits: Limits::default(),
            depths: BTreeMap::new(),
            corrections: Corrections::default(),
            target: String::new(),
            schedule: Schedule::Auto,
            memory_latency: 1,
            arrays: Arrays::Ram,
            optimize: true,
            direct_calls_only: false,
            recursion_depth: None,
            emit: Vec::new(),
            profile: false,
            runs_software: false,
        }
    }
}

/// An FPGA.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Device {
    /// Lattice LFE5U-25F.
    #[serde(rename = "ecp5-25k")]
    Ecp5_25k,
    /// Lattice LFE5U-45F.
    #[serde(rename = "ecp5-45k")]
    Ecp5_45k,
    /// Lattice LFE5U-85F.
    #[serde(rename = "ecp5-85k")]
    Ecp5_85k,
    /// Gowin GW1NR-9C.
    #[serde(rename = "gw1nr-9")]
    Gw1nr9,
    /// Gowin GW2AR-18C.
    #[serde(rename = "gw2ar-18")]
    Gw2ar18,
    /// Lattice iCE40 HX8K, which has no multipliers.
    #[serde(rename = "ice40-hx8k")]
    Ice40Hx8k,
    /// Lattice iCE40 UltraPlus 5K.
    #[serde(rename = "ice40-up5k")]
    Ice40Up5k,
    /// Any Xilinx 7-series part.
    #[serde(rename = "xc7")]
    Xc7,
}

/// When operations are ordered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Schedule {
    /// At run time where that is expected to be much faster.
    Auto,
    /// All at compile time.
    Static,
    /// At run time wherever something may have to wait: for memory, for a store, or for another loop.
    Dynamic,
}

/// The hardware for array arguments and shared globals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Arrays {
    /// A RAM port where the extent is known.
    Ram,
    /// Always a request/response memory port.
    Memory,
}

/// A stage of the compiler that has a text form.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Stage {
    /// The optimised LLVM module.
    Llvm,
    /// The region graph before each pass that changes it.
    Passes,
    /// The optimised region graph.
    Graph,
    /// The graph's operations by clock cycle.
    Schedule,
    /// Registers, memories and wires.
    Netlist,
}
