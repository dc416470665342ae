//! The policy of the compiler: which transformation is made where, and which ports and adapters a kernel gets.

pub(crate) mod idle;
mod inline;
pub(crate) mod limits;
pub(crate) mod manager;
pub(crate) mod overlap;
pub(crate) mod passes;
pub(crate) mod ports;
pub(crate) mod thresholds;
mod trials;
mod unmet;
mod unroll;
pub(crate) mod variants;
mod work;
