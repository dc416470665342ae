//! Chooses whether narrow products share DSP blocks.

use crate::ir::Graph;
use crate::spec::Options;
use crate::transform::scalar::{pairs, products};

/// A pair takes two small adders and a longer path, so it is built only if blocks are scarce: if the products would
/// otherwise take more than the budget has, or with no budget more than the device has.
pub(super) fn pair(graph: &Graph, options: &Options) -> Option<Graph> {
    let share = if options.budget > 0.0 { options.budget / 100.0 } else { 1.0 };
    let blocks = (options.device.capacity().dsps as f64 * share).min(graph.tables.resources.dsp_blocks as f64);
    // Pairs keep blocks to themselves.
    if graph.tables.economy.shares_products.is_some() || graph.tables.economy.dsp_blocks.is_some() {
        return None;
    }
    let are_scarce = products::blocks_wanted(graph) as f64 > blocks;
    if are_scarce { pairs::run(graph) } else { None }
}
