//! Everything that touches LLVM: linking, optimising, and lowering to the region graph.

pub(crate) mod api;
pub mod host;
pub(crate) mod import;
pub(crate) mod legalize;
mod lower;
mod runtime;

pub(crate) use legalize::{Variant, legalize};
pub(crate) use lower::lower;
