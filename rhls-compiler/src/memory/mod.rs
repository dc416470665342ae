//! Turns objects and byte accesses into memories and word accesses, and decides how each argument meets the outside.

mod accesses;
mod addresses;
mod arguments;
mod copies;
mod directives;
mod exposure;
mod layout;
mod lower;
mod overruns;
mod plan;
mod words;

use crate::analysis::points_to::{PointsTo, Target};
use crate::analysis::range::Ranges;
use crate::graph::Graph;
use crate::{Diagnostic, Diagnostics, Options};

pub(crate) use layout::Layout;
pub(crate) use plan::{LARGEST_MEMORY, ram_kind};

pub(crate) fn lower(graph: &Graph, options: &Options, warnings: &mut Vec<Diagnostic>) -> Result<Graph, Diagnostics> {
    let (layout, warned) = (Layout::of(graph)?, warnings.len());
    let points_to = PointsTo::of(graph);
    let words = words::choose(graph, &points_to);
    let graph = copies::expand(graph, &points_to, &words);

    let points_to = PointsTo::of(&graph);
    let exposed = exposure::need_addresses(&graph, &points_to, warnings)?;
    let ranges = Ranges::with_bases(&graph, layout.bases(&graph, |object| !exposed.contains_key(&object)));
    let accesses = accesses::collect(&graph, &points_to, &ranges, &layout)?;
    for (id, object) in &graph.tables.objects {
        warnings.extend(overruns::warnings(&graph, &points_to, &ranges, object, accesses.of(Target::Object(id))));
    }
    let plan = plan::Plan::new(&graph, &points_to, &accesses, &exposed, &words, &layout, options, warnings)?;
    if let Some(graph) = addresses::store_in_first_call(&graph, |object| plan.has_real_address(object)) {
        warnings.truncate(warned);
        return lower(&graph, options, warnings);
    }
    // Objects that turned out to need their real address must not be known by their virtual one.
    let ranges = Ranges::with_bases(&graph, layout.bases(&graph, |object| !plan.has_real_address(object)));
    Ok(lower::run(&graph, &points_to, &ranges, &layout, plan))
}
