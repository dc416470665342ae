//! Transformations of the calls of shared functions.

pub(crate) mod inline;
