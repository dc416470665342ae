//! Transformations that let a loop start its iterations more often.

pub(crate) mod bypass;
pub(crate) mod early;
pub(crate) mod occasional;
pub(crate) mod reuse;
