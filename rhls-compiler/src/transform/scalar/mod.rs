//! Transformations of arithmetic and logic.

pub(crate) mod arithmetic;
pub(crate) mod balance;
pub(crate) mod narrow;
pub(crate) mod pairs;
pub(crate) mod products;
pub(crate) mod reorder;
pub(crate) mod rewire;
pub(crate) mod shifts;
pub(crate) mod split;
