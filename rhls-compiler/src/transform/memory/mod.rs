//! Transformations of memory.
//!
//! [`lower`] turns objects and byte accesses into memories and word accesses, and decides how each argument
//! meets the outside.

mod accesses;
pub(crate) mod addresses;
pub(crate) mod align;
pub(crate) mod banks;
pub(crate) mod beats;
pub(crate) mod choices;
mod copies;
pub(crate) mod dead_stores;
mod element;
pub(crate) mod fields;
pub(crate) mod fills;
pub(crate) mod forward;
mod leaks;
mod lower;
pub(crate) mod merge;
mod overruns;
mod placement;
pub(crate) mod pools;
mod real_addresses;
pub(crate) mod registers;
mod relocations;
pub(crate) mod replicas;
pub(crate) mod tables;
pub(crate) mod temporaries;
mod words;

pub(crate) use placement::ram_kind;

use self::placement::Placement;
use crate::analysis::points_to::{PointsTo, Target};
use crate::analysis::range::Ranges;
use crate::base::{Diagnostic, Diagnostics};
use crate::ir::Graph;
use crate::ir::layout::Layout;
use crate::spec::Options;

/// Where registers end and RAMs begin, and where a copy becomes a loop. All are in words.
#[derive(Clone, Copy)]
pub(crate) struct Storage {
    /// For an object with a varying index.
    pub(crate) most_indexed_registers: u64,
    /// For one whose indices are all constant.
    pub(crate) most_registers: u64,
    /// The same for an array that a directive partitions completely.
    pub(crate) most_stated_registers: u64,
    pub(crate) longest_unrolled_copy: u64,
    /// For a copy from or to a value on ports.
    pub(crate) longest_unrolled_copy_on_ports: u64,
}

/// `graph` with reads and writes in place of each copy and fill.
pub(crate) fn expand_copies(graph: &Graph, storage: Storage) -> Graph {
    let points_to = PointsTo::of(graph);
    copies::expand(graph, &points_to, &words::choose(graph, &points_to), storage)
}

pub(crate) fn lower(
    graph: &Graph,
    options: &Options,
    storage: Storage,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Graph, Diagnostics> {
    let earlier_warnings = warnings.len();
    let layout = &Layout::of(graph)?;

    // Leave only reads and writes. Copies are cut to fit the words, so those are chosen first.
    let points_to = &PointsTo::of(graph);
    let word_sizes = &words::choose(graph, points_to);
    let graph = &copies::expand(graph, points_to, word_sizes, storage);

    // Find which objects can do with a virtual address, and how each is accessed.
    let points_to = &PointsTo::of(graph);
    let mut real_addresses = real_addresses::find(graph, points_to, warnings)?;
    let ranges = &Ranges::with_bases(graph, layout.bases(graph, |object| !real_addresses.contains_key(&object)));
    let accesses = &accesses::collect(graph, points_to, ranges, layout)?;
    for object in leaks::find(graph, points_to, ranges, layout, accesses) {
        real_addresses.entry(object).or_insert("its address is read back from memory as a number");
    }
    for (id, object) in &graph.tables.objects {
        warnings.extend(overruns::warnings(graph, points_to, ranges, object, accesses.of(Target::Object(id))));
    }

    let real_addresses = &real_addresses;
    let context =
        placement::Context { graph, points_to, accesses, real_addresses, word_sizes, layout, options, storage };
    let placement = Placement::choose(&context)?;

    // An initialiser cannot hold a real address. The writes that replace it are new accesses, so all starts again.
    if let Some(relocated) = relocations::store_in_first_call(graph, |object| placement.has_real_address(object)) {
        warnings.truncate(earlier_warnings);
        return lower(&relocated, options, storage, warnings);
    }

    // Objects that turned out to need their real address must not be known by their virtual one.
    let ranges = &Ranges::with_bases(graph, layout.bases(graph, |object| !placement.has_real_address(object)));
    Ok(lower::run(graph, points_to, ranges, layout, placement))
}
