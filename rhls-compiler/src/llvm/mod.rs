//! Everything that touches LLVM: linking, optimising, and lowering to the region graph.

mod prepare;

pub(crate) use prepare::prepare;
