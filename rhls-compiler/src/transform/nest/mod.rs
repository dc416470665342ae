//! Transformations that change the shape of a loop nest.

pub(crate) mod flatten;
pub(crate) mod lanes;
mod lookahead;
pub(crate) mod unroll;
