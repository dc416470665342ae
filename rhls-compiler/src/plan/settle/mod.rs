//! Enters in the ledger what has become of the directives that are left when the planner is done.

mod after_passes;
mod after_schedule;

pub(crate) use after_passes::after_passes;
pub(crate) use after_schedule::{Calls, after_schedule};
