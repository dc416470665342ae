//! Transformations of the calls of shared functions.

pub(crate) mod inline;
pub(crate) mod shifts;
pub(crate) mod stores;
