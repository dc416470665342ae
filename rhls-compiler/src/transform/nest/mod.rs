//! Transformations that change the shape of a loop nest.

pub(crate) mod count;
mod counted;
pub(crate) mod distribute;
pub(crate) mod first_flag;
pub(crate) mod flatten;
pub(crate) mod fuse;
pub(crate) mod interleave;
pub(crate) mod lanes;
mod location;
mod lookahead;
mod merging;
pub(crate) mod products;
pub(crate) mod roll;
pub(crate) mod unroll;
mod window;
