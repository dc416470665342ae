//! What can be learnt of a graph without changing it.

pub(crate) mod arrays;
pub(crate) mod demand;
mod dependence;
pub(crate) mod effects;
mod evaluate;
pub(crate) mod induction;
pub(crate) mod linear;
pub(crate) mod nest;
pub(crate) mod orders;
pub(crate) mod overlap;
pub(crate) mod points_to;
pub(crate) mod range;
pub(crate) mod rehearsal;
pub(crate) mod repeats;
pub(crate) mod rotation;
mod significance;
