//! Directives: one model for `#pragma HLS`, Rust attributes and `rhls.toml`.
//!
//! A directive in a function's body reaches the compiler as a call of [`MARKER`]; any other as a [`Placed`] in
//! [`Kernel::directives`](crate::spec::signature::Kernel::directives). The compiler keeps a ledger of what becomes of each.

mod grammar;
pub(crate) mod interface;
mod ledger;
mod parse;
mod settings;
mod words;

use serde::{Deserialize, Serialize};

pub use interface::Tuning;
pub(crate) use ledger::Ledger;
pub use parse::Marker;
pub use parse::{did_you_mean, nearest};
pub(crate) use words::Key;
pub use words::{
    InterfaceMode, MemoryStyle, Offset, Operation, OperatorStyle, Packing, RegisterMode, StorageType, UnknownStorage,
};

use crate::base::{Diagnostic, Span};

/// The function `void(const char *text, const void *variable, ...)` whose calls carry directives.
///
/// The text is [`Marker::text`]. The variable's address may be null, and a 64-bit integer follows for each `?`. The call
/// speaks of the innermost loop around it, or else of its function.
pub const MARKER: &str = "__rhls_directive";

/// The text of a marker that only says that a directive is written at its place in the source.
///
/// Rust's macros put one at the start of the function, since rustc drops the real marker if no way leads to it.
pub(crate) const ANNOUNCEMENT: &str = "(written)";

/// A request about how to build the hardware.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Directive {
    /// What is asked.
    pub request: Request,
    /// The variable or argument that it is about, as written.
    pub variable: Option<String>,
    /// Where it is written.
    pub span: Option<Span>,
    /// A warning for each of its options that has no effect wherever it stands.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub idle_options: Vec<Diagnostic>,
    #[serde(skip)]
    pub(crate) entry: ledger::EntryId,
}

/// A directive that names the place it applies to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Placed {
    /// The function's name in the source; none for the kernel.
    pub function: Option<String>,
    /// A loop in that function.
    pub loop_: Option<LoopName>,
    /// What is asked.
    pub directive: Directive,
}

/// A way to single out a loop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LoopName {
    /// The label in front of it.
    Label(String),
    /// The line it starts on.
    Line(u32),
}

/// What a directive asks for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Request {
    /// Overlap the iterations of a loop, or the calls of a function.
    Pipeline {
        /// Cycles between two starts.
        ii: Option<u32>,
        /// Do not overlap them.
        off: bool,
    },
    /// Copy a loop's body.
    Unroll {
        /// The number of copies: none for all iterations, 1 to keep the loop as it is.
        factor: Option<u32>,
    },
    /// Spread an array over several memories.
    ArrayPartition(Split),
    /// Put several elements of an array in one word.
    ArrayReshape(Split),
    /// Keep a struct in one word, without its padding if a packing is given.
    Aggregate(Option<Packing>),
    /// Keep the members of a struct apart.
    Disaggregate,
    /// Copy a function into its callers.
    Inline {
        /// Keep it apart instead.
        off: bool,
        /// Also copy everything that it calls.
        recursive: bool,
    },
    /// A promise about the order of memory accesses in a loop.
    Dependence {
        /// Within one iteration, not between two.
        intra: bool,
        /// The kind of hazard; none for all.
        hazard: Option<Hazard>,
        /// The fewest iterations between dependent accesses.
        distance: Option<u32>,
        /// Whether there is such a dependence at all.
        dependent: bool,
    },
    /// Merge a loop with the loops around it.
    LoopFlatten {
        /// Keep them apart instead.
        off: bool,
    },
    /// How often a loop runs, for the report alone.
    LoopTripcount {
        /// The fewest iterations.
        min: Option<u32>,
        /// The most.
        max: Option<u32>,
        /// The average.
        average: Option<u32>,
    },
    /// Bound the number of units for an operation.
    Allocation {
        /// What is counted.
        operation: Operation,
        /// The most units.
        limit: u32,
    },
    /// Keep one copy of a function, which meets any limit.
    FunctionAllocation {
        /// Its name in the source.
        function: String,
    },
    /// Choose the hardware of the operation that computes a variable.
    BindOp {
        /// The kind of operation.
        operation: Operation,
        /// What it is made of.
        implementation: Option<OperatorStyle>,
        /// In cycles.
        latency: Option<u32>,
    },
    /// Choose the memory of an array.
    BindStorage {
        /// What its ports can do.
        kind: Result<StorageType, UnknownStorage>,
        /// What it is made of.
        implementation: Option<MemoryStyle>,
        /// In cycles.
        latency: Option<u32>,
    },
    /// Bound the cycles of a call, or of one iteration.
    Latency {
        /// The fewest.
        min: Option<u32>,
        /// The most.
        max: Option<u32>,
    },
    /// Choose the ports of an argument, or with no variable those of the whole kernel.
    Interface {
        /// The kind of ports.
        mode: Option<InterfaceMode>,
        /// The number of elements behind a pointer.
        depth: Option<u32>,
        /// The name of a bus that several arguments share.
        bundle: Option<String>,
        /// Its other options.
        tuning: Box<Tuning>,
    },
    /// Let the user's own Verilog module stand in for a function.
    Blackbox {
        /// The module's name.
        module: String,
        /// The cycles from its operands to its result.
        latency: u32,
    },
    /// Run the stages of a function at the same time.
    Dataflow,
    /// Size the FIFO of a stream.
    Stream {
        /// The fewest values that it holds.
        depth: Option<u32>,
    },
    /// Choose when the operations of a loop nest, or of the kernel, are ordered.
    Schedule(crate::spec::Schedule),
    /// Marks the function as a kernel.
    Top {
        /// What the module is to be called.
        name: Option<String>,
    },
}

