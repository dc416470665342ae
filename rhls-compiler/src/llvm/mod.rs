//! Everything that touches LLVM: linking, optimising, and lowering to the region graph.

pub mod extract;
pub mod intercept;
pub(crate) mod prepare;

pub(crate) use prepare::prepare;
