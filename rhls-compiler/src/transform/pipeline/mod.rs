//! Transformations that let a loop start its iterations more often.

pub(crate) mod bypass;
pub(crate) mod hoist_reads;
pub(crate) mod invariants;
pub(crate) mod rare_updates;
pub(crate) mod regroup;
pub(crate) mod reuse;
pub(crate) mod rotation;