/// How an array is divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Split {
    /// Which elements go together.
    pub layout: Layout,
    /// Counted from 1, outermost first; 0 for all.
    pub dimension: u32,
}

/// Which elements of a dimension go together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Layout {
    /// Each stands alone.
    Complete,
    /// They are dealt out in turn to this many parts.
    Cyclic(u32),
    /// They are cut into this many runs.
    Block(u32),
}

/// The order of two accesses to one element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hazard {
    /// A read after a write.
    ReadAfterWrite,
    /// A write after a read.
    WriteAfterRead,
    /// A write after a write.
    WriteAfterWrite,
}

/// The packing that the last `aggregate` among `directives` asks for.
pub(crate) fn packing(directives: &[Directive]) -> Option<Packing> {
    directives.iter().rev().find_map(|it| if let Request::Aggregate(packing) = it.request { packing } else { None })
}

/// Whether `directives` make each element of an array with so many `dimensions` stand alone.
pub(crate) fn partition_completely(directives: &[Directive], dimensions: u32) -> bool {
    let is_complete_in = |dimension: u32| {
        directives.iter().any(|directive| match directive.request {
            Request::ArrayPartition(split) | Request::ArrayReshape(split) => {
                split.layout == Layout::Complete && [dimension, ALL_DIMENSIONS].contains(&split.dimension)
            }
            _ => false,
        })
    };
    (1..=dimensions.max(1)).all(is_complete_in)
}

/// The `dim` of a directive that means all of them. The outermost is 1.
pub(crate) const ALL_DIMENSIONS: u32 = 0;

impl Directive {
    /// Makes what it says of iterations true of a loop that does `factor` of them in one. Fails if nothing can be.
    pub(crate) fn restate_unrolled(&mut self, factor: u32) -> Result<(), Diagnostic> {
        match &mut self.request {
            // Accesses of different iterations are now in one.
            Request::Dependence { intra: true, .. } => return Err(self.lost_by_factor()),
            Request::Dependence { distance: Some(distance), .. } => *distance = (*distance / factor).max(1),
            Request::LoopTripcount { min, max, average } => {
                for count in [min, max, average].into_iter().flatten() {
                    *count = count.div_ceil(factor);
                }
            }
            _ => {}
        }
        Ok(())
    }

