//! Everything that touches LLVM: linking, optimising, and lowering to the region graph.

mod cfg;
mod constant;
mod debug;
pub mod extract;
pub mod intercept;
mod ir;
mod lower;
pub(crate) mod prepare;

pub(crate) use lower::lower;
pub(crate) use prepare::prepare;
