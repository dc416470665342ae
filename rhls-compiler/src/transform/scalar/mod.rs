//! Transformations of arithmetic and logic.

pub(crate) mod arithmetic;
pub(crate) mod balance;
pub(crate) mod narrow;
pub(crate) mod pairs;
pub(crate) mod shifts;
