//! The ways in which one build of a kernel gives up speed for area.

use serde::{Deserialize, Serialize};

/// The default gives up nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Economy {
    /// No lane, buffer or copy of a table is added, whatever the budget.
    pub(crate) has_no_budget: bool,
    /// Products take turns on multipliers.
    pub(crate) shares_products: Option<Multipliers>,
    /// The DSP blocks that all multipliers may take. The others are built of LUTs.
    pub(crate) dsp_blocks: Option<usize>,
    /// Repeats are rolled into loops.
    pub(crate) rolls: Option<Rows>,
    /// No function is copied for speed, and the copies that libraries have of one become one.
    pub(crate) keeps_calls: bool,
    /// But a function whose calls all follow each other is inlined, so that they can be rolled.
    pub(crate) rolls_calls: bool,
    /// The local arrays that one pointer may lead to share a memory.
    pub(crate) pools_arrays: bool,
    /// No bank, register or copy of a loop is added just to relieve the ports of a memory.
    pub(crate) has_plain_accesses: bool,
    /// No code is copied to put an array in registers.
    pub(crate) keeps_arrays: bool,
    /// The most units of one kind, which may lengthen intervals.
    pub(crate) most_units: Option<u32>,
    /// Dividers, roots and multipliers of LUTs take a few bits in each cycle.
    pub(crate) has_slow_units: bool,
    /// Loops run one after another.
    pub(crate) has_no_tasks: bool,
    /// So do their iterations.
    pub(crate) has_no_pipelines: bool,
    /// Where tables and small arrays go.
    pub(crate) stores_in: Option<Store>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Multipliers {
    /// Of a few sizes.
    BySize,
    /// All as large as a DSP block. A wider product takes several turns.
    OfOneBlock,
}

/// How much of a repeat one iteration does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Rows {
    /// Whatever saves the most for the time that it costs.
    Wide,
    /// Whatever saves the most.
    Narrow,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Store {
    BlockRams,
    Luts,
}