    pub(crate) fn lost_by_factor(&self) -> Diagnostic {
        self.ignored("its loop is unrolled", "remove it, or the `factor` of the loop")
    }

    /// What becomes of a directive about a function that has no hardware of its own.
    pub(crate) fn outcome_if_inlined(&self) -> Result<(), Diagnostic> {
        let remedy = "remove it, or keep the function with `inline off`";
        match self.request {
            // The function's loops have been unrolled, and it has just the units that its interval needs.
            Request::Pipeline { .. } => Ok(()),
            _ => Err(self.ignored("its function was inlined or optimised away", remedy)),
        }
    }

    /// The warning that it has no effect.
    pub(crate) fn ignored(&self, cause: &str, remedy: &str) -> Diagnostic {
        let message = format!("the `{}` directive has no effect: {cause}", self.request.name());
        Diagnostic::warning(message).at(self.span.clone(), "ignored").help(remedy)
    }

    /// The warning that `later` counts in its place.
    pub(crate) fn overridden_by(&self, later: &Directive) -> Diagnostic {
        self.ignored("another one overrides it", "keep one of the two").at(later.span.clone(), "this one counts")
    }
}

/// The warning that the option `key` of the directive `name` has no effect. It has no place yet.
pub(crate) fn idle_option(name: &str, key: &str, cause: &str, remedy: &str) -> Diagnostic {
    Diagnostic::warning(format!("`{key}` of the `{name}` directive has no effect: {cause}")).help(remedy)
}

impl Request {
    pub(crate) fn asks_for_speed(&self) -> bool {
        matches!(self, Self::Pipeline { off: false, .. } | Self::Latency { max: Some(_), .. })
    }

    /// The directive's name.
    pub fn name(&self) -> &'static str {
        match self {
            Request::Pipeline { .. } => "pipeline",
            Request::Unroll { .. } => "unroll",
            Request::ArrayPartition(_) => "array_partition",
            Request::ArrayReshape(_) => "array_reshape",
            Request::Aggregate(_) => "aggregate",
            Request::Disaggregate => "disaggregate",
            Request::Inline { .. } => "inline",
            Request::Dependence { .. } => "dependence",
            Request::LoopFlatten { .. } => "loop_flatten",
            Request::LoopTripcount { .. } => "loop_tripcount",
            Request::Allocation { .. } | Request::FunctionAllocation { .. } => "allocation",
            Request::BindOp { .. } => "bind_op",
            Request::BindStorage { .. } => "bind_storage",
            Request::Latency { .. } => "latency",
            Request::Interface { .. } => "interface",
            Request::Blackbox { .. } => "blackbox",
            Request::Dataflow => "dataflow",
            Request::Stream { .. } => "stream",
            Request::Schedule(_) => "schedule",
            Request::Top { .. } => "top",
        }
    }

    /// Whether it contradicts an `earlier` request about the same loop, function or variable, and so replaces that.
    pub(crate) fn overrides(&self, earlier: &Request) -> bool {
        use Request::*;
        match (self, earlier) {
            _ if self == earlier => false,
            (Pipeline { ii, off }, Pipeline { ii: old_ii, off: old_off }) => {
                off != old_off || ii.unwrap_or(1) != old_ii.unwrap_or(1)
            }
            (Inline { off, recursive: false }, Inline { off: old_off, recursive: false }) => off != old_off,
            (LoopTripcount { max, average, .. }, LoopTripcount { max: old_max, average: old_average, .. }) => {
                max.is_some() && old_max.is_some() || average.is_some() && old_average.is_some()
            }
            (BindOp { operation, .. }, BindOp { operation: old_operation, .. }) => operation == old_operation,
            (Unroll { .. }, Unroll { .. })
            | (LoopFlatten { .. }, LoopFlatten { .. })
            | (BindStorage { .. }, BindStorage { .. })
            | (Blackbox { .. }, Blackbox { .. })
            | (Schedule(_), Schedule(_)) => true,
            _ => false,
        }
    }
}
