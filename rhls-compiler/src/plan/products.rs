//! Chooses whether narrow products share DSP blocks.

use crate::ir::Graph;
use crate::spec::Options;
use crate::transform::scalar::{arithmetic, pairs};

/// A pair takes two small adders and a longer path, so it is built only if blocks are scarce: if the products would
/// otherwise take more than the budget has, or with no budget more than the device has.
pub(super) fn pair(graph: &Graph, options: &Options) -> Option<Graph> {
    let share = if options.budget > 0.0 { options.budget / 100.0 } else { 1.0 };
    let blocks = graph.tables.resources.dsp_blocks as f64 * share;
    let are_scarce = arithmetic::blocks_wanted(graph) as f64 > blocks;
    if are_scarce { pairs::run(graph) } else { None }
}
