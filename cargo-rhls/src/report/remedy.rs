//! The directives that might speed up a loop. `report` tries them by compiling, and `explore` by simulating.

use rhls_compiler::report::insight::{Bottleneck, Cause, Insight, Region, SourceLoop};
use rhls_compiler::signature::Kernel;
use serde::{Deserialize, Serialize};

/// The most copies of a loop's body that one remedy makes.
const MOST_COPIES: u64 = 128;

/// One change to try.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Remedy {
    /// Makes the loop on this line do `factor` times as much in an iteration.
    Unroll {
        line: u32,
        factor: u64,
    },
    /// Pipelines a loop, which unrolls those inside it.
    Pipeline {
        line: u32,
    },
    Partition {
        array: String,
        dimension: usize,
        is_cyclic: bool,
        factor: usize,
    },
    /// Promises that iterations never meet in an array. Only the user can know.
    Independent {
        line: u32,
        array: String,
    },
}

impl Remedy {
    /// The loop that it belongs in.
    pub(crate) fn line(&self) -> Option<u32> {
        match self {
            Self::Unroll { line, .. } | Self::Pipeline { line } | Self::Independent { line, .. } => Some(*line),
            Self::Partition { .. } => None,
        }
    }

    /// As after `#pragma HLS`.
    pub(crate) fn directive(&self) -> String {
        match self {
            Self::Unroll { factor, .. } => format!("unroll factor={factor}"),
            Self::Pipeline { .. } => "pipeline".to_owned(),
            Self::Partition { array, dimension, is_cyclic, factor } => {
                let style = if *is_cyclic { "cyclic" } else { "block" };
                format!("array_partition variable={array} {style} factor={factor} dim={dimension}")
            }
            Self::Independent { array, .. } => format!("dependence variable={array} inter false"),
        }
    }
}

/// The likeliest first. `rhls.toml` can name only the loops of the kernel's own file.
pub(super) fn for_region(kernel: &Kernel, insight: &Insight, at: usize) -> Vec<Remedy> {
    let (region, mut remedies) = (&insight.regions[at], Vec::new());
    let line =
        |source: &SourceLoop| kernel.span.as_ref().filter(|own| own.file == source.span.file).map(|_| source.span.line);
    let own = region.nest.last();
    if let Some(Bottleneck { cause, store: Some(store), accesses }) = region.bottleneck {
        let store = &insight.stores[store];
        let array = || store.name.clone();
        if cause == Cause::Resource && store.can_split {
            let factor = accesses.div_ceil(2).next_power_of_two().clamp(2, 256);
            for is_cyclic in [true, false] {
                let split = |dimension| Remedy::Partition { array: array(), dimension, is_cyclic, factor };
                remedies.extend((1..=store.dimensions).rev().map(split));
            }
        }
    }
    // A store that is handed straight to the next iteration's load looks like a variable.
    if region.bottleneck.as_ref().is_some_and(|it| matches!(it.cause, Cause::Memory | Cause::Variable)) {
        let is_ordered = |store: &&usize| region.reads.contains(store) && insight.stores[**store].dimensions > 0;
        let arrays = region.writes.iter().filter(is_ordered).map(|store| insight.stores[*store].name.clone());
        remedies.extend(arrays.filter_map(|array| Some(Remedy::Independent { line: line(own?)?, array })));
    }
    let Some(own) = own.filter(|_| insight.regions.iter().all(|other| other.parent != Some(at))) else {
        return remedies;
    };
    let factors = [4, 2].into_iter().filter(|factor| own.trip_count.is_none_or(|trips| trips >= *factor));
    remedies.extend(factors.filter_map(|factor| Some(Remedy::Unroll { line: line(own)?, factor })));
    if own.trip_count.is_some_and(|trips| trips <= MOST_COPIES) {
        remedies.extend(around(insight, region).and_then(line).map(|line| Remedy::Pipeline { line }));
    }
    remedies
}

/// The loop of the source that is directly around the innermost one of `region`.
fn around<'a>(insight: &'a Insight, region: &'a Region) -> Option<&'a SourceLoop> {
    region.nest.iter().rev().nth(1).or_else(|| insight.regions[region.parent?].nest.last())
}
