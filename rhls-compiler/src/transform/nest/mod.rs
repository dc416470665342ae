//! Transformations that change the shape of a loop nest.

pub(crate) mod flatten;
mod lookahead;
pub(crate) mod unroll;
